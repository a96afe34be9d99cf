"""Which of the library's VHDL files a design needs, in what order they compile, and their constants."""

import os
import re
from collections.abc import Iterable
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from perceptrix.errors import InputError

LIBRARY = "perceptrix"
FILE_LIST = "files.txt"

_NOT_CODE = re.compile(r"""'.'|"[^"\n]*"|--[^\n]*|/\*.*?\*/""", re.DOTALL)
_DECLARED = re.compile(r"\b(?:entity|package|context)\s+(\w+)\s+is\b")
_USED = re.compile(rf"\b(?:(?:work|{LIBRARY})\s*\.|component\s|of\s|body\s)\s*(\w+)")


def rtl_root() -> Path:
    """The folder of the handwritten VHDL. PERCEPTRIX_RTL names another, as mutation testing does."""
    package = Path(__file__).parent
    own = package / "rtl" if (package / "rtl").is_dir() else package.parents[1] / "rtl"  # A wheel; a checkout
    return Path(os.environ.get("PERCEPTRIX_RTL") or own).resolve()


def library_files() -> list[Path]:
    return sorted(rtl_root().rglob("*.vhd"))


def library_sources(*units: str) -> dict[str, bytes]:
    """What these units need of the library, in compile order, by the paths that a folder gives them."""
    return {
        f"rtl/{path.relative_to(rtl_root()).as_posix()}": path.read_bytes() for path in compile_order(*units)
    }


def listed_files(folder: str | os.PathLike[str]) -> list[Path]:
    """The VHDL of a folder, as its files.txt lists it: in compile order."""
    listing = Path(folder, FILE_LIST)
    try:
        lines = listing.read_text("utf-8-sig", errors="replace").splitlines()
    except OSError as error:
        raise InputError(
            f"{folder} is not an IP folder: cannot read {FILE_LIST} ({error.strerror})"
        ) from error
    if not (paths := [listing.parent / line.strip() for line in lines if line.strip()]):
        raise InputError(f"{listing} lists no file")
    if missing := [path for path in paths if not path.is_file()]:
        raise InputError(f"{missing[0]} is missing, though {FILE_LIST} lists it")
    return paths


def blank_comments(vhdl: str) -> str:
    """The text with comments and strings turned to spaces, so that every position still holds."""
    return _NOT_CODE.sub(lambda m: m[0] if m[0][0] == "'" else re.sub(r"[^\n]", " ", m[0]), vhdl)


def _code(path: Path) -> str:
    try:
        return blank_comments(path.read_text("latin-1")).lower()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


@cache
def vhdl_constant(unit: str, name: str) -> int:
    """A constant that the library's file of `unit` gives as a whole number, such as a latency."""
    (path,) = rtl_root().rglob(f"{unit}.vhd")
    (value,) = re.findall(rf"\bconstant\s+{name.lower()}\s*:[^:;]*:=\s*([\d_]+)\s*;", _code(path))
    return int(value)


def compile_order(*units: str, sources: Iterable[Path] = ()) -> list[Path]:
    """The files of the named entities and packages, all `sources`, and the library files that those need.

    Each file comes after those that it uses. A unit in `sources` hides the library's of the same name.
    """
    own = [Path(source).resolve() for source in sources]
    code = {path: _code(path) for path in library_files() + own}
    homes = {unit: path for path in library_files() + own for unit in _DECLARED.findall(code[path])}
    for unit in units:
        if unit.lower() not in homes:
            raise InputError(f"no VHDL file declares {unit}")

    needs: dict[Path, list[Path]] = {}
    waiting = own + [homes[unit.lower()] for unit in units]
    for path in waiting:
        if path not in needs:
            used = {homes[unit] for unit in _USED.findall(code[path]) if unit in homes}
            needs[path] = sorted(used - {path})
            waiting += needs[path]
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        names = ", ".join(path.name for path in error.args[1][1:])
        raise InputError(f"these VHDL files need each other: {names}") from error
