"""The input encoding of an export, as portable C and as a table."""

import csv
import io
import math
import re
from typing import NamedTuple

import numpy as np

from perceptrix.export.core import template
from perceptrix.model import Model
from perceptrix.table.encoding import TextColumn
from perceptrix.table.missing import MISSING
from perceptrix.table.spelling import folded

TABLE_FILE = "encoding.csv"

_WHOLE_IN_BINARY32 = 1 << 23  # The sum of two such integers is still exact.


class Step(NamedTuple):
    """How one input of the core comes from one cell. A row of encoding.csv."""

    input: int  # From 0
    column: int  # From 1, in the training table
    name: str
    category: str | None
    fill: float = 0.0
    origin: float = 0.0
    scale: float = 1.0
    limit: float = 1.0
    offset: float | None = None  # These two are the quantiser's.
    gain: float | None = None
    prefix: str = ""  # These four say how the table wrote the number.
    unit: str = ""
    base: int = 10
    bit: int | None = None


def render(model: Model, name: str) -> dict[str, str]:
    """The files, by their paths in the export."""
    values = _values(model, name)
    return {
        f"c/{name}_encode.h": template("encode.h.j2", **values),
        f"c/{name}_encode.c": template("encode.c.j2", **values),
        TABLE_FILE: _table(_steps(model)),
    }


def notes(model: Model, name: str) -> str:
    """The section of the export's README, in Markdown."""
    return template("encoding.md.j2", **_values(model, name))


def _values(model: Model, name: str) -> dict[str, object]:
    columns, steps = model.encoding.columns, _steps(model)
    return {
        "name": name,
        "NAME": name.upper(),
        "model": model,
        "encoding": model.encoding,
        "steps": steps,
        "cell_of": [cell for cell, column in enumerate(columns) for _ in range(column.width)],
        "by_case": _told_apart_by_case(model),
        "is_noted": any(
            step.prefix or step.unit or step.base != 10 or step.bit is not None for step in steps
        ),
        "needs_binary64": _needs_binary64(model, steps),
        # A decimal fraction that is read in 32 bits can land on the other side of a quantiser's step.
        "text_needs_binary64": any((step.gain or 0) > 1 for step in steps),
        "missing": MISSING,
        "string": _c_string,
        "comment": _c_comment,
    }


def _needs_binary64(model: Model, steps: list[Step]) -> str | None:
    """The first thing that a C compiler whose `double` has 32 bits could not give the same result for."""
    if not model.quantiser and (model.encoding.target_origin, model.encoding.target_scale) != (0, 1):
        return "the target"
    exact = np.array([(step.origin, step.scale) == (0, 1) for step in steps])
    constants = np.array([(step.fill, step.limit, -step.limit) for step in steps]).T
    with np.errstate(over="ignore", invalid="ignore"):
        rounded = constants.astype(np.float32).astype(np.float64)
        exact &= np.isfinite(rounded).all(axis=0)
        if quantiser := model.quantiser:  # It must only move the point, round, and add an integer.
            shifts = quantiser.offsets * quantiser.scales
            exact &= [
                gain == 0 or (math.frexp(gain)[0] == 0.5 and 1e-30 < gain < 1e30) for gain in quantiser.scales
            ]
            exact &= (shifts % 1 == 0) & (abs(shifts) + (1 << quantiser.bits) <= _WHOLE_IN_BINARY32)
            exact &= (quantiser(np.nan_to_num(rounded)) == quantiser(constants)).all(axis=0)
    return None if exact.all() else f"column {steps[int(np.argmin(exact))].column}"


def _told_apart_by_case(model: Model) -> list[bool]:
    """For each input, whether its column has another word that differs from its own only in case."""
    found = []
    for column in model.encoding.columns:
        if isinstance(column, TextColumn):
            words = [folded(word) for word in column.words]
            found += [words.count(folded(word)) > 1 for word in column.categories]
        else:
            found.append(False)
    return found


def _steps(model: Model) -> list[Step]:
    steps: list[Step] = []
    for column in model.encoding.columns:
        place = (column.position + 1, model.encoding.names[column.position])
        if isinstance(column, TextColumn):
            steps += [Step(len(steps) + i, *place, word) for i, word in enumerate(column.categories)]
        else:
            step = Step(len(steps), *place, None, column.fill, column.origin, column.scale, column.limit)
            steps.append(
                step._replace(prefix=column.prefix, unit=column.unit, base=column.base, bit=column.bit)
            )
    if model.quantiser is None:
        return steps
    pairs = zip(steps, model.quantiser.offsets.tolist(), model.quantiser.scales.tolist(), strict=True)
    return [step._replace(offset=offset, gain=gain) for step, offset, gain in pairs]


def _table(steps: list[Step]) -> str:
    def inert(cell: object) -> object:
        """A spreadsheet would run text that starts like a formula."""
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@'")) else cell

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([Step._fields, *(map(inert, step) for step in steps)])
    return text.getvalue()


def _c_string(text: str) -> str:
    """A literal that holds the text's UTF-8. Question marks could form a trigraph."""
    escaped = re.sub(rb'[^ -~]|["\\?]', lambda found: b"\\%03o" % found[0][0], text.encode())
    return f'"{escaped.decode()}"'


def _c_comment(text: str) -> str:
    return re.sub(r"(?<=[*/?])(?=[*/?])", " ", repr(text))
