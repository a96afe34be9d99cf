"""`perceptrix run`"""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from perceptrix.errors import InputError, ToolError
from perceptrix_cli.answers import answer_lines, answers_for_json
from perceptrix_cli.arguments import HeaderOption
from perceptrix_cli.commands.bitstream import BOARDS_HELP
from perceptrix_cli.console import JsonOption, note, progress_bars, show_results

if TYPE_CHECKING:
    from perceptrix.board.bridge import Bridge
    from perceptrix.board.description import Board
    from perceptrix.export.folder import IpFolder


def command(
    directory: Annotated[
        Path, typer.Argument(metavar="DIR", help="The IP folder that the board was made from.")
    ],
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="Rows; with --learn also their targets.")],
    port: Annotated[
        str | None,
        typer.Option("--port", metavar="PORT", help="The board's serial port, such as /dev/ttyUSB1."),
    ] = None,
    simulate: Annotated[bool, typer.Option("--simulate", help="Use a simulated board instead.")] = False,
    board: Annotated[
        str | None,
        typer.Option("--board", metavar="BOARD", help=f"{BOARDS_HELP} Default: that of the last bitstream."),
    ] = None,
    learn: Annotated[bool, typer.Option("--learn", help="Learn from each row, after answering it.")] = False,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="MODEL.json", help="With --learn: save what the board learned."
        ),
    ] = None,
    header: HeaderOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a board's answer to each row of a table, and compare it with the model's."""
    if simulate == (port is not None):
        raise InputError("give either --port PORT or --simulate")
    if output and not learn:
        raise InputError("-o saves what the board has learned, so it needs --learn")
    from perceptrix import model_file
    from perceptrix.board.bitstream import last_board
    from perceptrix.board.description import load_board
    from perceptrix.board.running import BoardCore, check_learns
    from perceptrix.export.folder import MODEL_FILE, IpFolder
    from perceptrix.table.matching import read_examples, read_features

    folder = IpFolder.open(directory)
    model, described = folder.model(), load_board(board) if board else last_board(folder)
    if described is None:
        raise InputError(f"{directory} has no bitstream of its present files: make one, or name a --board")
    if output:
        if output.resolve() == (directory / MODEL_FILE).resolve():
            raise InputError(f"{output} says what the bitstream holds, so it is kept; choose another name")
        model_file.check_destination(output)
    if learn:
        check_learns(folder.core())
        features, targets = read_examples(model, table, note, header=header, strict=True)
    else:
        features, targets = read_features(model, table, note, header=header), None

    answers: list[object] = []
    with ExitStack() as stack:
        bridge = _connect(stack, folder, described, port)
        core = BoardCore(folder, bridge)
        if core.had_learned:
            note(
                "The board has learned since it was loaded, so the comparison starts from what it holds now."
            )
        try:
            # On a terminal the answers show the progress, and a bar would get in their way.
            quiet = sys.stdout.isatty() and not as_json
            progress = (lambda *_: None) if quiet else stack.enter_context(progress_bars())
            for batch in core.run(features, targets, progress):
                if as_json:
                    answers += answers_for_json(model, batch)
                else:
                    print("\n".join(answer_lines(model, batch)), flush=True)
            learned = core.learned_model() if learn else None
        except ToolError as error:
            raise ToolError(f"{error}. It had answered {core.rows:,} of {len(features):,} rows.") from None

    saved = output if not core.mismatches else None
    if saved and learned:
        model_file.save(learned, saved)
    if as_json:
        verdict = {name: getattr(core, name) for name in ("rows", "mismatches", "first_difference")}
        places = {"board": described.name, "model": saved and str(saved)}
        show_results(
            {"answers": answers, **verdict, "recoveries": bridge.link.recoveries, **places}, "", True
        )
    if recoveries := bridge.link.recoveries:
        note(f"The line lost or damaged data, which was sent again. Recoveries: {recoveries:,}.")
    if core.mismatches:
        unsaved = " No model was saved." if output else ""
        note(f"THE BOARD DIFFERS from the model: {core.first_difference}.")
        note(f"Mismatches in all: {core.mismatches:,}.{unsaved}")
        raise typer.Exit(1)
    note(
        f"The board agrees with the model on {core.rows:,} of {core.rows:,} rows."
        + f" Wrote {saved}." * bool(saved)
    )


def _connect(stack: ExitStack, folder: IpFolder, board: Board, port: str | None) -> Bridge:
    from perceptrix.board.bridge import connect

    if port is not None:
        return stack.enter_context(connect(port, board.baud))

    from perceptrix_verif.board.netlists import board_verilog
    from perceptrix_verif.board.simulated import PATIENCE, SimulatedBoard

    with progress_bars() as progress:
        verilog, source = board_verilog(folder, board, progress)
        progress("Compiling the simulated board", 0, None)
        simulated = SimulatedBoard(verilog, board.clock_mhz * 1e6 / board.baud)
    stack.callback(simulated.close)
    note(f"Simulating the {board.title} from {source}.")
    return stack.enter_context(connect(stack.enter_context(simulated.terminal()), board.baud, PATIENCE))
