"""What each column of a training table holds: numbers, strings of bits, or words."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from perceptrix.errors import InputError
from perceptrix.table.cells import Rows, Table
from perceptrix.table.missing import MISSING
from perceptrix.table.numbers import DATE, PLAIN, TRUTHS, Notation, notation_of
from perceptrix.table.spelling import simplified

type Values = NDArray[np.float64] | pl.Series  # Strings of bits have a column for each bit.

FEW_VALUES = 12
_FIRST_CELLS = 50


class Reading(NamedTuple):
    values: NDArray[np.float64]  # NaN where there is none
    words: Rows
    notation: Notation = PLAIN


def find_column(table: Table, column: str | int) -> int:
    """The position of a column that is given by its name, or by its number from 1."""
    wanted = str(column).strip()
    if isinstance(column, str):
        for key in (str, simplified):
            found = [i for i, name in enumerate(table.names) if key(name) == key(wanted)]
            if len(found) == 1:
                return found[0]
            if found:
                numbers = " or ".join(str(i + 1) for i in found)
                raise InputError(
                    f"{table.source} has several columns named {wanted!r}; give {numbers} instead"
                )
    width = len(table.names)
    if wanted.isdecimal() and 1 <= int(wanted[:20]) <= width:
        return int(wanted) - 1
    shown = ", ".join(map(repr, table.names[:20])) + ", ..." * (width > 20)
    choices = f"one of {shown}, or " if table.has_header else "(it has no header) "
    raise InputError(f"{table.source} has no column {wanted!r}; give {choices}a number from 1 to {width}")


def read_numbers(table: Table, position: int) -> Reading:
    """A column as plain numbers, or else in the one notation that all of its cells share."""
    values, words = table.parse(position)
    if not len(words):
        return Reading(values, words)
    cells = table.columns[position]
    written = cells.gather(words)
    if len(written.unique()) > 16 and _are_hexadecimal(cells) and not np.isnan(values).all():
        return Reading(*table.parse(position, Notation(base=16)), Notation(base=16))
    notation = next(filter(None, map(notation_of, written.head(_FIRST_CELLS))), PLAIN)
    if notation != PLAIN:
        shared = (written.str.starts_with(notation.prefix) & written.str.ends_with(notation.unit)).to_numpy()
        noted, unread = table.parse(position, notation)
        unread = np.unique(np.concatenate([unread, words[~shared], np.flatnonzero(~np.isnan(values))]))
        if 2 * len(unread) < len(words):
            return Reading(noted, unread, notation)
    return Reading(values, words)


def _are_hexadecimal(cells: pl.Series) -> bool:
    """Bytes and words as a bus monitor prints them."""
    cells = cells.filter(cells != "")
    return cells.str.len_bytes().n_unique() == 1 and cells.str.contains("^[0-9a-fA-F]{2,4}$").all()


def bits_in(table: Table, position: int) -> int:
    """The length of a column's strings of bits, or 0. Numbers such as 10 and 11 have no leading zero."""
    cells = table.columns[position]
    if cells.dtype != pl.String or (length := len(cells[0])) < 2 or cells[0].strip("01"):
        return 0
    are_bits = (cells.str.len_bytes() == length).all() and not cells.str.contains("[^01]").any()
    return length if are_bits and (length > 8 or cells.str.starts_with("0").any()) else 0


def read_bits(table: Table, position: int, length: int) -> NDArray[np.float64]:
    cells = table.text(position)
    for row in ((cells.str.len_bytes() != length) | cells.str.contains("[^01]")).arg_true()[:1]:
        raise table.fault(position, row, f"is not a string of {length} bits")
    codes = np.frombuffer(cells.str.join().item().encode(), np.uint8)
    return (codes.reshape(-1, length) - ord("0")).astype(np.float64)


def with_truths(table: Table, position: int, reading: Reading) -> Reading:
    """The same, with true and false read as 1 and 0."""
    values, words, notation = reading
    if not len(words):
        return reading
    spellings = notation.bare(table.columns[position].gather(words)).str.to_lowercase()
    values = values.copy()
    values[words] = spellings.replace_strict(TRUTHS, default=np.nan, return_dtype=pl.Float64).to_numpy()
    return Reading(values, words[np.isnan(values[words])], notation)


def read_input(table: Table, position: int) -> tuple[Values, Notation]:
    """A column as numbers, NaN where one is missing, as bits or as words. A mix is a fault."""
    if length := bits_in(table, position):
        return read_bits(table, position, length), PLAIN
    reading = read_numbers(table, position)
    if len(reading.words) and np.isin(reading.values[~np.isnan(reading.values)], (0, 1)).all():
        truths = with_truths(table, position, reading)
        reading = reading if len(truths.words) else truths
    values, words, notation = reading
    advice = f", or leave the column out with --ignore {position + 1}"
    if not len(words):
        for row in np.flatnonzero(np.isinf(values))[:1]:
            raise table.fault(position, row, f"cannot be learned from; empty it if it is missing{advice}")
        return values, notation
    cells = table.columns[position]
    written = cells.gather(words)
    if are_dates(cells) or (notation != PLAIN and cells.n_unique() <= FEW_VALUES):
        return cells, PLAIN
    spellings = written.unique(maintain_order=True)
    is_measured = notation != PLAIN or (len(spellings) > FEW_VALUES and _mostly_measured(spellings))
    if is_measured and (odd := notation_of(written[0])) and odd != notation:
        raise table.fault(
            position, words[0], f"differs from other cells in its unit or prefix; make them alike{advice}"
        )
    if notation != PLAIN or not _are_categories(values[~np.isnan(values)], written):
        raise table.not_a_number(position, words[0], advice)
    return cells, PLAIN


def _mostly_measured(spellings: pl.Series) -> bool:
    """Whether words are numbers with a few different units, and not serial numbers such as 12AB."""
    notations = [notation_of(cell) for cell in spellings.head(_FIRST_CELLS)]
    return all(notations) and 3 * len({*notations}) <= len(notations)


def are_dates(cells: pl.Series) -> bool:
    """Whether nearly all of a column's words are dates or times of day."""
    sample = cells.gather_every(max(1, len(cells) // 1000))
    sample = sample.filter(~sample.str.to_lowercase().is_in(MISSING))
    return 10 * sample.str.contains(DATE).sum() > 9 * len(sample)


def _are_categories(numbers: NDArray[np.float64], words: pl.Series) -> bool:
    """Whether a column with words in it is like "2, 3, 4, more", and not numbers with a slip."""
    if len(np.unique(numbers)) > max(FEW_VALUES, words.n_unique()):
        return False
    return len(words) > len(numbers) or (9 * len(words) >= len(numbers) and words.is_duplicated().all())


def is_constant(values: Values) -> bool:
    if isinstance(values, pl.Series):
        return values.n_unique() < 2
    return not (np.fmin.reduce(values) < np.fmax.reduce(values)).any()


def listed(table: Table, positions: Iterable[int]) -> str:
    """Several columns, as a message names them."""
    first, *rest = positions
    if not rest:
        return table.describe(first)
    names = [
        repr(table.names[i]) if table.has_header and table.names[i] else str(i + 1) for i in (first, *rest)
    ]
    return "columns " + ", ".join(names[:20]) + (f" and {len(names) - 20:,} more" if len(names) > 20 else "")
