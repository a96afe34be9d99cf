-- The operations that the MLP's control unit issues, one a clock, and the pipeline that they go down.
--
-- The pipeline never stalls and never checks a dependency: the control unit leaves the gaps, and works
-- them out from the stage numbers here.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

library work;
  use work.px_fp32_pkg.all;
  use work.px_mlp_layout_pkg.all;
  use work.px_mlp_registers_pkg.all;

package px_mlp_op_pkg is

  -- o is a node's output, e its error, and g the learning rate times its delta.
  type op_kind_t is (
    none,
    -- One value at a time, on lane 0
    scale_input,  -- o = x * scale + shift
    scale_target, -- e = t * scale + shift
    answer,       -- result = o * scale + shift
    subtract,     -- e = e - o, within the error limit
    slope,        -- f' from o (Eq. 8)
    weigh,        -- e = e * f' (Eq. 3)
    apply_rate,   -- g = e * rate, with the rate lowered for a sample of large values
    propagate,    -- g = e * f' (Eq. 4)
    count,        -- iteration + 1
    divisor,      -- iteration * alpha + 1 (Eq. 9)
    -- On the activation unit
    activate, -- o = f(net) (Eq. 2)
    -- On all lanes at once
    term,       -- partial sum + w * o (Eq. 1)
    blank,      -- A partial sum that has no term
    fold,       -- Four partial sums into two
    store_net,  -- Two into one
    load_delta, -- Fetch g
    update,     -- w = w + g * o (Eqs. 5 and 6)
    -- On one lane after another
    chain_delta, -- Fetch g
    chain_term,  -- e = e + w * g (the sum of Eq. 4)
    -- For the register port
    fetch,
    store
  );

  -- The passes over a sample
  type phase_t is (
    receiving, summing, activating, answering, subtracting, sloping, weighing, applying_rate, chaining,
    propagating, updating, rescheduling
  );

  type op_t is record
    kind       : op_kind_t;
    word       : index_t; -- In a lane's memory
    lane       : index_t; -- The neuron's lane; of several neurons, the last one's
    node       : index_t;
    scaling    : index_t;
    activation : activation_t;
    first      : boolean; -- Starts a sum, a layer or a sample
    last       : boolean; -- Ends a layer, or a sample's update
    bias       : boolean; -- Takes 1 in place of o
    offer      : boolean; -- The lane gives back its word, for STAGE_NET of the operation `skew` clocks later
  end record op_t;

  constant NO_OP : op_t := (none, 0, 0, 0, 0, ACTIVATION_SIGMOID, false, false, false, false);

  -- Stage 0 is the clock after an operation is issued, in which the node memories take its address.
  constant STAGE_NODES    : natural := 2;                  -- The node memories' data
  constant STAGE_OPERANDS : natural := 3;                  -- The lanes' data, and x
  constant STAGE_NET      : natural := STAGE_OPERANDS + 2; -- One lane's word, gathered
  constant STAGE_PRODUCT  : natural := STAGE_OPERANDS + 1 + FP32_MUL_LATENCY;
  constant STAGE_SUM      : natural := STAGE_PRODUCT + 1 + FP32_ADD_LATENCY;
  constant STAGE_WRITE    : natural := STAGE_SUM + 1;

  type stages_t is array (0 to STAGE_WRITE) of op_t;

  -- Part of the arithmetic's specification: term i of a net goes to partial sum i mod 4.
  constant PARTIAL_SUMS : positive := 4;

  -- A sum comes back to the adder this many clocks later. Two neurons' partial sums fill the ring.
  constant RING : positive := STAGE_SUM - STAGE_PRODUCT;

  -- Clocks from an operation to the first that may read what it wrote: to a node, to a lane, and to a node
  -- through a chain of one lane. Each further lane adds RING.
  constant NODE_DELAY  : positive := STAGE_WRITE + 1;
  constant LANE_DELAY  : positive := STAGE_WRITE;
  constant CHAIN_DELAY : positive := STAGE_SUM + 3;

  -- A chain operation, as one lane hands it to the next. The weights follow `word`, which is the delta's.
  type link_t is record
    delta     : boolean;
    term      : boolean;
    word      : index_t;
    last_lane : index_t;
  end record link_t;

  constant NO_LINK : link_t := (false, false, 0, 0);

  -- What all lanes are told. With nothing set, a lane works for the chain.
  type lane_control_t is record
    -- STAGE_OPERANDS
    scalar     : boolean;
    forward    : boolean;
    update     : boolean;
    load_delta : boolean;
    -- A stage before STAGE_PRODUCT
    keep_fold : boolean;
    keep_net  : boolean;
    -- STAGE_PRODUCT: the adder's two operands
    add_product : boolean;
    onto_ring   : boolean;
    onto_weight : boolean;
    onto_chain  : boolean;
    -- STAGE_WRITE
    write_own  : boolean;
    write_word : index_t;
  end record lane_control_t;

  constant NO_CONTROL : lane_control_t := (write_word => 0, others => false);

  type mode_t is record
    hidden_activation : activation_t;
    output_activation : activation_t;
    squared_error     : boolean;
    classifier        : boolean;
  end record mode_t;

  -- The RULE register. A limit is the exponent of a power of two, or 0 for none.
  type rule_t is record
    value_limit  : exponent_t;
    error_limit  : exponent_t;
    class_errors : boolean;
  end record rule_t;

  -- The CONTROL register
  type control_t is record
    pause : boolean;
    learn : boolean;
    batch : boolean;
  end record control_t;

  -- All that the registers set, but for the learning rate
  type settings_t is record
    shape   : shape_t;
    mode    : mode_t;
    rule    : rule_t;
    control : control_t;
  end record settings_t;

  -- The learning rate, and the registers of its decay (Eq. 9)
  type schedule_t is record
    rate      : fp32_t;
    decay     : fp32_t;
    iteration : fp32_t;
    samples   : natural;
    position  : natural;
  end record schedule_t;

  -- A register write that has been checked and let through
  type register_write_t is record
    valid   : boolean;
    address : natural range 0 to 2 ** (MLP_ADDRESS_WIDTH - 2) - 1;
    data    : std_logic_vector(31 downto 0);
  end record register_write_t;

  -- The register port reaches the network only between two samples. It asks the control unit,
  type host_request_t is record
    claim : boolean;
    op    : op_t;
  end record host_request_t;

  -- which answers.
  type host_reply_t is record
    granted : boolean;
    starved : boolean; -- It could wait for ever, as a packet does not end.
    fetched : boolean; -- The word that it asked for is there.
    busy    : boolean;
  end record host_reply_t;

  -- A write to the scaling that ops(0) names
  type scaling_write_t is record
    scale : boolean;
    shift : boolean;
  end record scaling_write_t;

  -- What the node memories hold for one node, at STAGE_NODES
  type node_t is record
    output : fp32_t;
    error  : fp32_t;
    slope  : fp32_t;
    scale  : fp32_t;
    shift  : fp32_t;
  end record node_t;

  -- Lane 0 computes x * y + z. x also carries a layer's inputs to all lanes.
  type operands_t is record
    x : fp32_t;
    y : fp32_t;
    z : fp32_t;
  end record operands_t;

  -- What the lanes give back
  type gathered_t is record
    word        : fp32_t;  -- A lane's word at STAGE_NET, or a sum of the chain
    chain_start : boolean; -- The sums of a row follow.
    chain_valid : boolean;
    overflow    : boolean; -- A lane has stored a word that is not finite.
  end record gathered_t;

  constant NOTHING_GATHERED : gathered_t := (FP32_ZERO, false, false, false);

  -- Pulses, for the flags and counters
  type events_t is record
    early_last : boolean;
    late_last  : boolean;
    answered   : boolean;
    learned    : boolean;
    rejected   : boolean;
    limited    : boolean;
    overflow   : boolean;
  end record events_t;

  type monitor_t is record
    flags    : std_logic_vector(FLAG_REFUSED downto 0);
    answered : unsigned(31 downto 0);
    learned  : unsigned(31 downto 0);
    rejected : unsigned(31 downto 0);
    limited  : unsigned(31 downto 0);
  end record monitor_t;

  -- An initial value. Until the registers drive theirs, it keeps every size within its range.
  function settings_of (shape : shape_t) return settings_t;

  function is_finite (value : fp32_t) return boolean;

  -- For selecting with AND and OR, which needs no priority and gives +0 when nothing is chosen.
  function gate (enable : boolean; value : fp32_t) return fp32_t;

end package px_mlp_op_pkg;

package body px_mlp_op_pkg is

  function settings_of (shape : shape_t) return settings_t is
    constant MODE : mode_t := (ACTIVATION_SIGMOID, ACTIVATION_SIGMOID, false, false);
  begin
    return (shape, MODE, (x"00", x"00", false), (others => false));
  end function settings_of;

  function is_finite (value : fp32_t) return boolean is
  begin
    return is_special(value) = '0';
  end function is_finite;

  function gate (enable : boolean; value : fp32_t) return fp32_t is
  begin
    if enable then
      return value;
    end if;
    return FP32_ZERO;
  end function gate;

end package body px_mlp_op_pkg;
