"""An export's own VHDL testbench, and the vectors at the boundaries between classes that it also reads."""

import numpy as np

from perceptrix.export.core import template
from perceptrix.export.streams import Fields, Streams

BOUNDARIES_FILE = "sim/boundaries.csv"

_MOST_PAIRS, _FEWEST_PAIRS = 256, 8
_MOST_FIELDS = 20_000  # Over all pairs, so that a wide core's testbench stays quick
_HALVINGS = 24


def render(core: Streams, name: str) -> dict[str, str]:
    """The files, by their paths in the export."""
    model, layout, files = core.model, core.layout, {}
    if model.labels is not None and layout.outputs == 1:
        files[BOUNDARIES_FILE] = core.vectors(_boundary_samples(core))
    files[f"sim/{name}_tb.vhd"] = template(
        "testbench.vhd.j2",
        name=name,
        ports=core.ports,
        layout=layout,
        boundaries=BOUNDARIES_FILE if files else None,
        patience=min(10_000 + 8 * model.n_neurons * (layout.inputs + model.n_neurons), 2**31 - 1),
    )
    return files


def _boundary_samples(streams: Streams) -> Fields:
    """Pairs of neighbours in different classes. On most other samples the class hides a wrong weight."""

    def classes(features: np.ndarray) -> np.ndarray:
        return streams.results(streams.samples(features))[:, 0]

    pairs = int(np.clip(_MOST_FIELDS // (2 * streams.layout.inputs), _FEWEST_PAIRS, _MOST_PAIRS))
    features = streams.model.encoding.random_features(8 * pairs)
    near, far = np.split(features, 2)
    apart = np.flatnonzero(classes(near) != classes(far))[:pairs]
    if not len(apart):
        return np.empty((0, streams.layout.inputs), np.int64)
    near, far = near[apart], far[apart]
    own = classes(near)
    for _ in range(_HALVINGS):
        middle = near / 2 + far / 2
        same = (classes(middle) == own)[:, None]
        near, far = np.where(same, middle, near), np.where(same, far, middle)
    return np.unique(streams.samples(np.vstack([near, far])), axis=0)
