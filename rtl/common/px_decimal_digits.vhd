-- A decimal number of DIGITS digits that is multiplied in place, one digit a clock.
--
-- Each operation turns the digits once round, lowest first, as in long multiplication. What is carried out of
-- the top is left in `carry`; `grow` then takes it in, and drops the lowest digit to make room.

library ieee;
  use ieee.std_logic_1164.all;
  use work.px_decimal_pkg.all;

entity px_decimal_digits is
  generic (
    DIGITS : positive;
    KEPT   : positive -- The digits that `round` keeps; the others are left meaningless
  );
  port (
    clk       : in    std_logic;
    rst       : in    std_logic;
    start     : in    std_logic; -- Only while `idle`
    operation : in    decimal_operation_t;
    addend    : in    std_logic; -- Added by `double`
    idle      : out   std_logic;
    leading   : out   digit_t;
    carry     : out   digit_t
  );
end entity px_decimal_digits;

architecture rtl of px_decimal_digits is

  type digits_t is array (DIGITS - 1 downto 0) of digit_t;

  signal number  : digits_t;
  signal running : decimal_operation_t;
  signal place   : natural range 0 to DIGITS;

begin

  leading <= number(DIGITS - 1);

  turn : process (clk) is
    variable digit  : digit_t;
    variable result : digit_t;
  begin
    if rising_edge(clk) then
      if idle = '1' then
        running <= operation;
        place   <= DIGITS - 1 when operation = grow else 0;
        idle    <= not start;
        if start = '1' and operation /= grow then
          carry <= 1 when operation = double and addend = '1' else 0;
        end if;
      else
        digit := number(0);
        case running is
          when clear =>
            result := 0;
          when double =>
            result := 2 * (digit - 5) when digit >= 5 else 2 * digit;
            result := result + carry;
            carry  <= 1 when digit >= 5 else 0;
          when times_five =>
            result := carry + 5 when digit mod 2 = 1 else carry;
            carry  <= digit / 2;
          when times_ten =>
            result := carry;
            carry  <= digit;
          when round =>
            result := 0 when digit = 9 and carry = 1 else digit + carry;
            carry  <= 1 when (place < DIGITS - KEPT and digit >= 5) or (digit = 9 and carry = 1) else 0;
          when grow =>
            result := carry;
            carry  <= 0;
        end case;
        number <= result & number(DIGITS - 1 downto 1);
        place  <= place + 1;
        idle   <= '1' when place = DIGITS - 1 else '0';
      end if;

      if rst = '1' then
        idle <= '1';
      end if;
    end if;
  end process turn;

end architecture rtl;
