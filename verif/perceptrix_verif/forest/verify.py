"""The forest's side of `verify`: its samples, and the neurons and entries inside it."""

from dataclasses import replace

import numpy as np

from perceptrix.export.folder import IpFolder
from perceptrix.forest.network import ALONE, ForestNetwork, Integers
from perceptrix.forest.streams import ForestCore
from perceptrix_verif.bench import Bench
from perceptrix_verif.exported import Cost, ExportedCore, Simulation
from perceptrix_verif.forest.driver import Inside, look_inside
from perceptrix_verif.forest.lessons import lessons, teach
from perceptrix_verif.forest.stimulus import deciding_pairs, entry_rows, random_rows, threshold_sides
from perceptrix_verif.packets import Packets
from perceptrix_verif.samples import Samples
from perceptrix_verif.scoreboard import compare
from perceptrix_verif.stream import Trace, check_reset_under_way, packets_of, results_of, stream
from perceptrix_verif.verification import Verification

SECONDS_INSIDE = 10  # For the rows that select every entry
CLOCKS_OF_AN_ENTRY = 16  # To read it and to load it
MOST_DIRECTED_VALUES = 1 << 21


class Exported(ExportedCore[ForestCore]):
    def __init__(self, folder: IpFolder) -> None:
        super().__init__(folder)
        core, self.network = self.core, self.core.network
        parts = self.network.n_tables * self.network.entry_bits + self.network.n_neurons
        self.on_ghdl = Cost(1, (2e-4 + 2e-6 * parts) * core.beats)
        self.on_netlist = Cost(5 + 0.01 * parts, (1e-7 + 1e-8 * parts) * core.beats)

    def directed(self, size: int, rng: np.random.Generator) -> dict[str, Integers]:
        """More than `size`, if that is what it takes to give each neuron a pair."""
        network = self.network
        size = min(size, MOST_DIRECTED_VALUES // network.n_inputs + 4)
        return {
            "random vectors": random_rows(network, size // 2, rng),
            "threshold pairs": deciding_pairs(network, max(size // (4 * network.n_neurons), 1), rng),
        }

    def check(self, samples: Samples, simulation: Simulation) -> Verification:
        """One wrong vote seldom changes a class. So even a brief run on GHDL reads every neuron and entry."""
        network, inside, unread = self.network, {}, 0
        if not simulation.netlist:
            most = int(SECONDS_INSIDE / self.on_ghdl.sample) + 1
            rows, unread = entry_rows(network, most, np.random.default_rng(simulation.seed))
            inside = {"threshold vectors": threshold_sides(network), "entry vectors": rows}
        samples = replace(samples, groups=inside | samples.groups)
        probed, streamed = np.split(samples.values, [sum(map(len, inside.values()))])

        stages, trace = simulation(observe, self.core, probed, streamed)
        shown = {"inputs": samples.values}
        score, cause = compare(trace.results, results_of(self.core, samples.values), inputs=shown), ""
        if stages and (fault := _first_fault(network, probed, stages)):
            what, got, expected, cause = fault
            inner = compare(got, expected, f"{what} on sample", shown)
            score = replace(inner, mismatches=max(inner.mismatches, score.mismatches))
        found = samples.verdict(trace, score, cause and f"\n  cause    {cause}")
        found = replace(found, left_out=[f"{unread:,} of the tables' entries"] * bool(unread))
        if network.learns and found.passed and simulation.seconds:
            return self._check_learning(streamed, simulation, found)
        return found

    def _check_learning(self, rows: Integers, simulation: Simulation, found: Verification) -> Verification:
        """As many lessons as there is time for, and as many tables read back."""
        network, core, rng = self.network, self.core, np.random.default_rng(simulation.seed)
        cost = self.on_netlist if simulation.netlist else self.on_ghdl
        clocks = simulation.seconds / 2 / cost.sample * core.beats
        count = min(len(rows), clocks / (core.beats + core.stages.lesson_clocks))
        inputs, labels = lessons(
            network, np.resize(rng.permutation(rows), (int(max(count, 16)), rows.shape[1])), rng
        )
        tables = int(min(network.n_tables, 1 + clocks / (CLOCKS_OF_AN_ENTRY << network.n_selects)))
        pace = simulation(teach, core, inputs, labels, tables << network.n_selects)
        unread = network.n_tables - tables
        return replace(
            found,
            samples=found.samples + len(inputs),
            cycles_per_training_sample=pace,
            stimulus=found.stimulus | {"training samples": len(inputs)},
            left_out=found.left_out + [f"reading back {unread:,} of the tables"] * bool(unread),
        )


async def observe(
    bench: Bench, core: ForestCore, probed: Integers, streamed: Integers
) -> tuple[Inside | None, Trace]:
    """Watch some samples from the inside. Then stream the others, with stalls, a reset and a short packet."""
    stages, results = None, []
    if len(probed):
        stages = await look_inside(bench, core, probed)
        results.append(await bench.receive(len(probed)))
    packets = packets_of(core, streamed)
    trace = await stream(bench, bench.send, packets)
    if not compare(trace.results, results_of(core, streamed)).mismatches:
        await check_reset_under_way(bench, core, streamed, [packets[0, :-1]] * (core.beats > 1))
    return stages, trace._replace(results=Packets.join([*results, trace.results]))


def _first_fault(
    network: ForestNetwork, inputs: Integers, stages: Inside
) -> tuple[str, Integers, Integers, str] | None:
    """The first wrong neuron, or else table; what it gave and should give; and the cause, if known."""
    fired = network.fired(inputs).astype(np.int64)
    for neuron in np.flatnonzero((stages.fired != fired).any(axis=0)):
        source, partner = network.sources[neuron], network.partners[neuron]
        other = network.thresholds[neuron] if partner == ALONE else f"input {partner}"
        cause = f"neuron {neuron} does not fire just when input {source} is greater than {other}"
        return f"neuron {neuron}", stages.fired[:, neuron], fired[:, neuron], cause

    votes = network.votes(inputs).astype(np.int64)
    for table in np.flatnonzero((stages.votes != votes).any(axis=0)):
        got, expected, addresses = (
            stages.votes[:, table],
            votes[:, table],
            network.addresses(inputs)[:, table],
        )
        entry, *others = np.unique(addresses[got != expected])
        value, *other_values = np.unique(got[addresses == entry])
        stored = network.entries[table, entry]
        cause = f"entry {entry} of table {table} is {stored} in the model, but {value} in the VHDL"
        return f"the vote of table {table}", got, expected, "" if others or other_values else cause
    return None
