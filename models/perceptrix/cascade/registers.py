"""The registers of a reloadable serial cascade. The benches hold px_cascade_registers to this map."""

from enum import IntFlag

from perceptrix.register_map import RegisterMap

ADDRESS_BITS = 6
IDENTITY = 0x50584301


class Register(RegisterMap):
    ID = 0x00, "read", f'0x{IDENTITY:08X}: "PXC", version 1'
    INPUTS = 0x04, "read", "The number of inputs"
    NEURONS = 0x08, "read", "The number of neurons"
    WIDTHS = 0x0C, "read", "The bits of an input (7:0), a weight (15:8) and a bias (23:16)"
    STATUS = 0x10, "read, write", "Bit 0: paused. Bit 1: framing error; write 1 to clear it"
    PAUSE = 0x14, "read, write", "Bit 0: finish the samples that have begun, and take no other"
    NEURON = 0x18, "read, write", "The neuron that `WEIGHT` and `BIAS` reach, from 0"
    INPUT = 0x1C, "read, write", "The input that `WEIGHT` reaches, from 0"
    WEIGHT = 0x20, "read, write while paused", "That weight, in two's complement"
    BIAS = 0x24, "read, write while paused", "That bias"
    HIGH = (
        0x28,
        "read, write",
        "Bits 63:32 of a weight or bias: write it first, read it after. Always 0 if none is that wide",
    )


class Status(IntFlag):
    PAUSED = 1
    FRAMING_ERROR = 2
