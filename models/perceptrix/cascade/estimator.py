"""The cascade as a scikit-learn classifier."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from perceptrix.cascade import cpa
from perceptrix.cascade.chain import stage_log
from perceptrix.cascade.coding import assemble, binary_code
from perceptrix.cascade.curve import LearningCurve
from perceptrix.cascade.truth_table import lossless_quantiser
from perceptrix.errors import InputError
from perceptrix.progress import Progress, silent


class CascadeClassifier(ClassifierMixin, BaseEstimator):
    """A cascade of dual-output perceptrons with integer weights. It predicts what the hardware does."""

    def __init__(
        self,
        learner: str = "auto",
        *,
        effort: int | None = None,
        input_bits: int | None = None,
        weight_format: str = "real",
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.learner = learner
        self.effort = effort
        self.input_bits = input_bits
        self.weight_format = weight_format
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, progress: Progress = silent) -> "CascadeClassifier":
        features, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("a classifier needs two classes or more, but the labels hold one class")
        seed = int(check_random_state(self.random_state).randint(1 << 31))
        self.quantiser_ = lossless_quantiser(features, classes, self.input_bits)
        inputs = self.quantiser_(features)
        code = binary_code(len(self.classes_))
        steps = self.effort or cpa.DEFAULT_STEPS
        targets = code[classes].T > 0
        chains = [cpa.learn_chain(inputs, t, seed, steps, self.weight_format, progress) for t in targets]
        self.stages_ = [stage_log(chain, inputs, t) for chain, t in zip(chains, targets, strict=True)]
        errors = [float(stage.errors) for stages in self.stages_ for stage in stages]
        self.curve_ = LearningCurve("Neurons", "Rows wrong", list(range(1, len(errors) + 1)), errors)
        self.learner_ = "cpa"
        self.network_ = assemble(self.quantiser_.bits, chains, code)
        self.n_neurons_ = self.network_.n_neurons
        return self

    def predict(self, X: ArrayLike) -> NDArray:
        check_is_fitted(self)
        features = validate_data(self, X, dtype=np.float64, reset=False)
        return self.classes_[self.network_.classify(self.quantiser_(features))]
