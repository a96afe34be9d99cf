"""Tables as the docs hold them."""

from typing import Any


def table(title: str, header: list[Any], rows: list[list[Any]]) -> None:
    lines = [header, ["---"] * len(header), *rows]
    print(f"\n{title}\n", *(f"| {' | '.join(map(str, line))} |" for line in lines), sep="\n", flush=True)
