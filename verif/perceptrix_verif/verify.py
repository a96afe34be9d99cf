"""Simulates the VHDL in an IP folder against the golden model of the model file beside it."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path

import numpy as np

from perceptrix import report
from perceptrix.errors import InputError, ToolError
from perceptrix.export.folder import IpFolder
from perceptrix.progress import Progress, silent
from perceptrix.table.encoding import Features
from perceptrix.toolchain import tools
from perceptrix.toolchain.ip_design import design_of
from perceptrix_verif.exported import ExportedCore, Simulation
from perceptrix_verif.runner import default_seed
from perceptrix_verif.samples import TABLE, Samples, spread, stored_vectors
from perceptrix_verif.verification import Verification

type Notify = Callable[[str], None]

RESULT_FILE = "verify.json"
NETLIST_TOOLS = ("verilator", "g++")

# In seconds, as `Cost` estimates them
ALLOWANCE = 8  # For each of the built-in vectors, the table's rows, and what else a core checks
LONGEST_COMPILATION = 30  # Of a netlist that nobody asked for
LONGEST_FIRST_RUN = 8  # On GHDL, before such a netlist
ANNOUNCED = 45

DIRECTED_ON_GHDL = 256
DIRECTED_ON_NETLIST = 16_384
BESIDE_NETLIST = 8  # Samples at most, on GHDL
FEWEST = 2  # It takes two results to show the pace.


def verify(
    directory: str | PathLike[str],
    features: Features | None = None,
    *,
    netlist: bool | None = None,
    seed: int | None = None,
    progress: Progress = silent,
    notify: Notify = lambda _: None,
) -> Verification:
    """Check an export, on a table's encoded rows too if there are any. The result is kept in the folder.

    With `netlist=True` the netlist gets every row, and with False only GHDL runs. Left alone, the netlist
    takes the bulk where that is quicker. `notify` hears of a long run before it starts.
    """
    if features is not None and not len(features):
        raise InputError("the table has no rows to verify")
    seed = default_seed() if seed is None else seed
    withdraw_verdict(Path(directory))
    exported = ExportedCore.open(directory)
    widths = {port.name: port.bits or 1 for port in exported.core.ports}
    on_ghdl = Simulation(replace(design_of(exported.folder), ports=widths), False, ALLOWANCE, seed, progress)
    table = np.empty((0, 0)) if features is None else features
    found = replace(_choose_and_check(exported, table, netlist, on_ghdl, notify), seed=seed)
    try:
        exported.folder.store_result("verify", asdict(found) | {"passed": found.passed})
    except (OSError, InputError) as error:  # The verdict holds also where the folder cannot take it.
        found = replace(found, not_stored=str(error))
    report.refresh(exported.folder, notify)
    return found


def withdraw_verdict(path: Path, if_stale: bool = False) -> None:
    """Take an earlier verdict out of the folder and its report, so that none outlasts a run that dies."""
    try:
        folder = IpFolder.open(path)
    except InputError:  # Its results can still be reached.
        folder = IpFolder(path, "", "", {}, "", [])
    if (path / RESULT_FILE).is_file() and not (if_stale and folder.result("verify")):
        with suppress(OSError, InputError):
            folder.store(RESULT_FILE, '{"of": null, "result": {"passed": false}}\n')
        report.refresh(folder, lambda _: None)


def _choose_and_check(
    exported: ExportedCore, table: Features, netlist: bool | None, on_ghdl: Simulation, notify: Notify
) -> Verification:
    on_ghdl.progress("Choosing samples", 0, None)
    try:
        stored = stored_vectors(exported.folder.path, exported.core)
    except AssertionError as failure:
        return _failed(failure)
    rng = np.random.default_rng(on_ghdl.seed)
    vectors = exported.directed(DIRECTED_ON_GHDL, rng) | {"sample vectors": stored}
    all_on_ghdl = (
        exported.on_ghdl.start + (sum(map(len, vectors.values())) + len(table)) * exported.on_ghdl.sample
    )
    quicker = exported.on_netlist.start < min(all_on_ghdl, LONGEST_COMPILATION)

    if netlist or (netlist is None and quicker and tools.is_installed(*NETLIST_TOOLS)):
        # It is the VHDL that users get, and only there can a check look inside. So it runs first, briefly.
        few = int(np.clip(1 / exported.on_ghdl.sample, FEWEST, BESIDE_NETLIST))
        first = {name: group[np.arange(few) % len(group)] for name, group in list(vectors.items())[:1]}
        skipped = ["a first run on GHDL"] * (
            not netlist and few * exported.on_ghdl.sample > LONGEST_FIRST_RUN
        )
        brief = replace(on_ghdl, seconds=0)
        if not skipped and not (found := _check(exported, first, table[:0], brief, notify, few)).passed:
            return found
        # A netlist shows only its ports, but has the speed to make up for that.
        more = list(exported.directed(DIRECTED_ON_NETLIST, rng).values())
        further = {"further vectors": np.vstack(more)} if more else {}
        on_netlist = replace(on_ghdl, netlist=True, seconds=math.inf if netlist else ALLOWANCE)
        try:
            found = _check(exported, vectors | further, table, on_netlist, notify)
            return replace(found, left_out=found.left_out + skipped)
        except ToolError as error:
            if netlist:
                raise
            notify(f"The netlist could not be built, so GHDL runs alone. {error}")
    return _check(exported, vectors, table, on_ghdl, notify)


def _check(
    exported: ExportedCore,
    vectors: dict[str, np.ndarray],
    table: Features,
    simulation: Simulation,
    notify: Notify,
    fewest: int = FEWEST,
) -> Verification:
    """Run as many of the vectors, and of the table's rows, as there is time for."""
    cost = exported.on_netlist if simulation.netlist else exported.on_ghdl
    limit, offered = min(simulation.seconds / cost.sample, 1 << 62), sum(map(len, vectors.values()))
    share = offered if offered <= limit else max(int(limit) // len(vectors), fewest)
    groups = {name: group[:: -(-len(group) // share)] for name, group in vectors.items() if len(group)}
    vectors_left_out = offered - sum(map(len, groups.values()))
    rows = np.arange(len(table))
    if len(table) > limit:
        classes = exported.model.classify(table) if exported.model.labels else rows * 0
        rows = spread(classes, max(int(limit), fewest))
    if len(rows):
        groups[TABLE] = exported.core.samples(table if len(rows) == len(table) else table[rows])
    samples = Samples(groups, rows)

    seconds = cost.start * bool(simulation.seconds) + len(samples.values) * cost.sample
    if seconds > ANNOUNCED:
        notify(f"This core is slow to simulate: expect about {math.ceil(seconds / 60)} min.")
    try:
        found = exported.check(samples, simulation)
    except AssertionError as failure:  # A hang, a broken bus rule or a VHDL assertion
        return replace(_failed(failure), netlist=simulation.netlist)
    left_out = [f"{vectors_left_out:,} built-in vectors"] * bool(vectors_left_out) + found.left_out
    return replace(found, netlist=simulation.netlist, rows_left_out=len(table) - len(rows), left_out=left_out)


def _failed(failure: AssertionError) -> Verification:
    story = "\n".join([str(failure), *getattr(failure, "__notes__", [])[:1]])
    return Verification(samples=0, mismatches=0, first_difference=story)
