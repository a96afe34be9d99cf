"""From the bytes of a file to records: lists of cells, each with the line that it starts on."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import webencodings

from perceptrix.errors import InputError
from perceptrix.table.limits import MAX_BYTES, MAX_COLUMNS
from perceptrix.table.numbers import is_number

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}

_SAMPLE_LINES = 60
_SAMPLE_CHARACTERS = 6_000
_SAVE_AS_CSV = 'save it as "CSV UTF-8"'


class Record(NamedTuple):
    line: int
    cells: list[str]


def read_content(path: Path) -> bytes:
    """The file as UTF-8, with one kind of line end."""
    with path.open("rb") as file:
        # A pipe has no size until it is read.
        if path.stat().st_size > MAX_BYTES or len(raw := file.read(MAX_BYTES + 1)) > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES >> 30} GiB")
    try:
        text, _ = webencodings.decode(raw, "utf-8", errors="strict")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: this is not UTF-8 text; if it is a spreadsheet or in another "
            f"character encoding, {_SAVE_AS_CSV}"
        ) from None
    del raw
    content = text.encode()
    del text
    if b"\0" in content:
        raise InputError(f"{path} has NUL bytes, so it is binary or in another encoding; {_SAVE_AS_CSV}")
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content


def find_separator(path: Path, content: bytes, lone_numbers: bool) -> str:
    """With `lone_numbers`, lines such as 1,5 are one column with a decimal comma."""
    lines = list(islice(filter(re.compile(r"[^\s,;|]").search, _lines(content)), _SAMPLE_LINES))
    if not lines:
        raise InputError(f"{path} is empty")
    if max(map(lines[-1].count, ",;\t|")) > 2 * MAX_COLUMNS or len(lines[-1].split()) > 10 * MAX_COLUMNS:
        raise InputError(f"{path} has more than the limit of {MAX_COLUMNS:,} columns")
    if lone_numbers and all(is_number(line.strip()) for line in lines[len(lines) // 2 :]):
        return ";"
    # The later lines are the likeliest to be data, and a few thousand characters of them settle it.
    rows = max(2, _SAMPLE_CHARACTERS // len(lines[-1]))
    sample = "\n".join(re.sub(" +", " ", line).strip(" \n") for line in lines[-min(rows, 40) :])
    unquoted = re.sub(r'"[^"]*"', "0", sample)
    # A space beside another separator only pads it.
    unpadded = re.sub(r" ?([,;\t|]) ?", r"\1", unquoted)
    present = _candidates(unpadded)
    if len(present) <= 1:
        return present[0] if present else ","
    import clevercsv

    dialect = clevercsv.Detector().detect(unpadded, delimiters=present, method="consistency")
    return (dialect and dialect.delimiter) or max(present, key=unpadded.count)


def _candidates(sample: str) -> list[str]:
    """The separators in a sample, less those that numbers rule out: CleverCSV favours many columns."""
    if all("\t" in line for line in sample.split("\n")):
        return ["\t"]
    cells = {mark: re.split(f"[{mark}\n]", sample) for mark in SEPARATORS if mark in sample}
    numbers = {mark: sum(map(is_number, cells[mark])) for mark in cells}
    if any(all(is_number(cell) for cell in cells[mark] if "," in cell) for mark in cells if mark != ","):
        cells.pop(",", None)  # Each comma is a decimal one.
    if " " in cells and any(numbers[mark] >= numbers[" "] for mark in cells if mark != " "):
        del cells[" "]
    return [*cells]


def split_records(path: Path, content: bytes, separator: str) -> Iterator[Record]:
    """Every record that has anything in it, with the white space around its cells removed."""
    lines = _lines(content)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            if any(cells):
                yield Record(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f'{path}, line {line}: a cell that opens with " must end with one, and any " inside it must be '
            f"doubled ({error})"
        ) from None


def _lines(content: bytes) -> Iterator[str]:
    return map(bytes.decode, io.BytesIO(content))
