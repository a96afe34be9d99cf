"""Repairs to the Verilog that old releases of GHDL write. Delete this when they are out of use."""

import re

from perceptrix.errors import ToolError

FIRST_SOUND_VERSION = 5

_MODULE = re.compile(r"^module (\w+).*?^endmodule", re.MULTILINE | re.DOTALL)
_ARCHITECTURE = re.compile(r"^architecture rtl of (\w+) is(.*?)^end rtl;", re.MULTILINE | re.DOTALL)
_SELECT = re.compile(r"with .* select (\w+) <=\n(?:.*,\n)*\s*(.*) when others;")
_CASE = re.compile(r"(    case \(.*\)\n      \S+: (\w+) <=.*\n(?:      \S+: .*\n)*)(?=    endcase)")


def repair(verilog: str, vhdl: str) -> str:
    """`vhdl` is the same netlist from `--out=vhdl`, which has what the Verilog lost under the same names."""
    others = {name: dict(_SELECT.findall(body)) for name, body in _ARCHITECTURE.findall(vhdl)}
    verilog = _MODULE.sub(lambda module: _restore_others(module[0], others[module[1]]), verilog)
    for pattern, replacement in _REWRITES:
        verilog = re.sub(pattern, replacement, verilog, flags=re.MULTILINE)  # type: ignore[call-overload]
    return verilog


def _restore_others(module: str, others: dict[str, str]) -> str:
    def add_default(case: re.Match) -> str:
        if case[2] not in others:
            raise ToolError(f"GHDL's netlist has a case for {case[2]} whose `others` cannot be recovered")
        return f"{case[1]}      default: {case[2]} <= {_from_vhdl(others[case[2]])};\n"

    return _CASE.sub(add_default, module)


def _from_vhdl(value: str) -> str:
    if filled := re.fullmatch(r"\((\d+) downto 0 => '(.)'\)", value):
        return _literal(filled[2] * (int(filled[1]) + 1))
    if value[0] in "'\"":
        return _literal(value[1:-1])
    return value.removeprefix("wrap_")  # The VHDL reads the top's ports through such signals.


def _literal(bits: str) -> str:
    return f"{len(bits)}'b{bits}"


_REWRITES = [
    # Constants wider than 32 bits are quoted strings.
    (r'"([01XZ]+)"', lambda constant: _literal(constant[1])),
    # A signed shift to the right fills with zeros.
    (r"(\$signed\([^()]*\)) >> ", r"\1 >>> "),
    # Signed division is unsigned.
    (r"= (\S+) ([/%]) (\S+); // (sdiv|srem)$", r"= $signed(\1) \2 $signed(\3);"),
    # abs, minimum and maximum are left in VHDL.
    (r"(\w+) <= std_logic_vector\(abs (\S+)\);", r"assign \1 = \2 < 0 ? -\2 : \2;"),
    (r"^  (\w+) <= (\S+) when (.*) else (\S+);", r"  assign \1 = \3 ? \2 : \4;"),
]
