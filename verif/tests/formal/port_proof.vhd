-- px_axi_lite_port between any manager that keeps to AXI4-Lite and any core that answers only when asked.
--
-- The `new_*` inputs are free. The manager is made lawful by construction: it holds each offer until it is
-- taken. It need not wait for a response before its next offer. Only the first clock is sure to be a reset.

library ieee;
  use ieee.std_logic_1164.all;

entity port_proof is
  generic (
    ADDRESS_WIDTH : positive
  );
  port (
    clk         : in    std_logic;
    rst         : in    std_logic;
    new_awvalid : in    std_logic;
    new_awaddr  : in    std_logic_vector(ADDRESS_WIDTH - 1 downto 0);
    new_wvalid  : in    std_logic;
    new_wdata   : in    std_logic_vector(31 downto 0);
    new_wstrb   : in    std_logic_vector(3 downto 0);
    new_arvalid : in    std_logic;
    new_araddr  : in    std_logic_vector(ADDRESS_WIDTH - 1 downto 0);
    bready      : in    std_logic;
    rready      : in    std_logic;
    new_done    : in    std_logic;
    refused     : in    std_logic;
    read_data   : in    std_logic_vector(31 downto 0);

    takes_out_of_turn : out   std_logic; -- Half a write, two at once, or one too early
    wrong_request     : out   std_logic; -- The core is asked wrongly, or at the wrong time
    wrong_valid       : out   std_logic; -- A response is missing, early, repeated or withdrawn
    wrong_response    : out   std_logic;
    ignores_a_request : out   std_logic;
    starves_a_channel : out   std_logic
  );
end entity port_proof;

architecture proof of port_proof is

  -- All that is known of the access in progress
  type access_t is record
    asking    : std_logic; -- The core has still to answer
    answering : std_logic; -- The manager has still to take the response
    writing   : std_logic;
    address   : std_logic_vector(ADDRESS_WIDTH - 3 downto 0);
    data      : std_logic_vector(31 downto 0);
    failed    : std_logic;
  end record access_t;

  signal started : std_logic := '0';
  signal reset   : std_logic;

  signal awvalid : std_logic;
  signal awready : std_logic;
  signal awaddr  : std_logic_vector(ADDRESS_WIDTH - 1 downto 0);
  signal wvalid  : std_logic;
  signal wready  : std_logic;
  signal wdata   : std_logic_vector(31 downto 0);
  signal wstrb   : std_logic_vector(3 downto 0);
  signal bvalid  : std_logic;
  signal bresp   : std_logic_vector(1 downto 0);
  signal arvalid : std_logic;
  signal arready : std_logic;
  signal araddr  : std_logic_vector(ADDRESS_WIDTH - 1 downto 0);
  signal rvalid  : std_logic;
  signal rresp   : std_logic_vector(1 downto 0);
  signal rdata   : std_logic_vector(31 downto 0);

  signal request    : std_logic;
  signal write      : std_logic;
  signal address    : std_logic_vector(ADDRESS_WIDTH - 3 downto 0);
  signal write_data : std_logic_vector(31 downto 0);
  signal done       : std_logic;

  signal takes_write      : std_logic;
  signal takes_read       : std_logic;
  signal busy             : std_logic;
  signal past             : access_t;
  signal present          : access_t;  -- `past`, or what is taken in this clock
  signal overdue          : std_logic; -- In the last clock a request waited at an idle port
  signal write_was_passed : std_logic;
  signal read_was_passed  : std_logic;

begin

  reset       <= rst or not started;
  done        <= new_done and request;
  takes_write <= awvalid and awready;
  takes_read  <= arvalid and arready;
  busy        <= past.asking or past.answering;

  present <= (and wstrb, '0', '1', awaddr(ADDRESS_WIDTH - 1 downto 2), wdata, '1') when takes_write = '1' else
             ('1', '0', '0', araddr(ADDRESS_WIDTH - 1 downto 2), past.data, '1') when takes_read = '1' else
             past;

  judge : process (all) is
    variable due_b : std_logic;
    variable due_r : std_logic;
  begin
    due_b := past.answering and past.writing;
    due_r := past.answering and not past.writing;

    takes_out_of_turn <= started and ((takes_write xor (wvalid and wready)) or (takes_write and takes_read) or
                                      (busy and (takes_write or takes_read)));
    wrong_valid       <= started and ((bvalid xor due_b) or (rvalid xor due_r));
    ignores_a_request <= started and overdue and not (takes_write or takes_read);
    starves_a_channel <= started and ((takes_read and write_was_passed) or (takes_write and read_was_passed));

    wrong_request <= started and (request xor present.asking);
    if request = '1' and (write /= present.writing or address /= present.address) then
      wrong_request <= started;
    elsif request = '1' and write = '1' and write_data /= present.data then
      wrong_request <= started;
    end if;

    wrong_response <= '0';
    if due_b = '1' and bresp /= past.failed & '0' then
      wrong_response <= started;
    elsif due_r = '1' and (rresp /= past.failed & '0' or rdata /= past.data) then
      wrong_response <= started;
    end if;
  end process judge;

  follow : process (clk) is
  begin
    if rising_edge(clk) then
      started <= '1';
      past    <= present;
      overdue <= not (busy or takes_write or takes_read) and ((awvalid and wvalid) or arvalid);

      if done = '1' then
        past.asking    <= '0';
        past.answering <= '1';
        past.failed    <= refused;
        past.data      <= read_data;
      elsif takes_write = '1' and present.asking = '0' then
        past.answering <= '1';
      elsif (bvalid and bready) = '1' or (rvalid and rready) = '1' then
        past.answering <= '0';
      end if;

      write_was_passed <= (write_was_passed or (takes_read and awvalid and wvalid)) and not takes_write;
      read_was_passed  <= (read_was_passed or (takes_write and arvalid)) and not takes_read;

      if reset = '1' then
        past.asking      <= '0';
        past.answering   <= '0';
        overdue          <= '0';
        write_was_passed <= '0';
        read_was_passed  <= '0';
      end if;
    end if;
  end process follow;

  manager : process (clk) is
  begin
    if rising_edge(clk) then
      if awvalid = '0' or awready = '1' then
        awvalid <= new_awvalid;
        awaddr  <= new_awaddr;
      end if;
      if wvalid = '0' or wready = '1' then
        wvalid <= new_wvalid;
        wdata  <= new_wdata;
        wstrb  <= new_wstrb;
      end if;
      if arvalid = '0' or arready = '1' then
        arvalid <= new_arvalid;
        araddr  <= new_araddr;
      end if;

      if reset = '1' then
        awvalid <= '0';
        wvalid  <= '0';
        arvalid <= '0';
      end if;
    end if;
  end process manager;

  subordinate : entity work.px_axi_lite_port
    generic map (
      ADDRESS_WIDTH => ADDRESS_WIDTH
    )
    port map (
      clk            => clk,
      rst            => reset,
      s_axil_awaddr  => awaddr,
      s_axil_awvalid => awvalid,
      s_axil_awready => awready,
      s_axil_wdata   => wdata,
      s_axil_wstrb   => wstrb,
      s_axil_wvalid  => wvalid,
      s_axil_wready  => wready,
      s_axil_bresp   => bresp,
      s_axil_bvalid  => bvalid,
      s_axil_bready  => bready,
      s_axil_araddr  => araddr,
      s_axil_arvalid => arvalid,
      s_axil_arready => arready,
      s_axil_rdata   => rdata,
      s_axil_rresp   => rresp,
      s_axil_rvalid  => rvalid,
      s_axil_rready  => rready,
      request        => request,
      write          => write,
      address        => address,
      write_data     => write_data,
      done           => done,
      refused        => refused,
      read_data      => read_data
    );

end architecture proof;
