"""An exported MLP as its ports show it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NotRequired, Self, TypedDict

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveInt

from perceptrix.export.core import CLOCK_PORTS, Options, Port, axi_lite_ports, stream_ports
from perceptrix.export.streams import Fields, Layout, Registers, Streams
from perceptrix.mlp import settings
from perceptrix.mlp.registers import ADDRESS_WIDTH, Register
from perceptrix.model import Model, to_binary32
from perceptrix.table.encoding import Features

DEFAULT_LANES = 4
PAGE_WORDS = 31_250  # A million bits: the most that Vivado takes in a constant or a memory
PAGES = 8  # The core's generics INITIAL_WEIGHTS and INITIAL_WEIGHTS_2 to _8


class _Settings(TypedDict):
    lanes: PositiveInt
    learning: NotRequired[bool]
    fixed_rate: NotRequired[bool]
    fewer_multipliers: NotRequired[bool]


@dataclass(eq=False)
class MlpCore(Streams):
    Settings = _Settings

    lanes: int
    learning: bool = True
    fixed_rate: bool = False
    fewer_multipliers: bool = False

    @classmethod
    def plan(cls, model: Model, options: Options) -> Self:
        """A core holds no setting that it was built without."""
        if fixed_rate := options.fixed_rate or options.no_learning:
            steady = replace(model.network, decay=0.0, samples_per_iteration=0, iteration=0, position=0)
            model = replace(model, network=steady)
        lanes = options.lanes or _default_lanes(model.network.sizes)
        return cls(model, lanes, not options.no_learning, fixed_rate, options.fewer_multipliers)

    @classmethod
    def from_settings(cls, model: Model, settings: dict[str, Any]) -> Self:
        return cls(model, **settings)

    def settings(self, name: str) -> dict[str, Any]:
        return {setting: getattr(self, setting) for setting in _Settings.__annotations__}

    @property
    def learns(self) -> bool:
        return self.learning

    @property
    def layout(self) -> Layout:
        network = self.model.network
        return Layout(network.n_inputs, 32, network.n_outputs + network.classifier, 32)

    @property
    def ports(self) -> list[Port]:
        return [
            *CLOCK_PORTS,
            *stream_ports("s_axis", 32, "One input or target, binary32", "1 with a sample's last value"),
            Port("s_axis_tuser", "in", meaning="1 with a sample's first value: learn from it", default="'0'"),
            *stream_ports(
                "m_axis", 32, "One output, binary32, or the class number", "1 with a result's last value"
            ),
            *axi_lite_ports(ADDRESS_WIDTH),
        ]

    def results(self, samples: Fields) -> Fields:
        return settings.result_packets(self.model.network, samples)

    def answers(self, results: Fields) -> NDArray[Any]:
        return results[:, -1] if self.model.labels else results.astype(np.uint32).view(np.float32)

    def training_samples(self, features: Features, targets: NDArray[Any]) -> tuple[Fields, NDArray[np.int64]]:
        taught = (
            targets[:, None] == np.arange(len(self.model.labels))
            if self.model.labels
            else to_binary32(targets)
        )
        return np.hstack([self.samples(features), taught]), np.ones(len(features), np.int64)

    def learn(self, samples: Fields, users: NDArray[np.int64]) -> Fields:
        self.model = replace(self.model, network=self.model.network.copy())
        return settings.result_packets(self.model.network, *np.hsplit(samples, [self.layout.inputs]))

    def read_model(self, registers: Registers) -> Model:
        sizes = self.model.network.sizes
        words = {register: int(registers.read(register)[0]) for register in settings.SETTING_REGISTERS}
        registers.write(Register.REWIND, 0)
        weights = registers.read(Register.WEIGHT, settings.weight_count(sizes))
        scalings = settings.scaling_words(self.model.network)
        return replace(self.model, network=settings.network_from_words(sizes, words, weights, scalings))


def _default_lanes(sizes: Sequence[int]) -> int:
    """More than usual where a lane's memory would otherwise pass a million bits."""
    for lanes in range(DEFAULT_LANES, 4 * PAGES):
        if sum(-(-neurons // lanes) * (inputs + 3) for inputs, neurons in pairwise(sizes)) <= PAGE_WORDS:
            return min(lanes, max(sizes[1:]))
    return min(DEFAULT_LANES, max(sizes[1:]))
