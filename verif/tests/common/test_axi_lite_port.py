import itertools

import cocotb

from perceptrix_verif import Design, Response, simulate

PORT = Design("px_axi_lite_port", {"ADDRESS_WIDTH": 6})
REFUSED = 0x3C


class Core:
    """Sixteen registers that answer after a random wait. The last one refuses."""

    def __init__(self, bench):
        self.bench = bench
        self.registers = [0] * 16
        self.served = []
        bench["done"] = bench["refused"] = bench["read_data"] = 0
        cocotb.start_soon(self.serve())

    def request(self):
        writing = self.bench["write"]
        return self.bench["request"], writing, self.bench["address"], writing and self.bench["write_data"]

    async def serve(self):
        bench = self.bench
        while True:
            await bench.dut.clk.falling_edge
            if not bench["request"]:
                continue
            request = _, writing, address, data = self.request()
            for _ in range(bench.rng.integers(4)):
                await bench.dut.clk.falling_edge
                assert self.request() == request
            refused = int(4 * address == REFUSED)
            bench["done"], bench["refused"], bench["read_data"] = 1, refused, self.registers[address]
            if writing and not refused:
                self.registers[address] = data
            self.served.append("rw"[writing])
            await bench.dut.clk.falling_edge
            bench["done"], bench["refused"], bench["read_data"] = 0, 1 - refused, 0xBAD
            assert not bench["request"]


def test_words_come_back_whatever_the_channels_pauses(rng):
    words = rng.integers(0, 1 << 32, 15).tolist()

    async def scenario(bench):
        core = Core(bench)
        writer, reader = bench.axil.write_if, bench.axil.read_if
        for channel in (
            writer.aw_channel,
            writer.w_channel,
            writer.b_channel,
            reader.ar_channel,
            reader.r_channel,
        ):
            channel.set_pause_generator(itertools.cycle(bench.rng.random(37) < 0.6))
        for index, word in enumerate(words):
            await bench.write(4 * index, word)
        assert [await bench.read(4 * index) for index in range(len(words))] == words
        assert core.served == ["w"] * 15 + ["r"] * 15

    simulate(PORT, scenario)


def test_refusals_and_partial_writes_get_slverr():
    async def scenario(bench):
        core = Core(bench)
        await bench.write(REFUSED, 1, expect=Response.SLVERR)
        await bench.read(REFUSED, expect=Response.SLVERR)
        await bench.write(4, 0x11223344)
        for address, data in [(4, b"abc"), (5, b"abc"), (6, b"a")]:
            write = cocotb.start_soon(bench.axil.write(address, data))
            await bench.until(write.done)
            assert write.result().resp == Response.SLVERR
        assert await bench.read(4) == 0x11223344
        assert "".join(core.served) == "wrwr"

    simulate(PORT, scenario)


def test_waiting_reads_and_writes_take_turns():
    async def scenario(bench):
        core = Core(bench)
        accesses = [cocotb.start_soon(bench.axil.write(0, b"word")) for _ in range(8)]
        accesses += [cocotb.start_soon(bench.axil.read(8, 4)) for _ in range(8)]
        await bench.until(lambda: all(access.done() for access in accesses))
        assert "".join(core.served) in ("wr" * 8, "rw" * 8)

    simulate(PORT, scenario)


def test_reset_forgets_a_request_at_any_stage():
    async def scenario(bench):
        for kind, cycles in itertools.product((["aw", "w"], ["ar"]), (1, 2, 4)):
            bench["s_axil_wstrb"], bench["done"], bench["refused"], bench["read_data"] = 15, 0, 0, 0
            for channel in kind:
                bench[f"s_axil_{channel}valid"] = 1
            for cycle in range(cycles):
                bench["done"] = int(cycle == 2)
                await bench.tick()
                assert bench["request"] == (cycle < 2)
            await bench.reset()
            for channel in kind:
                bench[f"s_axil_{channel}valid"] = 0
            for pin in ["request", "s_axil_awready", "s_axil_arready", "s_axil_bvalid", "s_axil_rvalid"]:
                assert not bench[pin], pin

    simulate(PORT, scenario)
