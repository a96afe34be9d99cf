"""The Python driver of an MLP core, and its scoreboard: a golden model that follows what the core is sent."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from perceptrix.mlp import settings
from perceptrix.mlp.limits import core_limits
from perceptrix.mlp.network import MlpNetwork
from perceptrix.mlp.registers import Flag, Register, Status
from perceptrix.toolchain.design import Design
from perceptrix_verif.bench import Bench
from perceptrix_verif.packets import Packets
from perceptrix_verif.scoreboard import Score, compare


def core_design(*networks: Sequence[int], lanes: int, **generics: int) -> Design:
    """The smallest px_mlp_core that holds each of these networks, which are given by their sizes."""
    return Design("px_mlp_core", {"LANES": lanes, **core_limits(*networks), **generics})


class MlpDriver:
    """Loads, feeds and reads a core through its buses."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench

    def allow_time_for(self, network: MlpNetwork) -> None:
        """Keep the bench from taking a large network's sample for a hang."""
        longest = 4 * settings.weight_count(network.sizes) + 200 * sum(network.sizes[1:])
        self.bench.patience = max(self.bench.patience, 2 * longest)

    async def load(self, network: MlpNetwork) -> None:
        self.allow_time_for(network)
        words = settings.setting_words(network)
        if await self.bench.read(Register.STATUS) & Status.ANSWERS_ONLY:
            words = {Register.MODE: words[Register.MODE]}
        for address, word in (settings.size_words(network.sizes) | words).items():
            await self.bench.write(address, word)
        await self.bench.write(Register.WEIGHT, settings.weight_words(network))
        await self.bench.write(Register.SCALING, settings.scaling_words(network))

    async def sizes(self) -> list[int]:
        read = self.bench.read
        layers = range(await read(Register.HIDDEN_LAYERS))
        hidden = [await read(Register.HIDDEN_SIZE + 4 * layer) for layer in layers]
        return [await read(Register.INPUTS), *hidden, await read(Register.OUTPUTS)]

    async def read_network(self) -> MlpNetwork:
        """All that the core holds, once the sample in progress is done."""
        sizes = await self.sizes()
        words = {register: await self.bench.read(register) for register in settings.SETTING_REGISTERS}
        await self.bench.write(Register.REWIND, 0)
        weights = await self.bench.read_many(Register.WEIGHT, settings.weight_count(sizes))
        scalings = await self.bench.read_many(Register.SCALING, settings.scaling_count(sizes))
        return settings.network_from_words(sizes, words, weights, scalings)

    def send(self, inputs: ArrayLike, targets: ArrayLike | None = None, learn: ArrayLike = True) -> None:
        """Queue samples. With `targets`, the core learns from those where `learn` is set."""
        rows = np.asarray(inputs, np.float32)
        learning = np.broadcast_to(np.logical_and(learn, targets is not None), len(rows))
        columns = rows.shape[1]
        if targets is not None:
            rows = np.hstack([rows, np.asarray(targets, np.float32)])
        lengths = columns + learning * (rows.shape[1] - columns)
        beat = np.arange(rows.shape[1])
        sent = beat < lengths[:, None]
        ends = beat == lengths[:, None] - 1
        self.bench.send(rows[sent], user=np.repeat(learning, lengths), last=ends[sent])

    async def flags(self) -> Flag:
        """The sticky flags, once the core is idle. Clears them."""
        await self.finish()
        raised = await self.bench.read(Register.FLAGS)
        await self.bench.write(Register.FLAGS, raised)
        return Flag(raised)

    async def counters(self) -> list[int]:
        """The samples answered, learned and rejected since reset."""
        return [await self.bench.read(at) for at in (Register.ANSWERED, Register.LEARNED, Register.REJECTED)]

    async def finish(self) -> None:
        """Wait for the sample in progress, and its update."""
        await self.bench.poll(Register.STATUS, Status.BUSY, "the core to be idle", set=False)


class CheckedMlp(MlpDriver):
    """A driver that compares every result with the golden model. `network` is what the core should hold."""

    network: MlpNetwork

    async def load(self, network: MlpNetwork) -> None:
        await super().load(network)
        self.network = network.copy()

    async def run(
        self, inputs: ArrayLike, targets: ArrayLike | None = None, learn: ArrayLike = True
    ) -> Packets:
        """Send samples, and fail unless each result is right."""
        self.send(inputs, targets, learn)
        return await self.expect(inputs, targets, learn)

    async def expect(
        self, inputs: ArrayLike, targets: ArrayLike | None = None, learn: ArrayLike = True
    ) -> Packets:
        """Receive the results of samples that have been sent."""
        return await self.bench.expect(settings.result_packets(self.network, inputs, targets, learn))

    async def check_network(self) -> None:
        """Fail unless every weight, scaling and setting is the golden model's."""
        compare_networks(await self.read_network(), self.network).check()


def compare_networks(actual: MlpNetwork, expected: MlpNetwork) -> Score:
    """Compare each weight, scaling and setting, and name the first that differs."""
    if actual.sizes != expected.sizes:
        return Score(1, 1, f"the layer sizes: expected {expected.sizes}, got {actual.sizes}")
    scores = [
        compare(got, wanted, f"layer {number}, neuron")
        for number, (got, wanted) in enumerate(zip(actual.layers, expected.layers, strict=True))
    ]
    for part in ("input", "target", "output"):
        name = f"{part}_scaling"
        scores.append(compare(getattr(actual, name), getattr(expected, name), f"the scaling of {part}"))
    got_words = settings.setting_words(actual)
    for register, word in settings.setting_words(expected).items():
        difference = f"{register.name}: expected 0x{word:08X}, got 0x{got_words[register]:08X}"
        scores.append(Score(1, 0) if got_words[register] == word else Score(1, 1, difference))
    first = next((score.first for score in scores if score.mismatches), None)
    return Score(sum(s.samples for s in scores), sum(s.mismatches for s in scores), first)
