-- Integer arithmetic for deriving widths and depths from generics.

package px_math_pkg is

  -- The width of an unsigned number that can hold `value`; at least 1.
  function bits_for (value : natural) return positive;

  function ceil_div (dividend : natural; divisor : positive) return natural;

end package px_math_pkg;

package body px_math_pkg is

  function bits_for (value : natural) return positive is
  begin
    if value < 2 then
      return 1;
    end if;
    return 1 + bits_for(value / 2);
  end function bits_for;

  function ceil_div (dividend : natural; divisor : positive) return natural is
  begin
    return (dividend + divisor - 1) / divisor;
  end function ceil_div;

end package body px_math_pkg;
