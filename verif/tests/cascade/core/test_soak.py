"""Ten million cycles of each core's netlist, with all that can happen to it."""

from dataclasses import replace

import numpy as np
import pytest

from perceptrix_verif import check, cover, simulate
from perceptrix_verif.cascade.driver import CascadeDriver
from perceptrix_verif.cascade.networks import random_network
from perceptrix_verif.cascade.stimulus import random_integers

CYCLES = 10_000_000
INPUTS = 5


@pytest.mark.regress
@pytest.mark.parametrize(
    "options",
    [{}, {"architecture": "serial"}, {"reloadable": True}, {"reloadable": True, "readings": "Q12.4"}],
    ids=["parallel", "serial", "reloadable", "quantised"],
)
def test_no_sample_is_lost_or_repeated(exported, rng, options):
    first = random_network(rng, INPUTS, 4, "one against one", input_bits=6)
    design, core = exported(first, **options)
    kinds = ["plain", "hold", "reset"] + ["malformed"] * core.serial + ["reload"] * core.reloadable

    async def scenario(bench):
        driver, network, rng, seen = CascadeDriver(bench, core), first, bench.rng, set()
        while bench.cycle < CYCLES:
            seen.add(kind := str(rng.choice(kinds)))
            bench.stall(*rng.choice([0, 0.1, 0.5, 0.9], 2))
            fields = random_integers(core.field_bits, (int(rng.integers(1, 800)), INPUTS), rng)
            classes = network.classify(core.inputs(fields))
            if kind == "malformed":
                lengths = np.where(rng.random(len(fields)) < 0.2, rng.integers(1, 12, len(fields)), INPUTS)
                bench.send([np.resize(row, length) for row, length in zip(fields, lengths, strict=True)])
                classes = classes[lengths == INPUTS]
            else:
                driver.send(fields)

            if kind == "hold":
                bench.hold_output(int(rng.integers(500)))
            elif kind == "reset":
                await bench.tick(int(rng.integers(1, len(fields) * core.beats + 1)))
                await bench.reset()
                if len(early := bench.take()):
                    check(early, classes[: len(early)])
                continue
            elif kind == "reload":
                # Each sample gets the old answer or the new one, and the change comes once.
                old, network = classes, replace(first, weights=rng.integers(-32, 32, first.weights.shape))
                await driver.load(network)
                classes, got = network.classify(core.inputs(fields)), (await bench.receive(len(old))).words
                change = np.flatnonzero(got != classes).max(initial=-1) + 1
                check(got, np.append(old[:change], classes[change:]))
                continue
            if len(classes):
                await bench.expect(classes)
            await bench.drain()
        await bench.tick(100)
        return sorted(seen)

    cover("cascade_soak", event=(simulate(design, scenario, netlist=True), kinds))
