"""px_fp32_activation against the golden model, bit for bit."""

import numpy as np
import pytest

from perceptrix.fp32.activation import activate_array
from perceptrix.fp32.activation_kind import Activation
from perceptrix_verif import Design, cover, simulate
from perceptrix_verif.fp32_operands import random_operands

DESIGN = Design("px_fp32_activation")
LATENCY = 12


def directed():
    """Each breakpoint and each power of two, with the numbers one ulp to either side, in both signs."""
    points = np.float32([*np.arange(129) / 8, *np.arange(128) / 16, *2.0 ** np.arange(-26, 8), 1e30, np.inf])
    beside = [np.nextafter(points, np.float32(side)) for side in (0, np.inf)]
    nans = np.uint32([0x7F800001, 0x7FC00000]).view(np.float32)
    magnitudes = np.concatenate([np.unique([points, *beside]), nans])
    return np.concatenate([magnitudes, -magnitudes])


def test_activation(rng, netlist):
    count = 200_000 if netlist else 2_000
    anywhere, _ = random_operands(np.add, rng, count)
    in_the_table = np.float32(rng.uniform(-16, 16, count) * 0.5 ** rng.geometric(0.4, count) * 2)
    each = directed()
    x = np.concatenate([np.repeat(each, len(Activation)), anywhere, in_the_table])
    kinds = np.concatenate([np.tile(list(Activation), len(each)), rng.integers(5, size=2 * count)])
    order = rng.permutation(len(x))  # The kind changes from clock to clock.
    x, kinds = x[order], kinds[order]
    expected = np.choose(kinds, [activate_array(x, kind) for kind in Activation])

    async def scenario(bench):
        await bench.expect_pipe({"x": x, "kind": kinds}, {"result": expected}, LATENCY)

    simulate(DESIGN, scenario, netlist=netlist)
    sigmoid = kinds == Activation.SIGMOID
    cover(
        "fp32_activation",
        crosses=[("kind", "negative", "region")],
        kind=(kinds, list(Activation)),
        negative=(np.signbit(x), [False, True]),
        region=(
            np.select([x == 0, abs(x) < 2**-7, abs(x) < 5, abs(x) < 16, abs(x) >= 16], range(5), 5),
            range(6),
        ),
        segment=(np.floor(x[sigmoid & (abs(x) < 16)] * 8), range(-128, 128)),
        result_exponent=(np.frexp(expected[sigmoid])[1], range(-22, 2)),
    )


PIECES, BATCH = 8, 1 << 20


def sweep(kind, starts):
    async def scenario(bench):
        for start in starts:
            x = (np.arange(BATCH, dtype=np.uint32) + np.uint32(start)).view(np.float32)
            await bench.expect_pipe({"x": x, "kind": kind}, {"result": activate_array(x, kind)}, LATENCY)

    simulate(DESIGN, scenario, netlist=True)


@pytest.mark.regress
@pytest.mark.parametrize("piece", range(PIECES))
def test_every_input_of_the_sigmoid(piece):
    starts = range(piece * BATCH, 1 << 32, PIECES * BATCH)
    sweep(int(Activation.SIGMOID), starts)


@pytest.mark.regress
@pytest.mark.parametrize("kind", [Activation.PAPER, Activation.TANH], ids=["paper", "tanh"])
def test_every_input_from_a_thousandth_to_sixteen(kind):
    first, last = np.float32([2**-10, 16]).view(np.uint32).tolist()
    starts = [sign | start for sign in (0, 1 << 31) for start in range(first, last, BATCH)]
    sweep(int(kind), starts)
