import pytest

from perceptrix_verif.regression.suite import Suite

GATE = """\
library ieee;
  use ieee.std_logic_1164.all;
entity gate is
  port (a, b : in std_logic; both, either : out std_logic);
end entity;
architecture rtl of gate is
begin
  both <= a and b;
  either <= a or b;
end architecture;
"""

# The bench leaves `either` unchecked, and fails with seed 8.
TESTS = """\
import pytest
from perceptrix_verif import Design, cover, simulate

async def scenario(bench):
    await bench.expect_pipe({"a": [0, 1], "b": 1}, {"both": [bench.seed == 8, 1]}, latency=0)

def test_gate():
    simulate(Design("gate"), scenario)

def test_other():
    cover("<script>", reached=True)

@pytest.mark.regress
def test_long():
    pytest.skip("skipping must not pass")
"""


@pytest.fixture
def suite(tmp_path):
    """A project of one entity and three tests."""
    (tmp_path / "rtl").mkdir()
    (tmp_path / "rtl" / "gate.vhd").write_text(GATE)
    (tmp_path / "test_gate.py").write_text(TESTS)
    (tmp_path / "pytest.ini").write_text("[pytest]\nmarkers = regress\naddopts = -m 'not regress'\n")
    return Suite(tmp_path, {"PERCEPTRIX_RTL": str(tmp_path / "rtl"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
