"""The host's code against the bridge's netlist, over lines that lose, damage and repeat bytes."""

import os
import select
import threading
import tty
from collections import deque
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from perceptrix.board import link
from perceptrix.board.bridge import PROTOCOL_VERSION, Bridge, Operation, connect
from perceptrix.board.link import BoardError, Link, framed
from perceptrix.board.running import from_beats, to_beats
from perceptrix.errors import InputError
from perceptrix.rtl_files import vhdl_constant
from perceptrix.toolchain.verilog import to_verilog
from perceptrix_verif import Design, journal, simulate
from perceptrix_verif.board.simulated import PATIENCE, SimulatedBoard
from perceptrix_verif.standalone.uart import UartReceiver

DESIGN = Design("px_board", sources=[Path(__file__).with_name("summing_board.vhd")])
BIT_PERIOD = 6
MODULUS = 1 << 20

FAULTS = {
    "lost": lambda byte: b"",
    "repeated": lambda byte: bytes([byte, byte]),
    "damaged": lambda byte: bytes([byte ^ 0x10]),
    "a delimiter": lambda byte: link.DELIMITER,
    "an escape": lambda byte: link.ESCAPE,
}


_converted = cache(lambda: (to_verilog(DESIGN), [path.name for path in DESIGN.files()]))


def verilog():
    text, files = _converted()
    journal.record(
        "simulation", top=DESIGN.top, netlist=True, files=files
    )  # So that mutants meet these tests
    return text


class Noise:
    """One direction of a line. `faults` says what becomes of the bytes at some positions."""

    def __init__(self, faults=()):
        self.faults, self.count = dict(faults), 0

    @classmethod
    def at_random(cls, rng, one_in):
        positions = np.cumsum(rng.geometric(1 / one_in, 20_000)).tolist()
        return cls(zip(positions, rng.choice(list(FAULTS), len(positions)), strict=True))

    def __call__(self, data):
        start, self.count = self.count, self.count + len(data)
        return b"".join(
            FAULTS[self.faults[at]](byte) if at in self.faults else bytes([byte])
            for at, byte in enumerate(data, start)
        )


class Cable:
    """A port on which the board runs only while the host waits. The link's clock is the board's."""

    STEP = 16  # Bytes
    BYTES_A_SECOND = 10_000
    in_waiting = 0

    def __init__(self, down=None, up=None, bit_period=BIT_PERIOD, latency=0, seed=1):
        self.board = SimulatedBoard(verilog(), bit_period, seed)
        self.down, self.up = down or Noise(), up or Noise()
        self.unsent, self.under_way = bytearray(), deque([b""] * (latency // self.STEP))
        self.slots = 0
        link.time = SimpleNamespace(monotonic=lambda: self.slots / self.BYTES_A_SECOND)

    def write(self, data):
        self.unsent += self.down(data)

    def read(self, size):
        sent, self.unsent = bytes(self.unsent[: self.STEP]), self.unsent[self.STEP :]
        self.slots += self.STEP
        self.under_way.append(self.up(self.board.step(sent, self.STEP)))
        return self.under_way.popleft()


@pytest.fixture(autouse=True)
def _real_clock_afterwards(monkeypatch):
    monkeypatch.setattr(link, "time", link.time)


def teach(bridge, rng, rows, beats=2, state=0):
    """Fails unless each sample is learned from once, in order. Returns the core's new state."""
    samples = rng.choice([0x7E, 0x7D, 0xE7D, 0x5E, *rng.integers(0, 1 << 12, 30)], (rows, beats))
    users, expected = rng.integers(1, 1 << 9, (rows, 1)), []
    for total, user in zip(samples.sum(axis=1).tolist(), users[:, 0].tolist(), strict=True):
        expected.append((state + total) % MODULUS)
        state = (3 * expected[-1] + user) % MODULUS
    results = bridge.send(to_beats(samples, 12, 12), 3, to_beats(users, 9, 9)[:, 0])
    assert from_beats(results[:, None], 20, 20)[:, 0].tolist() == expected
    assert bridge.read(0, 2).tolist() == [0xABC00000 + state] * 2
    return state


def test_identity_samples_and_registers(rng):
    cable = Cable()
    bridge = Bridge(Link(cable))
    assert bridge.identity() == ((b"\x7d\x7e\x02\x03\x04\x05\x06\x07", bytes(range(8, 16))), False)
    bridge.write(0, 5, 1000)
    assert bridge.send(to_beats(np.array([[1, 2, 3], [4, 5, 6]]), 12, 12), 3)[:, 0].tolist() == [238, 247]
    assert not bridge.identity().learned
    teach(bridge, rng, 3, beats=700, state=1000)  # Each is longer than the buffer.
    assert Bridge(Link(cable)).identity().learned
    assert bridge.link.recoveries == 0


def test_questions_do_not_pile_up_on_a_line_as_slow_as_a_simulated_boards(rng):
    cable = Cable()
    cable.BYTES_A_SECOND = 15
    teach(Bridge(Link(cable, PATIENCE)), rng, 1000)
    assert len(cable.unsent) < 100


def test_refused_register_is_an_error_and_the_session_goes_on(rng):
    bridge = Bridge(Link(Cable()))
    with pytest.raises(BoardError, match="refused a read of its register 0x08"):
        bridge.read(8)
    with pytest.raises(BoardError, match="refused a write to its register 0x0C"):
        bridge.write(12, 1)
    teach(bridge, rng, 2)


@pytest.mark.parametrize("stride", [23, pytest.param(1, marks=pytest.mark.regress)])
@pytest.mark.parametrize("direction", ["down", "up"])
def test_one_fault_at_any_byte_of_a_session(rng, direction, stride):
    clean = Cable()
    teach(Bridge(Link(clean)), np.random.default_rng(1), 50)
    recoveries = 0
    for fault in FAULTS:
        for position in range(rng.integers(stride), getattr(clean, direction).count, stride):
            cable = Cable(**{direction: Noise({position: fault})}, seed=position + 1)
            bridge = Bridge(Link(cable))
            teach(bridge, np.random.default_rng(1), 50)
            recoveries += bridge.link.recoveries
            cable.board.close()
    assert recoveries > 20


@pytest.mark.parametrize(("one_in", "rows"), [(400, 600), (3000, 23_000)])
def test_faults_in_both_directions_of_a_slow_line(rng, one_in, rows):
    """The longer run wraps the offsets of both streams."""
    bridge = Bridge(Link(Cable(Noise.at_random(rng, one_in), Noise.at_random(rng, one_in), latency=200)))
    teach(bridge, rng, rows, beats=1)
    assert bridge.link.recoveries > 5


def test_frames_that_come_twice_count_once(rng):
    cable = Cable(down=lambda frame: 2 * frame)
    teach(Bridge(Link(cable)), rng, 500)


def test_results_longer_than_their_requests_wait_for_room(rng):
    bridge = Bridge(Link(Cable(up=Noise.at_random(rng, 2000), latency=400)))
    bridge.write(0, 0x7E7D)
    assert bridge.read(0, 3000).tolist() == [0xABC07E7D] * 3000


def test_samples_keep_the_line_busy_despite_latency(rng):
    cable = Cable(latency=400)
    bridge = Bridge(Link(cable))
    start = cable.slots
    bridge.send(to_beats(rng.integers(0, 1 << 12, (4000, 4)), 12, 12), 3)
    assert 4000 * 8 / (cable.slots - start) > 0.9


@pytest.mark.parametrize("error", [-0.025, 0.025])
def test_a_host_whose_rate_is_a_little_off_loses_nothing(rng, error):
    bridge = Bridge(Link(Cable(bit_period=BIT_PERIOD * (1 + error))))
    teach(bridge, rng, 200)
    assert bridge.link.recoveries == 0


def test_a_new_session_forgets_half_a_sample_and_keeps_what_was_learned(rng):
    cable = Cable()
    first = Bridge(Link(cable))
    state = teach(first, rng, 5)
    first.link.exchange(bytes([Operation.LEARN, 9, 0, 0, 1, 0, 1, 0, 7, 7, 7]), 0)
    teach(Bridge(Link(cable)), rng, 5, state=state)


def test_a_session_of_the_same_number_is_not_taken_up(rng, monkeypatch):
    numbers = iter([7, 7, 8])
    monkeypatch.setattr(link, "_new_session", lambda: next(numbers))
    cable = Cable()
    state = teach(Bridge(Link(cable)), rng, 5)
    teach(Bridge(Link(cable)), rng, 5, state=state)


def test_each_way_to_fail_has_its_message_within_seconds(rng):
    def fails(message, cable, action):
        start = cable.slots
        with pytest.raises(BoardError, match=message):
            action()
        assert cable.slots - start < 4 * Cable.BYTES_A_SECOND

    cable = Cable(up=lambda data: b"")
    fails("is silent", cable, lambda: Link(cable))
    cable = Cable(up=lambda data: b"Hello, world\n")
    fails("another design", cable, lambda: Link(cable))

    bridge = Bridge(Link(cable := Cable()))
    cable.up = lambda data: b""
    fails("fell silent part-way", cable, bridge.identity)

    bridge = Bridge(Link(cable := Cable()))
    cable.board = Cable().board
    link.time = SimpleNamespace(monotonic=lambda: cable.slots / Cable.BYTES_A_SECOND)
    fails("restarted", cable, bridge.identity)

    bridge = Bridge(Link(cable := Cable()))
    bridge.write(4, 1)
    fails("its core gives no result", cable, lambda: teach(bridge, rng, 1000))

    bridge = Bridge(Link(cable := Cable()))
    cable.down = lambda frame: frame[:50] + frame[51:]
    fails("damages nearly every frame", cable, lambda: teach(bridge, rng, 100))


@contextmanager
def noisy_terminal(port, down, up, unplug_after=float("inf")):
    """A second pseudo-terminal, which passes on to `port` what the noise leaves."""
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    board, stop = os.open(port, os.O_RDWR | os.O_NOCTTY), threading.Event()

    def relay():
        while not stop.is_set() and down.count < unplug_after:
            for source in select.select([ours, board], [], [], 0.01)[0]:
                noise, sink = (down, board) if source == ours else (up, ours)
                os.write(sink, noise(os.read(source, 256)))
        os.close(ours)

    thread = threading.Thread(target=relay, daemon=True)
    thread.start()
    try:
        yield os.ttyname(theirs)
    finally:
        stop.set()
        thread.join()
        os.close(theirs)
        os.close(board)


def test_faults_on_a_pseudo_terminal(rng):
    with (
        SimulatedBoard(verilog(), BIT_PERIOD).terminal() as board,
        noisy_terminal(board, Noise.at_random(rng, 700), Noise.at_random(rng, 700)) as port,
        connect(port, 1_000_000, PATIENCE) as bridge,
    ):
        teach(bridge, rng, 1000)
        assert bridge.link.recoveries > 5
        with pytest.raises(InputError, match="another program is using it"), connect(port, 1_000_000):
            pass


def test_a_pseudo_terminal_that_goes_away_is_an_unplugged_board(rng):
    with (
        SimulatedBoard(verilog(), BIT_PERIOD).terminal() as board,
        noisy_terminal(board, Noise(), Noise(), unplug_after=3000) as port,
        connect(port, 1_000_000, PATIENCE) as bridge,
        pytest.raises(BoardError, match="unplugged"),
    ):
        teach(bridge, rng, 1000)


def test_the_manuals_frames_on_ghdl():
    """The bytes are written out, and no signal may be undefined. The second frame of samples comes twice."""
    opening = framed(bytes.fromhex("3412 0000 0000 80 00"))
    commands = bytes.fromhex("03 020000 0100 0100 7E00 0201" + "05 000000 0000" + "09 000000 0100")
    samples = framed(bytes.fromhex("3412 0000 0000 00 18") + commands)
    registers = bytes.fromhex("04 000000 0100" + "05 080000 0100 01020304" + "01 000000 0100")
    requests = framed(bytes.fromhex("3412 1800 0000 00 16") + registers)

    async def scenario(bench):
        bench["rx"] = 1
        terminal = UartReceiver(bench, "tx", BIT_PERIOD)
        await bench.tick(300)
        for byte in opening + samples[:-2] + samples + samples + requests:
            for bit in f"1{byte:08b}0"[::-1]:
                bench["rx"] = int(bit)
                await bench.tick(BIT_PERIOD)
        return await terminal.take(silence=30 * BIT_PERIOD)

    frames = [link._parsed(part) for part in simulate(DESIGN, scenario).split(link.DELIMITER)]
    frames = [frame for frame in frames if frame and frame.session == 0x1234]
    assert frames[0] == (0x1234, 0, 1024, 0, 0, False, b"")
    assert any(frame.missed for frame in frames)
    assert frames[-1][1:3] == (46, 1070)
    expected = "800100" + "8104C0AB 00" + "02" + "01 01 7D7E02030405060708090A0B0C0D0E0F"
    assert b"".join(frame.payload for frame in frames) == bytes.fromhex(expected)


def test_host_and_bridge_have_the_same_constants():
    ours = {f"OP_{operation.name}": operation for operation in Operation}
    ours |= {"PROTOCOL_VERSION": PROTOCOL_VERSION, "LONGEST_PAYLOAD": link.LONGEST_PAYLOAD}
    assert {name: vhdl_constant("px_bridge_pkg", name) for name in ours} == ours
