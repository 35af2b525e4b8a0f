#!/usr/bin/env python3
"""Times cudamorph and the background model beside OpenCV on one core, on the board and the road."""

import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import gi
import numpy as np
from numpy.typing import NDArray

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

Array = NDArray[Any]
Work = Callable[[Array], Array]

# More bytes than a core's share of the cache.
COPIES = 8


def milliseconds(call: Callable[[Any], Any], inputs: list[Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    for given in inputs:
        result = call(given)
    return 1000 * (time.perf_counter() - start) / len(inputs), result


def compare(name: str, element: str, peer: Work, frames: list[Array], agreement: float) -> None:
    """`frames` are GRAY8, or BGR that we get as I420. `agreement` is a share of the pixels."""
    height, width = frames[0].shape[:2]
    is_color = frames[0].ndim > 2
    pipeline = Gst.parse_launch(
        f"appsrc name=source caps=video/x-raw,format={'I420' if is_color else 'GRAY8'},"
        f"width={width},height={height},framerate=25/2"
        f" ! {element} backend=cpu ! appsink name=sink sync=false"
    )
    pipeline.set_state(Gst.State.PLAYING)

    def ours(frame: Gst.Buffer) -> Gst.Buffer:
        pipeline.get_by_name("source").emit("push-buffer", frame)
        return pipeline.get_by_name("sink").emit("pull-sample").get_buffer()

    stored = [
        cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_I420) if is_color else frame for frame in frames
    ]
    buffers = [Gst.Buffer.new_wrapped(frame.tobytes()) for frame in stored]
    times = []
    for _ in range(4):
        our_time, result = milliseconds(ours, buffers)
        their_time, expected = milliseconds(peer, frames)
        levels = np.frombuffer(result.extract_dup(0, result.get_size()), np.uint8)
        assert (levels == np.rint(expected.ravel().clip(0, 255))).mean() >= agreement, name
        times.append((our_time, their_time))
    pipeline.set_state(Gst.State.NULL)
    our_time, their_time = map(statistics.median, zip(*times[1:], strict=True))
    print(f"| {name} | {our_time:.1f} | {their_time:.1f} | {their_time / our_time:.1f}× |")


def morphology(op: str, shape: str, radius: int, frames: list[Array]) -> None:
    y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    element = ((x**2 + y**2 <= radius**2) | (shape == "square")).astype(np.uint8)
    code = getattr(cv2, f"MORPH_{op.upper().replace('-', '')}")
    compare(
        f"4K, {op}, {shape} of radius {radius}",
        f"cudamorph op={op} shape={shape} radius={radius}",
        lambda frame: cv2.morphologyEx(frame, code, element),
        frames,
        1,
    )


def road(data: Path) -> list[Array]:
    """The four seconds before the first car."""
    clip = cv2.VideoCapture(str(data / "counting/cars.mp4"))
    return [cv2.resize(clip.read()[1], (1920, 1080)) for _ in range(50)]


def main() -> None:
    data = Path(os.environ["CUDAFILTERS_TEST_DATA"])
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    cv2.setNumThreads(1)
    Gst.init([])
    board = cv2.imread(str(data / "nvidia/labels/PCB_1280x720.png"), cv2.IMREAD_GRAYSCALE)
    masks = [255 * (np.tile(board, (3, 3)) >= 128).astype(np.uint8) for _ in range(COPIES)]
    print("| CPU, one core | Ours, ms | OpenCV, ms | Speed against it |\n|---|--:|--:|--:|")
    for case in [
        ("erode", "disc", 1),
        ("open", "disc", 2),
        ("close", "disc", 10),
        ("dilate", "square", 1),
        ("top-hat", "square", 7),
        ("dilate", "square", 255),
    ]:
        morphology(*case, masks)
    compare(
        "4K, distance",
        "cudamorph op=distance",
        lambda mask: cv2.distanceTransform(mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE),
        masks,
        1,
    )
    model = cv2.createBackgroundSubtractorMOG2()
    element = "cudacompare reference=background op=differs"
    compare("1080p, background, against MOG2", element, model.apply, road(data), 0.98)


if __name__ == "__main__":
    main()
