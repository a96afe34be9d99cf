-- Control unit: issues one operation for each neuron of a layer.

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
  done    <= running and last;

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
    op.kind       <= kind when running else none;
    op.word       <= word;
    op.lane       <= lane;
    op.node       <= node;
    op.scaling    <= node + LIMITS.outputs;
    op.activation <= mode.output_activation when layer.is_last else mode.hidden_activation;
    op.first      <= first;
    op.last       <= last;
  end process issue;

  run : process (clk) is
  begin
    if rising_edge(clk) then
      first   <= start;
      running <= (start or (running and not last)) and rst = '0';
    end if;
  end process run;

end architecture rtl;
