-- Decimal digits and the characters that show them.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

package px_decimal_pkg is

  subtype digit_t is natural range 0 to 9;

  subtype ascii_t is std_logic_vector(7 downto 0);

  -- What px_decimal_digits can do to its number.
  type decimal_operation_t is (clear, double, times_five, times_ten, round, grow);

  function ascii (letter : character) return ascii_t;

  function numeral (digit : digit_t) return ascii_t;

end package px_decimal_pkg;

package body px_decimal_pkg is

  function ascii (letter : character) return ascii_t is
  begin
    return std_logic_vector(to_unsigned(character'pos(letter), ascii_t'length));
  end function ascii;

  function numeral (digit : digit_t) return ascii_t is
  begin
    return x"3" & std_logic_vector(to_unsigned(digit, 4));
  end function numeral;

end package body px_decimal_pkg;
