"""`perceptrix export`"""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from perceptrix_cli.arguments import ModelArgument
from perceptrix_cli.commands.verify import describe
from perceptrix_cli.console import JsonOption, progress_bars, show_results
from perceptrix_cli.export_options import ExportOptions, FolderOption
from perceptrix_cli.option_groups import with_option_groups

if TYPE_CHECKING:
    from perceptrix.export.folder import IpFolder

VendorOption = Annotated[
    Literal["vivado", "quartus"] | None,
    typer.Option(
        "--for", help="Also write the wrapper and the script with which this tool takes the core as IP."
    ),
]


@with_option_groups
def command(
    model_path: ModelArgument,
    directory: FolderOption,
    hardware: ExportOptions,
    vendor: VendorOption = None,
    verilog: Annotated[
        bool,
        typer.Option(
            "--verilog", help="Also write a Verilog netlist, once it has passed `verify --netlist`."
        ),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Write a model as VHDL, in an IP folder that stands alone."""
    from perceptrix import report
    from perceptrix.export import Options, export
    from perceptrix.model_file import load

    folder = export(load(model_path), directory, Options(**vars(hardware)))
    report.write(folder)
    results: dict[str, object] = {"directory": str(folder.path), "top": folder.name}
    text = f"Wrote {folder.path}: the top entity is {folder.name}, and README.md has its ports."
    added, story, passed = add_for_tools(folder, vendor, verilog)
    show_results(results | added, "\n".join([text, *story]), as_json)
    if not passed:
        raise typer.Exit(1)


def add_for_tools(
    folder: IpFolder, vendor: str | None, verilog: bool = False
) -> tuple[dict[str, object], list[str], bool]:
    """Write the Verilog and a vendor's files. Returns the results, their story, and whether all went well."""
    from perceptrix.export.vendors import add_vivado, oversized_constants

    results: dict[str, object] = {}
    story, path = [], folder.path
    if vendor == "vivado":
        add_vivado(folder)
        results["vivado"] = str(script := path / "vivado" / "package.tcl")
        story.append(f"Wrote {script}, which packages it for Vivado.")
        for name, bits in oversized_constants(folder).items():
            story.append(
                f"The constant {name} has {bits:,} bits, which Vivado may refuse; --verilog has none."
            )
    if not verilog and vendor != "quartus":
        return results, story, True

    from perceptrix_verif.verilog_export import add_verilog

    with progress_bars() as progress:
        found, written = add_verilog(folder, progress, quartus=vendor == "quartus")
    verdict, verified = describe(found)
    story += [verified, f"Wrote {written}." if written else "No Verilog was written."]
    if written and vendor == "quartus":
        results["quartus"] = str(listing := path / "quartus" / f"{folder.name}.qip")
        story.append(f"Wrote {listing} for Quartus, and beside it a component for Platform Designer.")
    return results | verdict | {"verilog": written and str(written)}, story, written is not None
