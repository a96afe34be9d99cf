"""Verify your own top level, with an exported core inside: python verify_odd_counter.py FOLDER"""

import sys
from pathlib import Path

import numpy as np

from perceptrix import CascadeClassifier
from perceptrix.export import Options, export
from perceptrix.model import Model
from perceptrix.problems import parity
from perceptrix_verif import Bench, Design, Pins, pack, simulate

model = Model.from_estimator(CascadeClassifier().fit(*parity(4)))
core = export(model, sys.argv[1], Options(name="parity"))
pins = Pins(clock="aclk", reset="aresetn", reset_level=0, source="bits", sink="count")
design = Design("odd_counter", {}, [*core.sources, Path(__file__).with_name("odd_counter.vhd")], pins)


async def scenario(bench: Bench, beats: np.ndarray, counts: np.ndarray) -> int:
    bench.stall(source=0.3, sink=0.3)
    bench.send(beats)
    return len(await bench.expect(counts))


for netlist, samples in (False, 300), (True, 100_000):
    rows = np.random.default_rng(0).integers(0, 2, (samples, 4)).astype(float)
    beats, counts = pack(model.core_inputs(rows), bits=8), np.cumsum(model.classify(rows))
    checked = simulate(design, scenario, beats, counts, netlist=netlist)
    print(f"{checked:,} samples are right on {'the netlist' if netlist else 'GHDL'}")
