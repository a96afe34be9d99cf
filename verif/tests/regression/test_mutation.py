from perceptrix.parallel import cluster
from perceptrix_verif.regression.mutants import Mutant, mutants_of
from perceptrix_verif.regression.mutation import Campaign
from perceptrix_verif.regression.suite import SuiteRun

COUNTER = """\
entity counter is
  generic (N : natural := 4);
end entity;
architecture rtl of counter is
  signal n : natural range 0 to N - 1;
  type pair is record
    a : natural range 0 to 7;
    b : natural range 0 to N - 1;
  end record;
begin
  process (clk) is begin
    if rising_edge(clk) then -- a + b
      if go(3 downto 0) > 9 then
        n <= n + 1;
      end if;
      assert n < 7 report "a and b";
      if rst then
        n <= ZERO;
      end if;
    end if;
  end process;
end architecture;
"""


def test_the_rules_change_logic_and_nothing_else():
    changes = {(m.rule, m.describe(COUNTER).splitlines()[-1][4:]) for m in mutants_of("counter.vhd", COUNTER)}
    assert changes == {
        ("operator", "n <= n - 1;"),
        ("condition", "if not (go(3 downto 0) > 9) then"),
        ("condition", "if not (rst) then"),
        ("bound", "if go(3 downto 0) >= 9 then"),
        ("bound", "if go(3 downto 0) > 10 then"),
        ("bound", "n <= n;"),
        ("reset", "null;"),
    }


def test_an_entity_meets_its_own_benches_and_a_package_all_that_use_it(suite):
    uses = {
        "core/slow": ("a_pkg.vhd a.vhd core.vhd", False),
        "a/netlist": ("a_pkg.vhd a.vhd", True),
        "a/ghdl": ("a_pkg.vhd a.vhd", False),
        "a/other": ("b.vhd", False),
    }
    journal = [
        {"kind": "simulation", "test": test, "files": files.split(), "netlist": netlist}
        for test, (files, netlist) in uses.items()
    ]
    campaign = Campaign(suite, suite.root, SuiteRun(0, "", [], journal), {"units/": ("a/",)})
    assert campaign.benches_of("units/a.vhd") == ["a/ghdl", "a/netlist"]
    assert campaign.benches_of("units/a_pkg.vhd") == ["a/ghdl", "a/netlist", "core/slow"]
    assert campaign.benches_of("elsewhere/core.vhd") == ["core/slow"]


def test_a_draw_finds_the_gap_in_a_bench_here_and_on_a_cluster(suite):
    from distributed import LocalCluster

    source = suite.root / "rtl" / "gate.vhd"
    before = source.read_text()
    campaign = Campaign(suite, source.parent, suite.run([]))
    candidates = [Mutant("gate.vhd", "nonsense", 0, 0, "?"), *campaign.candidates(seed=1)]
    verdicts = list(campaign.draw(candidates, 2))
    assert {verdict.description.splitlines()[-1]: verdict.caught_by for verdict in verdicts} == {
        "  + both <= a or b;": "test_gate.py::test_gate",
        "  + either <= a and b;": None,
    }
    assert source.read_text() == before

    local = LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None)
    with local, cluster(local.scheduler_address):
        assert list(campaign.draw(candidates, 2)) == verdicts
