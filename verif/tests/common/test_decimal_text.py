import re
from decimal import Decimal

import numpy as np

from perceptrix_verif import cover, simulate

SPELLINGS = {
    0.0: "0",
    1.0: "1.00000",
    0.998765: "0.998765",
    -1234.5: "-1234.50",
    0.000123: "0.000123000",
    0.0000999: "9.99000e-05",
    0.00009999999: "0.000100000",
    0.9999996: "1.00000",
    0.1234549: "0.123455",
    0.1234544: "0.123454",
    999999.0: "999999",
    999999.9: "1.00000e+06",
    -1.5e-10: "-1.50000e-10",
    3.4028235e38: "3.40282e+38",
    1e-45: "1.40130e-45",
    np.inf: "inf",
    -np.inf: "-inf",
    np.nan: "nan",
}
INTEGERS = [0, 7, 10, 9_999_999, (1 << 24) - 1, 255 << 23 & 0xFFFFFF]


async def spell(bench, numbers, integers):
    """The text of each number: what came out before the number was let go."""
    before = len(bench.accepted)
    bench.send(numbers, user=integers)
    await bench.drain()
    out = bench.take()
    ends = np.searchsorted(out.beat_cycles, bench.accepted[before:])
    return [bytes(letters.astype(np.uint8)).decode() for letters in np.split(out.words, ends)[:-1]]


def test_each_layout_and_its_edges(wrapped):
    async def scenario(bench):
        bench.send(np.float32([-8.5]))
        await bench.tick(200)
        await bench.reset()
        bench.take()
        bench.stall(source=0.5, sink=0.5)
        assert await spell(bench, np.float32(list(SPELLINGS)), 0) == list(SPELLINGS.values())
        assert await spell(bench, np.uint32(INTEGERS), 1) == list(map(str, INTEGERS))

    simulate(wrapped("decimal_bench"), scenario)


def test_random_numbers_are_within_six_tenths_of_the_last_digit(wrapped, rng):
    bits = rng.integers(1, 0x7F800000, 3000, np.uint32) | rng.integers(0, 2, 3000, np.uint32) << 31
    values = np.concatenate(
        [bits.view(np.float32), (bits[:50] >> 9).view(np.float32), np.float32(10 ** rng.uniform(-6, 7, 3000))]
    )
    counts = (2 ** rng.uniform(0, 24, 500)).astype(np.uint32)

    async def scenario(bench):
        return await spell(bench, values, 0), await spell(bench, counts, 1)

    texts, counted = simulate(wrapped("decimal_bench"), scenario, netlist=True)

    assert counted == list(map(str, counts))
    for value, text in zip(values.tolist(), texts, strict=True):
        assert text == f"{float(text):#.6g}".removesuffix(".")
        unit = Decimal(10) ** Decimal(text).as_tuple().exponent
        assert abs(Decimal(text) - Decimal(value)) <= Decimal("0.6") * unit, (value, text)
    layouts = ["".join(re.findall("e.", text)) for text in texts]
    cover(
        "decimal text",
        [("layout", "negative")],
        layout=(layouts, ["", "e+", "e-"]),
        negative=(values < 0, [False, True]),
        subnormal=abs(values) < np.finfo(np.float32).smallest_normal,
        leading_zeros=[text.startswith("0.000") for text in texts],
        no_point=["." not in text for text in texts],
    )


def test_a_number_takes_no_longer_just_after_a_reset(wrapped):
    async def scenario(bench):
        took = []
        for _ in range(2):
            start = bench.cycle
            assert await spell(bench, np.uint32([0]), 1) == ["0"]
            took.append(bench.cycle - start)
        assert took[0] == took[1]

    simulate(wrapped("decimal_bench"), scenario)
