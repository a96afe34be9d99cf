-- Takes a forest through one lesson: a sample with a label.
--
-- While the teacher is `busy` the neurons hold that sample, so it passes through the stages again and again.
-- The first pass is its answer. The second leaves out its class, and so finds the rival. If the best score
-- of the first is at most MARGIN above that of the second, the class and the rival each take a step. When the
-- answer was wrong, the rival won both passes, and the difference is 0.
--
-- An unbroken run of one label takes at most RUN_LIMIT steps, unless that is 0. A pause ends the run, so that
-- the entries which the host then reads are all that the forest knows.
--
-- All tables step at one clock edge, and it is the first at which the next sample can be taken.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

library work;
  use work.px_math_pkg.all;
  use work.px_forest_pkg.all;

entity px_forest_teacher is
  generic (
    CLASSES    : integer range 2 to integer'high;
    SCORE_BITS : positive;
    MARGIN     : natural;
    RUN_LIMIT  : natural;
    TO_SCORES  : positive; -- The steps from the input to the scores,
    TO_WINNER  : positive  -- and to the winner
  );
  port (
    clk       : in    std_logic;
    rst       : in    std_logic;
    advance   : in    std_logic;
    accepting : in    std_logic;
    complete  : in    std_logic;                                -- A sample's last beat is on offer
    paused    : in    std_logic;
    lesson    : in    unsigned(bits_for(CLASSES) - 1 downto 0); -- Its class plus 1; anything else for none
    winner    : in    unsigned(bits_for(CLASSES - 1) - 1 downto 0);
    largest   : in    unsigned(SCORE_BITS - 1 downto 0);

    busy     : out   std_logic                              := '0';
    taught   : out   std_logic_vector(CLASSES - 1 downto 0); -- The lesson's class, one-hot
    left_out : out   std_logic_vector(CLASSES - 1 downto 0);
    step     : out   std_logic_vector(CLASSES - 1 downto 0) := (others => '0')
  );
end entity px_forest_teacher;

architecture rtl of px_forest_teacher is

  constant MOST_LEAD : natural := minimum(MARGIN, 2 ** SCORE_BITS - 1);

  signal named    : std_logic_vector(taught'range);
  signal starts   : std_logic;
  signal progress : std_logic_vector(1 to TO_WINNER + RIVAL_LATENCY) := (others => '0'); -- One-hot
  signal judging  : std_logic;
  signal best     : unsigned(largest'range);                                             -- Of the pass before
  signal stepping : std_logic;

  -- The labels of this lesson and of the last, and a 1 for each step of their run
  signal this_label : std_logic_vector(lesson'range)               := (others => '0');
  signal last_label : std_logic_vector(lesson'range)               := (others => '0');
  signal run_steps  : std_logic_vector(1 to maximum(RUN_LIMIT, 1)) := (others => '0');

begin

  each_class : for c in taught'range generate
    named(c) <= and (lesson xnor to_unsigned(c + 1, lesson'length));
  end generate each_class;

  starts   <= accepting and complete and (or named);
  left_out <= taught and progress(TO_SCORES);
  judging  <= advance and progress(progress'high);
  stepping <= judging and not exceeds(best - largest, to_unsigned(MOST_LEAD, SCORE_BITS))
              when RUN_LIMIT = 0 or run_steps(run_steps'high) = '0' else
              '0';

  follow : process (clk) is
  begin
    if rising_edge(clk) then
      if accepting = '1' then
        taught     <= named;
        this_label <= std_logic_vector(lesson);
      end if;
      if advance = '1' then
        progress <= starts & progress(1 to progress'high - 1);
        best     <= largest;
      end if;
      busy <= starts or (busy and not judging);

      if rst = '1' then
        progress <= (others => '0');
        busy     <= '0';
      end if;
    end if;
  end process follow;

  judge : process (clk) is
  begin
    if rising_edge(clk) then
      step <= (others => '0');
      if stepping = '1' then
        for c in step'range loop
          step(c) <= '1' when winner = c else taught(c);
        end loop;
      end if;

      if rst = '1' then
        step <= (others => '0');
      end if;
    end if;
  end process judge;

  follow_run : process (clk) is
  begin
    if rising_edge(clk) then
      if stepping = '1' then
        run_steps <= '1' & run_steps(1 to run_steps'high - 1);
      end if;
      if busy = '1' then
        last_label <= this_label;
      end if;

      if rst = '1' or paused = '1' or (busy = '1' and this_label /= last_label) then
        run_steps <= (others => '0');
      end if;
    end if;
  end process follow_run;

end architecture rtl;
