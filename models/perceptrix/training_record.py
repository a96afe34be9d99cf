"""What a model remembers of its training, for the summary and the report."""

from typing import Literal

from pydantic import NonNegativeInt

from perceptrix.encoding import Record


class Curve(Record):
    """How the error fell: one value for each epoch or stage."""

    x_label: str
    y_label: str
    values: tuple[float, ...]


class HeldOut(Record):
    """Results on rows that chose nothing."""

    method: str
    rows: NonNegativeInt
    score: float
    baseline_score: float  # Of logistic or linear regression, on the same rows
    confusion: tuple[tuple[NonNegativeInt, ...], ...] | None  # (true class, answer)

    @property
    def recalls(self) -> list[float | None]:
        """For each class, the share of its rows that were found; None where it had none."""
        return [row[i] / sum(row) if sum(row) else None for i, row in enumerate(self.confusion or ())]


class Training(Record):
    table: str  # The file's name, without its folder
    rows: NonNegativeInt
    settings: dict[str, str | int | float]
    notes: tuple[str, ...]  # All that was filled in or left out
    metric: Literal["accuracy", "rmse"]
    score: float  # Of this model, on the whole table
    class_rows: tuple[NonNegativeInt, ...] | None
    held_out: HeldOut | None
    curve: Curve | None
