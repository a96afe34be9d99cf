"""Which spellings are one word. Labels and the cells of text columns follow the same rules."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from perceptrix.table.missing import ABSENT, BLANKS
from perceptrix.table.spelling import NUMBER, folded

_SHORT_WORDS = ("no", "ok", "on", "up", "go", "ja", "si", "ng", "hi", "lo", "in")
_INITIALS = ({"y", "n"}, {"t", "f"}, {"m", "f"})


class Words(NamedTuple):
    cells: pl.Series  # Each word in its commonest spelling, and "" where it is missing
    absent: list[str]  # What was taken as missing, besides empty cells and question marks
    merged: list[str]  # The words that had several spellings
    by_case: bool  # Whether some words differ only in case, and were kept apart


def _key(cell: str) -> str:
    """Equal for the spellings of one word or number. Codes such as Aa, aabb, Co and 07 stay as they are."""
    key = folded(cell)
    is_word = key in _SHORT_WORDS or (re.search(r"[^\W\d_]{3}", key) and not re.fullmatch(r"((.)\2+)+", key))
    return key if is_word or NUMBER.fullmatch(cell) else unicodedata.normalize("NFC", cell)


def unify(cells: pl.Series) -> Words:
    counts = Counter(cells.to_list())
    spellings = [cell for cell, _ in counts.most_common() if cell not in (*BLANKS, *ABSENT)]
    codes = [
        cell for cell in spellings if len(cell) == 2 and cell.isalpha() and _key(cell) not in _SHORT_WORDS
    ]
    if "NA" in counts and codes and all(map(str.isupper, codes)):
        spellings.append("NA")  # North America, beside EU
    key = folded if {*map(folded, spellings)} in _INITIALS else _key
    usual: dict[str, str] = {}
    respelled = {cell: usual.setdefault(key(cell), cell) for cell in spellings}
    return Words(
        cells.replace_strict(respelled, default="", return_dtype=pl.String),
        absent=[cell for cell in ABSENT if cell in counts and cell not in respelled],
        merged=sorted({word for cell, word in respelled.items() if cell != word}),
        by_case=len({word.casefold() for word in usual.values()}) < len(usual),
    )


def respell(cells: pl.Series, known: Sequence[str]) -> pl.Series:
    """Each cell as the one known word that it can be; "" if it is missing, and null if it is new."""
    alike: dict[str, list[str]] = {}
    for word in known:
        alike.setdefault(folded(word), []).append(word)

    def meaning(cell: str) -> str | None:
        if cell in known:
            return cell
        if cell in BLANKS or cell in ABSENT:
            return ""
        words = alike.get(folded(cell), [])
        return words[0] if len(words) == 1 else None

    meanings = {cell: meaning(cell) for cell in cells.unique()}
    if all(cell == word for cell, word in meanings.items()):
        return cells
    return cells.replace_strict(meanings, return_dtype=pl.String)
