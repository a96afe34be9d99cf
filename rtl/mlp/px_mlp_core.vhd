-- A binary32 multi-layer perceptron that answers samples and learns from them, by back-propagation.
--
-- The generics set only the limits and the contents at power-up; the registers set the network. Results
-- are the same, bit for bit, for any number of lanes. docs/mlp-core.md is the data sheet.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

library work;
  use work.px_fp32_pkg.all;
  use work.px_mlp_layout_pkg.all;
  use work.px_mlp_op_pkg.all;
  use work.px_mlp_registers_pkg.all;

entity px_mlp_core is
  generic (
    LANES                     : integer range 1 to 256         := 4;
    MAX_INPUTS                : integer range 1 to 65536       := 35;
    MAX_HIDDEN                : integer range 1 to 65536       := 10;           -- Neurons in one hidden layer
    MAX_HIDDEN_LAYERS         : integer range 0 to MLP_DEEPEST := 2;
    MAX_OUTPUTS               : integer range 1 to 65536       := 10;
    MAX_SAMPLES_PER_ITERATION : natural                        := natural'high; -- 0 leaves Eq. 9 out

    -- The registers of the same names at power-up. The sizes are the inputs, each hidden layer and the
    -- outputs. Empty lists mean the largest network, weights of zero, and no scaling.
    INITIAL_SIZES                 : integer_vector                := NO_SIZES;
    INITIAL_WEIGHTS               : fp32_array_t                  := NO_WORDS;
    INITIAL_SCALINGS              : fp32_array_t                  := NO_WORDS;
    INITIAL_MODE                  : std_logic_vector(31 downto 0) := (others => '0');
    INITIAL_LEARNING_RATE         : fp32_t                        := FP32_ZERO;
    INITIAL_DECAY                 : fp32_t                        := FP32_ZERO;
    INITIAL_ITERATION             : fp32_t                        := FP32_ZERO;
    INITIAL_SAMPLES_PER_ITERATION : natural                       := 0;
    INITIAL_POSITION              : natural                       := 0
  );
  port (
    clk : in    std_logic;
    rst : in    std_logic;

    s_axis_tdata  : in    std_logic_vector(31 downto 0);
    s_axis_tvalid : in    std_logic;
    s_axis_tready : out   std_logic;
    s_axis_tlast  : in    std_logic;
    s_axis_tuser  : in    std_logic; -- On the first beat: learn from this sample

    m_axis_tdata  : out   std_logic_vector(31 downto 0);
    m_axis_tvalid : out   std_logic;
    m_axis_tready : in    std_logic;
    m_axis_tlast  : out   std_logic;

    s_axil_awaddr  : in    std_logic_vector(MLP_ADDRESS_WIDTH - 1 downto 0);
    s_axil_awvalid : in    std_logic;
    s_axil_awready : out   std_logic;
    s_axil_wdata   : in    std_logic_vector(31 downto 0);
    s_axil_wstrb   : in    std_logic_vector(3 downto 0);
    s_axil_wvalid  : in    std_logic;
    s_axil_wready  : out   std_logic;
    s_axil_bresp   : out   std_logic_vector(1 downto 0);
    s_axil_bvalid  : out   std_logic;
    s_axil_bready  : in    std_logic;
    s_axil_araddr  : in    std_logic_vector(MLP_ADDRESS_WIDTH - 1 downto 0);
    s_axil_arvalid : in    std_logic;
    s_axil_arready : out   std_logic;
    s_axil_rdata   : out   std_logic_vector(31 downto 0);
    s_axil_rresp   : out   std_logic_vector(1 downto 0);
    s_axil_rvalid  : out   std_logic;
    s_axil_rready  : in    std_logic
  );
end entity px_mlp_core;

architecture rtl of px_mlp_core is

  constant LIMITS        : limits_t := (LANES, MAX_INPUTS, MAX_HIDDEN, MAX_HIDDEN_LAYERS, MAX_OUTPUTS);
  constant INITIAL_SHAPE : shape_t  := shape_of(LIMITS, INITIAL_SIZES);

  constant INITIAL_SCHEDULE : schedule_t :=
  (
    INITIAL_LEARNING_RATE,
    INITIAL_DECAY,
    INITIAL_ITERATION,
    INITIAL_SAMPLES_PER_ITERATION,
    INITIAL_POSITION
  );

  -- The register port
  signal bus_request : std_logic;
  signal bus_write   : std_logic;
  signal bus_address : std_logic_vector(MLP_ADDRESS_WIDTH - 3 downto 0) := (others => '0');
  signal bus_done    : std_logic;
  signal bus_refused : std_logic;
  signal read_data   : std_logic_vector(31 downto 0);
  signal write       : register_write_t;
  signal request     : boolean;
  signal is_write    : boolean;
  signal readable    : boolean;
  signal writable    : boolean;
  signal allowed     : boolean;
  signal done        : boolean;
  signal refused     : boolean;
  signal refusal     : boolean;
  signal claim       : boolean;
  signal granted     : boolean;
  signal starved     : boolean;
  signal reshaped    : boolean;
  signal host_op     : op_t;
  signal fetched     : boolean;
  signal at_shift    : boolean;
  signal write_scale : boolean;
  signal write_shift : boolean;
  signal scale       : fp32_t;
  signal shift       : fp32_t;
  signal scaling     : fp32_t;

  -- Settings and status
  signal shape     : shape_t := INITIAL_SHAPE;
  signal mode      : mode_t;
  signal mode_word : std_logic_vector(31 downto 0);
  signal schedule  : schedule_t;
  signal pause     : boolean;
  signal busy      : boolean;
  signal events    : events_t;
  signal flags     : std_logic_vector(FLAG_REFUSED downto 0);
  signal answered  : unsigned(31 downto 0);
  signal learned   : unsigned(31 downto 0);
  signal rejected  : unsigned(31 downto 0);

  -- Control
  signal phase          : phase_t;
  signal ops            : stages_t;
  signal received       : boolean;
  signal room           : boolean;
  signal ends_iteration : boolean;
  signal schedule_kind  : op_kind_t;
  signal schedule_done  : boolean;

  -- Data
  signal x           : fp32_t;
  signal y           : fp32_t;
  signal z           : fp32_t;
  signal sum         : fp32_t;
  signal result      : fp32_t;
  signal gathered    : fp32_t;
  signal chain_start : boolean;
  signal chain_valid : boolean;
  signal tainted     : boolean;

begin

  control : entity work.px_mlp_control
    generic map (
      LIMITS => LIMITS
    )
    port map (
      clk            => clk,
      rst            => rst,
      shape          => shape,
      mode           => mode,
      s_axis_tvalid  => s_axis_tvalid,
      s_axis_tready  => s_axis_tready,
      s_axis_tlast   => s_axis_tlast,
      s_axis_tuser   => s_axis_tuser,
      received       => received,
      early_last     => events.early_last,
      late_last      => events.late_last,
      room           => room,
      ends_iteration => ends_iteration,
      schedule_kind  => schedule_kind,
      schedule_done  => schedule_done,
      pause          => pause,
      claim          => claim,
      granted        => granted,
      starved        => starved,
      host_op        => host_op,
      phase          => phase,
      busy           => busy,
      ops            => ops
    );

  scalar : entity work.px_mlp_scalar
    generic map (
      LIMITS   => LIMITS,
      SHAPE    => INITIAL_SHAPE,
      SCALINGS => INITIAL_SCALINGS
    )
    port map (
      clk         => clk,
      rst         => rst,
      ops         => ops,
      schedule    => schedule,
      beat        => s_axis_tdata,
      x           => x,
      y           => y,
      z           => z,
      sum         => sum,
      gathered    => gathered,
      chain_start => chain_start,
      chain_valid => chain_valid,
      result      => result,
      tainted     => tainted,
      learned     => events.learned,
      rejected    => events.rejected,
      write_scale => write_scale,
      write_shift => write_shift,
      write_data  => write.data,
      scale       => scale,
      shift       => shift
    );

  datapath : entity work.px_mlp_lanes
    generic map (
      LIMITS  => LIMITS,
      SHAPE   => INITIAL_SHAPE,
      WEIGHTS => INITIAL_WEIGHTS
    )
    port map (
      clk         => clk,
      rst         => rst,
      ops         => ops,
      x           => x,
      y           => y,
      z           => z,
      sum         => sum,
      result      => result,
      tainted     => tainted,
      overflow    => events.overflow,
      gathered    => gathered,
      chain_start => chain_start,
      chain_valid => chain_valid
    );

  results : entity work.px_mlp_results
    generic map (
      LIMITS => LIMITS
    )
    port map (
      clk           => clk,
      rst           => rst,
      classifier    => mode.classifier,
      ops           => ops,
      net           => gathered,
      result        => result,
      received      => received,
      room          => room,
      answered      => events.answered,
      m_axis_tdata  => m_axis_tdata,
      m_axis_tvalid => m_axis_tvalid,
      m_axis_tready => m_axis_tready,
      m_axis_tlast  => m_axis_tlast
    );

  rate_schedule : entity work.px_mlp_schedule
    generic map (
      MAX_SAMPLES => MAX_SAMPLES_PER_ITERATION,
      INITIAL     => INITIAL_SCHEDULE
    )
    port map (
      clk      => clk,
      rst      => rst,
      write    => write,
      schedule => schedule,
      learned  => events.learned,
      rejected => events.rejected,
      due      => ends_iteration,
      kind     => schedule_kind,
      finished => ops(STAGE_WRITE).kind,
      result   => result,
      done     => schedule_done
    );

  axi_lite : entity work.px_axi_lite_port
    generic map (
      ADDRESS_WIDTH => MLP_ADDRESS_WIDTH
    )
    port map (
      clk            => clk,
      rst            => rst,
      s_axil_awaddr  => s_axil_awaddr,
      s_axil_awvalid => s_axil_awvalid,
      s_axil_awready => s_axil_awready,
      s_axil_wdata   => s_axil_wdata,
      s_axil_wstrb   => s_axil_wstrb,
      s_axil_wvalid  => s_axil_wvalid,
      s_axil_wready  => s_axil_wready,
      s_axil_bresp   => s_axil_bresp,
      s_axil_bvalid  => s_axil_bvalid,
      s_axil_bready  => s_axil_bready,
      s_axil_araddr  => s_axil_araddr,
      s_axil_arvalid => s_axil_arvalid,
      s_axil_arready => s_axil_arready,
      s_axil_rdata   => s_axil_rdata,
      s_axil_rresp   => s_axil_rresp,
      s_axil_rvalid  => s_axil_rvalid,
      s_axil_rready  => s_axil_rready,
      request        => bus_request,
      write          => bus_write,
      address        => bus_address,
      write_data     => write.data,
      done           => bus_done,
      refused        => bus_refused,
      read_data      => read_data
    );

  request       <= bus_request = '1';
  is_write      <= bus_write = '1';
  write.address <= to_integer(unsigned(bus_address));
  bus_done      <= '1' when done else '0';
  bus_refused   <= '1' when refused else '0';
  refusal       <= done and refused;
  allowed       <= writable when is_write else readable;
  fetched       <= ops(STAGE_NET).kind = fetch;
  scaling       <= shift when at_shift else scale;

  register_host : entity work.px_mlp_host
    generic map (
      LIMITS => LIMITS
    )
    port map (
      clk         => clk,
      rst         => rst,
      shape       => shape,
      request     => request,
      is_write    => is_write,
      address     => write.address,
      allowed     => allowed,
      commit      => write.valid,
      done        => done,
      refused     => refused,
      claim       => claim,
      granted     => granted,
      starved     => starved,
      reshaped    => reshaped,
      op          => host_op,
      fetched     => fetched,
      at_shift    => at_shift,
      write_scale => write_scale,
      write_shift => write_shift
    );

  settings : entity work.px_mlp_settings
    generic map (
      LIMITS        => LIMITS,
      MAX_SAMPLES   => MAX_SAMPLES_PER_ITERATION,
      INITIAL_SHAPE => INITIAL_SHAPE,
      INITIAL_MODE  => INITIAL_MODE
    )
    port map (
      clk       => clk,
      rst       => rst,
      write     => write,
      writable  => writable,
      reshaped  => reshaped,
      shape     => shape,
      mode      => mode,
      mode_word => mode_word,
      pause     => pause
    );

  monitor : entity work.px_mlp_monitor
    port map (
      clk      => clk,
      rst      => rst,
      write    => write,
      events   => events,
      refused  => refusal,
      phase    => phase,
      flags    => flags,
      answered => answered,
      learned  => learned,
      rejected => rejected
    );

  readback : entity work.px_mlp_readback
    generic map (
      LIMITS      => LIMITS,
      MAX_SAMPLES => MAX_SAMPLES_PER_ITERATION
    )
    port map (
      clk       => clk,
      address   => write.address,
      busy      => busy,
      pause     => pause,
      flags     => flags,
      answered  => answered,
      learned   => learned,
      rejected  => rejected,
      mode_word => mode_word,
      shape     => shape,
      schedule  => schedule,
      weight    => gathered,
      scaling   => scaling,
      readable  => readable,
      data      => read_data
    );

end architecture rtl;
