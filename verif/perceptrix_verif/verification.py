"""What `verify` found, for either kind of network."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Verification:
    samples: int
    mismatches: int
    cycles_per_sample: float | None = None
    cycles_per_training_sample: float | None = None
    latency: int | None = None  # Clocks from a sample's last beat to its result
    first_difference: str | None = None
    stimulus: dict[str, int] = field(default_factory=dict)  # The samples by where they came from
    rows_left_out: int = 0  # Of the table, because GHDL would take too long

    # `verify` fills these in.
    netlist: bool = False
    seed: int = 0
    not_stored: str | None = None  # Why the folder could not take this result

    @property
    def passed(self) -> bool:
        """A run that checked nothing has not passed."""
        return self.samples > 0 and self.mismatches == 0 and self.first_difference is None


def spread(classes: np.ndarray, limit: int) -> np.ndarray:
    """Up to `limit` row numbers, in order: the classes take turns, each with rows from all over the table."""
    if len(classes) <= limit:
        return np.arange(len(classes))
    shuffled = np.random.default_rng(0).permutation(len(classes))
    by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
    turns = np.arange(len(classes)) - np.searchsorted(classes[by_class], classes[by_class])
    return np.sort(by_class[np.argsort(turns, kind="stable")[:limit]])
