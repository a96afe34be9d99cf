"""Runs of the whole test suite that judge the suite too: many seeds, line coverage and planted faults."""
