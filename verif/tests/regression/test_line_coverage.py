import pytest

from perceptrix_verif import Design, simulate
from perceptrix_verif.regression.line_coverage import ENVIRONMENT, lines_run

SWITCH = """\
entity switch is generic (UP : boolean); port (a : in bit; y, z : out bit); end;
architecture rtl of switch is begin process (a) is begin
  if UP then
    y <= a;
  else
    y <= not a;
  end if;
  z <= a;
end process; end;
"""


async def scenario(bench):
    await bench.settle()


@pytest.mark.regress
def test_a_branch_counts_once_it_has_run_and_only_for_the_unchanged_file(tmp_path, monkeypatch):
    for name, value in (ENVIRONMENT | {"PERCEPTRIX_CACHE": str(tmp_path)}).items():
        monkeypatch.setenv(name, value)
    source = tmp_path / "switch.vhd"
    source.write_text(SWITCH)
    for up, expected in (True, (True, False)), (False, (True, True)):
        simulate(Design("switch", {"UP": up}, [source]), scenario)
        lines = lines_run(tmp_path, [source])[source]
        assert (lines[4], lines[6]) == expected
    source.write_text(SWITCH + "-- changed")
    assert lines_run(tmp_path, [source]) == {}
