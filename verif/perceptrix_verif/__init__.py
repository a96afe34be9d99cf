"""Drivers, scoreboards and runners that show that a design equals its golden model, bit for bit."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from perceptrix.rtl_files import listed_files
    from perceptrix.toolchain.design import Design, Pins
    from perceptrix_verif.bench import Bench, Hang, ProtocolError, Response
    from perceptrix_verif.coverage import cover
    from perceptrix_verif.exported import ExportedCore
    from perceptrix_verif.reset import check_reset
    from perceptrix_verif.runner import run_tests, simulate
    from perceptrix_verif.scoreboard import Mismatch, check, compare
    from perceptrix_verif.words import pack

__all__ = [
    "Bench",
    "Design",
    "ExportedCore",
    "Hang",
    "Mismatch",
    "Pins",
    "ProtocolError",
    "Response",
    "check",
    "check_reset",
    "compare",
    "cover",
    "listed_files",
    "pack",
    "run_tests",
    "simulate",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line's --help does not wait for NumPy."""
    if name in __all__:
        for home in (
            "perceptrix.rtl_files",
            "perceptrix.toolchain.design",
            ".words",
            ".scoreboard",
            ".bench",
            ".coverage",
            ".runner",
            ".reset",
            ".exported",
        ):
            if hasattr(module := import_module(home, __name__), name):
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
