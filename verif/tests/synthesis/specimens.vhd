-- Designs whose area is known from their text.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

-- PRODUCTS multipliers, one block RAM, and an 8-bit counter to address it.

entity known is
  generic (
    PRODUCTS : positive := 1
  );
  port (
    clk     : in    std_logic;
    a       : in    unsigned(16 * PRODUCTS - 1 downto 0);
    b       : in    unsigned(15 downto 0);
    product : out   unsigned(32 * PRODUCTS - 1 downto 0);
    earlier : out   unsigned(15 downto 0)
  );
end entity known;

architecture rtl of known is

  type memory_t is array (0 to 255) of unsigned(15 downto 0);

  signal memory : memory_t;
  signal head   : unsigned(7 downto 0) := (others => '0');

begin

  multipliers : for i in 0 to PRODUCTS - 1 generate
    product(32 * i + 31 downto 32 * i) <= a(16 * i + 15 downto 16 * i) * b;
  end generate multipliers;

  delay : process (clk) is
  begin
    if rising_edge(clk) then
      head                     <= head + 1;
      memory(to_integer(head)) <= b;
      earlier                  <= memory(to_integer(head xor x"80"));
    end if;
  end process delay;

end architecture rtl;

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

-- A carry chain between the ports, with no clock.

entity chain is
  generic (
    WIDTH : positive
  );
  port (
    a   : in    unsigned(WIDTH - 1 downto 0);
    b   : in    unsigned(WIDTH - 1 downto 0);
    sum : out   unsigned(WIDTH - 1 downto 0)
  );
end entity chain;

architecture rtl of chain is

begin

  sum <= a + b;

end architecture rtl;

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

-- One register for a product and a flag. For iCE40, Yosys 0.71 drops the flag.

entity shared_register is
  port (
    clk    : in    std_logic;
    a      : in    unsigned(15 downto 0);
    b      : in    unsigned(15 downto 0);
    result : out   unsigned(32 downto 0)
  );
end entity shared_register;

architecture rtl of shared_register is

begin

  result <= (a * b) & (a(0) xor b(0)) when rising_edge(clk);

end architecture rtl;
