import pytest

from perceptrix_verif import Design, simulate


@pytest.mark.parametrize(("clocks", "in_memory"), [(2, False), (7, False), (2, True), (8, True), (9, True)])
def test_a_word_comes_out_so_many_clocks_later(rng, clocks, in_memory):
    words = rng.integers(0, 256, 50)

    async def scenario(bench):
        await bench.expect_pipe({"data": words}, {"delayed": words}, latency=clocks)

    simulate(Design("px_delay", {"WIDTH": 8, "CLOCKS": clocks, "IN_MEMORY": in_memory}), scenario)
