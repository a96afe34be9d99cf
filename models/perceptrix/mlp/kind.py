"""The MLP, as the path from table to report sees it."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from perceptrix.errors import InputError
from perceptrix.export.core import Options
from perceptrix.export.folder import IpFolder
from perceptrix.kinds import Kind
from perceptrix.mlp.export import render
from perceptrix.mlp.limits import MOST_LANES, core_limits
from perceptrix.mlp.network import Floats, MlpNetwork
from perceptrix.mlp.picture import draw
from perceptrix.mlp.stored import StoredMlp
from perceptrix.mlp.streams import MlpCore
from perceptrix.table.encoding import Features
from perceptrix.training_record import Curve

if TYPE_CHECKING:
    from perceptrix.toolchain.synthesis import Synthesis

_OVERHEAD = 2  # The rest of the core does not shrink with the lanes. It is about as large as this many.


class Mlp(Kind[MlpNetwork]):
    noun = "an MLP"
    binary32 = True
    train_options = ("regression", "hidden", "epochs", "learning_rate", "decay", "activation", "loss")
    export_options = ("lanes", "chip_rate", "no_learning", "fixed_rate", "fewer_multipliers")
    stored = StoredMlp
    streams = MlpCore
    render = staticmethod(render)
    draw = staticmethod(draw)

    def estimator(self, regression: bool = False, loss: str | None = None, **options: Any) -> Any:
        if regression and loss == "cross-entropy":
            raise InputError("--loss cross-entropy applies only to classes, not to --regression")
        _check_rate("--learning-rate", options.get("learning_rate"))
        if "hidden" in options:
            options["hidden_layer_sizes"] = _hidden_sizes(options.pop("hidden"))
        if "epochs" in options:
            options["max_iter"] = options.pop("epochs")
        from perceptrix.mlp.estimator import OnlineMLPClassifier, OnlineMLPRegressor

        if loss and not regression:
            options["loss"] = loss.replace("-", "_")
        return (OnlineMLPRegressor if regression else OnlineMLPClassifier)(**options)

    def check_limits(self, estimator: Any, inputs: int, outputs: int) -> None:
        core_limits(estimator._sizes(inputs, outputs))

    def settings(self, fitted: Any) -> dict[str, Any]:
        return {"learning rate": float(f"{fitted.learning_rate_:.7g}"), "epochs": fitted.n_iter_}

    def curve(self, fitted: Any) -> Curve:
        return Curve.through("Epoch", "Mean squared error", range(1, fitted.n_iter_ + 1), fitted.loss_curve_)

    def classify(self, network: MlpNetwork, inputs: Floats) -> NDArray[np.int64]:
        from perceptrix.mlp.backprop import answer

        return answer(network, inputs).classes

    def estimate(self, network: MlpNetwork, inputs: Floats) -> Floats:
        from perceptrix.mlp.backprop import answer

        return answer(network, inputs).values

    def replay(
        self, network: MlpNetwork, inputs: Floats, targets: NDArray[Any], learn: NDArray[np.bool_]
    ) -> NDArray[Any]:
        from perceptrix.mlp.backprop import run

        if network.classifier:
            return run(
                network.copy(), inputs, targets[:, None] == np.arange(network.n_outputs), learn
            ).classes
        return run(network.copy(), inputs, targets, learn).values

    def chip_rates(self, network: MlpNetwork) -> list[float]:
        return [float(network.learning_rate), *(2.0**-halvings for halvings in range(15))]

    def at_rate(self, network: MlpNetwork, rate: float) -> MlpNetwork:
        _check_rate("--chip-rate", rate)
        return replace(network, learning_rate=float(np.float32(rate)))

    def bare_inputs(self, network: MlpNetwork, quantiser: object) -> tuple[None, Features]:
        """The rows that it scales to -2 and 2."""
        scales, shifts = network.input_scaling.astype(np.float64).T
        return None, (np.array([[-2.0], [2.0]]) - shifts) / np.where(scales == 0, 1, scales)

    def check_options(self, options: Options) -> None:
        if options.lanes is not None and options.lanes > MOST_LANES:
            raise InputError(f"--lanes must be at most {MOST_LANES}, not {options.lanes}")
        _check_rate("--chip-rate", options.chip_rate)
        if options.no_learning and options.chip_rate is not None:
            raise InputError("--chip-rate does not apply to a core with --no-learning")

    def fixed_rate_generics(self, network: MlpNetwork) -> dict[str, int]:
        if network.samples_per_iteration or network.position:
            raise InputError("this MLP's learning rate decays; `export --fixed-rate` keeps it where it is")
        return {"MAX_SAMPLES_PER_ITERATION": 0}

    def remedies(self, folder: IpFolder, result: Synthesis, fixed_rate: bool) -> list[str]:
        network = folder.model().network
        remedies = []
        if (lanes := folder.settings["lanes"]) > 1:
            share = min((available / used for used, available in result.shortages.values()), default=0.9)
            fewer = max(int((lanes + _OVERHEAD) * share) - _OVERHEAD, 1)
            remedies.append(f"export with fewer lanes than {lanes}: try --lanes {fewer}")
        if result.shortages.keys() == {"multipliers"} and not folder.settings.get("fewer_multipliers"):
            remedies.append("export with --fewer-multipliers, which trades one in each lane for LUTs")
        short_of_logic = result.shortages.keys() & {"logic cells", "LUTs", "flip-flops"}
        if short_of_logic and folder.settings.get("learning", True):
            if not (fixed_rate or folder.settings.get("fixed_rate")):
                remedies.append("export with --fixed-rate, which leaves out the decay of the learning rate")
            remedies.append("export with --no-learning, if the core need only answer")
        if lanes == 1 or "block RAMs" in result.shortages:
            hidden = "a smaller --hidden, or " * (len(network.layers) > 1)
            remedies.append(f"train a network with fewer weights: {hidden}--ignore some columns")
        return remedies

    def describe(self, network: MlpNetwork) -> str:
        return f"MLP {'-'.join(map(str, network.sizes))}, {network.hidden_activation.name.lower()}"


def _check_rate(option: str, rate: float | None) -> None:
    if rate is not None and not 1e-30 < rate < 1e30:
        raise InputError(f"{option} must be a number above 0, not {rate}")


def _hidden_sizes(hidden: str) -> tuple[int, ...]:
    if hidden.strip() in ("", "0"):
        return ()
    sizes = [size.strip() for size in hidden.split(",")]
    if not all(size.isdecimal() and len(size) < 10 and int(size) > 0 for size in sizes):
        raise InputError(f"--hidden takes sizes such as 16 or 16,8, or 0 for none; not {hidden!r}")
    return tuple(map(int, sizes))


KIND = Mlp()
