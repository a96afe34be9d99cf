-- A memory of binary32 words with one write port and one read port; data comes two clocks after its address.
--
-- A block RAM's output is slow, hence the second register. A word cannot be read while it is written. The
-- core never needs to, and saying so spares the bypass logic that synthesis would build around the RAM.

library ieee;
  use ieee.std_logic_1164.all;

library work;
  use work.px_fp32_pkg.all;

entity px_mlp_ram is
  generic (
    CONTENTS : fp32_array_t
  );
  port (
    clk           : in    std_logic;
    write         : in    boolean;
    write_address : in    natural range 0 to CONTENTS'length - 1;
    write_data    : in    fp32_t;
    read_address  : in    natural range 0 to CONTENTS'length - 1;
    read_data     : out   fp32_t := FP32_ZERO
  );
end entity px_mlp_ram;

architecture rtl of px_mlp_ram is

  signal fetched : fp32_t := FP32_ZERO;

begin

  memory : process (clk) is
    variable words : fp32_array_t(0 to CONTENTS'length - 1) := CONTENTS;
  begin
    if rising_edge(clk) then
      if not (write and write_address = read_address) then
        fetched <= words(read_address);
      end if;
      if write then
        words(write_address) := write_data;
      end if;
      read_data <= fetched;
    end if;
  end process memory;

end architecture rtl;
