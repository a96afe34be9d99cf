"""The paper's problems, its figures, and what the two learners make of them."""

import time
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from perceptrix import problems
from perceptrix.cascade.estimator import CascadeClassifier
from perceptrix.errors import ToolError
from perceptrix.problems import Problem

FIRST_SEED = 1_000_000  # The learners were tuned on functions with seeds below 10,000.
NOISY_COPIES = 100


@dataclass(frozen=True)
class Task:
    """`real` and `discrete` are the paper's mean sizes, and `target` is ours for the exact learner."""

    kind: str
    n: int
    runs: int
    target: float
    real: float | None = None
    discrete: float | None = None
    carve: float | None = None
    generalisation: float | None = None

    @property
    def name(self) -> str:
        return {"random": f"Random Boolean, n={self.n}", "parity": f"Parity {self.n}"}.get(
            self.kind, "Two spirals"
        )

    @property
    def discrete_format(self) -> str:
        return "q4.12" if self.kind == "spirals" else "int16"

    def problem(self, run: int) -> Problem:
        if self.kind == "random":
            return problems.random_boolean(self.n, FIRST_SEED + run)
        return problems.parity(self.n) if self.kind == "parity" else problems.two_spirals()


# Tables 6, 7 and 8, and sections 4.1, 4.3 and 4.4
RANDOM = (
    Task("random", 4, 100, 2.25, 2.44, 2.60, 2.40, 86.25),
    Task("random", 5, 100, 3.0, 4.44, 4.60, None, 80.00),
    Task("random", 6, 100, 4.0, 8.40, 8.70, 5.88, 78.13),
    Task("random", 7, 10, 5.3, 19.33, 19.80, None, 77.34),
    Task("random", 8, 10, 8.0, 35.75, 42.87, 16.23, 72.15),
)
LARGE = Task("random", 10, 10, 24)
SPIRALS = Task("spirals", 2, 8, 18, 57.37, 60.17, None, 67.01)
PARITY = tuple(
    Task("parity", n, 2, n, n if n <= 8 else None, n if 4 <= n <= 6 else None) for n in range(2, 11)
)


@dataclass(frozen=True)
class Fits:
    task: Task
    estimators: list[CascadeClassifier]
    seconds: float  # Of processor time, for each fit

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.array([fitted.n_neurons_ for fitted in self.estimators])

    @property
    def weight_bits(self) -> int:
        return max(int(np.abs(fitted.network_.weights).max()).bit_length() + 1 for fitted in self.estimators)

    def right_under_noise(self, reach: float) -> float:
        """% right of the training points, each moved by uniform noise of +-reach in each input."""
        generator, scores = np.random.default_rng(0), []
        for run, fitted in enumerate(self.estimators):
            points, labels = (np.repeat(part, NOISY_COPIES, axis=0) for part in self.task.problem(run))
            moved = points + generator.uniform(-reach, reach, points.shape)
            if self.task.kind == "spirals":
                answers = fitted.predict(moved)
            else:
                # The quantiser would round the noise away. The threshold lies between the sums 0 and 1.
                sums = moved @ fitted.network_.weights.T + fitted.network_.biases
                answers = np.logical_xor.reduce(sums > 0.5, axis=1)
            scores.append(np.mean(answers == labels))
        return 100 * float(np.mean(scores))


def fit(problem: Problem, learner: str, seed: int = 0, weight_format: str = "real") -> CascadeClassifier:
    fitted = CascadeClassifier(learner, weight_format=weight_format, random_state=seed).fit(*problem)
    if fitted.score(*problem) != 1:
        raise ToolError(f"the learner {learner} left an error with seed {seed}")
    return fitted


@cache
def fits(task: Task, learner: str, weight_format: str = "real") -> Fits:
    fit(problems.xor(), learner)  # Compiles, outside the timing
    start = time.process_time()
    estimators = [fit(task.problem(run), learner, run, weight_format) for run in range(task.runs)]
    return Fits(task, estimators, (time.process_time() - start) / task.runs)
