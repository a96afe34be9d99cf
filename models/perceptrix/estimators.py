"""What the scikit-learn estimators of all cores have in common."""

from collections.abc import Collection, Iterator
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from perceptrix.errors import InputError

_CHUNK_CELLS = 1 << 18  # The quantised rows of one chunk stay in the cache.


class Estimator(BaseEstimator):
    kind: str
    random_state: Any

    def _seed(self) -> int:
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _check_choices(self, **choices: Collection[str]) -> None:
        for name, allowed in choices.items():
            if not isinstance(value := getattr(self, name), str) or value not in allowed:
                raise InputError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")

    def _check_count(self, name: str, least: int = 1, most: int = 10**10) -> None:
        """Of a parameter that is left to the learner where it is None."""
        value = getattr(self, name)
        if value is not None and not (isinstance(value, Integral) and least <= int(value) <= most):
            raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}")

    def _classes(self, labels: NDArray, given: ArrayLike | None = None) -> tuple[NDArray, NDArray[np.intp]]:
        """The classes, and each label's number."""
        check_classification_targets(labels if given is None else given)
        names = np.unique(labels if given is None else np.asarray(given))
        if len(names) < 2:
            raise InputError(
                f"a classifier needs two classes or more, but there is one class: {names.tolist()}"
            )
        if len(strange := labels[~np.isin(labels, names)]):
            raise InputError(f"the label {strange.tolist()[0]!r} is not among the classes {names.tolist()}")
        return names, np.searchsorted(names, labels)

    def _lasting_classes(self, given: ArrayLike | None) -> ArrayLike:
        """For `partial_fit`, whose first call fixes them."""
        if not hasattr(self, "network_"):
            if given is None:
                raise InputError("classes must be passed on the first call to partial_fit")
            return given
        if given is not None and not np.array_equal(np.unique(given), self.classes_):
            raise InputError(f"classes must stay {self.classes_.tolist()}, got {np.unique(given).tolist()}")
        return self.classes_

    def _readings(self, X: ArrayLike) -> Iterator[NDArray[np.int64]]:
        """What `quantiser_` makes of the rows, in chunks."""
        check_is_fitted(self, "network_")
        features = validate_data(self, X, dtype=np.float64, reset=False)
        return (self.quantiser_(features[rows]) for rows in chunks(features))


class QuantisedClassifier(ClassifierMixin, Estimator):
    """One whose core takes integers. It predicts what the hardware does."""

    def predict(self, X: ArrayLike) -> NDArray:
        numbers = [self.network_.classify(readings) for readings in self._readings(X)]
        return self.classes_[np.concatenate(numbers)]


def chunks(features: NDArray) -> list[slice]:
    step = max(256, _CHUNK_CELLS // features.shape[1])
    return [slice(start, start + step) for start in range(0, len(features), step)]
