"""Waves from simulations that were started by others: by a test, or by `verify`."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

VARIABLE = "PERCEPTRIX_WAVES"


@contextmanager
def recording(folder: Path) -> Iterator[None]:
    """Within this block every simulation leaves its waves in `folder`, also those of child processes."""
    os.environ[VARIABLE] = str(folder.resolve())
    try:
        yield
    finally:
        del os.environ[VARIABLE]


def dumps_in(folder: Path) -> list[Path]:
    """The dumps that have been recorded, in order."""
    return sorted(folder.glob("*.fst"))


def next_dump(top: str) -> Path | None:
    """Where a simulation is to leave its waves, if they are being recorded."""
    if not (folder := os.environ.get(VARIABLE)):
        return None
    return Path(folder, f"{len(dumps_in(Path(folder))) + 1:03}-{top}.fst")


def replay_command(test: str, seed: int) -> str:
    """The command that runs one test again and opens its waves. make would expand a single `$`."""
    return f"make waves SEED={seed} TEST={shlex.quote(test.replace('$', '$$'))}"
