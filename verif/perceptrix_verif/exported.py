"""How a kind of core is driven and checked. `verify` is written once against this.

Each of `perceptrix.kinds.KINDS` has a module `perceptrix_verif.KIND.verify`, whose `Exported` meets it.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from perceptrix.export.folder import IpFolder
from perceptrix.export.streams import Streams
from perceptrix.progress import Progress
from perceptrix.toolchain.design import Design
from perceptrix_verif.job import Scenario
from perceptrix_verif.runner import simulate
from perceptrix_verif.samples import Samples
from perceptrix_verif.stream import packets_of, results_of
from perceptrix_verif.verification import Verification


class Cost(NamedTuple):
    """Rough seconds on a simulator. They come from the core's size, so every machine chooses alike."""

    start: float
    sample: float


@dataclass(frozen=True)
class Simulation:
    """Call it as `simulate`, less the design. `seconds` may go to what a check does beyond its samples."""

    design: Design
    netlist: bool
    seconds: float
    seed: int
    progress: Progress

    def __call__(self, scenario: Scenario, *arguments: object) -> Any:
        self.progress("Compiling the netlist" if self.netlist else "Compiling", 0, None)
        return simulate(
            self.design, scenario, *arguments, netlist=self.netlist, seed=self.seed, progress=self.progress
        )


class ExportedCore[Core: Streams](ABC):
    """The core in an IP folder, with its golden model. A sample is a row of values, one for each input."""

    # The subclass's constructor sets these.
    on_ghdl: Cost
    on_netlist: Cost

    def __init__(self, folder: IpFolder) -> None:
        self.folder, self.core = folder, cast("Core", folder.core())
        self.model = self.core.model

    @staticmethod
    def open(directory: str | PathLike[str]) -> ExportedCore[Any]:
        folder = IpFolder.open(directory)
        return import_module(f"perceptrix_verif.{folder.kind}.verify").Exported(folder)

    def inputs(self, rows: ArrayLike) -> np.ndarray:
        """The packets that ask the core about a table's rows, which hold its input columns."""
        return packets_of(self.core, self.core.samples(self.model.encoding.encode(rows)))

    def results(self, rows: ArrayLike) -> np.ndarray:
        """The packets with which the core must answer those rows."""
        return results_of(self.core, self.core.samples(self.model.encoding.encode(rows)))

    def directed(self, size: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """About `size` samples that would tell this core from a slightly different one, in named groups."""
        return {}

    @abstractmethod
    def check(self, samples: Samples, simulation: Simulation) -> Verification:
        """Simulate the core on the samples, and judge it. An `AssertionError` counts as a failed check."""
