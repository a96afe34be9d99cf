"""The faults that can be planted in a VHDL file, by rule."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from perceptrix.rtl_files import blank_comments

# Where a change would be no fault in the logic, or one that any run at all would find.
_LEFT_ALONE = re.compile(
    r"""^entity\s.*?^end\b                                         # generics' defaults and ranges
      | ^\s*type\ \w+\ is\ record\b.*?\bend\ record\b              # declarations of fields, as below
      | ^\s*(?:signal|variable|type|subtype|alias|attribute)\s.*?;  # a wider range changes nothing
      | \b(?:assert|report)\s.*?;                                  # a weaker check changes nothing
      | \((?:[^()]|\([^()]*\))*\bdownto\b(?:[^()]|\([^()]*\))*\)   # another width does not elaborate
      | ^[ \d,-]+$                                                 # a table of numbers would swamp the draw
    """,
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)

_SWAPS = {
    "operator": [
        (r"(?<= )\+(?= )", "-"),
        (r"(?<= )-(?= )(?! 1\b)", "+"),
        (r"(?<= )\*(?= )", "+"),
        (r"\band\b", "or"),
        (r"\bx?or\b", "and"),
        (r"\bshift_left\b", "shift_right"),
        (r"\bshift_right\b", "shift_left"),
    ],
    "condition": [
        (r"(?<= )=(?= )", "/="),
        (r"/=", "="),
        (r"\bnot ", ""),
        (r"\b(if|elsif) (?!rising_edge)([^;=]*?) then\b", r"\1 not (\2) then"),
        (r"(?<== )'0'(?=;| when)|(?<==> )'0'", "'1'"),
        (r"(?<== )'1'(?=;| when)|(?<==> )'1'", "'0'"),
        (r"\btrue\b", "false"),
        (r"\bfalse\b", "true"),
    ],
    "bound": [
        (r"(?<= )<(?= )", "<="),
        (r"(?<= )>(?= )", ">="),
        (r"(?<= )>=(?= )", ">"),
        (r" [-+] 1\b", ""),
    ],
}
_NUMBER = re.compile(r"(?<![\w'#.])(?<![-+] )\d+(?![\w'#.])")
_RESET = re.compile(r"\bif rst\b[^;]*?\bthen\b(.*?)\b(?:end if|elsif|else$)", re.DOTALL | re.MULTILINE)
_STATEMENT = re.compile(r"\w[^;]*[<:]=[^;]*;")


@dataclass(frozen=True)
class Mutant:
    file: str
    rule: str
    start: int
    end: int
    replacement: str

    def plant(self, vhdl: str) -> str:
        return vhdl[: self.start] + self.replacement + vhdl[self.end :]

    def describe(self, vhdl: str) -> str:
        """Where it is, then the line as it was and as it becomes."""
        index = vhdl.count("\n", 0, self.start)
        before, after = (" ".join(text.split("\n")[index].split()) for text in (vhdl, self.plant(vhdl)))
        return f"{self.file}:{index + 1} ({self.rule})\n  - {before}\n  + {after}"


def mutants_of(file: str, vhdl: str) -> Iterator[Mutant]:
    code = _LEFT_ALONE.sub(lambda found: "#" * len(found[0]), blank_comments(vhdl))
    for rule, swaps in _SWAPS.items():
        for pattern, replacement in swaps:
            for found in re.finditer(pattern, code):
                # Groups are taken from the real text, since parts of `code` are blanked.
                text = replacement
                for group in range(1, found.re.groups + 1):
                    text = text.replace(f"\\{group}", vhdl[found.start(group) : found.end(group)])
                yield Mutant(file, rule, *found.span(), text)
    for found in _NUMBER.finditer(code):
        yield Mutant(file, "bound", *found.span(), str(int(found[0]) + 1))
    for block in _RESET.finditer(code):
        for found in _STATEMENT.finditer(code, *block.span(1)):
            yield Mutant(file, "reset", *found.span(), "null;")
