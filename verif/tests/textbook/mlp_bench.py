"""The MLP core: first with the bench's own drivers, and then with cocotbext-axi's beside its scoreboard."""

import cocotb
import numpy as np
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiStreamBus, AxiStreamSink, AxiStreamSource

from perceptrix.mlp.registers import Register
from perceptrix.mlp.settings import result_packets
from perceptrix_verif import Bench
from perceptrix_verif.mlp.driver import MlpDriver, compare_networks
from perceptrix_verif.mlp.stimulus import busy_network, random_samples

SIZES = (3, 4, 2)


async def start(bench):
    """Reset the core and load a random network, which is then the golden model."""
    await bench.reset()
    core, golden = MlpDriver(bench), busy_network(SIZES, bench.rng)
    await core.load(golden)
    return core, golden


@cocotb.test()
@cocotb.parametrize(stalls=[0, 0.5])
async def it_answers_as_the_golden_model(dut, stalls):
    bench = Bench.attach(dut)
    core, golden = await start(bench)
    scoreboard = bench.scoreboard(lambda words: result_packets(golden, [words.view(np.float32)])[0])

    bench.stall(source=stalls, sink=stalls)
    core.send(random_samples(SIZES, 4, bench.rng)[0])

    await scoreboard.finish()
    assert scoreboard.matched == await bench.read(Register.ANSWERED) == 4


@cocotb.test()
async def it_learns_as_the_golden_model(dut):
    bench = Bench.attach(dut)
    core, golden = await start(bench)
    inputs, targets = random_samples(SIZES, 3, bench.rng)
    scoreboard = bench.scoreboard()

    scoreboard.expect(result_packets(golden, inputs, targets))  # This trains the golden model.
    core.send(inputs, targets)

    await scoreboard.finish()
    compare_networks(await core.read_network(), golden).check()


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def stock_drivers_can_feed_it(dut):
    bench = Bench.attach(dut, passive=["source", "sink"])
    source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), dut.clk, dut.rst, byte_size=32)
    sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), dut.clk, dut.rst, byte_size=32)
    _, golden = await start(bench)
    scoreboard = bench.scoreboard(lambda words: result_packets(golden, [words.view(np.float32)])[0])

    for sample in random_samples(SIZES, 2, bench.rng)[0]:
        await source.send(sample.view(np.uint32).tolist())
        assert len((await sink.recv()).tdata) == SIZES[-1] + golden.classifier
    await ClockCycles(dut.clk, 10)

    master = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), dut.clk, dut.rst)
    assert await master.read_dword(Register.ANSWERED) == scoreboard.matched == 2
