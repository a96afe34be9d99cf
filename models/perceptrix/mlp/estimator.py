"""The MLP as scikit-learn estimators. They train and answer with the golden model, so as the core does."""

from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_expit, softmax
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from perceptrix.errors import InputError
from perceptrix.estimators import Estimator
from perceptrix.fp32.activation_kind import Activation
from perceptrix.mlp.backprop import answer, output_nets, run
from perceptrix.mlp.learners import search, stability
from perceptrix.mlp.learners.scaling import Columns
from perceptrix.mlp.learners.trainer import DIVERGED, Task, blank_layers, one_hot, squared_errors
from perceptrix.mlp.network import MAX_WEIGHTS, Floats, Loss, MlpNetwork, check_weight_count, unscaled_network
from perceptrix.mlp.settings import weight_count
from perceptrix.progress import Progress, silent

ACTIVATIONS = {
    "sigmoid": Activation.SIGMOID,
    "logistic": Activation.SIGMOID,  # scikit-learn's name for it
    "paper": Activation.PAPER,
    "tanh": Activation.TANH,
    "relu": Activation.RELU,
}
LOSSES = {"cross_entropy": Loss.CROSS_ENTROPY, "squared_error": Loss.SQUARED_ERROR}

_FLOAT32 = np.finfo(np.float32)
_WIDTHS = (16, 64, 128)  # Of the one hidden layer, where that is left to validation
_ROWS_TO_CHOOSE_BY = 1000  # With fewer, validation cannot tell networks apart, and the smallest is taken.


class _OnlineMLP(Estimator):
    kind = "mlp"

    hidden_layer_sizes: Any
    activation: str
    learning_rate: float | str
    max_iter: int | str
    decay: float
    rule: str

    network_: MlpNetwork
    learning_rate_: float
    loss_curve_: list[float]
    n_iter_: int
    _started_with: dict[str, Any]  # The parameters of the last call that learned

    def _fit(self, inputs: Floats, targets: NDArray, outputs: int, progress: Progress) -> Self:
        rate, epochs, seed = self._rate(), self._epochs(), self._seed()
        task = self._task(inputs, targets, outputs, seed)
        trained = search.train(task, self._blanks(task), rate, epochs, seed, progress)
        self.network_, self.learning_rate_, self.loss_curve_ = trained.network, trained.rate, trained.curve
        if self.rule == "safe":
            self.network_ = stability.made_safe(replace(task, blank=trained.network), keep_lower=bool(rate))
        self.n_iter_, self._started_with = len(trained.curve), self.get_params()
        return self

    def _continued(self, rows: int) -> MlpNetwork:
        """A copy of the network, with what `set_params` has changed since. Its structure cannot change."""
        network, before = self.network_.copy(), self._started_with
        changed = {
            name for name, value in self.get_params().items() if not np.array_equal(value, before[name])
        }
        for name in sorted(changed & {"hidden_layer_sizes", "activation", "loss", "rule"}):
            raise InputError(f"{name} cannot change between calls of partial_fit; call fit to start afresh")
        if "learning_rate" in changed:
            network.learning_rate = self._rate() or network.learning_rate
        if "decay" in changed:
            network.decay, network.iteration, network.position = self._decay(), 0, 0
            network.samples_per_iteration = (network.samples_per_iteration or rows) if network.decay else 0
        return network

    def _partial_fit(self, inputs: Floats, targets: NDArray, outputs: int) -> Self:
        rate = self._rate()
        if hasattr(self, "network_"):
            network, curve, rate = self._continued(len(inputs)), self.loss_curve_, rate or self.learning_rate_
        else:
            seed = self._seed()
            task = self._task(inputs, targets, outputs, seed)
            rate = rate or search.cautious_rate(task.blank)
            network, curve = task.start(rate, np.random.default_rng(seed)), []
            network.samples_per_iteration = len(inputs) if network.decay else 0
            if self.rule == "safe":
                network.value_limit, network.error_limit = stability.UNTRAINED_LIMITS
        wanted = one_hot(targets, outputs) if network.classifier else targets

        def error(of: MlpNetwork) -> float:
            return float(squared_errors(of, answer(of, inputs).values, wanted).mean())

        before = network.copy()
        results = run(network, inputs, wanted)
        after = 0 if network.classifier else error(network)  # Sigmoid outputs cannot run away.
        if network.error_limit:  # A wild row is far off before and after, and has done no harm.
            diverged = after >= DIVERGED and after > 4 * error(before)
        else:
            diverged = bool(results.rejected) or not (after < DIVERGED or after < error(before))
        if results.overflow or diverged:
            raise search.divergence(before.learning_rate)
        curve.append(float(squared_errors(network, results.values, wanted).mean()))
        self.network_, self.learning_rate_, self.loss_curve_, self.n_iter_ = network, rate, curve, len(curve)
        self._started_with = self.get_params()
        return self

    def _task(self, inputs: Floats, targets: NDArray, outputs: int, seed: int) -> Task:
        self._check_choices(rule=("safe", "plain"), activation=("auto", *ACTIVATIONS))
        rng = np.random.default_rng(seed)
        columns = Columns.of(inputs, rng)
        blank = unscaled_network(
            blank_layers(self._sizes(inputs.shape[1], outputs)),
            hidden_activation=ACTIVATIONS.get(self.activation, Activation.SIGMOID),
            decay=self._decay(),
        )
        blank.input_scaling = columns.scaling
        return Task(blank, columns.without_outliers(inputs), self._aim(blank, targets, rng))

    def _blanks(self, task: Task) -> list[MlpNetwork]:
        """The networks that validation chooses among."""
        blank, (inputs, *hidden, outputs) = task.blank, task.blank.sizes
        if len(task.inputs) < _ROWS_TO_CHOOSE_BY or not hidden:
            return [blank]
        wider = _WIDTHS[1:] if _is_auto(self.hidden_layer_sizes) else ()
        kinds = [blank.hidden_activation, *[Activation.RELU] * _is_auto(self.activation)]
        return [
            replace(blank, layers=blank_layers(sizes), hidden_activation=kind)
            for sizes in (blank.sizes, *((inputs, width, outputs) for width in wider))
            if weight_count(sizes) <= MAX_WEIGHTS
            for kind in kinds
        ]

    def _aim(self, blank: MlpNetwork, targets: NDArray, rng: np.random.Generator) -> NDArray:
        """Set up the outputs of `blank`, and return the targets to train on."""
        raise NotImplementedError

    def _sizes(self, inputs: int, outputs: int) -> list[int]:
        given: Any = _WIDTHS[0] if _is_auto(self.hidden_layer_sizes) else self.hidden_layer_sizes
        hidden = list(given) if np.iterable(given) else [given]
        if not all(isinstance(size, Integral) and int(size) > 0 for size in hidden):
            raise InputError(f"hidden_layer_sizes must be 'auto' or whole numbers from 1 up, got {given!r}")
        sizes = [inputs, *map(int, hidden), outputs]
        check_weight_count(weight_count(sizes))
        return sizes

    def _rate(self) -> float | None:
        rate: Any = self.learning_rate
        if rate == "auto":
            return None
        if not (isinstance(rate, Real) and float(_FLOAT32.tiny) <= float(rate) <= float(_FLOAT32.max)):
            raise InputError(f"learning_rate must be 'auto' or a number above 0, got {rate!r}")
        return float(np.float32(rate))

    def _decay(self) -> float:
        if not (isinstance(self.decay, Real) and 0 <= self.decay <= _FLOAT32.max):
            raise InputError(f"decay must be a number from 0 up, got {self.decay!r}")
        return float(np.float32(self.decay))

    def _epochs(self) -> int | None:
        epochs: Any = self.max_iter
        if epochs == "auto":
            return None
        if not (isinstance(epochs, Integral) and int(epochs) > 0):
            raise InputError(f"max_iter must be 'auto' or a whole number from 1 up, got {epochs!r}")
        return int(epochs)

    def _inputs(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float32, reset=False)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "network_")


class OnlineMLPClassifier(ClassifierMixin, _OnlineMLP):
    """A multi-layer perceptron with one sigmoid output a class, trained a row at a time in binary32.

    It scales its own inputs, as the core does.

    Parameters
    ----------
    hidden_layer_sizes : the neurons in each hidden layer, () for none, or "auto" to choose by validation.
    activation : "sigmoid", "tanh" or "relu" for the hidden layers, "auto" to choose by validation, or "paper"
        for the three-piece cubic sigmoid of Rezvani et al. in all layers.
    loss : "cross_entropy" or "squared_error".
    learning_rate : a number, or "auto" to choose one by validation.
    max_iter : the number of epochs, or "auto" to choose it by validation.
    decay : after epoch k the rate is divided by 1 + k * decay; 0 keeps it fixed.
    rule : how the fitted network goes on learning, in `partial_fit` and on a chip. "safe" limits each step,
        at a rate at which no run of samples does much harm. "plain" keeps the rate that it was trained at.
    random_state : seeds the weights, the folds and the order of the rows.

    Attributes
    ----------
    network_ : the `MlpNetwork` that a core starts with.
    learning_rate_, n_iter_ : the rate and the epochs that were used.
    loss_curve_ : the mean squared error of the outputs in each epoch.
    """

    def __init__(
        self,
        hidden_layer_sizes: Any = "auto",
        *,
        activation: str = "auto",
        loss: str = "cross_entropy",
        learning_rate: float | str = "auto",
        max_iter: int | str = "auto",
        decay: float = 0.0,
        rule: str = "safe",
        random_state: Any = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.loss = loss
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.decay = decay
        self.rule = rule
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, progress: Progress = silent) -> Self:
        inputs, labels = validate_data(self, X, y, dtype=np.float32)
        classes, numbers = self._classes(labels)
        self._fit(inputs, numbers, len(classes), progress)
        self.classes_ = classes
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn from each row once, in order, exactly as a core would.

        Unless `fit` came first, the first call needs all the `classes`, and its rows fix the scaling.
        """
        classes = self._lasting_classes(classes)
        inputs, labels = validate_data(self, X, y, dtype=np.float32, reset=not hasattr(self, "network_"))
        known, numbers = self._classes(labels, classes)
        self._partial_fit(inputs, numbers, len(known))
        self.classes_ = known
        return self

    def predict(self, X: ArrayLike) -> NDArray:
        inputs = self._inputs(X)
        return self.classes_[answer(self.network_, inputs).classes]

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """The sigmoid outputs, scaled to sum to 1. They are taken from the sums, so none is exactly 0."""
        inputs = self._inputs(X)
        return softmax(log_expit(output_nets(self.network_, inputs).astype(np.float64)), axis=1)

    def _aim(self, blank: MlpNetwork, targets: NDArray, rng: np.random.Generator) -> NDArray:
        self._check_choices(loss=LOSSES)
        blank.loss = LOSSES[self.loss]
        if blank.hidden_activation == Activation.PAPER:
            blank.output_activation = Activation.PAPER
        return targets


class OnlineMLPRegressor(RegressorMixin, _OnlineMLP):
    """A multi-layer perceptron with linear outputs, trained a row at a time in binary32.

    It scales its own inputs and targets, as the core does. The parameters and attributes are those of
    `OnlineMLPClassifier`, without `loss`.
    """

    def __init__(
        self,
        hidden_layer_sizes: Any = "auto",
        *,
        activation: str = "auto",
        learning_rate: float | str = "auto",
        max_iter: int | str = "auto",
        decay: float = 0.0,
        rule: str = "safe",
        random_state: Any = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.decay = decay
        self.rule = rule
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, progress: Progress = silent) -> Self:
        inputs, targets = self._examples(X, y, reset=True)
        return self._fit(inputs, targets, targets.shape[1], progress)

    def partial_fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from each row once, in order, exactly as a core would.

        Unless `fit` came first, the rows of the first call fix the scalings.
        """
        inputs, targets = self._examples(X, y, reset=not hasattr(self, "network_"))
        return self._partial_fit(inputs, targets, targets.shape[1])

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        inputs = self._inputs(X)
        values = answer(self.network_, inputs).values.astype(np.float64)
        return values[:, 0] if values.shape[1] == 1 else values

    def _examples(self, X: ArrayLike, y: ArrayLike, reset: bool) -> tuple[Floats, Floats]:
        inputs, targets = validate_data(self, X, y, dtype=np.float32, multi_output=True, reset=reset)
        return inputs, check_array(targets.reshape(len(inputs), -1), dtype=np.float32, input_name="y")

    def _aim(self, blank: MlpNetwork, targets: NDArray, rng: np.random.Generator) -> NDArray:
        columns = Columns.of(targets, rng)
        blank.classifier, blank.output_activation, blank.loss = False, Activation.LINEAR, Loss.SQUARED_ERROR
        blank.target_scaling, blank.output_scaling = columns.scaling, columns.inverse_scaling
        return columns.without_outliers(targets)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def _is_auto(value: object) -> bool:
    return isinstance(value, str) and value == "auto"
