-- The binary32 type, and the latencies that all users of the arithmetic units derive their timing from.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

package px_fp32_pkg is

  subtype fp32_t is std_logic_vector(31 downto 0);

  type fp32_array_t is array (natural range <>) of fp32_t;

  constant FP32_ZERO : fp32_t := x"00000000";
  constant FP32_ONE  : fp32_t := x"3F800000";
  constant FP32_NAN  : fp32_t := x"7FC00000";

  -- Clock edges from the operands to the result.
  constant FP32_MUL_LATENCY        : positive := 6;
  constant FP32_ADD_LATENCY        : positive := 7;
  constant FP32_ACTIVATION_LATENCY : positive := 12;
  constant FP32_DIV_MAX_CYCLES     : positive := 328; -- A zero dividend counts the whole exponent down.

  subtype activation_t is std_logic_vector(2 downto 0);

  constant ACTIVATION_SIGMOID : activation_t := "000";
  constant ACTIVATION_PAPER   : activation_t := "001";
  constant ACTIVATION_TANH    : activation_t := "010";
  constant ACTIVATION_RELU    : activation_t := "011";
  constant ACTIVATION_LINEAR  : activation_t := "100";

  constant FP32_BIAS     : positive := 127;
  constant FP32_SIGN_BIT : natural  := 31;

  subtype fp32_exponent_bits is natural range 30 downto 23;

  subtype fp32_fraction_bits is natural range 22 downto 0;

  subtype exponent_t is unsigned(7 downto 0);

  subtype significand_t is unsigned(23 downto 0);

  -- A finite x is significand_of(x) * 2 ** (exponent_of(x) - FP32_BIAS - 23), subnormal or not.
  function exponent_of (x : fp32_t) return exponent_t;

  function significand_of (x : fp32_t) return significand_t;

  -- An infinity or a NaN
  function is_special (x : fp32_t) return std_logic;

  function is_nan (x : fp32_t) return std_logic;

  function is_zero (x : fp32_t) return std_logic;

end package px_fp32_pkg;

package body px_fp32_pkg is

  function exponent_of (x : fp32_t) return exponent_t is
    variable exponent : exponent_t;
  begin
    exponent    := unsigned(x(fp32_exponent_bits));
    exponent(0) := exponent(0) or (nor exponent(7 downto 1));
    return exponent;
  end function exponent_of;

  function significand_of (x : fp32_t) return significand_t is
  begin
    return (or x(fp32_exponent_bits)) & unsigned(x(fp32_fraction_bits));
  end function significand_of;

  function is_special (x : fp32_t) return std_logic is
  begin
    return and x(fp32_exponent_bits);
  end function is_special;

  function is_nan (x : fp32_t) return std_logic is
  begin
    return is_special(x) and (or x(fp32_fraction_bits));
  end function is_nan;

  function is_zero (x : fp32_t) return std_logic is
  begin
    return (or x(fp32_exponent_bits)) nor (or x(fp32_fraction_bits));
  end function is_zero;

end package body px_fp32_pkg;
