-- Control unit: the order of the passes over a sample, and the gaps between them.
--
-- Passes write their values in order and read them in order. So a pass need not wait for the one before to
-- drain: it may start NODE_DELAY clocks after that one started. Passes that need nothing from their
-- predecessor fill those gaps.

library ieee;
  use ieee.std_logic_1164.all;

library work;
  use work.px_mlp_layout_pkg.all;
  use work.px_mlp_op_pkg.all;

entity px_mlp_sequencer is
  generic (
    LIMITS : limits_t
  );
  port (
    clk   : in    std_logic;
    rst   : in    std_logic;
    shape : in    shape_t;
    mode  : in    mode_t;

    class_errors   : in    boolean;
    learn          : in    boolean;
    in_packet      : in    boolean;
    beat           : in    boolean;
    pass_done      : in    boolean;
    chain_settled  : in    boolean;
    ends_iteration : in    boolean;

    phase : out   phase_t := receiving;
    layer : out   layer_t;
    start : out   boolean
  );
end entity px_mlp_sequencer;

architecture rtl of px_mlp_sequencer is

  -- A pass takes a clock to be set up for its layer, waits for its turn, and runs.
  type step_t is (setting_up, waiting, running);

  signal step   : step_t;
  signal number : natural range 0 to top_layer(LIMITS);
  signal timer  : natural range 0 to NODE_DELAY + skew(LIMITS);

  signal needs_last_pass : boolean; -- The pass reads what was written last.
  signal feeds_in_order  : boolean; -- Its results can be read in the order in which they come.
  signal must_drain      : boolean; -- Its results are read by all lanes at once, or it chooses the class.

begin

  start <= step = waiting and (not needs_last_pass or (timer = 0 and chain_settled));

  choose_pass : process (clk) is
  begin
    if rising_edge(clk) then
      if pass_done then
        case phase is
          when receiving =>
            phase <= summing;
          when summing =>
            phase <= activating;
          when activating =>
            if not layer.is_last then
              phase  <= summing;
              number <= number + 1;
            else
              phase <= subtracting when learn else answering;
            end if;
          when subtracting =>
            phase <= sloping when mode.squared_error else answering;
          when sloping =>
            phase <= answering when layer.is_last else propagating;
          when answering =>
            if learn then
              phase <= weighing when mode.squared_error else applying_rate;
            else
              phase  <= receiving;
              number <= 0;
            end if;
          when weighing =>
            phase <= applying_rate;
          when applying_rate | propagating =>
            if layer.is_first then
              -- Downwards, which gives the first layer's deltas time to arrive
              phase  <= updating;
              number <= shape.hidden_layers;
            else
              phase <= chaining;
            end if;
          when chaining =>
            phase  <= sloping;
            number <= number - 1;
          when updating =>
            if layer.is_first then
              phase <= rescheduling when ends_iteration else receiving;
            else
              number <= number - 1;
            end if;
          when rescheduling =>
            phase <= receiving;
        end case;
      end if;

      if rst = '1' then
        phase  <= receiving;
        number <= 0;
      end if;
    end if;
  end process choose_pass;

  pace : process (clk) is
  begin
    if rising_edge(clk) then
      layer <= layer_of(LIMITS, shape, number);

      needs_last_pass <= not (phase = sloping or (phase = answering and learn)
                              or (phase = updating and number /= 0));
      feeds_in_order  <= phase /= answering and phase /= chaining and phase /= updating;
      must_drain      <= phase = summing or ((phase = applying_rate or phase = propagating) and number = 0)
                         or (phase = activating and number = shape.hidden_layers and learn and class_errors);

      if pass_done then
        step <= setting_up;
      elsif step = setting_up then
        step <= running when phase = receiving or phase = rescheduling else waiting;
      elsif start then
        step <= running;
      end if;

      if (phase = receiving and not in_packet) or (start and feeds_in_order) then
        timer <= NODE_DELAY - 1 + skew(LIMITS) when phase = activating else NODE_DELAY - 1;
      elsif step = running and must_drain then
        timer <= LANE_DELAY - 2 when phase /= activating else NODE_DELAY - 1;
      elsif timer /= 0 and (beat or phase /= receiving) then
        timer <= timer - 1;
      end if;

      if rst = '1' then
        step <= setting_up;
      end if;
    end if;
  end process pace;

end architecture rtl;
