"""`perceptrix predict`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from perceptrix_cli.answers import answer_lines, answers_for_json
from perceptrix_cli.arguments import HeaderOption, ModelArgument
from perceptrix_cli.console import JsonOption, note, progress_bars, show_results


def command(
    model_path: ModelArgument,
    table: Annotated[
        Path, typer.Argument(metavar="TABLE", help="Rows, with or without the target; - is standard input.")
    ],
    header: HeaderOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the hardware's answer to each row of a table."""
    from perceptrix import model_file
    from perceptrix.table.matching import read_features

    model = model_file.load(model_path)
    notes: list[str] = []
    with progress_bars() as progress:
        progress("Reading", 0, None)
        features = read_features(model, table, notes.append, header=header)
    for text in notes:
        note(text)
    answers = model.estimate(features) if model.labels is None else model.classify(features)
    if as_json:
        show_results({"answers": answers_for_json(model, answers)}, "", as_json)
    else:
        sys.stdout.write("\n".join(answer_lines(model, answers)) + "\n")
        sys.stdout.flush()
