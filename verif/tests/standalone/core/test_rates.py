"""What the stand-alone system makes of CLOCK_HZ, SPI_HZ and BAUD."""

import numpy as np
import pytest

from perceptrix.mlp.limits import core_limits
from perceptrix_verif import Design, simulate

SMALLEST = core_limits((1, 1))


def system(clock):
    return Design("px_standalone", {"CLOCK_HZ": clock, "BAUD": 1_000_000, "SPI_HZ": 2_000_000, **SMALLEST})


@pytest.mark.parametrize("clock", [9_804_000, 10_204_000])
def test_sck_is_never_too_fast_and_a_bit_has_the_nearest_length(clock):
    async def scenario(bench):
        bench["training_miso"] = 1
        sck, tx = [], []
        bench.watch(["training_sck"], lambda: sck.append(bench.cycle))
        bench.watch(["uart_tx"], lambda: tx.append(bench.cycle))
        await bench.until(lambda: len(tx) > 4, every=50)  # Of the message that the EEPROM is blank
        return np.diff(sck).min(), np.diff(tx).min()

    assert simulate(system(clock), scenario) == (3, 10)


@pytest.mark.parametrize("clock", [9_803_000, 10_205_000])
def test_a_baud_rate_more_than_two_percent_off_is_refused(clock):
    async def scenario(bench):
        await bench.tick()

    with pytest.raises(AssertionError, match="within 2% of BAUD"):
        simulate(system(clock), scenario)
