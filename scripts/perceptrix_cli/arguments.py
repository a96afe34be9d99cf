"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

FolderArgument = Annotated[Path, typer.Argument(metavar="DIR", help="An IP folder.")]
ModelArgument = Annotated[Path, typer.Argument(metavar="MODEL.json", help="From train, import or an export.")]
HeaderOption = Annotated[
    bool | None,
    typer.Option("--header/--no-header", help="Whether the table has a row of names. Default: detected."),
]
