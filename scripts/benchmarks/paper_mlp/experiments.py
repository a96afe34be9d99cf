"""Table I of Rezvani et al., and the runs on the paper's ten digits that are set beside it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptrix.mlp.backprop import answer, run
from perceptrix.mlp.digits import digits
from perceptrix.mlp.network import Floats, Loss, MlpNetwork, random_network

SEEDS = range(11)
RATES = {Loss.SQUARED_ERROR: 2.0, Loss.CROSS_ENTROPY: 0.5}  # The paper gives none.
INPUTS, TARGETS = digits()


@dataclass(frozen=True)
class PaperRow:
    hidden: tuple[int, ...]
    iterations: int
    error: float  # In %

    @property
    def sizes(self) -> tuple[int, ...]:
        return (INPUTS.shape[1], *self.hidden, TARGETS.shape[1])

    @property
    def name(self) -> str:
        return "-".join(map(str, self.sizes))


TABLE_ONE = (
    PaperRow((), 200, 5),
    PaperRow((), 500, 3),
    PaperRow((5,), 500, 8),
    PaperRow((5,), 1000, 5),
    PaperRow((10,), 500, 5),
    PaperRow((10,), 1000, 3),
    PaperRow((10, 10), 500, 5),
    PaperRow((10, 10), 1000, 3),
    PaperRow((5, 5), 1000, 7),
    PaperRow((5, 5), 2000, 4),
)
FIGURES_5_TO_14 = TABLE_ONE[5]
FIGURES_15_TO_19 = PaperRow((), 100, 8)


@dataclass(frozen=True)
class Experiment:
    row: PaperRow
    loss: Loss
    settings: dict[str, Any] = field(default_factory=dict)  # Further fields of the network

    def start(self, seed: int) -> MlpNetwork:
        settings = {"learning_rate": RATES[self.loss], "samples_per_iteration": len(INPUTS), **self.settings}
        return random_network(self.row.sizes, seed, loss=self.loss, **settings)

    def samples(self) -> tuple[Floats, Floats]:
        """The digits in order, once for each iteration."""
        return np.tile(INPUTS, (self.row.iterations, 1)), np.tile(TARGETS, (self.row.iterations, 1))

    def trained(self, seed: int) -> MlpNetwork:
        network = self.start(seed)
        run(network, *self.samples())
        return network

    def errors(self) -> NDArray[np.float64]:
        """The final error with each seed."""
        return np.array([largest_error(answer(self.trained(seed), INPUTS).values) for seed in SEEDS])

    def judged_seed(self) -> int:
        """Squared error is judged by its median seed, and cross-entropy by its worst."""
        return SEEDS[np.argsort(self.errors())[len(SEEDS) // 2 if self.loss == Loss.SQUARED_ERROR else -1]]

    def curve(self, seed: int) -> NDArray[np.float64]:
        """The error during each iteration."""
        outputs = run(self.start(seed), *self.samples()).values
        return np.array([largest_error(each) for each in outputs.reshape(-1, *TARGETS.shape)])

    @property
    def allowed_error(self) -> float:
        return self.row.error if self.loss == Loss.SQUARED_ERROR else self.row.error / 2


def largest_error(outputs: Floats) -> float:
    """The largest |target - output| over the ten digits, in %. The paper does not define its error."""
    return 100 * float(abs(outputs - TARGETS).max())


def noisy_digits(flips: int, copies: int) -> tuple[Floats, NDArray[np.int64]]:
    """Copies of each digit, each with this many different dots flipped, and their class numbers."""
    clean = np.tile(INPUTS, (copies, 1))
    flipped = np.random.default_rng(flips).random(clean.shape).argsort(axis=1) < flips
    return np.where(flipped, 1 - clean, clean), np.tile(np.arange(len(INPUTS)), copies)
