"""How the cells of a table row become the features that a network was trained on."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, NonNegativeInt, model_validator

type Features = NDArray[np.float64]

# A feature saturates at this multiple of the largest one in training, so that no sum can overflow.
HEADROOM = 2.0**20


class Record(BaseModel):
    """A part of a model that is stored as it is declared."""

    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="strings", defer_build=True)


def _optional(default: Any) -> Any:
    """A field that few columns need, and that is stored only for those."""
    return Field(default, exclude_if=lambda value: value == default)


class NumberColumn(Record):
    """One feature, (value - origin) * scale. The two differ from 0 and 1 only where binary32 needs it."""

    kind: Literal["number"] = "number"
    position: NonNegativeInt
    low: FiniteFloat
    high: FiniteFloat
    fill: FiniteFloat  # Stands in for a missing cell.
    origin: FiniteFloat = 0.0
    scale: Annotated[FiniteFloat, Field(gt=0)] = 1.0
    prefix: str = _optional("")  # What stands before the number in each cell, such as "ax="
    unit: str = _optional("")
    base: Literal[10, 16, 60] = _optional(10)  # 60 is h:mm:ss, in seconds.
    bit: NonNegativeInt | None = _optional(None)  # In a string of bits, which one, from 0 at the left

    @property
    def width(self) -> int:
        return 1

    @property
    def limit(self) -> float:
        largest = max(abs(self.low - self.origin), abs(self.high - self.origin)) * self.scale
        return min((largest or 1.0) * HEADROOM, float(np.finfo(np.float64).max))

    def formula(self, value: str) -> str:
        """The feature, as the docs would write it."""
        moved = f"({value} - {self.origin!r})".replace("- -", "+ ") if self.origin else value
        return f"{moved} * {self.scale!r}" if self.scale != 1 else moved.strip("()")

    def encode(self, values: Features) -> Features:
        """The feature of each value, where NaN is a missing cell."""
        features = np.where(np.isnan(values), self.fill, values)
        with np.errstate(over="ignore"):
            features -= self.origin
            features *= self.scale
        return features.clip(-self.limit, self.limit, out=features)


class TextColumn(Record):
    """One feature for each category: 1 where the cell spells it, and 0 for any other cell."""

    kind: Literal["text"] = "text"
    position: NonNegativeInt
    categories: tuple[str, ...] = Field(min_length=1)
    baseline: str | None = None  # In a column of two words, the one that needs no feature

    @property
    def width(self) -> int:
        return len(self.categories)

    @property
    def words(self) -> tuple[str, ...]:
        return self.categories if self.baseline is None else (*self.categories, self.baseline)


type Column = Annotated[NumberColumn | TextColumn, Field(discriminator="kind")]


class Encoding(Record):
    """The layout of the training table, and what was done with each column."""

    names: tuple[str, ...]  # Of all columns, used or not
    has_header: bool
    decimal_comma: bool = False
    subheadings: bool = _optional(False)  # Whether a row of units or the like stood below the header
    columns: tuple[Column, ...] = Field(min_length=1)  # Those that the network sees
    targets: tuple[NonNegativeInt, ...]  # Positions
    # A regression network learns (target - target_origin) * target_scale.
    target_origin: FiniteFloat = 0.0
    target_scale: Annotated[FiniteFloat, Field(gt=0)] = 1.0

    @model_validator(mode="after")
    def _check_positions(self) -> Self:
        positions = [*self.used, *self.targets]
        if max(positions) >= len(self.names) or len(set(positions)) < len(positions):
            raise ValueError("each column must have a position of its own among the names")
        for columns in self.used.values():
            bits = [getattr(column, "bit", None) for column in columns]
            if bits != [None] and bits != list(range(len(bits))):
                raise ValueError("only the bits of one string, in their order, may share a position")
        return self

    @classmethod
    def of_numbers(cls, examples: Features, names: Sequence[str] | None, n_targets: int) -> Self:
        """Columns of numbers with the ranges of `examples`, followed by the targets."""
        width = examples.shape[1]
        spreads = np.nanpercentile(examples, [0, 50, 100], axis=0).T
        columns = [
            NumberColumn(position=position, low=low, fill=middle, high=high)
            for position, (low, middle, high) in enumerate(spreads)
        ]
        numbered = numbered_names(width + n_targets)
        return cls(
            names=numbered if names is None else (*map(str, names), *numbered[width:]),
            has_header=names is not None,
            columns=tuple(columns),
            targets=tuple(range(width, width + n_targets)),
        )

    @property
    def used(self) -> dict[int, list[Column]]:
        """The columns that the network sees, by position. A string of bits has an entry for each bit."""
        found: dict[int, list[Column]] = {}
        for column in self.columns:
            found.setdefault(column.position, []).append(column)
        return found

    @property
    def n_features(self) -> int:
        return sum(column.width for column in self.columns)

    @property
    def feature_names(self) -> list[str]:
        """The users' own text: escape it for wherever it goes."""
        found = []
        for column in self.columns:
            name = self.names[column.position]
            if isinstance(column, TextColumn):
                found += [f"{name} = {category}" for category in column.categories]
            else:
                found.append(name if column.bit is None else f"{name}[{column.bit}]")
        return found

    def apply(self, cells: Callable[[int], Any], rows: int) -> Features:
        """Features from `cells(position)`: floats for numbers or bits, and strings for text."""
        features = np.empty((rows, self.n_features), order="F")
        start = 0
        for position, columns in groupby(self.columns, lambda column: column.position):
            values = cells(position)
            for column in columns:
                if isinstance(column, TextColumn):
                    for offset, category in enumerate(column.categories):
                        features[:, start + offset] = (values == category).to_numpy()
                else:
                    features[:, start] = column.encode(
                        values if column.bit is None else values[:, column.bit]
                    )
                start += column.width
        return features

    def encode(self, rows: Any) -> Features:
        """Features from raw rows: the columns that are used, in order, or a data frame with their names."""
        from perceptrix.table.rows import encode_rows

        return encode_rows(self, rows)

    def encode_targets(self, targets: Features) -> Features:
        return (targets - self.target_origin) * self.target_scale

    def decode_targets(self, outputs: NDArray[Any]) -> Features:
        return outputs.astype(np.float64) / self.target_scale + self.target_origin

    def describe(self, position: int) -> str:
        return describe_column(position, self.names[position] if self.has_header else "")

    def random_features(self, rows: int, seed: int = 0) -> Features:
        """Rows drawn evenly from the training ranges. A model keeps none of its users' own rows."""
        rng = np.random.default_rng(seed)
        parts = []
        for column in self.columns:
            if isinstance(column, TextColumn):
                chosen = rng.integers(len(column.words), size=(rows, 1))
                parts.append((chosen == np.arange(column.width)).astype(np.float64))
            else:
                share = rng.random((rows, 1))
                share = share if column.bit is None else share.round()
                parts.append(column.encode(column.low * (1 - share) + column.high * share))
        return np.hstack(parts)


def numbered_names(width: int) -> tuple[str, ...]:
    """What the columns of a table without a header are called."""
    return tuple(f"column {number}" for number in range(1, width + 1))


def describe_column(position: int, name: str) -> str:
    """A column, as a message names it."""
    return f"column {position + 1}" + (f" ({name[:60]!r})" if name else "")
