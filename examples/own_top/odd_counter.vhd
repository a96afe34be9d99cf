-- A top level of your own, with an exported core inside. It answers with the count of odd samples so far.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

entity odd_counter is
  port (
    aclk         : in    std_logic;
    aresetn      : in    std_logic;
    bits_tdata   : in    std_logic_vector(31 downto 0);
    bits_tvalid  : in    std_logic;
    bits_tready  : out   std_logic;
    count_tdata  : out   std_logic_vector(15 downto 0);
    count_tvalid : out   std_logic;
    count_tready : in    std_logic
  );
end entity odd_counter;

architecture rtl of odd_counter is

  signal reset   : std_logic;
  signal class   : std_logic_vector(7 downto 0);
  signal earlier : unsigned(count_tdata'range);

begin

  reset <= not aresetn;

  classifier : entity work.parity
    port map (
      clk           => aclk,
      rst           => reset,
      s_axis_tdata  => bits_tdata,
      s_axis_tvalid => bits_tvalid,
      s_axis_tready => bits_tready,
      m_axis_tdata  => class,
      m_axis_tvalid => count_tvalid,
      m_axis_tready => count_tready
    );

  count_tdata <= std_logic_vector(earlier + unsigned(class));

  count : process (aclk) is
  begin
    if rising_edge(aclk) then
      if count_tvalid = '1' and count_tready = '1' then
        earlier <= unsigned(count_tdata);
      end if;
      if reset = '1' then
        earlier <= (others => '0');
      end if;
    end if;
  end process count;

end architecture rtl;
