"""Plays samples to a core and records what it does. Nothing here needs the golden model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from perceptrix.mlp.network import Floats, MlpNetwork
from perceptrix_verif.bench import Bench
from perceptrix_verif.mlp.driver import MlpDriver
from perceptrix_verif.packets import Packets

TIMED = 3
"""The first samples of a batch meet no stall, so their results show the core's own pace."""

STALLS = 0.2
UPDATES = 50  # Of the progress bar


class Batch(NamedTuple):
    inputs: Floats
    targets: Floats | None


class Trace(NamedTuple):
    networks: tuple[MlpNetwork, MlpNetwork]  # Before and after
    results: list[Packets]  # For each batch


async def replay(bench: Bench, expected: MlpNetwork, batches: Sequence[Batch]) -> Trace:
    core = MlpDriver(bench)
    core.allow_time_for(expected)
    bench.progress("Reading the weights", 0, None)
    before = await core.read_network()
    assert before.sizes == expected.sizes, f"the core holds {before.sizes}, not {expected.sizes}"

    results = [await _play(core, batch) for batch in batches]
    return Trace((before, await core.read_network()), results)


async def _play(core: MlpDriver, batch: Batch) -> Packets:
    bench, count = core.bench, len(batch.inputs)
    core.send(*batch)
    parts = [await bench.receive(TIMED)]
    bench.stall(STALLS, STALLS)
    step = -(-count // UPDATES)
    for done in range(TIMED, count, step):
        bench.progress("Answering" if batch.targets is None else "Training", done, count)
        parts.append(await bench.receive(min(step, count - done)))
    bench.stall()
    columns = zip(*((part.words, part.user, part.beat_cycles, part.lengths) for part in parts), strict=True)
    words, user, beat_cycles, lengths = map(np.concatenate, columns)
    return Packets(words, user, beat_cycles, lengths, parts[0].width)
