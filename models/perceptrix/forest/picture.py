"""A forest in the report: its neurons, and each count's tables."""

import numpy as np

from perceptrix.forest.network import ALONE, ForestNetwork
from perceptrix.model import Model
from perceptrix.report.diagram import Diagram, shown
from perceptrix.report.summary import counted

_MOST_NEURONS = 9
_MOST_COUNTS = 7
_PITCH = 44


def draw(model: Model) -> Diagram:
    network: ForestNetwork = model.network
    assert model.quantiser is not None
    rows = max(min(network.n_neurons, _MOST_NEURONS), min(network.n_counts, _MOST_COUNTS))
    caption = (
        "Each neuron compares an input with a constant or with another; the busiest are shown. "
        f"A table is a multiplexer, in which {network.n_selects} neurons select its vote."
    )
    diagram = Diagram(_PITCH * rows + 30, caption)
    middle, bus = diagram.height / 2 + 10, 350
    diagram.text(10, 10, counted(network.n_neurons, "neuron"), "start")

    def heights(count: int) -> list[float]:
        return [middle + _PITCH * (place - (count - 1) / 2) for place in range(count)]

    by_use = np.argsort(-np.bincount(network.selects.ravel(), minlength=network.n_neurons), kind="stable")
    ranks = shown(network.n_neurons, _MOST_NEURONS + 1)[:_MOST_NEURONS]
    for rank, y in zip(ranks, heights(len(ranks)), strict=True):
        if rank is None:
            diagram.text(250, y, f"⋮ {network.n_neurons - len(ranks) + 1:,} more")
            continue
        neuron, names = by_use[rank], model.encoding.feature_names
        partner = network.partners[neuron]
        diagram.text(180, y, names[network.sources[neuron]], "end")
        diagram.line(186, y, bus, y)
        diagram.box(
            255, y, 110, 28, f"> {network.thresholds[neuron] if partner == ALONE else names[partner]}"
        )
    diagram.line(bus, heights(rows)[0], bus, heights(rows)[-1], "bus")

    counts = shown(network.n_counts, _MOST_COUNTS)
    decides = network.classifier and network.n_counts > 1
    for count, y in zip(counts, heights(len(counts)), strict=True):
        if count is None:
            diagram.text(450, y, f"⋮ {network.n_counts - len(counts) + 1:,} more")
            continue
        diagram.line(bus, y, 680, y, "bus")
        diagram.box(450, y, 120, 28, counted(network.count_sizes[count], "table"))
        diagram.box(595, y, 110, 28, f"count {network.biases[count]:+}" if network.classifier else "count")
        if not network.classifier:
            diagram.text(688, y, f"quantity {count}", "start")
    if network.classifier:
        diagram.box(724, middle, 88, _PITCH * len(counts) - 16, "largest" if decides else "> 0")
        diagram.text(776, middle, "class", "start")
    return diagram
