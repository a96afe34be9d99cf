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
# Numba runs these as machine code, where no line is seen.
exclude_also =
    @(numba\\.)?(njit|vectorize|intrinsic)
    if TYPE_CHECKING:
"""


def report_vhdl(cache: Path) -> float:
    run = total = 0
    for path, lines in line_coverage.lines_run(cache, library_files()).items():
        missed = sorted(number for number, was_run in lines.items() if not was_run)
        if not lines:
            sys.exit(f"No test simulates {path.name}.")
        if missed:
            print(f"{path.relative_to(rtl_root())}: never ran {', '.join(map(str, missed))}")
        run, total = run + len(lines) - len(missed), total + len(lines)
    print(f"VHDL: {run} of {total} lines, {run / total:.1%}", flush=True)
    return 100 * run / total


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="perceptrix-") as folder:
        settings = Path(folder, "settings.ini")
        settings.write_text(SETTINGS.format(folder=folder))
        environment = {"PERCEPTRIX_CACHE": folder, "COVERAGE_PROCESS_START": str(settings)}
        tests = Suite(Path.cwd(), environment | line_coverage.ENVIRONMENT).run(["-n", "auto", *sys.argv[1:]])
        if tests.status != PASSED:
            print(tests.log)
        vhdl = report_vhdl(Path(folder))
        coverage = [sys.executable, "-m", "coverage"]
        subprocess.run([*coverage, "combine", "-q", f"--rcfile={settings}"], check=True)
        options = [f"--rcfile={settings}", "-m", "--skip-covered", f"--fail-under={PYTHON_TARGET}"]
        python = subprocess.run([*coverage, "report", *options])
    sys.exit(tests.status != PASSED or vhdl < VHDL_TARGET or python.returncode != 0)


if __name__ == "__main__":
    main()
