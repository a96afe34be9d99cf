from xml.etree import ElementTree

from perceptrix_verif.regression import summary
from perceptrix_verif.regression.seeds import regress


def test_benches_run_under_each_seed_and_every_failure_is_in_both_reports(suite):
    runs = list(regress(suite, [7, 8]))
    cases = [case for run in runs for case in run.cases]
    assert [(case.test.partition("::")[2], case.seed, case.failure is None) for case in cases] == [
        ("test_gate", 7, True),
        ("test_other", 7, True),
        ("test_long", 7, False),
        ("test_gate", 8, False),
    ]

    junit = ElementTree.fromstring(summary.junit(cases))
    assert (junit.get("tests"), len(junit.findall("testcase/failure"))) == ("4", 2)
    page = summary.page(runs, "GHDL")
    assert "2 of 4 tests failed" in page
    assert "make waves SEED=8 TEST=test_gate.py::test_gate" in page
    assert "&lt;script&gt;" in page
