"""The core's register port."""

import cocotb
import numpy as np

from perceptrix.mlp import settings
from perceptrix.mlp.network import random_network
from perceptrix.mlp.registers import CORE_ID, CORE_VERSION, Control, Flag, Register, Status
from perceptrix_verif import Response
from perceptrix_verif.mlp.stimulus import busy_network, random_samples

REFUSED = Response.SLVERR
MODE_AT_POWER_UP = dict.fromkeys(["hidden_activation", "output_activation", "loss", "classifier"], 0)


def test_a_new_core_names_itself_and_holds_its_largest_network(on_core):
    async def scenario(core, bench):
        names = [register for register in Register if register < Register.MODE]
        assert [await bench.read(register) for register in names] == [
            *(CORE_ID, CORE_VERSION, 3, 4, 6, 2, 5, 1000),
            *(0, 0, 0, 0, 0, 0, 0, 0),
        ]
        network = await core.read_network()
        assert network.sizes == (4, 6, 6, 5)
        assert not settings.weight_words(network).any()
        assert settings.scaling_words(network).view(np.float32).tolist() == [1, 0] * (4 + 5 + 5)

    on_core(scenario, lanes=3, largest=(4, 6, 6, 5), MAX_SAMPLES_PER_ITERATION=1000)


def test_every_address_allows_just_what_the_map_says(on_core):
    access = {register: register.access for register in Register}
    access |= {Register.HIDDEN_SIZE + 4 * layer: "rw" for layer in range(3)}
    access |= {at + 4: "r" for at in (Register.WEIGHT, Register.SCALING, Register.HIDDEN_SIZE + 8)}

    async def scenario(core, bench):
        for address in range(0, 256, 4):
            allowed = access.get(address, "")
            await bench.read(address, expect=Response.OKAY if "r" in allowed else REFUSED)
            await bench.write(address, 1, expect=Response.OKAY if "w" in allowed else REFUSED)

    on_core(scenario)


def test_a_value_past_the_limits_is_refused_and_changes_nothing(on_core):
    limits = {
        Register.INPUTS: (1, 5),
        Register.OUTPUTS: (1, 5),
        Register.HIDDEN_LAYERS: (0, 3),
        Register.HIDDEN_SIZE: (1, 7),
        Register.HIDDEN_SIZE + 8: (1, 7),
        Register.SAMPLES_PER_ITERATION: (0, 2**31 - 1),
        Register.POSITION: (0, 2**31 - 1),
    }
    cases = [(at, [high, low], [low - 1, high + 1, 2**31 + 2]) for at, (low, high) in limits.items()]
    cases.append((Register.RULE, [0x1FFFF, 0x7F82], [0x20000, 2**31]))
    cases.append((Register.MODE, [0x344, 0x123], [0x005, 0x050, 0x008, 0x080, 0x400, 2**31]))

    async def scenario(core, bench):
        for address, good, bad in cases:
            for value in good:
                await bench.write(address, value)
                assert await bench.read(address) == value
            assert not await core.flags()
            for value in bad:
                await bench.write(address, value % 2**32, expect=REFUSED)
            assert await bench.read(address) == good[-1]
            assert await core.flags() == Flag.REFUSED

    on_core(scenario)


def test_a_core_without_decay_learns_at_a_fixed_rate(on_core):
    async def scenario(core, bench):
        await core.load(busy_network((2, 2), bench.rng))
        for at in (Register.DECAY, Register.ITERATION, Register.SAMPLES_PER_ITERATION, Register.POSITION):
            await bench.write(at, 1, expect=REFUSED)
        await core.run(*random_samples((2, 2), 3, bench.rng))
        await core.check_network()

    on_core(scenario, lanes=1, largest=(2, 2), MAX_SAMPLES_PER_ITERATION=0)


def test_a_core_with_room_for_one_sample_an_iteration_has_decay(on_core):
    async def scenario(core, bench):
        await core.load(busy_network((1, 1), bench.rng, samples_per_iteration=1, decay=0.5, iteration=1))
        await bench.write(Register.SAMPLES_PER_ITERATION, 2, expect=REFUSED)
        await core.run(*random_samples((1, 1), 1, bench.rng))
        await core.check_network()

    on_core(scenario, lanes=1, largest=(1, 1), MAX_SAMPLES_PER_ITERATION=1)


def test_the_cursors_stop_at_the_end_and_rewind(on_core):
    async def scenario(core, bench):
        network = busy_network((2, 3, 2), bench.rng)
        await core.load(network)
        sequences = {
            Register.WEIGHT: settings.weight_words(network),
            Register.SCALING: settings.scaling_words(network),
        }
        for register in sequences:
            await bench.write(register, 0, expect=REFUSED)
            await bench.read(register, expect=REFUSED)
        await core.check_network()

        for address, value in [*settings.size_words(network.sizes).items(), (None, None)]:
            await (bench.reset() if address is None else bench.write(address, value))
            for register, words in sequences.items():
                assert (await bench.read_many(register, 3)).tolist() == words[:3].tolist()

        # Other settings, and samples, leave them where they are.
        await bench.write(Register.DECAY, 0)
        await core.run(random_samples(network.sizes, 1, bench.rng)[0])
        for register, words in sequences.items():
            assert await bench.read(register) == words[3]

    on_core(scenario)


def test_an_access_waits_for_the_update_and_goes_before_the_next_sample(on_core, netlist):
    async def scenario(core, bench):
        await core.load(random_network((2, 3, 1), bench.rng))
        await bench.write(Register.REWIND, 0)
        inputs, targets = random_samples((2, 3, 1), 2, bench.rng)
        core.send(inputs, targets)
        await bench.tick(2)
        assert await bench.read(Register.STATUS) == Status.BUSY
        weight = await bench.read(Register.WEIGHT)
        await core.expect(inputs[:1], targets[:1])
        assert weight == settings.weight_words(core.network)[0]
        await core.expect(inputs[1:], targets[1:])
        await core.check_network()

    on_core(scenario, netlist=netlist)


def test_a_held_access_comes_after_the_very_last_step_of_the_update(on_core):
    async def scenario(core, bench):
        await core.load(random_network((1, 1), bench.rng))
        for writing in (False, True):
            await bench.write(Register.REWIND, 0)
            await bench.read(Register.WEIGHT)  # The bias is next, and is the last to be updated.
            sample = random_samples((1, 1), 1, bench.rng)
            core.send(*sample)
            await bench.drain()
            word = await (bench.write(Register.WEIGHT, 0) if writing else bench.read(Register.WEIGHT))
            await core.expect(*sample)
            if writing:
                core.network.layers[0][0, 1] = 0
            else:
                assert word == settings.weight_words(core.network)[1]
        await core.check_network()
        assert await bench.read(Register.LEARNED) == 2

    on_core(scenario)


def test_an_access_is_refused_while_a_packet_hangs_half_sent(on_core):
    async def scenario(core, bench):
        await core.load(random_network((2, 1), bench.rng))
        await bench.write(Register.REWIND, 0)
        bench.send([np.float32([0.5])], last=0)
        await bench.drain()
        for register in Register:
            if "guarded" in register.access:
                await bench.write(register, 1, expect=REFUSED)
            else:
                await bench.read(register)
        assert await bench.read(Register.STATUS) == Status.BUSY
        bench.send([np.float32([0.25])])
        await core.expect([[0.5, 0.25]])
        assert await bench.read(Register.WEIGHT) == settings.weight_words(core.network)[0]
        await core.check_network()

    on_core(scenario)


def test_a_slow_packet_holds_an_access_and_an_endless_one_does_not(on_core):
    async def scenario(core, bench):
        await core.load(random_network((5, 1), bench.rng))
        inputs, _ = random_samples((5, 1), 1, bench.rng)
        bench.stall(source=0.9)
        core.send(inputs)
        await bench.until(lambda: bench.unsent < 5)
        await bench.write(Register.DECAY, 0)
        await core.expect(inputs)

        bench.stall()
        bench.send(np.zeros(1000, np.float32), last=0)
        await bench.tick(3)
        start = bench.cycle
        await bench.write(Register.DECAY, 0, expect=REFUSED)
        assert 255 < bench.cycle - start < 270

    on_core(scenario)


def test_pause_holds_samples_back_and_flags_clear_one_by_one(on_core):
    async def scenario(core, bench):
        await core.load(random_network((2, 1), bench.rng))
        await bench.write(Register.CONTROL, Control.PAUSE)
        bench.send([np.float32([1]), np.float32([1, 2, 3])])
        core.send([[1, 2]])
        await bench.tick(30)
        assert (bench.unsent, await bench.read(Register.CONTROL)) == (6, Control.PAUSE)
        await bench.write(Register.CONTROL, 0)
        await core.expect([[1, 2]])
        await bench.write(Register.FLAGS, Flag.EARLY_LAST)
        assert await bench.read(Register.FLAGS) == Flag.LATE_LAST

    on_core(scenario)


def test_a_write_of_part_of_a_word_raises_the_flag(on_core):
    async def scenario(core, bench):
        write = cocotb.start_soon(bench.axil.write(Register.INPUTS, b"\x01"))
        await bench.until(write.done)
        assert await core.flags() == Flag.REFUSED
        assert await bench.read(Register.INPUTS) == 5

    on_core(scenario)


def test_a_64_bit_bus_may_read_both_words_of_any_pair(on_core):
    async def scenario(core, bench):
        network = busy_network((2, 3, 2), bench.rng)
        await core.load(network)
        await bench.write(Register.REWIND, 0)
        paired = (Register.PAIRED_WEIGHT, Register.PAIRED_SCALING)
        for register in sorted({*Register, Register.HIDDEN_SIZE + 8} - {*paired}):
            await bench.read(register ^ 4)
        assert not await core.flags()

        # Nothing has advanced, and each cursor is behind both of its offsets.
        words = settings.weight_words(network), settings.scaling_words(network)
        for own, old, expected in zip((Register.WEIGHT, Register.SCALING), paired, words, strict=True):
            assert [await bench.read(at) for at in (own, old, own)] == expected[:3].tolist()
        assert paired == (0x68, 0x6C)

    on_core(scenario)


def test_a_core_without_learning_takes_new_weights_and_drops_training_samples(on_core, netlist):
    async def scenario(core, bench):
        for sizes in [(3, 3, 2)] * 2:
            await core.load(busy_network(sizes, bench.rng, **MODE_AT_POWER_UP))
            inputs, targets = random_samples(sizes, 2, bench.rng)
            core.send(inputs, targets)
            await core.run(inputs)
            assert await core.flags() == Flag.LATE_LAST
        for register in Register.LEARNING_RATE, Register.INPUTS, Register.HIDDEN_SIZE, Register.MODE:
            await bench.write(register, 1, expect=REFUSED)
        assert await bench.read(Register.STATUS) == Status.ANSWERS_ONLY
        assert await core.counters() == [4, 0, 0]

    on_core(scenario, lanes=2, largest=(3, 3, 2), LEARNING=False, netlist=netlist)
