"""An exported cascade as its ports show it."""

from dataclasses import dataclass
from typing import Any, Literal, NotRequired, Self, TypedDict

import numpy as np
from pydantic import PositiveInt

from perceptrix.cascade.network import CascadeNetwork, Integers
from perceptrix.cascade.registers import ADDRESS_BITS
from perceptrix.export.core import CLOCK_PORTS, Options, Port, axi_lite_ports, stream_ports, whole_bytes
from perceptrix.export.readings import Column, FixedQuantiser, ReadingFormat
from perceptrix.export.streams import Layout, Streams
from perceptrix.model import Model
from perceptrix.quantiser import ColumnRanges, Quantiser
from perceptrix.rtl_files import vhdl_constant
from perceptrix.table.encoding import Features, NumberColumn

RELOAD_WEIGHT_BITS = 16  # The weights that come later may be larger than today's.
WIDEST = 64

_WEIGHTS_PER_PART = 999_999 // WIDEST  # Vivado takes no constant of a million bits.
_PARTS = 8  # The cores have so many generics for weights.


class _Stage(TypedDict):
    format: str
    columns: list[Column]


class _Settings(TypedDict):
    architecture: Literal["parallel", "serial"]
    reloadable: bool
    shape: dict[str, int]
    latency: int
    cycles_per_sample: PositiveInt
    quantiser: NotRequired[_Stage]
    parts: NotRequired[dict[str, str]]


@dataclass(eq=False)
class CascadeCore(Streams):
    Settings = _Settings

    serial: bool
    reloadable: bool
    stage: FixedQuantiser | None  # The VHDL quantiser in front

    @classmethod
    def plan(cls, model: Model, options: Options) -> Self:
        serial = options.architecture == "serial" or options.reloadable
        stage = None
        if options.quantiser is not None:
            used = np.asarray(model.network.weights.any(axis=0)) | options.reloadable
            stage = _stage(model, ReadingFormat.parse(options.quantiser), used, serial)
        return cls(model, serial, options.reloadable, stage)

    @classmethod
    def from_settings(cls, model: Model, settings: dict[str, Any]) -> Self:
        stage = None
        if stored := settings.get("quantiser"):
            columns = tuple(Column(*column) for column in stored["columns"])
            stage = FixedQuantiser(ReadingFormat.parse(stored["format"]), model.network.input_bits, columns)
        return cls(model, settings["architecture"] == "serial", settings["reloadable"], stage)

    def settings(self, name: str) -> dict[str, Any]:
        network = self.network
        settings: dict[str, Any] = {
            "architecture": self.architecture,
            "reloadable": self.reloadable,
            "shape": {
                "inputs": network.n_inputs,
                "input_bits": network.input_bits,
                "neurons": network.n_neurons,
            },
            "latency": self.latency,
            "cycles_per_sample": self.beats,
        }
        if self.stage:
            settings["quantiser"] = {"format": str(self.stage.format), "columns": self.stage.columns}
            settings["parts"] = {"quantiser": f"{name}_quantiser"}
        return settings

    @property
    def network(self) -> CascadeNetwork:
        return self.model.network

    @property
    def architecture(self) -> str:
        return "serial" if self.serial else "parallel"

    @property
    def beats(self) -> int:
        return self.network.n_inputs if self.serial else 1

    @property
    def lanes(self) -> int:
        return self.network.n_inputs // self.beats

    @property
    def field_bits(self) -> int:
        return self.stage.format.bits if self.stage else whole_bytes(self.network.input_bits)

    @property
    def layout(self) -> Layout:
        least = self.stage.format.readings.low if self.stage else -(1 << self.field_bits - 1)
        class_bits = whole_bytes(max(_depth(self.network.n_classes), 1))
        return Layout(self.network.n_inputs, self.field_bits, 1, class_bits, least)

    @property
    def weight_bits(self) -> int:
        """Of a reloadable core, as is `bias_bits`."""
        return max(RELOAD_WEIGHT_BITS, _width(self.network.weights))

    @property
    def bias_bits(self) -> int:
        widest_sum = self.weight_bits + self.network.input_bits + _depth(self.network.n_inputs)
        return max(min(widest_sum, WIDEST), _width(self.network.biases))

    @property
    def neurons_per_part(self) -> int:
        return max(_WEIGHTS_PER_PART // self.network.n_inputs, -(-self.network.n_neurons // _PARTS))

    @property
    def weight_parts(self) -> dict[str, int]:
        """The constants that hold the weights, each with its first neuron."""
        firsts = range(0, self.network.n_neurons, self.neurons_per_part)
        return {f"WEIGHTS_{n}" if first else "WEIGHTS": first for n, first in enumerate(firsts, 1)}

    @property
    def digits(self) -> list[int]:
        return self.network.signed_digits.tolist()

    @property
    def latency(self) -> int:
        """The clocks from a sample's last beat to its result, when nothing stalls."""
        stages = {
            "QUANTISER": self.stage is not None,
            "SAMPLE": not self.serial,
            "BIAS": not self.serial,
            "SERIAL_NEURON": self.serial,
            "VOTE": self.network.code is not None,
            "RESULT": True,
        }
        trees = _depth(self.network.n_classes) + (0 if self.serial else _depth(max(self.digits)))
        return trees + sum(
            vhdl_constant("px_cascade_pkg", f"{name}_LATENCY") for name in stages if stages[name]
        )

    def samples(self, features: Features) -> Integers:
        return self.stage.format.readings(features) if self.stage else super().samples(features)

    def results(self, samples: Integers) -> Integers:
        return self.network.classify(self.inputs(samples))[:, None]

    def inputs(self, fields: Integers) -> Integers:
        """What the neurons see of those fields."""
        limit = 1 << (self.network.input_bits - 1)
        return self.stage(fields) if self.stage else np.clip(fields, -limit, limit - 1)

    @property
    def ports(self) -> list[Port]:
        last = "Always 1" if self.serial else "The sample's `s_axis_tlast`"
        return [
            *CLOCK_PORTS,
            *self.input_ports,
            *stream_ports("m_axis", self.layout.output_bits, "The class number", last),
            *[Port("framing_error", "out", meaning="A packet had the wrong length; stays set")] * self.serial,
            *axi_lite_ports(ADDRESS_BITS) * self.reloadable,
        ]

    @property
    def input_ports(self) -> list[Port]:
        meanings = (
            ("One input", "1 with a sample's last input") if self.serial else ("A whole sample", "Passed on")
        )
        return stream_ports("s_axis", self.lanes * self.field_bits, *meanings, optional=not self.serial)


def _stage(model: Model, format: ReadingFormat, used: np.ndarray, serial: bool) -> FixedQuantiser:
    """A column that no neuron reads needs no room in the format, and gets no hardware."""
    assert model.quantiser is not None
    scales = np.where(used, model.quantiser.scales, 0)
    ends = [
        column.encode(np.array([column.low, column.high]))
        if isinstance(column, NumberColumn)
        else np.arange(2.0)
        for column in model.encoding.columns
        for _ in range(column.width)
    ]
    format.check_fit(
        model.encoding.feature_names, ColumnRanges.of(np.where(used, np.transpose(ends), 0)), scales
    )
    return FixedQuantiser.matching(
        Quantiser(model.quantiser.bits, model.quantiser.offsets, scales), format, serial
    )


def _width(values: Integers) -> int:
    return int(np.maximum(values, ~values).max()).bit_length() + 1


def _depth(count: int) -> int:
    return max(count - 1, 0).bit_length()
