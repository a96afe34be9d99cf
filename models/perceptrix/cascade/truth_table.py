"""Tables that are to be learned without an error: recognising them, and quantising them without loss."""

import math

import numpy as np
from numpy.typing import NDArray

from perceptrix.cascade.quantiser import MAX_INPUT_BITS, ColumnRanges, Quantiser
from perceptrix.errors import InputError
from perceptrix.validation import Indices, row_groups

MAX_EXACT_ROWS = 1 << 16

_MAX_LEVELS = 16  # An integer column with more values than this is taken for a measurement.
_MEASUREMENT_BITS = 10
_WIDEST_UNCHANGED_BITS = 16


class ContradictionError(InputError):
    """Two rows that no network can tell apart have different classes.

    `rows` holds their indices, from 0. `reason` completes a sentence that starts with their names.
    """

    def __init__(self, rows: tuple[int, int], reason: str) -> None:
        super().__init__(rows, reason)
        self.rows, self.reason = rows, reason

    def __str__(self) -> str:
        return f"rows {self.rows[0]} and {self.rows[1]} (counted from 0) {self.reason}"


def learns_exactly(learner: str, features: NDArray[np.float64], labels: NDArray) -> bool:
    """Whether this learner will make no error on this table, so that no rows should be held out."""
    return learner != "auto" or is_truth_table(features, labels)


def is_truth_table(features: NDArray[np.float64], labels: NDArray) -> bool:
    """Whether every combination of the inputs occurs, and always with the same class.

    An input is a column of two values, a column of a few consecutive integers, or a one-hot block.
    """
    combinations = count_combinations(features)
    if combinations > min(len(features), MAX_EXACT_ROWS):
        return False
    groups = row_groups(features)
    return bool(groups.max() + 1 == combinations) and _first_contradiction(groups, labels) is None


def lossless_quantiser(features: NDArray[np.float64], labels: NDArray, bits: int | None = None) -> Quantiser:
    """A quantiser of `bits`, or wider where that would make rows of different classes equal."""
    if rows := _first_contradiction(row_groups(features), labels):
        reason = "have the same inputs but different classes; only the learner 'auto' can take such a table"
        raise ContradictionError(rows, reason)
    ranges = ColumnRanges.of(features)
    if bits is None:
        unchanged = (n for n in range(2, _WIDEST_UNCHANGED_BITS + 1) if ranges.fit_unchanged(n).all())
        few_values = all(len(np.unique(column)) <= 2 for column in features.T)
        bits = next(unchanged, 2 if few_values else _MEASUREMENT_BITS)
    for width in range(bits, MAX_INPUT_BITS + 1):
        quantiser = ranges.quantiser(width)
        if not (rows := _first_contradiction(row_groups(quantiser(features)), labels)):
            return quantiser
    assert rows
    reason = f"have different classes, but inputs of {MAX_INPUT_BITS} bits cannot tell them apart"
    raise ContradictionError(rows, reason)


def _first_contradiction(groups: Indices, labels: NDArray) -> tuple[int, int] | None:
    first_equal_row = np.unique(groups, return_index=True)[1][groups]
    differing = np.flatnonzero(labels != labels[first_equal_row])
    return (int(first_equal_row[differing[0]]), int(differing[0])) if len(differing) else None


def count_combinations(features: NDArray[np.float64]) -> float:
    """How many different rows the columns allow, or any number above the rows if that is more."""
    combinations, column = 1, 0
    while column < features.shape[1] and combinations <= len(features):
        if (width := _one_hot_width(features[:, column:])) > 1:
            combinations *= int(features[:, column : column + width].any(axis=0).sum())
        else:
            values = np.unique(features[:, column])
            if len(values) > 2 and (len(values) > _MAX_LEVELS or (np.diff(values) != 1).any()):
                return math.inf
            combinations *= len(values)
        column += max(width, 1)
    return combinations


def _one_hot_width(features: NDArray[np.float64]) -> int:
    """How many leading columns hold exactly one 1 in each row, and else zeros. 0 if none do."""
    taken = np.zeros(len(features), np.bool_)
    for width, column in enumerate(features.T, start=1):
        ones = column == 1
        if (ones & taken).any() or (column[~ones] != 0).any():
            break
        taken |= ones
        if taken.all():
            return width
    return 0
