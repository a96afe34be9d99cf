"""The stages of a chain on a plane, as in the paper's Figures 2 to 4."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from perceptrix.cascade.estimator import CascadeClassifier
from perceptrix.problems import Problem

_PIXELS = 400
_PANELS = 4


def stages(path: Path, problem: Problem, learners: Sequence[CascadeClassifier]) -> None:
    """A row for each learner: some of its stages, and then the whole network."""
    points, labels = problem
    reach = 0.12 * np.ptp(points, axis=0).max()
    lines = np.linspace(points.min(axis=0) - reach, points.max(axis=0) + reach, _PIXELS).T
    plane = np.stack(np.meshgrid(*lines), axis=-1)
    n_panels = min(_PANELS, max(fitted.n_neurons_ for fitted in learners))
    figure = Figure(figsize=(2.7 * (n_panels + 1), 2.9 * len(learners)), layout="constrained")
    for row, fitted in zip(
        figure.subplots(len(learners), n_panels + 1, squeeze=False), learners, strict=True
    ):
        network, quantiser = fitted.network_, fitted.quantiser_
        regions = network.sums((plane - quantiser.offsets) * quantiser.scales) > 0.5
        fired = network.sums(quantiser(points)) > 0
        shown = np.linspace(0, network.n_neurons - 1, min(n_panels, network.n_neurons)).round().astype(int)
        for axes, j in zip(row, shown, strict=False):
            selector = labels.astype(bool) ^ np.logical_xor.reduce(fired[:, :j], axis=1)
            _draw(axes, f"{fitted.learner_}, stage {j + 1}", plane, regions[..., j], points, selector)
        for axes in row[len(shown) : -1]:
            axes.set_axis_off()
        whole = np.logical_xor.reduce(regions, axis=-1)
        _draw(row[-1], f"All {network.n_neurons} neurons", plane, whole, points, labels.astype(bool))
    figure.supxlabel(
        "x: a 1 is wanted here.   o: a 0 is wanted.   Shaded: the output is 1.", fontsize="medium"
    )
    figure.savefig(path, dpi=80)


def _draw(
    axes: Axes, title: str, plane: np.ndarray, shaded: np.ndarray, points: np.ndarray, ones: np.ndarray
) -> None:
    (left, bottom), (right, top) = plane[0, 0], plane[-1, -1]
    axes.imshow(shaded, extent=(left, right, bottom, top), origin="lower", cmap="Blues", vmin=0, vmax=3.5)
    size = 40 if len(points) < 50 else 12
    axes.scatter(points[ones, 0], points[ones, 1], s=size, marker="x", color="tab:red")
    axes.scatter(points[~ones, 0], points[~ones, 1], s=size, facecolors="none", edgecolors="black")
    axes.set(title=title, xticks=[], yticks=[])
