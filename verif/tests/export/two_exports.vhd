-- The class that one exported core gives is the input of another.

library ieee;
  use ieee.std_logic_1164.all;

library perceptrix;

entity two_exports is
  port (
    clk           : in    std_logic;
    rst           : in    std_logic;
    s_axis_tdata  : in    std_logic_vector(15 downto 0);
    s_axis_tvalid : in    std_logic;
    s_axis_tready : out   std_logic;
    m_axis_tdata  : out   std_logic_vector(7 downto 0);
    m_axis_tvalid : out   std_logic;
    m_axis_tready : in    std_logic
  );
end entity two_exports;

architecture bench of two_exports is

  signal data  : std_logic_vector(7 downto 0);
  signal valid : std_logic;
  signal ready : std_logic;
  signal last  : std_logic;

begin

  first : entity perceptrix.left
    port map (
      clk           => clk,
      rst           => rst,
      s_axis_tdata  => s_axis_tdata,
      s_axis_tvalid => s_axis_tvalid,
      s_axis_tready => s_axis_tready,
      m_axis_tdata  => data,
      m_axis_tvalid => valid,
      m_axis_tready => ready,
      m_axis_tlast  => last
    );

  second : entity perceptrix.right
    port map (
      clk           => clk,
      rst           => rst,
      s_axis_tdata  => data,
      s_axis_tvalid => valid,
      s_axis_tready => ready,
      s_axis_tlast  => last,
      m_axis_tdata  => m_axis_tdata,
      m_axis_tvalid => m_axis_tvalid,
      m_axis_tready => m_axis_tready
    );

end architecture bench;
