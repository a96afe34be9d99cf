import runpy
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "examples" / "own_top" / "verify_odd_counter.py"


def test_the_example_passes_on_both_back_ends(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", [str(EXAMPLE), str(tmp_path)])
    runpy.run_path(str(EXAMPLE))
    assert capsys.readouterr().out.splitlines() == [
        "300 samples are right on GHDL",
        "100,000 samples are right on the netlist",
    ]


def test_the_manual_shows_the_example_as_it_is():
    assert EXAMPLE.read_text() in (ROOT / "docs" / "benches.md").read_text()
