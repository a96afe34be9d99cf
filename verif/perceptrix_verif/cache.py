"""Build folders named by all that goes into them, so that none can be stale."""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

KEEP_SECONDS = 7 * 24 * 3600


def cache_root() -> Path:
    return Path(os.environ.get("PERCEPTRIX_CACHE") or user_cache_path("perceptrix")).resolve() / "builds"


def cached(name: str, recipe: object, inputs: dict[str, bytes], build: Callable[[Path], object]) -> Path:
    """A folder in which `build` has run on the files `inputs`. `recipe` is all else that it depends on.

    The folder gets its name only once it is complete, so processes can share the cache without locks.
    """
    digest = hashlib.sha256(repr((recipe, inputs)).encode()).hexdigest()
    folder = cache_root() / f"{name}-{digest[:20]}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        _remove_unused()
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "draft")
            for relative, content in inputs.items():
                (draft / relative).parent.mkdir(parents=True, exist_ok=True)
                (draft / relative).write_bytes(content)
            build(draft)
            try:
                draft.rename(folder)
            except OSError:
                if not folder.exists():  # Otherwise another process was first, with the same result.
                    raise
    os.utime(folder)
    return folder


def _remove_unused() -> None:
    for folder in cache_root().glob("*-*"):
        if time.time() - folder.stat().st_mtime > KEEP_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
