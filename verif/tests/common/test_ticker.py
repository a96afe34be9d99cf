import numpy as np
import pytest

from perceptrix_verif import Design, simulate


@pytest.mark.parametrize("period", [1, 4])
def test_the_first_tick_comes_a_whole_period_after_reset(period):
    clocks = np.arange(4 * period)

    async def scenario(bench):
        await bench.expect_pipe(
            {"rst": 0 * clocks}, {"tick": (clocks > 0) & (clocks % period == 0)}, latency=0
        )

    simulate(Design("px_ticker", {"PERIOD": period}), scenario)
