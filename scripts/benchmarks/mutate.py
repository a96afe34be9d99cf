"""Plant faults in the VHDL, and fail unless the benches of `make test` catch 95% of them."""

import argparse
import os
import secrets
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from perceptrix.parallel import cluster
from perceptrix.rtl_files import rtl_root
from perceptrix_verif.regression.mutation import Campaign, Verdict
from perceptrix_verif.regression.suite import PASSED, Suite

TARGET = 0.95

# The benches of each part of rtl/. The other tests that simulate, such as the command line's, add only time.
HOMES = {
    part: tuple(f"verif/tests/{name}" for name in names.split())
    for part, names in {
        "common/": "common",
        "fp32/": "fp32",
        "cascade/": "cascade/core verify/test_cascade.py verify/test_power_up.py",
        "forest/": "forest/test_core.py forest/test_learning_core.py",
        "board/": "board/test_bridge.py",
        "standalone/": "standalone/core",
        "mlp/": "mlp/core verify/test_mlp.py verify/test_power_up.py",
    }.items()
}


def summarise(verdicts: list[Verdict]) -> None:
    for title, group in (("Folder", lambda m: m.file.split("/")[0]), ("Rule", lambda m: m.rule)):
        drawn = Counter(group(verdict.mutant) for verdict in verdicts)
        caught = Counter(group(verdict.mutant) for verdict in verdicts if verdict.caught_by)
        print(f"\n| {title} | Drawn | Caught |\n|---|---|---|")
        for name in sorted(drawn):
            print(f"| {name} | {drawn[name]} | {caught[name]} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--only", default="", help="draw only from files whose path contains this")
    parser.add_argument("--draw", type=int, default=secrets.randbelow(10**6), help="repeats an earlier draw")
    parser.add_argument("--cluster", help="the address of a Dask scheduler")
    options = parser.parse_args()

    start = time.monotonic()
    print(
        f"Draw {options.draw}. Running the benches on the true VHDL, to see what each simulates.", flush=True
    )
    with tempfile.TemporaryDirectory(prefix="perceptrix-") as cache, cluster(options.cluster):
        suite = Suite(Path.cwd(), {"PERCEPTRIX_CACHE": cache})
        parts = {
            part
            for part in HOMES
            for path in rtl_root().glob(f"{part}*")
            if options.only in f"{part}{path.name}"
        }
        benches = {bench for part in parts for bench in HOMES[part]}
        baseline = suite.run(["-n", "auto", "--dist", "worksteal", *sorted(benches)])
        if baseline.status != PASSED:
            sys.exit(f"{baseline.log}\nThe tests must pass before faults are planted.")
        campaign = Campaign(suite, rtl_root(), baseline, HOMES)
        verdicts = []
        for verdict in campaign.draw(campaign.candidates(options.draw, options.only), options.count):
            verdicts.append(verdict)
            place = verdict.description.splitlines()[0]
            story = (
                f"{place}: {verdict.caught_by}" if verdict.caught_by else f"SURVIVED {verdict.description}"
            )
            print(f"{len(verdicts):4} {story}", flush=True)

    summarise(verdicts)
    caught = sum(verdict.caught_by is not None for verdict in verdicts)
    minutes, cpu_minutes = (time.monotonic() - start) / 60, sum(os.times()[:4]) / 60
    print(f"\nCaught {caught} of {len(verdicts)} in {minutes:.0f} minutes ({cpu_minutes:.0f} of CPU).")
    sys.exit(not verdicts or caught < TARGET * len(verdicts))


if __name__ == "__main__":
    main()
