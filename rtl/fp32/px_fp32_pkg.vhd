-- The binary32 type, and the latencies that all users of the arithmetic units derive their timing from.

library ieee;
  use ieee.std_logic_1164.all;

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

  subtype activation_t is std_logic_vector(2 downto 0);

  constant ACTIVATION_SIGMOID : activation_t := "000";
  constant ACTIVATION_PAPER   : activation_t := "001";
  constant ACTIVATION_TANH    : activation_t := "010";
  constant ACTIVATION_RELU    : activation_t := "011";
  constant ACTIVATION_LINEAR  : activation_t := "100";

end package px_fp32_pkg;
