"""The options of `export` and `build`: each is a field of `perceptrix.export.Options`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

FolderOption = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The IP folder to write.")]


@dataclass(frozen=True)
class ExportOptions:
    name: Annotated[
        str | None,
        Option(
            "--name",
            metavar="NAME",
            help="The top entity, and the prefix of every generated unit. Default: the kind of core.",
        ),
    ] = None
    lanes: Annotated[int | None, Option(metavar="N", help="MLP: the multiply-add lanes.")] = None
    architecture: Annotated[
        Literal["parallel", "serial"] | None,
        Option(help="Cascade: a sample each clock, or an input each clock. Default: parallel."),
    ] = None
    reloadable: Annotated[
        bool, Option("--reloadable", help="Cascade: a serial core that takes new weights over AXI4-Lite.")
    ] = False
    quantiser: Annotated[
        str | None,
        Option(metavar="[U]Qm.n", help="Cascade: take fixed-point readings, and quantise them in VHDL."),
    ] = None
    chip_rate: Annotated[
        float | None, Option(metavar="X", help="The rate that the core learns at. Default: the model's.")
    ] = None
    no_learning: Annotated[bool, Option("--no-learning", help="MLP: a smaller core that only answers.")] = (
        False
    )
    fixed_rate: Annotated[
        bool, Option("--fixed-rate", help="MLP: leave out the decay of the learning rate, and its divider.")
    ] = False
    fewer_multipliers: Annotated[
        bool,
        Option("--fewer-multipliers", help="MLP: three hard multipliers in a lane, not four, for more LUTs."),
    ] = False
