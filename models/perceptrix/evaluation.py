"""How well a model answers rows whose targets are known."""

from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from perceptrix.errors import InputError
from perceptrix.model import Model
from perceptrix.table.encoding import Features
from perceptrix.table.matching import read_examples
from perceptrix.training_record import Confusion, Metric

if TYPE_CHECKING:
    from perceptrix.table.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Examples:
    """A table's rows as a model takes them."""

    name: str
    features: Features
    targets: NDArray[Any]  # Class numbers, with -1 for an unknown label; or (rows, outputs) of quantities

    @classmethod
    def read(
        cls,
        model: Model | Dataset,
        path: str | PathLike[str],
        notify: Callable[[str], None] = lambda _: None,
        header: bool | None = None,
    ) -> Self:
        features, targets = read_examples(model, path, notify, header=header)
        return cls(
            file_name(path), features, targets if model.labels else model.encoding.decode_targets(targets)
        )


@dataclass(frozen=True)
class Evaluation:
    rows: int
    metric: Metric
    score: float
    confusion: Confusion | None  # It leaves out rows with an unknown label, which the score counts as wrong.

    @classmethod
    def of(cls, labels: tuple[str, ...] | None, truth: NDArray[Any], answers: NDArray[Any]) -> Self:
        if labels is None:
            errors = answers.ravel() - truth.ravel()
            largest = np.abs(errors).max() or 1.0  # The squares themselves may overflow.
            return cls(len(truth), "rmse", float(largest * np.sqrt(np.mean((errors / largest) ** 2))), None)
        pairs = (truth * len(labels) + answers)[truth >= 0]
        counts = np.bincount(pairs, minlength=len(labels) ** 2).reshape(len(labels), -1)
        return cls(
            len(truth), "accuracy", float(np.mean(truth == answers)), tuple(map(tuple, counts.tolist()))
        )


def evaluate(model: Model, table: Examples | str | PathLike[str]) -> Evaluation:
    """Score the hardware's answers to a table that has the target column."""
    examples = table if isinstance(table, Examples) else Examples.read(model, table)
    return Evaluation.of(model.labels, examples.targets, answers(model, examples.features))


@dataclass(frozen=True)
class Replay:
    """How a chip would do on a table if it learned as it went. Each score is by the metric of `learning`."""

    every: int
    rate: float
    learning: Evaluation
    frozen: float
    last_label: float  # Of repeating the last target that was learned from
    best_rate: float
    at_best_rate: float


def replay(
    model: Model, table: Examples | str | PathLike[str], learn_every: int = 1, chip_rate: float | None = None
) -> Replay:
    """Answer each row in order, as the chip would, and then learn from every Nth."""
    if learn_every < 1:
        raise InputError(f"--learn-every must be at least 1, not {learn_every}")
    kind, encoding = model.core, model.encoding
    network = model.network if chip_rate is None else kind.at_rate(model.network, chip_rate)
    rates = kind.chip_rates(network)
    examples = table if isinstance(table, Examples) else Examples.read(model, table)
    inputs, truth = model.core_inputs(examples.features), examples.targets
    rows = np.arange(len(truth))
    labelled = (rows + 1) % min(learn_every, len(rows) + 1) == 0
    learn = labelled & (truth >= 0) if model.labels else labelled
    targets = truth if model.labels else encoding.encode_targets(truth)

    def scored(given: NDArray[Any]) -> Evaluation:
        return Evaluation.of(model.labels, truth, given)

    def replayed(rate: float) -> Evaluation:
        given = kind.replay(
            network if rate == rates[0] else kind.at_rate(network, rate), inputs, targets, learn
        )
        with np.errstate(invalid="ignore"):  # A rate may diverge.
            return scored(given if model.labels else encoding.decode_targets(given))

    found = {rate: replayed(rate) for rate in dict.fromkeys(rates)}
    sign = -1 if model.labels else 1
    best = min(found, key=lambda rate: np.nan_to_num(sign * found[rate].score, nan=np.inf))
    frozen = answers(model, examples.features)
    # Until the first label comes there is none to repeat, and the model's own answer stands in.
    last = np.maximum.accumulate(np.append(-1, np.where(learn, rows, -1)))[:-1]
    repeated = np.where(
        (last < 0).reshape(-1, *[1] * (truth.ndim - 1)), frozen.reshape(truth.shape), truth[last]
    )
    scores = scored(frozen).score, scored(repeated).score
    return Replay(learn_every, rates[0], found[rates[0]], *scores, best, found[best].score)


def answers(model: Model, features: Features) -> NDArray[Any]:
    """Class numbers, or (rows, outputs) of quantities."""
    return model.classify(features) if model.labels else model.estimate(features)


def file_name(path: str | PathLike[str]) -> str:
    """Without its folder, which is nobody else's business."""
    return Path(path).name.encode(errors="replace").decode()
