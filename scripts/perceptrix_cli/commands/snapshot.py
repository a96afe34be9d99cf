"""`perceptrix snapshot`"""

from pathlib import Path
from typing import Annotated

import typer

from perceptrix_cli.console import JsonOption, show_results


def command(
    model_path: Annotated[Path, typer.Argument(metavar="MODEL.json", help="The model file of an MLP.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The snapshot to write.")],
    as_json: JsonOption = False,
) -> None:
    """Write an MLP in the form that the C driver loads into a running core."""
    from perceptrix import model_file
    from perceptrix.files import write_file
    from perceptrix.mlp.image import snapshot
    from perceptrix.mlp.readback import mlp_of

    content = snapshot(mlp_of(model_file.load(model_path)))
    # A snapshot that a chip wrote looks like one of ours, and may hold the only copy of what it learned.
    write_file(output, content, replaces=content.__eq__)
    show_results(
        {"bytes": len(content)}, f"Wrote {output}: {len(content):,} bytes for px_mlp_restore", as_json
    )
