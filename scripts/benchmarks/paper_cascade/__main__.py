"""Prints the cascade paper's results beside ours, as Markdown. Exits 1 if a target is missed."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.markdown import table
from benchmarks.paper_cascade import plots
from benchmarks.paper_cascade.experiments import FIRST_SEED, LARGE, PARITY, RANDOM, SPIRALS, Task, fit, fits
from perceptrix import problems
from perceptrix.export import Options, export
from perceptrix.model import Model
from perceptrix_verif.verify import verify

PLOTS = Path("build/paper")
LEARNERS = ("cpa", "exact")
CPA_ALLOWANCE = 1.15
SPIRALS_NOISE, SPIRALS_TARGET = 0.1, 94
BOOLEAN_NOISE = 0.2
GRID = problems.random_grid(FIRST_SEED)


def stages() -> bool:
    """XOR, and the grid of Figure 3 with its Table 5."""
    for name, title, problem in (("xor", "XOR", problems.xor()), ("grid", "A 4 x 5 grid (Table 5)", GRID)):
        learners = [fit(problem, learner) for learner in LEARNERS]
        rows = [
            [fitted.learner_, j, *stage, "" if stage.complexity is None else stage.complexity]
            for fitted in learners
            for j, stage in enumerate(fitted.stages_[0], start=1)
        ]
        plots.stages(path := PLOTS / f"cascade-{name}.png", problem, learners)
        table(f"{title}, drawn in {path}.", ["Learner", "j", "T-", "F-", "T+", "F+", "Complexity"], rows)
    return all(fit(problems.xor(), learner).n_neurons_ == 2 for learner in LEARNERS)


def sizes(title: str, tasks: Sequence[Task]) -> bool:
    rows, verdicts = [], []

    def cell(task: Task, learner: str, weight_format: str, most: float | None) -> str:
        if most is None:
            return ""
        found = fits(task, learner, weight_format).sizes
        verdicts.append(found.mean() <= most)
        return f"{found.mean():.2f} ± {found.std():.2f}" + ("" if verdicts[-1] else " (MISSED)")

    for task in tasks:
        real = cell(task, "cpa", "real", task.real and CPA_ALLOWANCE * task.real)
        discrete = cell(task, "cpa", task.discrete_format, task.discrete and CPA_ALLOWANCE * task.discrete)
        exact = fits(task, "exact", "real")
        published = [task.real or "", real, task.discrete or "", discrete, task.carve or ""]
        ours = [
            cell(task, "exact", "real", task.target),
            task.target,
            exact.weight_bits,
            f"{exact.seconds:.1f}",
        ]
        rows.append([task.name, task.runs, *published, *ours])
    header = ["Problem", "Runs", "Paper, real", "CPA, real", "Paper, 16-bit", "CPA, 16-bit", "CARVE"]
    table(f"{title}: mean neurons.", [*header, "Exact", "Target", "Weight bits", "CPU s a fit"], rows)
    return all(verdicts)


def generalisation(tasks: Sequence[Task], reach: float) -> None:
    table(
        f"Table 8: % right with uniform noise of ±{reach} on each input. The paper does not state its noise.",
        ["Problem", "Paper", "CPA", "Exact"],
        [
            [task.name, task.generalisation]
            + [f"{fits(task, learner, 'real').right_under_noise(reach):.1f}" for learner in LEARNERS]
            for task in tasks
        ],
    )


def random_functions() -> bool:
    met = sizes("Tables 6 and 7", RANDOM)
    generalisation(RANDOM, BOOLEAN_NOISE)
    return met


def spirals() -> bool:
    met = sizes("Sections 4.3 and 4.4.3", [SPIRALS])
    generalisation([SPIRALS], SPIRALS_NOISE)
    first = [fits(SPIRALS, learner, "real").estimators[0] for learner in LEARNERS]
    plots.stages(path := PLOTS / "cascade-spirals.png", problems.two_spirals(), first)
    print(f"\nThe exact learner's target is {SPIRALS_TARGET}%. The stages are drawn in {path}.")
    return met and fits(SPIRALS, "exact", "real").right_under_noise(SPIRALS_NOISE) >= SPIRALS_TARGET


def hardware() -> bool:
    """One network of each kind, through both cores."""
    kinds = {
        "XOR": problems.xor(),
        "4 x 5 grid": GRID,
        "Parity 4": problems.parity(4),
        RANDOM[2].name: RANDOM[2].problem(0),
        SPIRALS.name: SPIRALS.problem(0),
    }
    rows, passed = [], True
    for name, problem in kinds.items():
        for learner, architecture in zip(LEARNERS, ("serial", "parallel"), strict=True):
            model = Model.from_estimator(fit(problem, learner), problem[0])
            with tempfile.TemporaryDirectory() as directory:
                export(model, directory, Options(architecture=architecture))
                found = verify(directory, problem[0], seed=0)
            passed &= found.passed
            rows.append([name, learner, model.n_neurons, architecture, found.samples, found.mismatches])
    table("In VHDL, on GHDL.", ["Problem", "Learner", "Neurons", "Core", "Samples", "Mismatches"], rows)
    return passed


PARTS: dict[str, Callable[[], bool]] = {
    "stages": stages,
    "parity": lambda: sizes("Sections 4.1 and 4.4.1", PARITY),
    "random": random_functions,
    "large": lambda: sizes("Beyond the paper", [LARGE]),
    "spirals": spirals,
    "hardware": hardware,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append")
    PLOTS.mkdir(parents=True, exist_ok=True)
    verdicts = [PARTS[name]() for name in parser.parse_args().only or PARTS]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
