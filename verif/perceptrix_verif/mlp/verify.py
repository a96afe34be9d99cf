"""`verify` for an exported MLP: read its weights, let it answer, train it, and read them again."""

from dataclasses import replace

import numpy as np

from perceptrix.export.folder import IpFolder
from perceptrix.mlp import settings
from perceptrix.mlp.network import Floats
from perceptrix.mlp.streams import MlpCore
from perceptrix_verif.exported import Cost, ExportedCore, Simulation
from perceptrix_verif.mlp.driver import compare_networks
from perceptrix_verif.mlp.replay import replay
from perceptrix_verif.samples import Samples
from perceptrix_verif.scoreboard import compare
from perceptrix_verif.verification import Verification

# Seconds on GHDL
READING_A_WORD = 2.5e-3
CLOCK_OF_A_LANE = 6e-5

TRAINING = 3  # What learning from a sample costs, against answering it
MOST_TRAINING_ON_GHDL = 8


class Exported(ExportedCore[MlpCore]):
    def __init__(self, folder: IpFolder) -> None:
        super().__init__(folder)
        self.network = network = self.model.network
        lanes, weights = self.core.lanes, settings.weight_count(network.sizes)
        clocks = weights // lanes + 2 * sum(network.sizes) + 70 * len(network.layers)
        answering = CLOCK_OF_A_LANE * (lanes + 2) * clocks
        self.reading = 2 * READING_A_WORD * (weights + settings.scaling_count(network.sizes))
        self.on_ghdl = Cost(1 + min(self.reading, 16) + 2 * TRAINING * answering, answering)
        self.on_netlist = Cost(3 + 0.5 * lanes + 2e-4 * weights, answering * (1 + TRAINING) / 200)

    def check(self, samples: Samples, simulation: Simulation) -> Verification:
        asked, rng = samples.values, np.random.default_rng(simulation.seed)
        learned, read_back = asked, simulation.netlist or self.reading <= 2 * simulation.seconds
        if not simulation.netlist:
            count = np.clip(simulation.seconds / (TRAINING * self.on_ghdl.sample), 2, MOST_TRAINING_ON_GHDL)
            learned = rng.permutation(asked)[: int(count) if simulation.seconds else 0]
        if not self.core.learns:
            learned = learned[:0]
        taught = learned, self._targets(learned, rng)
        networks, traces = simulation(replay, self.network, asked, taught, read_back)

        golden, scores = self.network.copy(), {}
        if read_back:
            scores["at power-up"] = compare_networks(networks[0], golden)
        answering = compare(traces[0].results, self.core.results(asked), inputs={"inputs": asked})
        found = samples.verdict(traces[0], answering)
        scores["while answering"] = replace(answering, first=found.first_difference)
        for trace in traces[1:]:
            expected = settings.result_packets(golden, *taught)
            scores["while training"] = compare(trace.results, expected, inputs={"inputs": learned})
            found = replace(found, cycles_per_training_sample=trace.cycles_per_sample)
        if read_back:
            scores["after training"] = compare_networks(networks[1], golden)
        return replace(
            found,
            samples=len(asked) + len(learned),
            mismatches=sum(score.mismatches for score in scores.values()),
            latency=None,
            first_difference=next((f"{when}: {s.first}" for when, s in scores.items() if s.mismatches), None),
            stimulus=found.stimulus | {"training samples": len(learned)},
            left_out=[] if read_back else ["reading back the weights"],
        )

    def _targets(self, inputs: Floats, rng: np.random.Generator) -> Floats:
        """The network's answers to other rows: in the right range, and wrong enough to move every weight."""
        results, outputs = self.core.results(rng.permutation(inputs)), self.network.sizes[-1]
        if not self.network.classifier:
            return results
        return (results[:, -1:].view(np.uint32) == np.arange(outputs)).astype(np.float32)
