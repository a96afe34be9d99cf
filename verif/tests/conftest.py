"""What every test shares: the seed, the choice of simulator, and the way back to a failure."""

import logging
import os

import numpy as np
import pytest

from perceptrix_verif.runner import default_seed
from perceptrix_verif.waves.recording import replay_command


def pytest_configure(config):
    os.environ.setdefault("PERCEPTRIX_CACHE", str(config.rootpath / "build" / "cache"))
    logging.getLogger("perceptrix_verif").setLevel(logging.INFO)  # A failure then shows what GHDL printed.


def pytest_report_header():
    return f"seed: {default_seed()} (set another with SEED=N, or PERCEPTRIX_SEED)"


@pytest.fixture
def rng():
    return np.random.default_rng(default_seed())


@pytest.fixture(params=[False, True], ids=["ghdl", "netlist"])
def netlist(request):
    """Runs a test twice: pass it on as `simulate(..., netlist=netlist)`."""
    return request.param


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed:
        report.sections.append(("replay", replay_command(item.nodeid, default_seed())))
    return report
