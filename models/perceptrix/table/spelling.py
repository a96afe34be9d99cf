"""Text without all that changes when it is retyped."""

import re
import unicodedata

NUMBER = re.compile(r"[-+]?(?:0|[1-9]\d{0,14})(?:\.\d*|,(?!\d{3}$)\d+)?(?:[eE][-+]?\d{1,2})?")


def simplified(name: str) -> str:
    """A column's name without the case, spaces, hyphens and underscores that change when it is retyped."""
    return re.sub(r"[\s_]|(?<=\w)-(?=\w)", "", unicodedata.normalize("NFKC", name).casefold())


def folded(cell: str) -> str:
    """What is left of a cell when its case, and all else that can differ unseen, is taken away."""
    text = " ".join(unicodedata.normalize("NFKC", cell).casefold().split())
    if NUMBER.fullmatch(number := re.sub(r"^0+(?=\d)", "", text)):
        return repr(float(number.replace(",", ".")) + 0.0)
    return re.sub(r"(?<=\w\w)\.$", "", text)
