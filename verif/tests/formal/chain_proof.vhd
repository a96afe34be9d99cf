-- Eqs. 15 to 21: while each dual is its output's complement, the multiplexer chain is an XOR.

library ieee;
  use ieee.std_logic_1164.all;

entity chain_proof is
  generic (
    NEURONS : positive
  );
  port (
    z           : in    std_logic_vector(NEURONS - 1 downto 0);
    u_last      : in    std_logic;
    not_the_xor : out   std_logic
  );
end entity chain_proof;

architecture proof of chain_proof is

  signal z_dual : std_logic_vector(z'range);
  signal y      : std_logic;

begin

  z_dual      <= not z;
  not_the_xor <= y xor (xor z) xor u_last;

  chain : entity work.px_mux_chain
    generic map (
      NEURONS => NEURONS
    )
    port map (
      z      => z,
      z_dual => z_dual,
      u_last => u_last,
      y      => y
    );

end architecture proof;
