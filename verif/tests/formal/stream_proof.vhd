-- A stream stage or a queue, beside a plain list of the beats that are inside it.
--
-- Every input is free in every clock, reset too. Only the first clock is sure to be a reset.

library ieee;
  use ieee.std_logic_1164.all;

entity stream_proof is
  generic (
    WIDTH         : positive;
    ADDRESS_WIDTH : natural; -- Of a px_fifo; 0 for a px_stream_stage
    CAPACITY      : positive;
    LATENCY       : positive
  );
  port (
    clk     : in    std_logic;
    rst     : in    std_logic;
    s_valid : in    std_logic;
    s_data  : in    std_logic_vector(WIDTH - 1 downto 0);
    m_ready : in    std_logic;

    invents_a_beat       : out   std_logic;
    wrong_beat           : out   std_logic;
    keeps_a_beat         : out   std_logic;
    changes_when_stalled : out   std_logic;
    overfills            : out   std_logic;
    refuses_when_empty   : out   std_logic
  );
end entity stream_proof;

architecture proof of stream_proof is

  type beats_t is array (0 to CAPACITY) of std_logic_vector(WIDTH - 1 downto 0);

  signal started : std_logic := '0';
  signal reset   : std_logic;
  signal s_ready : std_logic;
  signal m_valid : std_logic;
  signal m_data  : std_logic_vector(WIDTH - 1 downto 0);

  signal held    : beats_t;                    -- The oldest first
  signal count   : natural range 0 to CAPACITY + 1;
  signal silent  : natural range 0 to LATENCY; -- Clocks with a beat inside and none on offer
  signal stalled : std_logic;
  signal offered : std_logic_vector(WIDTH - 1 downto 0);

begin

  reset <= rst or not started;

  invents_a_beat       <= started and m_valid when count = 0 else '0';
  wrong_beat           <= started and m_valid when count /= 0 and m_data /= held(0) else '0';
  keeps_a_beat         <= started when silent = LATENCY else '0';
  changes_when_stalled <= started and stalled when m_valid = '0' or m_data /= offered else '0';
  overfills            <= started when count > CAPACITY else '0';
  refuses_when_empty   <= started and not s_ready when count = 0 else '0';

  follow : process (clk) is
    variable beats : beats_t;
    variable n     : natural range 0 to CAPACITY + 1;
  begin
    if rising_edge(clk) then
      beats := held;
      n     := count;
      if m_valid = '1' and m_ready = '1' then
        beats(0 to CAPACITY - 1) := beats(1 to CAPACITY);
        n                        := n - 1;
      end if;
      if s_valid = '1' and s_ready = '1' then
        for i in beats'range loop
          if i = n then
            beats(i) := s_data;
          end if;
        end loop;
        n := n + 1;
      end if;

      started <= '1';
      held    <= beats;
      count   <= n;
      silent  <= silent + 1 when count /= 0 and m_valid = '0' else 0;
      stalled <= m_valid and not m_ready;
      offered <= m_data;

      if reset = '1' then
        count   <= 0;
        silent  <= 0;
        stalled <= '0';
      end if;
    end if;
  end process follow;

  part : if ADDRESS_WIDTH = 0 generate

    stage : entity work.px_stream_stage
      generic map (
        WIDTH => WIDTH
      )
      port map (
        clk     => clk,
        rst     => reset,
        s_valid => s_valid,
        s_ready => s_ready,
        s_data  => s_data,
        m_valid => m_valid,
        m_ready => m_ready,
        m_data  => m_data
      );

  else generate

    queue : entity work.px_fifo
      generic map (
        WIDTH         => WIDTH,
        ADDRESS_WIDTH => ADDRESS_WIDTH
      )
      port map (
        clk     => clk,
        rst     => reset,
        s_valid => s_valid,
        s_ready => s_ready,
        s_data  => s_data,
        m_valid => m_valid,
        m_ready => m_ready,
        m_data  => m_data
      );

  end generate part;

end architecture proof;
