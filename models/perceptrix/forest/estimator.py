"""The multiplexer forest as scikit-learn estimators."""

from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import validate_data

from perceptrix.errors import InputError
from perceptrix.estimators import Estimator, QuantisedClassifier, chunks
from perceptrix.forest.area import estimated_luts
from perceptrix.forest.fields import choose_fields
from perceptrix.forest.learners import search
from perceptrix.forest.learners.candidates import Candidates
from perceptrix.forest.learners.growth import Problem
from perceptrix.forest.network import MAX_LEARNING_TABLES, MAX_TABLES
from perceptrix.forest.online import replay
from perceptrix.progress import Progress, silent
from perceptrix.table.rare_classes import class_weights
from perceptrix.toolchain.families import Family

type Seed = int | np.random.RandomState | None

_TAIL_ROWS = 200  # One quantity in so many, at either end, has no say in the size of a vote.


class _MuxForest(Estimator):
    kind = "forest"

    max_luts: int | None
    family: str
    learn_on_chip = False

    def _learn(
        self, features: NDArray, targets: NDArray, weights: NDArray, n_classes: int, progress: Progress
    ) -> None:
        self._check_choices(family=tuple(Family))
        self._check_count("max_luts")
        family, fields = Family(self.family), choose_fields(features)
        readings = np.empty(features.shape, np.int32, order="F")
        for rows in chunks(features):
            readings[rows] = fields(features[rows])
        candidates = Candidates.of(readings, fields, family, bool(self.learn_on_chip))
        problem = Problem(readings, targets, weights, n_classes, candidates, bool(self.learn_on_chip))
        outcome = search.learn(problem, self.max_luts and int(self.max_luts), self._seed(), progress)
        self.network_, self.quantiser_, self.settings_ = outcome.network, fields, outcome.settings._asdict()
        self.validation_score_, self.area_curve_ = outcome.score, outcome.curve
        self.estimated_luts_ = estimated_luts(self.network_, family)


class MuxForestClassifier(QuantisedClassifier, _MuxForest):
    """Threshold neurons select one-bit tables, whose votes are counted. It predicts what the hardware does.

    Parameters
    ----------
    max_luts : The most LUTs that the core may take. With None, the forest is the smallest that validates as
        well as the best.
    family : Whose LUTs those are: "ecp5", "ice40", "gowin", "xilinx" or "intel".
    learn_on_chip : Whether the entries are counters that go on learning, in the core and in `partial_fit`.
    random_state : The same seed gives the same forest, on any number of cores.

    Attributes
    ----------
    network_, quantiser_ : The forest, and what turns a row into its readings.
    classes_ : The label of each class number.
    estimated_luts_ : The area of the core.
    validation_score_ : The accuracy of forests of this size on rows that they had not seen.
    area_curve_ : (LUTs, that accuracy) for each size that was tried.
    settings_ : The learner's settings, as validation chose them.
    """

    def __init__(
        self,
        max_luts: int | None = None,
        family: str = "ecp5",
        learn_on_chip: bool = False,
        random_state: Seed = 0,
    ) -> None:
        self.max_luts = max_luts
        self.family = family
        self.learn_on_chip = learn_on_chip
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, progress: Progress = silent) -> Self:
        return self._fit(X, y, None, progress)

    @available_if(lambda self: self.learn_on_chip)
    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn from each row once, in order, exactly as a core would.

        Unless `fit` came first, the first call is a `fit` that needs all the `classes`. It fixes the selects.
        """
        classes = self._lasting_classes(classes)
        if not hasattr(self, "network_"):
            return self._fit(X, y, classes, silent)
        if not self.network_.learns:
            raise InputError("this forest was fitted without learn_on_chip, so it has no counters")
        features, labels = validate_data(self, X, y, dtype=np.float64, reset=False)
        _, numbers = self._classes(labels, classes)
        for rows in chunks(features):
            _, self.network_ = replay(self.network_, self.quantiser_(features[rows]), numbers[rows])
        return self

    def _fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None, progress: Progress) -> Self:
        features, labels = validate_data(self, X, y, dtype=np.float64)
        names, numbers = self._classes(labels, classes)
        if len(names) > (most := MAX_LEARNING_TABLES if self.learn_on_chip else MAX_TABLES):
            raise InputError(f"this forest can tell at most {most:,} classes apart, not {len(names):,}")
        self._learn(features, numbers, class_weights(np.bincount(numbers))[numbers], len(names), progress)
        self.classes_ = names
        return self


class MuxForestRegressor(RegressorMixin, _MuxForest):
    """A forest with one count, whose votes measure a quantity. It predicts what the hardware does.

    The parameters and attributes are those of MuxForestClassifier, with the RMSE in place of the accuracy.
    """

    def __init__(self, max_luts: int | None = None, family: str = "ecp5", random_state: Seed = 0) -> None:
        self.max_luts = max_luts
        self.family = family
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, progress: Progress = silent) -> Self:
        features, targets = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        halves = np.sort(targets.astype(np.float64)) / 2  # The span of the wholes may overflow.
        tail = -(-len(halves) // _TAIL_ROWS)
        bulk = halves[tail:-tail] if len(halves) > 2 * tail and np.ptp(halves[tail:-tail]) else halves
        middle, unit = float(bulk[0] + bulk[-1]), float(np.ptp(bulk)) / 2.5 or 1.0
        with np.errstate(over="ignore"):
            standard = (targets.astype(np.float64) - middle) / unit
        self._learn(features, standard, np.ones(len(standard)), 0, progress)
        network = self.network_
        assert network.steps is not None
        assert network.offsets is not None
        offsets = middle + unit * network.offsets
        self.network_ = replace(network, steps=network.steps * unit, offsets=offsets)
        self.validation_score_ *= unit
        self.area_curve_ = [(luts, rmse * unit) for luts, rmse in self.area_curve_]
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        return np.concatenate([self.network_.estimate(readings)[:, 0] for readings in self._readings(X)])
