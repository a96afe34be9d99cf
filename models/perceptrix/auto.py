"""`--model auto`: try each kind of core that takes a sample a clock, and keep the one that serves best."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import validate_data

from perceptrix.errors import BudgetError
from perceptrix.estimators import QuantisedClassifier
from perceptrix.kinds import AUTO_KINDS, kind_named
from perceptrix.progress import Progress, silent
from perceptrix.table.truth_table import is_truth_table

_LEVEL = 0.005  # Validation accuracies this close are equally good.
_DOUBT = 2.0  # In standard errors
_MANY_ROWS = 1_000
_UNDERFIT, _CLEAR_LEAD = 0.05, 0.025  # On the training rows, and in validation


class AutoClassifier(QuantisedClassifier):
    """The smaller of the cascade and the forest, unless the other validates better.

    A complete truth table goes to the cascade, which learns it without an error.

    Parameters
    ----------
    max_luts, family, random_state : As for either of them.

    Attributes
    ----------
    best_estimator_ : The one that was kept. Its `network_`, `quantiser_`, `classes_` and `estimated_luts_`
        are attributes of this estimator too.
    estimators_ : All that could be fitted within `max_luts`.
    """

    kind = AUTO_KINDS[-1]  # They all take the same inputs.

    def __init__(self, max_luts: int | None = None, family: str = "ecp5", random_state: Any = 0) -> None:
        self.max_luts = max_luts
        self.family = family
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, progress: Progress = silent) -> Self:
        features, labels = validate_data(self, X, y, dtype=np.float64)
        self.estimators_, refusals = [], []
        for name in AUTO_KINDS[:1] if is_truth_table(features, labels) else AUTO_KINDS:

            def observe(task: str, done: int, total: int | None, name: str = name) -> None:
                progress(f"Trying a {name}: {task}", done, total)

            try:
                estimator = kind_named(name).estimator(**self.get_params())
                self.estimators_.append(estimator.fit(features, labels, progress=observe))
            except BudgetError as refusal:
                refusals.append(refusal)
        if not self.estimators_:
            raise min(refusals, key=lambda refusal: refusal.least)
        fitted = self.estimators_
        if self.max_luts and len(features) >= _MANY_ROWS and len(fitted) > 1:
            fitted = without_underfitted(fitted, [each.score(features, labels) for each in fitted])
        best = self.best_estimator_ = choose(fitted, len(features))
        self.network_, self.quantiser_ = best.network_, best.quantiser_
        self.classes_, self.estimated_luts_ = best.classes_, best.estimated_luts_
        return self


def without_underfitted(fitted: list[Any], training_scores: list[float]) -> list[Any]:
    """Drop those that fit even their own rows far worse than another, unless they validate clearly better.

    A budget asks for the best model. The learners validate on different runs of rows, and on a table in time
    order that alone moves their scores by a point or two.
    """
    closest = fitted[int(np.argmax(training_scores))]
    return [
        each
        for each, score in zip(fitted, training_scores, strict=True)
        if score > max(training_scores) - _UNDERFIT
        or (each.validation_score_ or 0) > (closest.validation_score_ or 0) + _CLEAR_LEAD
    ]


def choose(fitted: list[Any], rows: int) -> Any:
    """The smallest of those that validate best.

    On few rows a lead can be luck, and the first kind, which is the plainest, loses least by bad luck. So the
    others are charged for the doubt that is left beyond what counts as level.
    """
    scores = [each.validation_score_ for each in fitted]
    if None in scores:
        return fitted[0]
    doubt = max(0, _DOUBT * np.sqrt(scores[0] * (1 - scores[0]) / rows + 1 / rows**2) - _LEVEL)
    scores[1:] = [score - doubt for score in scores[1:]]
    level = [each for each, score in zip(fitted, scores, strict=True) if score >= max(scores) - _LEVEL]
    return min(level, key=lambda each: each.estimated_luts_)
