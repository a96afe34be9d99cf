"""`perceptrix waves`"""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from perceptrix_cli.arguments import FolderArgument, HeaderOption
from perceptrix_cli.commands.verify import describe, read_rows
from perceptrix_cli.console import note, progress_bars, show

DUMP = "waves.fst"


def command(
    directory: FolderArgument,
    table: Annotated[Path | None, typer.Argument(metavar="[TABLE]", help="Rows to simulate as well.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="The seed that verify printed.")] = None,
    header: HeaderOption = None,
) -> None:
    """Run verify with waves, and open them in GTKWave, at the first difference if there is one."""
    from perceptrix.export.folder import IpFolder
    from perceptrix.toolchain.ip_design import design_of
    from perceptrix_verif.timing import first_time
    from perceptrix_verif.verify import verify
    from perceptrix_verif.waves import gtkwave
    from perceptrix_verif.waves.recording import dumps_in, recording

    folder = IpFolder.open(directory)
    features = read_rows(directory, table, header)
    with tempfile.TemporaryDirectory(prefix="perceptrix-") as scratch:
        with recording(Path(scratch)), progress_bars() as progress:
            found = verify(directory, features, netlist=False, seed=seed, progress=progress, notify=note)
        note(describe(found)[1])
        if not (dumps := dumps_in(Path(scratch))):
            note("There are no waves: the simulation did not start.")
            raise typer.Exit(1)
        dump = dumps[-1].rename(Path(scratch, DUMP))
        view = gtkwave.write_view(design_of(folder), dump, first_time(found.first_difference or ""))
        for path in (dump, view):
            folder.store(path.name, path.read_bytes())
    show(f"{folder.path / dump.name}\n{folder.path / view.name}")
    gtkwave.open_on_display(folder.path / DUMP)
    if not found.passed:
        raise typer.Exit(1)
