"""The one way to run a scenario on a design."""

import os
from pathlib import Path
from typing import Any

from perceptrix.errors import InputError
from perceptrix.progress import Progress, silent
from perceptrix_verif import journal
from perceptrix_verif.design import Design
from perceptrix_verif.job import Job, Scenario


def default_seed() -> int:
    """PERCEPTRIX_SEED, or 0."""
    text = os.environ.get("PERCEPTRIX_SEED") or "0"
    if not text.isdecimal():
        raise InputError(f"PERCEPTRIX_SEED must be a whole number, not {text!r}")
    return int(text)


def simulate(
    design: Design,
    scenario: Scenario,
    *arguments: object,
    netlist: bool = False,
    seed: int | None = None,
    waves: Path | None = None,
    timeout: float | None = None,
    progress: Progress = silent,
) -> Any:
    """Run `await scenario(bench, *arguments)` and return its result, or raise what it raised.

    It runs on GHDL, or with `netlist` on the Verilog that GHDL makes of the design, under Verilator.
    GHDL is another process: the scenario gets copies, and only its result comes back. There, `waves` names
    an FST file to write, and `timeout` limits the seconds; every wait is limited in cycles in any case.
    """
    __tracebackhide__ = True
    job = Job(design, scenario, arguments, default_seed() if seed is None else int(seed))
    journal.record(
        "simulation", top=design.top, files=[path.name for path in design.files()], netlist=netlist
    )
    if netlist:
        from perceptrix_verif.netlist.bench import run as run_netlist

        return run_netlist(job, progress)

    from perceptrix_verif.ghdl.runner import run

    return run(job, waves, timeout, progress)
