"""Run `make test` counting lines, and fail below 98% of the VHDL's or 90% of the Python's."""

import subprocess
import sys
import tempfile
from pathlib import Path

from perceptrix.rtl_files import library_files, rtl_root
from perceptrix_verif.regression import line_coverage
from perceptrix_verif.regression.suite import PASSED, Suite

VHDL_TARGET, PYTHON_TARGET = 98, 90

# `patch` follows Python into child processes, and so into the simulator.
SETTINGS = """\
[run]
source_pkgs = perceptrix, perceptrix_verif, perceptrix_cli
data_file = {folder}/coverage
patch = subprocess
disable_warnings = module-not-imported, no-data-collected, module-not-measured
[report]
exclude_also = if TYPE_CHECKING:
"""


def vhdl_is_covered(cache: Path) -> bool:
    run = total = 0
    found = line_coverage.lines_run(cache, library_files())
    for path, lines in found.items():
        missed = sorted(number for number, was_run in lines.items() if not was_run)
        if missed:
            print(f"{path.relative_to(rtl_root())}: never ran {', '.join(map(str, missed))}")
        run, total = run + len(lines) - len(missed), total + len(lines)
    if unused := [path.name for path in library_files() if path not in found]:
        print(f"No test simulates {', '.join(unused)}")
    print(f"VHDL: {run} of {total} lines, {run / max(total, 1):.1%}", flush=True)
    return not unused and 100 * run >= VHDL_TARGET * total > 0


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="perceptrix-") as folder:
        settings = Path(folder, "settings.ini")
        settings.write_text(SETTINGS.format(folder=folder))
        environment = {"PERCEPTRIX_CACHE": folder, "COVERAGE_PROCESS_START": str(settings)}
        tests = Suite(Path.cwd(), environment | line_coverage.ENVIRONMENT).run(["-n", "auto", *sys.argv[1:]])
        if tests.status != PASSED:
            print(tests.log)
        vhdl = vhdl_is_covered(Path(folder))
        coverage = [sys.executable, "-m", "coverage"]
        subprocess.run([*coverage, "combine", "-q", f"--rcfile={settings}"], check=True)
        options = [f"--rcfile={settings}", "-m", "--skip-covered", f"--fail-under={PYTHON_TARGET}"]
        python = subprocess.run([*coverage, "report", *options])
    sys.exit(tests.status != PASSED or not vhdl or python.returncode != 0)


if __name__ == "__main__":
    main()
