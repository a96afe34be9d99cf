import functools

import pytest

from perceptrix_verif import simulate
from perceptrix_verif.mlp.driver import CheckedMlp, core_design


@pytest.fixture
def on_core():
    """Runs `scenario(core, bench)` on a two-lane core with room for 5-7-7-7-5."""

    def run(scenario, *, netlist=False, lanes=2, largest=(5, 7, 7, 7, 5), **generics):
        @functools.wraps(scenario)
        async def play(bench):
            return await scenario(CheckedMlp(bench), bench)

        return simulate(core_design(largest, lanes=lanes, **generics), play, netlist=netlist)

    return run


@pytest.fixture
def on_three_lanes(on_core):
    """Likewise on the netlist of three lanes, where a row can be full, short by one, or short by two."""
    return functools.partial(on_core, netlist=True, lanes=3)
