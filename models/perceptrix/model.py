"""A trained network with all that stands between it and a table."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from perceptrix.errors import InputError
from perceptrix.kinds import Kind, Network, kind_named
from perceptrix.quantiser import Quantiser
from perceptrix.table.encoding import Encoding, Features
from perceptrix.training_record import Training

_BATCH_VALUES = 1 << 17  # Few enough to stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Model:
    """cells -> `encoding` -> features -> `core_inputs` -> `network` -> class number -> `labels`."""

    network: Any  # The `Network` of its kind
    quantiser: Quantiser | None  # None for a core that takes binary32
    encoding: Encoding
    labels: tuple[str, ...] | None  # As the table spelled them; None for regression
    training: Training | None = None

    def __post_init__(self) -> None:
        inputs, outputs = self.network.n_inputs, self.network.n_outputs
        if self.encoding.n_features != inputs:
            raise InputError(f"the network takes {inputs} inputs, not {self.encoding.n_features}")
        if (self.labels is not None) != self.network.classifier:
            raise InputError("a classifier must have labels, and a regression network none")
        if self.labels is not None and len(self.labels) != outputs:
            raise InputError(f"the network has {outputs} classes, but there are {len(self.labels)} labels")

    @classmethod
    def from_network(
        cls,
        network: Network,
        quantiser: Quantiser | None = None,
        *,
        labels: Sequence[object] | None = None,
        names: Sequence[str] | None = None,
        examples: ArrayLike | None = None,
    ) -> Self:
        """A model for tables that hold the network's inputs, as numbers, and then its targets.

        Without a quantiser a cascade takes its integers as they are. Classes are numbered from 0 unless
        there are `labels`. Rows of `examples` give each input's range and the median that fills a
        missing cell; without them both are inferred from the network's scaling.
        """
        quantiser, ends = kind_named(network.kind).bare_inputs(network, quantiser)
        if labels is None and network.classifier:
            labels = range(network.n_outputs)
        rows = ends if examples is None else np.asarray(examples, np.float64)
        encoding = Encoding.of_numbers(rows, names, n_targets=1 if network.classifier else network.n_outputs)
        return cls(network, quantiser, encoding, None if labels is None else tuple(map(str, labels)))

    @classmethod
    def from_estimator(cls, estimator: Any, examples: ArrayLike | None = None) -> Self:
        """The model of any fitted Perceptrix estimator."""
        if not hasattr(estimator, "network_"):
            raise InputError(f"expected a fitted Perceptrix estimator, got {type(estimator).__name__}")
        return cls.from_network(
            copy.deepcopy(estimator.network_),  # partial_fit would go on changing it.
            getattr(estimator, "quantiser_", None),
            labels=getattr(estimator, "classes_", None),
            names=getattr(estimator, "feature_names_in_", None),
            examples=examples,
        )

    @property
    def kind(self) -> str:
        return self.network.kind

    @property
    def core(self) -> Kind[Any]:
        return kind_named(self.kind)

    @property
    def n_neurons(self) -> int:
        return self.network.n_neurons

    def core_inputs(self, features: Features) -> NDArray[Any]:
        """The words on the core's input stream: integers, or binary32."""
        return to_binary32(features) if self.quantiser is None else self.quantiser(features)

    def classify(self, features: Features) -> NDArray[np.int64]:
        """The class number that the core gives each row."""
        return self._in_batches(self.core.classify, features)

    def estimate(self, features: Features) -> Features:
        """The core's outputs in the table's units, as (rows, outputs)."""
        return self.encoding.decode_targets(self._in_batches(self.core.estimate, features))

    def answer(self, features: Features) -> NDArray[Any]:
        """The label of each row of features; for regression, its estimate."""
        if self.labels is not None:
            return np.array(self.labels, object)[self.classify(features)]
        values = self.estimate(features)
        return values[:, 0] if values.shape[1] == 1 else values

    def predict(self, rows: ArrayLike) -> NDArray[Any]:
        """The answers to raw rows, as `Encoding.encode` takes them. NaN is a missing number."""
        return self.answer(self.encoding.encode(rows))

    def _in_batches(self, answer: Callable[..., NDArray[Any]], features: Features) -> NDArray[Any]:
        step = max(1, _BATCH_VALUES // (features.shape[1] + self.n_neurons))
        batches = (np.ascontiguousarray(features[at : at + step]) for at in range(0, len(features), step))
        return np.concatenate([answer(self.network, self.core_inputs(batch)) for batch in batches])


def to_binary32(features: Features) -> NDArray[np.float32]:
    """Rounded, and saturated where that would give an infinity."""
    largest = np.finfo(np.float32).max
    return np.clip(features, -largest, largest).astype(np.float32)
