"""Why learn on the chip: a sensor drifts, a frozen network decays, and a core that keeps learning recovers.

A simulated colour sensor sorts four kinds of fruit. Then its lamp ages, so that blue fades, and dust
scatters red light into it. One fruit in ten is checked further down the line, which gives it a label.
Both runs are on the core's netlist, and each result is compared with the golden model.

    python examples/drift.py [PLOT.png]
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from perceptrix import OnlineMLPClassifier
from perceptrix.mlp.network import MlpNetwork
from perceptrix_verif import Bench, simulate
from perceptrix_verif.mlp.driver import CheckedMlp, core_design

COLOURS = np.array([[620, 260, 200], [700, 420, 180], [680, 600, 260], [460, 560, 300]])  # Red, green, blue
SAMPLES = 12_000
DRIFT = (3000, 4000)  # The samples at which it starts and ends
LABELLED = 10  # One sample in so many
LEARNING_RATE = 0.125
WINDOW = 250


def readings(wear: NDArray, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    """One fruit for each degree of wear, from 0 to 1: the converter's counts, and the fruit's kind."""
    kinds = rng.integers(len(COLOURS), size=len(wear))
    light = COLOURS[kinds] * rng.normal(1, 0.04, (len(wear), 1)) + rng.normal(0, 25, (len(wear), 3))
    return np.round(light * (1 - np.outer(wear, [0.05, 0.3, 0.4])) + np.outer(wear, [90, 10, 0])), kinds


def sort_on_chip(network: MlpNetwork, counts: NDArray, kinds: NDArray, learn: NDArray) -> NDArray:
    """Whether the core named each fruit rightly. It answers a labelled one before it learns from it."""

    async def scenario(bench: Bench) -> NDArray:
        core = CheckedMlp(bench)
        await core.load(network)
        results = await core.run(counts, np.eye(len(COLOURS))[kinds], learn)
        await core.check_network()
        return results.rows()[:, -1] == kinds

    return simulate(core_design(network.sizes, lanes=2), scenario, netlist=True)


def draw(accuracies: dict[str, NDArray], path: Path) -> None:
    figure = Figure(figsize=(8, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.axvspan(*DRIFT, color="0.92", label="The sensor drifts")
    for name, accuracy in accuracies.items():
        axes.plot(np.arange(WINDOW // 2, SAMPLES, WINDOW), 100 * accuracy, label=name)
    axes.set(xlabel="Fruit sorted", ylabel="Sorted rightly, %", xlim=(0, SAMPLES), ylim=(0, 102))
    axes.legend(loc="lower left")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=90)


def main(plot: Path) -> dict[str, NDArray]:
    rng = np.random.default_rng(0)
    factory = OnlineMLPClassifier((8,), random_state=0).fit(*readings(np.zeros(400), rng))
    network = factory.network_
    network.learning_rate = LEARNING_RATE

    counts, kinds = readings(np.interp(np.arange(SAMPLES), DRIFT, [0, 1]), rng)
    runs = {
        "Frozen": np.zeros(SAMPLES, bool),
        f"Learning from 1 in {LABELLED}": np.arange(SAMPLES) % LABELLED == 0,
    }
    accuracies = {}
    for name, learn in runs.items():
        accuracy = sort_on_chip(network, counts, kinds, learn).reshape(-1, WINDOW).mean(axis=1)
        before, after = accuracy[: DRIFT[0] // WINDOW].mean(), accuracy[-DRIFT[0] // WINDOW :].mean()
        print(f"{name}: {before:.1%} right before the drift, and {after:.1%} at the end")
        accuracies[name] = accuracy
    draw(accuracies, plot)
    print(f"The plot is in {plot}")
    return accuracies


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "build/drift.png"))
