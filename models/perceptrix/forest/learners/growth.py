"""Fit one forest to a number of LUTs, which its tables and its neurons share."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptrix.forest.area import estimated_luts, lut_inputs, luts_with_neurons, table_luts
from perceptrix.forest.learners.bits import WORD, Integers
from perceptrix.forest.learners.candidates import Candidates
from perceptrix.forest.learners.copies import noisy_copies
from perceptrix.forest.learners.counters import settled, with_counters
from perceptrix.forest.learners.rounds import Round, Tables, run_round
from perceptrix.forest.learners.table_step import Market
from perceptrix.forest.network import COUNTER_BITS, MAX_LEARNING_TABLES, ForestNetwork
from perceptrix.forest.online import aligned
from perceptrix.forest.stages import as_built
from perceptrix.progress import Progress, silent

_MOST_TABLES = 4096  # Unless there are more classes
_BATCH_ROWS = 1 << 16
_MOST_SCORES = 1 << 26  # Copies times classes
_MOST_BITS = 1 << 31  # Copies times candidates
_RESIZED_AT = (0.15, 0.3, 0.5)  # Shares of the rounds
_FIRST_NEURON_SHARE, _MOST_NEURON_SHARE = 0.3, 0.6  # Of the LUTs
_LATE_PRICE = 0.25  # Once the neurons' LUTs are settled, none should go unused.
_TIE = 0.8  # The first class wins a tie, so the learner gives it this much of a vote over the last.
_SETTLING_LESSONS = 1_000  # More drive the counters to their ends, from where they follow a drift later.
_WILD = 12.0
_UNLIMITED = 1 << 40


@dataclass(frozen=True, eq=False)
class Problem:
    readings: NDArray[Any]  # Of 32 bits, column by column
    unclipped: NDArray  # Class numbers, or a quantity whose bulk lies from -2.5 to 2.5
    weights: NDArray[np.float64]  # What each row counts, 1 or more
    n_classes: int  # 0 for a quantity
    candidates: Candidates
    learns: bool = False  # Whether the forest is to go on learning on the chip
    areas: dict[tuple[bytes, int], int] = field(default_factory=dict)  # Those that were worked out

    @cached_property
    def targets(self) -> NDArray:
        """One wild quantity must not outweigh all the others."""
        return self.unclipped if self.n_classes else self.unclipped.clip(-_WILD, _WILD)

    @property
    def luts_per_table(self) -> float:
        return table_luts(self.candidates.family, COUNTER_BITS if self.learns else 1)

    @property
    def most_tables(self) -> int:
        return MAX_LEARNING_TABLES if self.learns else _MOST_TABLES

    @property
    def n_counts(self) -> int:
        return self.n_classes if self.n_classes > 2 else 1


class Settings(NamedTuple):
    noise: float  # On the copies, in standard deviations
    reach: float  # About what all the votes of a count add up to, in log-odds or in the quantity
    swaps: float  # The share of the copies' readings that come from another row
    twins: float  # The share that come from an input that measures nearly the same
    price: float  # What a LUT of neurons must save, as a share of the error for each LUT of tables
    smoothing: float  # How far a quantity is moved towards a smooth function of the inputs


class Lesson(NamedTuple):
    """The rows that one forest learns from."""

    rows: Integers
    smooth: NDArray[np.float64] | None = None  # For a quantity, that function's value at each of them


class Effort(NamedTuple):
    rounds: int  # Each on one batch of copies
    batches: int
    sampled: int  # The rows of a batch that a count works on, by the last of those rounds
    last_rounds: int  # On all the batches


def step_of(problem: Problem, settings: Settings, n_tables: int) -> float:
    """What one vote adds to a score."""
    return settings.reach / (n_tables / problem.n_counts + (4 if problem.n_classes else 2))


def luts_for(problem: Problem, tables_per_count: int) -> int:
    """The area of a forest of this size with one neuron, the cheapest."""
    network = _Forest(problem).outline(np.full(problem.n_counts, tables_per_count))
    return estimated_luts(network, network.family)


def grow(
    problem: Problem,
    lesson: Lesson,
    max_luts: int,
    settings: Settings,
    effort: Effort,
    seed: int,
    progress: Progress = silent,
) -> ForestNetwork:
    """A forest for these rows. `max_luts` is at least `luts_for(problem, 1)`."""
    aim = max_luts
    while True:
        network = _grow(problem, lesson, aim, settings, effort, seed, progress)
        # What the neurons of a forest that learns cost is known only once they are chosen.
        excess = estimated_luts(network, network.family) - max_luts
        if excess <= 0:
            return network
        assert aim > 0, "the smallest forest's area is known exactly"
        aim -= excess + max_luts // 100


def _grow(
    problem: Problem,
    lesson: Lesson,
    max_luts: int,
    settings: Settings,
    effort: Effort,
    seed: int,
    progress: Progress,
) -> ForestNetwork:
    generator = np.random.default_rng(seed)
    rows, targets = lesson.rows, problem.targets
    if lesson.smooth is not None:
        targets = targets.copy()
        targets[rows] += settings.smoothing * (lesson.smooth - targets[rows])
    copied, batch = _rows_to_copy(problem, rows, effort, generator)
    copies = noisy_copies(
        problem.readings,
        targets,
        copied,
        problem.candidates,
        settings.noise,
        settings.swaps,
        settings.twins,
        generator,
    )
    uniform = generator.random(len(copied) + batch, np.float32)
    forest = _Forest(problem)
    forest.plant(max_luts, generator)
    resized_at = {int(share * effort.rounds) for share in _RESIZED_AT}
    n_rounds = effort.rounds + effort.last_rounds
    for number in range(n_rounds):
        progress("Growing the forest", number, n_rounds)
        if number in resized_at:
            forest.resize(max_luts, for_good=number == max(resized_at))
        done = number / effort.rounds
        if done < 1:
            # Small samples are quick, and their noise shakes the tables out of poor choices.
            start, n_rows, sampled = number * batch % len(copied), batch, effort.sampled * 3 ** (done**2 - 1)
        else:
            start, n_rows, sampled = 0, len(copied), effort.sampled * 5
        price = settings.price * min(1, 4 * done) * forest.error_per_lut()
        price *= _LATE_PRICE if number >= max(resized_at) else 1
        dice = generator.integers(1 << 62, size=forest.n_tables + problem.n_classes + 1)
        this = Round(start, n_rows, int(sampled), 2, price, uniform, dice)
        forest.errors = run_round(copies, forest.tables(settings), forest.market, this)[-problem.n_counts :]
    network = forest.network()
    if problem.learns:
        taught = np.resize(copied, _SETTLING_LESSONS)
        return settled(network, problem.readings[taught], targets[taught])
    return network if problem.n_classes else _calibrated(network, problem.readings[rows], targets[rows])


def _rows_to_copy(
    problem: Problem, rows: Integers, effort: Effort, generator: np.random.Generator
) -> tuple[Integers, int]:
    """The rows over and over, those of a rare class more often, and how many of them make a batch."""
    repeats = (problem.weights[rows] + generator.random(len(rows))).astype(np.int64)
    shuffled = generator.permutation(np.repeat(rows, repeats))
    most = min(_MOST_SCORES // problem.n_counts, _MOST_BITS // len(problem.candidates))
    batch = -(-min(_BATCH_ROWS, 8 * len(shuffled), most) // WORD) * WORD
    n_batches = max(1, min(max(effort.batches, -(-len(shuffled) // batch)), most // batch))
    return np.resize(shuffled, n_batches * batch), batch


def _calibrated(network: ForestNetwork, readings: Integers, targets: NDArray) -> ForestNetwork:
    """With the step and offset that fit the rows themselves best, and not their copies."""
    votes = network.scores(readings)[:, 0]
    deviations = votes - votes.mean()
    step = deviations @ targets / max(deviations @ deviations, 1e-9)
    return replace(network, steps=np.array([step]), offsets=np.array([targets.mean() - step * votes.mean()]))


class _Forest:
    """A forest as it grows. Its selects are numbers of candidates."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.candidates = problem, problem.candidates
        self.errors = np.ones(problem.n_counts, np.float32)
        self.sizes = np.ones(problem.n_counts, np.int64)
        self.selects = np.zeros((problem.n_counts, lut_inputs(self.candidates.family)), np.int64)
        self.entries = np.zeros(problem.n_counts, np.uint64)

    @property
    def n_tables(self) -> int:
        return len(self.entries)

    def plant(self, max_luts: int, generator: np.random.Generator) -> None:
        """Start with random selects, and tables that never vote."""
        self.sizes = self._largest_sizes(max_luts, int(max_luts * _FIRST_NEURON_SHARE))
        self.selects = generator.integers(
            len(self.candidates), size=(self.sizes.sum(), self.selects.shape[1])
        )
        self.entries = np.zeros(len(self.selects), np.uint64)
        self._open_market(_UNLIMITED)

    def resize(self, max_luts: int, for_good: bool) -> None:
        """Give the tables what the neurons leave. The last time, hold the neurons to the rest."""
        luts, repeats = self.candidates.luts, 1.0
        if self.problem.learns:  # Its core has a copy of a neuron for each address bit that it drives.
            repeats = 1.05 * as_built(self.network()).n_neurons / np.count_nonzero(self.market.users)
        cheapest = int(luts.min())
        room = max_luts - self._area(np.ones_like(self.sizes), 0)
        neurons = int(min(repeats * int(luts[self.market.users > 0].sum()), _MOST_NEURON_SHARE * room))
        sizes = self._largest_sizes(max_luts, max(neurons, cheapest))
        starts = np.cumsum(self.sizes) - self.sizes
        kept = np.concatenate(
            [start + np.arange(new) % old for start, old, new in zip(starts, self.sizes, sizes, strict=True)]
        )
        self.sizes, self.selects, self.entries = sizes, self.selects[kept], self.entries[kept]
        if for_good:
            rest = bisect_right(range(1, max_luts), max_luts, key=partial(self._area, sizes))
        self._open_market(max(int(rest / repeats), cheapest) if for_good else _UNLIMITED)

    def error_per_lut(self) -> float:
        luts = self.n_tables * self.problem.luts_per_table
        return float(self.errors.sum()) / (1 if self.problem.n_classes == 2 else 2) / luts

    def tables(self, settings: Settings) -> Tables:
        """As a round takes them. Of two classes the first has a count too, with no table."""
        n_classes, starts = self.problem.n_classes, np.cumsum([0, *self.sizes])
        if n_classes == 2:
            starts, biases = np.array([0, *starts]), np.array([0, self._biases(self.sizes)[0] - 0.5])
        else:
            biases = -self.sizes.mean() / 2 - _TIE * np.arange(len(self.sizes)) / len(self.sizes)
        step = step_of(self.problem, settings, self.n_tables)
        return Tables(self.selects, self.entries, starts, biases.astype(np.float32), step)

    def network(self) -> ForestNetwork:
        network = self._network(self.sizes, self.selects, self.entries)
        return aligned(network) if network.learns else network

    def outline(self, sizes: Integers) -> ForestNetwork:
        """A forest with counts of these sizes, to measure. Its one neuron is the cheapest."""
        selects = np.full((sizes.sum(), self.selects.shape[1]), self.candidates.luts.argmin())
        return self._network(sizes, selects, np.zeros(len(selects), np.uint64))

    def _area(self, sizes: Integers, neuron_luts: int) -> int:
        if (key := (sizes.tobytes(), neuron_luts)) not in self.problem.areas:
            self.problem.areas[key] = luts_with_neurons(self.outline(sizes), neuron_luts)
        return self.problem.areas[key]

    def _largest_sizes(self, max_luts: int, neuron_luts: int) -> Integers:
        """The counts that fit beside the neurons, with at least one table each."""
        least, most = len(self.sizes), min(self.problem.most_tables, max_luts - neuron_luts)
        more = range(least + 1, most + 1)
        fitting = bisect_right(more, max_luts, key=lambda n: self._area(self._shared_out(n), neuron_luts))
        return self._shared_out(least + fitting)

    def _shared_out(self, n_tables: int) -> Integers:
        """Evenly, with the odd ones to the counts that err most. Counters need counts of one size."""
        each, odd = divmod(n_tables, len(self.sizes))
        return each + ((-self.errors).argsort(kind="stable").argsort() < odd * (not self.problem.learns))

    def _open_market(self, neuron_luts: int) -> None:
        """Count each neuron's users. While the neurons take too much, the least used makes way."""
        luts = self.candidates.luts
        users = np.bincount(self.selects.ravel(), minlength=len(luts))
        while (spare := neuron_luts - luts[users > 0].sum()) < 0:
            paid = np.flatnonzero((users > 0) & (luts > 0))
            dropped = paid[np.argmin(users[paid] / luts[paid])]
            moved, users[dropped] = users[dropped], 0
            heir = users.argmax() if users.any() else luts.argmin()
            self.selects[self.selects == dropped] = heir
            users[heir] += moved
        self.market = Market(luts, users, np.array([spare]))

    def _biases(self, sizes: Integers) -> Integers:
        return -(sizes // 2) if self.problem.n_classes == 2 else np.zeros_like(sizes)

    def _network(self, sizes: Integers, selects: Integers, entries: NDArray[np.uint64]) -> ForestNetwork:
        candidates, quantity = self.candidates, not self.problem.n_classes
        used = np.bincount(selects.ravel(), minlength=len(candidates)) > 0
        bits = np.unpackbits(entries.astype("<u8").view(np.uint8), bitorder="little").reshape(-1, WORD)
        network = ForestNetwork(
            family=candidates.family,
            n_inputs=len(candidates.spreads),
            input_bits=candidates.fields.bits,
            signed=candidates.fields.signed,
            sources=candidates.sources[used],
            thresholds=candidates.thresholds[used],
            partners=candidates.partners[used],
            selects=(np.cumsum(used) - 1)[selects],
            entries=bits[:, : 1 << selects.shape[1]],
            count_sizes=tuple(sizes.tolist()),
            biases=self._biases(sizes),
            steps=np.ones(1) if quantity else None,
            offsets=np.zeros(1) if quantity else None,
        )
        return with_counters(network) if self.problem.learns else network
