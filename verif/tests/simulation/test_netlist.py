from pathlib import Path

import numpy as np

from perceptrix_verif import Design, simulate


def test_what_old_ghdl_gets_wrong_is_repaired(rng, netlist):
    a, b = rng.integers(-127, 128, (2, 200))
    expected = {
        "shifted": a >> (b & 7),
        "chosen": np.choose(b & 3, [b, -b, a, a]),
        "wide": np.choose(b & 3, [0xF000000001, 0, 0x8123456789, 0x8123456789]),
        "quotient": np.trunc(a / (b | 1)).astype(int),
        "magnitude": abs(a),
        "least": np.minimum(a, b),
    }

    async def scenario(bench):
        await bench.expect_pipe({"a": a, "b": b}, expected, latency=0)

    simulate(Design("traps", sources=[Path(__file__).with_name("traps.vhd")]), scenario, netlist=netlist)
