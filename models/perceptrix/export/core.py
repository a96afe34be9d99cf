"""What a network's exporter is asked for, what it hands back, and what all kinds have in common."""

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from perceptrix.errors import InputError
from perceptrix.kinds import kind_named

if TYPE_CHECKING:
    import jinja2


@dataclass(frozen=True)
class Options:
    """The choices of `perceptrix export`. None leaves a choice to the exporter."""

    name: str | None = None
    lanes: int | None = None
    architecture: str | None = None
    reloadable: bool = False
    quantiser: str | None = None  # The format of the readings, such as "Q16.16"
    chip_rate: float | None = None  # The rate that the core learns at
    no_learning: bool = False
    fixed_rate: bool = False  # Leave out the decay of the rate
    fewer_multipliers: bool = False

    def check(self, kind: str) -> None:
        """Refuse all that can be refused without a model, so that `build` can do it before it trains."""
        from perceptrix.export.names import check_name

        if self.name is not None:
            check_name(self.name)
        core = kind_named(kind)
        for option, value in vars(self).items():
            if option not in ("name", *core.export_options) and value is not None and value is not False:
                raise InputError(f"--{option.replace('_', '-')} does not apply to {core.noun}")
        if self.lanes is not None and self.lanes < 1:
            raise InputError(f"--lanes must be at least 1, not {self.lanes}")
        core.check_options(self)


@dataclass(frozen=True)
class Port:
    """A port of an exported top. With no `bits` it is a std_logic."""

    name: str
    direction: Literal["in", "out"]
    bits: int | None = None
    meaning: str = ""
    default: str | None = None

    @property
    def type(self) -> str:
        return "std_logic" if self.bits is None else f"std_logic_vector({self.bits - 1} downto 0)"

    @property
    def tie_off(self) -> str | None:
        """The default, which is all zeros or all ones, in Verilog."""
        bits = self.bits or 1
        return self.default and f"{bits}'h{(1 << bits) - 1 if "'1'" in self.default else 0:X}"


class Rendered(NamedTuple):
    """The files of an export that depend on the kind of network."""

    vhdl: dict[str, str]  # The generated units by path, in compile order
    notes: str  # For the README, in Markdown: what goes in and out, and the timing
    extras: dict[str, str]  # Software


# Those that the core drives are marked.
_AXI_LITE = """
awaddr awvalid <awready wdata wstrb wvalid <wready <bresp <bvalid bready
araddr arvalid <arready <rdata <rresp <rvalid rready
"""

CLOCK_PORTS = (
    Port("clk", "in", meaning="The only clock"),
    Port("rst", "in", meaning="Synchronous reset, active high; needed once after power-up"),
)


def stream_ports(
    prefix: str, bits: int, data: str = "", last: str = "", optional: bool = False
) -> list[Port]:
    """Of `s_axis` or `m_axis`, with what TDATA and TLAST mean. An `optional` TLAST is 1 when left open."""
    forward: Literal["in", "out"] = "in" if prefix == "s_axis" else "out"
    return [
        Port(f"{prefix}_tdata", forward, bits, data),
        Port(f"{prefix}_tvalid", forward),
        Port(f"{prefix}_tready", "out" if forward == "in" else "in"),
        Port(f"{prefix}_tlast", forward, None, last, "'1'" if optional else None),
    ]


def axi_lite_ports(address_bits: int) -> list[Port]:
    """The ports of px_axi_lite_port. An input that is left open keeps the bus idle."""
    widths = {"awaddr": address_bits, "wdata": 32, "wstrb": 4, "bresp": 2, "araddr": address_bits}
    widths |= {"rdata": 32, "rresp": 2}
    ports = []
    for signal in _AXI_LITE.split():
        name, level = signal.removeprefix("<"), "'1'" if signal == "wstrb" else "'0'"
        idle = None if name != signal else f"(others => {level})" if name in widths else level
        ports.append(Port(f"s_axil_{name}", "in" if idle else "out", widths.get(name), "AXI4-Lite", idle))
    return ports


def whole_bytes(bits: int) -> int:
    return -(-bits // 8) * 8


def template(file: str, /, **values: object) -> str:
    """Render a file of any templates/ folder. Users' text goes through the filter `quoted` or `markdown`."""
    return _environment().get_template(file).render(values)


def quoted(text: str) -> str:
    """Text on one line of printable ASCII, safe inside a VHDL comment."""
    return json.dumps(text)


def markdown(text: str) -> str:
    """Text that Markdown shows as it is, also in a table's cell."""
    return re.sub(r"[^\w ,;=%/'\"-]|_", lambda found: f"&#{ord(found[0])};", text)


@cache
def _environment() -> jinja2.Environment:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(sorted(Path(__file__).parents[1].glob("*/templates"))),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(quoted=quoted, markdown=markdown)
    return environment
