"""A table's rows through a board, with each result compared with the golden model's."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptrix.board.bridge import Bridge, Bytes
from perceptrix.board.link import BoardError
from perceptrix.board.top import DesignId, Widths
from perceptrix.errors import InputError
from perceptrix.export.folder import IpFolder
from perceptrix.export.streams import Fields, Streams, integers
from perceptrix.model import Model
from perceptrix.model_file import dumps
from perceptrix.progress import Progress, silent
from perceptrix.table.encoding import Features

_BATCH_BYTES = 1 << 17  # The line falls idle between batches, for about a hundredth of this one's time.


class BoardCore:
    """The core of an IP folder, on a board. It refuses a board that holds anything else.

    A board keeps what it has learned until it is loaded again. The golden model then starts from that.
    """

    def __init__(self, folder: IpFolder, bridge: Bridge) -> None:
        self.bridge, self._widths = bridge, Widths.of(folder)
        self._streams = folder.core()
        self.rows = self.mismatches = 0
        self.first_difference: str | None = None

        identity, expected = bridge.identity(), DesignId.of(folder)
        if identity.design != expected:
            held = (
                "another export of this model" if identity.design.model == expected.model else "another model"
            )
            raise BoardError(
                f"the board holds {held}, not that of {folder.path}. Load this folder's bitstream"
            )
        self.had_learned = identity.learned and self._streams.learns
        if self.had_learned:
            self._streams.model = self._streams.read_model(bridge)

    def run(
        self, features: Features, targets: NDArray[Any] | None = None, progress: Progress = silent
    ) -> Iterator[NDArray[Any]]:
        """The board's answers, in batches, as `Model.classify` or `Model.estimate` gives them.

        With the `targets` of `read_examples`, the board learns from each row after it has answered it.
        """
        if targets is not None:
            check_learns(self._streams)
        layout = self._streams.layout
        bits = max(layout.inputs * layout.input_bits, layout.outputs * layout.output_bits)
        step = max(1, 8 * _BATCH_BYTES // bits)
        task = "Answering" if targets is None else "Learning"
        for at in range(0, len(features), step):
            yield self._batch(
                np.ascontiguousarray(features[at : at + step]),
                None if targets is None else targets[at : at + step],
                lambda done, at=at: progress(task, at + done, len(features)),  # type: ignore[misc]
            )

    def learned_model(self) -> Model:
        """What the board holds now. If the golden model holds something else, that is a mismatch."""
        check_learns(self._streams)
        # The scores of its training were not those of this network.
        held, golden = (
            replace(model, training=None)
            for model in (self._streams.read_model(self.bridge), self._streams.model)
        )
        if dumps(held) != dumps(golden):
            self._differs(1, "after learning, the board does not hold what the golden model does")
        return held

    def _batch(self, features: Features, targets: Any, on_results: Callable[[int], None]) -> NDArray[Any]:
        streams, widths, layout = self._streams, self._widths, self._streams.layout
        if targets is None:
            samples, users = streams.samples(features), None
            expected = streams.results(samples)
        else:
            samples, numbers = streams.training_samples(features, targets)
            users = to_beats(numbers[:, None], widths.user, widths.user)[:, 0]
            expected = streams.learn(samples, numbers)
        due = to_beats(expected, layout.output_bits, widths.result)
        reply = self.bridge.send(
            to_beats(samples, layout.input_bits, widths.sample), due[0].size, users, on_results
        )
        results, expected = (
            from_beats(beats.reshape(due.shape), layout.output_bits, widths.result)[:, : layout.outputs]
            for beats in (reply, due)
        )
        if len(wrong := np.flatnonzero((results != expected).any(axis=1))):
            got, wanted = (" ".join(map(hex, rows[wrong[0]].tolist())) for rows in (results, expected))
            row = self.rows + wrong[0] + 1
            self._differs(len(wrong), f"on row {row:,} the board gave {got}, and the golden model {wanted}")
        self.rows += len(features)
        return self._answers(results)

    def _answers(self, results: Fields) -> NDArray[Any]:
        answers, model = self._streams.answers(results), self._streams.model
        if model.labels is None:
            return model.encoding.decode_targets(answers)
        if answers.max() >= len(model.labels):
            raise BoardError(f"the board gave class {answers.max()}, which the model does not have")
        return answers

    def _differs(self, count: int, story: str) -> None:
        self.mismatches += count
        self.first_difference = self.first_difference or story


def check_learns(streams: Streams) -> None:
    if not streams.learns:
        raise InputError(
            f"--learn needs a core that learns, and this is {streams.model.core.noun} that does not"
        )


def to_beats(fields: Fields, field_bits: int, beat_bits: int) -> Bytes:
    """(rows, beats, bytes), by the rule of `Layout`."""
    lanes = beat_bits // field_bits
    words = np.pad(integers(fields), [(0, 0), (0, -fields.shape[1] % lanes)]).astype("<i8", order="C")
    octets = words.view(np.uint8).reshape(len(fields), -1, lanes, 8)
    bits = np.unpackbits(octets, axis=3, count=field_bits, bitorder="little").reshape(*octets.shape[:2], -1)
    return np.packbits(np.pad(bits, [(0, 0), (0, 0), (0, beat_bits % field_bits)]), axis=2, bitorder="little")


def from_beats(beats: Bytes, field_bits: int, beat_bits: int) -> Fields:
    """The unsigned fields of (rows, beats, bytes), with any that only fill the last beat."""
    used = beat_bits // field_bits * field_bits
    bits = np.unpackbits(beats, axis=2, count=used, bitorder="little").reshape(len(beats), -1, field_bits)
    return bits.astype(np.int64) @ (1 << np.arange(field_bits))
