"""A serial receiver on one pin of a bench: 8 data bits, no parity, one stop bit."""

import numpy as np

from perceptrix_verif.bench import Bench, ProtocolError

FRAME_BITS = 10


class UartReceiver:
    """Notes when the line changes, and decodes afterwards, so that an idle line costs nothing."""

    def __init__(self, bench: Bench, pin: str, bit_period: int) -> None:
        self.bench = bench
        self.bit_period = bit_period
        self._edges: list[int] = []  # The line idles high, so the first is a fall.
        bench.watch([pin], lambda: self._edges.append(bench.cycle))

    async def take(self, silence: int) -> bytes:
        """Run until the line has been still for `silence` cycles, and return what has come."""
        while True:
            heard = len(self._edges)
            await self.bench.tick(max(silence, FRAME_BITS * self.bit_period))
            if len(self._edges) == heard:
                break
        edges, self._edges = np.array(self._edges, np.int64), []
        return self._decode(edges)

    def forget(self) -> None:
        """Drop what has come so far, as after a reset that cut a frame short."""
        self._edges = []

    def _decode(self, edges: np.ndarray) -> bytes:
        received = bytearray()
        first = 0
        while first < len(edges):
            start = edges[first]
            following = np.searchsorted(edges, start + FRAME_BITS * self.bit_period)
            changes, late = np.divmod(edges[first:following] - start, self.bit_period)
            if late.any():
                raise ProtocolError(
                    f"a bit of the frame at cycle {start} is not {self.bit_period} cycles long"
                )
            levels = 1 - np.searchsorted(changes, np.arange(FRAME_BITS), side="right") % 2
            if not levels[-1]:
                raise ProtocolError(f"the frame at cycle {start} has no stop bit")
            received.append(np.packbits(levels[1:-1], bitorder="little")[0])
            first = int(following)
        return bytes(received)
