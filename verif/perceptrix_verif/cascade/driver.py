"""Drives an exported cascade: its samples, its registers, and on GHDL the sums inside it."""

from typing import Any

import numpy as np

from perceptrix.cascade.network import CascadeNetwork, Integers
from perceptrix.cascade.registers import Register, Status
from perceptrix.cascade.streams import CascadeCore
from perceptrix_verif.bench import Bench, ProtocolError
from perceptrix_verif.stream import packets_of

_WORD = (1 << 32) - 1


class CascadeDriver:
    def __init__(self, bench: Bench, core: CascadeCore) -> None:
        self.bench, self.core = bench, core

    def send(self, fields: Integers) -> None:
        """Queue one sample for each row."""
        self.bench.send(packets_of(self.core, fields))

    async def expect(self, fields: Integers, network: CascadeNetwork | None = None) -> None:
        """Send samples, and fail unless they get the classes of the exported network, or of another."""
        self.send(fields)
        await self.bench.expect(
            (network or self.core.network).classify(self.core.inputs(fields)), {"inputs": fields}
        )

    async def pause(self) -> None:
        """Wait until the weights can be reached."""
        await self.bench.write(Register.PAUSE, 1)
        await self.bench.poll(Register.STATUS, Status.PAUSED, "the core to pause")

    async def resume(self) -> None:
        await self.bench.write(Register.PAUSE, 0)

    async def write_neuron(self, neuron: int, weights: Integers, bias: int) -> None:
        await self.bench.write(Register.NEURON, neuron)
        await self._write(Register.BIAS, int(bias), self.core.bias_bits)
        for position, weight in enumerate(weights.tolist()):
            await self.bench.write(Register.INPUT, position)
            await self._write(Register.WEIGHT, weight, self.core.weight_bits)

    async def read_neuron(self, neuron: int) -> list[int]:
        """The weights, and then the bias."""
        await self.bench.write(Register.NEURON, neuron)
        values = []
        for position in range(self.core.network.n_inputs):
            await self.bench.write(Register.INPUT, position)
            values.append(await self._read(Register.WEIGHT, self.core.weight_bits))
        return [*values, await self._read(Register.BIAS, self.core.bias_bits)]

    async def load(self, network: CascadeNetwork) -> None:
        """Replace every weight and bias, between two samples."""
        await self.pause()
        for neuron in range(network.n_neurons):
            await self.write_neuron(neuron, network.weights[neuron], network.biases[neuron])
        await self.resume()

    async def _write(self, register: Register, value: int, bits: int) -> None:
        if bits > 32:
            await self.bench.write(Register.HIGH, value >> 32 & _WORD)
        await self.bench.write(register, value & _WORD)

    async def _read(self, register: Register, bits: int) -> int:
        low = await self.bench.read(register)
        return (
            _signed(await self.bench.read(Register.HIGH) << 32 | low, 64) if bits > 32 else _signed(low, 32)
        )


class SumProbe:
    """Records every neuron's sum for each sample, from inside a core on GHDL.

    The class alone can hide a wrong weight: other neurons may outvote its neuron, or no input may reach
    its boundary. In the sums nothing is hidden.
    """

    def __init__(self, bench: Any, neurons: int) -> None:
        import cocotb

        self.neurons = neurons
        self._rows: list[str] = []
        try:
            result = bench.dut.core.result
            cocotb.start_soon(self._watch(bench.dut.clk, result.sums_valid, result.sums))
        except AttributeError:
            raise ProtocolError(
                "the top has no cascade core labelled `core`, so its sums cannot be checked"
            ) from None

    def take(self) -> np.ndarray:
        """The sums since the last call, as (samples, neurons)."""
        rows, self._rows = self._rows, []
        sums = np.zeros((len(rows), self.neurons), np.int64)
        for sample, bits in enumerate(rows):
            if bits.strip("01"):
                raise ProtocolError(f"the sums of sample {sample} are {bits}, which is not all 0 and 1")
            width = len(bits) // self.neurons
            values = [_signed(int(bits[at : at + width], 2), width) for at in range(0, len(bits), width)]
            sums[sample] = [_signed(value % (1 << 64), 64) for value in reversed(values)]
        return sums

    async def _watch(self, clock: Any, valid: Any, sums: Any) -> None:
        while True:
            await clock.rising_edge
            if str(valid.value) == "1":
                self._rows.append(str(sums.value))


def _signed(value: int, bits: int) -> int:
    return value - (value >> (bits - 1) << bits)
