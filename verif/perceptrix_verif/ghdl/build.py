"""Analysing and elaborating a design, once for each content."""

import os
import re
from functools import cache
from pathlib import Path

from perceptrix.rtl_files import LIBRARY
from perceptrix_verif import tools
from perceptrix_verif.cache import cached
from perceptrix_verif.design import Design

LANGUAGE = ["--std=08", f"--work={LIBRARY}"]

# Without -fpsl, assertions in `-- psl` comments vanish. The llvm back end needs it at elaboration too.
OPTIONS = [*LANGUAGE, "-fpsl"]


def banner() -> str:
    """What `ghdl --version` says: the release and the back end."""
    return _banner(tools.find("ghdl"), os.environ.get("GHDL_BACKEND"))


@cache
def _banner(program: str, backend: str | None) -> str:
    return tools.run([program, "--version"])


def major_version() -> int:
    return int(re.findall(r"\d+", banner())[0])


def build(design: Design) -> Path:
    """A folder in which `ghdl -r` runs the design. Generics are set then, so they share it."""
    sources = design.snapshot()
    counting = bool(os.environ.get("PERCEPTRIX_LINE_COVERAGE"))
    analyse = ["ghdl", "-a", *OPTIONS, *(["-fprofile-arcs", "-ftest-coverage"] if counting else []), *sources]
    elaborate = ["ghdl", "-e", *OPTIONS, *(["-Wl,-lgcov"] if counting else []), design.top]

    def compile_in(folder: Path) -> None:
        tools.run(analyse, folder)
        if "mcode" not in banner():  # mcode elaborates when it runs, and only then knows the generics.
            tools.run(elaborate, folder)

    return cached("ghdl", (banner(), analyse, elaborate), sources, compile_in)
