import numpy as np

from perceptrix_verif import Design, simulate


def test_the_queue_keeps_order_and_takes_just_what_it_can_hold(rng):
    words = rng.integers(0, 256, 300)

    async def scenario(bench):
        bench["s_valid"], bench["m_ready"] = 0, 0
        sent, received, fullest = 0, [], 0
        for cycle in range(1200):
            filling = cycle // 40 % 2
            bench["s_valid"] = sent < len(words) and bench.rng.random() < (0.9 if filling else 0.3)
            bench["m_ready"] = bench.rng.random() < (0.2 if filling else 0.9)
            bench["s_data"] = words[sent % len(words)]
            await bench.settle()
            sent += bench["s_valid"] & bench["s_ready"]
            if bench["m_valid"] and bench["m_ready"]:
                received.append(bench["m_data"])
            fullest = max(fullest, sent - len(received))
            await bench.tick()
        return received, fullest

    received, fullest = simulate(Design("px_fifo", {"WIDTH": 8, "ADDRESS_WIDTH": 2}), scenario)
    assert np.array_equal(received, words)
    assert fullest == 2**2 + 1


def test_reset_empties_the_queue():
    async def scenario(bench):
        bench["s_valid"], bench["m_ready"], bench["s_data"] = 1, 0, 7
        await bench.tick(9)
        assert (bench["m_valid"], bench["s_ready"]) == (1, 0)
        bench["s_valid"] = 0
        await bench.reset()
        for _ in range(3):
            assert (bench["m_valid"], bench["s_ready"]) == (0, 1)
            await bench.tick()

    simulate(Design("px_fifo", {"WIDTH": 8, "ADDRESS_WIDTH": 2}), scenario)
