-- Where the MLP core keeps a network.
--
-- Every input and neuron is a node, with a fixed address in the node memories: the inputs first, then
-- room for each hidden layer, then the outputs. Neuron j of a layer lives in lane j mod LANES, as row
-- j / LANES of that layer's part of the lane's memory. A row is: delta, the weights, the bias, net.

library ieee;
  use ieee.std_logic_1164.all;

library work;
  use work.px_fp32_pkg.all;
  use work.px_math_pkg.all;
  use work.px_mlp_registers_pkg.all;

package px_mlp_layout_pkg is

  -- Wide enough for any core. Counters have exact ranges of their own, and synthesis drops the other bits.
  subtype index_t is natural range 0 to 2 ** 24 - 1;

  subtype size_t is index_t range 1 to index_t'high;

  type limits_t is record
    lanes             : positive;
    inputs            : positive;
    hidden            : positive;
    hidden_layers     : natural;
    outputs           : positive;
    learning          : boolean;
    fewer_multipliers : boolean;
  end record limits_t;

  type hidden_sizes_t is array (0 to MLP_DEEPEST - 1) of index_t;

  type shape_t is record
    inputs        : index_t;
    hidden_layers : natural range 0 to MLP_DEEPEST;
    hidden        : hidden_sizes_t;
    outputs       : index_t;
  end record shape_t;

  -- One layer of neurons. Layer 0 reads the network's inputs.
  type layer_t is record
    inputs      : size_t;
    neurons     : size_t;
    input_node  : index_t;
    neuron_node : index_t;
    first_word  : index_t;
    first_net   : index_t;
    row_length  : index_t;
    is_first    : boolean;
    is_last     : boolean;
  end record layer_t;

  constant FIRST_WEIGHT : natural := 1; -- Within a row
  constant ROW_EXTRAS   : natural := 3; -- Delta, bias and net

  constant NO_SIZES : integer_vector(0 to -1) := (others => 0);
  constant NO_WORDS : fp32_array_t(0 to -1)   := (others => FP32_ZERO);

  -- For the range of a counter. Never 0: GHDL 2.0 cannot synthesise the range 0 to 0.
  function top_lane (limits : limits_t) return positive;

  function top_layer (limits : limits_t) return positive;

  function most_neurons (limits : limits_t) return positive;

  function most_inputs (limits : limits_t) return positive;

  function output_node (limits : limits_t) return positive;

  function node_count (limits : limits_t) return positive;

  -- Inputs and targets are scaled by the entries of their nodes; the outputs' entries follow.
  function scaling_count (limits : limits_t) return positive;

  function lane_words (limits : limits_t) return positive;

  -- Whether errors ever go back through a layer, and so down the chain of lanes
  function chains (limits : limits_t) return boolean;

  -- No wire could reach many lanes in one clock. So they stand in banks, each a clock behind the one before.
  function bank_lanes (limits : limits_t) return positive;

  -- The clocks that the last bank is behind the first, and so that all which the lanes give back is late
  function skew (limits : limits_t) return natural;

  -- One lane that learns must fit the smallest iCE40, where each flip-flop takes a whole cell.
  function short_of_flip_flops (limits : limits_t) return boolean;

  -- The words of a memory that needs so many. A core without learning is meant to take few LUTs, so its small
  -- memories are made just large enough for synthesis to put them in block RAM.
  function padded (limits : limits_t; words : positive) return positive;

  function layer_of (limits : limits_t; shape : shape_t; number : natural) return layer_t;

  -- `sizes` lists the inputs, each hidden layer and the outputs. If it is empty, each is at its limit.
  function shape_of (limits : limits_t; sizes : integer_vector) return shape_t;

  -- `scalings` are in the order of the SCALING register, or empty.
  function scaling_contents (limits : limits_t; shape : shape_t; scalings : fp32_array_t; shifts : boolean)
    return fp32_array_t;

end package px_mlp_layout_pkg;

package body px_mlp_layout_pkg is

  constant MOST_LANES_IN_ONE_BANK : positive := 10;
  constant USUAL_BANK_LANES       : positive := 3;
  constant MOST_BANKS             : positive := 13; -- A fetched word must be back before its operation ends.

  function top_lane (limits : limits_t) return positive is
  begin
    return maximum(limits.lanes - 1, 1);
  end function top_lane;

  function top_layer (limits : limits_t) return positive is
  begin
    return maximum(limits.hidden_layers, 1);
  end function top_layer;

  function widest (limits : limits_t; edge : positive) return positive is
  begin
    if limits.hidden_layers = 0 then
      return edge;
    end if;
    return maximum(edge, limits.hidden);
  end function widest;

  function most_neurons (limits : limits_t) return positive is
  begin
    return widest(limits, limits.outputs);
  end function most_neurons;

  function most_inputs (limits : limits_t) return positive is
  begin
    return widest(limits, limits.inputs);
  end function most_inputs;

  function hidden_node (limits : limits_t; number : natural) return positive is
  begin
    return limits.inputs + number * limits.hidden;
  end function hidden_node;

  function output_node (limits : limits_t) return positive is
  begin
    return hidden_node(limits, limits.hidden_layers);
  end function output_node;

  function node_count (limits : limits_t) return positive is
  begin
    return output_node(limits) + limits.outputs;
  end function node_count;

  function scaling_count (limits : limits_t) return positive is
  begin
    return node_count(limits) + limits.outputs;
  end function scaling_count;

  -- The words that a lane keeps for the layers before layer `number`.
  function words_before (limits : limits_t; number : natural) return natural is
    variable inputs  : positive := limits.inputs;
    variable neurons : positive := most_neurons(limits);
    variable words   : natural  := 0;
  begin
    for earlier in 0 to number - 1 loop
      if earlier = limits.hidden_layers then
        neurons := limits.outputs;
      end if;
      words  := words + ceil_div(neurons, limits.lanes) * (inputs + ROW_EXTRAS);
      inputs := limits.hidden;
    end loop;
    return words;
  end function words_before;

  function lane_words (limits : limits_t) return positive is
  begin
    return words_before(limits, limits.hidden_layers + 1);
  end function lane_words;

  function chains (limits : limits_t) return boolean is
  begin
    return limits.learning and limits.hidden_layers > 0;
  end function chains;

  function bank_lanes (limits : limits_t) return positive is
  begin
    if limits.lanes <= MOST_LANES_IN_ONE_BANK then
      return limits.lanes;
    end if;
    return maximum(USUAL_BANK_LANES, ceil_div(limits.lanes, MOST_BANKS));
  end function bank_lanes;

  function skew (limits : limits_t) return natural is
  begin
    return ceil_div(limits.lanes, bank_lanes(limits)) - 1;
  end function skew;

  function short_of_flip_flops (limits : limits_t) return boolean is
  begin
    return limits.learning and limits.lanes = 1;
  end function short_of_flip_flops;

  function padded (limits : limits_t; words : positive) return positive is
  begin
    if limits.learning then
      return words;
    end if;
    return maximum(words, 128);
  end function padded;

  function layer_of (limits : limits_t; shape : shape_t; number : natural) return layer_t is
    variable layer      : layer_t;
    variable last_extra : index_t := ROW_EXTRAS - 1; -- Constant for each layer, which spares an adder
  begin
    layer.inputs      := shape.inputs;
    layer.input_node  := 0;
    layer.first_word  := 0;
    layer.neurons     := shape.outputs;
    layer.neuron_node := output_node(limits);
    layer.is_first    := number = 0;
    layer.is_last     := number = shape.hidden_layers;

    for hidden in 0 to limits.hidden_layers - 1 loop
      if number = hidden and not layer.is_last then
        layer.neurons     := shape.hidden(hidden);
        layer.neuron_node := hidden_node(limits, hidden);
      end if;
      if number = hidden + 1 then
        layer.inputs     := shape.hidden(hidden);
        layer.input_node := hidden_node(limits, hidden);
        layer.first_word := words_before(limits, hidden + 1);
        last_extra       := words_before(limits, hidden + 1) + ROW_EXTRAS - 1;
      end if;
    end loop;

    layer.row_length := layer.inputs + ROW_EXTRAS;
    layer.first_net  := last_extra + layer.inputs;
    return layer;
  end function layer_of;

  function shape_of (limits : limits_t; sizes : integer_vector) return shape_t is
    constant LISTED : integer_vector(0 to sizes'length - 1) := sizes;
    variable shape  : shape_t;
  begin
    shape := (limits.inputs, limits.hidden_layers, (others => limits.hidden), limits.outputs);
    if LISTED'length > 0 then
      shape.inputs        := LISTED(0);
      shape.hidden_layers := LISTED'length - 2;
      shape.outputs       := LISTED(LISTED'high);
      for hidden in 0 to LISTED'length - 3 loop
        shape.hidden(hidden) := LISTED(hidden + 1);
      end loop;
    end if;

    for index in LISTED'range loop
      assert LISTED(index) > 0
        report "px_mlp_core: INITIAL_SIZES has an empty layer"
        severity failure;
    end loop;
    for hidden in 0 to shape.hidden_layers - 1 loop
      assert shape.hidden(hidden) <= limits.hidden
        report "px_mlp_core: a hidden layer of INITIAL_SIZES is past MAX_HIDDEN"
        severity failure;
    end loop;
    assert shape.inputs <= limits.inputs and shape.outputs <= limits.outputs
           and shape.hidden_layers <= limits.hidden_layers
      report "px_mlp_core: INITIAL_SIZES is past MAX_INPUTS, MAX_OUTPUTS or MAX_HIDDEN_LAYERS"
      severity failure;
    return shape;
  end function shape_of;

  function scaling_contents (limits : limits_t; shape : shape_t; scalings : fp32_array_t; shifts : boolean)
    return fp32_array_t is
    variable words  : fp32_array_t(0 to padded(limits, scaling_count(limits)) - 1) := (others => FP32_ONE);
    variable source : integer                                                      := scalings'left;
  begin
    if shifts then
      words  := (others => FP32_ZERO);
      source := source + 1;
    end if;
    if scalings'length = 0 then
      return words;
    end if;
    assert scalings'length = 2 * (shape.inputs + 2 * shape.outputs)
      report "px_mlp_core: INITIAL_SCALINGS does not match INITIAL_SIZES"
      severity failure;
    for node in 0 to shape.inputs - 1 loop
      words(node) := scalings(source + 2 * node);
    end loop;
    source := source + 2 * shape.inputs;
    for neuron in 0 to shape.outputs - 1 loop
      words(output_node(limits) + neuron) := scalings(source + 2 * neuron);
      words(node_count(limits) + neuron)  := scalings(source + 2 * (shape.outputs + neuron));
    end loop;
    return words;
  end function scaling_contents;

end package body px_mlp_layout_pkg;
