-- A small design with every kind of port that the drivers serve, and faults that can be switched on.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

entity specimen is
  generic (
    WIDTH : positive := 32
  );
  port (
    clk            : in    std_logic;
    rst            : in    std_logic;
    s_axis_tdata   : in    std_logic_vector(WIDTH - 1 downto 0);
    s_axis_tuser   : in    std_logic;
    s_axis_tlast   : in    std_logic;
    s_axis_tvalid  : in    std_logic;
    s_axis_tready  : out   std_logic;
    m_axis_tdata   : out   std_logic_vector(WIDTH - 1 downto 0);
    m_axis_tlast   : out   std_logic;
    m_axis_tvalid  : out   std_logic;
    m_axis_tready  : in    std_logic;
    s_axil_awaddr  : in    std_logic_vector(7 downto 0);
    s_axil_awvalid : in    std_logic;
    s_axil_awready : out   std_logic;
    s_axil_wdata   : in    std_logic_vector(31 downto 0);
    s_axil_wvalid  : in    std_logic;
    s_axil_wready  : out   std_logic;
    s_axil_bresp   : out   std_logic_vector(1 downto 0);
    s_axil_bvalid  : out   std_logic;
    s_axil_bready  : in    std_logic;
    s_axil_araddr  : in    std_logic_vector(7 downto 0);
    s_axil_arvalid : in    std_logic;
    s_axil_arready : out   std_logic;
    s_axil_rdata   : out   std_logic_vector(31 downto 0);
    s_axil_rresp   : out   std_logic_vector(1 downto 0);
    s_axil_rvalid  : out   std_logic;
    s_axil_rready  : in    std_logic;
    a              : in    std_logic_vector(11 downto 0);
    negated        : out   std_logic_vector(11 downto 0);
    delayed        : out   std_logic_vector(11 downto 0)
  );
end entity specimen;

architecture rtl of specimen is

  -- The values of the only register that plant a fault.
  constant OVERWRITE : natural := 1;
  constant DEAF      : natural := 2;
  constant UNKNOWN   : natural := 3;
  constant ASSERTS   : natural := 4;
  constant PSL_FAILS : natural := 5;

  signal fault   : unsigned(31 downto 0);
  signal writing : std_logic;
  signal calm    : std_logic;

begin

  negated <= std_logic_vector(-signed(a));
  delayed <= a when rising_edge(clk);

  s_axis_tready <= '0' when fault = DEAF else
                   '1' when fault = OVERWRITE else
                   m_axis_tready or not m_axis_tvalid;

  -- TUSER inverts a beat.
  stream : process (clk) is
  begin
    if rising_edge(clk) then
      if s_axis_tready = '1' then
        m_axis_tdata  <= s_axis_tdata xor s_axis_tuser;
        m_axis_tlast  <= s_axis_tlast;
        m_axis_tvalid <= s_axis_tvalid;
      end if;
      if rst = '1' then
        m_axis_tvalid <= '0';
      elsif fault = UNKNOWN then
        m_axis_tdata(0) <= 'X';
      else
        assert fault /= ASSERTS
          report "specimen: planted"
          severity error;
      end if;
    end if;
  end process stream;

  calm <= '0' when fault = PSL_FAILS else
          '1';

  -- psl default clock is rising_edge(clk);
  -- psl stays_calm : assert always calm = '1';

  writing        <= s_axil_awvalid and s_axil_wvalid and not s_axil_bvalid;
  s_axil_awready <= writing;
  s_axil_wready  <= writing;
  s_axil_arready <= not s_axil_rvalid and not (s_axil_arvalid and s_axil_araddr(7));
  s_axil_rdata   <= std_logic_vector(fault);

  -- Address 0 is the register, 4 is refused, and a read of 128 is never answered.
  registers : process (clk) is
  begin
    if rising_edge(clk) then
      s_axil_bvalid <= writing or (s_axil_bvalid and not s_axil_bready);
      s_axil_rvalid <= (s_axil_arvalid and s_axil_arready) or (s_axil_rvalid and not s_axil_rready);
      if s_axil_arready = '1' then
        s_axil_rresp <= s_axil_araddr(2) & '0';
      end if;
      if writing = '1' then
        s_axil_bresp <= s_axil_awaddr(2) & '0';
        if s_axil_awaddr(2) = '0' then
          fault <= unsigned(s_axil_wdata);
        end if;
      end if;
      if rst = '1' then
        fault         <= (others => '0');
        s_axil_bvalid <= '0';
        s_axil_rvalid <= '0';
      end if;
    end if;
  end process registers;

end architecture rtl;
