"""Reading a table for a model that is already trained: every row is encoded as in training, or refused."""

from collections.abc import Callable
from os import PathLike
from typing import Any, Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from perceptrix.errors import InputError
from perceptrix.table import numbers
from perceptrix.table.cells import Table, counted
from perceptrix.table.columns import Reading, read_bits, read_numbers, with_truths
from perceptrix.table.encoding import Encoding, Features, NumberColumn, TextColumn
from perceptrix.table.layout import Known
from perceptrix.table.missing import MISSING
from perceptrix.table.numbers import Notation
from perceptrix.table.places import Places, find_places
from perceptrix.table.reader import read_table
from perceptrix.table.spelling import folded
from perceptrix.table.words import respell

type Notify = Callable[[str], None]


class Model(Protocol):
    @property
    def encoding(self) -> Encoding: ...
    @property
    def labels(self) -> tuple[str, ...] | None: ...


def read_features(
    model: Model, path: str | PathLike[str], notify: Notify = lambda _: None, *, header: bool | None = None
) -> Features:
    """The features of each row, of a table with or without its target.

    `notify` hears of skipped lines, filled cells and new words.
    """
    table, places = _open(model, path, header, notify)
    return encode_table(model.encoding, table, places, notify, notify)


def read_examples(
    model: Model,
    path: str | PathLike[str],
    notify: Notify = lambda _: None,
    *,
    header: bool | None = None,
    strict: bool = False,
) -> tuple[Features, NDArray[Any]]:
    """Features, with class numbers or with (rows, outputs) targets as the network learns them.

    A label that the model does not know is class -1, which no answer equals; `strict` refuses it, for
    those who learn from the rows. Rows without a target are left out, as in training. `notify` hears
    of both.
    """
    table, places = _open(model, path, header, notify)
    encoding = model.encoding
    for position in encoding.targets:
        if position not in places:
            raise InputError(f"{table.source} needs the target column, {encoding.names[position]!r}")
    features = encode_table(encoding, table, places, notify, notify)
    positions = [places[position] for position in encoding.targets]
    targets: NDArray[Any]
    if model.labels is None:
        targets = encoding.encode_targets(np.column_stack([_quantities(table, place) for place in positions]))
        present = ~np.isnan(targets).any(axis=1)
    else:
        targets, present = _classes(model.labels, table, positions[0], notify, strict)
    if not present.any():
        raise InputError(f"{table.source}: the target, {table.describe(positions[0])}, is empty")
    if present.all():
        return features, targets
    first = table.place(int(np.argmin(present)))
    notify(f"rows left out for having no target: {int((~present).sum()):,}, from {first}")
    return features[present], targets[present]


def _quantities(table: Table, place: int) -> NDArray[np.float64]:
    values, words, _ = read_numbers(table, place)
    for row in (*words[:1], *np.flatnonzero(np.isinf(values))[:1]):
        raise table.not_a_number(place, row)
    return values


def _classes(
    labels: tuple[str, ...], table: Table, place: int, notify: Notify, strict: bool
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    cells = table.text(place)
    words = respell(cells, labels)
    if all(map(numbers.is_number, labels)):
        words = words.set(cells.str.to_lowercase().is_in(MISSING), "")
    if len(new := words.is_null().arg_true()):
        complaint = "is not one of the model's classes"
        if strict or (len(new) == len(words) > 20 * len(labels)):
            raise table.fault(place, new[0], complaint + ("" if strict else ", and nor is any other label"))
        notify(
            str(
                table.fault(
                    place, new[0], f"{complaint}; {counted(len(new), 'such row')} will count as wrong"
                )
            )
        )
    classes = words.replace_strict(labels, range(len(labels)), default=-1, return_dtype=pl.Int64)
    return classes.to_numpy(), (words != "").fill_null(True).to_numpy()


def _open(
    model: Model, path: str | PathLike[str], header: bool | None, notify: Notify
) -> tuple[Table, Places]:
    encoding = model.encoding
    table, places = find_places(encoding, model.labels, read_table(path, header, _known(model)))
    for note in table.notes:
        notify(note)
    if table.mark == "." and encoding.decimal_comma and table.line_word == "line":
        notify(f"{table.source} has decimal points, where the training table had decimal commas")
    return table, places


def _known(model: Model) -> Known:
    encoding = model.encoding
    words = [*(model.labels or ())]
    for column in encoding.columns:
        if isinstance(column, TextColumn):
            words += column.words

    def is_whole_row(line: str) -> bool:
        column, *others = encoding.columns
        if others or isinstance(column, TextColumn):
            return not others and line in words
        notation = numbers.notation_of(line)
        is_alike = notation is not None and notation[:2] == (column.prefix, column.unit)
        return (
            is_alike
            and (encoding.decimal_comma or "," not in line)
            and (notation != numbers.PLAIN or " " not in line)
        )

    return Known(
        names=encoding.names if encoding.has_header else (),
        words=frozenset(folded(word) for word in words if not numbers.is_number(word)),
        has_numbers=any(isinstance(column, NumberColumn) for column in encoding.columns),
        mark="," if encoding.decimal_comma else ".",
        subheadings=encoding.subheadings,
        is_whole_row=is_whole_row,
    )


def encode_table(
    encoding: Encoding, table: Table, places: Places, on_gaps: Notify, on_new: Notify
) -> Features:
    used = encoding.used

    def cells(position: int) -> Any:
        column, *more = used[position]
        place = places[position]
        if isinstance(column, TextColumn):
            words = respell(table.text(place), column.words)
            if len(new := words.is_null().arg_true()):
                complaint = f"is new to the model, and counts as missing ({len(new):,} such cells in all)"
                on_new(str(table.fault(place, new[0], complaint)))
            return words.fill_null("")
        if column.bit is not None:
            return read_bits(table, place, 1 + len(more))
        values = _numbers(column, table, place)
        if missing := int(np.isnan(values).sum()):
            on_gaps(f"{table.describe(place)}: {missing:,} missing, filled with {column.fill:.12g}")
        return values

    return encoding.apply(cells, len(table))


def _numbers(column: NumberColumn, table: Table, place: int) -> NDArray[np.float64]:
    notation = Notation(column.prefix, column.unit, column.base)
    values, words, _ = with_truths(table, place, Reading(*table.parse(place, notation), notation))
    if len(words):
        if numbers.notation_of(table.text(place)[int(words[0])]) not in (None, numbers.PLAIN, notation):
            raise table.fault(
                place, words[0], "is not a number in the unit and notation of the training table"
            )
        raise table.not_a_number(place, words[0])

    # Where no cell proves a mark, 2.800 is read by the model's, unless only the other one makes sense of it.
    if not table.mark and table.columns[place].dtype == pl.String:
        beyond = np.flatnonzero((values > column.high) | (values < column.low))
        cells = notation.bare(table.columns[place].gather(beyond))
        doubtful = beyond[cells.str.contains(numbers.DOUBTFUL).to_numpy()]
        large = values[doubtful][np.abs(values[doubtful]) > 30 * max(abs(column.low), abs(column.high))]
        if len(large) == len(doubtful) > 0 and (np.abs(large) >= 1000).all():
            raise table.either_way(place, doubtful[0], notation)
    return values
