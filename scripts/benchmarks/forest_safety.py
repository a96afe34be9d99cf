"""What one wrong label, and a run of one class, cost a forest that learns. Exits 1 if either costs too much.

Each forest learns 70% of a table, and is judged on the rest.
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import train_test_split

from benchmarks import markdown
from benchmarks.public_tables import read_public
from perceptrix.dataset import Dataset, read_dataset
from perceptrix.forest.estimator import MuxForestClassifier
from perceptrix.forest.online import replay

TABLES = ("iris.csv", "pima-indians-diabetes.csv", "ionosphere.csv", "winequality-red.csv")
LARGE_TABLES = ("satimage", "letter", "gas", "electricity")
DRAWS, RUN, SAMPLE_POINTS, RUN_POINTS = 200, 50, 2, 5


def costs(table: Dataset) -> tuple[float, float, float, float]:
    """In points: the accuracy, the most that a sample costs, and a run, and what one test row is worth."""
    x, new_x, y, new_y = train_test_split(
        table.features, table.targets, test_size=0.3, random_state=0, stratify=table.targets
    )
    fitted = MuxForestClassifier(2000, "xilinx", learn_on_chip=True).fit(x, y)
    network, known, unseen = fitted.network_, fitted.quantiser_(x), fitted.quantiser_(new_x)
    rng, before = np.random.default_rng(1), 100 * fitted.score(new_x, new_y)

    def cost(rows: NDArray, labels: NDArray) -> float:
        return before - 100 * np.mean(replay(network, rows, labels)[1].classify(unseen) == new_y)

    anywhere = rng.integers(network.least_input, network.greatest_input, (DRAWS, network.n_inputs))
    rows = np.vstack([rng.choice(known, DRAWS), anywhere])
    sample = max(cost(row[None], rng.integers(network.n_outputs, size=1)) for row in rows)
    run = max(cost(rng.choice(known[y == k], RUN), np.full(RUN, k)) for k in np.unique(y).repeat(5))
    return before, sample, run, 100 / len(new_y)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    found = {name: costs(read_public(folder, name)) for name in TABLES}
    found |= {name: costs(read_dataset(folder / f"benchmarks/{name}-train.csv.gz")) for name in LARGE_TABLES}
    markdown.table(
        "A forest within 2,000 Xilinx LUTs, and its worst losses in points.",
        ["Table", "% right", "One wrong label", f"A run of {RUN}", "One row"],
        [[name, *(f"{value:.1f}" for value in values)] for name, values in found.items()],
    )
    sys.exit(
        any(one > max(SAMPLE_POINTS, 1.01 * row) or run > RUN_POINTS for _, one, run, row in found.values())
    )
