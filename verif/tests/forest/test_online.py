"""The learning rule, against the same rule in plain NumPy."""

from dataclasses import replace
from itertools import takewhile

import numpy as np
import pytest

from perceptrix.forest.online import UNLABELLED, aligned, replay
from perceptrix_verif.forest.networks import random_forest
from perceptrix_verif.forest.stimulus import random_rows


def one_row(network, row, label, stepped):
    """`stepped` lists the lessons so far: each one's label, and whether it took a step."""
    scores, counts = network.scores(row[None])[0], np.repeat(np.arange(network.n_counts), network.count_sizes)
    if network.n_counts == 1:
        scores, counts = np.array([0, scores[0]]), counts + 1
    rival = max((other for other in range(len(scores)) if other != label), key=scores.__getitem__)
    if label == UNLABELLED:
        return network
    in_run = sum(step for _, step in takewhile(lambda lesson: lesson[0] == label, reversed(stepped)))
    stepped.append(
        (label, scores[label] - scores[rival] <= network.margin and in_run < (network.run_limit or 1e9))
    )
    if not stepped[-1][1]:
        return network
    entries, selected = (
        network.entries.astype(int),
        (np.arange(network.n_tables), network.addresses(row[None])[0]),
    )
    entries[selected] += (counts == label).astype(int) - (counts == rival)
    return replace(network, entries=entries.clip(0, 15).astype(np.uint8))


@pytest.mark.parametrize("sizes", [[5], [3, 0, 4, 2]])
@pytest.mark.parametrize("run_limit", [0, 1, 3])
def test_each_row_is_answered_and_then_learned(rng, sizes, run_limit):
    network = start = replace(
        random_forest(1, "ecp5", sizes, entry_bits=4, neurons=6), margin=4, run_limit=run_limit
    )
    rows, labels = random_rows(network, 400, rng), rng.integers(-1, network.n_outputs, 400)
    labels[100:200], stepped = np.where(labels[100:200] < 0, UNLABELLED, 1), []
    first, halfway = replay(network, rows[:150], labels[:150])
    second, learned = replay(halfway, rows[150:], labels[150:])
    classes = np.concatenate([first, second])
    for row, label, answer in zip(rows, labels, classes, strict=True):
        assert answer == network.classify(row[None])
        network = one_row(network, row, label, stepped)
    assert (learned.entries == network.entries).all()
    assert (learned.entries != start.entries).any()


def test_it_learns_a_new_rule_from_one_label_in_ten(rng):
    network = replace(random_forest(2, "xilinx", [12, 12, 12], entry_bits=4, inputs=2), margin=12)
    rows = random_rows(network, 10_000, rng)
    truth = np.digitize(rows[:, 0], np.quantile(network.thresholds[network.sources == 0], [0.3, 0.7]))
    classes, _ = replay(network, rows, np.where(np.arange(len(rows)) % 10, UNLABELLED, truth))
    assert (network.classify(rows) == truth).mean() < 0.6
    assert (classes == truth)[-2000:].mean() > 0.85


def test_aligning_keeps_every_vote_and_saves_registers(rng):
    network = random_forest(3, "xilinx", [20, 20], entry_bits=4, inputs=30, neurons=80)
    rows, tidy = random_rows(network, 300, rng), aligned(network)
    assert (tidy.votes(rows) == network.votes(rows)).all()
    before, after = (len(np.unique(each.selects * 6 + np.arange(6))) for each in (network, tidy))
    assert after < 0.6 * before
