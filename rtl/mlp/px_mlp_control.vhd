-- The control unit: a sequencer, the machines that walk each kind of pass, and the pipeline of their
-- operations.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

library work;
  use work.px_math_pkg.all;
  use work.px_mlp_layout_pkg.all;
  use work.px_mlp_op_pkg.all;

entity px_mlp_control is
  generic (
    LIMITS : limits_t
  );
  port (
    clk      : in    std_logic;
    rst      : in    std_logic;
    settings : in    settings_t;

    s_axis_tvalid : in    std_logic;
    s_axis_tready : out   std_logic;
    s_axis_tlast  : in    std_logic;
    s_axis_tuser  : in    std_logic;
    received      : out   boolean;
    early_last    : out   boolean;
    late_last     : out   boolean;
    room          : in    boolean; -- For another result

    ends_iteration : in    boolean;
    schedule_kind  : in    op_kind_t;
    schedule_done  : in    boolean;

    request : in    host_request_t;
    reply   : out   host_reply_t;

    phase : out   phase_t;
    ops   : out   stages_t := (others => NO_OP)
  );
end entity px_mlp_control;

architecture rtl of px_mlp_control is

  -- An operation's last effect, the overflow flag, comes this long after it.
  constant DRAIN : positive := STAGE_WRITE + 3 + skew(LIMITS);

  -- A packet that brings no value for this many clocks, having stopped or overrun, may never end.
  constant PATIENCE : positive := 255;

  -- An operation's word and node are not looked at between STAGE_NODES and STAGE_SUM.
  constant NODE_BITS : positive := bits_for(node_count(LIMITS) - 1);
  constant WORD_BITS : positive := bits_for(lane_words(LIMITS) - 1);

  signal place      : std_logic_vector(WORD_BITS + NODE_BITS - 1 downto 0) := (others => '0');
  signal late_place : std_logic_vector(place'range);

  alias shape   is settings.shape;
  alias mode    is settings.mode;
  alias host_op is request.op;

  signal busy        : boolean;
  signal granted     : boolean;
  signal starved     : boolean;
  signal fetched     : boolean;
  signal layer       : layer_t;
  signal start       : boolean;
  signal pass_done   : boolean;
  signal may_start   : boolean;
  signal in_packet   : boolean;
  signal learn       : boolean;
  signal beat        : boolean;
  signal backward    : boolean;
  signal settled     : boolean;
  signal serial_kind : op_kind_t;

  signal start_forward : boolean;
  signal start_sweep   : boolean;
  signal start_serial  : boolean;
  signal forward_done  : boolean;
  signal sweep_done    : boolean;
  signal serial_done   : boolean;
  signal intake_op     : op_t;
  signal forward_op    : op_t;
  signal sweep_op      : op_t;
  signal serial_op     : op_t;

  -- Who issues, decoded from the phase while a pass is set up
  signal by_forward : boolean := false;
  signal by_sweep   : boolean := false;
  signal by_serial  : boolean := false;

  signal issued   : op_t;
  signal draining : natural range 0 to DRAIN;
  signal stuck    : natural range 0 to PATIENCE;

begin

  may_start <= phase = receiving and room and not (settings.control.pause or request.claim);
  beat      <= s_axis_tvalid = '1';
  pass_done <= received or forward_done or sweep_done or serial_done or schedule_done;
  busy      <= phase /= receiving or in_packet or draining /= 0;

  starved <= stuck = PATIENCE;
  fetched <= ops(STAGE_NET + skew(LIMITS)).kind = fetch;
  reply   <= (granted => granted, starved => starved, fetched => fetched, busy => busy);

  start_forward <= start and by_forward;
  start_sweep   <= start and by_sweep;
  start_serial  <= start and by_serial;

  sequencer : entity work.px_mlp_sequencer
    generic map (
      LIMITS => LIMITS
    )
    port map (
      clk            => clk,
      rst            => rst,
      shape          => shape,
      mode           => mode,
      class_errors   => settings.rule.class_errors,
      learn          => learn,
      in_packet      => in_packet,
      beat           => beat,
      pass_done      => pass_done,
      chain_settled  => settled,
      ends_iteration => ends_iteration,
      phase          => phase,
      layer          => layer,
      start          => start
    );

  intake_pass : entity work.px_mlp_intake
    generic map (
      LIMITS => LIMITS
    )
    port map (
      clk           => clk,
      rst           => rst,
      shape         => shape,
      control       => settings.control,
      s_axis_tvalid => s_axis_tvalid,
      s_axis_tready => s_axis_tready,
      s_axis_tlast  => s_axis_tlast,
      s_axis_tuser  => s_axis_tuser,
      may_start     => may_start,
      op            => intake_op,
      in_packet     => in_packet,
      done          => received,
      learn         => learn,
      early_last    => early_last,
      late_last     => late_last
    );

  forward_pass : entity work.px_mlp_forward
    generic map (
      LIMITS => LIMITS
    )
    port map (
      clk   => clk,
      rst   => rst,
      layer => layer,
      start => start_forward,
      op    => forward_op,
      done  => forward_done
    );

  for_learning : if LIMITS.learning generate

    sweep_pass : entity work.px_mlp_sweep
      generic map (
        LIMITS => LIMITS
      )
      port map (
        clk      => clk,
        rst      => rst,
        layer    => layer,
        backward => backward,
        start    => start_sweep,
        op       => sweep_op,
        done     => sweep_done,
        settled  => settled
      );

  else generate

    sweep_op   <= NO_OP;
    sweep_done <= false;
    settled    <= true;

  end generate for_learning;

  serial_pass : entity work.px_mlp_serial
    generic map (
      LIMITS => LIMITS
    )
    port map (
      clk   => clk,
      rst   => rst,
      layer => layer,
      mode  => mode,
      kind  => serial_kind,
      start => start_serial,
      op    => serial_op,
      done  => serial_done
    );

  decode_phase : process (clk) is
  begin
    if rising_edge(clk) then
      by_forward <= false;
      by_sweep   <= false;
      by_serial  <= true;
      backward   <= chains(LIMITS) and phase = chaining;

      case phase is
        when activating =>
          serial_kind <= activate;
        when answering =>
          serial_kind <= answer;
        when subtracting =>
          serial_kind <= subtract;
        when sloping =>
          serial_kind <= slope;
        when weighing =>
          serial_kind <= weigh;
        when applying_rate =>
          serial_kind <= apply_rate;
        when propagating =>
          serial_kind <= propagate;
        when receiving | summing | chaining | updating | rescheduling =>
          by_forward <= phase = summing;
          by_sweep   <= LIMITS.learning and (phase = chaining or phase = updating);
          by_serial  <= false;
      end case;

      if not LIMITS.learning then
        serial_kind <= answer when phase = answering else activate;
      end if;
    end if;
  end process decode_phase;

  choose_issuer : process (all) is
  begin
    if by_forward then
      issued <= forward_op;
    elsif by_sweep then
      issued <= sweep_op;
    elsif by_serial then
      issued <= serial_op;
    elsif granted then
      issued <= host_op;
    else
      issued <= intake_op;
      if schedule_kind /= none then
        issued.kind <= schedule_kind;
      end if;
    end if;
  end process choose_issuer;

  place <= std_logic_vector(to_unsigned(ops(STAGE_NODES).word, WORD_BITS))
           & std_logic_vector(to_unsigned(ops(STAGE_NODES).node, NODE_BITS));

  carry_place : entity work.px_delay
    generic map (
      WIDTH     => place'length,
      CLOCKS    => STAGE_SUM - STAGE_NODES - 1,
      IN_MEMORY => short_of_flip_flops(LIMITS)
    )
    port map (
      clk     => clk,
      data    => place,
      delayed => late_place
    );

  advance : process (clk) is
  begin
    if rising_edge(clk) then
      ops(0)                <= issued;
      ops(1 to STAGE_WRITE) <= ops(0 to STAGE_WRITE - 1);
      ops(STAGE_SUM).word   <= to_integer(unsigned(late_place(place'high downto NODE_BITS)));
      ops(STAGE_SUM).node   <= to_integer(unsigned(late_place(NODE_BITS - 1 downto 0)));
      -- A store computes nothing, so it skips to the end of the pipeline, which is empty.
      if host_op.kind = store then
        ops(0).kind         <= none;
        ops(STAGE_SUM).kind <= store;
        ops(STAGE_SUM).word <= host_op.word;
        ops(STAGE_SUM).lane <= host_op.lane;
      end if;

      if phase /= receiving or in_packet then
        draining <= DRAIN;
      elsif draining /= 0 then
        draining <= draining - 1;
      end if;

      granted <= request.claim and not busy and s_axis_tready = '0';
      if not in_packet or ops(0).kind /= none then
        stuck <= 0;
      elsif not starved then
        stuck <= stuck + 1;
      end if;

      if rst = '1' then
        ops      <= (others => NO_OP);
        draining <= 0;
      end if;
    end if;
  end process advance;

end architecture rtl;
