"""An exported forest as its ports show it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NotRequired, Self, TypedDict

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveInt

from perceptrix.errors import ToolError
from perceptrix.export.core import CLOCK_PORTS, Options, Port, axi_lite_ports, stream_ports, whole_bytes
from perceptrix.export.streams import Fields, Layout, Registers, Streams
from perceptrix.forest.network import NO_RUN, ForestNetwork
from perceptrix.forest.registers import ADDRESS_BITS, PAUSED, Register
from perceptrix.forest.stages import Stages, as_built
from perceptrix.model import Model
from perceptrix.table.encoding import Features


class _Settings(TypedDict):
    lanes: PositiveInt
    shape: dict[str, int]
    latency: int
    cycles_per_sample: PositiveInt
    cycles_per_training_sample: NotRequired[PositiveInt]


@dataclass(eq=False)
class ForestCore(Streams):
    Settings = _Settings
    output_name = "count"

    lanes: int  # Inputs in a beat

    @classmethod
    def plan(cls, model: Model, options: Options) -> Self:
        """A beat is whole bytes, and takes as many more inputs than were asked for as fill them."""
        inputs, bits = model.network.n_inputs, model.network.input_bits
        return cls(model, min(whole_bytes((options.lanes or inputs) * bits) // bits, inputs))

    @classmethod
    def from_settings(cls, model: Model, settings: dict[str, Any]) -> Self:
        return cls.plan(model, Options(lanes=settings["lanes"]))

    def settings(self, name: str) -> dict[str, Any]:
        network = self.network
        shape = {
            "inputs": network.n_inputs,
            "input_bits": network.input_bits,
            "neurons": network.n_neurons,
            "tables": network.n_tables,
            "entry_bits": network.entry_bits,
            "result_bits": self.layout.outputs * self.layout.output_bits,
        }
        timing = {"latency": self.stages.latency, "cycles_per_sample": self.beats}
        if network.learns:
            timing["cycles_per_training_sample"] = self.beats - 1 + self.stages.lesson_clocks
        return {"lanes": self.lanes, "shape": shape, **timing}

    @cached_property
    def network(self) -> ForestNetwork:
        """As the VHDL has it at power-up."""
        return as_built(self.model.network)

    @cached_property
    def stages(self) -> Stages:
        return Stages.of(self.network)

    @property
    def learns(self) -> bool:
        return self.network.learns

    @property
    def beats(self) -> int:
        return -(-self.network.n_inputs // self.lanes)

    @property
    def layout(self) -> Layout:
        network = self.network
        outputs, bits = network.n_outputs, self.stages.score_bits
        if network.classifier:
            outputs, bits = 1, (outputs - 1).bit_length()
        return Layout(network.n_inputs, network.input_bits, outputs, whole_bytes(bits), network.least_input)

    @property
    def ports(self) -> list[Port]:
        layout, whole = self.layout, self.beats == 1
        data = "A whole sample" if whole else f"{self.lanes} of a sample's inputs"
        last = "Passed on" if whole else "Passed on from a sample's last beat; 0 on the others"
        answer = "The class number" if self.network.classifier else "The count of each quantity"
        lesson = "0, or the sample's class plus 1 to learn from it"
        tdata, *handshake = stream_ports(
            "s_axis", whole_bytes(self.lanes * layout.input_bits), data, last, whole
        )
        return [
            *CLOCK_PORTS,
            tdata,
            *[Port("s_axis_tuser", "in", self.network.n_outputs.bit_length(), lesson, "(others => '0')")]
            * self.learns,
            *handshake,
            *stream_ports(
                "m_axis", layout.outputs * layout.output_bits, answer, "The sample's `s_axis_tlast`"
            ),
            *[Port("framing_error", "out", meaning="A packet ended inside a sample; stays set")]
            * (not whole),
            *axi_lite_ports(ADDRESS_BITS) * self.learns,
        ]

    def results(self, samples: Fields) -> Fields:
        network = self.model.network
        return network.classify(samples)[:, None] if network.classifier else network.scores(samples)

    def answers(self, results: Fields) -> NDArray[Any]:
        network = self.model.network
        return results[:, 0] if network.classifier else network.quantities(results)

    def training_samples(self, features: Features, targets: NDArray[Any]) -> tuple[Fields, NDArray[np.int64]]:
        return self.samples(features), targets.astype(np.int64) + 1

    def learn(self, samples: Fields, users: NDArray[np.int64]) -> Fields:
        from perceptrix.forest.online import replay

        classes, network = replay(self.model.network, samples, users - 1)
        self.model = replace(self.model, network=network)
        return classes[:, None]

    def read_model(self, registers: Registers) -> Model:
        network = replace(self.model.network, run=NO_RUN)
        self.model = replace(self.model, network=network)
        registers.write(Register.PAUSE, 1)
        if not registers.read(Register.PAUSE)[0] & PAUSED:
            raise ToolError("the forest did not pause, as a sample is still under way")
        entries = registers.read(Register.ENTRY, network.entries.size).astype(np.uint8)
        registers.write(Register.PAUSE, 0)
        return replace(self.model, network=replace(network, entries=entries.reshape(network.entries.shape)))
