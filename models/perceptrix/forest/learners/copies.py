"""Noisy copies of the training rows, as the bits that the candidate neurons make of them.

A table has more entries than a few rows can settle. The copies reach the cells beside each row's own, and
push the boundaries away from the rows.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptrix.forest.learners.bits import ONE, WORD, Floats, Integers, Words, kernel
from perceptrix.forest.learners.candidates import Candidates
from perceptrix.forest.learners.twins import N_TWINS

BLOCK = 4 * WORD  # The candidates that are weighed in one pass over the rows

_CHUNK = 1 << 12  # The rows that are made at once


class Copies(NamedTuple):
    """The same bits twice: a word holds 64 candidates of one row, or 64 rows of one candidate."""

    by_row: Words  # (candidates / 64, rows), padded to whole blocks
    by_neuron: Words  # (candidates, rows / 64)
    targets: Floats  # The class number, or the quantity


def noisy_copies(
    readings: NDArray[np.int32],
    targets: NDArray,
    rows: Integers,
    candidates: Candidates,
    noise: float,
    swaps: float,
    twins: float,
    generator: np.random.Generator,
) -> Copies:
    """A copy of each of `rows`, whose number is a multiple of 64.

    Each reading gets Gaussian noise of `noise` times its input's spread. A share `swaps` of the readings
    come from some other row, and a share `twins` from one of the input's twins.
    """
    by_row = np.zeros((-(-len(candidates) // BLOCK) * BLOCK // WORD, len(rows)), np.uint64)
    by_neuron = np.empty((len(candidates), len(rows) // WORD), np.uint64)
    # Each chunk of each input reads its noise from a random place in one stock, which is far quicker.
    n_places = min(16 * _CHUNK, 2 * len(rows))
    stock = n_places + min(_CHUNK, len(rows))
    normal = generator.standard_normal(stock, np.float32) * np.float32(noise)
    donors = np.where(generator.random(stock) < swaps, generator.choice(rows, stock), -1)
    lenders = np.where(generator.random(stock) < twins, generator.integers(N_TWINS, size=stock) + 1, 0)
    n_alone = len(candidates.cuts)
    inputs = np.unique([*candidates.sources, *candidates.partners[n_alone:]])
    places = generator.integers(n_places, size=(len(inputs), -(-len(rows) // _CHUNK)))

    def noisy(source: int) -> Floats:
        columns = readings[None, :, source].astype(np.float32)
        if twins:
            columns = np.concatenate([columns, candidates.twins.readings_for(source, readings)])
        starts = places[np.searchsorted(inputs, source)]
        return _noisy(columns, rows, candidates.spreads[source], normal, donors, lenders, starts)

    sources, firsts = np.unique(candidates.sources[:n_alone], return_index=True)
    for source, first, last in zip(sources, firsts, [*firsts[1:], None], strict=True):
        _fire(noisy(source), candidates.cuts[first:last], first, by_row, by_neuron)
    for neuron in range(n_alone, len(candidates)):
        unit = np.float32(candidates.thresholds[neuron] + 1)
        own, other = (
            np.floor((noisy(ends[neuron]) + 0.5) / unit) for ends in (candidates.sources, candidates.partners)
        )
        _fire(own - other, np.zeros(1, np.float32), neuron, by_row, by_neuron)
    return Copies(by_row, by_neuron, targets[rows].astype(np.float32))


@kernel
def _noisy(
    columns: Floats,
    rows: Integers,
    spread: float,
    normal: Floats,
    donors: Integers,
    lenders: Integers,
    places: Integers,
) -> Floats:
    values = np.empty(len(rows), np.float32)
    for chunk in range(len(places)):
        start, place = chunk * _CHUNK, places[chunk]
        own, made = rows[start : start + _CHUNK], values[start:]
        noise, other, lender = normal[place:], donors[place:], lenders[place:]
        for i in range(len(own)):
            row = own[i] if other[i] < 0 else other[i]
            made[i] = columns[np.uint64(lender[i]), np.uint64(row)] + spread * noise[i]
    return values


@kernel
def _fire(all_values: Floats, cuts: Floats, first_neuron: int, by_row: Words, by_neuron: Words) -> None:
    for start in range(0, len(all_values), _CHUNK):
        values = all_values[start : start + _CHUNK]
        for level in range(len(cuts)):
            neuron, cut = first_neuron + level, cuts[level]
            words, bit = by_row[neuron // WORD, start:], ONE << np.uint64(neuron % WORD)
            for i in range(len(values)):
                words[i] |= bit if values[i] > cut else np.uint64(0)
            for word in range(len(values) // WORD):
                fired = np.uint64(0)
                for i in range(WORD):
                    fired |= np.uint64(values[word * WORD + i] > cut) << np.uint64(i)
                by_neuron[neuron, start // WORD + word] = fired
