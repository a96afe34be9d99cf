"""Which of a file's first records are titles, which is the header, and where the data starts."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from perceptrix.errors import InputError
from perceptrix.table.numbers import is_number, is_word
from perceptrix.table.records import Record


@dataclass(frozen=True)
class Hints:
    """What the caller knows about the table."""

    header: bool | None = None
    names: Sequence[str] = ()  # Likely to be in it
    words: Sequence[str] = ()  # Known to be data
    # The only rows with numbers in them that are headers; None if any may be one.
    numbered: Sequence[list[str]] | None = None
    lone_numbers: bool = False  # Whether a row may be one number with a decimal comma


@dataclass(frozen=True)
class Shape:
    width: int
    least: int  # The columns from here on are empty, so a record may leave them out.

    def fits(self, cells: list[str]) -> bool:
        return len(cells) >= self.least and not any(cells[self.width :])

    def padded(self, cells: list[str]) -> list[str]:
        return (cells + [""] * self.width)[: self.width]

    def ragged(self, path: Path, record: Record) -> InputError:
        count = len(record.cells)
        return InputError(
            f"{path}, line {record.line}: {count} cell{'s' * (count != 1)}, where the other rows have "
            f"{self.width}; the line starts with {record.cells[0][:40]!r}"
        )


@dataclass(frozen=True)
class Layout:
    shape: Shape
    names: list[str] | None
    first_line: int  # Of the data
    skipped: list[Record]  # Titles, units and the like


def simplified(name: str) -> str:
    """A name without the case, spaces and underscores that change when people retype it."""
    return "".join(unicodedata.normalize("NFC", name).casefold().replace("_", " ").split())


def find_layout(path: Path, head: list[Record], hints: Hints) -> Layout:
    shape = _shape(head)
    head = [_without_comment_sign(record, shape) for record in head]
    full = [Record(line, shape.padded(cells)) for line, cells in head if shape.fits(cells)]
    later = [record.cells for record in full[len(full) // 2 :]]
    numeric = [i for i in range(shape.width) if _mostly_numbers([cells[i] for cells in later])]

    start = next((i for i, record in enumerate(full) if _is_data(record.cells, numeric, later)), 0)
    header = _choose_header(full, start, numeric, hints)
    while header and start and full[start - 1].line > header.line:
        if not any(is_number(full[start - 1].cells[i]) for i in numeric):
            break  # A row of units has no number, and a damaged row must not pass for one.
        start -= 1
    data = [record for record in full[start:] if header is None or record.line > header.line]
    if not data:
        raise InputError(f"{path} has a header but no rows of data")

    skipped = [record for record in head if record.line < data[0].line]
    if header is not None:
        skipped = [record for record in skipped if record.line != header.line]
    for record in skipped:
        above_header = header is not None and record.line < header.line
        if not (above_header or shape.fits(record.cells) or _is_title(record.cells, shape, header)):
            raise shape.ragged(path, record)
    return Layout(shape, header and header.cells, data[0].line, skipped)


def _shape(head: list[Record]) -> Shape:
    # Titles are short and come first, so a tie goes to the wider rows.
    counts = Counter(len(record.cells) for record in head)
    lengths = [length for length in counts if length > 1 or counts[1] > 0.8 * len(head)]
    width = max(lengths or counts, key=lambda length: (counts[length], length))
    usual = [record.cells for record in head if len(record.cells) == width]
    return Shape(width, least=max(i for i in range(width) if any(cells[i] for cells in usual)) + 1)


def _without_comment_sign(record: Record, shape: Shape) -> Record:
    """NumPy's savetxt and gnuplot put "# " before the header."""
    first, *rest = record.cells
    if first == "#" and len(rest) == shape.width:
        return Record(record.line, rest)
    return Record(record.line, [first.removeprefix("# "), *rest])


def _mostly_numbers(cells: list[str]) -> bool:
    return sum(map(is_number, cells)) > sum(map(is_word, cells))


def _is_data(cells: list[str], numeric: list[int], later: list[list[str]]) -> bool:
    """Whether a record could be a row. One with a stray word counts, and is reported later."""
    words = sum(is_word(cells[i]) for i in numeric)
    numbers = sum(is_number(cells[i]) for i in numeric)
    mostly_filled = 2 * sum(bool(cell.strip("-")) for cell in cells) > len(cells)
    if not words:
        return mostly_filled or (numbers > 0 and not is_word(cells[0]))
    others = (i for i, cell in enumerate(cells) if i not in numeric and is_word(cell))
    familiar = words == 1 and any(cells[i] == row[i] for i in others for row in later)
    return mostly_filled and (numbers > words or familiar)


def _choose_header(full: list[Record], start: int, numeric: list[int], hints: Hints) -> Record | None:
    if hints.header is False:
        return None
    known = {simplified(name) for name in hints.names if is_word(name)} - {*map(simplified, hints.words)}

    def merit(record: Record) -> tuple[int, int]:
        """Group names and units repeat or have gaps; of equals, the upper one wins."""
        filled = {cell for cell in record.cells if cell}
        return len(known & {*map(simplified, filled)}), len(filled) + sum(map(is_word, filled))

    first = full[start]
    if merit(first)[0] or first.cells in (hints.numbered or ()):
        return first
    above = [record for record in full[:start] if 2 * sum(map(bool, record.cells)) > len(record.cells)]
    if above:
        return max(above, key=merit)
    if hints.header:
        return first
    if {*first.cells} & {*hints.words} or (hints.numbered is not None and any(map(is_number, first.cells))):
        return None
    rows = [record.cells for record in full[start + 1 :]]
    return first if _reads_as_names(first.cells, rows, numeric) else None


def _reads_as_names(top: list[str], rows: list[list[str]], numeric: list[int]) -> bool:
    """Whether a record that could be a row is a header after all."""
    if not rows:
        return not numeric and any(map(is_word, top))
    columns = list(zip(*rows, strict=True))
    worded = [i for i in range(len(top)) if is_word(top[i])]
    if any(top[i] in columns[i] for i in worded):
        return False
    # A word that is missing from a column whose other values all recur
    out_of_place = any(i in numeric or 2 * len({*columns[i]}) <= len(rows) for i in worded)
    if not any(is_number(cell) for cell in top):
        return out_of_place and len({*top}) == len(top)

    # Channels and wavelengths rise steadily, and pandas numbers its columns from 0.
    numbered = [i for i in range(len(top)) if top[i].replace(".", "", 1).isdecimal()]
    values = [float(top[i]) for i in numbered]
    steps = [b - a for a, b in pairwise(values)]
    if len(steps) < 1 or min(steps) <= 0 or len(numbered) + len(worded) < sum(map(bool, top)):
        return False
    strangers = [top[i] not in columns[i] and "." not in top[i] for i in numbered]
    if values[0] in (0, 1) and max(steps) == 1:
        return out_of_place or (len(rows) >= 4 and len(steps) >= 2 and any(strangers))
    return out_of_place and len(steps) >= 2 and max(steps) <= 1.5 * min(steps)


def _is_title(cells: list[str], shape: Shape, header: Record | None) -> bool:
    """Whether a record of the wrong length is no damaged row and no damaged header."""
    filled = [cell for cell in cells if cell]
    if is_number(filled[0]):
        return False
    return len(filled) == 1 or (header is None and 2 * len(filled) <= shape.width)
