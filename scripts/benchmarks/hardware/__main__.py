"""Print the table of area, clock and speed, from real runs. Fails if a figure is behind its budget."""

import argparse
import sys

from benchmarks.hardware import modules, rows_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=modules(), help="one part of the table")
    options = parser.parse_args()

    print("| What | Measured | Target | Peer |\n|---|---|---|---|", flush=True)
    broken = []
    for module in options.only or modules():
        for row in rows_of(module):
            print(row.markdown(), flush=True)
            broken += row.over_budget()
    sys.exit("\n".join(broken) or None)


if __name__ == "__main__":
    main()
