-- The parts in rtl/common under the port names that the stream drivers look for.

library ieee;
  use ieee.std_logic_1164.all;

entity stage_bench is
  generic (
    WIDTH : positive
  );
  port (
    clk           : in    std_logic;
    rst           : in    std_logic;
    s_axis_tdata  : in    std_logic_vector(WIDTH - 1 downto 0);
    s_axis_tvalid : in    std_logic;
    s_axis_tready : out   std_logic;
    m_axis_tdata  : out   std_logic_vector(WIDTH - 1 downto 0);
    m_axis_tvalid : out   std_logic;
    m_axis_tready : in    std_logic
  );
end entity stage_bench;

architecture bench of stage_bench is

begin

  part : entity work.px_stream_stage
    generic map (
      WIDTH => WIDTH
    )
    port map (
      clk     => clk,
      rst     => rst,
      s_valid => s_axis_tvalid,
      s_ready => s_axis_tready,
      s_data  => s_axis_tdata,
      m_valid => m_axis_tvalid,
      m_ready => m_axis_tready,
      m_data  => m_axis_tdata
    );

end architecture bench;

library ieee;
  use ieee.std_logic_1164.all;

entity uart_bench is
  generic (
    BIT_PERIOD : positive
  );
  port (
    clk           : in    std_logic;
    rst           : in    std_logic;
    s_axis_tdata  : in    std_logic_vector(7 downto 0);
    s_axis_tvalid : in    std_logic;
    s_axis_tready : out   std_logic;
    tx            : out   std_logic
  );
end entity uart_bench;

architecture bench of uart_bench is

begin

  part : entity work.px_uart_transmitter
    generic map (
      BIT_PERIOD => BIT_PERIOD
    )
    port map (
      clk     => clk,
      rst     => rst,
      s_valid => s_axis_tvalid,
      s_ready => s_axis_tready,
      s_data  => s_axis_tdata,
      tx      => tx
    );

end architecture bench;

library ieee;
  use ieee.std_logic_1164.all;

entity decimal_bench is
  port (
    clk           : in    std_logic;
    rst           : in    std_logic;
    s_axis_tdata  : in    std_logic_vector(31 downto 0);
    s_axis_tvalid : in    std_logic;
    s_axis_tready : out   std_logic;
    s_axis_tuser  : in    std_logic;
    m_axis_tdata  : out   std_logic_vector(7 downto 0);
    m_axis_tvalid : out   std_logic;
    m_axis_tready : in    std_logic
  );
end entity decimal_bench;

architecture bench of decimal_bench is

begin

  part : entity work.px_decimal_text
    port map (
      clk       => clk,
      rst       => rst,
      s_valid   => s_axis_tvalid,
      s_ready   => s_axis_tready,
      s_data    => s_axis_tdata,
      s_integer => s_axis_tuser,
      m_valid   => m_axis_tvalid,
      m_ready   => m_axis_tready,
      m_data    => m_axis_tdata
    );

end architecture bench;

library ieee;
  use ieee.std_logic_1164.all;

entity eeprom_bench is
  generic (
    HALF_PERIOD  : positive;
    ADDRESS_BITS : positive;
    BYTES        : positive;
    T_HI_NS      : positive
  );
  port (
    clk           : in    std_logic;
    rst           : in    std_logic;
    enable        : in    std_logic := '0';
    address       : in    std_logic_vector(ADDRESS_BITS - 1 downto 0);
    fill_enable   : in    std_logic := '0';
    fill_address  : in    std_logic_vector(21 downto 0);
    fill_data     : in    std_logic_vector(31 downto 0);
    cs_n          : out   std_logic;
    sck           : out   std_logic;
    mosi          : out   std_logic;
    m_axis_tdata  : out   std_logic_vector(7 downto 0);
    m_axis_tvalid : out   std_logic;
    m_axis_tready : in    std_logic
  );
end entity eeprom_bench;

architecture bench of eeprom_bench is

  signal miso : std_logic;

begin

  part : entity work.px_eeprom_reader
    generic map (
      HALF_PERIOD  => HALF_PERIOD,
      ADDRESS_BITS => ADDRESS_BITS
    )
    port map (
      clk     => clk,
      rst     => rst,
      enable  => enable,
      address => address,
      m_valid => m_axis_tvalid,
      m_ready => m_axis_tready,
      m_data  => m_axis_tdata,
      cs_n    => cs_n,
      sck     => sck,
      mosi    => mosi,
      miso    => miso
    );

  eeprom : entity work.px_eeprom_model
    generic map (
      BYTES   => BYTES,
      T_HI_NS => T_HI_NS
    )
    port map (
      cs_n         => cs_n,
      sck          => sck,
      si           => mosi,
      timed        => not rst,
      so           => miso,
      fill_clk     => clk,
      fill_enable  => fill_enable,
      fill_address => fill_address,
      fill_data    => fill_data
    );

end architecture bench;
