"""The generics that size an MLP core, and how far they go."""

from collections.abc import Sequence

from perceptrix.errors import InputError
from perceptrix.mlp.registers import DEEPEST

MOST_LANES = 256
WIDEST_LAYER = 65536


def core_limits(*networks: Sequence[int]) -> dict[str, int]:
    """The limits of the smallest core that holds each of these networks, which are given by their sizes."""
    for sizes in networks:
        if max(sizes) > WIDEST_LAYER or len(sizes) - 2 > DEEPEST:
            raise InputError(
                f"a core holds at most {DEEPEST} hidden layers, and {WIDEST_LAYER} values a layer"
            )
    return {
        "MAX_INPUTS": max(sizes[0] for sizes in networks),
        "MAX_HIDDEN": max((size for sizes in networks for size in sizes[1:-1]), default=1),
        "MAX_HIDDEN_LAYERS": max(len(sizes) - 2 for sizes in networks),
        "MAX_OUTPUTS": max(sizes[-1] for sizes in networks),
    }
