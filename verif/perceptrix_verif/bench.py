"""What a scenario can do to a design. The same calls work on GHDL and on the Verilated netlist.

Time moves only inside an `await`. Each cycle the inputs are driven, the outputs are sampled, and the
clock rises. The streams run in every cycle, whatever the scenario is waiting for.
"""

import ctypes
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from perceptrix.progress import Progress
from perceptrix.toolchain.design import Pins
from perceptrix_verif.packets import Packets, PacketsLike, flatten
from perceptrix_verif.scoreboard import compare
from perceptrix_verif.timing import PERIOD_NS, Timing
from perceptrix_verif.words import from_bytes, size_of, to_bytes, to_int

if TYPE_CHECKING:
    from perceptrix_verif.ghdl.bench import GhdlBench

NEVER = 1 << 62

# std::minstd_rand, which both back ends draw their stalls from, so that they stall in the same cycles.
RANDOM_MULTIPLIER = 48271
RANDOM_MODULUS = (1 << 31) - 1


class Response(IntEnum):
    OKAY = 0
    EXOKAY = 1
    SLVERR = 2
    DECERR = 3


class ProtocolError(AssertionError):
    """The design broke a rule of its bus, or put out an unknown value."""


class Hang(AssertionError):
    """The design kept a scenario waiting for longer than its patience."""


class State(ctypes.Structure):
    """What the per-cycle loop and the scenario share. netlist/harness.cpp has the same layout."""

    _fields_ = tuple(
        (name, ctypes.c_int64)
        for name in ("cycle", "unsent", "packets", "source_stall", "sink_stall", "hold_until", "random")
    )


class Beats(NamedTuple):
    data: np.ndarray
    user: np.ndarray
    last: np.ndarray
    cycles: np.ndarray


class Bench(ABC):
    """A design with its clock running. A scenario gets it just out of reset."""

    patience = 10_000
    """The cycles that a wait may last with no beat taken in, no packet finished and no register answered."""

    def __init__(self, pins: Pins, seed: int, progress: Progress) -> None:
        self.pins = pins
        self.seed = seed
        self.rng = np.random.default_rng(seed)
        self.progress = progress
        self._shared = State(random=1)
        self._taken = 0
        self._received: list[Beats] = []
        self._watchers: list[tuple[Sequence[str], Callable[[], None], list[int]]] = []

    @staticmethod
    def attach(
        dut: Any,
        pins: Pins | None = None,
        *,
        passive: Collection[str] = (),
        period_ns: float = PERIOD_NS,
        seed: int | None = None,
    ) -> GhdlBench:
        """Start the clock, the drivers and the monitors in the background of a cocotb test.

        `passive` names what the test drives itself: any of "clock", "source", "sink" and "registers".
        The seed is by default the one that cocotb gives the test.
        """
        import cocotb

        from perceptrix_verif.ghdl.bench import GhdlBench

        if not cocotb.is_simulation:
            raise RuntimeError("Bench.attach works only inside a cocotb test; `simulate` makes its own bench")
        seed = cocotb.RANDOM_SEED % 2**64 if seed is None else seed
        bench = GhdlBench(dut, pins or Pins(), seed, passive=passive, period_ns=period_ns, attached=True)
        bench._check_buses()
        return bench

    # Pins

    @abstractmethod
    def width(self, pin: str) -> int:
        """The bits of a port, or 0 if the design has none of that name."""

    @abstractmethod
    def __getitem__(self, pin: str) -> int:
        """A port's value, unsigned, as of the last clock edge or `settle`."""

    def __setitem__(self, pin: str, value: int | np.generic) -> None:
        width = self._width_of(pin)
        if not (isinstance(value, int | np.integer) and 0 <= int(value) < 1 << width):
            value = to_int(from_bytes(to_bytes(value, width))[0])
        self._set(pin, int(value))

    @abstractmethod
    async def settle(self) -> None:
        """Let changed inputs reach the outputs, without a clock edge."""

    def watch(self, pins: Sequence[str], react: Callable[[], None]) -> None:
        """Call `react` after each clock edge that changed one of the pins: the way to model a device."""
        self._watchers.append((pins, react, [self[pin] for pin in pins]))

    # Time

    @property
    def cycle(self) -> int:
        """The clock edges so far."""
        return self._state.cycle

    @property
    def timing(self) -> Timing:
        return Timing()

    async def tick(self, cycles: int = 1) -> None:
        await self._run(cycles)

    async def until(self, condition: Callable[[], object], what: str = "a condition", every: int = 1) -> None:
        """Run until `condition()` holds, asking it every so many cycles."""
        deadline = self.cycle + self.patience
        while not condition():
            if self.cycle >= deadline:
                raise self._hang(what)
            await self._run(every)

    async def reset(self, cycles: int = 1) -> None:
        """Reset the design. Input not yet taken, and an output packet not yet finished, are dropped."""
        self._set(self.pins.reset, self.pins.reset_level)
        await self._run_reset(cycles)
        self._set(self.pins.reset, 1 - self.pins.reset_level)
        self._drop_unfinished()

    # Streams

    def stall(self, source: float = 0, sink: float = 0) -> None:
        """From now on, idle the input and refuse the output in these shares of the cycles, at random."""
        self._state.source_stall = int(source * RANDOM_MODULUS)
        self._state.sink_stall = int(sink * RANDOM_MODULUS)
        self._state.random = int(self.rng.integers(1, RANDOM_MODULUS))
        self._changed()

    def hold_output(self, cycles: int) -> None:
        """Refuse the output for the next `cycles`."""
        self._state.hold_until = self.cycle + cycles
        self._changed()

    def send(self, packets: PacketsLike, user: ArrayLike = 0, last: ArrayLike | None = None) -> None:
        """Queue packets. `user` is one value, one a packet or one a beat; `last` overrides TLAST by beat."""
        words, lengths = flatten(packets)
        if last is None:
            ends = np.zeros(len(words), np.uint8)
            ends[np.cumsum(lengths)[lengths > 0] - 1] = 1
        else:
            ends = np.broadcast_to(np.ravel(last), len(words)).astype(bool).view(np.uint8)
        users = from_bytes(to_bytes(user, self.width(f"{self.pins.source}_tuser") or 1))
        users = np.repeat(users, lengths) if len(users) == len(lengths) else users
        users = np.broadcast_to(users, len(words)).astype(np.uint32)
        self._queue(to_bytes(words, self._width_of(f"{self.pins.source}_tdata")), users, ends)
        self._state.unsent += len(words)
        self._changed()

    @property
    def unsent(self) -> int:
        """The queued beats that the design has not taken yet."""
        return self._state.unsent

    @property
    @abstractmethod
    def accepted(self) -> np.ndarray:
        """The cycle in which each input beat so far was taken."""

    async def drain(self) -> None:
        """Run until the design has taken all that was sent."""
        await self._wait("the design to take its input", NEVER, drained=True)

    async def receive(self, count: int = 1) -> Packets:
        """Run until `count` more packets have come out."""
        await self._wait(f"{count} packets", self._taken + count, drained=False)
        return self.take(count)

    def take(self, count: int = NEVER) -> Packets:
        """The packets that have already come out, without waiting."""
        beats = self._gather()
        ends = np.flatnonzero(beats.last)[:count] + 1
        split = ends.max(initial=0)
        self._received = [Beats(*(column[split:] for column in beats))]
        self._taken += len(ends)
        words, width = from_bytes(beats.data[:split]), self._width_of(f"{self.pins.sink}_tdata")
        lengths = np.diff(ends, prepend=0)
        return Packets(words, beats.user[:split], beats.cycles[:split], lengths, width, self.timing)

    async def expect(self, expected: PacketsLike, inputs: Mapping[str, ArrayLike] | None = None) -> Packets:
        """Receive as many packets as are expected, and fail unless every bit agrees."""
        packets = await self.receive(len(expected))
        compare(packets, expected, inputs=inputs).check()
        return packets

    # Registers

    async def write(
        self, address: int, values: ArrayLike, expect: Response | None = Response.OKAY
    ) -> Response:
        """Write a word, or many in turn to the one address. `expect=None` allows any response."""
        return await self._transfer(address, from_bytes(to_bytes(values, 32)), True, expect)

    async def read(self, address: int, expect: Response | None = Response.OKAY) -> int:
        return int((await self.read_many(address, 1, expect))[0])

    async def read_many(
        self, address: int, count: int, expect: Response | None = Response.OKAY
    ) -> np.ndarray:
        """Read the one address `count` times, as uint32."""
        words = np.zeros(count, np.uint32)
        await self._transfer(address, words, False, expect)
        return words

    async def poll(self, address: int, bit: int, what: str, set: bool = True) -> None:
        """Read a register until a bit, given as its mask, is set or clear."""
        deadline = self.cycle + self.patience
        while bool(await self.read(address) & bit) != set:
            if self.cycle > deadline:
                raise self._hang(what)

    # Free-running pipelines

    async def pipe(
        self, inputs: Mapping[str, ArrayLike], outputs: Sequence[str], latency: int
    ) -> dict[str, np.ndarray]:
        """Drive one element of each input a cycle, and return what the outputs show `latency` cycles later.

        A latency of 0 suits combinational logic, which need not have a clock.
        """
        columns = {pin: to_bytes(values, self._width_of(pin)) for pin, values in inputs.items()}
        (count,) = np.broadcast_shapes(*(len(column) for column in columns.values()))
        columns = {pin: np.broadcast_to(rows, (count, rows.shape[1])) for pin, rows in columns.items()}
        results = {pin: np.zeros((count, size_of(self._width_of(pin))), np.uint8) for pin in outputs}
        if count:
            await self._pipe(columns, results, count, latency)
        return {pin: from_bytes(rows) for pin, rows in results.items()}

    async def expect_pipe(
        self, inputs: Mapping[str, ArrayLike], expected: Mapping[str, ArrayLike], latency: int
    ) -> None:
        """`pipe`, and fail unless every bit of every output agrees."""
        start = self.cycle + latency
        for pin, actual in (await self.pipe(inputs, list(expected), latency)).items():
            shown = {name: np.broadcast_to(values, len(actual)) for name, values in inputs.items()}
            cycles = np.arange(start, start + len(actual))
            compare(
                actual, np.asarray(expected[pin]), pin, shown, cycles, self.width(pin), self.timing
            ).check()

    # What the runners call

    async def play(self, scenario: Callable, arguments: Sequence[object]) -> object:
        """Reset, run a scenario, and fail if it left output that it did not look at."""
        self._check_buses()
        self._keep_all_bytes()
        if self.width(self.pins.reset):
            await self.reset(2)
        result = await scenario(self, *arguments)
        self._check_end()
        return result

    def _keep_all_bytes(self) -> None:
        if self.width(keep := f"{self.pins.source}_tkeep"):
            self[keep] = -1

    def _drop_unfinished(self) -> None:
        if self.width(f"{self.pins.sink}_tvalid"):
            beats = self._gather()
            whole = np.flatnonzero(beats.last).max(initial=-1) + 1
            self._received = [Beats(*(column[:whole] for column in beats))]

    def _check_end(self) -> None:
        if self.width(f"{self.pins.sink}_tvalid") and len((extra := self._gather()).cycles):
            when = self.timing.describe(extra.cycles[0])
            raise ProtocolError(f"{len(extra.cycles)} beats came out that nothing expected, the first {when}")

    def _check_buses(self) -> None:
        source, sink, registers = self.pins.source, self.pins.sink, self.pins.registers
        if any(map(self.width, (f"{source}_tvalid", f"{sink}_tvalid", f"{registers}_arvalid"))):
            self._width_of(self.pins.clock)
        for pin in f"{source}_tuser", f"{sink}_tuser", f"{registers}_wdata", f"{registers}_rdata":
            if self.width(pin) > 32:
                raise ValueError(f"{pin} has {self.width(pin)} bits, and the drivers serve at most 32")

    async def _transfer(
        self, address: int, words: np.ndarray, writing: bool, expect: Response | None
    ) -> Response:
        width = self._width_of(f"{self.pins.registers}_{'awaddr' if writing else 'araddr'}")
        if address % 4 or not 0 <= address < 1 << width:
            raise ValueError(f"{address:#x} is not the byte address of a word on a bus of {width} bits")
        responses = await self._access(int(address), words, writing)
        if expect is not None and len(wrong := responses[responses != expect]):
            what = f"{'write to' if writing else 'read of'} {address:#x}"
            raise ProtocolError(f"the {what} was answered {Response(wrong[0]).name}, not {expect.name}")
        return Response(responses.max(initial=0))

    async def _wait(self, what: str, packets: int, drained: bool) -> None:
        state = self._state
        while not (state.packets >= packets or (drained and not state.unsent)):
            before = state.unsent, state.packets
            await self._run(self.patience + max(state.hold_until - self.cycle, 0), packets, drained)
            if (state.unsent, state.packets) == before:
                raise self._hang(
                    f"{what}, with {state.packets - self._taken} out and {state.unsent} beats unsent"
                )

    def _hang(self, what: str) -> Hang:
        return Hang(f"nothing moved for {self.patience} cycles while waiting for {what}")

    def _width_of(self, pin: str) -> int:
        if not (width := self.width(pin)):
            raise KeyError(f"the design has no port {pin}")
        return width

    def _gather(self) -> Beats:
        fresh = self._collect()
        if len(fresh.cycles) or not self._received:
            self._received = [Beats(*map(np.concatenate, zip(*self._received, fresh, strict=True)))]
        return self._received[0]

    def _notify(self) -> None:
        for pins, react, seen in self._watchers:
            if (now := [self[pin] for pin in pins]) != seen:
                seen[:] = now
                react()

    # What a back end provides

    @property
    def _state(self) -> State:
        return self._shared

    def _changed(self) -> None:  # noqa: B027
        """Hear that the streams have new input, or new stalls."""

    @abstractmethod
    def _set(self, pin: str, value: int) -> None: ...

    @abstractmethod
    def _queue(self, data: np.ndarray, user: np.ndarray, last: np.ndarray) -> None: ...

    @abstractmethod
    def _collect(self) -> Beats:
        """The output beats since the last call."""

    @abstractmethod
    async def _run(self, cycles: int, packets: int = NEVER, drained: bool = False) -> None:
        """Run `cycles`, or until that many `packets` are out in all, or (if `drained`) no input is left."""

    @abstractmethod
    async def _run_reset(self, cycles: int) -> None:
        """Empty the input queue and run with the streams idle and unchecked."""

    @abstractmethod
    async def _access(self, address: int, words: np.ndarray, writing: bool) -> np.ndarray:
        """Write `words`, or read into them. Returns the responses."""

    @abstractmethod
    async def _pipe(
        self, inputs: dict[str, np.ndarray], outputs: dict[str, np.ndarray], count: int, latency: int
    ) -> None: ...
