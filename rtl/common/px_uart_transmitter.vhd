-- Sends bytes on a serial line: a start bit, 8 data bits from the lowest, no parity and one stop bit.

library ieee;
  use ieee.std_logic_1164.all;

entity px_uart_transmitter is
  generic (
    BIT_PERIOD : positive -- In clocks
  );
  port (
    clk     : in    std_logic;
    rst     : in    std_logic;
    s_valid : in    std_logic;
    s_ready : out   std_logic; -- Also tells that the last byte has reached its stop bit
    s_data  : in    std_logic_vector(7 downto 0);
    tx      : out   std_logic := '1'
  );
end entity px_uart_transmitter;

architecture rtl of px_uart_transmitter is

  signal tick  : std_logic;
  signal frame : std_logic_vector(9 downto 0); -- The bits still to send; the highest 1 is the stop bit

begin

  pace : entity work.px_ticker
    generic map (
      PERIOD => BIT_PERIOD
    )
    port map (
      clk  => clk,
      rst  => rst,
      tick => tick
    );

  send : process (clk) is
  begin
    if rising_edge(clk) then
      if s_ready = '1' then
        frame   <= '1' & s_data & '0';
        s_ready <= not s_valid;
      elsif tick = '1' then
        tx      <= frame(0);
        frame   <= '0' & frame(9 downto 1);
        s_ready <= nor frame(9 downto 1);
      end if;

      if rst = '1' then
        s_ready <= '1';
        tx      <= '1';
      end if;
    end if;
  end process send;

end architecture rtl;
