"""`perceptrix import`"""

from pathlib import Path
from typing import Annotated

import typer

from perceptrix_cli.console import JsonOption, note, show_results


def command(
    source: Annotated[
        Path,
        typer.Argument(metavar="NETWORK", help="An ONNX file, or a pickled scikit-learn MLP or Pipeline."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL.json", help="The file to write.")],
    scaler: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A pickled scikit-learn scaler that inputs pass first."),
    ] = None,
    labels: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="The classes' names, in the order of the outputs.")
    ] = None,
    regression: Annotated[
        bool, typer.Option("--regression", help="The outputs are values, not the scores of classes.")
    ] = False,
    trust_pickle: Annotated[
        bool, typer.Option("--trust-pickle", help="Load pickles, which runs any code that is in them.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Make a model file from an MLP that was trained elsewhere."""
    import csv

    from perceptrix import model_file
    from perceptrix.importing import import_model, open_source
    from perceptrix.mlp.network import MlpNetwork

    model_file.check_destination(output)
    opened = open_source(source, trust_pickle)
    model = import_model(
        opened,
        None if scaler is None else open_source(scaler, trust_pickle),
        labels=None if labels is None else next(csv.reader([labels], skipinitialspace=True)),
        regression=regression,
    )
    model_file.save(model, output)

    network = model.network
    assert isinstance(network, MlpNetwork)
    activation = network.hidden_activation.name.lower() if len(network.layers) > 1 else None
    shape = "-".join(map(str, network.sizes)) + (f", {activation}" if activation else "")
    use = "regression" if model.labels is None else f"classes {', '.join(model.labels)}"
    if opened is source and labels is None and model.labels is not None:
        note("Read as a classifier: --labels names its classes, and --regression keeps its outputs' values.")
    show_results(
        {
            "neurons": model.n_neurons,
            "sizes": network.sizes,
            "activation": activation,
            "labels": model.labels,
        },
        f"Imported an MLP ({shape}) for {use}\nWrote {output}",
        as_json,
    )
