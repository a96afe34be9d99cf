"""Prints the MLP paper's results beside ours, as Markdown. Exits 1 if a row of Table I is missed."""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.markdown import table
from benchmarks.paper_mlp.experiments import (
    FIGURES_5_TO_14,
    FIGURES_15_TO_19,
    RATES,
    SEEDS,
    TABLE_ONE,
    Experiment,
    largest_error,
)
from benchmarks.paper_mlp.hardware import COPIES, FLIPS, LANES, Outcome, from_eeprom, on_netlist
from benchmarks.paper_mlp.plots import learning_curves
from perceptrix.fp32.activation_kind import Activation
from perceptrix.mlp.digits import LABELS
from perceptrix.mlp.network import Loss
from perceptrix.parallel import run_jobs

CURVES = Path("build/paper/mlp-learning-curves.png")
LOSSES = (Loss.SQUARED_ERROR, Loss.CROSS_ENTROPY)
STUCK = 50  # An error, in %, that puts an output on the wrong side


def judged(experiment: Experiment) -> Outcome:
    return on_netlist(experiment, experiment.judged_seed())


def table_one() -> None:
    experiments = [Experiment(row, loss) for row in TABLE_ONE for loss in LOSSES]
    outcomes = list(run_jobs(judged, experiments))
    errors = [largest_error(outcome.outputs) for outcome in outcomes]
    met = [error <= experiment.allowed_error for error, experiment in zip(errors, experiments, strict=True)]
    cells = [f"{error:.1f}" + ("" if good else " (MISSED)") for error, good in zip(errors, met, strict=True)]
    table(
        f"Table I: the largest error in %, of {len(SEEDS)} seeds. Each was trained on the netlist.",
        [
            *("Network", "Iterations", "Paper"),
            f"Squared error, rate {RATES[Loss.SQUARED_ERROR]:g}: median seed",
            f"Cross-entropy, rate {RATES[Loss.CROSS_ENTROPY]:g}: worst seed",
            f"Cycles a sample, {LANES} lanes",
        ],
        [
            [
                row.name,
                row.iterations,
                row.error,
                *cells[2 * i : 2 * i + 2],
                round(outcomes[2 * i].cycles_per_sample),
            ]
            for i, row in enumerate(TABLE_ONE)
        ],
    )
    longest = {row.name: outcomes[2 * i : 2 * i + 2] for i, row in enumerate(TABLE_ONE)}
    table(
        f"Digits with flipped dots, on the netlist: % right of {COPIES} copies of each, after the longer "
        "training, with squared error / cross-entropy.",
        ["Network", *map(str, FLIPS)],
        [
            [
                name,
                *(
                    f"{100 * a:.0f} / {100 * b:.0f}"
                    for a, b in np.transpose([o.noisy_accuracy for o in pair])
                ),
            ]
            for name, pair in longest.items()
        ],
    )
    if not all(met):
        sys.exit("a row of Table I is missed")


def figures() -> None:
    for title, row, shown in ("5 to 14", FIGURES_5_TO_14, 10), ("15 to 19", FIGURES_15_TO_19, 5):
        outputs = judged(Experiment(row, Loss.SQUARED_ERROR)).outputs
        table(
            f"Figures {title}: the netlist's outputs for {row.name} after {row.iterations} iterations. "
            f"The paper's are wrong by up to about {row.error}%.",
            ["Digit", *LABELS],
            [[LABELS[i], *(f"{value:.3f}" for value in outputs[i])] for i in range(shown)],
        )


def equations() -> None:
    row, simplest = FIGURES_5_TO_14, TABLE_ONE[1]
    variants: dict[str, dict[str, Any]] = {
        "Accurate sigmoid, fixed rate": {},
        "Eq. 7": {"hidden_activation": Activation.PAPER, "output_activation": Activation.PAPER},
        **{f"Eq. 9, alpha = {alpha:g}": {"decay": alpha} for alpha in (1e-6, 1e-5, 1e-3)},
    }
    cases = [(each, loss) for each in (simplest, row) for loss in LOSSES]

    def cell(experiment: Experiment) -> str:
        errors = experiment.errors()
        return f"{np.median(errors):.1f} ({np.count_nonzero(errors > STUCK)})"

    table(
        f"Eq. 7 and Eq. 9: the median seed's error in %, in the golden model (and the seeds above {STUCK}%).",
        [
            "",
            *(
                f"{each.name}, {each.iterations}, {loss.name.lower().replace('_', ' ')}"
                for each, loss in cases
            ),
        ],
        [
            [name, *(cell(Experiment(each, loss, settings)) for each, loss in cases)]
            for name, settings in variants.items()
        ],
    )


def stand_alone() -> None:
    experiment = Experiment(TABLE_ONE[0], Loss.SQUARED_ERROR)
    boot = from_eeprom(experiment, experiment.judged_seed())
    error = largest_error(np.array(boot.results, np.uint32)[:, :-1].view(np.float32))
    print(
        f"\nFrom EEPROM images, {experiment.row.name} for {experiment.row.iterations} iterations: "
        f"an error of {error:.1f}%, in {boot.cycles:,} cycles. The UART said:\n"
    )
    print(*(f"    {line}" for line in boot.text.splitlines()), sep="\n")


def curves() -> None:
    CURVES.parent.mkdir(parents=True, exist_ok=True)
    learning_curves(CURVES)
    print(f"\nThe learning curves are in {CURVES}")


def main() -> None:
    parts = {part.__name__: part for part in (table_one, figures, equations, stand_alone, curves)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    for name in parser.parse_args().only or parts:
        parts[name]()


if __name__ == "__main__":
    main()
