"""The forest's side of `verify`: its samples, and the neurons and entries inside it."""

from dataclasses import replace

import numpy as np

from perceptrix.export.folder import IpFolder
from perceptrix.forest.export import ForestCore
from perceptrix.forest.network import ALONE, ForestNetwork, Integers
from perceptrix_verif.bench import Bench, ProtocolError
from perceptrix_verif.exported import Cost, ExportedCore, Simulation
from perceptrix_verif.forest.driver import Stages, look_inside, packets_of, results_of
from perceptrix_verif.forest.lessons import lessons, teach
from perceptrix_verif.forest.stimulus import deciding_pairs, entry_rows, random_rows, threshold_sides
from perceptrix_verif.packets import Packets
from perceptrix_verif.samples import Samples
from perceptrix_verif.scoreboard import compare
from perceptrix_verif.stream import AFTER_RESET, Trace, stream_and_reset
from perceptrix_verif.verification import Verification

SECONDS_INSIDE = 10  # For the rows that select every entry
CLOCKS_OF_AN_ENTRY = 16  # To read it and to load it
MOST_DIRECTED_VALUES = 1 << 21


class Exported(ExportedCore):
    def __init__(self, folder: IpFolder) -> None:
        super().__init__(folder)
        self.core = core = ForestCore.from_settings(self.model.network, folder.settings)
        self.network = core.network
        self.ports, self.field_bits = core.ports(), self.network.input_bits
        parts = self.network.n_tables * self.network.entry_bits + self.network.n_neurons
        self.on_ghdl = Cost(1, (2e-4 + 2e-6 * parts) * core.beats)
        self.on_netlist = Cost(5 + 0.01 * parts, (1e-7 + 1e-8 * parts) * core.beats)

    def from_words(self, words: Integers) -> Integers:
        """The same bits, signed or unsigned as the core reads them."""
        return (words - self.network.least_input) % (1 << self.field_bits) + self.network.least_input

    def packets(self, samples: Integers) -> np.ndarray:
        return packets_of(self.core, samples)

    def answers(self, samples: Integers) -> np.ndarray:
        return results_of(self.core, samples)

    def listed_answers(self, samples: Integers) -> Integers:
        return self.core.results(samples)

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
        score, cause = compare(trace.results, self.answers(samples.values), inputs=shown), ""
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
        count = min(len(rows), clocks / (core.beats + core.layout.lesson_clocks))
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
) -> tuple[Stages | None, Trace]:
    """Watch some samples from the inside. Then stream the others, with stalls, a reset and a short packet."""
    stages, results = None, []
    if len(probed):
        stages = await look_inside(bench, core, probed)
        results.append(await bench.receive(len(probed)))
    packets, expected = packets_of(core, streamed), results_of(core, streamed)
    trace = await stream_and_reset(bench, packets, expected)
    if core.beats > 1 and not compare(trace.results, expected).mismatches:
        if bench["framing_error"]:
            raise ProtocolError("whole samples set framing_error")
        bench.send(packets[:1, :-1])
        bench.send(packets[:AFTER_RESET])
        await bench.expect(expected[:AFTER_RESET])
        if not bench["framing_error"]:
            raise ProtocolError("a packet that ended inside a sample did not set framing_error")
    return stages, trace._replace(results=Packets.join([*results, trace.results]))


def _first_fault(
    network: ForestNetwork, inputs: Integers, stages: Stages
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
