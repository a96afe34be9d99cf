"""An exported core as its ports show it: all that an export, a host or a bench must know of a kind."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from perceptrix.export.core import Options, Port
from perceptrix.model import Model
from perceptrix.table.encoding import Features

# A row for each sample or result: binary32 values, or integers of which only a field's own low bits count
type Fields = NDArray[Any]

VECTORS_FILE = "vectors.csv"


class Layout(NamedTuple):
    """The fields of a sample that is only answered, and of a result: the columns of vectors.csv.

    A beat holds as many whole fields as fit in TDATA, the first in the lowest bits. Zeros fill the rest.
    """

    inputs: int
    input_bits: int
    outputs: int
    output_bits: int
    least_input: int = 0


class Registers(Protocol):
    """A core's AXI4-Lite port, by byte addresses."""

    def read(self, address: int, count: int = 1) -> NDArray[np.uint32]:
        """The words that one address gives when it is read `count` times."""

    def write(self, address: int, *words: int) -> None:
        """Write each of the words to one address."""


@dataclass(eq=False)
class Streams(ABC):
    """`model` is the golden model of what the core holds."""

    Settings: ClassVar[type]  # A TypedDict, which says what export.json must hold
    output_name: ClassVar[str] = "output"  # In vectors.csv

    model: Model

    @classmethod
    @abstractmethod
    def plan(cls, model: Model, options: Options) -> Self:
        """The core that these options give."""

    @classmethod
    @abstractmethod
    def from_settings(cls, model: Model, settings: dict[str, Any]) -> Self: ...

    @abstractmethod
    def settings(self, name: str) -> dict[str, Any]:
        """For export.json."""

    @property
    @abstractmethod
    def ports(self) -> list[Port]: ...

    @property
    @abstractmethod
    def layout(self) -> Layout: ...

    @property
    def learns(self) -> bool:
        return False

    def samples(self, features: Features) -> Fields:
        """What goes on the input stream, with TUSER at 0, for these rows to be answered."""
        return self.model.core_inputs(features)

    @abstractmethod
    def results(self, samples: Fields) -> Fields:
        """What the core must give for them."""

    def answers(self, results: Fields) -> NDArray[Any]:
        """What `Kind.classify`, or for quantities `Kind.estimate`, would give. The fields are unsigned."""
        return results[:, -1]

    # Only for a core that learns

    def training_samples(self, features: Features, targets: NDArray[Any]) -> tuple[Fields, NDArray[np.int64]]:
        """The samples that teach the targets of `read_examples`, and the TUSER of each sample's beats."""
        raise NotImplementedError

    def learn(self, samples: Fields, users: NDArray[np.int64]) -> Fields:
        """The results of training samples, in the usual layout. `model` becomes what the core then holds."""
        raise NotImplementedError

    def read_model(self, registers: Registers) -> Model:
        """`model`, with all that learning changes as the core holds it."""
        raise NotImplementedError

    def wrapped(self, words: NDArray[np.int64]) -> Fields:
        """The samples that have these bits: signed, unsigned or binary32, as the core reads them."""
        fields = (words - self.layout.least_input) % (1 << self.layout.input_bits) + self.layout.least_input
        return fields.astype(np.uint32).view(np.float32) if self.model.core.binary32 else fields

    def vectors(self, samples: Fields) -> str:
        """Samples and their results, in the form of vectors.csv."""
        classes = ["class"] * (self.model.labels is not None)
        header = [f"input_{i}" for i in range(self.layout.inputs)]
        header += [f"{self.output_name}_{i}" for i in range(self.layout.outputs - len(classes))] + classes
        rows = np.hstack([integers(samples), integers(self.results(samples))]).tolist()
        spell = "0x{:08X}".format if self.model.core.binary32 else str
        return "".join(",".join(line) + "\n" for line in [header, *(map(spell, row) for row in rows)])


def integers(fields: Fields) -> NDArray[np.int64]:
    """With each binary32 value as its bits."""
    return (fields.view(np.uint32) if fields.dtype == np.float32 else fields).astype(np.int64, copy=False)
