"""What is to be simulated or synthesised."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from perceptrix.errors import InputError
from perceptrix.rtl_files import compile_order


@dataclass(frozen=True)
class Pins:
    """The names of a design's clock and reset, and the prefixes of its buses. It may lack any of them."""

    clock: str = "clk"
    reset: str = "rst"
    source: str = "s_axis"
    sink: str = "m_axis"
    registers: str = "s_axil"
    reset_level: int = 1


@dataclass(frozen=True)
class Design:
    """A top entity with its generics. `sources` are VHDL files from outside the library, in any order.

    GHDL sets only integer, boolean, enumeration and string generics: others need a wrapper in `sources`.
    With `library=False` the sources are all there is, and they are in compile order.
    """

    top: str
    generics: Mapping[str, int | bool | str] = field(default_factory=dict)
    sources: Sequence[Path] = ()
    pins: Pins = Pins()
    library: bool = True
    ports: Mapping[str, int] = field(default_factory=dict)  # Widths that a simulation insists on

    def files(self) -> list[Path]:
        """Every file that the top needs, in compile order."""
        if self.library:
            return compile_order(self.top, sources=self.sources)
        return [Path(source) for source in self.sources]

    def snapshot(self) -> dict[str, bytes]:
        """The files' contents in compile order, under short names that are safe on a command line."""
        contents: dict[str, bytes] = {}
        for index, path in enumerate(self.files()):
            name = "".join(c if c.isascii() and c.isalnum() else "_" for c in path.stem)
            if f"{name}.vhd" in contents:
                name += f"_{index}"
            try:
                contents[f"{name}.vhd"] = path.read_bytes()
            except OSError as error:
                raise InputError(f"cannot read {path}: {error.strerror}") from error
        return contents

    def generic_options(self) -> list[str]:
        return [f"-g{name}={value}" for name, value in self.generics.items()]
