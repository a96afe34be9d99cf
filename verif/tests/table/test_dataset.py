import numpy as np
import pytest

from perceptrix.dataset import read_dataset
from perceptrix.errors import InputError

ROWS = 60
NOISE = np.random.default_rng(1).normal(size=ROWS).round(2)
SORTED_LABELS = np.repeat(["a", "b"], ROWS // 2)
SHUFFLE = np.random.default_rng(2).permutation(ROWS)


@pytest.fixture
def dataset(save):
    def dataset(*columns, header=None, **options):
        rows = [",".join(map(str, row)) for row in zip(*columns, strict=True)]
        return read_dataset(save("\n".join([header, *rows] if header else rows)), **options)

    return dataset


def used(dataset):
    return [column.position for column in dataset.encoding.columns]


@pytest.mark.parametrize(
    ("values", "name"),
    [
        (np.arange(1, ROWS + 1), None),
        (SHUFFLE, None),
        (np.arange(ROWS) * 3 // 2, None),
        (np.arange(ROWS) * 17 + 1_000_025, None),
        (np.arange(1, ROWS + 1), "Probe"),
        (np.arange(ROWS), ""),
        (SHUFFLE * 1009, "patient_id"),
        (SHUFFLE * 1009, "PassengerId"),
        ([f"data_{row}" for row in range(ROWS)], "name"),
    ],
)
def test_an_identifier_is_left_out_and_said_to_be(dataset, values, name):
    found = dataset(values, NOISE, SORTED_LABELS, header=None if name is None else f"{name},x,y")
    assert used(found) == [1]
    assert any(note.startswith("column 1") and "identifier" in note for note in found.notes)


@pytest.mark.parametrize(
    ("values", "name"),
    [
        (SHUFFLE * 1009, None),  # The readings of a wide converter
        (SHUFFLE * 1009, "humid"),
        (np.arange(ROWS) + 1_700_000_000, None),
        (np.arange(ROWS) + 20, "temperature"),
    ],
)
def test_a_measurement_is_not_taken_for_an_identifier(dataset, values, name):
    assert used(dataset(values, NOISE, SORTED_LABELS, header=name and f"{name},x,y")) == [0, 1]


@pytest.mark.parametrize("header", [None, "x,y"])
def test_a_sweep_of_the_only_input_is_kept(dataset, header):
    assert used(dataset(np.arange(ROWS), SORTED_LABELS, header=header)) == [0]


def test_columns_are_chosen_by_name_or_number(dataset):
    columns = (SORTED_LABELS, np.arange(ROWS), NOISE, NOISE, [7] * ROWS)
    found = dataset(*columns, header="Kind,id,pH,PH,flat", target="kind", ignore=["PH"], keep=["2", "flat"])
    assert (found.target, used(found)) == (0, [1, 2, 4])
    with pytest.raises(InputError, match="no column 'sort'; give one of 'Kind', "):
        dataset(*columns, header="Kind,id,pH,PH,flat", target="sort")
    with pytest.raises(InputError, match="several columns named 'ph'; give 3 or 4"):
        dataset(*columns, header="Kind,id,pH,PH,flat", target="1", ignore=["ph"])
    with pytest.raises(InputError, match="both used and ignored"):
        dataset(*columns, target="1", ignore=["1"])


def test_gaps_constants_and_words_are_encoded_and_told(dataset):
    found = dataset(
        [1, "?", 5, 2, 9, 4],
        ["red", "blue", "", "red", "green", "red"],
        ["on", "off", "off", "off", "on", "on"],
        [3] * 6,
        ["a", "b", "a", "b", "a", ""],
        header="size,colour,switch,flat,kind",
    )
    assert found.encoding.feature_names == [
        *("size", "colour = blue", "colour = green", "colour = red", "switch = on")
    ]
    assert found.features.tolist() == [
        [1, 0, 0, 1, 1],
        [2, 1, 0, 0, 0],
        [5, 0, 0, 0, 0],
        [2, 0, 0, 1, 0],
        [9, 0, 1, 0, 1],
    ]
    told = "\n".join(found.notes)
    assert "no target: 1, from line 7" in told
    assert "('flat') left out: constant" in told
    assert "('size'): 1 missing, filled with the median, 2" in told


def test_numbers_among_words_can_be_categories(dataset):
    found = dataset(["2", "3", "4", "more"] * 15, SORTED_LABELS, header="doors,y")
    assert found.encoding.feature_names == [f"doors = {word}" for word in ("2", "3", "4", "more")]


def test_labels_keep_their_spelling_and_numbers_sort_as_numbers(dataset):
    assert dataset(NOISE, ["10", "9", "9.0", "07"] * 15).labels == ("07", "9", "10")
    assert dataset(NOISE, ["None", "NA", "leak"] * 20).labels == ("NA", "None", "leak")
    assert dataset(NOISE[:16], range(16)).labels == tuple(map(str, range(16)))


@pytest.mark.parametrize(
    ("inputs", "targets", "message"),
    [
        (NOISE, ["a"] * ROWS, "column 2 .* only one class, 'a'"),
        (NOISE, NOISE, "column 2 .* looks continuous; add --regression"),
        (NOISE, SHUFFLE**2, "looks continuous"),
        (NOISE, [0, 1] * 29 + ["1x", 0], "line 60, column 2 .* '1x' is not a number"),
        ([*NOISE[:9], "low", *NOISE[10:]], SORTED_LABELS, "line 11, column 1 .* 'low' .* --ignore 1"),
        ([*NOISE[:9], "inf", *NOISE[10:]], SORTED_LABELS, "line 11, column 1 .* 'inf' cannot be learned"),
        ([f"{value}%" for value in NOISE], SORTED_LABELS, "line 2, .* a number with a unit"),
        ([1] * ROWS, SORTED_LABELS, "no column to learn from; column 1 .* constant"),
        ([0.5, 1.5] * 50, [f"n{row}" for row in range(100)], "looks like an identifier"),
        ([0.5, 1.5, 2] * 300, [f"c{row % 300}" for row in range(900)], "the limit is 256 classes"),
    ],
)
def test_a_table_that_cannot_be_learned_from(dataset, inputs, targets, message):
    with pytest.raises(InputError, match=message):
        dataset(inputs, targets, header="x,y")


def test_regression_needs_numbers(dataset):
    with pytest.raises(InputError, match="'a' is not a number; leave out --regression"):
        dataset(NOISE, SORTED_LABELS, regression=True)


@pytest.mark.parametrize("values", [1e9 + NOISE, -1.7e12 + SHUFFLE, 1e200 * NOISE, 1e-200 * NOISE])
def test_binary32_keeps_every_difference(dataset, values):
    features = dataset(values, SORTED_LABELS, binary32=True).features[:, 0].astype(np.float32)
    assert np.isfinite(features**2).all()
    assert np.array_equal(
        np.unique(features, return_inverse=True)[1], np.unique(values, return_inverse=True)[1]
    )


def test_ordinary_values_go_to_the_core_raw(dataset):
    assert (
        dataset(100 + NOISE, SORTED_LABELS, binary32=True).features[:, 0].tolist() == (100 + NOISE).tolist()
    )
