"""Inputs that tell a forest from a slightly different one."""

import numpy as np

from perceptrix.forest.network import ALONE, ForestNetwork, Integers

_BATCH = 64  # Rows that are aimed at entries before the next look at which are left
_STARTS = 1024  # Random rows, among which the closest contests are sought
_TRIES = 16  # Of those, for each neuron


def edge_values(network: ForestNetwork) -> list[Integers]:
    """For each input, the ends of its field and the values on both sides of each of its thresholds."""
    ends = [network.least_input, network.greatest_input]
    sources = np.where(network.partners == ALONE, network.sources, -1)
    own = (network.thresholds[sources == source] for source in range(network.n_inputs))
    return [np.unique([*ends, *thresholds, *thresholds + 1]) for thresholds in own]


def threshold_sides(network: ForestNetwork) -> Integers:
    """The fewest rows in which every input takes each of its edge values.

    For pairs, rows follow in which each input is on either side of each bit's carry, or level with the other.
    """
    edges = edge_values(network)
    rows = np.column_stack([np.resize(values, max(map(len, edges))) for values in edges])
    if not len(network.pairs):
        return rows
    # Any two inputs differ in some bit of their numbers.
    numbers = np.arange(network.n_inputs)
    sides = numbers >> np.arange(network.n_inputs.bit_length() + 1)[:, None] & 1
    carries = network.least_input + (1 << np.arange(network.input_bits))
    return np.vstack([rows, *(carry - below for carry in carries for below in (sides, 1 - sides))])


def random_rows(network: ForestNetwork, rows: int, rng: np.random.Generator) -> Integers:
    """Rows that are as often between any two thresholds of an input, however close those are."""
    columns = []
    for values in edge_values(network):
        above = rng.integers(1, len(values), rows)
        columns.append(rng.integers(values[above - 1], values[above], endpoint=True))
    return np.column_stack(columns)


def entry_rows(network: ForestNetwork, most: int, rng: np.random.Generator) -> tuple[Integers, int]:
    """Rows that together select every entry that any row can, and how many entries `most` rows leave."""
    low, high = _entry_ranges(network)
    waiting = (low <= high).all(axis=2)
    sources, tables = _inputs_read(network), np.arange(network.n_tables)
    found: list[Integers] = []
    pool = random_rows(network, _STARTS, rng)
    while waiting.any() and _BATCH * len(found) < most:
        aims = np.flatnonzero(waiting)
        table, entry = np.divmod(rng.choice(aims, min(_BATCH, len(aims)), replace=False), waiting.shape[1])
        rows = pool[rng.integers(_STARTS, size=len(table))]
        aimed = rng.integers(low[table, entry], high[table, entry], endpoint=True)
        np.put_along_axis(rows, sources[table], aimed, axis=1)
        waiting[tables, network.addresses(rows)] = False
        found.append(rows)
    return np.vstack(found), int(waiting.sum())


def deciding_pairs(network: ForestNetwork, pairs: int, rng: np.random.Generator) -> Integers:
    """For each neuron, rows that differ only in being on either side of its threshold.

    The ports show only the result, so pairs whose results differ are taken first.
    """
    starts = random_rows(network, _STARTS, rng)
    tries = max(_TRIES, 2 * pairs)
    if network.classifier:
        scores = network.scores(starts)
        ranked = np.sort(np.column_stack([scores, 0 * scores]) if network.n_counts == 1 else scores, axis=1)
        starts = starts[np.argsort(ranked[:, -1] - ranked[:, -2], kind="stable")[: 4 * tries]]
    answer = network.classify if network.classifier else network.scores
    found = []
    for source, threshold, partner in zip(network.sources, network.thresholds, network.partners, strict=True):
        rows = np.repeat(starts[rng.integers(len(starts), size=tries), None], 2, axis=1)
        if partner != ALONE:
            rows[:, :, partner] = rows[:, :, partner].clip(max=network.greatest_input - threshold - 1)
        rows[:, :, source] = (threshold if partner == ALONE else rows[:, :, partner] | threshold) + np.arange(
            2
        )
        sides = answer(rows.reshape(-1, network.n_inputs)).reshape(tries, 2, -1)
        found += [*rows[np.argsort((sides[:, 0] == sides[:, 1]).all(axis=1), kind="stable")[:pairs]]]
    return np.vstack(found)


def _inputs_read(network: ForestNetwork) -> Integers:
    """For each table, its selects' sources. If the forest has pairs, each one's partner or source follows."""
    seconds = np.where(network.partners == ALONE, network.sources, network.partners)
    return np.hstack(
        [ends[network.selects] for ends in (network.sources, seconds)[: 1 + bool(len(network.pairs))]]
    )


def _entry_ranges(network: ForestNetwork) -> tuple[Integers, Integers]:
    """The range of each of `_inputs_read` that reaches each entry, as (tables, entries, inputs).

    Selects that read the same input limit one another, and may leave no value. A pair's inputs get the least
    values that will do: each lifts the other in turn, and those that never settle go round in a circle.
    """
    inputs, n_selects = _inputs_read(network), network.n_selects
    thresholds, paired = (
        each[network.selects][:, None] for each in (network.thresholds, network.partners != ALONE)
    )
    fires = (np.arange(1 << n_selects)[:, None] >> np.arange(n_selects) & 1).astype(bool)
    least, greatest = network.least_input, network.greatest_input

    def shared(bounds: Integers, tightest: np.ufunc) -> Integers:
        for other in range(inputs.shape[1]):
            tightest(bounds, bounds[:, :, [other]], out=bounds, where=(inputs == inputs[:, [other]])[:, None])
        return bounds

    low, high = (np.full((len(inputs), len(fires), inputs.shape[1]), end) for end in (least, greatest))
    np.copyto(low[:, :, :n_selects], thresholds + 1, where=fires & ~paired)
    np.copyto(high[:, :, :n_selects], thresholds, where=~fires & ~paired)
    low, high = shared(low, np.maximum), shared(high, np.minimum)
    if not len(network.pairs):
        return low, high
    own, other = low[:, :, :n_selects], low[:, :, n_selects:]
    for _ in range(n_selects + 1):
        before = low.copy()
        np.maximum(own, (other | thresholds) + 1, out=own, where=fires & paired)
        np.maximum(other, own & ~thresholds, out=other, where=~fires & paired)
        shared(low, np.maximum)
    settled = (low == before).all(axis=2, keepdims=True)
    pinned = shared(np.tile(paired, 2), np.maximum)
    return low, np.where(settled, np.where(pinned, np.minimum(low, high), high), least - 1)
