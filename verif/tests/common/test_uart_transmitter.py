import numpy as np
import pytest

from perceptrix_verif import simulate
from perceptrix_verif.standalone.uart import UartReceiver


@pytest.mark.parametrize("period", [1, 5])
def test_bytes_arrive_at_the_full_rate_or_with_pauses(wrapped, rng, period):
    message = b"\x00\xff\x01\x80" + rng.bytes(12)

    async def scenario(bench):
        terminal = UartReceiver(bench, "tx", period)
        for pauses in (0, 0.97):
            bench.stall(source=pauses)
            bench.send(np.frombuffer(message, np.uint8))
            await bench.drain()
            assert await terminal.take(silence=0) == message
        assert np.diff(bench.accepted[1 : len(message)]).max() == max(10 * period, 11)

    simulate(wrapped("uart_bench", BIT_PERIOD=period), scenario)


def test_the_frame_of_a_letter_and_a_reset_in_the_next(wrapped):
    async def scenario(bench):
        bench.send(np.array([ord("K"), 0]))
        await bench.until(lambda: not bench["tx"])
        levels = ""
        for _ in range(13):
            levels += str(bench["tx"])
            await bench.tick(5)
        assert levels == "0" + "11010010" + "1" + "000"
        await bench.reset()
        for _ in range(60):
            assert bench["tx"]
            await bench.tick()

    simulate(wrapped("uart_bench", BIT_PERIOD=5), scenario)
