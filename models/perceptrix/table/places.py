"""Finding a model's columns in another table: by name where both have names, and else by their order."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl

from perceptrix.errors import InputError
from perceptrix.table.cells import Table, as_text, counted
from perceptrix.table.encoding import Encoding, NumberColumn, TextColumn, numbered_names
from perceptrix.table.numbers import Notation
from perceptrix.table.spelling import simplified
from perceptrix.table.words import respell

type Places = dict[int, int]  # From a position in the training table to one in this table

_SAMPLE_ROWS = 200
_ROW_NUMBER = re.compile(r"|#|id|idx|index|row|no|nr|unnamed:\d+|time|timestamp|date")
_TARGET = re.compile("class|label|target|species|category|output")


def find_places(encoding: Encoding, labels: tuple[str, ...] | None, table: Table) -> tuple[Table, Places]:
    if encoding.has_header and table.has_header:
        try:
            return table, by_name(encoding, table)
        except InputError:
            # Numbers in a header only count the columns, and a slip in them means nothing.
            if not (_counts_columns(encoding.names) and _counts_columns(table.names)):
                raise
    return _by_order(encoding, labels, recut_bits(encoding, table))


def _counts_columns(names: tuple[str, ...]) -> bool:
    numbers = pl.Series(names).cast(pl.Float64, strict=False).to_numpy()
    return 2 * int(np.isin(numbers - np.arange(len(names)), (0, 1)).sum()) > len(names)


def _letters(name: str) -> str:
    """What is left of a name in an ONNX graph, where each sign becomes an underscore."""
    return re.sub(r"\W", "", simplified(name))


def by_name(encoding: Encoding, table: Table) -> Places:
    places: Places = {}
    for key in (str, simplified, _letters):  # pH and PH can be two columns, so exact names go first.
        free: dict[str, list[int]] = {}
        taken = set(places.values())
        for place, name in enumerate(table.names):
            if place not in taken:
                free.setdefault(key(name), []).append(place)
        wanted = {i: key(name) for i, name in enumerate(encoding.names) if i not in places}
        counts = Counter(wanted.values())
        # A name that recurs is matched in order, and only where both tables have it equally often.
        agreed = {name for name, count in counts.items() if len(free.get(name, ())) == count}
        places |= {position: free[name].pop(0) for position, name in wanted.items() if name in agreed}
    for position in encoding.used:
        if position not in places:
            name = encoding.names[position]
            shown = ", ".join(map(repr, table.names[:12])) + ", ..." * (len(table.names) > 12)
            amount = "another number of columns" if name in table.names else "no column"
            raise InputError(
                f"the model needs {name!r}, and {table.source} has {amount} of that name: {shown}"
            )

    # An estimator or an imported network has names for its inputs only.
    numbered = numbered_names(len(encoding.names))
    unnamed = [i for i in encoding.targets if i not in places and encoding.names[i] == numbered[i]]
    taken = set(places.values())
    rest = [
        i
        for i, name in enumerate(table.names)
        if i not in taken and not _ROW_NUMBER.fullmatch(simplified(name))
    ]
    rest = [i for i in rest if _TARGET.fullmatch(simplified(table.names[i]))] or rest
    return places | dict(zip(unnamed, rest, strict=True)) if len(unnamed) == len(rest) else places


def recut_bits(encoding: Encoding, table: Table) -> Table:
    """The bits of a truth table as the model's columns have them, from one string or from several."""
    are_bits = all(isinstance(c, NumberColumn) and {c.low, c.high} <= {0, 1} for c in encoding.columns)
    n_inputs = len(encoding.names) - len(encoding.targets)
    if not are_bits or min(encoding.targets, default=n_inputs) < n_inputs:
        return table
    used = encoding.used
    lengths = [len(used.get(position, "-")) for position in range(n_inputs)]
    found = np.cumsum([len(as_text(column[:1])[0]) for column in table.columns])
    taken = int(np.searchsorted(found, sum(lengths))) + 1
    if taken == n_inputs or sum(lengths) not in found or len(table.names) > taken + len(encoding.targets):
        return table
    joined = pl.select(pl.concat_str(map(table.text, range(taken)))).to_series()
    if not joined.str.contains(f"^[01]{{{sum(lengths)}}}$").all():
        return table
    starts = np.cumsum([0, *lengths])
    columns = [joined.str.slice(int(start), length) for start, length in zip(starts, lengths, strict=False)]
    columns += table.columns[taken:]
    return replace(table, columns=columns, names=numbered_names(len(columns)), has_header=False)


def _by_order(encoding: Encoding, labels: tuple[str, ...] | None, table: Table) -> tuple[Table, Places]:
    """The training table's columns in order, with or without the targets and those that were left out.

    A row number may stand before them. Where that leaves several readings, the values must settle it.
    """
    everything, targets, used = {*range(len(encoding.names))}, {*encoding.targets}, sorted(encoding.used)
    width = len(table.names)
    # Empty columns at the right may be missing values, or only separators at the ends of the lines.
    empty = pl.repeat("", len(table), eager=True)
    table = replace(
        table, names=table.names + ("",) * table.spare, columns=table.columns + [empty] * table.spare
    )
    numbering = _numbering(table)
    order = list(range(len(table.names)))
    named = [i for i in order if table.has_header and _TARGET.fullmatch(simplified(table.names[i]))]
    if len(named) == 1 and targets == {max(everything)}:
        order.insert(width - 1, order.pop(named[0]))

    readings: dict[tuple[int, ...], Places] = {}
    for shift in (0, 1) if numbering is not None else (0,):
        for layout in (everything, everything - targets, targets.union(used), set(used)):
            if width <= len(layout) + shift <= len(table.names):
                places = dict(zip(sorted(layout), order[shift:], strict=False))
                readings.setdefault(tuple(places[position] for position in used), places)
    if not readings:
        raise InputError(
            f"{table.source} has {counted(width, 'column')}, and the model was trained on "
            f"{len(everything)}, or {len(everything - targets)} without the target"
        )
    places, *others = readings.values()
    if others:
        sample = table.take(slice(None, None, max(1, len(table) // _SAMPLE_ROWS)))
        ranked = [
            (_fit(encoding, labels, sample, found, numbering or 0), found) for found in readings.values()
        ]
        ranked.sort(key=lambda pair: -pair[0])
        close = [found for fit, found in ranked if fit >= ranked[0][0] - 0.5]
        # A first column that merely rises is taken for a row number only if nothing else fits.
        close = [found for found in close if numbering or order[0] in found.values()] or close
        if len(close) > 1 and not _is_training_sweep(encoding, table, close[0]):
            raise InputError(
                f"{table.source}, {table.place(0)}: the values do not show which of the model's "
                f"{len(everything)} columns these {width} are, or whether the first only numbers the rows; "
                "give all of the training table's columns, and no others"
            )
        places = close[0]
    if order[0] not in places.values():
        table = replace(table, notes=(*table.notes, "the first column is taken to number the rows"))
    return table, places


def _numbering(table: Table) -> float | None:
    """How surely the first column numbers the rows: None if it cannot, 0 if it may, more if it seems to."""
    if table.has_header and _ROW_NUMBER.fullmatch(simplified(table.names[0])):
        return 2.0
    first = table.text(0).head(_SAMPLE_ROWS).cast(pl.Int64, strict=False)
    steps = first.diff().drop_nulls()
    if first.has_nulls() or (first < 0).any() or (steps <= 0).any():
        return None
    return float(len(steps) >= 2 and (steps == 1).all())


def _is_training_sweep(encoding: Encoding, table: Table, places: Places) -> bool:
    """Whether a first column that counts up spans just what the model's first input did."""
    column = encoding.columns[0]
    if not isinstance(column, NumberColumn) or places[column.position]:
        return False
    values = table.parse(0)[0]
    return (values[0], values[-1]) == (column.low, column.high)


def _fit(
    encoding: Encoding, labels: tuple[str, ...] | None, table: Table, places: Places, numbering: float
) -> float:
    """How many columns are as they were in training. One that nothing is known of counts half."""
    fit = 0.0 if 0 in places.values() else numbering
    used = encoding.used
    for position, place in places.items():
        column = used.get(position, [None])[0]
        words = labels if position in encoding.targets else None
        if isinstance(column, TextColumn) or words:
            known = column.words if isinstance(column, TextColumn) else words or ()
            fit += 1 - respell(table.text(place), known).null_count() / len(table)
        elif column and column.bit is None:
            values, unread = table.parse(place, Notation(column.prefix, column.unit, column.base))
            fit += 1 - (2 * len(unread) + ((values < column.low) | (values > column.high)).sum()) / len(table)
        elif column:
            fit += int((table.text(place).str.len_bytes() == len(used[position])).sum()) / len(table)
        else:
            fit += 1 if position in encoding.targets or (place == 0 and numbering) else 0.5
    return fit
