-- The threshold neurons: neuron n fires when input SOURCES(n) is greater than THRESHOLDS(n). If PARTNERS
-- names a second input, it fires when the first is the greater, in the bits above the threshold's ones.
--
-- A beat holds LANES inputs side by side, the lowest first. Each neuron looks at its input while `listen` is
-- high for that input's beat, and keeps what it saw. So only the earlier input of a pair is ever stored.
-- Input bits under a threshold's trailing ones cannot change the answer, and cost nothing.
--
-- The latency is NEURON_LATENCY.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

library work;
  use work.px_forest_pkg.all;

entity px_forest_neurons is
  generic (
    INPUT_BITS    : positive;
    SIGNED_INPUTS : boolean;
    LANES         : positive;
    BEATS         : positive;
    SOURCES       : integer_vector;
    THRESHOLDS    : integer_vector;
    PARTNERS      : integer_vector
  );
  port (
    clk    : in    std_logic;
    listen : in    std_logic_vector(BEATS - 1 downto 0);
    beat   : in    std_logic_vector(LANES * INPUT_BITS - 1 downto 0);
    raise  : in    std_logic_vector(SOURCES'length - 1 downto 0) := (others => '0'); -- These two overrule
    lower  : in    std_logic_vector(SOURCES'length - 1 downto 0) := (others => '0'); -- the inputs.
    fired  : out   std_logic_vector(SOURCES'length - 1 downto 0)
  );
end entity px_forest_neurons;

architecture rtl of px_forest_neurons is

  subtype input_t is std_logic_vector(INPUT_BITS - 1 downto 0);

  -- With its sign bit turned over, a signed number is unsigned and greater by this much.
  constant SIGN_OFFSET : natural := boolean'pos(SIGNED_INPUTS) * 2 ** (INPUT_BITS - 1);

  function trailing_ones (value : natural) return natural is
  begin
    if value mod 2 = 0 then
      return 0;
    end if;
    return 1 + trailing_ones(value / 2);
  end function trailing_ones;

  function ordered (fields : std_logic_vector; input : natural) return input_t is
    constant LOW     : natural := (input mod LANES) * INPUT_BITS;
    variable reading : input_t := fields(LOW + INPUT_BITS - 1 downto LOW);
  begin
    if SIGNED_INPUTS then
      reading(reading'high) := not reading(reading'high);
    end if;
    return reading;
  end function ordered;

  -- From the low bits up: a 0 in the threshold lets the input win there, and a 1 must be matched.
  function above (reading : input_t; threshold : natural) return std_logic is
    variable result : std_logic := '0';
  begin
    for i in trailing_ones(threshold) to INPUT_BITS - 1 loop
      if threshold / 2 ** i mod 2 = 0 then
        result := reading(i) or result;
      else
        result := reading(i) and result;
      end if;
    end loop;
    return result;
  end function above;

  function partner_of (neuron : natural) return integer is
  begin
    if PARTNERS'length = 0 then
      return ALONE;
    end if;
    return PARTNERS(neuron);
  end function partner_of;

begin

  each_neuron : for n in SOURCES'range generate
    constant SOURCE    : natural := SOURCES(n);
    constant PARTNER   : integer := partner_of(n);
    constant LAST_BEAT : natural := maximum(SOURCE, PARTNER) / LANES;

    signal fires : std_logic;
  begin

    compare : if PARTNER = ALONE generate

      with_constant : process (clk) is
      begin
        if rising_edge(clk) then
          if lower(n) = '1' then
            fires <= '0';
          elsif listen(LAST_BEAT) = '1' then
            fires <= above(ordered(beat, SOURCE), THRESHOLDS(n) + SIGN_OFFSET) or raise(n);
          end if;
        end if;
      end process with_constant;

    else generate
      constant FIRST   : natural := minimum(SOURCE, PARTNER);
      constant IGNORED : natural := trailing_ones(THRESHOLDS(n));

      signal earlier : input_t;
    begin

      with_partner : process (clk) is
        variable own   : input_t;
        variable other : input_t;
      begin
        if rising_edge(clk) then
          if listen(FIRST / LANES) = '1' then
            earlier <= ordered(beat, FIRST);
          end if;

          if lower(n) = '1' then
            fires <= '0';
          elsif listen(LAST_BEAT) = '1' then
            own   := ordered(beat, SOURCE) when SOURCE / LANES = LAST_BEAT else earlier;
            other := ordered(beat, PARTNER) when PARTNER / LANES = LAST_BEAT else earlier;
            fires <= exceeds(unsigned(own(own'high downto IGNORED)), unsigned(other(own'high downto IGNORED)))
                     or raise(n);
          end if;
        end if;
      end process with_partner;

    end generate compare;

    fired(n) <= fires;

  end generate each_neuron;

end architecture rtl;
