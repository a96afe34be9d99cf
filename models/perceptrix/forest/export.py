"""The files of a forest's export: its constants, its top, its notes and the C that decodes a quantity."""

import textwrap
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from perceptrix.export.core import Rendered, template
from perceptrix.forest.registers import Register
from perceptrix.forest.streams import ForestCore


def render(core: ForestCore, name: str) -> Rendered:
    values = {"name": name, "model": core.model, "core": core, "network": core.network, "stages": core.stages}
    vhdl = {
        f"{name}_pkg.vhd": template("forest_pkg.vhd.j2", **values, listed=_listed, word=_word),
        f"{name}.vhd": template("forest_top.vhd.j2", **values, ports=core.ports),
    }
    extras = {} if core.model.labels else {f"c/{name}_decode.h": template("forest_decode.h.j2", **values)}
    return Rendered(vhdl, template("forest_notes.md.j2", **values, registers=Register.table()), extras)


def _listed(values: Iterable[object]) -> str:
    """A VHDL aggregate."""
    cells = [*map(str, values)]
    if len(cells) == 1:
        return f"(0 => {cells[0]})"
    return "(\n" + textwrap.indent(textwrap.fill(", ".join(cells), 100), "    ") + "\n  )"


def _word(entries: NDArray[np.uint8], bits: int) -> str:
    """A table as a VHDL literal, with entry 0 at the low end."""
    value = sum(entry << (bits * place) for place, entry in enumerate(entries.tolist()))
    return f'x"{value:0{bits * len(entries) // 4}X}"'
