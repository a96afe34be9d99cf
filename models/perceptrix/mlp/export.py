"""The files of an MLP's export: its constants, its top, its notes and its C driver."""

import numpy as np

from perceptrix.export.core import Rendered, template
from perceptrix.mlp import settings
from perceptrix.mlp.c_driver import driver_files
from perceptrix.mlp.limits import core_limits
from perceptrix.mlp.network import MlpNetwork
from perceptrix.mlp.register_views import manual_tables
from perceptrix.mlp.registers import Register
from perceptrix.mlp.streams import PAGE_WORDS, PAGES, MlpCore


def render(core: MlpCore, name: str) -> Rendered:
    network = core.model.network
    words = settings.setting_words(network)
    counts = (Register.SAMPLES_PER_ITERATION, Register.POSITION)
    values = {
        "name": name,
        "model": core.model,
        "network": network,
        "ports": core.ports,
        "generics": {"LANES": core.lanes, **core_limits(network.sizes)},
        **core.settings(name),
        "counts": {register.name: words[register] for register in counts},
        "words": {register.name: word for register, word in words.items() if register not in counts},
        "pages": _pages(network),
        "scalings": settings.scaling_words(network).tolist(),
        "registers": manual_tables(),
    }
    return Rendered(
        {
            f"{name}_pkg.vhd": template("mlp_pkg.vhd.j2", **values),
            f"{name}.vhd": template("mlp_top.vhd.j2", **values),
        },
        template("mlp_notes.md.j2", **values),
        {f"c/{file}": text for file, text in driver_files().items()},
    )


def _pages(network: MlpNetwork) -> dict[str, list[tuple[int, int, list[int]]]]:
    """Each constant's neurons, by layer and number, with their words. The last takes all that is left."""
    pages: list[list[tuple[int, int, list[int]]]] = [[]]
    filled = 0
    for depth, layer in enumerate(network.layers):
        for number, words in enumerate(layer.view(np.uint32).tolist()):
            if filled and filled + len(words) > PAGE_WORDS and len(pages) < PAGES:
                pages, filled = [*pages, []], 0
            pages[-1].append((depth, number, words))
            filled += len(words)
    return {"WEIGHTS" + f"_{number}" * (number > 1): page for number, page in enumerate(pages, 1)}
