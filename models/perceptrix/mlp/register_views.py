"""The register map as a VHDL package and as the manual's tables. Tests hold both files to these."""

from perceptrix.mlp.registers import (
    ADDRESS_WIDTH,
    BIT_MEANINGS,
    CORE_ID,
    CORE_REVISION,
    CORE_VERSION,
    DEEPEST,
    FIELDS,
    Field,
    Register,
)


def _bits() -> list[tuple[str, int, str]]:
    return [(f"{type(b).__name__.upper()}_{b.name}", b.bit_length() - 1, why) for b, why in BIT_MEANINGS]


def named_fields() -> list[tuple[str, Field]]:
    return [(f"{at.name}_{field.name.upper()}", field) for at, fields in FIELDS.items() for field in fields]


def _constants(comment: str, values: dict[str, int]) -> str:
    width = max(map(len, values))
    lines = (f"  constant {name:{width}} : natural := {value};\n" for name, value in values.items())
    return f"  -- {comment}\n{''.join(lines)}\n"


def vhdl_package() -> str:
    identity = {
        "MLP_CORE_ID": CORE_ID,
        "MLP_CORE_VERSION": CORE_VERSION,
        "MLP_CORE_REVISION": CORE_REVISION,
        "MLP_ADDRESS_WIDTH": ADDRESS_WIDTH,
        "MLP_DEEPEST": DEEPEST,
        "MLP_FIRST_GUARDED": min(register for register in Register if "guarded" in register.access) // 4,
    }
    return (
        "-- The MLP core's register map. Generated from perceptrix.mlp.registers by `make registers`.\n\n"
        "package px_mlp_registers_pkg is\n\n"
        + _constants("The map", identity)
        + _constants("Word addresses", {f"REG_{register.name}": register // 4 for register in Register})
        + _constants("Bit numbers", {name: bit for name, bit, _ in _bits()})
        + _constants("The lowest bit of each field", {name: field.shift for name, field in named_fields()})
        + "end package px_mlp_registers_pkg;\n"
    )


def manual_tables() -> str:
    rows = [Register.table(), "| Name | Bits | Meaning |", "|---|---|---|"]
    rows += [f"| `{name}` | {bit} | {meaning} |" for name, bit, meaning in _bits()]
    for name, (_, shift, width, meaning) in named_fields():
        bits = f"{shift + width - 1}:{shift}" if width > 1 else shift
        rows.append(f"| `{name}` | {bits} | {meaning} |")
    return "\n".join(rows) + "\n"
