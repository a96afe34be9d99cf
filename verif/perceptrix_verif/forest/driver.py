"""A forest's samples on its stream, and a look at the stages inside it."""

from typing import NamedTuple

import numpy as np

from perceptrix.forest.network import Integers
from perceptrix.forest.registers import PAUSED, Register
from perceptrix.forest.streams import ForestCore
from perceptrix.rtl_files import vhdl_constant
from perceptrix_verif.bench import Bench
from perceptrix_verif.stream import packets_of


class Inside(NamedTuple):
    """What a core's stages made of each sample."""

    fired: Integers  # (samples, neurons)
    votes: Integers  # (samples, tables)


async def pause(bench: Bench) -> None:
    """Stop a forest that learns, at its first entry."""
    await bench.write(Register.PAUSE, 1)
    await bench.poll(Register.PAUSE, PAUSED, "the forest to pause")


async def read_entries(bench: Bench, count: int) -> Integers:
    """The first so many, table after table."""
    await pause(bench)
    entries = await bench.read_many(Register.ENTRY, count)
    await bench.write(Register.PAUSE, 0)
    return entries.astype(np.int64)


async def load_entries(bench: Bench, entries: np.ndarray) -> None:
    await pause(bench)
    await bench.write(Register.ENTRY, entries.ravel())
    await bench.write(Register.PAUSE, 0)


async def look_inside(bench: Bench, core: ForestCore, inputs: Integers) -> Inside:
    """Send samples with no stall, and read each stage as they pass. Only GHDL shows the inside."""
    network = core.network
    to_neurons = vhdl_constant("px_forest_pkg", "NEURON_LATENCY")
    to_tables = to_neurons + vhdl_constant("px_forest_pkg", "TABLE_LATENCY")
    delays = {"core.fired": to_neurons, "core.votes": to_tables}
    words: dict[str, list[int]] = {signal: [] for signal in delays}
    bench.send(packets_of(core, inputs))
    for clock in range(1, len(inputs) * core.beats + to_tables):
        await bench.tick()
        for signal, delay in delays.items():
            samples, beats_more = divmod(clock - delay + 1, core.beats)
            if not beats_more and 1 <= samples <= len(inputs):
                words[signal].append(bench[signal])
    return Inside(
        _fields(words["core.fired"], network.n_neurons, 1),
        _fields(words["core.votes"], network.n_tables, network.entry_bits),
    )


def _fields(words: list[int], count: int, bits: int) -> Integers:
    octets = np.array(
        [np.frombuffer(word.to_bytes(-(-count * bits // 8), "little"), np.uint8) for word in words]
    )
    spread = np.unpackbits(octets, axis=1, count=count * bits, bitorder="little")
    return spread.reshape(len(words), count, bits) @ (1 << np.arange(bits))
