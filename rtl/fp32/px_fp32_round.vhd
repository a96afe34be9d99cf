-- The last three stages of the adder and of the multiplier: normalize, round to nearest even, pack.
--
-- `magnitude` is shifted left until its top bit is 1, but by no more than `exponent` places. What stops
-- short is a subnormal and already in position, so subnormals need no shifter of their own.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

library work;
  use work.px_fp32_pkg.all;

entity px_fp32_round is
  generic (
    WIDTH : positive
  );
  port (
    clk       : in    std_logic;
    sign      : in    std_logic;
    exponent  : in    exponent_t; -- One less than the biased exponent of the top bit
    magnitude : in    unsigned(WIDTH - 1 downto 0);
    special   : in    std_logic;  -- An infinity or a NaN; must be 1 if `exponent` is 255
    nan       : in    std_logic;  -- Which of the two
    result    : out   fp32_t
  );
end entity px_fp32_round;

architecture rtl of px_fp32_round is

  constant KEPT        : positive := significand_t'length + 1; -- With the guard bit
  constant COARSE_BITS : positive := KEPT + 4 + 2 + 1;         -- With those that the fine steps can bring up

  -- The shift goes in steps of 16, 8, 4, 2 and 1. One is taken if the bits that it drops are `zeros` and the
  -- exponent allows it: while the steps so far are `tight` against its bits, its next bit is the `limit`.

  procedure decide (zeros : std_logic; limit : std_logic; tight : inout std_logic; take : out std_logic) is
  begin
    take  := zeros and (limit or not tight);
    tight := tight and (zeros or not limit);
  end procedure decide;

  -- Whether a shift by `places` leaves a 1 below the bits that the coarse stage passes on.

  function left_behind (value : unsigned; places : natural) return std_logic is
  begin
    return or value(value'high - places - COARSE_BITS downto 0);
  end function left_behind;

  type coarse_t is record
    sign     : std_logic;
    special  : std_logic;
    nan      : std_logic;
    exponent : exponent_t;
    steps    : unsigned(4 downto 2);
    tight    : std_logic;
    value    : unsigned(COARSE_BITS - 1 downto 0);
    sticky   : std_logic;
  end record coarse_t;

  type fine_t is record
    sign     : std_logic;
    exponent : exponent_t;
    refund   : unsigned(1 downto 0);
    value    : unsigned(KEPT - 1 downto 0);
    sticky   : std_logic;
  end record fine_t;

  signal coarse : coarse_t;
  signal fine   : fine_t;

begin

  -- It takes the steps 16 and 8, and decides the step 4. No decision waits for a shift.
  normalize_coarsely : process (clk) is
    variable value : unsigned(WIDTH + 31 downto 0);
    variable zeros : std_logic_vector(0 to 6);
    variable steps : unsigned(4 downto 2);
    variable tight : std_logic;
  begin
    if rising_edge(clk) then
      value := magnitude & to_unsigned(0, 32);
      for nibble in zeros'range loop
        zeros(nibble) := nor value(value'high - 4 * nibble downto value'high - 4 * nibble - 3);
      end loop;

      tight    := nor exponent(7 downto 5);
      steps(4) := (and zeros(0 to 3)) and (or exponent(7 downto 4));
      if steps(4) = '1' then
        steps(3)      := zeros(4) and zeros(5) and (exponent(3) or not tight);
        zeros(0)      := zeros(6) when steps(3) = '1' else zeros(4);
        coarse.sticky <= left_behind(value, 24) when steps(3) = '1' else left_behind(value, 16);
      else
        steps(3)      := zeros(0) and zeros(1) and (or exponent(7 downto 3));
        zeros(0)      := zeros(2) when steps(3) = '1' else zeros(0);
        coarse.sticky <= left_behind(value, 8) when steps(3) = '1' else left_behind(value, 0);
      end if;
      tight := tight and (and (steps(4 downto 3) or not exponent(4 downto 3)));
      decide(zeros(0), exponent(2), tight, steps(2));

      for i in 4 downto 3 loop
        if steps(i) = '1' then
          value := shift_left(value, 2 ** i);
        end if;
      end loop;

      coarse.sign     <= sign;
      coarse.special  <= special or ((and exponent(7 downto 1)) and magnitude(WIDTH - 1));
      coarse.nan      <= nan;
      coarse.exponent <= exponent;
      coarse.steps    <= steps;
      coarse.tight    <= tight;
      coarse.value    <= value(value'high downto value'length - COARSE_BITS);
    end if;
  end process normalize_coarsely;

  normalize_finely : process (clk) is
    variable value  : unsigned(coarse.value'range);
    variable steps  : unsigned(1 downto 0);
    variable tight  : std_logic;
    variable sticky : std_logic;

    -- What no later step can bring up to the guard bit goes into the sticky bit.
    procedure shift (take : std_logic; step : positive) is
      constant LOWEST : natural := value'length - KEPT - (step - 1);
    begin
      if take = '1' then
        value := shift_left(value, step);
      else
        sticky := sticky or (or value(LOWEST - 1 downto LOWEST - step));
      end if;
    end procedure shift;
  begin
    if rising_edge(clk) then
      value  := coarse.value;
      tight  := coarse.tight;
      sticky := coarse.sticky;
      shift(coarse.steps(2), 4);
      decide(value(value'high) nor value(value'high - 1), coarse.exponent(1), tight, steps(1));
      shift(steps(1), 2);
      decide(not value(value'high), coarse.exponent(0), tight, steps(0));
      shift(steps(0), 1);

      -- exponent + 1 - steps. This stage's steps come too late to subtract: pay for three, refund later.
      fine.sign     <= coarse.sign and not coarse.nan;
      fine.exponent <= coarse.exponent + ("111" & not coarse.steps & "10");
      fine.refund   <= not steps;
      fine.value    <= value(value'high downto value'length - KEPT);
      fine.sticky   <= sticky;
      if coarse.special = '1' then
        fine.exponent <= (others => '1');
        fine.refund   <= (others => '0');
        fine.value    <= (KEPT - 1 => '1', KEPT - 2 => coarse.nan, others => '0');
      end if;
    end if;
  end process normalize_finely;

  round : process (clk) is
    alias    hidden   : std_logic is fine.value(KEPT - 1);
    alias    fraction : unsigned(22 downto 0) is fine.value(KEPT - 2 downto 1);
    alias    guard    : std_logic is fine.value(0);
    variable up       : std_logic;
    variable sum      : unsigned(31 downto 0);
  begin
    if rising_edge(clk) then
      -- One carry chain rounds and settles the exponent. The carry passes through the hidden bit.
      up     := guard and (fine.sticky or fraction(0));
      sum    := (fine.exponent & hidden & fraction) + (fine.refund & to_unsigned(0, 23) & up);
      result <= fine.sign & std_logic_vector(sum(31 downto 24) & sum(fp32_fraction_bits));
      if hidden = '0' then
        result(fp32_exponent_bits) <= "0000000" & sum(23);
      end if;
    end if;
  end process round;

end architecture rtl;
