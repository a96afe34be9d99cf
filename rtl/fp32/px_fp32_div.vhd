-- a / b in IEEE 754 binary32: round to nearest even, with subnormals. Built for area: one bit a clock.
--
-- `start` reads the operands. `done` pulses within FP32_DIV_MAX_CYCLES clocks, and `result` holds from
-- then until the next `done`. Long division runs until the quotient's top bit is 1 or the exponent is
-- used up, so neither the operands nor the result need a normalizing shifter.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

library work;
  use work.px_fp32_pkg.all;

entity px_fp32_div is
  port (
    clk    : in    std_logic;
    rst    : in    std_logic;
    start  : in    std_logic;
    a      : in    fp32_t;
    b      : in    fp32_t;
    done   : out   std_logic := '0';
    result : out   fp32_t
  );
end entity px_fp32_div;

architecture rtl of px_fp32_div is

  constant BITS : positive := significand_t'length;

  type state_t is (idle, rebias, whole_part, test, fraction_part, round);

  signal state : state_t := idle;
  signal steps : unsigned(4 downto 0);

  -- The dividend leaves at the top as the quotient, with its guard bit, enters at the bottom.
  signal quotient  : unsigned(BITS downto 0);
  signal divisor   : significand_t;
  signal remainder : significand_t;
  signal exponent  : unsigned(9 downto 0); -- Two's complement; one less than that of the quotient's top bit

  signal sign      : std_logic;
  signal a_special : std_logic;
  signal b_special : std_logic;
  signal infinite  : std_logic;
  signal nan       : std_logic;
  signal up        : std_logic;

  alias hidden   : std_logic is quotient(BITS);
  alias fraction : unsigned(22 downto 0) is quotient(BITS - 1 downto 1);
  alias guard    : std_logic is quotient(0);
  alias negative : std_logic is exponent(9);

begin

  control : process (clk) is
  begin
    if rising_edge(clk) then
      done <= '0';
      if state = rebias then
        steps <= to_unsigned(BITS - 1, steps'length);
        state <= whole_part;
      elsif state = whole_part then
        steps <= steps - 1;
        if (or steps) = '0' then
          state <= test;
        end if;
      elsif state = test then
        state <= round when (hidden or negative or (nor exponent)) = '1' else fraction_part;
      elsif state = fraction_part then
        state <= test;
      elsif state = round then
        done  <= '1';
        state <= idle;
      end if;
      if start = '1' then
        done  <= '0';
        state <= rebias;
      end if;
      if rst = '1' then
        done  <= '0';
        state <= idle;
      end if;
    end if;
  end process control;

  divide : process (clk) is
    variable partial    : unsigned(BITS downto 0);
    variable difference : unsigned(BITS + 1 downto 0);
    variable fits       : std_logic;
    variable change     : signed(exponent'range);
  begin
    if rising_edge(clk) then
      partial    := remainder & quotient(BITS);
      difference := ('0' & partial) - divisor;
      fits       := not difference(difference'high);
      if state = whole_part or state = fraction_part then
        quotient  <= quotient(BITS - 1 downto 0) & fits;
        remainder <= difference(remainder'range) when fits = '1' else partial(remainder'range);
      end if;

      change := to_signed(FP32_BIAS + BITS - 1, change'length) when state = rebias else (others => '1');
      if state = rebias or state = fraction_part then
        exponent <= exponent + unsigned(change);
      end if;

      if start = '1' then
        quotient  <= significand_of(a) & '0';
        divisor   <= significand_of(b);
        remainder <= (others => '0');
        exponent  <= ("00" & exponent_of(a)) - exponent_of(b);
        sign      <= a(FP32_SIGN_BIT) xor b(FP32_SIGN_BIT);
        a_special <= is_special(a);
        b_special <= is_special(b);
      end if;
    end if;
  end process divide;

  -- In `rebias` the registers still hold the operands.
  classify : process (clk) is
    variable a_fraction : std_logic;
    variable b_fraction : std_logic;
    variable a_zero     : std_logic;
    variable b_zero     : std_logic;
  begin
    if rising_edge(clk) then
      a_fraction := or fraction;
      b_fraction := or divisor(fp32_fraction_bits);
      a_zero     := hidden nor a_fraction;
      b_zero     := divisor(BITS - 1) nor b_fraction;
      if state = rebias then
        infinite <= a_special or b_zero;
        nan      <= (a_special and (a_fraction or b_special)) or (b_special and b_fraction) or
                    (a_zero and b_zero);
      end if;
    end if;
  end process classify;

  pack : process (clk) is
    variable overflow : std_logic;
  begin
    if rising_edge(clk) then
      up       <= guard and (fraction(0) or (or remainder));
      overflow := not negative and (exponent(8) or (and exponent(7 downto 1)));
      if state = round and start = '0' and rst = '0' then
        result(FP32_SIGN_BIT) <= sign and not nan;
        result(30 downto 0)   <= std_logic_vector((exponent(7 downto 0) & fraction) +
                                                  (hidden & to_unsigned(0, 22) & up));
        if (nan or infinite or overflow or negative or b_special) = '1' then
          result(fp32_exponent_bits) <= (others => nan or (not b_special and (infinite or overflow)));
          result(fp32_fraction_bits) <= (22 => nan, others => '0');
        end if;
      end if;
    end if;
  end process pack;

end architecture rtl;
