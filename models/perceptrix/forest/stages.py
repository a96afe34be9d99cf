"""The shape of a forest's core in a family's LUTs. The VHDL is given it, and the area follows it."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from perceptrix.forest.network import ForestNetwork
from perceptrix.rtl_files import vhdl_constant
from perceptrix.toolchain.families import Family

LESSON_CLOCKS = 12  # The most that a forest of up to 64 classes takes to learn from a sample


@dataclass(frozen=True)
class Style:
    """px_forest_count and px_forest_argmax explain these."""

    leaf_votes: int
    links: int
    heat: int
    last_heat: int
    stepwise: bool  # Whether a heat takes a clock for each LUT on its way

    @cache  # noqa: B019
    def capacity(self, depth: int) -> int:
        """The most votes that a count takes in so many steps."""
        if depth <= 1:
            return depth * self.leaf_votes
        fewer = self.capacity(depth - 1)
        return fewer + self.leaf_votes - 1 if depth <= 1 + self.links else 2 * fewer + 1


_STYLES = {Family.XILINX: Style(7, 4, 4, 4, True), Family.INTEL: Style(6, 0, 4, 4, True)}
_LUT4_STYLE = Style(3, 0, 2, 3, False)
_FEW_CLASSES = 12  # Three rounds of the smaller heats


@dataclass(frozen=True)
class Stages:
    """The counts as the core has them: one for each class, also of two, and no score below zero."""

    style: Style
    sizes: tuple[int, ...]
    biases: tuple[int, ...]
    classifier: bool
    largest_entry: int

    @classmethod
    def of(cls, network: ForestNetwork) -> Self:
        sizes, biases = [*map(int, network.count_sizes)], network.biases.tolist()
        if network.n_counts < network.n_outputs:
            sizes, biases = [0, *sizes], [0, *biases]
        least = min(biases) - network.learns  # There, 0 is the score of a class that is left out.
        style = _STYLES.get(network.family, _LUT4_STYLE)
        if network.learns:  # A lesson must be short.
            heat, last_heat = (2, 3) if len(sizes) <= _FEW_CLASSES else (4, 4)
            style = replace(style, heat=heat, last_heat=last_heat, stepwise=False)
        elif network.n_counts == 1:  # Its score meets a constant.
            style = replace(style, stepwise=False)
        return cls(
            style,
            tuple(sizes),
            tuple(bias - least for bias in biases),
            network.classifier,
            (1 << network.entry_bits) - 1,
        )

    @property
    def score_widths(self) -> list[int]:
        pairs = zip(self.sizes, self.biases, strict=True)
        return [(bias + self.largest_entry * size).bit_length() or 1 for size, bias in pairs]

    @property
    def score_bits(self) -> int:
        return max(self.score_widths)

    @property
    def learns(self) -> bool:
        return self.largest_entry > 1

    @property
    def count_depth(self) -> int:
        depth = 1
        while self.style.capacity(depth) < max(self.sizes):
            depth += 1
        return depth

    @property
    def count_clocks(self) -> int:
        """A clock for each step, unless that would make a lesson too long."""
        if not self.learns:
            return self.count_depth
        return min(self.count_depth, max(LESSON_CLOCKS - self._clocks("RIVAL", "JUDGE"), 1))

    @property
    def rounds(self) -> int:
        """Of the argmax."""
        rounds, players = int(self.classifier), len(self.sizes)
        while self.classifier and players > self.style.last_heat:
            rounds, players = rounds + 1, -(-players // self.style.heat)
        return rounds

    @property
    def compare_steps(self) -> int:
        """Three bits of two scores fill a LUT, and so do two more bits with the answer so far."""
        return max(self.score_bits // 2, 1) if self.style.stepwise else 1

    @property
    def choose_steps(self) -> int:
        return int(self.style.stepwise)

    @property
    def latency(self) -> int:
        """The clocks from a sample's last beat to its result, when nothing stalls."""
        return self.count_clocks + self._clocks("OUTPUT")

    @property
    def lesson_clocks(self) -> int:
        """The clocks from a labelled sample's last beat to the next beat that can be taken."""
        return self.count_clocks + self._clocks("RIVAL", "JUDGE")

    def _clocks(self, *after_argmax: str) -> int:
        """Those of all stages but the counts."""
        stages = ["NEURON", "TABLE", *["WEIGH"] * self.learns, *["PASS"] * self.rounds, *after_argmax]
        fixed = sum(vhdl_constant("px_forest_pkg", f"{stage}_LATENCY") for stage in stages)
        return fixed + self.rounds * (self.compare_steps + self.choose_steps)


def as_built(network: ForestNetwork) -> ForestNetwork:
    """The same forest with its core's neurons. If it learns, each has a copy for each address bit."""
    if not network.learns:
        return network
    places = network.selects * network.n_selects + np.arange(network.n_selects)
    used, selects = np.unique(places, return_inverse=True)
    neurons = used // network.n_selects
    return replace(
        network,
        sources=network.sources[neurons],
        thresholds=network.thresholds[neurons],
        partners=network.partners[neurons],
        selects=selects,
    )
