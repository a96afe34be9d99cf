"""Clocks a sample, with streaming: exactly the figures in the manual, and within the targets."""

import pytest

from perceptrix.mlp.network import Loss
from perceptrix_verif.mlp.timing import clocks_per_sample


@pytest.mark.parametrize(
    ("sizes", "lanes", "loss", "expected", "target"),
    [
        ((35, 10, 10), 10, Loss.CROSS_ENTROPY, (250, 453), 500),
        ((35, 10, 10), 10, Loss.SQUARED_ERROR, (250, 485), 500),
        ((35, 10, 10), 1, Loss.CROSS_ENTROPY, (754, 1533), 1600),
        ((35, 10, 10), 1, Loss.SQUARED_ERROR, (754, 1565), 1600),
    ],
)
def test_the_digits_network(sizes, lanes, loss, expected, target):
    assert clocks_per_sample(sizes, lanes, loss) == expected
    assert expected[1] <= target


def test_a_large_network_keeps_its_lanes_busy():
    _, training = clocks_per_sample((784, 98, 64, 10), 8)
    assert training == 25_680 <= 26_200
