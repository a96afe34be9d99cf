-- What each register reads as, a clock after its address.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

library work;
  use work.px_fp32_pkg.all;
  use work.px_math_pkg.all;
  use work.px_mlp_layout_pkg.all;
  use work.px_mlp_op_pkg.all;
  use work.px_mlp_registers_pkg.all;

entity px_mlp_readback is
  generic (
    LIMITS      : limits_t;
    MAX_SAMPLES : natural
  );
  port (
    clk       : in    std_logic;
    address   : in    natural range 0 to 2 ** (MLP_ADDRESS_WIDTH - 2) - 1;
    busy      : in    boolean;
    pause     : in    boolean;
    flags     : in    std_logic_vector;
    answered  : in    unsigned(31 downto 0);
    learned   : in    unsigned(31 downto 0);
    rejected  : in    unsigned(31 downto 0);
    mode_word : in    std_logic_vector(31 downto 0);
    shape     : in    shape_t;
    schedule  : in    schedule_t;
    weight    : in    fp32_t;
    scaling   : in    fp32_t;
    readable  : out   boolean;
    data      : out   std_logic_vector(31 downto 0)
  );
end entity px_mlp_readback;

architecture rtl of px_mlp_readback is

  function word (value : natural) return std_logic_vector is
  begin
    return std_logic_vector(to_unsigned(value, 32));
  end function word;

  function word (bit_number : natural; value : boolean) return std_logic_vector is
  begin
    return gate(value, word(2 ** bit_number));
  end function word;

begin

  choose : process (clk) is

    variable found  : boolean;
    variable merged : std_logic_vector(31 downto 0);

    procedure offer (at : natural; value : std_logic_vector(31 downto 0)) is
    begin
      found  := found or address = at;
      merged := merged or gate(address = at, value);
    end procedure offer;

  begin
    if rising_edge(clk) then
      found  := false;
      merged := (others => '0');

      offer(REG_ID, word(MLP_CORE_ID));
      offer(REG_VERSION, word(MLP_CORE_VERSION));
      offer(REG_LANES, word(LIMITS.lanes));
      offer(REG_MAX_INPUTS, word(LIMITS.inputs));
      offer(REG_MAX_HIDDEN, word(LIMITS.hidden));
      offer(REG_MAX_HIDDEN_LAYERS, word(LIMITS.hidden_layers));
      offer(REG_MAX_OUTPUTS, word(LIMITS.outputs));
      offer(REG_MAX_SAMPLES_PER_ITERATION, word(MAX_SAMPLES));
      offer(REG_STATUS, word(STATUS_BUSY, busy));
      offer(REG_CONTROL, word(CONTROL_PAUSE, pause));
      offer(REG_FLAGS, std_logic_vector(resize(unsigned(flags), 32)));
      offer(REG_ANSWERED, std_logic_vector(answered));
      offer(REG_LEARNED, std_logic_vector(learned));
      offer(REG_REJECTED, std_logic_vector(rejected));
      offer(REG_MODE, mode_word);
      offer(REG_INPUTS, word(shape.inputs));
      offer(REG_OUTPUTS, word(shape.outputs));
      offer(REG_HIDDEN_LAYERS, word(shape.hidden_layers));
      offer(REG_LEARNING_RATE, schedule.rate);
      offer(REG_DECAY, schedule.decay);
      offer(REG_ITERATION, schedule.iteration);
      offer(REG_SAMPLES_PER_ITERATION, word(schedule.samples));
      offer(REG_POSITION, word(schedule.position));
      offer(REG_WEIGHT, weight);
      offer(REG_SCALING, scaling);
      for hidden in 0 to LIMITS.hidden_layers - 1 loop
        offer(REG_HIDDEN_SIZE + hidden, word(shape.hidden(hidden)));
      end loop;

      readable <= found;
      data     <= merged;
    end if;
  end process choose;

end architecture rtl;
