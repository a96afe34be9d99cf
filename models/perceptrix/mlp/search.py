"""The choice of a learning rate and of a number of epochs, by validation.

Each rate is trained on each fold, and judged after 1, 2, 3, 5, 8, ... epochs. Effort is counted in
samples and weights, never in seconds, so the same seed gives the same network.
"""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, cast

import numpy as np

from perceptrix.cascade.truth_table import is_truth_table
from perceptrix.errors import InputError
from perceptrix.mlp.network import MlpNetwork
from perceptrix.mlp.trainer import Task, Trainer
from perceptrix.parallel import run_jobs
from perceptrix.progress import Progress
from perceptrix.validation import Split, folds, held_out_split, row_groups

_RATES = (2.0**-1, 2.0**-3, 2.0**-5, 2.0**-7, 2.0**-9)
_USUAL_FAN_IN = 64  # Wider layers take larger steps at the same rate, and get lower rates.
_GROWTH = 1.5

_USUAL_EPOCHS = 1000
_FEWEST_EPOCHS = 3
_FEWEST_SAMPLES = 100_000
_MOST_UPDATES = 1_000_000_000  # Of single weights, in one run
_SAMPLE_COST = 300  # What a sample costs beside its weights, in updates

_FOLDS = 5
_ENOUGH_TEST_ROWS = 600  # No further folds are tried once so many are tested.
_MOST_TEST_ROWS = 20_000
_FEWEST_TEST_ROWS = 12
_RESTARTS = 3

_PATIENCE = 4  # Stages
_OVERFITTED = 1.1  # Times the least error so far
_PROGRESS = 0.98  # Likewise
_LEARNED = 1e-4  # Times the error of a constant answer
_CHANCE = 0.95  # Likewise. Above it nothing has been learned yet, and the rates cannot be told apart.
_FAIR_TRIAL = 20_000  # Samples, before which no rate is dropped for being slow


@dataclass(frozen=True)
class Trained:
    network: MlpNetwork
    rate: float  # The first epoch's
    curve: list[float]  # One mean squared error an epoch


@dataclass(eq=False)
class _Candidate:
    rate: float
    seed: int
    trainers: list[Trainer]  # One a split
    errors: list[float] = field(default_factory=list)  # One a stage

    @property
    def least_error(self) -> float:
        return min(self.errors)

    @property
    def spent(self) -> bool:
        recent = self.errors[-_PATIENCE:]
        return recent[-1] == np.inf or min(recent) > _OVERFITTED * self.least_error


def cautious_rate(network: MlpNetwork) -> float:
    """The rate for when there is nothing to choose by."""
    return _rates(network)[2 if network.classifier else 3]


def train(task: Task, rate: float | None, epochs: int | None, seed: int, progress: Progress) -> Trained:
    """Train on all rows, after choosing whichever of `rate` and `epochs` is None."""
    rows = np.arange(len(task.inputs))
    rate_is_given = rate is not None
    stages = _stages(epochs or _most_epochs(task))
    if rate is None or epochs is None:
        rate, seed, stages = _choose(task, rate, stages, epochs is None, seed, progress)
    while True:
        trainer = Trainer(task, rows, rate, seed, record=True)
        for stage in stages:
            trainer.advance(stage, progress, stages[-1])
            if trainer.diverged:
                break
        network = trainer.network if rate_is_given else trainer.averaged
        if not trainer.diverged and task.error(network, rows[:: 1 + len(rows) // _MOST_TEST_ROWS]) < np.inf:
            return Trained(network, rate, trainer.curve)
        if rate_is_given or rate < _RATES[-1] ** 3:
            raise divergence(rate)
        rate /= 4


def divergence(rate: float) -> InputError:
    return InputError(f"training diverges at a learning rate of {rate:g}: give a lower one")


def _choose(
    task: Task, rate: float | None, stages: list[int], may_stop: bool, seed: int, progress: Progress
) -> tuple[float, int, list[int]]:
    """The best rate, the seed of its weights, and the stages to train for."""
    splits, seeds = _splits(task, seed), [seed]
    if not splits:
        # The rows themselves are the test, and the last run repeats the best one, so restarts pay.
        rows = np.arange(len(task.inputs))
        splits, seeds = [(rows, rows)], [seed + restart for restart in range(_RESTARTS)]
    candidates = [
        _Candidate(each, start, [Trainer(task, rows, each, start) for rows, _ in splits])
        for each in (_rates(task.blank) if rate is None else [rate])
        for start in seeds
    ]
    running, variance = candidates, task.variance
    least: list[float] = []  # The least error of any, after each stage
    title = "Choosing the rate and the epochs"
    for stage in stages:
        jobs = [job for candidate in running for job in zip(candidate.trainers, splits, strict=True)]
        errors = list(run_jobs(partial(_judge, task, stage, rate is None), jobs))
        for candidate, by_split in zip(running, np.reshape(errors, (len(running), -1)), strict=True):
            candidate.errors.append(by_split.mean())
        progress(title, stage, stages[-1])

        running = [each for each in running if not (each.spent if may_stop else each.errors[-1] == np.inf)]
        least.append(min(each.least_error for each in candidates))
        samples = stage * len(task.inputs)
        if least[-1] < _CHANCE * variance and samples >= _FAIR_TRIAL:
            if may_stop and len(least) > _PATIENCE and least[-1] > _PROGRESS * least[-1 - _PATIENCE]:
                break
            running = sorted(running, key=lambda each: each.errors[-1])[
                : 3 if samples < 4 * _FAIR_TRIAL else 2
            ]
        if not running or (may_stop and least[-1] <= _LEARNED * variance):
            break
    progress(title, stages[-1], stages[-1])

    if may_stop:
        best = min(reversed(candidates), key=lambda each: each.least_error)
        return best.rate, best.seed, stages[: int(np.argmin(best.errors)) + 1]
    best = min(running, key=lambda each: each.errors[-1], default=candidates[-1])
    return best.rate, best.seed, stages


def _judge(task: Task, epochs: int, averaged: bool, job: tuple[Trainer, Split]) -> float:
    trainer, (_, test_rows) = job
    trainer.advance(epochs)
    return (
        np.inf
        if trainer.diverged
        else task.error(trainer.averaged if averaged else trainer.network, test_rows)
    )


def _splits(task: Task, seed: int) -> list[Split]:
    """None where held-out rows could say nothing: there are too few, or no others are to be expected."""
    rows = len(task.inputs)
    groups = row_groups(task.inputs)
    repeats = np.bincount(groups)
    if 5 * len(repeats) <= rows and 20 * np.count_nonzero(repeats == 1) < rows:
        return []
    labels = task.targets if task.blank.classifier else None
    if labels is not None and is_truth_table(cast(Any, task.inputs), labels):
        return []
    if rows < _FOLDS * _ENOUGH_TEST_ROWS:
        splits = folds(task.inputs, labels, _FOLDS, seed)[: -(-_FOLDS * _ENOUGH_TEST_ROWS // rows)]
    else:
        splits = [held_out_split(task.inputs, labels, min(1 / _FOLDS, _MOST_TEST_ROWS / rows), seed)]
    tested = sum(len(np.unique(groups[test_rows])) for _, test_rows in splits)
    return splits if tested >= _FEWEST_TEST_ROWS else []


def _rates(network: MlpNetwork) -> list[float]:
    halvings = max(0, round(np.log2(max(network.sizes[:-1]) / _USUAL_FAN_IN)))
    return [rate / 2**halvings for rate in _RATES]


def _most_epochs(task: Task) -> int:
    rows = len(task.inputs)
    affordable = _MOST_UPDATES // (_SAMPLE_COST + sum(layer.size for layer in task.blank.layers))
    return max(_FEWEST_EPOCHS, min(max(_USUAL_EPOCHS * rows, _FEWEST_SAMPLES), affordable) // rows)


def _stages(epochs: int) -> list[int]:
    """Epochs after which to look, each about half as many again as the one before."""
    stages = [epochs]
    while stages[-1] > 1:
        stages.append(int(stages[-1] / _GROWTH))
    return stages[::-1]
