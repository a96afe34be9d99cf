"""`perceptrix export`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from perceptrix_cli.commands.verify import describe
from perceptrix_cli.console import JsonOption, progress_bars, show_results


class Architecture(StrEnum):
    PARALLEL = "parallel"
    SERIAL = "serial"


FolderOption = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The IP folder to write.")]
NameOption = Annotated[
    str | None,
    typer.Option(
        "--name",
        metavar="NAME",
        help="The top entity, and the prefix of every generated unit. [default: cascade or mlp]",
    ),
]
LanesOption = Annotated[int | None, typer.Option("--lanes", metavar="N", help="MLP: the multiply-add lanes.")]
ArchitectureOption = Annotated[
    Architecture | None,
    typer.Option(
        "--architecture", help="Cascade: a sample each clock, or an input each clock. [default: parallel]"
    ),
]
ReloadableOption = Annotated[
    bool, typer.Option("--reloadable", help="Cascade: a serial core that takes new weights over AXI4-Lite.")
]
QuantiserOption = Annotated[
    str | None,
    typer.Option(
        "--quantiser", metavar="Qm.n", help="Cascade: take fixed-point readings, and quantise them in VHDL."
    ),
]


def command(
    model_path: Annotated[Path, typer.Argument(metavar="MODEL.json", help="A model file.")],
    directory: FolderOption,
    name: NameOption = None,
    lanes: LanesOption = None,
    architecture: ArchitectureOption = None,
    reloadable: ReloadableOption = False,
    quantiser: QuantiserOption = None,
    verilog: Annotated[
        bool,
        typer.Option(
            "--verilog", help="Also write a Verilog netlist, once it has passed `verify --netlist`."
        ),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Write a model as VHDL, in an IP folder that stands alone."""
    from perceptrix.export import Options, export
    from perceptrix.model_file import load

    folder = export(load(model_path), directory, Options(name, lanes, architecture, reloadable, quantiser))
    results: dict[str, object] = {"directory": str(folder.path), "top": folder.name}
    text = f"Wrote {folder.path}: the top entity is {folder.name}, and README.md has its ports."
    if not verilog:
        show_results(results, text, as_json)
        return

    from perceptrix_verif.verilog_export import add_verilog

    with progress_bars() as progress:
        found, path = add_verilog(folder, progress)
    verdict, story = describe(found)
    outcome = f"Wrote {path}." if path else "No Verilog was written."
    show_results(results | verdict | {"verilog": path and str(path)}, f"{text}\n{story}\n{outcome}", as_json)
    if path is None:
        raise typer.Exit(1)
