"""A question put to soft neurons, and the size and penalty that answer it best on rows they have not seen."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from perceptrix.cascade.blocks import Floats, in_blocks
from perceptrix.cascade.likelihood import LABEL_NOISE, minimise
from perceptrix.parallel import run_jobs
from perceptrix.validation import Indices

DEFAULT_STEPS = 200  # Of L-BFGS, in one fit.

_SIZES = (2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32)
_PATIENCE = 3  # Sizes in a row that may bring nothing. Parity shows no gain until it has all its neurons.
_ROWS_PER_WEIGHT = 3  # With fewer, a longer chain can only memorise.
_STARTS = 8
_CHAIN_PENALTY = 0.1
_PENALTY_RATIO = 3.0
_PENALTY_RANGE = (1e-6, 1e4)
_GAIN_PER_NEURON = 0.002  # In Brier score: about a fifth of a point of accuracy.
_CELLS_WORTH_THREADS = 50_000


@dataclass(frozen=True, eq=False)
class Question:
    """Rows with a target: 0 or 1 for a chain, or a class number for `rivals`, which are a neuron a class."""

    rows: Floats  # Standardised, with a last column of ones.
    targets: Indices
    counts: Floats  # How many times each row counts.
    rivals: bool

    def take(self, chosen: NDArray) -> "Question":
        return Question(self.rows[chosen], self.targets[chosen], self.counts[chosen], self.rivals)

    def fit(self, start: Floats, penalty: float, steps: int) -> tuple[float, Floats]:
        """The loss and the weights that L-BFGS reaches from `start`."""
        weights = np.array(start, np.float32, order="C")
        return minimise(weights.reshape(-1), *self._blocks, self.rivals, penalty, steps), weights

    def losses(self, sums: NDArray) -> NDArray:
        """Each row's Brier score, given (neurons, rows) of sums. It follows the error, with less noise."""
        if not self.rivals:
            return self.counts * (0.5 - 0.5 * np.tanh(-sums / 2).prod(axis=0) - self.targets) ** 2
        misses = _softmax(sums)
        misses[self.targets, np.arange(len(self.targets))] -= 1
        return self.counts * 0.5 * (misses**2).sum(axis=0)

    def curvatures(self, weights: Floats) -> NDArray:
        """How sharply each row's loss depends on each neuron's sum (Fisher's information)."""
        sums = (weights @ self.rows.T).astype(np.float64)
        if self.rivals:
            chances = _softmax(sums)
            return self.counts * chances * (1 - chances)
        factors = np.tanh(sums / 2)
        others = np.array([np.delete(factors, j, axis=0).prod(axis=0) for j in range(len(factors))])
        spread = 1 - ((1 - 2 * LABEL_NOISE) * factors.prod(axis=0)) ** 2
        return self.counts * (others * (1 - factors**2) / 2) ** 2 / spread

    @cached_property
    def _blocks(self) -> tuple[Floats, Floats, Floats]:
        return in_blocks(self.rows), in_blocks(self.targets), in_blocks(self.counts)


@dataclass(frozen=True, eq=False)
class Answer:
    """One setting, fitted in each fold."""

    penalty: float
    weights: list[Floats]  # (neurons, columns) for each fold
    losses: NDArray  # Of the validation rows, fold after fold.

    @property
    def n_neurons(self) -> int:
        return len(self.weights[0])

    @property
    def loss(self) -> float:
        return float(self.losses.sum())


class Selection:
    """Cross-validates the answers to one question. `folds` holds pairs of training and validation rows."""

    def __init__(self, folds: list[tuple[Question, Question]], steps: int, seed: int) -> None:
        self.folds, self.steps, self.seed = folds, steps, seed
        self.total = sum(float(test.counts.sum()) for _, test in folds)
        self.n_rows, self.n_columns = folds[0][0].rows.shape

    def rivals(self, n_classes: int) -> Answer:
        return self._tune(
            self._refit([np.zeros((n_classes, self.n_columns), np.float32)] * len(self.folds), 1.0)
        )

    def chains(self) -> tuple[Answer, list[Answer]]:
        """The shortest chain that no longer one clearly beats, and all that were tried."""
        best = self.rivals(1)
        tried, failures = [best], 0
        for size in _SIZES:
            little_to_gain = best.loss <= self._required_gain(best, size)
            if failures == _PATIENCE or little_to_gain or self._too_few_rows(size):
                break
            grown = self._each_fold(partial(self._grow, tried[-1], size))
            tried.append(self._tune(self._validate(grown, _CHAIN_PENALTY)))
            gains = best.losses - tried[-1].losses
            noise = gains.std() * np.sqrt(len(gains))
            if gains.sum() > max(noise, self._required_gain(best, size)):
                best, failures = tried[-1], 0
            else:
                failures += 1
        return best, tried

    def _too_few_rows(self, size: int) -> bool:
        return size > 2 and self.n_rows < _ROWS_PER_WEIGHT * size * self.n_columns

    def _required_gain(self, best: Answer, size: int) -> float:
        return _GAIN_PER_NEURON * self.total * (size - best.n_neurons)

    def _grow(self, shorter: Answer, size: int, fold: int) -> Floats:
        """The best of several short fits, half from nothing and half from the shorter chain, fitted fully."""
        train = self.folds[fold][0]
        generator = np.random.default_rng([self.seed, size, fold])
        fits = []
        for start in range(_STARTS if len(train.rows) else 1):
            weights = generator.normal(size=(size, self.n_columns)) * 2 / np.sqrt(self.n_columns)
            if len(train.rows):
                weights[:, -1] -= (weights * train.rows[generator.integers(len(train.rows), size=size)]).sum(
                    1
                )
            if start % 2:
                kept = shorter.n_neurons
                weights[:kept] = shorter.weights[fold]
                # Constants leave the shorter chain's answer as it was: new neurons start nearly silent.
                weights[kept:, -1] -= 2
            fits.append(train.fit(weights, _CHAIN_PENALTY, -(-self.steps // 4)))
        return train.fit(min(fits, key=lambda fit: fit[0])[1], _CHAIN_PENALTY, self.steps)[1]

    def _tune(self, first: Answer) -> Answer:
        """Walk the penalty up, or else down, for as long as that helps."""
        best = first
        for ratio in (_PENALTY_RATIO, 1 / _PENALTY_RATIO):
            while _PENALTY_RANGE[0] < best.penalty * ratio < _PENALTY_RANGE[1]:
                answer = self._refit(best.weights, best.penalty * ratio)
                if answer.loss > best.loss - 5e-5 * self.total:
                    break
                best = answer
            if best is not first:
                break
        return best

    def _refit(self, starts: list[Floats], penalty: float) -> Answer:
        fitted = self._each_fold(lambda fold: self.folds[fold][0].fit(starts[fold], penalty, self.steps)[1])
        return self._validate(fitted, penalty)

    def _validate(self, weights: list[Floats], penalty: float) -> Answer:
        losses = [test.losses(w @ test.rows.T) for w, (_, test) in zip(weights, self.folds, strict=True)]
        return Answer(penalty, weights, np.concatenate(losses))

    def _each_fold(self, function: Callable[[int], Floats]) -> list[Floats]:
        numbers: Iterable[int] = range(len(self.folds))
        if self.n_rows * self.n_columns < _CELLS_WORTH_THREADS:
            return [function(fold) for fold in numbers]
        return list(run_jobs(function, numbers))


def _softmax(sums: NDArray) -> NDArray:
    powers = np.exp(sums - sums.max(axis=0))
    return powers / powers.sum(axis=0)
