"""`perceptrix synth`"""

from typing import Annotated, Any

import typer

from perceptrix.toolchain.families import Family
from perceptrix_cli.arguments import FolderArgument
from perceptrix_cli.console import JsonOption, note, progress_bars, show_results


def command(
    directory: FolderArgument,
    family: Annotated[
        Family, typer.Option(case_sensitive=False, help="xilinx and intel give no clock rate.")
    ] = Family.ECP5,
    seeds: Annotated[
        int, typer.Option(min=0, max=99, metavar="N", help="Take the median of N placements; 0 only counts.")
    ] = 1,
    fixed_rate: Annotated[
        bool, typer.Option("--fixed-rate", help="MLP: measure it without the decay of the learning rate.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Measure the area and the clock rate of an IP folder, with Yosys and nextpnr."""
    from perceptrix import report
    from perceptrix.errors import InputError
    from perceptrix.export.folder import IpFolder
    from perceptrix.toolchain.measurement import measure

    folder = IpFolder.open(directory)
    with progress_bars() as progress:

        def simulate() -> dict[str, Any]:
            from perceptrix_verif.verify import verify

            return vars(verify(folder.path, progress=progress))

        summary = measure(folder, family, range(1, seeds + 1), fixed_rate, progress, simulate)
    show_results(summary.results(), summary.text(), as_json)
    try:
        folder.store_result("synth", (folder.result("synth") or {}) | {family: summary.results()})
        report.refresh(folder, note)
    except (OSError, InputError) as error:
        note(f"The result could not be kept in the folder: {error}")
    if not summary.fits:
        raise typer.Exit(1)
