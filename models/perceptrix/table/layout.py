"""Which of a file's first records are titles, which is the header, and where the rows start.

The rows start at the latest with the first record that is plainly one. The header is the nearest record above
that reads as names. All above the header is skipped; any other record is a row unless it cannot be one.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from perceptrix.errors import InputError
from perceptrix.table.cells import counted
from perceptrix.table.numbers import Mark, is_date, is_missing, is_number, notation_of
from perceptrix.table.records import Pattern, Record, Shape, is_comment, later_part
from perceptrix.table.spelling import folded, simplified
from perceptrix.table.totals import is_summary

_UNIT = re.compile(
    r"[(\[].*[)\]]|:?[-=]+:?|[^#]*[%°℃℉/²³^].*|(?:[pnuµμmcdhkKMG]|milli|micro|kilo)?(?:[smgVAWNJKCFHTlLΩ]|"
    r"Hz|Pa|bar|Wh|Ah|Nm|mol|(?i:ohm|volt|amp|ampere|watt|sec|second|meter|metre)s?)|"
    r"(?i:min|h|in|ft|lbs?|psi|rpm|pp[mb]|lu?x|rad|deg.*|dB.{0,3}|px|counts?|units?|a\.?u\.?|smp|avg|"
    r"u?int\d*|float\d*|double|real|bool|string|text|numeric|continuous|discrete)"
)
_FAILURE = re.compile(r"(?i)(?:err|error|fail|failed|ovf|overflow|time.?out|invalid)\W*\d*|#.*[!?]")
_LONG_COUNT = 8  # So many numbers that count up are no row's values.


@dataclass(frozen=True)
class Known:
    """What a model knows of the tables that it is given."""

    names: tuple[str, ...]  # Empty if it was trained without a header
    words: frozenset[str]  # Its categories and labels, folded
    has_numbers: bool
    mark: Mark
    subheadings: bool
    is_whole_row: Callable[[str], bool]  # Whether a line is one cell, of the only input


@dataclass(frozen=True)
class Layout:
    shape: Shape
    names: list[str] | None
    first_line: int  # Of the rows
    subheadings: bool
    notes: list[str]


def find_layout(
    source: str, head: list[Record], last_line: int, header: bool | None, known: Known | None
) -> Layout:
    """Lay out the first records. Training may skip a line in doubt; with a model `known`, it stays."""
    plain = [record.cells for record in head if not is_comment(record.cells[0])]
    samples = [cells for cells in plain if not is_summary(cells)]
    plain = samples if 2 * len(samples) > len(plain) else plain  # Max may be a class.
    everything = [record.cells for record in head]
    shape = Shape.of(later_part(plain or everything), everything)
    full = [shape.padded(cells) for cells in plain if shape.fits(cells)]
    full = full or [shape.padded(cells) for cells in everything if shape.fits(cells)]
    reader = _Head(source, shape, Pattern(full, known.words if known else frozenset()), full, known)

    start = int(len(head) > 1 and reader.gives_counts(head[0], last_line))
    first_row = next((i for i in range(start, len(head)) if reader.is_row(head[i])), len(head) - 1)
    at, names = (None, None) if header is False else reader.find_header(head, start, first_row, header)
    if at is None:
        while start < len(head) - 1 and reader.is_title(head, start, first_row):
            start += 1
        skipped = head[:start]
    else:
        start = at + 1
        while start < min(first_row + 1, len(head) - 1) and reader.is_subheading(head[start].cells):
            start += 1
        skipped = head[:at] + head[at + 1 : start]
    if start == len(head):
        raise InputError(f"{source} has a header but no rows of data")
    notes = (
        [f"{counted(len(skipped), 'line')} skipped above the rows, from line {skipped[0].line}"]
        if skipped
        else []
    )
    if known and at is not None and not known.names:
        notes.append(f"line {head[at].line} is taken as a header; the model has no names, and goes by order")
    return Layout(shape, names, head[start].line, at is not None and start > at + 1, notes)


def _is_failure(cell: str) -> bool:
    """Whether a word is what a logger or a spreadsheet writes in place of a reading."""
    return bool(_FAILURE.fullmatch(cell))


def _has_pauses(head: list[Record], at: int) -> bool:
    """Whether a space follows a line's commas, as in a sentence, and not those of the next line."""
    unquoted = (re.sub(r'"[^"]*"?', "x", record.text) for record in head[at : at + 2])
    return [bool(re.search(r"[,;] \S", text)) for text in unquoted] == [True, False]


def _is_prose(head: list[Record], at: int) -> bool:
    """Whether a line has as many cells as the rows only by chance: "Operator: Jane", or a title's words."""
    _, cells, text = head[at]
    if any("\n" in cell for cell in cells):  # Wrapped names, which also leave a gap in the line numbers
        return False
    gaps = [b.line - a.line > 1 for a, b in pairwise(head[at : at + 3])]
    is_spaced = _has_pauses(head, at) or text.split() == cells
    is_remark = (gaps == [True, False] and is_spaced and len(cells) > 1) or cells[0].endswith((":", "="))
    is_remark |= ": " in cells[0] and (is_spaced or all(": " in cell for cell in cells if cell))
    return is_remark and len({*cells}) == len(cells) and not any(map(_is_failure, cells))


@dataclass(frozen=True)
class _Head:
    source: str
    shape: Shape
    pattern: Pattern
    full: list[list[str]]  # The records that have all their cells
    known: Known | None

    def is_row(self, record: Record) -> bool:
        cells, pattern = self.shape.padded(record.cells), self.pattern
        if not self.shape.fits(record.cells) or pattern.strangers(cells) or cells[0].startswith("# "):
            return False
        mostly_filled = 2 * sum(map(bool, cells)) > self.shape.least
        return pattern.is_familiar(cells) or (mostly_filled and not pattern.is_out_of_place(cells))

    def gives_counts(self, record: Record, last_line: int) -> bool:
        """Whether a first line such as 150,4 says how many rows and columns follow."""
        counts = [int(cell) for cell in record.cells[:3] if re.fullmatch("[0-9]{1,9}", cell)]
        rows = {last_line - record.line - above for above in (0, 1, 2)} & {*counts}
        if not rows or not all(cell.isdecimal() for cell in record.cells[:1]):
            return False
        others = sorted(counts)
        others.remove(max(rows))
        widths = {self.shape.least, self.shape.least - 1}
        has_width = bool(widths & {*others, sum(others)})
        if not self.shape.fits(record.cells):
            return max(rows) >= 10 or (has_width and last_line - record.line in rows)
        cells = self.shape.padded(record.cells)
        is_odd = not self.is_row(record) or any(self._lacks_fraction(cells, i) for i in range(len(counts)))
        return has_width and max(rows) >= 10 and is_odd

    def find_header(
        self, head: list[Record], start: int, first_row: int, header: bool | None
    ) -> tuple[int | None, list[str] | None]:
        above = {i: cells for i in range(start, first_row + 1) if (cells := self._as_header(head, i))}
        if self.known and above:
            best = max(reversed(above), key=lambda i: self._known_names(above[i]))
            if self._known_names(above[best]):
                return best, above[best]
        found = [i for i in above if self._reads_as_names(above[i], head, i)]
        if not found:
            filled = [i for i in above if 2 * sum(map(bool, above[i])) > self.shape.least]
            return (filled[0], above[filled[0]]) if header and filled else (None, None)
        at = found.pop()
        # Units and types repeat, and so do group names; but only the former stand below the names.
        while found and head[found[-1]].line == head[at].line - 1:
            if not self._are_units(above[at]) and len({*above[at]} - {""}) >= len({*above[at - 1]} - {""}):
                break
            at = found.pop()
        is_guess = self.known and not self.known.names and (len(above[at]) == 1 or not self.known.has_numbers)
        if is_guess and header is None:
            raise InputError(
                f"{self.source}, line {head[at].line}: {above[at][0][:40]!r} could be a name or a cell that "
                "is new to the model; say which with --header or --no-header"
            )
        return at, above[at]

    def is_title(self, head: list[Record], at: int, first_row: int) -> bool:
        """Whether a record above a table with no header is neither a row nor a header, however damaged."""
        record, below = head[at], head[at + 1]
        filled = [cell for cell in record.cells if cell]
        if at >= first_row:
            return False
        if is_comment(record.cells[0]):
            return not self.shape.fits(record.cells) or not self.pattern.values(
                self.shape.padded(record.cells)
            )
        words = [cell for cell in filled if not is_missing(cell) and not notation_of(cell)]
        if filled[0] not in words and not (is_date(filled[0]) and len(filled) == 1):
            return False
        if self.shape.fits(record.cells):  # A spreadsheet pads its titles, and a row may have gaps.
            set_apart = head[first_row].line - record.line > first_row - at
            is_short = len(filled) == 1 or 2 * len(filled) <= self.shape.least
            return (is_short and (set_apart or not self.known)) or _is_prose(head, at)
        if folded(filled[0]) in self.pattern.known_words or (len(filled) > 1 and len({*filled}) == 1):
            return False
        nearly_fits = (
            len(filled) > 1 and abs(len(filled) - self.shape.least) == 1 and " " not in record.text.strip()
        )
        return 2 * len(words) >= len(filled) and not (nearly_fits and below.line == record.line + 1)

    def is_subheading(self, cells: list[str]) -> bool:
        """Whether a record below the header gives units or the like, and is no failed reading."""
        padded = self.shape.padded(cells)
        if self._are_units(padded) and not self.pattern.is_familiar(padded):
            return True
        words = self.pattern.strangers(padded)
        if self.pattern.values(padded) or self.pattern.is_familiar(padded) or len({*cells} - {""}) < 2:
            return False
        return bool(words) and (not self.known or self.known.subheadings) and not any(map(_is_failure, words))

    def _as_header(self, head: list[Record], at: int) -> list[str] | None:
        """A record's cells as one name for each column, if they are as many."""
        first, *rest = cells = head[at].cells
        width = self.shape.width
        if first in ("#", "%") and len(rest) == width:  # As NumPy, gnuplot and Octave write it
            return rest
        cells = [re.sub("^[#%] ", "", first), *rest]
        if self._has_row_names(head, at):
            return self.shape.padded(["", *cells])
        if self.shape.fits(cells):
            return self.shape.padded(cells)
        # An oscilloscope adds its time base to the right of the names and their units.
        has_units = at + 2 < len(head) and len(head[at + 1].cells) == len(cells) > width
        return cells[:width] if has_units and self._are_units(head[at + 1].cells[:width]) else None

    def _has_row_names(self, head: list[Record], at: int) -> bool:
        """Whether a record that is one cell short is R's header, above a column that names the rows."""
        record = head[at]
        if (
            not 2 <= sum(map(bool, record.cells)) == self.shape.least - 1
            or len(record.cells) >= self.shape.width
        ):
            return False
        names = [below.cells[0] for below in head[at + 1 :] if self.is_row(below)]
        if not record.cells[0] or not names or len({*names}) < len(names):
            return False
        digits = [re.sub(r"\.0$|[.,\s](?=\d{3})", "", name) for name in names]  # As a spreadsheet saved them
        numbered = all(name.isdecimal() and len(name) < 10 for name in digits)
        in_order = numbered and all(int(a) < int(b) for a, b in pairwise(digits))
        is_quoted = head[at + 1].text.startswith('"') and numbered
        return (
            not _has_pauses(head, at)
            and head[at + 1].line == record.line + 1
            and (in_order or is_quoted or 0 not in self.pattern.forms)
        )

    def _known_names(self, cells: list[str]) -> int:
        """How many of the model's names a record has, if that shows it to be the header."""
        assert self.known
        names = iter(self.known.names)
        if sum(map(bool, cells)) > 1 and all(cell in names for cell in cells if cell):
            return len(cells)  # Numbers count only in their order.
        wanted = {
            simplified(name) for name in self.known.names if not is_number(name) and not is_missing(name)
        }
        found = {simplified(cell) for cell in cells if folded(cell) not in self.known.words} & wanted
        is_short = 2 * sum(map(bool, cells)) <= self.shape.least
        return 0 if len(found) == 1 and (is_short or self.pattern.values(cells)) else len(found)

    def _reads_as_names(self, cells: list[str], head: list[Record], at: int) -> bool:
        pattern = self.pattern
        filled = [cell for cell in cells if cell]
        unnamed = sum(not cells[i] and any(row[i] for row in self.full[-20:]) for i in range(1, len(cells)))
        if 2 * len(filled) <= self.shape.least and not (len(cells) == 2 and cells[1]):
            return False
        if unnamed > max(1, len(cells) // 10) or _is_prose(head, at):
            return False
        words = pattern.strangers(cells)
        if self._is_numbered(cells, words):
            return True
        failures = sum(map(_is_failure, words))
        if failures and (2 * failures > len(filled) or pattern.is_familiar(cells)):
            return False
        if len({*filled}) < min(len(filled), 2):
            return False
        if not pattern.forms:
            if len(head) == 1:
                return not self.known
            if self.known:
                return not self.known.names and not pattern.is_familiar(cells)
            return pattern.is_out_of_place(cells) and len({*filled}) == len(filled)
        if self.known:
            is_whole = len({*words}) == len(words) > pattern.is_familiar(cells)
            return is_whole and not pattern.values(cells)
        # A column may be named after one of its words, as in spam and ham.
        return len(words) > pattern.values(cells) and not (
            pattern.values(cells) and pattern.is_familiar(cells)
        )

    def _is_numbered(self, cells: list[str], words: list[str]) -> bool:
        """Channels and wavelengths rise steadily, and pandas numbers its columns from 0."""
        places = [
            i
            for i, cell in enumerate(cells)
            if re.fullmatch(r"[0-9]{1,9}(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?", cell)
        ]
        values = [float(cells[i]) for i in places]
        steps = [b - a for a, b in pairwise(values)]
        rows = [row for row in self.full if row != cells]
        if not steps or len(values) < self.pattern.values(cells) or self.pattern.is_familiar(cells):
            return False
        counts = values[0] in (0, 1, places[0] + 1) and 10 * sum(
            v != values[0] + i for i, v in enumerate(values)
        ) <= len(values)
        if counts and len(values) >= _LONG_COUNT:
            return not any(sum(row[i] == cells[i] for i in places) > len(places) / 2 for row in rows)
        if counts and len(values) > 2 and all(self._lacks_fraction(cells, i) for i in places[:-1]):
            return True
        # A model's words would be familiar, so only a word among numbers is a sign there.
        is_odd = bool(words) or self.pattern.is_out_of_place(cells)
        if self.known:
            return (
                is_odd and bool(self.known.names) and all(map(is_number, self.known.names[1:-1])) and counts
            )
        if counts and not is_odd:
            is_new = [all(row[i] != cells[i] for row in rows) and "." not in cells[i] for i in places]
            return len(values) > 2 and len(rows) >= 4 and any(is_new)
        is_even = len(steps) >= 2 and max(steps) <= 1.5 * min(steps)
        return is_odd and (counts or (min(steps) > 0 and (is_even or len(steps) >= 3)))

    def _lacks_fraction(self, cells: list[str], position: int) -> bool:
        others = [row[position] for row in self.full if row != cells]
        return (
            cells[position].isdecimal()
            and len(others) > 3
            and all(re.search("[.,]", cell) for cell in others)
        )

    def _are_units(self, cells: list[str]) -> bool:
        """Whether at least half of the columns of values have a unit here, and no other column has a name."""
        forms = self.pattern.forms
        filled = {i: cell for i, cell in enumerate(cells) if cell and not is_number(cell)}
        units = {i for i, cell in filled.items() if _UNIT.fullmatch(cell) and cell.lower() != "n/a"}
        if not units or self.pattern.values(cells):
            return False
        return 2 * len(units) >= len(filled) and all(i in forms for i in filled.keys() - units)
