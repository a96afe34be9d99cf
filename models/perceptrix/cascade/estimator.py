"""The cascade as a scikit-learn classifier."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import validate_data

from perceptrix.cascade.area import estimated_luts, most_luts
from perceptrix.cascade.learners import auto, cpa, zero_error
from perceptrix.errors import BudgetError
from perceptrix.estimators import QuantisedClassifier
from perceptrix.progress import Progress, silent
from perceptrix.quantiser import MAX_INPUT_BITS
from perceptrix.table.truth_table import is_truth_table
from perceptrix.toolchain.families import Family


class CascadeClassifier(QuantisedClassifier):
    """A cascade of dual-output perceptrons with integer weights. It predicts what the hardware does.

    Parameters
    ----------
    learner : "auto" chooses size and precision by validation, and hands a complete truth table to
        "exact", which seeks the smallest network with no training error. "cpa" is Genç and
        Güzeliş's constrained pocket algorithm.
    effort : Steps for each attempt at a size ("exact"), each stage ("cpa") or each fit ("auto").
    input_bits : The width of the quantised inputs. "exact" and "cpa" widen it where they must.
    weight_format : How "cpa" holds its weights as it learns: "real", "int16" or "q4.12".
    max_luts : The most LUTs that `perceptrix synth` may count for the default core. If no network is
        that small, `fit` raises a BudgetError.
    family : Whose LUTs are meant, here and in the attributes.
    random_state : The same seed gives the same network, on any number of cores.

    Attributes
    ----------
    network_, quantiser_ : The integer network, and what turns a row into its inputs.
    classes_, n_neurons_ : The label of each class number, and the size of the network.
    learner_ : The learner that ran.
    estimated_luts_ : The area of the default core, which is parallel and has no quantiser stage.
    validation_score_ : The integer network's accuracy in cross-validation. None for "exact" and "cpa".
    area_curve_ : The LUTs and that accuracy for each design that was tried, the smallest first.
    curve_ : The errors after each stage, or the validation loss at each size.
    stages_ : For each chain, the rows that each neuron got right and wrong. Empty for "auto".
    interrupted_ : Whether Ctrl-C cut the search short. The network is exact all the same.
    """

    kind = "cascade"

    def __init__(
        self,
        learner: str = "auto",
        *,
        effort: int | None = None,
        input_bits: int | None = None,
        weight_format: str = "real",
        max_luts: int | None = None,
        family: str = "ecp5",
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.learner = learner
        self.effort = effort
        self.input_bits = input_bits
        self.weight_format = weight_format
        self.max_luts = max_luts
        self.family = family
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, progress: Progress = silent) -> CascadeClassifier:
        self._check_choices(
            learner=("auto", "exact", "cpa"), weight_format=cpa.WEIGHT_FORMATS, family=tuple(Family)
        )
        for name in "effort", "max_luts":
            self._check_count(name)
        self._check_count("input_bits", 2, MAX_INPUT_BITS)
        features, labels = validate_data(self, X, y, dtype=np.float64)
        names, classes = self._classes(labels)
        learner = "exact" if self.learner == "auto" and is_truth_table(features, classes) else self.learner
        settings = (self._seed(), self.effort, self.input_bits, progress)
        if learner == "auto":
            outcome = auto.learn(features, classes, *settings, self.max_luts, self.family)
        elif learner == "exact":
            outcome = zero_error.learn_exact(features, classes, *settings)
        else:
            outcome = zero_error.learn_cpa(features, classes, *settings, self.weight_format)
        luts = estimated_luts(outcome.network, self.family)
        if self.max_luts is not None and most_luts(luts) > self.max_luts:
            raise BudgetError(most_luts(luts), self.family)
        self.network_, self.quantiser_, self.curve_, self.stages_, self.interrupted_ = outcome[:5]
        self.estimated_luts_, self.validation_score_ = luts, outcome.validation_score
        self.area_curve_ = list(outcome.area_curve)
        self.classes_, self.learner_, self.n_neurons_ = names, learner, self.network_.n_neurons
        return self
