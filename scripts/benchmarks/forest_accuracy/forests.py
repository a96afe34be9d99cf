"""Our own points, through the commands that a user runs."""

import hashlib
import json
import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from typing import Any, NamedTuple

import perceptrix
from benchmarks.forest_accuracy.tables import Table
from perceptrix.errors import ToolError
from perceptrix.toolchain.cache import cached

SEEDS = (0, 1, 2)

type Results = dict[str, Any]


class Point(NamedTuple):
    """The first seed's model is built, verified on its netlist and synthesised."""

    budget: int
    luts: int
    estimated_luts: int
    scores: list[float]  # For each seed: the accuracy on the test table, or the RMSE
    seconds: float  # Of the processor, for one `train`

    @property
    def score(self) -> float:
        return statistics.median(self.scores)


def measure(table: Table, budget: int) -> Point:
    options = [table.train, f"--max-luts={budget}", "--family=xilinx", "--test", table.test, *table.options]
    evaluation = ["evaluate", "ip/model.json", table.test, *(["--learn-every=10"] if table.drifts else [])]

    def build(folder: Path) -> Results:
        built = _command(folder, "build", *options, f"--seed={SEEDS[0]}", "--netlist", "-o", "ip")
        if built["mismatches"] or built["rows_left_out"]:
            raise ToolError(f"the netlist for {table.name} does not give the model's answer to every row")
        return built | _command(folder, *evaluation) | _command(folder, "synth", "ip", "--family=xilinx")

    def train(folder: Path, seed: int) -> Results:
        trained = _command(folder, "train", *options, f"--seed={seed}", "-o", "ip/model.json")
        return trained | _command(folder, *evaluation) | {"seconds": trained["seconds"]}

    first = _once(table, budget, SEEDS[0], build)
    others = [_once(table, budget, seed, partial(train, seed=seed)) for seed in SEEDS[1:]]
    scores = [results["rmse" if table.regression else "accuracy"] for results in (first, *others)]
    seconds = statistics.mean(results["seconds"] for results in others)
    return Point(budget, first["luts"], first["estimated_luts"], scores, seconds)


def _once(table: Table, budget: int, seed: int, work: Callable[[Path], Results]) -> Results:
    def run(folder: Path) -> None:
        folder.mkdir()
        (folder / "results.json").write_text(json.dumps(work(folder)))

    folder = cached("forest-accuracy", (table.digest, budget, seed, _source_digest()), {}, run)
    return json.loads((folder / "results.json").read_bytes())


@cache
def _source_digest() -> str:
    """A change to the library's Python makes every point stale."""
    sources = sorted(Path(perceptrix.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def _command(folder: Path, *arguments: object) -> Results:
    before = sum(getrusage(RUSAGE_CHILDREN)[:2])
    command = [Path(sys.executable).with_name("perceptrix"), *arguments, "--json"]
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise ToolError(f"perceptrix {arguments[0]} failed:\n{done.stdout}{done.stderr}")
    return json.loads(done.stdout) | {"seconds": sum(getrusage(RUSAGE_CHILDREN)[:2]) - before}
