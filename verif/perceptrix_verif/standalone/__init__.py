"""The stand-alone system in simulation: EEPROMs to boot it from, and a terminal to read it on."""
