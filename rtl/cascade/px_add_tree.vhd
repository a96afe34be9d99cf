-- The sum of shifted and signed copies of the inputs: a pipelined tree of adders, each half a tree itself.
--
-- The sign and the shift of the first term are taken out of the sum, and left for the parent to apply. So
-- nothing is ever negated or padded with zeros: a node adds or subtracts only the bits in which its halves
-- overlap, and is no wider than its sum can be.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

library work;
  use work.px_digits_pkg.all;

entity px_add_tree is
  generic (
    INPUT_COUNT : positive;
    INPUT_BITS  : positive;
    TERMS       : term_vector; -- In order of their shifts
    LATENCY     : natural      -- At least log2 of the number of terms
  );
  port (
    clk    : in    std_logic;
    enable : in    std_logic;
    inputs : in    std_logic_vector(INPUT_COUNT * INPUT_BITS - 1 downto 0);
    sum    : out   signed(tree_width(TERMS, INPUT_BITS) - 1 downto 0)
  );
end entity px_add_tree;

architecture rtl of px_add_tree is

  constant FIRST : term := TERMS(TERMS'low);

begin

  node : if LATENCY = 0 generate

    sum <= signed(inputs((FIRST.input + 1) * INPUT_BITS - 1 downto FIRST.input * INPUT_BITS));

  else generate

    -- Filling the lower half first leaves the fewest registers that only wait.
    constant SPLIT     : natural     := TERMS'low + minimum(2 ** (LATENCY - 1), TERMS'length);
    constant LOW_TERMS : term_vector := TERMS(TERMS'low to SPLIT - 1);

    signal low : signed(tree_width(LOW_TERMS, INPUT_BITS) - 1 downto 0);

  begin

    low_half : entity work.px_add_tree
      generic map (
        INPUT_COUNT => INPUT_COUNT,
        INPUT_BITS  => INPUT_BITS,
        TERMS       => LOW_TERMS,
        LATENCY     => LATENCY - 1
      )
      port map (
        clk    => clk,
        enable => enable,
        inputs => inputs,
        sum    => low
      );

    join : if SPLIT > TERMS'high generate

      hold : process (clk) is
      begin
        if rising_edge(clk) then
          if enable = '1' then
            sum <= low;
          end if;
        end if;
      end process hold;

    else generate

      constant HIGH_TERMS : term_vector := TERMS(SPLIT to TERMS'high);
      constant OFFSET     : natural     := TERMS(SPLIT).shift - FIRST.shift;

      signal high : signed(tree_width(HIGH_TERMS, INPUT_BITS) - 1 downto 0);

    begin

      high_half : entity work.px_add_tree
        generic map (
          INPUT_COUNT => INPUT_COUNT,
          INPUT_BITS  => INPUT_BITS,
          TERMS       => HIGH_TERMS,
          LATENCY     => LATENCY - 1
        )
        port map (
          clk    => clk,
          enable => enable,
          inputs => inputs,
          sum    => high
        );

      add : process (clk) is
        variable total : signed(sum'range);
      begin
        if rising_edge(clk) then
          if enable = '1' then
            total := resize(low, total'length);
            if TERMS(SPLIT).sign = FIRST.sign then
              total(total'high downto OFFSET) := total(total'high downto OFFSET) + high;
            else
              total(total'high downto OFFSET) := total(total'high downto OFFSET) - high;
            end if;
            sum <= total;
          end if;
        end if;
      end process add;

    end generate join;

  end generate node;

end architecture rtl;
