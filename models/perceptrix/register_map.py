"""A core's AXI4-Lite registers, each with what the manual says of it."""

from enum import IntEnum
from typing import Self


class RegisterMap(IntEnum):
    """Each member is a byte offset, its access and its meaning."""

    access: str
    meaning: str

    def __new__(cls, offset: int, access: str = "", meaning: str = "") -> Self:
        register = int.__new__(cls, offset)
        register._value_, register.access, register.meaning = offset, access, meaning
        return register

    @classmethod
    def table(cls) -> str:
        """In Markdown, for an export's README and for the manual."""
        rows = (f"| 0x{at:02X} | `{at.name}` | {at.access} | {at.meaning} |\n" for at in cls)
        return "| Offset | Register | Access | Meaning |\n|---|---|---|---|\n" + "".join(rows)
