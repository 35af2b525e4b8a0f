#!/usr/bin/env python3
"""Times cudainterp in a pipeline, on enlarged footage that is in device memory as NV12."""

import argparse
import os
import statistics
import time
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gst_cuda_filters import Frame, frames

if TYPE_CHECKING:
    from gi.repository import Gst

SIZES = {"1080p": (1920, 1080), "4K": (3840, 2160)}
INPUT_RATE, SECOND = 30, 10**9
WARM_UP, ROUNDS = 10, 3


def uploaded(clip: Path, size: tuple[int, int]) -> list[Frame]:
    """There and back again, so that it can be repeated without a cut."""
    caps = f"video/x-raw,format=NV12,width={size[0]},height={size[1]}"
    there = list(
        frames(
            f"filesrc name=file ! decodebin ! cudaresize ! {caps}",
            properties={"file": {"location": str(clip)}},
        )
    )
    return there + there[-2:0:-1]


def squared_error(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.mean((first.astype(np.float32) - second) ** 2))


def new_frames_per_second(ring: list[Frame], preset: str, pairs: int) -> float:
    """The even frames of `ring` go in, and each pair of them gives one new frame."""

    def queue_all(pipeline: "Gst.Pipeline") -> None:
        source = pipeline.get_by_name("source")
        source.set_property("caps", ring[0].sample.get_caps())
        for index in range(WARM_UP + pairs + 1):
            buffer = ring[2 * index % len(ring)].sample.get_buffer().copy()
            buffer.make_writable()
            buffer.pts, buffer.duration = index * SECOND // INPUT_RATE, SECOND // INPUT_RATE
            source.emit("push-buffer", buffer)
        source.emit("end-of-stream")

    pipeline = (
        f"appsrc name=source format=time max-bytes=0 ! cudainterp preset={preset}"
        f" ! video/x-raw,framerate={2 * INPUT_RATE}/1"
    )
    first, last = 2 * WARM_UP - 1, 2 * (WARM_UP + pairs) - 1
    for index, frame in enumerate(frames(pipeline, prepare=queue_all)):
        # Reading a picture waits for the GPU.
        if index in (first, last):
            made = np.asarray(frame.picture(0))
            now = time.perf_counter()
        if index == first:
            start = now

    before, truth, after = (np.asarray(ring[(last + i) % len(ring)].picture(0)) for i in (-1, 0, 1))
    if squared_error(made, truth) > squared_error(before / 2 + after / 2, truth) / 2:
        raise RuntimeError("The last new frame is not much better than a cross-fade.")
    return pairs / (now - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=320, help="in each round (default 320)")
    pairs = parser.parse_args().pairs
    clip = Path(os.environ["CUDAFILTERS_TEST_DATA"]) / "clips/dog_720p.webm"
    print("| New frames/s | `fast` | `balanced` | `best` |\n|---|--:|--:|--:|")
    for name, size in SIZES.items():
        ring = uploaded(clip, size)
        rates = (
            statistics.median(new_frames_per_second(ring, preset, pairs) for _ in range(ROUNDS))
            for preset in ("fast", "balanced", "best")
        )
        print(f"| {name} | {' | '.join(f'{rate:,.0f}' for rate in rates)} |")


if __name__ == "__main__":
    main()
