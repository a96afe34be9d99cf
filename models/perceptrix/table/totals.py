"""The totals and averages that close a spreadsheet."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from perceptrix.table.cells import Table
from perceptrix.table.numbers import PLAIN, notation_of
from perceptrix.table.spelling import folded

if TYPE_CHECKING:
    from perceptrix.table.layout import Known

type Statistic = Callable[[Any], Any]

_STATISTICS: dict[str, tuple[Statistic, ...]] = {
    "(?:grand |sub)?totale?s?|sums?|summe|gesamt|somme|suma|合计|合計|总计": (np.sum, len),
    "averages?|avg|means?|mittelwert|durchschnitt|moyenne|promedio|平均": (np.mean,),
    "median": (np.median,),
    "min(?:imum)?": (np.min,),
    "max(?:imum)?": (np.max,),
    r"sd|std|st(?:an)?d?(?:ard)?\.? ?dev(?:iation)?": (np.std, partial(np.std, ddof=1)),
    "count": (len,),
}
_NAMES = [(re.compile(f"(?:{words})[:.]?", re.IGNORECASE), found) for words, found in _STATISTICS.items()]
_MOST_ROWS = 10


def _named(cells: Sequence[str]) -> tuple[int, tuple[Statistic, ...]] | None:
    """The cell that names a statistic, and what it may stand for."""
    for position, cell in enumerate(cells):
        if cell[:1].isalpha():
            for name, statistics in _NAMES:
                if name.fullmatch(cell):
                    return position, statistics
    return None


def is_summary(cells: Sequence[str]) -> bool:
    return _named(cells) is not None


@np.errstate(all="ignore")
def without_totals(table: Table, known: Known | None) -> Table:
    """Skip the closing rows whose numbers are the totals. Training also skips any that are no samples."""
    end = len(table)
    closing: list[tuple[int, list[str], tuple[Statistic, ...]]] = []
    while end > max(2, len(table) - _MOST_ROWS):
        cells = [column[end - 1] for column in table.columns]
        if not (named := _named(cells)) or cells[named[0]] in table.columns[named[0]][: end - 1]:
            break
        end -= 1
        closing.insert(0, (end, cells, named[1]))
    if not closing and end > _MOST_ROWS and _is_bare_sum(table):
        return table.take(slice(end - 1), f"{table.place(end - 1)} skipped: it holds the sums of the rows")

    # A row of data that is called Max may stand above the totals, so each row may be the first of them.
    for start, _, _ in closing:
        if all(
            _agrees(table, start, row, statistics) or (not known and _is_no_sample(table, start, row, cells))
            for row, cells, statistics in closing
            if row >= start
        ) and not (known and all(_is_known(cells, known) for _, cells, _ in closing) and start < _MOST_ROWS):
            return table.take(slice(start), f"totals or averages skipped, from {table.place(start)}")
    return table


def _is_known(cells: list[str], known: Known) -> bool:
    return any(folded(cell) in known.words and is_summary([cell]) for cell in cells)


def _numbers(table: Table, end: int, row: int) -> Any:
    """For each number in a row: itself, half of its last digit, and the numbers above `end`."""
    for position, column in enumerate(table.columns):
        if notation_of(cell := column[row]):
            values = table.parse(position, notation_of(column[0]) or PLAIN)[0]
            above = values[:end][np.isfinite(values[:end])]
            if np.isfinite(values[row]) and len(above) > 1:
                digits = re.search(r"[.,]\d+(?:[eE][-+]?\d{1,2})?(?!.*\d)", cell)
                exponent = Decimal(digits[0].replace(",", ".")).as_tuple().exponent if digits else 0
                yield values[row], 0.5 * 10.0 ** int(exponent), above


def _agrees(table: Table, end: int, row: int, statistics: tuple[Statistic, ...]) -> bool:
    """Whether a row has numbers, and each is its column's statistic, but for rounding."""
    found = False
    for value, rounding, above in _numbers(table, end, row):
        # A spreadsheet adds up more digits than it shows.
        slack = rounding * (1 + np.sqrt(len(above)) * (np.sum in statistics and bool((above % 1).any())))
        slack = max(rounding, min(slack, 0.01 * abs(value)))
        if not any(abs(statistic(above) - value) <= slack + 1e-9 * abs(value) for statistic in statistics):
            return False
        found = True
    return found


def _is_no_sample(table: Table, end: int, row: int, cells: list[str]) -> bool:
    """Whether a row has more gaps than the row above, a word below a number, or a value far beyond all."""
    for cell, column in zip(cells, table.columns, strict=True):
        if (column[end - 1] and not cell) or (notation_of(column[end - 1]) and is_summary([cell])):
            return True
    return any(abs(value) > 2 * np.abs(above).max() for value, _, above in _numbers(table, end, row))


def _is_bare_sum(table: Table) -> bool:
    last, beyond = len(table) - 1, 0
    for value, rounding, above in _numbers(table, last, last):
        if abs(above.sum() - value) > rounding + 1e-9 * abs(value):
            return False
        beyond += abs(value) > 2 * np.abs(above).max()
    return beyond >= 2
