import joblib
import numpy as np
import pytest
from sklearn.datasets import (
    load_breast_cancer,
    load_digits,
    load_iris,
    make_blobs,
    make_friedman1,
    make_moons,
)
from sklearn.linear_model import LinearRegression
from sklearn.utils.estimator_checks import check_estimator

from perceptrix import MuxForestClassifier, MuxForestRegressor
from perceptrix.errors import BudgetError, InputError
from perceptrix.forest.area import estimated_luts
from perceptrix.forest.online import replay
from perceptrix.toolchain.families import Family

IRIS = load_iris(return_X_y=True)


@pytest.mark.regress
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [MuxForestClassifier(), MuxForestClassifier(learn_on_chip=True), MuxForestRegressor()],
    ids=repr,
)
def test_scikit_learn_accepts_it(estimator):
    results = check_estimator(estimator)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_it_follows_a_curved_boundary():
    features, labels = make_moons(1600, noise=0.15, random_state=0)
    forest = MuxForestClassifier(60, "xilinx").fit(features[:600], labels[:600])
    assert forest.score(features[600:], labels[600:]) > 0.97
    assert forest.network_.n_counts == 1


def test_it_estimates_a_quantity_better_than_a_line():
    features, values = make_friedman1(1600, 5, noise=0.3, random_state=0)
    values = 1e6 + 1000 * values
    forest = MuxForestRegressor(200, "xilinx").fit(features[:600], values[:600])
    line = LinearRegression().fit(features[:600], values[:600])
    ours, theirs = (np.std(model.predict(features[600:]) - values[600:]) for model in (forest, line))
    assert ours < 0.65 * theirs
    assert forest.validation_score_ == pytest.approx(ours, rel=0.3)
    assert forest.score(features[600:], values[600:]) > 0.9


@pytest.mark.parametrize("family", Family)
def test_the_least_budget_that_it_names_is_enough(family):
    with pytest.raises(BudgetError) as refusal:
        MuxForestClassifier(1, family).fit(*IRIS)
    least = refusal.value.least
    with pytest.raises(BudgetError):
        MuxForestClassifier(least - 1, family).fit(*IRIS)
    for budget in (least, least + 7):
        forest = MuxForestClassifier(budget, family).fit(*IRIS)
        assert forest.estimated_luts_ == estimated_luts(forest.network_, family) <= budget
        assert forest.network_.n_selects == (6 if family in ("xilinx", "intel") else 4)


def test_the_curve_shows_less_and_more_area():
    features, labels = load_digits(return_X_y=True)
    forest = MuxForestClassifier(240, "xilinx").fit(features[:500], labels[:500])
    luts, scores = zip(*forest.area_curve_, strict=True)
    assert luts[0] < 0.9 * 240 < forest.estimated_luts_ <= 240 < luts[-1]
    assert (forest.estimated_luts_, forest.validation_score_) in forest.area_curve_
    assert scores[0] < forest.validation_score_


def test_without_a_budget_an_easy_table_gets_a_small_forest():
    forest = MuxForestClassifier(family="xilinx").fit(*IRIS)
    assert forest.estimated_luts_ < 80
    assert forest.validation_score_ > 0.92


def test_a_seed_gives_one_forest_on_any_number_of_cores():
    def entries(seed):
        return MuxForestClassifier(80, random_state=seed).fit(*IRIS).network_.entries.tolist()

    with joblib.parallel_config(backend="sequential"):
        alone = entries(1)
    assert entries(1) == alone != entries(2)


def test_outliers_constant_columns_and_wild_scales_do_no_harm():
    features, labels = IRIS
    wild = np.column_stack([features * [1e-200, 1e200, -1, 1e-9] + [0, 0, 1e9, 0], np.full(150, 7.0)])
    wild[3, 2:4] = 1e300, -1e30
    assert MuxForestClassifier(100).fit(wild, labels).score(wild, labels) > 0.94


def test_with_nothing_to_go_by_it_gives_the_commonest_class_or_the_mean():
    features, labels = np.ones((30, 2)), np.array([0] * 8 + [1] * 5 + [2] * 17)
    assert set(MuxForestClassifier().fit(features, labels).predict(features)) == {2}
    assert MuxForestRegressor().fit(features, labels).predict(features) == pytest.approx(labels.mean())


def test_a_rare_class_is_not_ignored():
    generator = np.random.default_rng(0)
    labels = (np.arange(40_000) % 100 == 0).astype(int)
    features = generator.normal(size=(40_000, 2)) + 1.5 * labels[:, None]
    forest = MuxForestClassifier(40, "xilinx").fit(features[:4000], labels[:4000])
    answers, truth = forest.predict(features[4000:]), labels[4000:]
    assert answers[truth == 1].mean() > 0.25  # Unweighted, the best answer finds 13% of them.
    assert answers[truth == 0].mean() < 0.06


@pytest.mark.parametrize("parameters", [{"max_luts": 0}, {"max_luts": 99.5}, {"family": "virtex"}], ids=str)
def test_bad_parameters_are_refused(parameters):
    with pytest.raises(InputError, match=next(iter(parameters))):
        MuxForestRegressor(**parameters).fit(*IRIS)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_forest_that_learns_follows_a_drift_as_the_core_would(n_classes):
    features, labels = make_blobs(900, centers=np.eye(3)[:n_classes] * 5, random_state=0)
    forest = MuxForestClassifier(700, "xilinx", learn_on_chip=True).fit(features[:150], labels[:150])
    assert forest.estimated_luts_ <= 700
    assert forest.score(features[600:], labels[600:]) > 0.95

    drifted = (labels + 1) % n_classes
    _, expected = replay(forest.network_, forest.quantiser_(features[:600]), drifted[:600])
    forest.partial_fit(features[:250], drifted[:250]).partial_fit(features[250:600], drifted[250:600])
    assert np.array_equal(forest.network_.entries, expected.entries)
    assert forest.score(features[600:], drifted[600:]) > 0.9
    with pytest.raises(InputError, match="label 7"):
        forest.partial_fit(features[:1], [7])


def test_no_single_label_and_no_run_of_one_class_spoils_a_forest_that_learns():
    features, labels = load_breast_cancer(return_X_y=True)
    forest = MuxForestClassifier(600, "xilinx", learn_on_chip=True).fit(features[::2], labels[::2])
    known, unseen = forest.quantiser_(features[::2]), forest.quantiser_(features[1::2])

    def cost(rows, taught):
        networks = forest.network_, replay(forest.network_, rows, taught)[1]
        before, after = ((each.classify(unseen) == labels[1::2]).mean() for each in networks)
        return before - after

    assert max(cost(known[[row]], 1 - labels[::2][[row]]) for row in range(100)) <= 0.02
    assert max(cost(known[labels[::2] == label][:50], np.full(50, label)) for label in (0, 1)) <= 0.05


def test_a_run_of_one_class_does_not_swallow_the_classes_that_overlap_it():
    features, labels = make_blobs(1500, centers=np.eye(3) * 1.5, random_state=0)
    forest = MuxForestClassifier(700, "xilinx", learn_on_chip=True).fit(features[:500], labels[:500])
    before = forest.score(features[500:], labels[500:])
    for row in np.flatnonzero(labels[:500] == 0)[:150]:
        forest.partial_fit(features[[row]], [0])
    assert forest.score(features[500:], labels[500:]) > before - 0.05


def test_a_forest_that_learns_compares_inputs_and_so_outlasts_a_shared_gain():
    generator = np.random.default_rng(0)
    features = generator.uniform(10, 15, (1200, 2)) * generator.uniform(1, 4, (1200, 1))
    labels = features[:, 0] > features[:, 1]
    forest = MuxForestClassifier(300, "xilinx", learn_on_chip=True).fit(features[:400], labels[:400])
    assert forest.score(0.4 * features[400:], labels[400:]) > 0.9


def test_the_least_budget_is_enough_for_a_forest_that_learns():
    with pytest.raises(BudgetError) as refusal:
        MuxForestClassifier(1, learn_on_chip=True).fit(*IRIS)
    for budget in refusal.value.least + np.array([0, 20]):
        assert MuxForestClassifier(budget, learn_on_chip=True).fit(*IRIS).estimated_luts_ <= budget
    assert not hasattr(MuxForestClassifier(), "partial_fit")


def test_one_wild_quantity_does_not_spoil_the_rest():
    features = np.random.default_rng(0).random((200, 1))
    values = np.append(1e250, features[1:, 0])
    forest = MuxForestRegressor(100, "xilinx").fit(features, values)
    assert np.median(abs(forest.predict(features) - values)) < 0.1
    assert 1e248 < forest.validation_score_ < 1e250
