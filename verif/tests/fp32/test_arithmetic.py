"""The adder, the multiplier and the divider against NumPy, bit for bit."""

from pathlib import Path

import numpy as np
import pytest

from perceptrix_verif import Design, check, cover, simulate
from perceptrix_verif.fp32_operands import random_operands, reference

ADD_LATENCY, MUL_LATENCY, DIV_MAX_CYCLES = 7, 6, 328

INF, NAN = np.inf, np.nan
LARGEST, ULP = float(np.finfo(np.float32).max), 2.0**-23
NORMAL, TINY = 2.0**-126, 2.0**-149  # The smallest normal number, and the smallest of all

# Worked out by hand, so that they check NumPy too: a, b and the result.
SUMS = [
    (1.5, -1.5, 0.0),
    (-1.5, 1.5, 0.0),
    (-0.0, -0.0, -0.0),
    (-0.0, 0.0, 0.0),
    (1 + ULP, -1, ULP),
    (1, ULP / 2, 1),  # Halfway, down to even
    (1 + ULP, ULP / 2, 1 + 2 * ULP),  # Halfway, up to even
    (1, ULP / 2 * (1 + ULP), 1 + ULP),  # Past halfway by the last bit
    (1, -ULP / 4 * (1 + ULP), 1 - ULP / 2),
    (2 - ULP, ULP / 2, 2),
    (LARGEST, LARGEST, INF),
    (LARGEST, 2.0**103, INF),
    (LARGEST, 2.0**102, LARGEST),
    (TINY, TINY, 2 * TINY),
    (NORMAL, -TINY, NORMAL - TINY),
    (NORMAL - TINY, TINY, NORMAL),
    (INF, -LARGEST, INF),
    (INF, -INF, NAN),
]
PRODUCTS = [
    (0.0, -2, -0.0),
    (1 + ULP, 1.5, 1.5 + 2 * ULP),  # Halfway, up to even
    (1 + 3 * ULP, 1.5, 1.5 + 4 * ULP),  # Halfway, down to even
    (2 - 2 * ULP, 1 + ULP, 2),
    (LARGEST, 1 + ULP, INF),
    (LARGEST, -LARGEST, -INF),
    (TINY, 2.0**127, 2.0**-22),
    (TINY, 0.5, 0.0),
    (TINY, 0.5 + ULP / 2, TINY),
    (3 * TINY, 0.5, 2 * TINY),
    (NORMAL, 1 - ULP / 2, NORMAL),
    (-TINY, TINY, -0.0),
    (INF, TINY, INF),
    (INF, 0.0, NAN),
]
QUOTIENTS = [
    (1, 3, 11184811 * 2.0**-25),
    (0.0, -TINY, -0.0),  # The slowest
    (TINY, 2, 0.0),
    (3 * TINY, 2, 2 * TINY),
    (TINY, 2 - ULP, TINY),
    (NORMAL * (2 - ULP), 2, NORMAL),
    (3 * TINY, TINY, 3),
    (LARGEST, 1 - ULP / 2, INF),
    (-1, 0.0, -INF),
    (LARGEST, INF, 0.0),
    (0.0, 0.0, NAN),
    (INF, INF, NAN),
]
DIRECTED = {np.add: SUMS, np.multiply: PRODUCTS, np.divide: QUOTIENTS}

KINDS = ["zero", "subnormal", "normal", "infinite", "nan"]
EDGES = np.float32([0, TINY, NORMAL - TINY, NORMAL, 1, 2 - ULP, LARGEST, INF, NAN])
SIGNALLING_NAN = np.uint32([0x7F800001]).view(np.float32)


def operands(operation, rng, count):
    """The directed cases, every pair of edge values, and `count` random pairs."""
    edges = np.concatenate([EDGES, SIGNALLING_NAN, -EDGES, -SIGNALLING_NAN])
    directed = np.float32(DIRECTED[operation]).T[:2]
    pairs = np.reshape(np.meshgrid(edges, edges), (2, -1))
    return np.hstack([directed, pairs, random_operands(operation, rng, count)])


def kind_of(x):
    return np.select([x == 0, abs(x) < NORMAL, np.isfinite(x), np.isinf(x)], KINDS[:-1], "nan")


@np.errstate(all="ignore")
def cover_arithmetic(operation, a, b, **more):
    result = reference(operation, a, b)
    exact = operation(a.astype(float), b.astype(float))  # Or far from a tie
    neighbour = np.nextafter(result, np.where(exact > result, np.float32(INF), np.float32(-INF)))
    tie = np.isfinite(exact) & (2 * exact == result.astype(float) + neighbour)
    rounded_up = abs(result) > abs(exact)
    cover(
        f"fp32_{operation.__name__}",
        crosses=[("a", "b"), ("result", "negative_a")],
        a=(kind_of(a), KINDS),
        b=(kind_of(b), KINDS),
        result=(kind_of(result), KINDS),
        negative_a=(np.signbit(a), [False, True]),
        tie_goes_up=(rounded_up[tie], [False, True]),
        rounding_carries=rounded_up & (np.frexp(abs(result))[0] == 0.5),
        overflow=np.isinf(result) & np.isfinite(exact),
        **more,
    )


def exponents(x):
    return x.view(np.int32) >> 23 & 0xFF


async def stream(bench, inputs, expected, latency):
    await bench.expect_pipe(inputs, {"result": expected}, latency)


def check_adder(a, b, rng, netlist):
    subtract = rng.integers(2, size=len(a), dtype=np.uint32)
    inputs = {"a": a, "b": (b.view(np.uint32) ^ subtract << 31).view(np.float32), "subtract": subtract}
    simulate(Design("px_fp32_add"), stream, inputs, reference(np.add, a, b), ADD_LATENCY, netlist=netlist)


def check_multiplier(a, b, netlist, **generics):
    expected = reference(np.multiply, a, b)
    simulate(
        Design("px_fp32_mul", generics), stream, {"a": a, "b": b}, expected, MUL_LATENCY, netlist=netlist
    )


async def begin_division(bench, a, b):
    bench["a"], bench["b"], bench["start"] = a, b, 1
    await bench.tick()
    bench["a"], bench["b"], bench["start"] = b, a, 0  # The operands count at `start` only.


@pytest.mark.parametrize("operation", DIRECTED, ids=lambda operation: operation.__name__)
def test_numpy_agrees_with_the_cases_worked_by_hand(operation):
    a, b, expected = np.float32(DIRECTED[operation]).T
    check(reference(operation, a, b), expected, inputs={"a": a, "b": b})


def test_adder(rng, netlist):
    a, b = operands(np.add, rng, 500_000 if netlist else 15_000)
    check_adder(a, b, rng, netlist)
    cancelled = np.maximum(exponents(a), exponents(b)) - exponents(reference(np.add, a, b))
    cover_arithmetic(
        np.add, a, b, distance=(exponents(a) - exponents(b), range(-28, 29)), cancelled=(cancelled, range(24))
    )


def test_multiplier(rng, netlist):
    a, b = operands(np.multiply, rng, 500_000 if netlist else 15_000)
    check_multiplier(a, b, netlist)
    exponent = exponents(a) + exponents(b) - 127
    normalized = exponent - exponents(reference(np.multiply, a, b))
    cover_arithmetic(
        np.multiply, a, b, underflow=(-exponent, range(27)), normalized=(normalized, range(-1, 23))
    )


def test_the_multiplier_with_a_product_in_luts(rng, netlist):
    check_multiplier(
        *operands(np.multiply, rng, 500_000 if netlist else 3_000), netlist, FEWER_MULTIPLIERS=True
    )


def test_divider(rng, netlist):
    a, b = operands(np.divide, rng, 5_000 if netlist else 300)

    async def scenario(bench):
        results, cycles = [], []
        for pair in zip(a, b, strict=True):
            start = bench.cycle
            await begin_division(bench, *pair)
            await bench.until(lambda: bench["done"])
            results.append(bench["result"])
            cycles.append(bench.cycle - start)
        return np.uint32(results), max(cycles)

    results, slowest = simulate(Design("px_fp32_div"), scenario, netlist=netlist)
    check(results, reference(np.divide, a, b), inputs={"a": a, "b": b})
    assert slowest == DIV_MAX_CYCLES
    cover_arithmetic(np.divide, a, b)


def test_the_package_states_the_latencies_that_are_measured_here():
    async def scenario(bench):
        await bench.settle()
        return bench["add"], bench["mul"], bench["div"]

    design = Design("latencies_top", sources=[Path(__file__).with_name("latencies_top.vhd")])
    assert simulate(design, scenario) == (ADD_LATENCY, MUL_LATENCY, DIV_MAX_CYCLES)


def test_divider_pulses_done_once_and_drops_a_division_that_is_interrupted():
    one, three, six = np.float32([1, 3, 6])
    two = int(np.float32(2).view(np.uint32))

    async def scenario(bench):
        bench["start"] = 0
        await bench.reset()
        ends = []
        bench.watch(["done"], lambda: ends.append((bench.cycle, bench["done"])))
        await begin_division(bench, one, three)
        began = bench.cycle
        await bench.tick(200)
        (rise, _), (fall, _) = ends
        assert fall == rise + 1

        for delay in range(rise - began):
            await begin_division(bench, six, three)
            await bench.until(lambda: bench["done"])
            await begin_division(bench, one, three)
            ends.clear()
            await bench.tick(delay)
            await bench.reset()
            await bench.tick(100)
            assert (ends, bench["result"]) == ([], two), f"reset after {delay} cycles"

            await begin_division(bench, one, three)
            await bench.tick(delay)
            await begin_division(bench, six, three)
            assert (ends, bench["result"]) == ([], two), f"restart after {delay} cycles"

    simulate(Design("px_fp32_div"), scenario)


PIECES, BATCH = 4, 1_000_000


@pytest.mark.regress
@pytest.mark.parametrize("piece", range(PIECES))
def test_a_billion_sums(rng, piece):
    rng = rng.spawn(PIECES)[piece]
    for _ in range(10**9 // PIECES // BATCH):
        check_adder(*random_operands(np.add, rng, BATCH), rng, netlist=True)


@pytest.mark.regress
@pytest.mark.parametrize("piece", range(PIECES))
def test_a_billion_products(rng, piece):
    rng = rng.spawn(PIECES)[piece]
    for _ in range(10**9 // PIECES // BATCH):
        check_multiplier(*random_operands(np.multiply, rng, BATCH), netlist=True)


@pytest.mark.regress
def test_a_million_quotients(rng):
    a, b = random_operands(np.divide, rng, 10**6)

    async def scenario(bench):
        results = np.empty(len(a), np.uint32)
        for i, pair in enumerate(zip(a.view(np.uint32).tolist(), b.view(np.uint32).tolist(), strict=True)):
            await begin_division(bench, *pair)
            await bench.tick(DIV_MAX_CYCLES)
            results[i] = bench["result"]
        return results

    results = simulate(Design("px_fp32_div"), scenario, netlist=True)
    check(results, reference(np.divide, a, b), inputs={"a": a, "b": b})
