"""Clock cycles per CPU second on GHDL and on the netlist, and what each costs before the first cycle."""

import os
import shutil
import tempfile
import time

import numpy as np

from perceptrix_verif import Bench, Design, simulate
from perceptrix_verif.job import Scenario
from perceptrix_verif.mlp.driver import MlpDriver, core_design
from perceptrix_verif.mlp.stimulus import busy_network, random_samples

SIZES = (35, 10, 10)


async def add(bench: Bench, scale: int) -> float:
    a, b = bench.rng.integers(0, 1 << 32, (2, 3000 * scale), np.uint32)
    start = time.process_time()
    await bench.pipe({"a": a, "b": b}, ["result"], latency=10)
    return bench.cycle / (time.process_time() - start)


async def train(bench: Bench, scale: int) -> float:
    core = MlpDriver(bench)
    await core.load(busy_network(SIZES, bench.rng))
    first, start = bench.cycle, time.process_time()
    core.send(*random_samples(SIZES, 3 * scale, bench.rng))
    await bench.receive(3 * scale)
    return (bench.cycle - first) / (time.process_time() - start)


async def idle(bench: Bench) -> None:
    await bench.tick()


def cpu_seconds(design: Design, netlist: bool) -> float:
    start = sum(os.times()[:4])
    simulate(design, idle, netlist=netlist)
    return sum(os.times()[:4]) - start


def main() -> None:
    cases: list[tuple[str, Design, Scenario]] = [
        ("`px_fp32_add`", Design("px_fp32_add"), add),
        ("MLP core, 1 lane, training", core_design(SIZES, lanes=1), train),
        ("MLP core, 10 lanes, training", core_design(SIZES, lanes=10), train),
    ]
    backends = [name for name in ("mcode", "llvm") if shutil.which(f"ghdl-{name}")] or [""]
    print("| Design | Simulator | First start (s) | Later starts (s) | Cycles a second | Ratio |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="perceptrix-") as os.environ["PERCEPTRIX_CACHE"]:
        cpu_seconds(Design("px_fp32_mul"), netlist=False)
        shared = cpu_seconds(Design("px_fp32_mul"), netlist=True)
        for title, design, scenario in cases:
            speeds = []
            for name in [*backends, "netlist"]:
                netlist = name == "netlist"
                os.environ["GHDL_BACKEND"] = backends[0] if netlist else name
                cold, warm = cpu_seconds(design, netlist), cpu_seconds(design, netlist)
                speeds.append(simulate(design, scenario, 1000 if netlist else 1, netlist=netlist))
                figures = f"{cold:.1f} | {warm:.2f} | {speeds[-1]:,.0f} | {speeds[-1] / speeds[0]:.1f}"
                print(f"| {title} | {name or 'GHDL'} | {figures} |", flush=True)
    print(f"\nThe first netlist of all took {shared:.1f} s, with the runtime that the others share.")


if __name__ == "__main__":
    main()
