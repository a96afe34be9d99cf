-- The multiplexer forest that learns: its entries are counters, which samples with a label move.
--
--   beats -> neurons -> counters -> sums -> argmax -> output
--               ^          ^         ^        |
--               +-- host --+-- teacher <------+
--
-- It answers as px_forest does, a sample a clock. TUSER, on a sample's last beat, is 0 or its class plus 1.
-- Such a lesson is answered too, and no other sample is taken until px_forest_teacher has finished with it.
--
-- Each neuron must drive the same address bit in all its tables, and every bias must be above 0, which is the
-- score of a class that is left out.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

library work;
  use work.px_math_pkg.all;
  use work.px_forest_pkg.all;

entity px_learning_forest is
  generic (
    INPUTS        : positive;
    INPUT_BITS    : positive;
    SIGNED_INPUTS : boolean;
    LANES         : positive;
    SOURCES       : integer_vector;
    THRESHOLDS    : integer_vector;
    PARTNERS      : integer_vector := NO_PARTNERS;
    SELECTS       : integer_vector;
    ENTRIES       : table_vector;
    COUNT_SIZES   : integer_vector;
    BIASES        : integer_vector;
    MARGIN        : natural;
    RUN_LIMIT     : natural;

    -- The shape that suits the family's LUTs: see px_forest_count and px_forest_argmax
    COUNT_DEPTH   : positive;
    COUNT_CLOCKS  : positive;
    LEAF_VOTES    : positive;
    LINKS         : natural;
    HEAT          : positive;
    ROUNDS        : positive;
    COMPARE_STEPS : positive;
    CHOOSE_STEPS  : natural
  );
  port (
    clk : in    std_logic;
    rst : in    std_logic;

    s_axis_tdata  : in    std_logic_vector(whole_bytes(LANES * INPUT_BITS) - 1 downto 0);
    s_axis_tuser  : in    std_logic_vector(bits_for(COUNT_SIZES'length) - 1 downto 0);
    s_axis_tvalid : in    std_logic;
    s_axis_tready : out   std_logic := '0';
    s_axis_tlast  : in    std_logic := '1';

    m_axis_tdata  : out   std_logic_vector(result_width(COUNT_SIZES, BIASES, true) - 1 downto 0);
    m_axis_tvalid : out   std_logic := '0';
    m_axis_tready : in    std_logic;
    m_axis_tlast  : out   std_logic;

    framing_error : out   std_logic := '0';

    s_axil_awaddr  : in    std_logic_vector(3 downto 0);
    s_axil_awvalid : in    std_logic;
    s_axil_awready : out   std_logic := '0';
    s_axil_wdata   : in    std_logic_vector(31 downto 0);
    s_axil_wstrb   : in    std_logic_vector(3 downto 0);
    s_axil_wvalid  : in    std_logic;
    s_axil_wready  : out   std_logic := '0';
    s_axil_bresp   : out   std_logic_vector(1 downto 0);
    s_axil_bvalid  : out   std_logic := '0';
    s_axil_bready  : in    std_logic;
    s_axil_araddr  : in    std_logic_vector(3 downto 0);
    s_axil_arvalid : in    std_logic;
    s_axil_arready : out   std_logic := '0';
    s_axil_rdata   : out   std_logic_vector(31 downto 0);
    s_axil_rresp   : out   std_logic_vector(1 downto 0);
    s_axil_rvalid  : out   std_logic := '0';
    s_axil_rready  : in    std_logic
  );
end entity px_learning_forest;

architecture rtl of px_learning_forest is

  constant BEATS        : positive := ceil_div(INPUTS, LANES);
  constant CLASSES      : positive := COUNT_SIZES'length;
  constant TABLES       : positive := ENTRIES'length;
  constant ADDRESS_BITS : positive := SELECTS'length / TABLES;
  constant SCORE_BITS   : positive := score_width(COUNT_SIZES, BIASES, 2 ** COUNTER_BITS - 1);

  constant ARGMAX_STEPS : natural := ROUNDS * (COMPARE_STEPS + CHOOSE_STEPS + PASS_LATENCY);

  constant TO_VOTES  : positive := NEURON_LATENCY + TABLE_LATENCY;
  constant TO_SCORES : positive := TO_VOTES + COUNT_CLOCKS + WEIGH_LATENCY;
  constant TO_WINNER : positive := TO_SCORES + ARGMAX_STEPS;

  -- The intake
  signal advance   : std_logic := '0';
  signal accepting : std_logic := '0';
  signal listen    : std_logic_vector(BEATS - 1 downto 0);
  signal awake     : std_logic_vector(BEATS - 1 downto 0);
  signal between   : std_logic;
  signal complete  : std_logic;

  -- The stages
  signal fired   : std_logic_vector(SOURCES'length - 1 downto 0);
  signal look    : std_logic;
  signal votes   : std_logic_vector(TABLES * COUNTER_BITS - 1 downto 0);
  signal scores  : std_logic_vector(CLASSES * SCORE_BITS - 1 downto 0);
  signal answer  : unsigned(bits_for(CLASSES - 1) - 1 downto 0);
  signal largest : unsigned(SCORE_BITS - 1 downto 0);

  -- TVALID and TLAST, step by step beside their samples
  signal valid : std_logic_vector(1 to TO_WINNER) := (others => '0');
  signal last  : std_logic_vector(1 to TO_WINNER) := (others => '0');

  -- TLAST and the answer, on both sides of the output stage
  signal offered : std_logic_vector(answer'length downto 0);
  signal result  : std_logic_vector(answer'length downto 0);

  -- The teacher
  signal busy     : std_logic := '0';
  signal taught   : std_logic_vector(CLASSES - 1 downto 0);
  signal left_out : std_logic_vector(CLASSES - 1 downto 0);
  signal step     : std_logic_vector(CLASSES - 1 downto 0);

  -- The host
  signal request    : std_logic;
  signal write      : std_logic;
  signal address    : std_logic_vector(1 downto 0);
  signal write_data : std_logic_vector(31 downto 0);
  signal done       : std_logic;
  signal refused    : std_logic;
  signal read_data  : std_logic_vector(31 downto 0);
  signal pause      : std_logic := '0';
  signal paused     : std_logic := '0';
  signal entry      : std_logic_vector(ADDRESS_BITS - 1 downto 0);
  signal store      : std_logic_vector(TABLES - 1 downto 0);

  -- For each neuron, the one of these address bits that it drives in its tables.
  function by_neuron (bits : std_logic_vector) return std_logic_vector is
    variable spread : std_logic_vector(SOURCES'length - 1 downto 0) := (others => '0');
  begin
    for i in SELECTS'range loop
      spread(SELECTS(i)) := bits(i mod ADDRESS_BITS);
    end loop;
    return spread;
  end function by_neuron;

  signal ones  : std_logic_vector(entry'range);
  signal zeros : std_logic_vector(entry'range);
  signal raise : std_logic_vector(fired'range);
  signal lower : std_logic_vector(fired'range);

begin

  accepting     <= advance and not (busy or paused or (pause and between));
  s_axis_tready <= accepting;

  framing : entity work.px_forest_beats
    generic map (
      BEATS => BEATS
    )
    port map (
      clk           => clk,
      rst           => rst,
      advance       => accepting,
      valid         => s_axis_tvalid,
      last          => s_axis_tlast,
      listen        => listen,
      between       => between,
      complete      => complete,
      framing_error => framing_error
    );

  -- The forest is paused once no sample needs the neurons or the votes. They then follow the host's entry.
  follow : process (clk) is
  begin
    if rising_edge(clk) then
      if advance = '1' then
        valid <= (accepting and complete) & valid(1 to TO_WINNER - 1);
        last  <= s_axis_tlast & last(1 to TO_WINNER - 1);
      end if;
      paused <= pause and between and not (busy or (or valid(1 to TO_VOTES)));

      if rst = '1' then
        valid  <= (others => '0');
        paused <= '0';
      end if;
    end if;
  end process follow;

  awake <= listen or paused;
  look  <= advance or paused;
  ones  <= entry and paused;
  zeros <= not entry and paused;
  raise <= by_neuron(ones);
  lower <= by_neuron(zeros);

  neurons : entity work.px_forest_neurons
    generic map (
      INPUT_BITS    => INPUT_BITS,
      SIGNED_INPUTS => SIGNED_INPUTS,
      LANES         => LANES,
      BEATS         => BEATS,
      SOURCES       => SOURCES,
      THRESHOLDS    => THRESHOLDS,
      PARTNERS      => PARTNERS
    )
    port map (
      clk    => clk,
      listen => awake,
      beat   => s_axis_tdata(LANES * INPUT_BITS - 1 downto 0),
      raise  => raise,
      lower  => lower,
      fired  => fired
    );

  each_class : for c in 0 to CLASSES - 1 generate
    constant FIRST : natural := first_table(COUNT_SIZES, c);
    constant SIZE  : natural := COUNT_SIZES(c);

    signal score : unsigned(bits_for(BIASES(c) + SIZE * (2 ** COUNTER_BITS - 1)) - 1 downto 0);
  begin

    with_tables : if SIZE > 0 generate
      signal writes    : std_logic_vector(SIZE - 1 downto 0);
      signal toward    : counter_t;
      signal own_votes : std_logic_vector(SIZE * COUNTER_BITS - 1 downto 0);
    begin

      aim : process (clk) is
      begin
        if rising_edge(clk) then
          toward <= write_data(toward'range) when paused = '1' else (others => taught(c));
        end if;
      end process aim;

      writes <= store(FIRST + SIZE - 1 downto FIRST) or step(c);

      counters : entity work.px_forest_counters
        generic map (
          NEURONS => SOURCES'length,
          SELECTS => SELECTS,
          ENTRIES => ENTRIES,
          FIRST   => FIRST,
          TABLES  => SIZE
        )
        port map (
          clk    => clk,
          look   => look,
          fired  => fired,
          write  => writes,
          load   => paused,
          toward => toward,
          votes  => own_votes
        );

      votes((FIRST + SIZE) * COUNTER_BITS - 1 downto FIRST * COUNTER_BITS) <= own_votes;

      sum : entity work.px_forest_sum
        generic map (
          TABLES     => SIZE,
          BIAS       => BIASES(c),
          DEPTH      => COUNT_DEPTH,
          CLOCKS     => COUNT_CLOCKS,
          LEAF_VOTES => LEAF_VOTES,
          LINKS      => LINKS
        )
        port map (
          clk      => clk,
          rst      => rst,
          advance  => advance,
          votes    => own_votes,
          left_out => left_out(c),
          score    => score
        );

    else generate
      signal counts : std_logic;
    begin

      counts <= not left_out(c) when rising_edge(clk) and advance = '1';
      score  <= to_unsigned(BIASES(c), score'length) when counts = '1' else (others => '0');

    end generate with_tables;

    scores((c + 1) * SCORE_BITS - 1 downto c * SCORE_BITS) <= std_logic_vector(resize(score, SCORE_BITS));

  end generate each_class;

  argmax : entity work.px_forest_argmax
    generic map (
      COUNTS        => CLASSES,
      SCORE_BITS    => SCORE_BITS,
      HEAT          => HEAT,
      ROUNDS        => ROUNDS,
      COMPARE_STEPS => COMPARE_STEPS,
      CHOOSE_STEPS  => CHOOSE_STEPS
    )
    port map (
      clk     => clk,
      rst     => rst,
      advance => advance,
      scores  => scores,
      winner  => answer,
      largest => largest
    );

  offered <= last(TO_WINNER) & std_logic_vector(answer);

  output_stage : entity work.px_stream_stage
    generic map (
      WIDTH => offered'length
    )
    port map (
      clk     => clk,
      rst     => rst,
      s_valid => valid(TO_WINNER),
      s_ready => advance,
      s_data  => offered,
      m_valid => m_axis_tvalid,
      m_ready => m_axis_tready,
      m_data  => result
    );

  m_axis_tdata <= std_logic_vector(resize(unsigned(result(answer'range)), m_axis_tdata'length));
  m_axis_tlast <= result(result'high);

  teacher : entity work.px_forest_teacher
    generic map (
      CLASSES    => CLASSES,
      SCORE_BITS => SCORE_BITS,
      MARGIN     => MARGIN,
      RUN_LIMIT  => RUN_LIMIT,
      TO_SCORES  => TO_SCORES,
      TO_WINNER  => TO_WINNER
    )
    port map (
      clk       => clk,
      rst       => rst,
      advance   => advance,
      accepting => accepting,
      complete  => complete,
      paused    => paused,
      lesson    => unsigned(s_axis_tuser),
      winner    => answer,
      largest   => largest,
      busy      => busy,
      taught    => taught,
      left_out  => left_out,
      step      => step
    );

  axi_lite : entity work.px_axi_lite_port
    generic map (
      ADDRESS_WIDTH => s_axil_awaddr'length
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
      request        => request,
      write          => write,
      address        => address,
      write_data     => write_data,
      done           => done,
      refused        => refused,
      read_data      => read_data
    );

  host : entity work.px_forest_host
    generic map (
      TABLES       => TABLES,
      ADDRESS_BITS => ADDRESS_BITS
    )
    port map (
      clk        => clk,
      rst        => rst,
      request    => request,
      write      => write,
      address    => address,
      write_data => write_data,
      done       => done,
      refused    => refused,
      read_data  => read_data,
      pause      => pause,
      paused     => paused,
      entry      => entry,
      store      => store,
      votes      => votes
    );

end architecture rtl;
