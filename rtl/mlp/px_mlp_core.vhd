-- A binary32 multi-layer perceptron that answers samples and learns from them, by back-propagation.
--
-- The generics set only the limits and the contents at power-up; the registers set the network. Results
-- are the same, bit for bit, for any number of lanes. docs/mlp-core.md is the data sheet.

library ieee;
  use ieee.std_logic_1164.all;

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
    MAX_SAMPLES_PER_ITERATION : natural                        := natural'high; -- 0 fixes the rate
    LEARNING                  : boolean                        := true;         -- False only answers

    -- The registers of the same names at power-up. The sizes are the inputs, each hidden layer and the
    -- outputs. Empty lists mean the largest network, weights of zero, and no scaling.
    INITIAL_SIZES                 : integer_vector                := NO_SIZES;
    INITIAL_WEIGHTS               : fp32_array_t                  := NO_WORDS;
    INITIAL_SCALINGS              : fp32_array_t                  := NO_WORDS;
    INITIAL_MODE                  : std_logic_vector(31 downto 0) := (others => '0');
    INITIAL_RULE                  : std_logic_vector(31 downto 0) := (others => '0');
    INITIAL_LEARNING_RATE         : fp32_t                        := FP32_ZERO;
    INITIAL_DECAY                 : fp32_t                        := FP32_ZERO;
    INITIAL_ITERATION             : fp32_t                        := FP32_ZERO;
    INITIAL_SAMPLES_PER_ITERATION : natural                       := 0;
    INITIAL_POSITION              : natural                       := 0;

    -- INITIAL_WEIGHTS goes on in these, as some tools take no constant of over a million bits.
    INITIAL_WEIGHTS_2 : fp32_array_t := NO_WORDS;
    INITIAL_WEIGHTS_3 : fp32_array_t := NO_WORDS;
    INITIAL_WEIGHTS_4 : fp32_array_t := NO_WORDS;
    INITIAL_WEIGHTS_5 : fp32_array_t := NO_WORDS;
    INITIAL_WEIGHTS_6 : fp32_array_t := NO_WORDS;
    INITIAL_WEIGHTS_7 : fp32_array_t := NO_WORDS;
    INITIAL_WEIGHTS_8 : fp32_array_t := NO_WORDS;

    FEWER_MULTIPLIERS : boolean := false -- Three hard multipliers in a lane, not four, for more LUTs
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

  constant LIMITS : limits_t :=
  (
    LANES,
    MAX_INPUTS,
    MAX_HIDDEN,
    MAX_HIDDEN_LAYERS,
    MAX_OUTPUTS,
    LEARNING,
    FEWER_MULTIPLIERS
  );

  constant INITIAL_SHAPE : shape_t := shape_of(LIMITS, INITIAL_SIZES);
  constant MAX_SAMPLES   : natural := MAX_SAMPLES_PER_ITERATION * boolean'pos(LEARNING);

  constant INITIAL_SCHEDULE : schedule_t :=
  (
    INITIAL_LEARNING_RATE,
    INITIAL_DECAY,
    INITIAL_ITERATION,
    INITIAL_SAMPLES_PER_ITERATION,
    INITIAL_POSITION
  );

  -- The registers
  signal settings      : settings_t := settings_of(INITIAL_SHAPE);
  signal schedule      : schedule_t;
  signal write         : register_write_t;
  signal scaling_write : scaling_write_t;
  signal request       : host_request_t;
  signal reply         : host_reply_t;
  signal events        : events_t;

  -- Control
  signal phase          : phase_t;
  signal ops            : stages_t;
  signal received       : boolean;
  signal room           : boolean;
  signal ends_iteration : boolean;
  signal schedule_kind  : op_kind_t;
  signal schedule_done  : boolean;

  -- Data
  signal node     : node_t;
  signal operands : operands_t;
  signal sum      : fp32_t;
  signal result   : fp32_t;
  signal gathered : gathered_t;
  signal is_class : boolean;
  signal tainted  : boolean;

begin

  control : entity work.px_mlp_control
    generic map (
      LIMITS => LIMITS
    )
    port map (
      clk            => clk,
      rst            => rst,
      settings       => settings,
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
      request        => request,
      reply          => reply,
      phase          => phase,
      ops            => ops
    );

  scalar : entity work.px_mlp_scalar
    generic map (
      LIMITS   => LIMITS,
      SHAPE    => INITIAL_SHAPE,
      SCALINGS => INITIAL_SCALINGS
    )
    port map (
      clk           => clk,
      rst           => rst,
      ops           => ops,
      rule          => settings.rule,
      schedule      => schedule,
      beat          => s_axis_tdata,
      is_class      => is_class,
      operands      => operands,
      sum           => sum,
      gathered      => gathered,
      result        => result,
      tainted       => tainted,
      learned       => events.learned,
      rejected      => events.rejected,
      limited       => events.limited,
      scaling_write => scaling_write,
      write_data    => write.data,
      node          => node
    );

  datapath : entity work.px_mlp_lanes
    generic map (
      LIMITS => LIMITS,
      SHAPE  => INITIAL_SHAPE,
      PAGE_1 => INITIAL_WEIGHTS,
      PAGE_2 => INITIAL_WEIGHTS_2,
      PAGE_3 => INITIAL_WEIGHTS_3,
      PAGE_4 => INITIAL_WEIGHTS_4,
      PAGE_5 => INITIAL_WEIGHTS_5,
      PAGE_6 => INITIAL_WEIGHTS_6,
      PAGE_7 => INITIAL_WEIGHTS_7,
      PAGE_8 => INITIAL_WEIGHTS_8
    )
    port map (
      clk      => clk,
      rst      => rst,
      ops      => ops,
      operands => operands,
      sum      => sum,
      result   => result,
      tainted  => tainted,
      overflow => events.overflow,
      gathered => gathered
    );

  results : entity work.px_mlp_results
    generic map (
      LIMITS => LIMITS
    )
    port map (
      clk           => clk,
      rst           => rst,
      classifier    => settings.mode.classifier,
      ops           => ops,
      net           => gathered.word,
      result        => result,
      is_class      => is_class,
      received      => received,
      closing       => s_axis_tlast,
      room          => room,
      answered      => events.answered,
      m_axis_tdata  => m_axis_tdata,
      m_axis_tvalid => m_axis_tvalid,
      m_axis_tready => m_axis_tready,
      m_axis_tlast  => m_axis_tlast
    );

  rate_schedule : entity work.px_mlp_schedule
    generic map (
      LEARNING    => LEARNING,
      MAX_SAMPLES => MAX_SAMPLES,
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

  registers : entity work.px_mlp_registers
    generic map (
      LIMITS        => LIMITS,
      MAX_SAMPLES   => MAX_SAMPLES,
      INITIAL_SHAPE => INITIAL_SHAPE,
      INITIAL_MODE  => INITIAL_MODE,
      INITIAL_RULE  => INITIAL_RULE
    )
    port map (
      clk            => clk,
      rst            => rst,
      settings       => settings,
      write          => write,
      schedule       => schedule,
      events         => events,
      phase          => phase,
      to_core        => request,
      from_core      => reply,
      scaling_write  => scaling_write,
      weight         => gathered.word,
      node           => node,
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
      s_axil_rready  => s_axil_rready
    );

end architecture rtl;
