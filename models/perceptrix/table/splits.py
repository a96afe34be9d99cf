"""Splits for honest validation. Each holds out an unbroken run of every class's rows, so that neighbours in
time stay on one side. So do equal rows, and every class is left to train on.

`labels` may be of any sortable type. For regression pass None, and the targets as `quantities`. Given
`groups`, a number from 0 for each row, whole groups are held out in place of runs.
"""

import numpy as np
from numpy.typing import NDArray

from perceptrix.table.row_order import RowOrder

type Indices = NDArray[np.intp]
type Split = tuple[Indices, Indices]
"""The rows to train on and the rows to test on, each in ascending order."""

_ALWAYS_TRAINS = -1
_CHUNK_CELLS = 1 << 16


def held_out_split(
    features: NDArray,
    labels: NDArray | None,
    fraction: float = 0.2,
    seed: int | None = 0,
    *,
    quantities: NDArray | None = None,
    groups: Indices | None = None,
) -> Split:
    """Hold out about `fraction` of each class. With too few distinct rows the test side is empty."""
    return _split(_assign(features, labels, quantities, groups, np.array([0, fraction]), seed), 0)


def folds(
    features: NDArray,
    labels: NDArray | None,
    n_folds: int = 5,
    seed: int | None = 0,
    *,
    quantities: NDArray | None = None,
    groups: Indices | None = None,
) -> list[Split]:
    """Splits for cross-validation. A fold that would test nothing is left out."""
    fold_of_row = _assign(features, labels, quantities, groups, np.arange(n_folds) / n_folds, seed)
    return [_split(fold_of_row, fold) for fold in range(n_folds) if (fold_of_row == fold).any()]


def row_order(features: NDArray, labels: NDArray | None) -> RowOrder:
    """What the order of each class's different rows means."""
    return _lined_up(features, _class_numbers(labels, len(features)), row_groups(features))[1]


def row_groups(features: NDArray) -> Indices:
    """Number the rows from 0 so that equal rows, and no others, share a number."""
    return np.unique(row_hashes(features), return_inverse=True)[1]


def row_hashes(features: NDArray) -> NDArray[np.uint64]:
    """Comparing these is several times faster than sorting the rows.

    Among a million rows, two that differ share a hash about once in 30 million tables.
    """
    n_rows, n_columns = features.shape
    multipliers = np.random.default_rng(0).integers(1 << 64, size=n_columns, dtype=np.uint64) | np.uint64(1)
    hashes = np.empty(n_rows, np.uint64)
    step = max(1, _CHUNK_CELLS // max(1, n_columns))
    for start in range(0, n_rows, step):
        # Adding zero turns -0.0 into 0.0.
        words = np.add(features[start : start + step], 0.0, dtype=np.float64, order="C").view(np.uint64)
        for _ in range(2):
            words ^= words >> np.uint64(32)
            words *= multipliers
        words ^= words >> np.uint64(29)
        hashes[start : start + step] = words.sum(axis=1)
    return hashes


def _class_numbers(labels: NDArray | None, n_rows: int) -> Indices:
    """Classes numbered from the rarest up."""
    if labels is None:
        return np.zeros(n_rows, np.intp)
    _, numbers, counts = np.unique(labels, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(counts, kind="stable"))[numbers]


def _lined_up(features: NDArray, classes: Indices, units: Indices) -> tuple[Indices, RowOrder]:
    """The units by the rarest class in each, and then as in the table."""
    first_rows = np.unique(units, return_index=True)[1]
    rarest_class = np.full(len(first_rows), classes.max())
    np.minimum.at(rarest_class, units, classes)
    line = np.lexsort((first_rows, rarest_class))
    return line, RowOrder(features, first_rows[line], rarest_class[line])


def _assign(
    features: NDArray,
    labels: NDArray | None,
    quantities: NDArray | None,
    groups: Indices | None,
    starts: NDArray[np.float64],
    seed: int | None,
) -> Indices:
    """The fold of each row. Each class is laid round a circle, on which fold k begins at `starts[k]`."""
    rng = np.random.default_rng(seed)
    classes = _class_numbers(labels, len(features))
    units = row_groups(features) if groups is None else np.unique(groups, return_inverse=True)[1]
    line, order = _lined_up(features, classes, units)
    in_runs = groups is None and not order.is_merely_sorted(quantities)

    fold_of_unit = np.empty(len(line), np.intp)
    turn = rng.random()  # The same for all classes, so that their runs cover the same time
    for begin, end in order.spans:
        size = end - begin
        cuts = np.floor((turn + starts) * size + rng.random()).astype(np.intp)
        if in_runs:
            cuts = order.at_breaks(cuts, begin, end)
        places = cuts[0] + (np.arange(size) - cuts[0]) % size
        members = line[begin:end] if in_runs else rng.permutation(line[begin:end])
        fold_of_unit[members] = np.searchsorted(cuts, places, side="right") - 1
    return _keep_classes_in_training(fold_of_unit, units, classes)


def _keep_classes_in_training(fold_of_group: Indices, groups: Indices, classes: Indices) -> Indices:
    """The fold of each row. A class that lies wholly in one fold gives a group back to training."""
    first_rows = np.unique(classes, return_index=True)[1]
    fold_of_row = fold_of_group[groups]
    strays = fold_of_row != fold_of_row[first_rows][classes]
    confined = np.bincount(classes, weights=strays) == 0
    fold_of_group[groups[first_rows[confined]]] = _ALWAYS_TRAINS
    return fold_of_group[groups]


def _split(fold_of_row: Indices, fold: int) -> Split:
    return np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold)
