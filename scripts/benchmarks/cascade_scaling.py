"""The default learner's time and memory on 100,000 and 1,000,000 rows of 30 columns. Exits 1 on a miss."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks.markdown import table
from perceptrix.cascade.estimator import CascadeClassifier
from perceptrix.problems import Problem

ROWS, COLUMNS = 100_000, 30
MOST_SECONDS, MOST_GIGABYTES, MOST_GROWTH = 60, 2, 12


def clusters(n_rows: int, n_classes: int, seed: int) -> Problem:
    """Two overlapping Gaussian clusters for each class, so that no single neuron is enough."""
    centres = 0.6 * np.random.default_rng(0).normal(size=(2 * n_classes, COLUMNS))
    generator = np.random.default_rng(seed)
    cluster = generator.integers(len(centres), size=n_rows)
    rows = generator.normal(size=(n_rows, COLUMNS))
    for number, centre in enumerate(centres):
        rows[cluster == number] += centre
    return rows, cluster % n_classes


def measure(n_rows: int, n_classes: int) -> tuple[float, float, int, float]:
    """Processor seconds, the process's peak gigabytes with the table, neurons, and % right on new rows."""
    CascadeClassifier().fit(*clusters(100, n_classes, 1))  # Compiles, outside the timing
    problem = clusters(n_rows, n_classes, 1)
    start = time.process_time()
    fitted = CascadeClassifier().fit(*problem)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    return seconds, peak, fitted.n_neurons_, 100 * fitted.score(*clusters(ROWS, n_classes, 2))


def main() -> bool:
    rows, met = [], True
    for n_classes in (2, 10):
        # A process for each, so that each has its own peak.
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
            small, large = pool.map(measure, (ROWS, 10 * ROWS), (n_classes, n_classes))
        met &= small[0] <= MOST_SECONDS and small[1] <= MOST_GIGABYTES and large[0] <= MOST_GROWTH * small[0]
        for n_rows, (seconds, peak, neurons, right) in ((ROWS, small), (10 * ROWS, large)):
            growth = f"{seconds / small[0]:.1f}"
            rows.append(
                [f"{n_rows:,}", n_classes, f"{seconds:.1f}", growth, f"{peak:.2f}", neurons, f"{right:.1f}"]
            )
    table(
        f"Targets: {MOST_SECONDS} s and {MOST_GIGABYTES} GB for {ROWS:,} rows, and a ratio of {MOST_GROWTH}.",
        ["Rows", "Classes", "CPU s", "Ratio", "Peak GB", "Neurons", "% right"],
        rows,
    )
    return met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
