from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from perceptrix import CascadeClassifier, OnlineMLPClassifier, OnlineMLPRegressor
from perceptrix.dataset import read_dataset
from perceptrix.errors import InputError
from perceptrix.model import Model
from perceptrix.problems import parity
from perceptrix.training import train


@pytest.fixture
def dataset(tmp_path):
    def dataset(inputs, targets, **options):
        rows = [",".join(map(str, [*row, target])) for row, target in zip(inputs, targets, strict=True)]
        (tmp_path / "table.csv").write_text("\n".join(rows))
        return read_dataset(tmp_path / "table.csv", **options)

    return dataset


@pytest.fixture
def rng():
    """Accuracies are statistics, so these tests keep one seed."""
    return np.random.default_rng(0)


class Spy(OnlineMLPClassifier):
    seen: ClassVar[list] = []

    def fit(self, X, y, progress):
        self.seen.append(np.array(X))
        return super().fit(X, y, progress)


def test_the_model_sees_every_row_and_each_held_out_fit_fills_gaps_from_its_own(dataset, rng):
    values = rng.permutation(40) + 0.5
    rows = [[value, row + 0.5] for row, value in enumerate(values)] + [["?", 100 + n] for n in range(10)]
    Spy.seen.clear()
    model = train(dataset(rows, ["a", "b"] * 25), Spy(max_iter=1, learning_rate=0.1, random_state=0))
    whole, *parts = Spy.seen
    assert (len(whole), len(parts), model.training.held_out.rows) == (50, 5, 50)
    fills = set()
    for part in parts:
        gaps = part[:, 1] >= 100
        fills |= {*part[gaps, 0]}
        assert (part[gaps, 0] == np.percentile(part[~gaps, 0], 50, method="lower")).all()
    assert len(fills) > 1


def test_copies_of_a_row_do_not_raise_the_held_out_accuracy(dataset, rng):
    inputs, coins = rng.normal(size=(100, 6)).round(2), rng.integers(2, size=100)
    training = train(dataset(np.tile(inputs, (4, 1)), np.tile(coins, 4)), CascadeClassifier("cpa")).training
    assert training.score == 1
    assert training.held_out.score < 0.8


def test_a_row_number_does_not_give_a_sorted_class_away(dataset, rng):
    rows = [[number, *noise] for number, noise in enumerate(rng.normal(size=(120, 2)).round(2), 1)]
    held_out = train(dataset(rows, np.repeat([1, 2, 3], 40)), CascadeClassifier()).training.held_out
    assert max(held_out.score, held_out.baseline_score) < 0.5


def test_a_truth_table_is_learned_whole(dataset):
    training = train(dataset(*parity(3)), CascadeClassifier()).training
    assert (training.score, training.held_out, training.recalls) == (1, None, [1, 1])
    assert "truth table" in training.no_held_out


def test_contradictory_rows_are_named_by_their_lines(dataset):
    with pytest.raises(InputError, match="lines 1 and 4 have the same inputs but different classes"):
        train(dataset([[0.5], [1.5], [2.5], [0.5]], ["a", "", "a", "b"]), CascadeClassifier("cpa"))


@pytest.mark.parametrize(
    "estimator",
    [CascadeClassifier(), OnlineMLPClassifier(max_iter=30, learning_rate=0.1, random_state=0)],
    ids=str,
)
def test_a_rare_class_is_found_and_a_lone_row_is_kept(dataset, rng, estimator):
    inputs = rng.normal(size=(601, 2)) + np.repeat([[0, 0], [9, 0], [0, 9]], [594, 6, 1], axis=0)
    model = train(dataset(inputs.round(2), np.repeat(["fine", "leak", "once"], [594, 6, 1])), estimator)
    assert model.labels == ("fine", "leak", "once")
    fine, leak, once = model.training.recalls
    assert (fine > 0.99, leak > 0.8, once) == (True, True, None)


def test_a_regression_target_far_from_zero_keeps_its_digits(dataset, rng):
    x = rng.uniform(size=(100, 1)).round(3)
    table = dataset(x, 1e9 + 4 * x[:, 0], regression=True)
    model = train(table, OnlineMLPRegressor(random_state=0))
    assert model.predict([[0.25], [0.75]]) == pytest.approx([1e9 + 1, 1e9 + 3], abs=0.1)
    assert model.training.held_out.score < 1  # Binary32 has steps of 64 there.
    with pytest.raises(InputError, match="a classifier not"):
        train(table, CascadeClassifier())


def test_an_interrupted_search_is_delivered_and_says_so(dataset, rng):
    class Interrupted(CascadeClassifier):
        def fit(self, X, y, progress):
            super().fit(X, y, progress).interrupted_ = True
            return self

    training = train(dataset(rng.normal(size=(20, 2)), [0, 1] * 10), Interrupted("cpa")).training
    assert (training.score, training.held_out) == (1, None)
    assert "interrupted" in training.no_held_out


@pytest.mark.regress
def test_the_mlp_reaches_94_percent_on_iris_over_ten_seeds(dataset):
    iris = dataset(*load_iris(return_X_y=True))
    scores = [
        train(iris, OnlineMLPClassifier(random_state=seed)).training.held_out.score for seed in range(10)
    ]
    assert np.mean(scores) >= 0.94


@pytest.mark.parametrize("estimator", [CascadeClassifier(), OnlineMLPClassifier(random_state=0)], ids=str)
def test_a_fitted_estimator_becomes_a_model_with_its_names_and_answers(estimator):
    iris = load_iris()
    frame, species = pd.DataFrame(iris.data, columns=iris.feature_names), iris.target_names[iris.target]
    model = Model.from_estimator(estimator.fit(frame, species), frame)
    assert model.encoding.feature_names == iris.feature_names
    assert model.predict(frame.iloc[:, ::-1]).tolist() == estimator.predict(frame).tolist()
    with pytest.raises(InputError, match="needs 'petal width"):
        model.predict(frame.iloc[:, :3])


def test_predict_takes_raw_rows(dataset):
    rows = [[1e9 + row % 2, ["on", "off"][row // 2 % 2]] for row in range(20)]
    model = train(dataset(rows, ["a", "b", "b", "b"] * 5), OnlineMLPClassifier(random_state=0))
    assert model.predict([*rows[:3], [np.nan, "on"]]).tolist() == ["a", "b", "b", "a"]
