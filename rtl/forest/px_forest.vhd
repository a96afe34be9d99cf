-- The multiplexer forest: threshold neurons select among stored bits, and the bits are counted.
--
--   beats -> neurons -> tables -> counts -> decision -> output
--
-- A sample is one beat of INPUTS fields, or several beats of LANES. Every stage moves on together, a sample
-- a clock, unless the output is full. TLAST travels with its sample.
--
-- Count c adds BIASES(c) and the votes of the next COUNT_SIZES(c) tables. A CLASSIFIER gives the number of
-- the largest count, and of equals the first. Otherwise each count is a quantity, in a field of whole bytes.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

library work;
  use work.px_math_pkg.all;
  use work.px_forest_pkg.all;

entity px_forest is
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
    CLASSIFIER    : boolean;

    -- The shape that suits the family's LUTs: see px_forest_count and px_forest_argmax
    COUNT_DEPTH   : positive;
    LEAF_VOTES    : positive;
    LINKS         : natural;
    HEAT          : positive;
    ROUNDS        : natural;
    COMPARE_STEPS : positive;
    CHOOSE_STEPS  : natural
  );
  port (
    clk : in    std_logic;
    rst : in    std_logic;

    s_axis_tdata  : in    std_logic_vector(whole_bytes(LANES * INPUT_BITS) - 1 downto 0);
    s_axis_tvalid : in    std_logic;
    s_axis_tready : out   std_logic := '0';
    s_axis_tlast  : in    std_logic := '1';

    m_axis_tdata  : out   std_logic_vector(result_width(COUNT_SIZES, BIASES, CLASSIFIER) - 1 downto 0);
    m_axis_tvalid : out   std_logic := '0';
    m_axis_tready : in    std_logic;
    m_axis_tlast  : out   std_logic;

    framing_error : out   std_logic := '0'
  );
end entity px_forest;

architecture rtl of px_forest is

  constant BEATS      : positive := ceil_div(INPUTS, LANES);
  constant COUNTS     : positive := COUNT_SIZES'length;
  constant SCORE_BITS : positive := score_width(COUNT_SIZES, BIASES);

  constant ARGMAX_STEPS : natural  := ROUNDS * (COMPARE_STEPS + CHOOSE_STEPS + PASS_LATENCY);
  constant STEPS        : positive := NEURON_LATENCY + TABLE_LATENCY + COUNT_DEPTH + ARGMAX_STEPS;

  -- The bits of the result that are not always 0.
  function answer_width return positive is
  begin
    if CLASSIFIER then
      return bits_for(COUNTS - 1);
    end if;
    return COUNTS * SCORE_BITS;
  end function answer_width;

  signal advance  : std_logic := '0';
  signal listen   : std_logic_vector(BEATS - 1 downto 0);
  signal complete : std_logic;
  signal fired    : std_logic_vector(SOURCES'length - 1 downto 0);
  signal votes    : std_logic_vector(ENTRIES'length - 1 downto 0);
  signal scores   : std_logic_vector(COUNTS * SCORE_BITS - 1 downto 0);
  signal answer   : std_logic_vector(answer_width - 1 downto 0);

  -- TLAST and TVALID as they enter the stages, and as they leave them beside the answer
  signal marks_in  : std_logic_vector(1 downto 0);
  signal marks_out : std_logic_vector(1 downto 0);

  -- TLAST and the answer, on both sides of the output stage
  signal offered : std_logic_vector(answer'length downto 0);
  signal result  : std_logic_vector(answer'length downto 0);

begin

  s_axis_tready <= advance;

  framing : entity work.px_forest_beats
    generic map (
      BEATS => BEATS
    )
    port map (
      clk           => clk,
      rst           => rst,
      advance       => advance,
      valid         => s_axis_tvalid,
      last          => s_axis_tlast,
      listen        => listen,
      complete      => complete,
      framing_error => framing_error
    );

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
      listen => listen,
      beat   => s_axis_tdata(LANES * INPUT_BITS - 1 downto 0),
      fired  => fired
    );

  tables : entity work.px_forest_tables
    generic map (
      NEURONS => SOURCES'length,
      SELECTS => SELECTS,
      ENTRIES => ENTRIES
    )
    port map (
      clk     => clk,
      advance => advance,
      fired   => fired,
      votes   => votes
    );

  each_count : for c in 0 to COUNTS - 1 generate
    constant FIRST : natural := first_table(COUNT_SIZES, c);

    signal score : unsigned(bits_for(BIASES(c) + COUNT_SIZES(c)) - 1 downto 0);
  begin

    with_tables : if COUNT_SIZES(c) > 0 generate

      count : entity work.px_forest_count
        generic map (
          VOTERS     => COUNT_SIZES(c),
          BIAS       => BIASES(c),
          DEPTH      => COUNT_DEPTH,
          CLOCKS     => COUNT_DEPTH,
          LEAF_VOTES => LEAF_VOTES,
          LINKS      => LINKS
        )
        port map (
          clk     => clk,
          rst     => rst,
          advance => advance,
          votes   => votes(FIRST + COUNT_SIZES(c) - 1 downto FIRST),
          score   => score
        );

    else generate

      score <= to_unsigned(BIASES(c), score'length);

    end generate with_tables;

    scores((c + 1) * SCORE_BITS - 1 downto c * SCORE_BITS) <= std_logic_vector(resize(score, SCORE_BITS));

  end generate each_count;

  decision : if not CLASSIFIER generate
    constant FIELD_BITS : positive := whole_bytes(SCORE_BITS);
  begin

    answer <= scores;

    each_field : for c in 0 to COUNTS - 1 generate
      signal field : unsigned(FIELD_BITS - 1 downto 0);
    begin
      field <= resize(unsigned(result((c + 1) * SCORE_BITS - 1 downto c * SCORE_BITS)), FIELD_BITS);

      m_axis_tdata((c + 1) * FIELD_BITS - 1 downto c * FIELD_BITS) <= std_logic_vector(field);
    end generate each_field;

  else generate
    signal best : unsigned(answer'range);
  begin

    argmax : entity work.px_forest_argmax
      generic map (
        COUNTS        => COUNTS,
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
        winner  => best
      );

    answer       <= std_logic_vector(best);
    m_axis_tdata <= std_logic_vector(resize(unsigned(result(answer'range)), m_axis_tdata'length));

  end generate decision;

  marks_in <= s_axis_tlast & complete;

  marks : entity work.px_forest_delay
    generic map (
      WIDTH => marks_in'length,
      STEPS => STEPS
    )
    port map (
      clk     => clk,
      rst     => rst,
      advance => advance,
      data    => marks_in,
      delayed => marks_out
    );

  offered <= marks_out(1) & answer;

  output_stage : entity work.px_stream_stage
    generic map (
      WIDTH => offered'length
    )
    port map (
      clk     => clk,
      rst     => rst,
      s_valid => marks_out(0),
      s_ready => advance,
      s_data  => offered,
      m_valid => m_axis_tvalid,
      m_ready => m_axis_tready,
      m_data  => result
    );

  m_axis_tlast <= result(result'high);

end architecture rtl;
