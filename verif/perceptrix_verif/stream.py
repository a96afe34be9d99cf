"""Scenarios for any core that answers each packet of its input stream with one on its result stream."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from perceptrix.export.streams import Streams
from perceptrix_verif.bench import Bench, ProtocolError
from perceptrix_verif.packets import Packets
from perceptrix_verif.words import pack

TIMED = 3
"""The first samples meet no stall, so their results show the core's own pace."""

BATCHES = 20
MOST_VALUES_AT_ONCE = 1 << 18
STALL_SHARE = 0.3
LONGEST_TAIL = 100  # Clocks to wait for a result too many
AFTER_RESET = 8  # Samples


class Trace(NamedTuple):
    """What a core made of the samples."""

    results: Packets
    latency: int  # Clocks from the first sample's last beat to the end of its result
    cycles_per_sample: float


def packets_of(core: Streams, samples: np.ndarray) -> np.ndarray:
    """A row of beats on the input stream for each sample."""
    return _in_beats(samples, core.layout.input_bits, core, "s_axis_tdata")


def results_of(core: Streams, samples: np.ndarray) -> np.ndarray:
    """A row of beats on the result stream for each sample. A classifier's ends with the class."""
    return _in_beats(core.results(samples), core.layout.output_bits, core, "m_axis_tdata")


def _in_beats(fields: np.ndarray, bits: int, core: Streams, pin: str) -> np.ndarray:
    (lanes,) = ((port.bits or 1) // bits for port in core.ports if port.name == pin)
    padded = np.pad(fields, [(0, 0), (0, -fields.shape[1] % lanes)])
    return fields if lanes == 1 else pack(padded.reshape(len(fields), -1, lanes), bits)


async def stream(
    bench: Bench, send: Callable[[np.ndarray], None], samples: np.ndarray, task: str = "Verifying"
) -> Trace:
    """Have `send` queue two samples or more: a few for the timing, then batches, every fourth with stalls."""
    size = min(len(samples) // BATCHES, MOST_VALUES_AT_ONCE // samples[0].size) + 1
    batches = np.split(samples, range(TIMED, len(samples), size))
    earlier = len(bench.accepted) + bench.unsent
    send(batches[0])
    beats = bench.unsent // len(batches[0])
    parts, done = [], 0
    for index, batch in enumerate(batches):
        bench.progress(task, done, len(samples))
        bench.stall(*[STALL_SHARE * (index % 4 == 1)] * 2)
        for following in batches[index + 1 : index + 2]:  # Queued ahead, so that a pipeline stays full
            send(following)
        parts.append(await bench.receive(len(batch)))
        done += len(batch)
    bench.stall()
    timed = parts[0].cycles
    latency = int(timed[0] - bench.accepted[earlier + beats - 1])
    await bench.tick(min(latency, LONGEST_TAIL))
    return Trace(Packets.join(parts), latency, float(np.diff(timed).mean()))


async def check_reset_under_way(
    bench: Bench, core: Streams, samples: np.ndarray, broken: Sequence[np.ndarray] = ()
) -> None:
    """A reset must drop the sample under way, and harm no other. So must `broken` packets, and be flagged."""
    packets = packets_of(core, samples[:AFTER_RESET])
    if len(broken) and bench["framing_error"]:
        raise ProtocolError("whole samples set framing_error")
    bench.send(packets[:1])
    await bench.drain()
    await bench.reset()
    if len(broken):
        bench.send(broken)
    bench.send(packets)
    await bench.expect(results_of(core, samples[:AFTER_RESET]), {"inputs": samples[:AFTER_RESET]})
    if len(broken) and not bench["framing_error"]:
        raise ProtocolError("a packet of the wrong length did not set framing_error")
