import numpy as np
import pytest

from perceptrix.forest.fields import choose_fields
from perceptrix.forest.network import ALONE, ForestNetwork, bits_looked_at
from perceptrix.toolchain.families import Family


def small_forest(sizes, **more):
    random = np.random.default_rng(1)
    tables = sum(sizes)
    return ForestNetwork(
        Family.ECP5,
        n_inputs=3,
        input_bits=4,
        signed=True,
        sources=np.array([0, 2, *random.integers(3, size=7)]),
        thresholds=np.array([0, 3, *random.integers(-8, 7, size=7)]),
        partners=np.array([1, 0, *[ALONE] * 7]),
        selects=random.integers(9, size=(tables, 4)),
        entries=random.integers(2, size=(tables, 16), dtype=np.uint8),
        count_sizes=sizes,
        biases=-np.array(sizes) // 2,
        **more,
    )


def fires(network, neuron, row):
    own, threshold, partner = (
        row[network.sources[neuron]],
        network.thresholds[neuron],
        network.partners[neuron],
    )
    if partner == ALONE:
        return own > threshold
    return own // (threshold + 1) > row[partner] // (threshold + 1)


def walk(network, row):
    """Each table as the decision tree that it is."""
    scores, tables = [], iter(zip(network.selects, network.entries, strict=True))
    for size, score in zip(network.count_sizes, network.biases.tolist(), strict=True):
        for selects, leaves in (next(tables) for _ in range(size)):
            for neuron in selects:
                leaves = leaves[int(fires(network, neuron, row)) :: 2]
            score += leaves.item()
        scores.append(score)
    return scores


ROWS = np.random.default_rng(2).integers(-8, 8, size=(200, 3))


def test_the_class_is_the_first_of_the_largest_scores():
    network = small_forest((3, 0, 5, 4))
    scores = [walk(network, row) for row in ROWS]
    assert network.scores(ROWS).tolist() == scores
    assert network.classify(ROWS).tolist() == [row.index(max(row)) for row in scores]


def test_one_count_serves_two_classes_or_a_quantity():
    scores = np.array([walk(small_forest((6,)), row) for row in ROWS])
    assert (small_forest((6,)).classify(ROWS) == (scores[:, 0] > 0)).all()
    quantity = small_forest((6,), steps=np.array([0.5]), offsets=np.array([3.0]))
    assert (quantity.estimate(ROWS) == 3 + scores / 2).all()


@pytest.mark.parametrize("low", [0, -16])
def test_a_threshold_looks_at_the_bits_that_can_change_its_answer(low):
    values = np.arange(low, low + 32)
    for threshold, bits in zip(values[:-1], bits_looked_at(values[:-1], 5), strict=True):
        fired = values > threshold
        assert bits == sum((fired != fired[np.arange(32) ^ (1 << bit)]).any() for bit in range(5))


@pytest.mark.parametrize(
    ("ends", "bits", "signed"),
    [((0, 255), 8, False), ((0, 15), 4, False), ((-128, 127), 8, True), ((0, 0), 1, False)],
)
def test_integers_that_fit_go_in_unchanged(ends, bits, signed):
    features = np.array([ends, ends[::-1]], float)
    fields = choose_fields(features)
    assert (fields.bits, fields.signed) == (bits, signed)
    assert (fields(features) == features).all()


@pytest.mark.parametrize("sign", [1, -1])
def test_every_column_keeps_its_detail_and_only_awkward_ones_get_an_offset(sign):
    ramp = np.linspace(0, 1, 500)
    outlier = np.append(ramp[1:], 1e12)
    features = np.column_stack([sign * ramp, ramp * 1e-9, ramp * 1e300, 1.6e9 + ramp, outlier])
    fields = choose_fields(features)
    assert (np.frexp(fields.scales)[0] == 0.5).all()
    assert (fields.offsets != 0).tolist() == [False, False, False, True, True]
    assert all(len(set(column)) > 480 for column in fields(features).T)
