"""Online training speed of the golden MLP, against scikit-learn's MLPClassifier with a batch of one."""

import time
from collections.abc import Callable, Iterator

import numpy as np
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from benchmarks.hardware import Figure, Row
from perceptrix.mlp.backprop import run
from perceptrix.mlp.network import random_network

SHAPES = {(35, 10, 10): (5000, 100), (784, 98, 64, 10): (500, 0)}  # The rows of a pass, and the target
RATE = 0.125


def _least_cpu_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def seconds_per_sample(sizes: tuple[int, ...], rows: int) -> tuple[float, float]:
    """Ours and scikit-learn's, on one core: sigmoid hidden layers, plain SGD, the same binary32 rows."""
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(rows, sizes[0])).astype(np.float32), np.arange(rows) % sizes[-1]
    targets = np.eye(sizes[-1], dtype=np.float32)[y]
    network = random_network(sizes, rng, learning_rate=RATE)
    peer = MLPClassifier(
        sizes[1:-1],
        "logistic",
        solver="sgd",
        batch_size=1,
        momentum=0,
        learning_rate_init=RATE,
        shuffle=False,
    )
    with threadpool_limits(1):
        ours = _least_cpu_seconds(lambda: run(network, x, targets))
        theirs = _least_cpu_seconds(lambda: peer.partial_fit(x, y, classes=range(sizes[-1])))
    return ours / rows, theirs / rows


def rows() -> Iterator[Row]:
    for sizes, (samples, target) in SHAPES.items():
        ours, theirs = seconds_per_sample(sizes, samples)
        yield Row(
            f"The golden MLP, one sample at a time, on {'-'.join(map(str, sizes))}",
            [Figure("times scikit-learn's speed", theirs / ours, at_least=target), Figure("us", ours * 1e6)],
            peer=f"MLPClassifier(batch_size=1): {theirs * 1e6:.0f} us",
        )
