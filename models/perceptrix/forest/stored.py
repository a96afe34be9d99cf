"""A forest in the model file."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, FiniteFloat, NonNegativeInt, model_validator

from perceptrix.forest.network import (
    ALONE,
    COUNTER_BITS,
    MAX_LEARNING_TABLES,
    MAX_NEURONS,
    MAX_TABLES,
    ForestNetwork,
)
from perceptrix.quantiser import MAX_INPUT_BITS, Quantiser
from perceptrix.table.encoding import Record
from perceptrix.toolchain.families import Family

_DIGITS = "0123456789abcdef"


class StoredForest(Record):
    """A table's `entries` are one hexadecimal digit each, with entry 0 first."""

    kind: Literal["forest"] = "forest"
    family: Family = Field(strict=False)
    input_bits: int = Field(ge=1, le=MAX_INPUT_BITS)
    signed: bool
    offsets: list[FiniteFloat] = Field(min_length=1)
    scales: list[FiniteFloat]
    sources: list[NonNegativeInt] = Field(min_length=1, max_length=MAX_NEURONS)
    thresholds: list[int]
    partners: list[NonNegativeInt | None] | None = None
    selects: list[Annotated[list[NonNegativeInt], Field(min_length=2, max_length=6)]] = Field(
        min_length=1, max_length=MAX_TABLES
    )
    entry_bits: int = 1
    margin: int = Field(0, ge=0, le=1 << 24)
    run_limit: int | None = Field(None, ge=1, le=255)
    entries: list[str]
    count_sizes: list[NonNegativeInt]
    biases: list[Annotated[int, Field(ge=-(1 << 24), le=1 << 24)]]
    quantity_steps: list[FiniteFloat] | None = None
    quantity_offsets: list[FiniteFloat] | None = None

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        if self.entry_bits not in (1, COUNTER_BITS):
            raise ValueError(f"an entry must have 1 bit, or {COUNTER_BITS}")
        if self.entry_bits > 1 and (self.quantity_steps or len(self.selects) > MAX_LEARNING_TABLES):
            raise ValueError(f"a forest that learns must classify, with at most {MAX_LEARNING_TABLES} tables")
        fields, digits = self._quantiser(), _DIGITS[: 1 << self.entry_bits]
        if len(self.offsets) != len(self.scales):
            raise ValueError("the offsets and the scales must be equally many")
        if len(self.sources) != len(self.thresholds) or max(self.sources) >= len(self.scales):
            raise ValueError("each neuron must have one of the inputs as its source, and one threshold")
        if not fields.low <= min(self.thresholds) <= max(self.thresholds) < fields.high:
            raise ValueError(f"a threshold must be from {fields.low} to {fields.high - 1}")
        if self.partners is not None and len(self.partners) != len(self.sources):
            raise ValueError("the partners and the neurons must be equally many")
        for partner, mask in zip(self.partners or (), self.thresholds, strict=False):
            if partner is not None and (partner >= len(self.scales) or mask < 0 or mask & (mask + 1)):
                raise ValueError("a partner must be an input, with a threshold one below a power of two")
        if len({*map(len, self.selects)}) != 1 or max(map(max, self.selects)) >= len(self.sources):
            raise ValueError("each table must select by equally many of the neurons")
        size = 1 << len(self.selects[0])
        if [*map(len, self.entries)] != [size] * len(self.selects) or "".join(self.entries).strip(digits):
            raise ValueError(f"each table must have {size} entries, from 0 to {digits[-1]}")
        if sum(self.count_sizes) != len(self.selects) or len(self.biases) != len(self.count_sizes):
            raise ValueError("the counts must share out all the tables, and each must have one bias")
        if self.quantity_steps is not None or self.quantity_offsets is not None:
            lengths = {len(self.quantity_steps or ()), len(self.quantity_offsets or ())}
            if lengths != {len(self.biases)} or any(self.biases):
                raise ValueError("each quantity must have one step, one offset and a bias of 0")
        return self

    def _quantiser(self) -> Quantiser:
        return Quantiser(self.input_bits, np.array(self.offsets), np.array(self.scales), self.signed)

    @classmethod
    def of(cls, network: ForestNetwork, quantiser: Quantiser) -> Self:
        digits = np.frombuffer(_DIGITS.encode(), np.uint8)[network.entries]
        partners = [None if partner == ALONE else partner for partner in network.partners.tolist()]
        return cls(
            family=network.family,
            input_bits=network.input_bits,
            signed=network.signed,
            offsets=quantiser.offsets.tolist(),
            scales=quantiser.scales.tolist(),
            sources=network.sources.tolist(),
            thresholds=network.thresholds.tolist(),
            partners=partners if len(network.pairs) else None,
            selects=network.selects.tolist(),
            entry_bits=network.entry_bits,
            margin=int(network.margin),
            run_limit=network.run_limit or None,
            entries=[table.tobytes().decode() for table in digits],
            count_sizes=[int(size) for size in network.count_sizes],
            biases=network.biases.tolist(),
            quantity_steps=None if network.steps is None else network.steps.tolist(),
            quantity_offsets=None if network.offsets is None else network.offsets.tolist(),
        )

    def build(self) -> tuple[ForestNetwork, Quantiser]:
        partners = self.partners or [None] * len(self.sources)
        network = ForestNetwork(
            family=self.family,
            n_inputs=len(self.scales),
            input_bits=self.input_bits,
            signed=self.signed,
            sources=np.array(self.sources, np.int64),
            thresholds=np.array(self.thresholds, np.int64),
            partners=np.array([ALONE if partner is None else partner for partner in partners], np.int64),
            selects=np.array(self.selects, np.int64),
            entries=np.array([[*map(_DIGITS.index, table)] for table in self.entries], np.uint8),
            count_sizes=tuple(self.count_sizes),
            biases=np.array(self.biases, np.int64),
            steps=None if self.quantity_steps is None else np.array(self.quantity_steps),
            offsets=None if self.quantity_offsets is None else np.array(self.quantity_offsets),
            entry_bits=self.entry_bits,
            margin=self.margin,
            run_limit=self.run_limit or 0,
        )
        return network, self._quantiser()
