"""Times an element on the CPU backend beside a peer, in alternating rounds on one core."""

import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gi
from numpy.typing import NDArray

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

Array = NDArray[Any]
Work = Callable[[Array], Array]

# More bytes than a core's share of the cache.
COPIES = 8


def start() -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    Gst.init([])


def milliseconds(call: Callable[[Any], Any], inputs: list[Any]) -> tuple[float, Any]:
    began = time.perf_counter()
    for given in inputs:
        result = call(given)
    return 1000 * (time.perf_counter() - began) / len(inputs), result


@dataclass(kw_only=True)
class Comparison:
    name: str
    element: str
    caps: str
    frames: list[Array]
    peer: Work
    peer_frames: list[Array]
    # Is given the last result of a round: our bytes and the peer's array.
    agree: Callable[[bytes, Array], bool]

    def print_row(self, rounds: int) -> None:
        """The median of `rounds`, after one that warms up."""
        pipeline = Gst.parse_launch(
            f"appsrc name=source caps=video/x-raw,{self.caps}"
            f" ! {self.element} backend=cpu ! appsink name=sink sync=false"
        )
        pipeline.set_state(Gst.State.PLAYING)

        def ours(frame: Gst.Buffer) -> Gst.Buffer:
            pipeline.get_by_name("source").emit("push-buffer", frame)
            return pipeline.get_by_name("sink").emit("pull-sample").get_buffer()

        buffers = [Gst.Buffer.new_wrapped(frame.tobytes()) for frame in self.frames]
        times = []
        for _ in range(1 + rounds):
            our_time, result = milliseconds(ours, buffers)
            their_time, expected = milliseconds(self.peer, self.peer_frames)
            assert self.agree(result.extract_dup(0, result.get_size()), expected), self.name
            times.append((our_time, their_time))
        pipeline.set_state(Gst.State.NULL)
        our_time, their_time = map(statistics.median, zip(*times[1:], strict=True))
        print(f"| {self.name} | {our_time:.1f} | {their_time:.1f} | {their_time / our_time:.1f}× |")
