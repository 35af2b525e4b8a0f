#!/usr/bin/env python3
"""Times cudalabel beside SciPy on one core: numbered labels of 4K GRAY8, with their boxes."""

import os
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gi
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

Array = NDArray[Any]

WIDTH, HEIGHT = 3840, 2160

# More bytes than a core's share of the cache.
COPIES = 8


def scenes() -> Iterator[tuple[str, Array]]:
    if data := os.environ.get("CUDAFILTERS_TEST_DATA"):
        board = np.asarray(Image.open(Path(data) / "nvidia/labels/PCB_1280x720.png"))
        yield "board", np.tile(board, (3, 3)) >= 128
    else:
        print("The board image is skipped: set CUDAFILTERS_TEST_DATA.")
    yield "noise", np.random.default_rng(0).random((HEIGHT, WIDTH)) < 0.5


def milliseconds(call: Callable[[Any], Any], inputs: list[Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    for given in inputs:
        result = call(given)
    return 1000 * (time.perf_counter() - start) / len(inputs), result


def compare(name: str, foreground: Array, connectivity: int) -> None:
    pipeline = Gst.parse_launch(
        f"appsrc name=source caps=video/x-raw,format=GRAY8,width={WIDTH},height={HEIGHT}"
        f" ! cudalabel backend=cpu output=labels connectivity={connectivity}"
        " ! appsink name=sink sync=false"
    )
    pipeline.set_state(Gst.State.PLAYING)

    def ours(frame: Gst.Buffer) -> Gst.Buffer:
        pipeline.get_by_name("source").emit("push-buffer", frame)
        return pipeline.get_by_name("sink").emit("pull-sample").get_buffer()

    def scipy(image: Array) -> Array:
        labels, _ = ndimage.label(image, np.ones((3, 3)) if connectivity == 8 else None)
        ndimage.find_objects(labels)
        return np.asarray(labels)

    levels = foreground.astype(np.uint8) * 255
    frames = [Gst.Buffer.new_wrapped(levels.tobytes()) for _ in range(COPIES)]
    times = []
    for _ in range(6):
        our_time, labels = milliseconds(ours, frames)
        their_time, expected = milliseconds(scipy, [foreground])
        assert labels.extract_dup(0, labels.get_size()) == expected.astype("<u4").tobytes()
        times.append((our_time, their_time))
    pipeline.set_state(Gst.State.NULL)
    our_time, their_time = map(statistics.median, zip(*times[1:], strict=True))
    print(
        f"| Labels, 4K {name}, {connectivity} | {our_time:.1f} | {their_time:.1f}"
        f" | {their_time / our_time:.1f}× |"
    )


if __name__ == "__main__":
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    Gst.init([])
    print("| CPU, one core | Ours, ms | SciPy, ms | Speed against it |\n|---|--:|--:|--:|")
    for scene in scenes():
        for neighbours in (4, 8):
            compare(*scene, neighbours)
