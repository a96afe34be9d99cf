-- A pulse every PERIOD clocks, to pace a serial line. The first comes a whole period after reset.

library ieee;
  use ieee.std_logic_1164.all;

entity px_ticker is
  generic (
    PERIOD : positive
  );
  port (
    clk  : in    std_logic;
    rst  : in    std_logic;
    tick : out   std_logic
  );
end entity px_ticker;

architecture rtl of px_ticker is

  signal count : natural range 0 to PERIOD;

begin

  divide : process (clk) is
  begin
    if rising_edge(clk) then
      tick  <= '1' when count = PERIOD else '0';
      count <= 1 when count = PERIOD else count + 1;

      if rst = '1' then
        tick  <= '0';
        count <= 1;
      end if;
    end if;
  end process divide;

end architecture rtl;
