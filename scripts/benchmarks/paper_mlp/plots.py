"""The learning curves behind Table I."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.paper_mlp.experiments import SEEDS, TABLE_ONE, Experiment
from perceptrix.mlp.network import Loss

_COLOURS = {Loss.SQUARED_ERROR: "tab:orange", Loss.CROSS_ENTROPY: "tab:blue"}


def learning_curves(path: Path) -> None:
    longest = {row.name: row for row in TABLE_ONE}
    figure = Figure(figsize=(12, 3.2), layout="constrained")
    for axes, row in zip(figure.subplots(1, len(longest), sharey=True), longest.values(), strict=True):
        iterations = np.arange(1, row.iterations + 1)
        for loss, colour in _COLOURS.items():
            curves = [Experiment(row, loss).curve(seed) for seed in SEEDS]
            low, median, high = np.percentile(curves, [0, 50, 100], axis=0)
            axes.plot(iterations, median, color=colour, label=loss.name.lower().replace("_", " "))
            axes.fill_between(iterations, low, high, color=colour, alpha=0.2, linewidth=0)
        published = [(each.iterations, each.error) for each in TABLE_ONE if each.name == row.name]
        axes.plot(*np.transpose(published), "kx", label="the paper")
        axes.set(title=row.name, xlabel="Iteration", yscale="log")
        axes.yaxis.set_major_formatter("{x:g}")
    figure.axes[0].set_ylabel("Largest error, %")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.suptitle(f"Median and range of {len(SEEDS)} seeds")
    figure.savefig(path, dpi=90)
