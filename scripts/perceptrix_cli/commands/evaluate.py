"""`perceptrix evaluate`"""

from pathlib import Path
from typing import Annotated

import typer

from perceptrix.errors import InputError
from perceptrix.report.replay import describe_replay, replay_results
from perceptrix.report.summary import describe_evaluation, evaluation_results
from perceptrix_cli.arguments import HeaderOption, ModelArgument
from perceptrix_cli.console import JsonOption, note, progress_bars, show_results


def command(
    model_path: ModelArgument,
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="Rows with their target column.")],
    learn_every: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Replay the table as a chip that learns from every Nth row."),
    ] = None,
    chip_rate: Annotated[
        float | None, typer.Option(metavar="X", help="The learning rate for that. Default: the model's.")
    ] = None,
    header: HeaderOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score the hardware's answers to a table: accuracy or RMSE, recall and the confusion matrix."""
    if chip_rate is not None and learn_every is None:
        raise InputError("--chip-rate needs --learn-every")
    from perceptrix import model_file
    from perceptrix.evaluation import Examples, evaluate, replay

    model = model_file.load(model_path)
    with progress_bars() as progress:
        progress("Reading", 0, None)
        examples = Examples.read(model, table, note, header)
        if learn_every is None:
            found = evaluate(model, examples)
            shown = evaluation_results(model, found), describe_evaluation(model, found)
        else:
            progress("Replaying", 0, None)
            replayed = replay(model, examples, learn_every, chip_rate)
            shown = replay_results(model, replayed), describe_replay(model, replayed)
    show_results(*shown, as_json)
