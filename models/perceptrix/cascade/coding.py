"""Codes that turn many classes into two-class chains, as (classes, chains) of +1, -1 and 0."""

from itertools import combinations

import numpy as np

from perceptrix.cascade.network import CascadeNetwork, Integers


def binary_code(n_classes: int) -> Integers:
    """Each chain gives one bit of the class number. For two classes this is the paper's network."""
    bits = np.arange(n_classes)[:, None] >> np.arange((n_classes - 1).bit_length()) & 1
    return 2 * bits - 1


def pairwise_code(n_classes: int) -> Integers:
    """One against one: a chain for each pair, which the other classes ignore."""
    pairs = list(combinations(range(n_classes), 2))
    code = np.zeros((n_classes, len(pairs)), np.int64)
    for chain, pair in enumerate(pairs):
        code[pair, chain] = -1, 1
    return code


def assemble(input_bits: int, chains: list[Integers], code: Integers | None) -> CascadeNetwork:
    """A network from chains whose neurons have their bias last."""
    neurons = np.vstack(chains)
    lengths = tuple(len(chain) for chain in chains)
    return CascadeNetwork(input_bits, neurons[:, :-1].copy(), neurons[:, -1].copy(), lengths, code)
