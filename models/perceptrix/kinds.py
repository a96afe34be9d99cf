"""The one interface that every kind of core meets. The path from table to report knows no other.

A kind is the package `perceptrix.NAME`, whose module `kind` holds `KIND`.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

from perceptrix.errors import InputError

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from perceptrix.export.core import Options, Rendered
    from perceptrix.export.folder import IpFolder
    from perceptrix.export.streams import Streams
    from perceptrix.model import Model
    from perceptrix.quantiser import Quantiser
    from perceptrix.report.diagram import Diagram
    from perceptrix.table.dataset import Dataset
    from perceptrix.table.encoding import Features
    from perceptrix.toolchain.synthesis import Synthesis
    from perceptrix.training_record import Curve

KINDS = ("cascade", "forest", "mlp")
AUTO_KINDS = ("cascade", "forest")  # Those that `--model auto` tries


class Network(Protocol):
    """A golden model's state. `n_outputs` counts its classes, or its quantities."""

    kind: ClassVar[str]

    @property
    def n_inputs(self) -> int: ...
    @property
    def n_outputs(self) -> int: ...
    @property
    def n_neurons(self) -> int: ...
    @property
    def classifier(self) -> bool: ...


class StoredNetwork(Protocol):
    """A pydantic record: the `network` of a model file."""

    @classmethod
    def of(cls, network: Any, quantiser: Any) -> Self: ...
    def build(self) -> tuple[Network, Quantiser | None]: ...


class Kind[N: Network](ABC):
    """Its estimators name it in their attribute `kind`, as its networks do."""

    noun: str  # With its article, for a sentence
    binary32 = False  # Whether the core takes binary32 values, and not a quantiser's integers
    train_options: tuple[str, ...]  # Those of `perceptrix train` that `estimator` takes
    export_options: tuple[str, ...]  # The fields of `Options` that `streams` obeys, beside the name
    stored: type[StoredNetwork]
    streams: type[Streams]

    # Training

    @abstractmethod
    def estimator(self, **options: Any) -> Any:
        """An estimator for those of `train_options` that were given. It refuses any that contradict."""

    def check_limits(self, estimator: Any, inputs: int, outputs: int) -> None:  # noqa: B027
        """Refuse, before it is trained, a network that no core could hold."""

    def fits_slowly(self, estimator: Any) -> bool:
        """Whether even a small table should get one held-out fit, and not five."""
        return False

    @abstractmethod
    def settings(self, fitted: Any) -> dict[str, Any]:
        """What was asked for, or chosen where that was left to the learner."""

    @abstractmethod
    def curve(self, fitted: Any) -> Curve:
        """How the error fell as it learned."""

    # Answering

    def classify(self, network: Any, inputs: NDArray[Any]) -> NDArray[Any]:
        """The class number for each row of the core's inputs."""
        return network.classify(inputs)

    def estimate(self, network: N, inputs: NDArray[Any]) -> NDArray[Any]:
        """The quantities for each row of the core's inputs, as (rows, outputs)."""
        raise InputError(f"{self.noun} gives classes, not quantities")

    def bare_inputs(self, network: Any, quantiser: Quantiser | None) -> tuple[Quantiser | None, Features]:
        """For a network that came with no table: its quantiser, and two rows that span its usual inputs."""
        from perceptrix.quantiser import Quantiser

        quantiser = quantiser or Quantiser.unchanged(network.n_inputs, network.input_bits, network.signed)
        return quantiser, quantiser.span

    # Learning on the chip

    def chip_rates(self, network: N) -> Sequence[float]:
        """The rate that the core learns at, and then the others that are worth trying."""
        raise InputError(f"{self.noun} does not learn on the chip")

    def at_rate(self, network: N, rate: float) -> N:
        """The network with another rate. It refuses one that the core cannot hold."""
        raise InputError(f"{self.noun} does not learn on the chip")

    def replay(
        self, network: N, inputs: NDArray[Any], targets: NDArray[Any], learn: NDArray[Any]
    ) -> NDArray[Any]:
        """What `classify` or `estimate` gives while a copy learns from the rows where `learn` is set."""
        raise InputError(f"{self.noun} does not learn on the chip")

    # Export

    def check_options(self, options: Options) -> None:  # noqa: B027
        """Refuse values of `export_options` that no model could be exported with."""

    def check_table(self, options: Options, dataset: Dataset, estimator: Any) -> None:  # noqa: B027
        """Refuse, before it is trained, what no model of this table could be exported with."""

    def added_luts(self, options: Options, n_inputs: int, estimator: Any) -> int:
        """What these options add to the area that the estimator counts. `build` takes it off the budget."""
        return 0

    @abstractmethod
    def render(self, core: Any, name: str) -> Rendered:
        """The constants and the top of one of its `streams`."""

    def fixed_rate_generics(self, network: N) -> Mapping[str, int]:
        """The top's generics that `synth --fixed-rate` sets."""
        raise InputError(f"--fixed-rate does not apply to {self.noun}")

    @abstractmethod
    def remedies(self, folder: IpFolder, result: Synthesis, fixed_rate: bool) -> list[str]:
        """What would make a core fit its device. None of it may be in force already."""

    # Summary and report

    @abstractmethod
    def describe(self, network: N) -> str: ...

    @abstractmethod
    def draw(self, model: Model) -> Diagram: ...


def kind_named(name: object) -> Kind[Any]:
    if name not in KINDS:
        raise InputError(f"the kind of network must be one of {', '.join(KINDS)}, not {name!r:.40}")
    return import_module(f"perceptrix.{name}.kind").KIND
