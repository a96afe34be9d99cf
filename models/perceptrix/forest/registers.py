"""The registers of a forest that learns. The benches hold px_forest_host to this map."""

from perceptrix.register_map import RegisterMap

ADDRESS_BITS = 4
PAUSED = 2  # In PAUSE


class Register(RegisterMap):
    PAUSE = 0x0, "read, write", "Bit 0: take no new sample. Bit 1: paused. A write rewinds `ENTRY`"
    ENTRIES = 0x4, "read", "The number of entries"
    ENTRY = 0x8, "read, write while paused", "One entry, from 0 to 15. Each access moves on to the next"
