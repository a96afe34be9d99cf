"""The host's end of px_link: two streams of bytes that lose, damage and repeat nothing.

Frames are sent without waiting, as far as the board has room. Its headers show each loss, so nothing is ever
sent again on a guess: silence only makes the host ask for another header. docs/bridge.md has the format.
"""

import secrets
import struct
import time
import zlib
from collections.abc import Callable
from typing import NamedTuple, Protocol

from perceptrix.errors import ToolError

DELIMITER, ESCAPE = b"\x7e", b"\x7d"
LONGEST_PAYLOAD = 255
PATIENCE = 3.0  # Seconds

_ESCAPED_DELIMITER, _ESCAPED_ESCAPE = b"\x7d\x5e", b"\x7d\x5d"
_HOST_HEADER = struct.Struct("<3HBB")
_BOARD_HEADER = struct.Struct("<4HBB")
_CRC_BYTES = 4
_LONGEST_FRAME = 2 * (_BOARD_HEADER.size + LONGEST_PAYLOAD + _CRC_BYTES)
_OFFSETS = 1 << 16
_FLAG = 0x80  # Beside the attempt: from the host "open this session", and from the board "I missed a frame"
# Of the patience, or questions would pile up on a slow line. An FTDI chip may hold a frame back for 16 ms.
_FIRST_WAIT = 0.01
_MOST_WAITS = 16  # The longest wait is the patience over this.


class BoardError(ToolError):
    """The board is not there, has gone, or is not the one that was expected."""


class Port(Protocol):
    """What is used of a `serial.Serial`, whose `read` must time out after some milliseconds."""

    @property
    def in_waiting(self) -> int: ...
    def read(self, size: int, /) -> bytes: ...
    def write(self, data: bytes, /) -> int | None: ...


class _Frame(NamedTuple):
    """From the board."""

    session: int
    received: int  # The offset of the host's next byte
    limit: int  # That of the first for which there is no room
    offset: int  # Of the payload
    attempt: int
    missed: bool
    payload: bytes


def framed(content: bytes) -> bytes:
    content += zlib.crc32(content).to_bytes(_CRC_BYTES, "little")
    return (
        DELIMITER
        + content.replace(ESCAPE, _ESCAPED_ESCAPE).replace(DELIMITER, _ESCAPED_DELIMITER)
        + DELIMITER
    )


def _parsed(stuffed: bytes) -> _Frame | None:
    frame = stuffed.replace(_ESCAPED_DELIMITER, DELIMITER).replace(_ESCAPED_ESCAPE, ESCAPE)
    content, crc = frame[:-_CRC_BYTES], frame[-_CRC_BYTES:]
    if len(content) < _BOARD_HEADER.size or zlib.crc32(content) != int.from_bytes(crc, "little"):
        return None
    session, received, limit, offset, control, length = _BOARD_HEADER.unpack_from(content)
    payload = content[_BOARD_HEADER.size :]
    frame_of = _Frame(session, received, limit, offset, control % _FLAG, control >= _FLAG, payload)
    return frame_of if len(payload) == length else None


def _unwrapped(offset: int, near: int) -> int:
    return near + (offset - near + _OFFSETS // 2) % _OFFSETS - _OFFSETS // 2


class Link:
    """A new session, which resets the core. `patience` is how long the board may make no progress."""

    def __init__(self, port: Port, patience: float = PATIENCE) -> None:
        self.port, self.patience = port, patience
        self.recoveries, self._first_wait = 0, _FIRST_WAIT * patience
        self._partial = b""  # Of a frame
        self._heard = 0  # Bytes, in frames or not
        self._last_frame = float("-inf")
        self._attempt = 0
        # Offsets in the stream to the board, which do not wrap here
        self._received = self._sent = self._limit = 0
        # And in the stream from it
        self._arrived = self._acknowledged = 0
        try:
            self._open()
        except OSError as error:
            raise _unplugged(error) from None

    def exchange(self, request: bytes, count: int, on_reply: Callable[[int], None] = lambda _: None) -> bytes:
        """Send bytes, and return the `count` that they call for. `on_reply` hears how many have come."""
        try:
            return self._exchange(request, count, on_reply)
        except OSError as error:
            raise _unplugged(error) from None

    def _open(self) -> None:
        self._session = _new_session()
        deadline, asked, wait = time.monotonic() + self.patience, float("-inf"), self._first_wait
        while (now := time.monotonic()) < deadline:
            if now - asked > wait:
                self.port.write(self._frame(b"", _FLAG))
                asked, wait = now, self._longer(wait)
            for frame in self._frames():
                if frame.session == self._session and frame.received:  # By chance that of an earlier host
                    self._session = _new_session()
                elif frame.session == self._session:
                    self._limit = frame.limit
                    return
        if self._heard:
            raise BoardError(
                "the board sends bytes, but not those of a Perceptrix bridge. It holds another design, or "
                "its bitstream is for another baud rate"
            )
        raise BoardError("the board is silent. Check the port, and that the bitstream has been loaded")

    def _exchange(self, request: bytes, count: int, on_reply: Callable[[int], None]) -> bytes:
        start, end, reply = self._received, self._received + len(request), bytearray()
        progressed = asked = time.monotonic()
        wait, recoveries = self._first_wait, self.recoveries
        while len(reply) < count or self._received < end:
            # One frame at a time, so that a loss is heard of before much more is sent in vain.
            if self._sent < (stop := min(self._sent + LONGEST_PAYLOAD, end)) <= self._limit:
                self.port.write(self._frame(request[self._sent - start : stop - start]))
                self._sent = stop
                frames = self._frames() if self.port.in_waiting else []
            else:
                if self._arrived - self._acknowledged >= LONGEST_PAYLOAD:
                    self.port.write(self._frame(b""))
                frames = self._frames()

            before = self._received, self._limit, self._arrived
            for frame in frames:
                reply += self._take(frame)
            now = time.monotonic()
            if before != (self._received, self._limit, self._arrived):
                progressed, asked, wait, recoveries = now, now, self._first_wait, self.recoveries
                on_reply(len(reply))
            elif now - progressed > self.patience:
                raise self._stalled(now, self.recoveries > recoveries)
            elif now - asked > wait:
                self.port.write(self._frame(b""))
                asked, wait = now, self._longer(wait)
        if len(reply) > count:
            raise BoardError(f"the board sent {len(reply):,} bytes of results, where {count:,} were due")
        return bytes(reply)

    def _take(self, frame: _Frame) -> bytes:
        """Note what a frame says, and return what is new in its payload."""
        if frame.session != self._session:
            raise BoardError("the board was restarted part-way, or another program has opened its port")
        self._received = _unwrapped(frame.received, self._received)
        self._limit = _unwrapped(frame.limit, self._received)
        self._sent = max(self._sent, self._received)
        known = self._arrived - _unwrapped(frame.offset, self._arrived)
        new = frame.payload[known:] if known >= 0 else b""
        self._arrived += len(new)
        # Frames from before the board heard of this attempt tell of a loss that is already being made good.
        if frame.attempt == self._attempt and (frame.missed or known < 0):
            self._attempt = (self._attempt + 1) % _FLAG
            self.recoveries += 1
            if frame.missed:
                self._sent = self._received
            self.port.write(self._frame(b""))
        return new

    def _frame(self, payload: bytes, flag: int = 0) -> bytes:
        self._acknowledged = self._arrived
        offsets = self._sent % _OFFSETS, self._arrived % _OFFSETS
        return framed(
            _HOST_HEADER.pack(self._session, *offsets, self._attempt | flag, len(payload)) + payload
        )

    def _frames(self) -> list[_Frame]:
        """Those that have come intact. It waits a moment if no byte has."""
        data = self.port.read(self.port.in_waiting or 1)
        self._heard += len(data)
        *whole, partial = (self._partial + data).split(DELIMITER)
        self._partial = partial[: _LONGEST_FRAME + 1]
        frames = [frame for stuffed in whole if (frame := _parsed(stuffed))]
        if frames:
            self._last_frame = time.monotonic()
        return frames

    def _longer(self, wait: float) -> float:
        return min(2 * wait, self.patience / _MOST_WAITS)

    def _stalled(self, now: float, recovering: bool) -> BoardError:
        if now - self._last_frame > self.patience / 2:
            return BoardError("the board fell silent part-way. It was unplugged, switched off or loaded anew")
        if recovering:
            return BoardError("the line to the board damages nearly every frame. Try a lower baud rate")
        return BoardError("the board's bridge answers, but its core gives no result")


def _new_session() -> int:
    """Any but 0, which is that of a board that has just been loaded."""
    return 1 + secrets.randbelow(_OFFSETS - 1)


def _unplugged(error: OSError) -> BoardError:
    return BoardError(f"the board was unplugged, or its port has failed: {error}")
