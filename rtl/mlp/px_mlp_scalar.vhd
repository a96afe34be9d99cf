-- The scalar unit: the node memories, and all that is done to one value at a time.
--
-- It has no arithmetic of its own but the activation. It sends x, y and z to lane 0, and stores the
-- x * y + z that comes back. x also carries a layer's inputs to all lanes.

library ieee;
  use ieee.std_logic_1164.all;

library work;
  use work.px_fp32_pkg.all;
  use work.px_mlp_layout_pkg.all;
  use work.px_mlp_op_pkg.all;

entity px_mlp_scalar is
  generic (
    LIMITS   : limits_t;
    SHAPE    : shape_t;
    SCALINGS : fp32_array_t
  );
  port (
    clk      : in    std_logic;
    rst      : in    std_logic;
    ops      : in    stages_t;
    schedule : in    schedule_t;
    beat     : in    fp32_t; -- The stream's data, as its operation is issued

    x           : out   fp32_t := FP32_ZERO;
    y           : out   fp32_t := FP32_ZERO;
    z           : out   fp32_t := FP32_ZERO;
    sum         : in    fp32_t;
    gathered    : in    fp32_t;
    chain_start : in    boolean;
    chain_valid : in    boolean;

    result  : out   fp32_t := FP32_ZERO; -- At STAGE_WRITE
    tainted : out   boolean;             -- This sample has met a NaN or an infinity

    -- A training sample has ended
    learned  : out   boolean := false;
    rejected : out   boolean := false;

    -- The register port: writes the entry ops(0).scaling, and reads it at STAGE_NODES
    write_scale : in    boolean;
    write_shift : in    boolean;
    write_data  : in    fp32_t;
    scale       : out   fp32_t;
    shift       : out   fp32_t
  );
end entity px_mlp_scalar;

architecture rtl of px_mlp_scalar is

  constant BLANK_NODES : fp32_array_t(0 to node_count(LIMITS) - 1) := (others => FP32_ZERO);
  constant SIGN        : fp32_t                                    := x"80000000";

  -- Clocks that an activation waits, so that it is written in the same stage as a sum
  constant SLACK : natural := STAGE_SUM - STAGE_NET - FP32_ACTIVATION_LATENCY;

  alias summed  is ops(STAGE_SUM);
  alias writing is ops(STAGE_WRITE);

  signal beats      : fp32_array_t(0 to STAGE_NODES) := (others => FP32_ZERO);
  signal node_out   : fp32_t;
  signal node_error : fp32_t;
  signal node_slope : fp32_t;
  signal activated  : fp32_array_t(0 to SLACK);

  signal write_out     : boolean;
  signal own_error     : boolean; -- Not the chain's
  signal write_error   : boolean;
  signal write_slope   : boolean;
  signal error_address : index_t;
  signal error_data    : fp32_t;
  signal chain_origin  : natural range BLANK_NODES'range;
  signal chain_node    : natural range BLANK_NODES'range;

begin

  write_error   <= chain_valid or own_error;
  error_address <= chain_node when chain_valid else writing.node;
  error_data    <= gathered when chain_valid else result;

  outputs : entity work.px_mlp_ram
    generic map (
      CONTENTS => BLANK_NODES
    )
    port map (
      clk           => clk,
      write         => write_out,
      write_address => writing.node,
      write_data    => result,
      read_address  => ops(0).node,
      read_data     => node_out
    );

  errors : entity work.px_mlp_ram
    generic map (
      CONTENTS => BLANK_NODES
    )
    port map (
      clk           => clk,
      write         => write_error,
      write_address => error_address,
      write_data    => error_data,
      read_address  => ops(0).node,
      read_data     => node_error
    );

  slopes : entity work.px_mlp_ram
    generic map (
      CONTENTS => BLANK_NODES
    )
    port map (
      clk           => clk,
      write         => write_slope,
      write_address => writing.node,
      write_data    => result,
      read_address  => ops(0).node,
      read_data     => node_slope
    );

  scales : entity work.px_mlp_ram
    generic map (
      CONTENTS => scaling_contents(LIMITS, SHAPE, SCALINGS, shifts => false)
    )
    port map (
      clk           => clk,
      write         => write_scale,
      write_address => ops(0).scaling,
      write_data    => write_data,
      read_address  => ops(0).scaling,
      read_data     => scale
    );

  shifts : entity work.px_mlp_ram
    generic map (
      CONTENTS => scaling_contents(LIMITS, SHAPE, SCALINGS, shifts => true)
    )
    port map (
      clk           => clk,
      write         => write_shift,
      write_address => ops(0).scaling,
      write_data    => write_data,
      read_address  => ops(0).scaling,
      read_data     => shift
    );

  -- The sources are chosen a stage before their data arrives.
  choose_operands : process (clk) is

    type sources_t is record
      x_beat      : boolean;
      x_out       : boolean;
      x_error     : boolean;
      x_iteration : boolean;
      x_one       : boolean;
      scaled      : boolean;
      y_minus_out : boolean;
      y_slope     : boolean;
      y_rate      : boolean;
      y_decay     : boolean;
      y_one       : boolean;
      y_sign      : boolean;
      z_error     : boolean;
      z_out       : boolean;
      z_one       : boolean;
      z_step      : boolean;
    end record sources_t;

    alias op is ops(STAGE_NODES - 1);

    variable s        : sources_t;
    variable logistic : boolean;

  begin
    if rising_edge(clk) then
      beats <= beat & beats(0 to STAGE_NODES - 1);

      x <= gate(s.x_beat, beats(STAGE_NODES)) or gate(s.x_out, node_out) or gate(s.x_error, node_error)
           or gate(s.x_iteration, schedule.iteration) or gate(s.x_one, FP32_ONE);
      y <= gate(s.scaled, scale) or gate(s.y_minus_out, node_out xor SIGN) or gate(s.y_slope, node_slope)
           or gate(s.y_rate, schedule.rate) or gate(s.y_decay, schedule.decay)
           or gate(s.y_one, FP32_ONE) or gate(s.y_sign, SIGN);
      -- A plain product is added to -0, which alone leaves every number as it is.
      z <= gate(s.scaled, shift) or gate(s.z_error, node_error) or gate(s.z_out, node_out)
           or gate(s.z_one or (s.z_step and node_out /= FP32_ZERO), FP32_ONE) or gate(s.x_error, SIGN);

      logistic := op.activation = ACTIVATION_SIGMOID or op.activation = ACTIVATION_PAPER;

      s.x_beat      := op.kind = scale_input or op.kind = scale_target;
      s.x_error     := op.kind = weigh or op.kind = apply_rate or op.kind = propagate;
      s.x_iteration := op.kind = count or op.kind = divisor;
      s.x_one       := op.bias;
      s.x_out       := not (s.x_beat or s.x_error or s.x_iteration or s.x_one);
      s.scaled      := s.x_beat or op.kind = answer;
      s.y_minus_out := op.kind = slope and (logistic or op.activation = ACTIVATION_TANH);
      s.y_slope     := op.kind = weigh or op.kind = propagate;
      s.y_rate      := op.kind = apply_rate;
      s.y_decay     := op.kind = divisor;
      s.y_one       := op.kind = subtract or op.kind = count;
      s.y_sign      := op.kind = subtract;
      s.z_error     := op.kind = subtract or (op.kind = chain_term and not op.first);
      s.z_out       := op.kind = slope and logistic;
      s.z_step      := op.kind = slope and op.activation = ACTIVATION_RELU;
      s.z_one       := s.x_iteration or (op.kind = slope and not (s.z_out or s.z_step));
    end if;
  end process choose_operands;

  activation : entity work.px_fp32_activation
    port map (
      clk    => clk,
      kind   => ops(STAGE_NET).activation,
      x      => gathered,
      result => activated(0)
    );

  wait_for_sums : for stage in 1 to SLACK generate
    activated(stage) <= activated(stage - 1) when rising_edge(clk);
  end generate wait_for_sums;

  write_back : process (clk) is
  begin
    if rising_edge(clk) then
      write_out   <= summed.kind = scale_input or summed.kind = activate;
      write_slope <= summed.kind = slope;
      own_error   <= summed.kind = scale_target or summed.kind = subtract or summed.kind = weigh;

      if summed.kind = activate then
        result <= activated(SLACK);
      elsif summed.kind = store then
        result <= write_data;
      else
        result <= sum;
      end if;

      if writing.kind = scale_input and writing.first then
        tainted <= not is_finite(result);
      elsif write_out or writing.kind = scale_target or writing.kind = apply_rate
            or writing.kind = propagate then
        tainted <= tainted or not is_finite(result);
      end if;

      learned  <= writing.kind = update and writing.last and not tainted and rst = '0';
      rejected <= writing.kind = update and writing.last and tainted and rst = '0';

      -- The chain's sums come back in the order of their nodes, so they need carry no address.
      if ops(1).kind = chain_delta then
        chain_origin <= ops(1).node;
      end if;
      if chain_start then
        chain_node <= chain_origin;
      elsif chain_valid and chain_node /= BLANK_NODES'high then
        chain_node <= chain_node + 1;
      end if;
    end if;
  end process write_back;

end architecture rtl;
