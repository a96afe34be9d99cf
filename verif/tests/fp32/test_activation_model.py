"""The golden activation against the functions that it stands for."""

import hashlib
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

from perceptrix.fp32 import activation_package
from perceptrix.fp32.activation import activate_array
from perceptrix.fp32.activation_kind import Activation
from perceptrix.rtl_files import rtl_root
from perceptrix_verif import check


def equation_7(n):
    """As the paper prints it, with the corrected 0.00466 and 0.4869."""
    pieces = [
        0,
        np.polyval([0.00466, 0.0643, 0.3064, 0.5131], n),
        np.polyval([-0.0166, 0, 0.249, 0.5], n),
        np.polyval([0.00466, -0.0643, 0.3064, 0.4869], n),
    ]
    return np.select([n < -5, n < -1.5, n < 1.5, n < 5], pieces, 1)


def steps(end, size):
    """Both ends of each step of the fixed-point input, where the error peaks, in pieces."""
    for start in range(end):
        starts = np.float32(start + np.arange(0, 1, size))
        yield np.concatenate([starts, np.nextafter(starts + np.float32(size), np.float32(0))])


@pytest.mark.parametrize(
    ("kind", "function", "end", "step", "tolerance", "lowest"),
    [
        (Activation.SIGMOID, expit, 17, 2.0**-19, 8.5e-7, 0),
        (Activation.PAPER, equation_7, 9, 2.0**-19, 1e-6, 0),
        (Activation.TANH, np.tanh, 9, 2.0**-20, 1.7e-6, -1),
    ],
    ids=["sigmoid", "paper", "tanh"],
)
def test_error_and_range_over_every_fixed_point_input(kind, function, end, step, tolerance, lowest):
    for magnitudes in steps(end, step):
        for x in (magnitudes, -magnitudes):
            y = activate_array(x, kind)
            assert abs(y - function(x.astype(float))).max() < tolerance
            assert lowest <= y.min()
            assert y.max() <= 1


def test_symmetry_is_exact(rng):
    x = np.float32(rng.normal(size=10_000) * 10.0 ** rng.uniform(-6, 1.5, 10_000))
    check(activate_array(-x, Activation.TANH), -activate_array(x, Activation.TANH))
    check(activate_array(-x, Activation.SIGMOID), 1 - activate_array(x, Activation.SIGMOID))


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        (Activation.SIGMOID, [0, 0, 0.5, 0.5, 0.5, 0.5, 1, 1]),
        (Activation.PAPER, [0, 0, 0.5, 0.5, 0.5, 0.5, 1, 1]),
        (Activation.TANH, [-1, -1, -1e-45, -0.0, 0, 1e-45, 1, 1]),
        (Activation.RELU, [0, 0, 0, 0, 0, 1e-45, 1e30, np.inf]),
        (Activation.LINEAR, [-np.inf, -1e30, -1e-45, -0.0, 0, 1e-45, 1e30, np.inf]),
    ],
    ids=[kind.name for kind in Activation],
)
def test_extremes(kind, expected):
    x = [-np.inf, -1e30, -1e-45, -0.0, 0, 1e-45, 1e30, np.inf]
    check(activate_array(x, kind), np.float32(expected))
    nans = np.uint32([0x7F800001, 0xFFC00000, 0xFFFFFFFF]).view(np.float32)
    check(activate_array(nans, kind), np.uint32([0x7FC00000] * 3))


def test_stored_vectors():
    """Trained models depend on these bits: they must not change, even with the VHDL changed alike."""
    rows = [line.split() for line in Path(__file__).with_name("activation.txt").read_text().splitlines()[1:]]
    x = np.float32([row[0] for row in rows])
    for kind in Activation:
        check(activate_array(x, kind), np.float32([row[1 + kind] for row in rows]), inputs={"x": x})


def test_stored_digest_of_every_segment():
    x = np.arange(-17 << 12, 17 << 12) / 4097
    results = np.array([activate_array(x, kind) for kind in Activation], "<f4")
    assert hashlib.sha256(results.tobytes()).hexdigest()[:16] == "8d7f15f70447dc8e"


def test_the_vhdl_table_is_current():
    committed = (rtl_root() / "fp32" / "px_fp32_activation_pkg.vhd").read_text()
    assert committed == activation_package.render(), "run `make activation-table`"
