"""How the error fell as a network grew, in a form that can be plotted without knowing the learner."""

from typing import NamedTuple


class LearningCurve(NamedTuple):
    x_label: str
    y_label: str
    x: list[float]
    y: list[float]
