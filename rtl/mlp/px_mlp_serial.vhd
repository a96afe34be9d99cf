-- Control unit: issues one operation for each neuron of a layer.
--
-- A net takes `skew` clocks more to come back from the lanes. So it is asked for that long before its
-- activation is issued.

library ieee;
  use ieee.std_logic_1164.all;

library work;
  use work.px_mlp_layout_pkg.all;
  use work.px_mlp_op_pkg.all;

entity px_mlp_serial is
  generic (
    LIMITS : limits_t
  );
  port (
    clk   : in    std_logic;
    rst   : in    std_logic;
    layer : in    layer_t;
    mode  : in    mode_t;
    kind  : in    op_kind_t;
    start : in    boolean;
    op    : out   op_t;
    done  : out   boolean
  );
end entity px_mlp_serial;

architecture rtl of px_mlp_serial is

  type step_t is record
    valid : boolean;
    first : boolean;
    last  : boolean;
    node  : natural range 0 to node_count(LIMITS) - 1;
  end record step_t;

  type steps_t is array (natural range <>) of step_t;

  signal walked : step_t; -- Where the cursor is
  signal asked  : steps_t(0 to skew(LIMITS)) := (others => (false, false, false, 0));
  signal step   : step_t; -- What is issued

  signal running : boolean := false;
  signal restart : boolean;
  signal advance : boolean;
  signal first   : boolean;
  signal last    : boolean;
  signal node    : natural range 0 to node_count(LIMITS) - 1;
  signal lane    : natural range 0 to top_lane(LIMITS);
  signal word    : natural range 0 to lane_words(LIMITS) - 1;
  signal origin  : index_t;

begin

  origin  <= layer.first_net when kind = activate else layer.first_word;
  restart <= not running;
  advance <= not last;
  walked  <= (running, first, last, node);
  step    <= asked(maximum(skew(LIMITS) - 1, 0)) when skew(LIMITS) > 0 and kind = activate else walked;
  done    <= step.valid and step.last;

  cursor : entity work.px_mlp_cursor
    generic map (
      LIMITS => LIMITS
    )
    port map (
      clk     => clk,
      layer   => layer,
      origin  => origin,
      restart => restart,
      advance => advance,
      node    => node,
      lane    => lane,
      word    => word,
      last    => last
    );

  issue : process (all) is
  begin
    op            <= NO_OP;
    op.kind       <= kind when step.valid else none;
    op.word       <= word;
    op.lane       <= lane;
    op.node       <= step.node;
    op.scaling    <= node + LIMITS.outputs;
    op.activation <= mode.output_activation when layer.is_last else mode.hidden_activation;
    op.first      <= step.first;
    op.last       <= step.last;
    op.offer      <= running and kind = activate;
  end process issue;

  run : process (clk) is
  begin
    if rising_edge(clk) then
      first   <= start;
      running <= (start or (running and not last)) and rst = '0';

      asked <= walked & asked(0 to asked'high - 1);
      if rst = '1' or kind /= activate then
        for stage in asked'range loop
          asked(stage).valid <= false;
        end loop;
      end if;
    end if;
  end process run;

end architecture rtl;
