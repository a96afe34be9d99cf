import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perceptrix_verif import Mismatch, check, compare, pack
from perceptrix_verif.words import from_bytes, to_bytes, to_int


def test_floats_are_compared_and_shown_as_bits():
    expected = np.float32([[1, np.nan], [2.5, 0.0], [3, 4]])
    actual = np.float32([[1, np.nan], [2.5, -0.0], [3, 5]])
    score = compare(actual, expected, cycles=np.array([7, 12, 20]))
    assert (score.samples, score.mismatches) == (3, 2)
    assert score.first.splitlines() == [
        "sample 1, value 1, at 125 ns (cycle 12)",
        "  expected 0.0 (0x00000000)",
        "  actual   -0.0 (0x80000000)",
    ]


def test_a_packet_of_the_wrong_length_does_not_spoil_those_after_it():
    score = compare([[1], [2, 9], [3, 4], [5]], [[1], [2], [3, 4], [6]])
    assert score.mismatches == 2
    assert score.first == "sample 1\n  expected 1 values, got 2"


@pytest.mark.parametrize(("actual", "expected"), [([], []), ([[]], [[]]), ([1], [1, 1]), ([], [1])])
def test_comparing_nothing_or_too_little_fails(actual, expected):
    with pytest.raises(Mismatch):
        check(actual, expected)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.data(), st.integers(1, 63), st.integers(1, 9))
def test_pack_equals_shifting_python_integers(data, bits, count):
    fields = data.draw(st.lists(st.integers(-(2 ** (bits - 1)), 2**bits - 1), min_size=count, max_size=count))
    word = sum(field % 2**bits << bits * index for index, field in enumerate(fields))
    assert to_int(pack([fields], bits)[0]) == word
    assert to_int(from_bytes(to_bytes([word, 1], bits * count))[0]) == word


@pytest.mark.parametrize(
    ("words", "width"), [([256], 8), ([-129], 8), (pack([[-1] * 10], 7), 69), ([0.5], 32)]
)
def test_a_value_is_never_cut_or_rounded_to_fit(words, width):
    with pytest.raises((ValueError, TypeError), match=r"fit|float32"):
        to_bytes(words, width)
