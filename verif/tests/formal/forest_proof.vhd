-- A forest of one table and two classes, beside a plain account of the samples that are inside it.
--
-- Its selects are one input of the first beat and one of the last. The account follows one sample, which
-- `follow_this` picks at will, so what holds for that one holds for all.
--
-- Every input is free in every clock. A forest that learns is reset only at the start, as a reset may undo a
-- lesson. Its host may pause it at any time, unless it has a RUN_LIMIT: the ports do not show when a pause
-- ends a run.
-- To keep its proof short, the second select never fires, and the account holds only one sample at a time:
-- any one, which TLAST marks. The others pass unwatched, but their lessons count.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

library work;
  use work.px_forest_pkg.all;

entity forest_proof is
  generic (
    BEATS     : positive;
    LEARNS    : boolean;
    LATENCY   : positive;
    PATIENCE  : positive; -- The clocks within which it must be ready, while its results are taken
    RUN_LIMIT : natural := 0
  );
  port (
    clk         : in    std_logic;
    rst         : in    std_logic;
    s_valid     : in    std_logic;
    s_data      : in    std_logic_vector(7 downto 0);
    s_user      : in    std_logic_vector(1 downto 0);
    s_last      : in    std_logic;
    m_ready     : in    std_logic;
    follow_this : in    std_logic;
    host_writes : in    std_logic;
    host_pauses : in    std_logic;

    invents_a_result    : out   std_logic;
    wrong_result        : out   std_logic;
    keeps_a_result      : out   std_logic;
    withdraws_a_result  : out   std_logic;
    blocks_the_input    : out   std_logic;
    wrong_framing_error : out   std_logic
  );
end entity forest_proof;

architecture proof of forest_proof is

  constant SOURCES    : integer_vector := (0, 8 * BEATS - 1);
  constant THRESHOLDS : integer_vector := (0, 0);
  constant SELECTS    : integer_vector := (0, 1);

  -- Class 1 wins where the entry is above this. Either table starts as the XOR of its selects.
  constant MIDDLE   : natural                           := 7;
  constant BITS     : table_vector(0 to 0)(3 downto 0)  := (0 => x"6");
  constant COUNTERS : table_vector(0 to 0)(15 downto 0) := (0 => x"7887");

  type entries_t is array (0 to 3) of unsigned(3 downto 0);

  signal started       : std_logic := '0';
  signal reset         : std_logic;
  signal s_ready       : std_logic;
  signal m_valid       : std_logic;
  signal m_data        : std_logic_vector(7 downto 0);
  signal m_last        : std_logic;
  signal framing_error : std_logic;
  signal last          : std_logic;
  signal watched       : std_logic; -- A result is on offer that the account knows
  signal data          : std_logic_vector(7 downto 0);
  signal result        : std_logic_vector(8 downto 0);

  signal stored    : entries_t;
  signal run_label : std_logic_vector(s_user'range);
  signal run_steps : natural range 0 to 3;
  signal asks      : std_logic;                  -- The host, for a pause
  signal beat      : natural range 0 to BEATS;
  signal first_bit : std_logic;
  signal cut_short : std_logic;
  signal held      : natural range 0 to 15;
  signal place     : natural range 0 to 15;      -- Of the followed sample: 1 if it is the oldest, 0 for none
  signal expected  : std_logic_vector(result'range);
  signal silent    : natural range 0 to LATENCY; -- Clocks with a sample inside and no result on offer
  signal blocked   : natural range 0 to PATIENCE;
  signal disturbed : std_logic := '0';           -- The host has asked for a pause
  signal stalled   : std_logic;
  signal offered   : std_logic_vector(result'range);

begin

  reset   <= not started when LEARNS else rst or not started;
  data    <= s_data and x"7F" when LEARNS else s_data;
  last    <= s_last when not LEARNS or (held = 0 and beat = BEATS - 1) else '0';
  watched <= m_valid and m_last when LEARNS else m_valid;
  result  <= m_last & m_data;
  asks    <= host_pauses when RUN_LIMIT = 0 else '0';

  invents_a_result    <= started and watched when held = 0 else '0';
  wrong_result        <= started and watched when place = 1 and result /= expected else '0';
  keeps_a_result      <= started when silent = LATENCY else '0';
  withdraws_a_result  <= started and stalled when m_valid = '0' or result /= offered else '0';
  blocks_the_input    <= started and not disturbed when blocked = PATIENCE else '0';
  wrong_framing_error <= started and (framing_error xor cut_short);

  account : process (clk) is
    variable now_held  : natural range 0 to 15;
    variable now_place : natural range 0 to 15;
    variable address   : unsigned(1 downto 0);
    variable steps     : natural range 0 to 3;
    variable entry     : unsigned(3 downto 0);
  begin
    if rising_edge(clk) then
      now_held  := held;
      now_place := place;
      if watched = '1' and m_ready = '1' then
        now_held := held - 1;
        if place /= 0 then
          now_place := place - 1;
        end if;
      end if;

      address := data(7) & data(0) when BEATS = 1 else data(7) & first_bit;
      entry   := stored(to_integer(address));
      if s_valid = '1' and s_ready = '1' then
        if beat = 0 then
          first_bit <= data(0);
        end if;
        beat <= 0 when beat = BEATS - 1 or last = '1' else beat + 1;
        if beat = BEATS - 1 then
          if last = '1' or not LEARNS then
            now_held := now_held + 1;
          end if;
          if follow_this = '1' and now_place = 0 and (last = '1' or not LEARNS) then
            now_place := now_held;
            expected  <= last & x"01" when entry > MIDDLE else last & x"00";
          end if;
          -- With a margin of 0, a class steps ahead unless it leads.
          if LEARNS and (s_user = "10" or s_user = "01") then
            steps := run_steps when s_user = run_label and RUN_LIMIT /= 0 else 0;
            if RUN_LIMIT = 0 or steps < RUN_LIMIT then
              if s_user = "10" and entry <= MIDDLE then
                stored(to_integer(address)) <= entry + 1;
                steps                       := steps + 1;
              elsif s_user = "01" and entry >= MIDDLE then
                stored(to_integer(address)) <= entry - 1;
                steps                       := steps + 1;
              end if;
            end if;
            run_label <= s_user;
            run_steps <= steps;
          end if;
        elsif last = '1' then
          cut_short <= '1';
        end if;
      end if;

      started   <= '1';
      held      <= now_held;
      place     <= now_place;
      silent    <= silent + 1 when held /= 0 and m_valid = '0' else 0;
      blocked   <= blocked + 1 when s_ready = '0' and m_ready = '1' and disturbed = '0' else 0;
      disturbed <= disturbed or (host_writes and asks) when LEARNS else '0';
      stalled   <= m_valid and not m_ready;
      offered   <= result;

      if reset = '1' then
        stored    <= (x"7", x"8", x"8", x"7");
        run_steps <= 0;
        beat      <= 0;
        cut_short <= '0';
        held      <= 0;
        place     <= 0;
        silent    <= 0;
        blocked   <= 0;
        stalled   <= '0';
      end if;
    end if;
  end process account;

  part : if LEARNS generate

    core : entity work.px_learning_forest
      generic map (
        INPUTS        => 8 * BEATS,
        INPUT_BITS    => 1,
        SIGNED_INPUTS => false,
        LANES         => 8,
        SOURCES       => SOURCES,
        THRESHOLDS    => THRESHOLDS,
        SELECTS       => SELECTS,
        ENTRIES       => COUNTERS,
        COUNT_SIZES   => (0, 1),
        BIASES        => (1 + MIDDLE, 1),
        MARGIN        => 0,
        RUN_LIMIT     => RUN_LIMIT,
        COUNT_DEPTH   => 1,
        COUNT_CLOCKS  => 1,
        LEAF_VOTES    => 3,
        LINKS         => 0,
        HEAT          => 2,
        ROUNDS        => 1,
        COMPARE_STEPS => 1,
        CHOOSE_STEPS  => 0
      )
      port map (
        clk            => clk,
        rst            => reset,
        s_axis_tdata   => data,
        s_axis_tuser   => s_user,
        s_axis_tvalid  => s_valid,
        s_axis_tready  => s_ready,
        s_axis_tlast   => last,
        m_axis_tdata   => m_data,
        m_axis_tvalid  => m_valid,
        m_axis_tready  => m_ready,
        m_axis_tlast   => m_last,
        framing_error  => framing_error,
        s_axil_awaddr  => x"0",
        s_axil_awvalid => host_writes,
        s_axil_wdata   => (0 => asks, others => '0'),
        s_axil_wstrb   => x"F",
        s_axil_wvalid  => host_writes,
        s_axil_bready  => '1',
        s_axil_araddr  => x"8",
        s_axil_arvalid => '0',
        s_axil_rready  => '1'
      );

  else generate

    core : entity work.px_forest
      generic map (
        INPUTS        => 8 * BEATS,
        INPUT_BITS    => 1,
        SIGNED_INPUTS => false,
        LANES         => 8,
        SOURCES       => SOURCES,
        THRESHOLDS    => THRESHOLDS,
        SELECTS       => SELECTS,
        ENTRIES       => BITS,
        COUNT_SIZES   => (0, 1),
        BIASES        => (0, 0),
        CLASSIFIER    => true,
        COUNT_DEPTH   => 1,
        LEAF_VOTES    => 3,
        LINKS         => 0,
        HEAT          => 2,
        ROUNDS        => 1,
        COMPARE_STEPS => 1,
        CHOOSE_STEPS  => 0
      )
      port map (
        clk           => clk,
        rst           => reset,
        s_axis_tdata  => data,
        s_axis_tvalid => s_valid,
        s_axis_tready => s_ready,
        s_axis_tlast  => last,
        m_axis_tdata  => m_data,
        m_axis_tvalid => m_valid,
        m_axis_tready => m_ready,
        m_axis_tlast  => m_last,
        framing_error => framing_error
      );

  end generate part;

end architecture proof;
