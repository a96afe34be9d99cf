-- a + b, or a - b, in IEEE 754 binary32: round to nearest even, with subnormals.
-- It takes new operands on every clock; the result follows FP32_ADD_LATENCY clocks later.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

library work;
  use work.px_fp32_pkg.all;

entity px_fp32_add is
  port (
    clk      : in    std_logic;
    a        : in    fp32_t;
    b        : in    fp32_t;
    subtract : in    std_logic := '0';
    result   : out   fp32_t
  );
end entity px_fp32_add;

architecture rtl of px_fp32_add is

  type compare_t is record
    a_sign      : std_logic;
    b_sign      : std_logic;
    a_exponent  : exponent_t;
    b_exponent  : exponent_t;
    a           : significand_t;
    b           : significand_t;
    b_is_larger : std_logic;
    difference  : exponent_t;
    special     : std_logic;
    two_special : std_logic;
  end record compare_t;

  -- What the larger operand settles for the result
  type outline_t is record
    sign     : std_logic;
    exponent : exponent_t;
    opposite : std_logic;
    special  : std_logic;
    nan      : std_logic;
  end record outline_t;

  type swap_t is record
    outline  : outline_t;
    larger   : significand_t;
    smaller  : significand_t;
    distance : unsigned(4 downto 0);
  end record swap_t;

  type align_t is record
    outline  : outline_t;
    larger   : significand_t;
    smaller  : unsigned(25 downto 0); -- With the guard and round bits
    sticky   : std_logic;
    one_more : std_logic;
  end record align_t;

  type add_t is record
    outline : outline_t;
    sum     : unsigned(27 downto 0); -- From the carry down to the sticky bit
  end record add_t;

  signal compared : compare_t;
  signal swapped  : swap_t;
  signal aligned  : align_t;
  signal added    : add_t;

begin

  compare : process (clk) is
    variable b_sign : std_logic;
    variable borrow : unsigned(32 downto 0);
  begin
    if rising_edge(clk) then
      b_sign := b(FP32_SIGN_BIT) xor subtract;
      -- Of equal magnitudes the positive one counts as larger, so that x - x is +0.
      borrow := unsigned('0' & a(30 downto 0) & b_sign) - unsigned('0' & b(30 downto 0) & '1');

      compared.a_sign      <= a(FP32_SIGN_BIT);
      compared.b_sign      <= b_sign;
      compared.a_exponent  <= exponent_of(a);
      compared.b_exponent  <= exponent_of(b);
      compared.a           <= significand_of(a);
      compared.b           <= significand_of(b);
      compared.b_is_larger <= borrow(borrow'high);
      compared.difference  <= exponent_of(a) - exponent_of(b);
      compared.special     <= is_special(a) or is_special(b);
      compared.two_special <= is_special(a) and is_special(b);
    end if;
  end process compare;

  swap : process (clk) is
    variable distance : exponent_t;
  begin
    if rising_edge(clk) then
      if compared.b_is_larger = '1' then
        swapped.outline.sign     <= compared.b_sign;
        swapped.outline.exponent <= compared.b_exponent;
        swapped.larger           <= compared.b;
        swapped.smaller          <= compared.a;
      else
        swapped.outline.sign     <= compared.a_sign;
        swapped.outline.exponent <= compared.a_exponent;
        swapped.larger           <= compared.a;
        swapped.smaller          <= compared.b;
      end if;

      -- The difference's magnitude: negating flips every bit above the lowest 1.
      distance := compared.difference;
      for i in 1 to distance'high loop
        distance(i) := distance(i) xor (compared.b_is_larger and (or compared.difference(i - 1 downto 0)));
      end loop;
      swapped.distance <= distance(4 downto 0);
      -- From 28 places on, all of the smaller operand ends up in the sticky bit.
      if (or distance(7 downto 5)) = '1' then
        swapped.distance(4 downto 2) <= "111";
      end if;

      swapped.outline.opposite <= compared.a_sign xor compared.b_sign;
      swapped.outline.special  <= compared.special;
      swapped.outline.nan      <= compared.two_special and (compared.a_sign xor compared.b_sign);
    end if;
  end process swap;

  align : process (clk) is
    variable smaller : unsigned(aligned.smaller'range);
    variable sticky  : std_logic;
  begin
    if rising_edge(clk) then
      smaller := swapped.smaller & "00";
      sticky  := '0';
      for i in 4 downto 1 loop
        if swapped.distance(i) = '1' then
          sticky  := sticky or (or smaller(2 ** i - 1 downto 0));
          smaller := shift_right(smaller, 2 ** i);
        end if;
      end loop;

      aligned.outline  <= swapped.outline;
      aligned.larger   <= swapped.larger;
      aligned.smaller  <= smaller;
      aligned.sticky   <= sticky;
      aligned.one_more <= swapped.distance(0);
      -- A NaN's magnitude is above all others, so it is always the larger operand.
      aligned.outline.nan <= swapped.outline.nan or
                             (swapped.outline.special and (or swapped.larger(fp32_fraction_bits)));
    end if;
  end process align;

  -- The last place of the alignment shares its LUTs with the negation.
  add : process (clk) is
    variable addend : unsigned(added.sum'range);
  begin
    if rising_edge(clk) then
      if aligned.one_more = '1' then
        addend := "00" & aligned.smaller(25 downto 1) & (aligned.smaller(0) or aligned.sticky);
      else
        addend := '0' & aligned.smaller & aligned.sticky;
      end if;
      if aligned.outline.opposite = '1' then
        addend := not addend;
      end if;
      added.outline <= aligned.outline;
      added.sum     <= ('0' & aligned.larger & "00" & aligned.outline.opposite) + addend;
    end if;
  end process add;

  normalize_and_round : entity work.px_fp32_round
    generic map (
      WIDTH => added.sum'length
    )
    port map (
      clk       => clk,
      sign      => added.outline.sign,
      exponent  => added.outline.exponent,
      magnitude => added.sum,
      special   => added.outline.special,
      nan       => added.outline.nan,
      result    => result
    );

end architecture rtl;
