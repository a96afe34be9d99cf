"""The forest, as the path from table to report sees it."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from perceptrix.errors import InputError
from perceptrix.export.core import Options
from perceptrix.export.folder import IpFolder
from perceptrix.forest.area import beat_luts
from perceptrix.forest.export import render
from perceptrix.forest.network import ForestNetwork, Integers
from perceptrix.forest.picture import draw
from perceptrix.forest.stored import StoredForest
from perceptrix.forest.streams import ForestCore
from perceptrix.kinds import Kind
from perceptrix.report.summary import counted
from perceptrix.table.encoding import Features
from perceptrix.training_record import Curve

if TYPE_CHECKING:
    from perceptrix.toolchain.synthesis import Synthesis


class Forest(Kind[ForestNetwork]):
    noun = "a forest"
    train_options = ("max_luts", "family", "regression", "learn_on_chip")
    export_options = ("lanes",)
    stored = StoredForest
    streams = ForestCore
    render = staticmethod(render)
    draw = staticmethod(draw)

    def estimator(self, regression: bool = False, **options: Any) -> Any:
        from perceptrix.forest.estimator import MuxForestClassifier, MuxForestRegressor

        if regression and options.get("learn_on_chip"):
            raise InputError("--learn-on-chip needs classes: only an MLP learns a quantity on the chip")
        return (MuxForestRegressor if regression else MuxForestClassifier)(**options)

    def settings(self, fitted: Any) -> dict[str, Any]:
        return {"max_luts": fitted.max_luts, "family": str(fitted.family)}

    def curve(self, fitted: Any) -> Curve:
        """None: what the report shows of a forest is its accuracy against its area."""
        return Curve.through("", "", (), ())

    def estimate(self, network: ForestNetwork, inputs: Integers) -> Features:
        return network.estimate(inputs)

    def chip_rates(self, network: ForestNetwork) -> list[float]:
        """An entry moves by 1."""
        if not network.learns:
            raise InputError("this forest's entries are fixed; train one with --learn-on-chip")
        return [1]

    def at_rate(self, network: ForestNetwork, rate: float) -> ForestNetwork:
        raise InputError("--chip-rate does not apply to a forest, whose entries move by 1")

    def replay(self, network: ForestNetwork, inputs: Integers, targets: Integers, learn: NDArray) -> Integers:
        from perceptrix.forest import online

        return online.replay(network, inputs, np.where(learn, targets, online.UNLABELLED))[0]

    def added_luts(self, options: Options, n_inputs: int, estimator: Any) -> int:
        beats = -(-n_inputs // (options.lanes or n_inputs))
        return beat_luts(beats, getattr(estimator, "learn_on_chip", False))

    def remedies(self, folder: IpFolder, result: Synthesis, fixed_rate: bool) -> list[str]:
        return [f"train with --family {result.family} and a --max-luts that the device has room for"]

    def describe(self, network: ForestNetwork) -> str:
        parts = f"{counted(network.n_tables, 'table')} and {counted(network.n_neurons, 'neuron')}"
        inputs = f"{counted(network.n_inputs, 'input')} of {network.input_bits} bits"
        return f"Forest of {parts} on {inputs}" + ", which learns on the chip" * network.learns


KIND = Forest()
