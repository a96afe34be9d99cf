"""Run one test again, up to its first failure, and open the waves of its last simulation."""

import shutil
import subprocess
import sys
from pathlib import Path

from perceptrix.errors import ToolError
from perceptrix_verif.waves.gtkwave import open_on_display
from perceptrix_verif.waves.recording import dumps_in, recording

FOLDER = Path("build/waves")


def main(test: str) -> None:
    if not test:
        sys.exit("Name a test: make waves TEST=FILE::NAME, or TEST=WORDS")
    selection = [test] if ".py" in test else ["-k", test]
    shutil.rmtree(FOLDER, ignore_errors=True)
    with recording(FOLDER):
        status = subprocess.call([sys.executable, "-m", "pytest", "-q", "--exitfirst", "-m", "", *selection])
    dumps = dumps_in(FOLDER)
    if not dumps:
        sys.exit("There are no waves: nothing was simulated on GHDL.")
    print(dumps[-1], dumps[-1].with_suffix(".gtkw"), sep="\n")
    try:
        open_on_display(dumps[-1])
    except ToolError as error:
        sys.exit(str(error))
    sys.exit(status)


if __name__ == "__main__":
    main(sys.argv[1])
