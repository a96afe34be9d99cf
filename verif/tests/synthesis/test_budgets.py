"""Area and clock must not fall behind what `make bench` last recorded."""

from math import inf

import pytest

from benchmarks.hardware import Figure, Row, modules, rows_of


@pytest.mark.regress
@pytest.mark.parametrize("module", modules())
def test_budgets(module):
    rows = list(rows_of(module))
    assert rows
    assert [line for row in rows for line in row.over_budget()] == []


def test_a_budget_breaks_only_on_its_worse_side():
    def row(mhz, luts):
        return Row(
            "core",
            [Figure("MHz", mhz, at_least=0, budget=170), Figure("LUTs", luts, at_most=inf, budget=900)],
        )

    assert row(170, 900).over_budget() == row(250, 1).over_budget() == []
    assert row(169.9, 901).over_budget() == [
        "core: 169.9 MHz, against a budget of 170",
        "core: 901 LUTs, against a budget of 900",
    ]


def test_the_table_marks_a_missed_target():
    row = Row("core", [Figure("MHz", 174.9, at_least=175), Figure("LUTs", 1050, at_most=1050)], "none")
    assert row.markdown() == "| core | 174.9 MHz (MISSED), 1,050 LUTs | ≥ 175 MHz, ≤ 1,050 LUTs | none |"
