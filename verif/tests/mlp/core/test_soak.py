"""Long random runs on the netlist: nothing hangs, and no sample is lost or repeated."""

import numpy as np
import pytest

from perceptrix.mlp.registers import Flag, Register
from perceptrix.mlp.settings import result_packets
from perceptrix_verif import check, cover
from perceptrix_verif.mlp.stimulus import busy_network, random_samples, random_sizes


async def reconfigure(core, bench, largest):
    schedule = {"samples_per_iteration": int(bench.rng.integers(6)), "decay": 0.01}
    await core.load(busy_network(random_sizes(largest, bench.rng), bench.rng, **schedule))


def mixed_samples(core, rng):
    inputs, targets = random_samples(core.network.sizes, int(rng.integers(1, 12)), rng)
    inputs[rng.random(inputs.shape) < 0.01] = rng.choice([np.nan, np.inf, 1e38, 1e-42])
    return inputs, targets, rng.random(len(inputs)) < 0.6


async def stream(core, bench, largest):
    before = await bench.read(Register.ANSWERED)
    samples = mixed_samples(core, bench.rng)
    bench.hold_output(int(bench.rng.choice([0, 0, 3000])))
    await core.run(*samples)
    await core.check_network()
    assert await bench.read(Register.ANSWERED) == before + len(samples[0])


async def misframe(core, bench, largest):
    await core.flags()
    inputs, outputs, learn = core.network.sizes[0], core.network.sizes[-1], int(bench.rng.integers(2))
    right = inputs + learn * outputs
    beats = bench.rng.choice([length for length in range(1, right + 9) if length != right])
    bench.send([bench.rng.standard_normal(beats, np.float32)], user=learn)
    await core.run(*mixed_samples(core, bench.rng))
    framing = await core.flags() & (Flag.EARLY_LAST | Flag.LATE_LAST)
    assert framing == (Flag.EARLY_LAST if beats < right else Flag.LATE_LAST)


async def reset(core, bench, largest):
    samples = mixed_samples(core, bench.rng)
    core.send(*samples)
    await bench.tick(int(bench.rng.integers(1, 2000)))
    await bench.reset(int(bench.rng.integers(1, 3)))
    expected = result_packets(core.network, *samples)
    if len(results := bench.take()):
        check(results, expected[: len(results)])
    core.network = await core.read_network()
    await core.run(*mixed_samples(core, bench.rng))


def soak(on_core, cycles, largest, lanes):
    events = [stream, stream, misframe, reset, reconfigure]

    async def scenario(core, bench):
        await reconfigure(core, bench, largest)
        seen = []
        while bench.cycle < cycles:
            bench.stall(*bench.rng.choice([0, 0.3, 0.9], 2))
            event = bench.rng.choice(events)
            await event(core, bench, largest)
            seen.append(event.__name__)
        await core.check_network()
        return seen

    seen = on_core(scenario, netlist=True, largest=largest, lanes=lanes)
    cover("mlp_soak", event=(seen, sorted({event.__name__ for event in events})))


def test_a_short_soak(on_core):
    soak(on_core, 1_000_000, (5, 7, 7, 7, 5), lanes=2)


def test_a_short_soak_of_lanes_in_banks(on_core):
    soak(on_core, 300_000, (5, 13, 13, 12), lanes=11)


@pytest.mark.regress
def test_ten_million_cycles(on_core):
    soak(on_core, 10_000_000, (12, 14, 14, 9), lanes=3)


@pytest.mark.regress
@pytest.mark.parametrize(
    ("lanes", "largest"),
    [(1, (1, 1)), (1, (30, 9, 9, 4)), (4, (3, 60, 60, 30)), (7, (41, 3, 3, 3, 3, 3, 23)), (16, (9, 50, 40))],
)
def test_a_matrix_of_generics(on_core, lanes, largest):
    soak(on_core, 2_000_000, largest, lanes)
