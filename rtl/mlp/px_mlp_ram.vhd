-- A memory of binary32 words with one write port and one read port; data comes two clocks after its address.
--
-- A block RAM's output is slow, hence the second register. A word that is read while it is written is
-- unknown. The core never uses one, and saying so spares the bypass that synthesis would build around it.

library ieee;
  use ieee.std_logic_1164.all;

library work;
  use work.px_fp32_pkg.all;
  use work.px_mlp_layout_pkg.all;

entity px_mlp_ram is
  generic (
    CONTENTS : fp32_array_t
  );
  port (
    clk           : in    std_logic;
    write         : in    boolean;
    write_address : in    index_t;
    write_data    : in    fp32_t;
    read_address  : in    index_t;
    read_data     : out   fp32_t := FP32_ZERO
  );
end entity px_mlp_ram;

architecture rtl of px_mlp_ram is

  subtype address_t is natural range 0 to CONTENTS'length - 1;

  -- In simulation a NaN, which spreads as an X does, but without a warning at every operator.
  function unknown return fp32_t is
  begin
    -- pragma translate_off
    return FP32_NAN;
    -- pragma translate_on
    return (others => 'X');
  end function unknown;

  signal fetched : fp32_t := FP32_ZERO;

begin

  memory : process (clk) is
    variable words   : fp32_array_t(address_t) := CONTENTS;
    variable reading : address_t;
    variable writing : address_t;
  begin
    if rising_edge(clk) then
      reading := read_address;
      writing := write_address;

      fetched <= words(reading);
      if write and writing = reading then
        fetched <= unknown;
      end if;
      if write then
        words(writing) := write_data;
      end if;
      read_data <= fetched;
    end if;
  end process memory;

end architecture rtl;
