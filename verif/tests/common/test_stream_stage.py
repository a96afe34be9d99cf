import numpy as np

from perceptrix_verif import cover, simulate


def test_every_beat_passes_once_under_any_stalls(wrapped, rng):
    beats = rng.integers(0, 1 << 12, 150)

    async def scenario(bench):
        left = []
        for source, sink in [(0, 0.5), (0.5, 0), (0.3, 0.7), (0.7, 0.3)]:
            bench.stall(source, sink)
            bench.send(beats)
            left.extend((await bench.expect(beats)).cycles)
        return bench.accepted, np.array(left)

    entered, left = simulate(wrapped("stage_bench", WIDTH=12), scenario)

    cover(
        "stream stage",
        straight_through=left == entered + 1,
        stalled=left > entered + 1,
        spare_used=entered[1:] < left[:-1],
        ran_empty=entered[1:] > left[:-1],
    )


def test_a_beat_a_clock_with_a_latency_of_one(wrapped):
    async def scenario(bench):
        bench.send(np.arange(20))
        out = await bench.expect(np.arange(20))
        assert np.all(np.diff(out.cycles) == 1)
        assert np.all(out.cycles == bench.accepted + 1)

    simulate(wrapped("stage_bench", WIDTH=12), scenario)


def test_a_stall_holds_two_beats_and_reset_drops_them(wrapped):
    async def scenario(bench):
        bench.hold_output(10)
        bench.send(np.arange(5))
        await bench.tick(8)
        assert bench.unsent == 3
        await bench.reset()
        bench.send(np.array([7, 8]))
        await bench.expect(np.array([7, 8]))
        await bench.tick(5)

    simulate(wrapped("stage_bench", WIDTH=12), scenario)
