"""The binary32 units."""

from collections.abc import Iterator
from math import inf
from pathlib import Path

import numpy as np

from benchmarks.hardware import Figure, Row, area_and_clock
from perceptrix_verif import Bench, Design, simulate

PAIR = Design("multiply_add", sources=[Path(__file__).with_name("multiply_add.vhd")])

# The most LUTs and the fewest MHz
BUDGETS = {
    "px_fp32_mul": (430, 168),
    "px_fp32_add": (525, 190),
    "px_fp32_activation": (510, 160),
    "px_fp32_div": (260, 200),
}


async def _latency(bench: Bench) -> int:
    """The clocks from a change of `a` to the change of the result."""
    bench["b"] = np.float32(1)
    bench["a"] = bench["c"] = 0
    await bench.tick(100)
    bench["a"], start = np.float32(1), bench.cycle
    await bench.until(lambda: bench["result"])
    return bench.cycle - start


def rows() -> Iterator[Row]:
    pair = area_and_clock(PAIR)
    yield Row(
        "`px_fp32_mul` into `px_fp32_add`",
        [
            Figure("MHz", pair.fmax_mhz or 0, at_least=175, budget=170),
            Figure("LUTs", pair.luts, at_most=1050, budget=950),
            Figure("multipliers", pair.multipliers, at_most=inf, budget=4),
            Figure("cycles", simulate(PAIR, _latency), at_most=13, budget=13),
        ],
        peer="HardFloat, fused: 80.5 MHz, 2,707 LUTs, 6 cycles",
    )
    for unit, (luts, mhz) in BUDGETS.items():
        result = area_and_clock(Design(unit))
        figures = [
            Figure("MHz", result.fmax_mhz or 0, at_least=0, budget=mhz),
            Figure("LUTs", result.luts, at_most=inf, budget=luts),
            Figure("flip-flops", result.flip_flops),
            Figure("multipliers", result.multipliers),
            Figure("block RAMs", result.block_rams),
        ]
        yield Row(f"`{unit}`", [figure for figure in figures if figure.value])
