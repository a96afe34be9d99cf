"""The samples that `verify` sends to a core, and where each came from."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from perceptrix.errors import InputError
from perceptrix.export.streams import VECTORS_FILE, Streams
from perceptrix_verif.scoreboard import Score, compare
from perceptrix_verif.stream import Trace
from perceptrix_verif.verification import Verification

TABLE = "table rows"


@dataclass(frozen=True)
class Samples:
    groups: dict[str, np.ndarray]
    rows: np.ndarray = field(default_factory=lambda: np.arange(0))  # Their numbers, for the group TABLE

    @cached_property
    def values(self) -> np.ndarray:
        return np.vstack(list(self.groups.values()))

    def origin(self, sample: int) -> str:
        for name, group in self.groups.items():
            if sample < len(group):
                return f"row {self.rows[sample] + 1} of the table" if name == TABLE else f"the {name}"
            sample -= len(group)
        raise IndexError(sample)

    def verdict(self, trace: Trace, score: Score, cause: str = "") -> Verification:
        """What a run of these samples showed."""
        origin = "" if score.index is None else f"\n  from     {self.origin(score.index)}"
        return Verification(
            samples=len(self.values),
            mismatches=score.mismatches,
            cycles_per_sample=trace.cycles_per_sample,
            latency=trace.latency,
            first_difference=score.first and score.first + origin + cause,
            stimulus={name: len(group) for name, group in self.groups.items()},
        )


def spread(classes: np.ndarray, limit: int) -> np.ndarray:
    """Up to `limit` row numbers, in order: the classes take turns, each with rows from all over the table."""
    shuffled = np.random.default_rng(0).permutation(len(classes))
    by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
    turns = np.arange(len(classes)) - np.searchsorted(classes[by_class], classes[by_class])
    return np.sort(by_class[np.argsort(turns, kind="stable")[:limit]])


def stored_vectors(folder: Path, core: Streams) -> np.ndarray:
    """The export's sample vectors, whose answers must still be the model's."""
    path, (inputs, bits, *_) = folder / VECTORS_FILE, core.layout
    try:
        lines = [
            [int(cell, 0) for cell in line.split(",")] for line in path.read_text("utf-8-sig").split()[1:]
        ]
        if not lines:
            raise AssertionError(f"{path} holds no sample")
        words, stored = np.hsplit(np.array(lines, np.int64), [inputs])
        if not stored.size:
            raise ValueError
    except ValueError, OverflowError:
        raise InputError(f"{path} must have a header, then {inputs} inputs and their answer a line") from None
    if int(words.min()) < -(1 << bits - 1) or int(words.max()) >> bits > 0:
        raise InputError(f"{path} has a value that does not fit the core's {bits} bits")
    if len(lines) == 1:
        raise AssertionError(f"{path} holds only one sample")
    samples = core.wrapped(words)
    if (score := compare(stored, core.results(samples), "vector")).mismatches:
        raise AssertionError(f"{path} and the model disagree on {score.first}")
    return samples
