-- The network's sizes, mode and rule, and the check that keeps every register within the core's limits.
--
-- Reset keeps them, as it keeps the weights: the one makes no sense without the other. A core without
-- learning holds them as constants, which is most of what makes it small, and takes a write only of the value
-- it has.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

library work;
  use work.px_fp32_pkg.all;
  use work.px_math_pkg.all;
  use work.px_mlp_layout_pkg.all;
  use work.px_mlp_op_pkg.all;
  use work.px_mlp_registers_pkg.all;

entity px_mlp_settings is
  generic (
    LIMITS        : limits_t;
    MAX_SAMPLES   : natural;
    INITIAL_SHAPE : shape_t;
    INITIAL_MODE  : std_logic_vector(31 downto 0);
    INITIAL_RULE  : std_logic_vector(31 downto 0)
  );
  port (
    clk       : in    std_logic;
    rst       : in    std_logic;
    write     : in    register_write_t;
    writable  : out   boolean; -- This address takes this data; a clock after both
    reshaped  : out   boolean;
    settings  : out   settings_t := settings_of(INITIAL_SHAPE);
    mode_word : out   std_logic_vector(31 downto 0);
    rule_word : out   std_logic_vector(31 downto 0)
  );
end entity px_mlp_settings;

architecture rtl of px_mlp_settings is

  subtype hidden_field is natural range MODE_HIDDEN_ACTIVATION + 2 downto MODE_HIDDEN_ACTIVATION;
  subtype output_field is natural range MODE_OUTPUT_ACTIVATION + 2 downto MODE_OUTPUT_ACTIVATION;

  subtype value_field is natural range RULE_VALUE_LIMIT + 7 downto RULE_VALUE_LIMIT;
  subtype error_field is natural range RULE_ERROR_LIMIT + 7 downto RULE_ERROR_LIMIT;
  subtype rule_bits is natural range RULE_CLASS_ERRORS downto 0;

  function mode_bits (word : std_logic_vector(31 downto 0)) return std_logic_vector is
    variable kept : std_logic_vector(31 downto 0) := (others => '0');
  begin
    kept(hidden_field)    := word(hidden_field);
    kept(output_field)    := word(output_field);
    kept(MODE_LOSS)       := word(MODE_LOSS);
    kept(MODE_CLASSIFIER) := word(MODE_CLASSIFIER);
    return kept;
  end function mode_bits;

  function is_mode (word : std_logic_vector(31 downto 0)) return boolean is
  begin
    return mode_bits(word) = word
    and unsigned(word(hidden_field)) <= unsigned(ACTIVATION_LINEAR)
                                        and unsigned(word(output_field)) <= unsigned(ACTIVATION_LINEAR);
  end function is_mode;

  -- Looking at the low bits alone keeps the comparators and the registers narrow.
  function low_bits (word : std_logic_vector(31 downto 0); limit : natural) return natural is
  begin
    return to_integer(unsigned(word(bits_for(limit) - 1 downto 0)));
  end function low_bits;

  function at_most (word : std_logic_vector(31 downto 0); limit : natural) return boolean is
  begin
    return (or word(31 downto bits_for(limit))) = '0' and low_bits(word, limit) <= limit;
  end function at_most;

  function is_size (word : std_logic_vector(31 downto 0); limit : natural) return boolean is
  begin
    return at_most(word, limit) and low_bits(word, limit) /= 0;
  end function is_size;

  -- For a word that is within its limit
  function may_hold (word : std_logic_vector(31 downto 0); limit : natural; first : natural) return boolean is
  begin
    return LIMITS.learning or low_bits(word, limit) = first;
  end function may_hold;

  signal stored_shape : shape_t                       := INITIAL_SHAPE;
  signal stored_mode  : std_logic_vector(31 downto 0) := INITIAL_MODE;
  signal stored_rule  : std_logic_vector(rule_bits)   := INITIAL_RULE(rule_bits);
  signal control      : control_t;

begin

  assert is_mode(INITIAL_MODE)
    report "px_mlp_core: INITIAL_MODE is not a value of the MODE register"
    severity failure;

  mode_word <= stored_mode when LIMITS.learning else INITIAL_MODE;
  rule_word <= std_logic_vector(resize(unsigned(stored_rule), 32));

  settings.shape   <= stored_shape when LIMITS.learning else INITIAL_SHAPE;
  settings.control <= control;

  settings.mode.hidden_activation <= mode_word(hidden_field);
  settings.mode.output_activation <= mode_word(output_field);
  settings.mode.squared_error     <= mode_word(MODE_LOSS) = '1';
  settings.mode.classifier        <= mode_word(MODE_CLASSIFIER) = '1';

  settings.rule.value_limit  <= unsigned(stored_rule(value_field));
  settings.rule.error_limit  <= unsigned(stored_rule(error_field));
  settings.rule.class_errors <= stored_rule(RULE_CLASS_ERRORS) = '1';

  check : process (clk) is
  begin
    if rising_edge(clk) then
      case write.address is
        when REG_CONTROL | REG_FLAGS | REG_REWIND =>
          writable <= true;
        when REG_WEIGHT | REG_SCALING | REG_PAIRED_WEIGHT | REG_PAIRED_SCALING =>
          writable <= true;
        when REG_LEARNING_RATE =>
          writable <= LIMITS.learning;
        when REG_RULE =>
          writable <= LIMITS.learning and (or write.data(31 downto rule_bits'high + 1)) = '0';
        when REG_MODE =>
          writable <= is_mode(write.data) when LIMITS.learning else write.data = INITIAL_MODE;
        when REG_INPUTS =>
          writable <= is_size(write.data, LIMITS.inputs)
                      and may_hold(write.data, LIMITS.inputs, INITIAL_SHAPE.inputs);
        when REG_OUTPUTS =>
          writable <= is_size(write.data, LIMITS.outputs)
                      and may_hold(write.data, LIMITS.outputs, INITIAL_SHAPE.outputs);
        when REG_HIDDEN_LAYERS =>
          writable <= at_most(write.data, LIMITS.hidden_layers)
                      and may_hold(write.data, LIMITS.hidden_layers, INITIAL_SHAPE.hidden_layers);
        when REG_DECAY | REG_ITERATION =>
          writable <= LIMITS.learning and (MAX_SAMPLES > 0 or write.data = FP32_ZERO);
        when REG_SAMPLES_PER_ITERATION | REG_POSITION =>
          writable <= LIMITS.learning and at_most(write.data, MAX_SAMPLES);
        when others =>
          writable <= false;
          for hidden in 0 to LIMITS.hidden_layers - 1 loop
            if write.address = REG_HIDDEN_SIZE + hidden then
              writable <= is_size(write.data, LIMITS.hidden)
                          and may_hold(write.data, LIMITS.hidden, INITIAL_SHAPE.hidden(hidden));
            end if;
          end loop;
      end case;
    end if;
  end process check;

  keep : process (clk) is
  begin
    if rising_edge(clk) then
      reshaped <= false;
      if write.valid then
        if write.address = REG_CONTROL then
          control.pause <= write.data(CONTROL_PAUSE) = '1';
          control.learn <= write.data(CONTROL_LEARN) = '1' and LIMITS.learning;
          control.batch <= write.data(CONTROL_BATCH) = '1';
        elsif write.address = REG_RULE and LIMITS.learning then
          stored_rule <= write.data(rule_bits);
        elsif write.address = REG_MODE then
          stored_mode <= mode_bits(write.data);
        elsif write.address = REG_INPUTS then
          stored_shape.inputs <= low_bits(write.data, LIMITS.inputs);
          reshaped            <= true;
        elsif write.address = REG_OUTPUTS then
          stored_shape.outputs <= low_bits(write.data, LIMITS.outputs);
          reshaped             <= true;
        elsif write.address = REG_HIDDEN_LAYERS then
          stored_shape.hidden_layers <= low_bits(write.data, LIMITS.hidden_layers);
          reshaped                   <= true;
        end if;
        for hidden in 0 to LIMITS.hidden_layers - 1 loop
          if write.address = REG_HIDDEN_SIZE + hidden then
            stored_shape.hidden(hidden) <= low_bits(write.data, LIMITS.hidden);
            reshaped                    <= true;
          end if;
        end loop;
      end if;

      -- Left without a driver, these would be tri-state wires in the netlist.
      for hidden in LIMITS.hidden_layers to MLP_DEEPEST - 1 loop
        stored_shape.hidden(hidden) <= INITIAL_SHAPE.hidden(hidden);
      end loop;

      if rst = '1' then
        control <= (others => false);
      end if;
    end if;
  end process keep;

end architecture rtl;
