"""The lines of a text table, split into cells, and what the rows among them have in common."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

from perceptrix.errors import InputError
from perceptrix.table.cells import counted
from perceptrix.table.numbers import PLAIN, TRUTHS, Notation, is_date, is_missing, is_number, notation_of
from perceptrix.table.spelling import folded

_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)|//|%|```|sep=|[-=+_]{3}")  # But no spreadsheet's #DIV/0!


class Record(NamedTuple):
    line: int
    cells: list[str]
    text: str  # Its last line, as it was written


def is_comment(text: str) -> bool:
    return bool(_COMMENT.match(text))


def later_part[T](lines: list[T]) -> list[T]:
    """Those of a file's first lines that are the likeliest to be rows."""
    return lines[len(lines) // 2 :] if len(lines) < 15 else lines[2 * len(lines) // 3 :]


@dataclass(frozen=True)
class Shape:
    width: int
    least: int  # The columns from here on are empty, so a record may leave them out.

    @classmethod
    def of(cls, rows: list[list[str]], everything: list[list[str]]) -> Self:
        later, overall = Counter(map(len, rows)), Counter(map(len, everything))
        width = max(later, key=lambda length: (later[length], overall[length], length))
        usual = [cells for cells in everything if len(cells) == width]
        return cls(width, least=max(i for i in range(width) if any(cells[i] for cells in usual)) + 1)

    def fits(self, cells: list[str]) -> bool:
        return len(cells) >= self.least and not any(cells[self.width :])

    def padded(self, cells: list[str]) -> list[str]:
        return (cells + [""] * self.width)[: self.width]

    def ragged(self, source: str, record: Record) -> InputError:
        return InputError(
            f"{source}, line {record.line}: {counted(len(record.cells), 'cell')}, where the other rows have "
            f"{self.width}; the line starts with {record.cells[0][:40]!r}"
        )


@lru_cache(1 << 16)
def _form(cell: str) -> Notation | str | None:
    """How a cell writes a value; None for a word."""
    if is_number(cell) or cell.lower() in TRUTHS:
        return PLAIN
    return "date" if is_date(cell) else notation_of(cell)


class Pattern:
    """What the rows hold in each column: values of some form, or words."""

    def __init__(self, records: list[list[str]], known_words: frozenset[str]) -> None:
        self.known_words = known_words
        self.forms: dict[int, Notation | str] = {}
        for position, cells in enumerate(zip(*later_part(records)[-20:], strict=True)):
            forms = Counter(_form(cell) for cell in cells if not is_missing(cell))
            words = forms.pop(None, 0)
            for form, count in forms.most_common(1):
                if form and count >= words:
                    self.forms[position] = form
        self._worded = [i for i in range(len(records[0])) if i not in self.forms]
        rows = [cells for cells in records if self._worded and not self.strangers(cells)]
        self._counts = {i: Counter(cells[i] for cells in rows) for i in self._worded}

    def strangers(self, cells: list[str]) -> list[str]:
        """The words that stand where the rows have values."""
        return [
            cells[i]
            for i, form in self.forms.items()
            if not is_missing(cells[i]) and _form(cells[i]) not in (form, PLAIN)
        ]

    def values(self, cells: list[str]) -> int:
        return sum(not is_missing(cells[i]) for i in self.forms) - len(self.strangers(cells))

    def is_familiar(self, cells: list[str]) -> bool:
        """Whether a record has a word that other rows have there, or that the model knows."""
        itself = not self.strangers(cells)
        return any(
            self._counts[i][cells[i]] > itself or folded(cells[i]) in self.known_words
            for i in self._worded
            if not is_missing(cells[i])
        )

    def is_out_of_place(self, cells: list[str]) -> bool:
        """Whether a record has only new words, in a column whose other words recur."""
        return not self.is_familiar(cells) and any(
            not is_missing(cells[i]) and 2 * (len(counts) - 1) <= counts.total() - 1 and counts.total() > 2
            for i, counts in self._counts.items()
        )
