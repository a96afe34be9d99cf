-- The index of the largest score: a pipelined knock-out tournament in which a tie goes to the lower index.
--
-- The latency is tree_depth(COUNT).

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

library work;
  use work.px_math_pkg.all;
  use work.px_cascade_pkg.all;

entity px_argmax is
  generic (
    COUNT      : positive;
    SCORE_BITS : positive
  );
  port (
    clk    : in    std_logic;
    enable : in    std_logic;
    scores : in    std_logic_vector(COUNT * SCORE_BITS - 1 downto 0); -- Signed; score 0 is lowest
    index  : out   unsigned(bits_for(COUNT - 1) - 1 downto 0)
  );
end entity px_argmax;

architecture rtl of px_argmax is

  type player is record
    score : signed(SCORE_BITS - 1 downto 0);
    index : unsigned(index'range);
  end record player;

  type player_vector is array (natural range <>) of player;

  function left_after (rounds : natural) return positive is
  begin
    return ceil_div(COUNT, 2 ** rounds);
  end function left_after;

  -- Where the winners of a round start in `players`, which lists the entrants and then each round's winners
  function start_of (round : natural) return natural is
  begin
    if round = 0 then
      return 0;
    end if;
    return start_of(round - 1) + left_after(round - 1);
  end function start_of;

  constant ROUNDS : natural := tree_depth(COUNT);

  signal players : player_vector(0 to start_of(ROUNDS));

begin

  entrants : for i in 0 to COUNT - 1 generate
    players(i).score <= signed(scores((i + 1) * SCORE_BITS - 1 downto i * SCORE_BITS));
    players(i).index <= to_unsigned(i, index'length);
  end generate entrants;

  tournament : for round in 1 to ROUNDS generate

    matches : for i in 0 to left_after(round) - 1 generate
      constant LOWER  : natural := start_of(round - 1) + 2 * i;
      constant HIGHER : natural := minimum(LOWER + 1, start_of(round) - 1); -- An odd one out meets itself.
      constant WINNER : natural := start_of(round) + i;
    begin

      play : process (clk) is
      begin
        if rising_edge(clk) then
          if enable = '1' then
            if players(HIGHER).score > players(LOWER).score then
              players(WINNER) <= players(HIGHER);
            else
              players(WINNER) <= players(LOWER);
            end if;
          end if;
        end if;
      end process play;

    end generate matches;

  end generate tournament;

  index <= players(players'high).index;

end architecture rtl;
