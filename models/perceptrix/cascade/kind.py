"""The cascade, as the path from table to report sees it."""

from typing import TYPE_CHECKING, Any

from perceptrix.cascade.export import render
from perceptrix.cascade.network import CascadeNetwork
from perceptrix.cascade.picture import draw
from perceptrix.cascade.stored import StoredCascade
from perceptrix.cascade.streams import CascadeCore
from perceptrix.errors import InputError
from perceptrix.export.core import Options
from perceptrix.export.folder import IpFolder
from perceptrix.export.readings import ReadingFormat
from perceptrix.kinds import Kind
from perceptrix.quantiser import COARSEST_BITS, ColumnRanges
from perceptrix.report.summary import counted
from perceptrix.training_record import Curve

if TYPE_CHECKING:
    from perceptrix.table.dataset import Dataset
    from perceptrix.toolchain.synthesis import Synthesis


class Cascade(Kind[CascadeNetwork]):
    noun = "a cascade"
    train_options = ("learner", "effort", "input_bits", "weight_format", "cluster", "max_luts", "family")
    export_options = ("architecture", "reloadable", "quantiser")
    stored = StoredCascade
    streams = CascadeCore
    render = staticmethod(render)
    draw = staticmethod(draw)

    def estimator(self, cluster: str | None = None, **options: Any) -> Any:
        if "weight_format" in options and options.get("learner") != "cpa":
            raise InputError("--weight-format applies only to --learner cpa")
        from perceptrix.cascade.estimator import CascadeClassifier

        return CascadeClassifier(**options)

    def fits_slowly(self, estimator: Any) -> bool:
        return estimator.learner != "auto"

    def settings(self, fitted: Any) -> dict[str, Any]:
        return {"learner": fitted.learner_, "effort": fitted.effort}

    def curve(self, fitted: Any) -> Curve:
        return Curve.through(*fitted.curve_)

    def check_options(self, options: Options) -> None:
        if options.architecture not in (None, "parallel", "serial"):
            raise InputError(f"--architecture must be parallel or serial, not {options.architecture!r}")
        if options.reloadable and options.architecture == "parallel":
            raise InputError("the parallel core's weights are wired in; --reloadable needs the serial core")
        if options.quantiser is not None:
            ReadingFormat.parse(options.quantiser)

    def check_table(self, options: Options, dataset: Dataset, estimator: Any) -> None:
        """Refuse readings that cannot hold a column, or are too coarse for it at the least input width."""
        if options.quantiser is not None:
            ranges = ColumnRanges.of(dataset.features)
            two_valued = ((dataset.features == ranges.low) | (dataset.features == ranges.high)).all()
            scales = ranges.quantiser(estimator.input_bits or (2 if two_valued else COARSEST_BITS)).scales
            ReadingFormat.parse(options.quantiser).check_fit(dataset.encoding.feature_names, ranges, scales)

    def added_luts(self, options: Options, n_inputs: int, estimator: Any) -> int:
        if options.architecture == "serial" or options.reloadable:
            raise InputError("--max-luts counts the LUTs of the parallel core, not those of the serial one")
        return 0  # `synth` counts a quantiser apart.

    def remedies(self, folder: IpFolder, result: Synthesis, fixed_rate: bool) -> list[str]:
        narrower = "fewer --input-bits, or " * (folder.settings["shape"]["input_bits"] > 2)
        smaller = f"train a smaller network: {narrower}--ignore some columns"
        if folder.settings["architecture"] == "parallel":
            return ["export with --architecture serial, which takes a multiplier for each neuron", smaller]
        wired = " and without --reloadable" * folder.settings["reloadable"]
        return [f"export with --architecture parallel{wired}, which takes no multiplier", smaller]

    def describe(self, network: CascadeNetwork) -> str:
        inputs = counted(network.n_inputs, "input")
        return f"Cascade of {counted(network.n_neurons, 'neuron')} on {inputs} of {network.input_bits} bits"


KIND = Cascade()
