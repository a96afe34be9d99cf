-- a * b in IEEE 754 binary32: round to nearest even, with subnormals.
-- It takes new operands on every clock; the result follows FP32_MUL_LATENCY clocks later.
--
-- Subnormal operands are not normalized first: px_fp32_round normalizes their product instead. A product
-- that has to move right enters it 32 places too low, so that one left shifter serves both ways.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

library work;
  use work.px_fp32_pkg.all;

entity px_fp32_mul is
  generic (
    FEWER_MULTIPLIERS : boolean := false -- The smallest of the four partial products is made of LUTs.
  );
  port (
    clk    : in    std_logic;
    a      : in    fp32_t;
    b      : in    fp32_t;
    result : out   fp32_t
  );
end entity px_fp32_mul;

architecture rtl of px_fp32_mul is

  -- Each partial product fits a 16x16 multiplier, and a VHDL integer, which simulates several times faster.
  constant A_SPLIT : positive := 15;
  constant B_SPLIT : positive := 16;
  constant A_REST  : positive := significand_t'length - A_SPLIT;
  constant B_REST  : positive := significand_t'length - B_SPLIT;

  constant PRODUCT_BITS : positive := 2 * significand_t'length;
  constant SUMMED_BITS  : positive := PRODUCT_BITS - A_SPLIT; -- Those below come straight from a multiplier.
  constant LOWERED      : positive := 32;

  type unpack_t is record
    sign      : std_logic;
    exponents : unsigned(8 downto 0); -- Their sum, plus 1
    special   : std_logic;
    nan       : std_logic;
    a_low     : natural range 0 to 2 ** A_SPLIT - 1;
    a_high    : natural range 0 to 2 ** A_REST - 1;
    b_low     : natural range 0 to 2 ** B_SPLIT - 1;
    b_high    : natural range 0 to 2 ** B_REST - 1;
  end record unpack_t;

  type multiply_t is record
    sign     : std_logic;
    exponent : unsigned(9 downto 0); -- Two's complement
    special  : std_logic;
    nan      : std_logic;
  end record multiply_t;

  type sum_t is record
    sign     : std_logic;
    exponent : exponent_t;
    special  : std_logic;
    nan      : std_logic;
    product  : unsigned(LOWERED + SUMMED_BITS downto 0);
  end record sum_t;

  -- With no "*", which synthesis would give to a hard multiplier
  function shifted_and_added (x : natural; y : natural) return natural is
    constant X_BITS : unsigned(A_REST + B_REST - 1 downto 0) := to_unsigned(x, A_REST + B_REST);
    constant Y_BITS : unsigned(B_REST - 1 downto 0)          := to_unsigned(y, B_REST);
    variable total  : unsigned(X_BITS'range)                 := (others => '0');
  begin
    for place in Y_BITS'reverse_range loop
      total := total + (shift_left(X_BITS, place) and (X_BITS'range => Y_BITS(place)));
    end loop;
    return to_integer(total);
  end function shifted_and_added;

  signal unpacked   : unpack_t;
  signal multiplied : multiply_t;
  signal summed     : sum_t;

  -- In no record: Yosys moves these into the iCE40's multipliers, and would drop the other fields.
  signal low_low   : natural;
  signal high_low  : natural range 0 to 2 ** (A_REST + B_SPLIT) - 1;
  signal low_high  : natural range 0 to 2 ** (A_SPLIT + B_REST) - 1;
  signal high_high : natural range 0 to 2 ** (A_REST + B_REST) - 1;

begin

  -- Hard multipliers need a register directly on both sides.
  unpack : process (clk) is
    variable a_bits : significand_t;
    variable b_bits : significand_t;
  begin
    if rising_edge(clk) then
      a_bits := to_01(significand_of(a));
      b_bits := to_01(significand_of(b));

      unpacked.sign      <= a(FP32_SIGN_BIT) xor b(FP32_SIGN_BIT);
      unpacked.exponents <= ('0' & exponent_of(a)) + exponent_of(b) + '1';
      unpacked.special   <= is_special(a) or is_special(b);
      unpacked.nan       <= is_nan(a) or is_nan(b) or
                            (is_special(a) and is_zero(b)) or (is_zero(a) and is_special(b));
      unpacked.a_low     <= to_integer(a_bits(A_SPLIT - 1 downto 0));
      unpacked.a_high    <= to_integer(a_bits(a_bits'high downto A_SPLIT));
      unpacked.b_low     <= to_integer(b_bits(B_SPLIT - 1 downto 0));
      unpacked.b_high    <= to_integer(b_bits(b_bits'high downto B_SPLIT));
    end if;
  end process unpack;

  multiply : process (clk) is
    alias top : unsigned(1 downto 0) is unpacked.exponents(8 downto 7);
  begin
    if rising_edge(clk) then
      -- Taking off FP32_BIAS + 1 changes only the top bits, which is too little for a carry chain.
      multiplied.exponent <= (nor top) & (top(1) xnor top(0)) & (not top(0)) & unpacked.exponents(6 downto 0);
      multiplied.sign     <= unpacked.sign;
      multiplied.special  <= unpacked.special;
      multiplied.nan      <= unpacked.nan;
      low_low             <= unpacked.a_low * unpacked.b_low;
      high_low            <= unpacked.a_high * unpacked.b_low;
      low_high            <= unpacked.a_low * unpacked.b_high;
      if FEWER_MULTIPLIERS then
        high_high <= shifted_and_added(unpacked.a_high, unpacked.b_high);
      else
        high_high <= unpacked.a_high * unpacked.b_high;
      end if;
    end if;
  end process multiply;

  -- No adder takes two bare products: on iCE40, Yosys would move one register into both multipliers.
  sum : process (clk) is
    alias    negative is multiplied.exponent(9);
    variable product  : unsigned(PRODUCT_BITS - 1 downto 0);
    alias    middle   is product(product'high - B_REST downto A_SPLIT);
    alias    upper    is product(product'high downto B_SPLIT);
    variable partial  : unsigned(middle'length downto 0);
  begin
    if rising_edge(clk) then
      product := to_unsigned(high_high, A_REST + B_REST) & to_unsigned(low_low, A_SPLIT + B_SPLIT);
      partial := ('0' & middle) + high_low;
      middle  := partial(middle'length - 1 downto 0);
      upper   := upper + (partial(partial'high) & to_unsigned(low_high, significand_t'length));

      summed.sign     <= multiplied.sign;
      summed.nan      <= multiplied.nan;
      summed.special  <= multiplied.special or
                         (not negative and (multiplied.exponent(8) or (and multiplied.exponent(7 downto 0))));
      summed.exponent <= multiplied.exponent(7 downto 0);
      summed.product  <= product & to_unsigned(0, summed.product'length - PRODUCT_BITS);
      if negative = '1' then
        summed.exponent(7 downto 5) <= "000";
        summed.product              <= to_unsigned(0, LOWERED) & product(product'high downto A_SPLIT) &
                                       (or product(A_SPLIT - 1 downto 0));
        -- Further right than that, any shift below 8 will do: the product then rounds to zero, as it should.
        if (and multiplied.exponent(7 downto 5)) = '0' then
          summed.exponent(4 downto 3) <= "00";
        end if;
      end if;
    end if;
  end process sum;

  normalize_and_round : entity work.px_fp32_round
    generic map (
      WIDTH => summed.product'length
    )
    port map (
      clk       => clk,
      sign      => summed.sign,
      exponent  => summed.exponent,
      magnitude => summed.product,
      special   => summed.special,
      nan       => summed.nan,
      result    => result
    );

end architecture rtl;
