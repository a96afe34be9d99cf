"""Waves for a person to read: an FST file, and a prepared GTKWave view of it."""
