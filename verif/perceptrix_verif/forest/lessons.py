"""What `verify` does to a forest that learns, the same on GHDL and on the netlist."""

import numpy as np

from perceptrix.forest.network import ForestNetwork, Integers
from perceptrix.forest.online import UNLABELLED, replay
from perceptrix.forest.streams import ForestCore
from perceptrix_verif.bench import Bench
from perceptrix_verif.forest.driver import load_entries, read_entries
from perceptrix_verif.scoreboard import check
from perceptrix_verif.stream import AFTER_RESET, STALL_SHARE, TIMED, packets_of

_REPEATS, _RUN = 4, 24


def lessons(network: ForestNetwork, inputs: Integers, rng: np.random.Generator) -> tuple[Integers, Integers]:
    """Rows with labels that are right, wrong or missing.

    Rows come in short runs of the same, in which an update that lands late changes an answer. The last
    ones have one label, and so meet the limit on a run.
    """
    inputs = np.repeat(inputs[: -(-len(inputs) // _REPEATS)], _REPEATS, axis=0)
    wrong = np.repeat(rng.integers(network.n_outputs, size=len(inputs) // _REPEATS), _REPEATS)
    choices = [network.classify(inputs), wrong, np.full(len(inputs), UNLABELLED)]
    labels = np.choose(rng.integers(len(choices), size=len(inputs)), choices)
    labels[:TIMED] = wrong[:TIMED]
    labels[-_RUN:] = np.where(labels[-_RUN:] == UNLABELLED, UNLABELLED, wrong[-1])
    return inputs, labels


async def teach(
    bench: Bench, core: ForestCore, inputs: Integers, labels: Integers, entries_read: int
) -> float:
    """Check the answers while it learns, and the entries after a reset; then load the first ones back.

    Returns the clocks that a lesson takes.
    """
    network, packets = core.network, packets_of(core, inputs)
    classes, learned = replay(network, inputs, labels)
    parts = np.split(np.arange(len(inputs)), [TIMED, (TIMED + len(inputs)) // 2])
    results = []
    for rows, stalls in zip(parts, (0, STALL_SHARE, 0), strict=True):
        bench.stall(stalls, stalls)
        bench.send(packets[rows], user=labels[rows] + 1)
        results.append(await bench.receive(len(rows)))
    answers = np.concatenate([part.words for part in results])
    check(answers, classes, "the class, while learning, of sample", {"inputs": inputs, "label": labels})

    await bench.tick(core.stages.lesson_clocks)
    await bench.reset()
    held = await read_entries(bench, entries_read)
    for table, (got, expected) in enumerate(
        zip(held.reshape(-1, 1 << network.n_selects), learned.entries, strict=False)
    ):
        check(got, expected, f"table {table} after learning, entry")

    await load_entries(bench, network.entries.flat[:entries_read])
    learned.entries.flat[:entries_read] = network.entries.flat[:entries_read]
    few = inputs[:: max(len(inputs) // (8 * AFTER_RESET), 1)]
    bench.send(packets_of(core, few))
    check((await bench.receive(len(few))).words, learned.classify(few), "the class, after loading, of sample")
    return float(np.diff(results[0].cycles).mean())
