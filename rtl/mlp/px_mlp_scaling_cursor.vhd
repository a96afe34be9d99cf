-- The place behind the SCALING register: a scale and a shift for each input, each target and each output.

library ieee;
  use ieee.std_logic_1164.all;

library work;
  use work.px_mlp_layout_pkg.all;

entity px_mlp_scaling_cursor is
  generic (
    LIMITS : limits_t
  );
  port (
    clk       : in    std_logic;
    shape     : in    shape_t;
    rewind    : in    boolean;
    advance   : in    boolean;
    exhausted : out   boolean;
    entry     : out   natural range 0 to scaling_count(LIMITS) - 1;
    at_shift  : out   boolean
  );
end entity px_mlp_scaling_cursor;

architecture rtl of px_mlp_scaling_cursor is

  type section_t is (inputs, targets, outputs, at_end);

  signal section   : section_t;
  signal remaining : natural range 0 to maximum(LIMITS.inputs, LIMITS.outputs);

begin

  exhausted <= section = at_end;

  step : process (clk) is
  begin
    if rising_edge(clk) then
      if advance then
        at_shift <= not at_shift;
      end if;

      if advance and at_shift then
        if remaining /= 1 then
          entry     <= entry + 1;
          remaining <= remaining - 1;
        elsif section = outputs then
          section <= at_end;
        else
          section   <= targets when section = inputs else outputs;
          entry     <= output_node(LIMITS) when section = inputs else node_count(LIMITS);
          remaining <= shape.outputs;
        end if;
      end if;

      if rewind then
        section   <= inputs;
        entry     <= 0;
        at_shift  <= false;
        remaining <= shape.inputs;
      end if;
    end if;
  end process step;

end architecture rtl;
