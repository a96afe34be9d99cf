"""The drivers, on a design whose faults can be switched on. Each scenario runs on both back ends."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from perceptrix_verif import Design, Hang, Mismatch, Pins, ProtocolError, Response, pack, simulate

WIDTH = 70
SPECIMEN = Design("specimen", {"WIDTH": WIDTH}, [Path(__file__).with_name("specimen.vhd")])
OVERWRITE, DEAF = 1, 2


async def traffic(bench):
    fields = bench.rng.integers(-64, 64, (40, 3, 10))
    inverted = bench.rng.integers(0, 2, 40)
    bench.stall(source=0.3, sink=0.5)
    bench.send(pack(fields, 7), user=inverted)
    await bench.write(0, [0, 0])
    await bench.read_many(0, 3)
    stalled = await bench.expect(pack(fields ^ -inverted[:, None, None], 7))

    bench.stall()
    bench.send([[1, 2, 3, 2**69]], last=[0, 1, 0, 1])
    bench.hold_output(50)
    start = bench.cycle
    held = await bench.expect([[1, 2], [3, 2**69]])
    assert held.beat_cycles.tolist() == [start + 50, start + 51, start + 52, start + 53]
    assert bench.accepted[-4] == start

    bench.send([[1], [2, 3, 4, 5, 6]])
    await bench.tick(4)
    await bench.reset()
    bench.send([[7]])
    await bench.expect([[1], [7]])
    await bench.write(0, 0)
    await bench.read(0)
    return np.append(stalled.beat_cycles, bench.cycle)


def test_streams_run_cycle_for_cycle_alike_on_both_back_ends():
    cycles = simulate(SPECIMEN, traffic)
    assert cycles[-1] > 2 * len(cycles)
    assert cycles.tolist() == simulate(SPECIMEN, traffic, netlist=True).tolist()


def test_registers_pins_and_pipelines(netlist):
    async def scenario(bench):
        bench.send([[8, 9]])
        await bench.write(0, np.float32([3.0, -1.5]))
        assert await bench.write(4, 7, expect=None) == Response.SLVERR
        assert (await bench.read_many(0, 2)).tolist() == [0xBFC00000] * 2
        await bench.read(4, expect=Response.SLVERR)
        assert len(bench.take()) == 1

        a = np.arange(-20, 20)
        await bench.expect_pipe({"a": a}, {"negated": -a}, latency=0)
        await bench.expect_pipe({"a": a}, {"delayed": a}, latency=1)

        changes = []
        bench.watch(["delayed"], lambda: changes.append((bench.cycle, bench["delayed"])))
        bench["A"] = -2
        await bench.settle()
        assert (bench["negated"], bench["delayed"]) == (2, 19)
        await bench.tick(5)
        assert changes == [(bench.cycle - 4, 0xFFE)]
        return bench.width("a"), bench.width("nothing")

    assert simulate(SPECIMEN, scenario, netlist=netlist) == (12, 0)


def test_each_fault_is_reported(netlist):
    async def scenario(bench):
        bench.patience = 30
        for address in 1, 256:
            with pytest.raises(ValueError, match="not the byte address"):
                await bench.read(address)
        with pytest.raises(ValueError, match="2 does not fit"):
            bench.send([1], user=2)
        with pytest.raises(ProtocolError, match="write to 0x4 was answered SLVERR"):
            await bench.write(4, 0)

        bench.send([[1], [2]])
        with pytest.raises(Mismatch, match=r"sample 1, at \d+ ns.*\n.*expected 3 .*\n.*actual   2"):
            await bench.expect([[1], [3]])
        with pytest.raises(Mismatch, match=r"delayed 1, .*\n.*\n.*\n  a  +6"):
            await bench.expect_pipe({"a": [5, 6]}, {"delayed": [5, 5]}, latency=1)

        await bench.write(0, DEAF)
        bench.send([[1]])
        with pytest.raises(Hang, match="1 beats unsent"):
            await bench.drain()
        with pytest.raises(Hang, match="register 0x80"):
            await bench.read(128)

        await bench.reset()
        await bench.write(0, OVERWRITE)
        bench.hold_output(10)
        bench.send([[1, 2]])
        await bench.tick(5)

    with pytest.raises(ProtocolError, match=r"(?s)m_axis changed or withdrew.*with seed 7"):
        simulate(SPECIMEN, scenario, netlist=netlist, seed=7)


def test_output_that_nothing_expected_fails(netlist):
    async def scenario(bench):
        bench.send([[1]])
        await bench.tick(3)

    with pytest.raises(ProtocolError, match="nothing expected"):
        simulate(SPECIMEN, scenario, netlist=netlist)


def test_a_misnamed_clock_is_named(netlist):
    with pytest.raises(KeyError, match="no port aclk"):
        simulate(replace(SPECIMEN, pins=Pins(clock="aclk")), traffic, netlist=netlist)
