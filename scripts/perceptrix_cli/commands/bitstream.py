"""`perceptrix bitstream`"""

from typing import Annotated

import typer

from perceptrix_cli.arguments import FolderArgument
from perceptrix_cli.console import JsonOption, progress_bars, show_results

BOARDS_HELP = "icebreaker, ulx3s, tangnano9k, or a .toml file that describes your own."


def command(
    directory: FolderArgument,
    board: Annotated[str, typer.Option("--board", metavar="BOARD", help=BOARDS_HELP)],
    as_json: JsonOption = False,
) -> None:
    """Put an IP folder's core behind a serial bridge, and make a bitstream for a board."""
    from perceptrix.board.bitstream import make_bitstream
    from perceptrix.board.description import load_board
    from perceptrix.export.folder import IpFolder

    folder, described = IpFolder.open(directory), load_board(board)
    with progress_bars() as progress:
        bitstream = make_bitstream(folder, described, progress)
    show_results(bitstream.results(), bitstream.text(), as_json)
    if bitstream.path is None:
        raise typer.Exit(1)
