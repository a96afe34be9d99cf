-- Spells a number for people: a binary32 value with six significant digits, or an integer below 2**24.
--
--     0.998765    -1234.50    0.000123000    1.50000e-07    0    inf    nan    42
--
-- Values from 0.0001 to 999999 are written out; the others get an exponent, as with C's "%#.6g".
--
-- A binary32 value is an integer times a power of two. The integer enters a decimal register bit by bit. The
-- power follows one factor at a time, a half being five tenths. Four spare digits absorb what is dropped on
-- the way, so the text is within 0.6 of a unit in its last place. That takes up to 4,000 clocks, but needs
-- no multiplier and no table.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.px_decimal_pkg.all;

entity px_decimal_text is
  port (
    clk       : in    std_logic;
    rst       : in    std_logic;
    s_valid   : in    std_logic;
    s_ready   : out   std_logic; -- Once the last character has been taken: the number is read in place
    s_data    : in    std_logic_vector(31 downto 0);
    s_integer : in    std_logic;
    m_valid   : out   std_logic;
    m_ready   : in    std_logic;
    m_data    : out   ascii_t
  );
end entity px_decimal_text;

architecture rtl of px_decimal_text is

  constant SHOWN          : positive := 6;
  constant DIGITS         : positive := SHOWN + 4;
  constant SMALLEST_PLAIN : integer  := -4;  -- The lowest power of ten that is written without an exponent
  constant UNIT_EXPONENT  : positive := 150; -- The exponent field at which the significand counts ones

  type state_t is (
    waiting, signing, naming, entering, scaling, aligning, rounding, laying_out, fetching_digit,
    writing_digit, writing_point, writing_e, writing_e_sign, writing_tens, writing_ones, ending
  );

  signal state       : state_t;
  signal exponent    : unsigned(7 downto 0);
  signal significand : std_logic_vector(23 downto 0);

  signal bit_index  : natural range 0 to 23;
  signal twos       : natural range 0 to 255;   -- The exponent field, on its way to UNIT_EXPONENT
  signal decade     : integer range -160 to 63; -- The power of ten that the register's top digit stands for
  signal place      : integer range -16 to 15;  -- The power of ten of the next digit to write
  signal first      : integer range -16 to 15;  -- The places of the first and last significant digits
  signal last       : integer range -16 to 15;
  signal scientific : boolean;
  signal tens       : digit_t;

  signal start     : std_logic;
  signal operation : decimal_operation_t;
  signal addend    : std_logic;
  signal idle      : std_logic;
  signal leading   : digit_t;
  signal carry     : digit_t;

begin

  decimal : entity work.px_decimal_digits
    generic map (
      DIGITS => DIGITS,
      KEPT   => SHOWN
    )
    port map (
      clk       => clk,
      rst       => rst,
      start     => start,
      operation => operation,
      addend    => addend,
      idle      => idle,
      leading   => leading,
      carry     => carry
    );

  exponent    <= unsigned(s_data(30 downto 23));
  significand <= s_data(23 downto 0) when s_integer = '1' else (or exponent) & s_data(22 downto 0);

  spell : process (clk) is

    procedure apply (wanted : decimal_operation_t) is
    begin
      operation <= wanted;
      start     <= '1';
    end procedure apply;

    procedure put (letter : ascii_t; following : state_t) is
    begin
      m_data  <= letter;
      m_valid <= '1';
      state   <= following;
    end procedure put;

    variable infinite : boolean;

  begin
    if rising_edge(clk) then
      start   <= '0';
      s_ready <= '0';

      if m_valid = '1' then
        m_valid <= not m_ready;
      elsif start = '1' or idle = '0' or s_ready = '1' then
        null;
      elsif carry /= 0 and (state = scaling or state = laying_out) then
        apply(grow);
        decade <= decade + 1;
      else
        case state is
          when waiting =>
            bit_index <= significand'high;
            decade    <= DIGITS - 1;
            place     <= 0;
            tens      <= 0;
            if s_valid = '1' then
              apply(clear);
              state <= signing;
            end if;

          when signing =>
            m_data  <= ascii('-');
            m_valid <= s_data(31) and not s_integer;
            twos    <= UNIT_EXPONENT when s_integer = '1' else 1 when exponent = 0 else to_integer(exponent);
            state   <= naming when s_integer = '0' and exponent = 255 else entering;

          when naming =>
            infinite := unsigned(s_data(22 downto 0)) = 0;
            place    <= place + 1;
            if place = 0 then
              m_data <= ascii('i') when infinite else ascii('n');
            elsif place = 1 then
              m_data <= ascii('n') when infinite else ascii('a');
            else
              m_data <= ascii('f') when infinite else ascii('n');
              state  <= ending;
            end if;
            m_valid <= '1';

          when entering =>
            apply(double);
            addend <= significand(bit_index);
            if bit_index /= 0 then
              bit_index <= bit_index - 1;
            elsif unsigned(significand) = 0 then
              put(numeral(0), ending);
            else
              state <= scaling;
            end if;

          when scaling =>
            addend <= '0';
            if twos > UNIT_EXPONENT then
              apply(double);
              twos <= twos - 1;
            elsif twos < UNIT_EXPONENT then
              apply(times_five);
              twos   <= twos + 1;
              decade <= decade - 1;
            else
              state <= aligning;
            end if;

          when aligning =>
            if leading = 0 then
              apply(times_ten);
              decade <= decade - 1;
            else
              state <= laying_out when s_integer = '1' else rounding;
            end if;

          when rounding =>
            apply(round);
            state <= laying_out;

          when laying_out =>
            if s_integer = '0' and (decade < SMALLEST_PLAIN or decade >= SHOWN) then
              scientific <= true;
              place      <= 0;
              first      <= 0;
              last       <= 1 - SHOWN;
            else
              scientific <= false;
              place      <= 0 when decade < 0 else decade;
              first      <= decade;
              last       <= 0 when s_integer = '1' else decade + 1 - SHOWN;
            end if;
            state <= fetching_digit;

          -- Times ten pushes the top digit out, into `carry`. Until then `carry` is 0, as leading zeros need.
          when fetching_digit =>
            if place <= first then
              apply(times_ten);
            end if;
            state <= writing_digit;

          when writing_digit =>
            place <= place - 1;
            if place = 0 and last /= 0 then
              put(numeral(carry), writing_point);
            elsif place /= last then
              put(numeral(carry), fetching_digit);
            elsif scientific then
              put(numeral(carry), writing_e);
            else
              put(numeral(carry), ending);
            end if;

          when writing_point =>
            put(ascii('.'), fetching_digit);

          when writing_e =>
            put(ascii('e'), writing_e_sign);

          when writing_e_sign =>
            if decade < 0 then
              put(ascii('-'), writing_tens);
              decade <= -decade;
            else
              put(ascii('+'), writing_tens);
            end if;

          when writing_tens =>
            if decade >= 10 then
              decade <= decade - 10;
              tens   <= tens + 1;
            else
              put(numeral(tens), writing_ones);
            end if;

          when writing_ones =>
            put(numeral(decade), ending);

          when ending =>
            s_ready <= '1';
            state   <= waiting;
        end case;
      end if;

      if rst = '1' then
        state   <= waiting;
        start   <= '0';
        s_ready <= '0';
        m_valid <= '0';
      end if;
    end if;
  end process spell;

end architecture rtl;
