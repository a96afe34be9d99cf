"""The files of a cascade's export: its constants, its top and its notes."""

from collections.abc import Sequence

from perceptrix.cascade.registers import Register
from perceptrix.cascade.streams import CascadeCore
from perceptrix.export.core import CLOCK_PORTS, Rendered, stream_ports, template

_BILLION = 10**9
_NUMBERS_PER_LINE = 16


def render(core: CascadeCore, name: str) -> Rendered:
    values = {"name": name, "model": core.model, "core": core, "network": core.network}
    link = stream_ports("m_axis", core.lanes * core.network.input_bits)  # The quantiser's output
    vhdl = {f"{name}_pkg.vhd": template("cascade_pkg.vhd.j2", **values, numbers=_numbers, integers=_integers)}
    if core.stage:
        lanes = [
            core.stage.columns[lane * core.beats : (lane + 1) * core.beats] for lane in range(core.lanes)
        ]
        vhdl[f"{name}_quantiser.vhd"] = template(
            "cascade_quantiser.vhd.j2",
            **values,
            ports=[*CLOCK_PORTS, *core.input_ports, *link],
            origins=_numbers([[column.origin for column in core.stage.columns]]),
            gains=_numbers([[column.gain for column in core.stage.columns]]),
            addends=_numbers([[column.addend for column in core.stage.columns]]),
            spans=_integers([[max(column.span_bits for column in lane) for lane in lanes]]),
            shifts=_integers([[lane[0].shift for lane in lanes]]),
        )
    vhdl[f"{name}.vhd"] = template(
        "cascade_top.vhd.j2", **values, ports=core.ports, link=link, linked=_linked
    )
    return Rendered(vhdl, template("cascade_notes.md.j2", **values, registers=Register.table()), {})


def _linked(prefix: str) -> dict[str, str]:
    """The signals between the quantiser and the core, by the ports of one of them."""
    return {f"{prefix}_{signal}": f"link_{signal}" for signal in ("tdata", "tvalid", "tready", "tlast")}


def _integers(rows: Sequence[Sequence[int]], label: str | None = None, first: int = 0) -> str:
    """An integer_vector, with each row on lines of its own under a `label` and its number."""
    if sum(map(len, rows)) == 1:
        return f"(0 => {rows[0][0]})"
    width = max(len(str(value)) for row in rows for value in row)
    blocks = []
    for index, row in enumerate(rows, first):
        cells = [f"{value:{width}}" for value in row]
        lines = [
            ", ".join(cells[at : at + _NUMBERS_PER_LINE]) for at in range(0, len(cells), _NUMBERS_PER_LINE)
        ]
        blocks.append((f"-- {label} {index}\n    " if label else "") + ",\n    ".join(lines))
    return "(\n    " + ",\n    ".join(blocks) + "\n  )"


def _numbers(rows: Sequence[Sequence[int]], label: str | None = None, first: int = 0) -> str:
    """A number_vector. Values past a VHDL integer are written in base one billion."""
    if all(abs(value) < 1 << 31 for row in rows for value in row):
        return f"numbers({_integers(rows, label, first)})"

    def digit(value: int, place: int) -> int:
        return (abs(value) // _BILLION**place % _BILLION) * (-1 if value < 0 else 1)

    places = [[[digit(value, place) for value in row] for row in rows] for place in range(3)]
    names = ("ones", "billions", "quintillions")
    parts = [f"{name} => {_integers(place, label, first)}" for name, place in zip(names, places, strict=True)]
    return f"numbers({', '.join(parts)})"
