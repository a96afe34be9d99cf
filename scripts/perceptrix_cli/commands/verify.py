"""`perceptrix verify`"""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from perceptrix_cli.arguments import FolderArgument, HeaderOption
from perceptrix_cli.console import JsonOption, note, progress_bars, show_results

if TYPE_CHECKING:
    from perceptrix.table.encoding import Features
    from perceptrix_verif.verification import Verification

NetlistOption = Annotated[
    bool | None,
    typer.Option(
        "--netlist/--no-netlist",
        help="Check every row on the Verilog netlist, under Verilator; or use GHDL alone. "
        "Default: whichever is quicker.",
    ),
]


def command(
    directory: FolderArgument,
    table: Annotated[Path | None, typer.Argument(metavar="[TABLE]", help="Rows to check as well.")] = None,
    netlist: NetlistOption = None,
    header: HeaderOption = None,
    seed: Annotated[int | None, typer.Option(min=0, help="The seed of the stimulus and the stalls.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Simulate the VHDL in an IP folder, and compare its bits with the model's."""
    from perceptrix_verif.verify import verify

    features = read_rows(directory, table, header)
    with progress_bars() as progress:
        found = verify(directory, features, netlist=netlist, seed=seed, progress=progress, notify=note)
    show_results(*describe(found), as_json)
    if not found.passed:
        raise typer.Exit(1)


def read_rows(directory: Path, table: Path | None, header: bool | None) -> Features | None:
    """The features of a table, if there is one, for the model in an IP folder."""
    if table is None:
        return None
    from perceptrix.export.folder import IpFolder
    from perceptrix.table.matching import read_features
    from perceptrix_verif.verify import withdraw_verdict

    withdraw_verdict(directory, if_stale=True)  # A bad table costs no verdict that still holds.
    return read_features(IpFolder.open(directory).model(), table, note, header=header)


def describe(found: Verification) -> tuple[dict[str, object], str]:
    """A verification for a program, and for a person."""
    results: dict[str, object] = {
        "passed": found.passed,
        "samples": found.samples,
        "mismatches": found.mismatches,
        "cycles_per_sample": found.cycles_per_sample,
        "latency": found.latency,
        "rows_left_out": found.rows_left_out,
        "netlist": found.netlist,
        "first_difference": found.first_difference,
    }
    simulator = "the netlist" if found.netlist else "GHDL"
    lines = [
        f"{'Verified' if found.passed else 'FAILED'} on {simulator}: {found.samples:,} samples, "
        f"{found.mismatches:,} mismatches (seed {found.seed})"
    ]
    if found.stimulus:
        lines.append("  " + ", ".join(f"{count:,} {name}" for name, count in found.stimulus.items()))
    if left_out := [f"{found.rows_left_out:,} rows"] * bool(found.rows_left_out) + found.left_out:
        lines.append(
            f"  left out to save time: {'; '.join(left_out)} (--netlist, with Verilator, does it all)"
        )
    if found.cycles_per_sample is not None:
        timing = f"  cycles per sample: {found.cycles_per_sample:g}"
        if found.cycles_per_training_sample is not None:
            results["cycles_per_training_sample"] = found.cycles_per_training_sample
            timing += f"; per training sample: {found.cycles_per_training_sample:g}"
        lines.append(timing if found.latency is None else f"{timing}; latency: {found.latency}")
    if found.first_difference is not None:
        lines += ["First difference:", textwrap.indent(found.first_difference, "  ")]
    if found.not_stored:
        lines.append(f"The result could not be kept in the folder: {found.not_stored}")
    return results, "\n".join(lines)
