"""The paper's Table I, and the drift example."""

import runpy

import pytest

from benchmarks.paper_mlp.experiments import INPUTS, TABLE_ONE, Experiment, largest_error, noisy_digits
from benchmarks.paper_mlp.hardware import on_netlist
from perceptrix.mlp.network import Loss


@pytest.mark.parametrize("row", TABLE_ONE, ids=lambda row: f"{row.name}, {row.iterations}")
def test_the_golden_model_meets_table_one(row):
    assert sorted(Experiment(row, Loss.SQUARED_ERROR).errors())[5] <= row.error
    assert max(Experiment(row, Loss.CROSS_ENTROPY).errors()) <= row.error / 2


def test_a_noisy_digit_has_exactly_its_flips():
    noisy, classes = noisy_digits(3, copies=20)
    assert set((noisy != INPUTS[classes]).sum(axis=1)) == {3}


@pytest.mark.regress
@pytest.mark.parametrize("row", TABLE_ONE, ids=lambda row: f"{row.name}, {row.iterations}")
def test_the_netlist_meets_table_one(row):
    assert largest_error(on_netlist(Experiment(row, Loss.CROSS_ENTROPY), 0).outputs) <= row.error / 2


@pytest.mark.regress
def test_a_core_that_learns_recovers_from_drift(pytestconfig, tmp_path):
    example = runpy.run_path(pytestconfig.rootpath / "examples" / "drift.py")
    frozen, learning = example["main"](tmp_path / "drift.png").values()
    assert min(frozen[0], learning[0], learning[-1]) > 0.95
    assert frozen[-1] < 0.7
    assert (tmp_path / "drift.png").stat().st_size
