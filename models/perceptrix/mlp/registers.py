"""The MLP core's AXI4-Lite registers: the one definition behind the VHDL, the C header and the manual."""

from enum import IntFlag
from typing import NamedTuple

from perceptrix.register_map import RegisterMap

CORE_ID = int.from_bytes(b"PXML", "big")
CORE_VERSION = 1  # Changes when firmware for the last version would no longer work
CORE_REVISION = 2  # Changes when registers are added
ADDRESS_WIDTH = 8
DEEPEST = 32  # The hidden layers that the map has room for


class Register(RegisterMap):
    """Byte offsets. A guarded access waits for the sample in progress to finish."""

    ID = 0x00, "r", 'The letters "PXML"'
    VERSION = 0x04, "r", "The version of this map"
    LANES = 0x08, "r", "The generic LANES"
    MAX_INPUTS = 0x0C, "r", "The generic MAX_INPUTS"
    MAX_HIDDEN = 0x10, "r", "The generic MAX_HIDDEN"
    MAX_HIDDEN_LAYERS = 0x14, "r", "The generic MAX_HIDDEN_LAYERS"
    MAX_OUTPUTS = 0x18, "r", "The generic MAX_OUTPUTS"
    MAX_SAMPLES_PER_ITERATION = 0x1C, "r", "The generic MAX_SAMPLES_PER_ITERATION"
    STATUS = 0x20, "r", "The STATUS bits"
    CONTROL = 0x24, "rw", "The CONTROL bits"
    FLAGS = 0x28, "rw", "The sticky FLAG bits; writing a 1 clears one"
    ANSWERED = 0x2C, "r", "Samples answered since reset"
    LEARNED = 0x30, "r", "Samples learned from since reset"
    REJECTED = 0x34, "r", "Training samples rejected since reset"
    LIMITED = 0x38, "r", "Samples learned from with a shortened step since reset"
    RULE = 0x3C, "rw, guarded", "The RULE fields; 0 is the plain rule"
    MODE = 0x40, "rw, guarded", "The MODE fields"
    INPUTS = 0x44, "rw, guarded", "Inputs, from 1"
    OUTPUTS = 0x48, "rw, guarded", "Outputs, from 1"
    HIDDEN_LAYERS = 0x4C, "rw, guarded", "Hidden layers, from 0"
    LEARNING_RATE = 0x50, "rw, guarded", "The learning rate, binary32"
    DECAY = 0x54, "rw, guarded", "How fast the rate decays, binary32"
    ITERATION = 0x58, "rw, guarded", "Iterations finished, binary32"
    SAMPLES_PER_ITERATION = 0x5C, "rw, guarded", "Samples between steps of the decay; 0 keeps the rate fixed"
    POSITION = 0x60, "rw, guarded", "Samples learned in this iteration"
    REWIND = 0x64, "rw, guarded", "A write takes WEIGHT and SCALING to their first words. A read gives 2."
    PAIRED_WEIGHT = 0x68, "rw, guarded", "WEIGHT, for firmware on a 32-bit bus that has this offset"
    PAIRED_SCALING = 0x6C, "rw, guarded", "SCALING, likewise"
    WEIGHT = 0x70, "rw, guarded", "The next weight: by layer, then neuron, then input, with the bias last"
    SCALING = 0x78, "rw, guarded", "The next of (scale, shift) for each input, each target, each output"
    HIDDEN_SIZE = (
        0x80,
        "rw, guarded",
        "Neurons in the first hidden layer, from 1; the next follow 4 bytes apart",
    )


class Status(IntFlag):
    BUSY = 1
    ANSWERS_ONLY = 2


class Control(IntFlag):
    PAUSE = 1
    LEARN = 2
    BATCH = 4


class Flag(IntFlag):
    EARLY_LAST = 1
    LATE_LAST = 2
    NOT_FINITE = 4
    OVERFLOW = 8
    INTERRUPTED = 16
    REFUSED = 32


BIT_MEANINGS: list[tuple[Status | Control | Flag, str]] = [
    (Status.BUSY, "A sample is being received, answered or learned from"),
    (Status.ANSWERS_ONLY, "The core was built without learning"),
    (Control.PAUSE, "Start no new sample"),
    (Control.LEARN, "Learn from every sample, as if TUSER were 1"),
    (Control.BATCH, "A packet may hold many samples, and their results make one packet"),
    (Flag.EARLY_LAST, "A packet ended within a sample, which was dropped"),
    (Flag.LATE_LAST, "A packet was too long, and was dropped"),
    (Flag.NOT_FINITE, "A training sample held or led to a NaN or an infinity, and changed no weight"),
    (Flag.OVERFLOW, "An update stored a weight that is not finite"),
    (Flag.INTERRUPTED, "A reset cut an update short; reset does not clear this flag"),
    (Flag.REFUSED, "A register access was answered with SLVERR"),
]


class Field(NamedTuple):
    """Bits of a register."""

    name: str  # Also the attribute of MlpNetwork that it holds
    shift: int
    width: int
    meaning: str


FIELDS = {
    Register.MODE: (
        Field(
            "hidden_activation", 0, 3, "0 sigmoid, 1 the three-piece cubic sigmoid, 2 tanh, 3 ReLU, 4 linear"
        ),
        Field("output_activation", 4, 3, "Likewise"),
        Field("loss", 8, 1, "0 cross-entropy, 1 squared error"),
        Field("classifier", 9, 1, "1 ends each result with the class number"),
    ),
    Register.RULE: (
        Field(
            "value_limit", 0, 8, "Inputs and hidden outputs of 2^(n - 127) or more lower the rate; 0 for none"
        ),
        Field("error_limit", 8, 8, "Each output's error is cut to 2^(n - 127); 0 for none"),
        Field(
            "class_errors", 16, 1, "1 takes the errors from the class that was chosen, not from the outputs"
        ),
    ),
}
