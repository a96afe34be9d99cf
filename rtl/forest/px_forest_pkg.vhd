-- What the forest's stages share: the types of its constants, its latencies, and comparing in plain logic.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

library work;
  use work.px_math_pkg.all;

package px_forest_pkg is

  -- The clocks that each stage takes. Generics give those that depend on the forest and the family.
  constant NEURON_LATENCY : positive := 1;
  constant TABLE_LATENCY  : positive := 1;
  constant PASS_LATENCY   : positive := 1;
  constant OUTPUT_LATENCY : positive := 1;

  -- A forest that learns also weighs its entries' bits, and after its answer finds the rival and judges.
  constant WEIGH_LATENCY : positive := 1;
  constant RIVAL_LATENCY : positive := 1;
  constant JUDGE_LATENCY : positive := 1;

  constant COUNTER_BITS : positive := 4;

  -- In place of one neuron's partner, and of all neurons' partners
  constant ALONE       : integer                 := -1;
  constant NO_PARTNERS : integer_vector(0 to -1) := (others => ALONE);

  subtype counter_t is std_logic_vector(COUNTER_BITS - 1 downto 0);

  -- A word for each table, with entry 0 at the low end.
  type table_vector is array (natural range <>) of std_logic_vector;

  function whole_bytes (bits : positive) return positive;

  -- The first table of a count. For one past the last count, that is the number of tables.
  function first_table (sizes : integer_vector; count : natural) return natural;

  -- The bits of the largest score, when each table gives at most `largest_entry`.
  function score_width (sizes, biases : integer_vector; largest_entry : positive := 1) return positive;

  -- The bits of a result: a class number, or a field for each quantity.
  function result_width (sizes, biases : integer_vector; classifier : boolean) return positive;

  -- Whether left > right, for two of the same width. The operator would get a carry chain and twice the LUTs.
  function exceeds (left, right : unsigned; if_equal : std_logic := '0') return std_logic;

end package px_forest_pkg;

package body px_forest_pkg is

  function whole_bytes (bits : positive) return positive is
  begin
    return 8 * ceil_div(bits, 8);
  end function whole_bytes;

  function first_table (sizes : integer_vector; count : natural) return natural is
    variable tables : natural := 0;
  begin
    for earlier in 0 to count - 1 loop
      tables := tables + sizes(earlier);
    end loop;
    return tables;
  end function first_table;

  function score_width (sizes, biases : integer_vector; largest_entry : positive := 1) return positive is
    variable largest : natural := 0;
  begin
    for count in sizes'range loop
      if biases(count) + largest_entry * sizes(count) > largest then
        largest := biases(count) + largest_entry * sizes(count);
      end if;
    end loop;
    return bits_for(largest);
  end function score_width;

  function result_width (sizes, biases : integer_vector; classifier : boolean) return positive is
  begin
    if classifier then
      return whole_bytes(bits_for(sizes'length - 1));
    end if;
    return sizes'length * whole_bytes(score_width(sizes, biases));
  end function result_width;

  function exceeds (left, right : unsigned; if_equal : std_logic := '0') return std_logic is
    alias    a      : unsigned(left'length - 1 downto 0) is left;
    alias    b      : unsigned(a'range) is right;
    variable result : std_logic := if_equal;
  begin
    for i in a'reverse_range loop
      result := (a(i) and not b(i)) or (result and (a(i) or not b(i)));
    end loop;
    return result;
  end function exceeds;

end package body px_forest_pkg;
