"""Accuracy against LUTs, in one panel for each table."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

type Curve = list[tuple[int, float]]

_TITLES = {"mnist": "MNIST"}
# Points that this benchmark does not rerun, with their markers. docs/forest-learning.md says what they are.
_OTHERS: dict[tuple[str, str], dict[str, list[tuple[str, int, float]]]] = {
    ("Measured once, without argmax", "D"): {
        "satimage": [("TreeLUT", 585, 0.87), ("TreeLUT", 1658, 0.895)],
        "letter": [("TreeLUT", 4026, 0.911)],
        "mnist": [("FQTree", 2114, 0.958)],
    },
    ("Published, by Vivado", "x"): {
        "mnist": [
            ("TreeLUT", 4478, 0.966),
            ("DWN,\nno encoder", 1413, 0.979),
            ("NeuraLUT-Assemble", 5037, 0.986),
        ]
    },
}


def draw(ours: dict[str, Curve], theirs: dict[str, Curve], path: Path) -> None:
    figure = Figure(figsize=(4 * len(theirs), 4), layout="constrained")
    legend = {}
    for axes, name in zip(figure.subplots(1, len(theirs), squeeze=False)[0], theirs, strict=True):
        for curve, style, label in (
            (ours[name], "o-C0", "Perceptrix forest, whole core"),
            (theirs[name], "s-C1", "FQTree, rerun, without argmax"),
        ):
            (legend[label],) = axes.plot([luts for luts, _ in curve], [100 * y for _, y in curve], style)
        for (label, marker), points in _OTHERS.items():
            for peer, luts, score in points.get(name, ()):
                (legend[label],) = axes.plot(luts, 100 * score, marker, color="grey", markersize=5)
                axes.annotate(
                    peer, (luts, 100 * score), (0, 5), textcoords="offset points", ha="center", size=8
                )
        axes.set(title=_TITLES.get(name, name), xscale="log", xlabel="Xilinx LUTs", ylabel="Test accuracy, %")
        axes.margins(0.2, 0.1)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.grid(alpha=0.3)
    figure.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(path, dpi=110)
