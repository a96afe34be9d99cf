"""Area and clock of a design, from Yosys and nextpnr."""
