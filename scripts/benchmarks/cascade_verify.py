"""How fast `verify` checks a cascade's rows on GHDL and on the netlist, in CPU time."""

import os
import tempfile

import numpy as np

from perceptrix.cascade.streams import CascadeCore
from perceptrix.export import Options, export
from perceptrix.model import Model
from perceptrix.toolchain.ip_design import design_of
from perceptrix_verif.cascade.networks import random_network
from perceptrix_verif.cascade.scenario import observe
from perceptrix_verif.runner import simulate
from perceptrix_verif.scoreboard import check

# Inputs, size and coding, and the rows that take GHDL a few seconds
NETWORKS = {
    "30 inputs, 1 neuron": (30, 1, "two classes", 10_000),
    "64 inputs, 10 neurons": (64, 10, "largest sum", 1_000),
}
MORE_ROWS_ON_THE_NETLIST = 50


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def measure(model: Model, architecture: str, rows: int, netlist: bool) -> tuple[float, float]:
    """The seconds before the first row, from an empty cache, and then the rows a second."""
    with tempfile.TemporaryDirectory() as directory:
        os.environ["PERCEPTRIX_CACHE"] = f"{directory}/cache"
        folder = export(model, f"{directory}/ip", Options(architecture=architecture))
        core = CascadeCore.plan(model, Options(architecture=architecture))
        table = core.samples(model.encoding.random_features(rows))

        def run(count: int) -> float:
            start = cpu_seconds()
            trace, _ = simulate(design_of(folder), observe, core, table[:count], not netlist, netlist=netlist)
            check(trace.results, core.network.classify(table[:count]))
            return cpu_seconds() - start

        cold, warm, whole = run(10), run(10), run(rows)
        return cold, (rows - 10) / (whole - warm)


def main() -> None:
    print("| Network | Core | GHDL: start, rows a second | Netlist: start, rows a second | Ratio |")
    print("|---|---|---|---|---|")
    for name, (inputs, size, coding, rows) in NETWORKS.items():
        model = Model.from_network(
            random_network(np.random.default_rng(0), inputs, size, coding, weight_bits=4)
        )
        for architecture, count in (("parallel", rows), ("serial", rows // 10 + 20)):
            slow = measure(model, architecture, count, netlist=False)
            fast = measure(model, architecture, count * MORE_ROWS_ON_THE_NETLIST, netlist=True)
            cells = " | ".join(f"{start:.1f} s, {rate:,.0f}" for start, rate in (slow, fast))
            print(f"| {name} | {architecture} | {cells} | {fast[1] / slow[1]:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
