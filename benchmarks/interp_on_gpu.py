#!/usr/bin/env python3
"""Times cudainterp in a pipeline, on enlarged footage that is in device memory as NV12."""

import argparse
import statistics
import time

import numpy as np
from footage_on_gpu import RATE, SIZES, SOURCE, enlarged, queueing, squared_error, there_and_back

from gst_cuda_filters import Frame, frames

WARM_UP, ROUNDS = 10, 3


def new_frames_per_second(ring: list[Frame], preset: str, pairs: int) -> float:
    """The even frames of `ring` go in, and each pair of them gives one new frame."""

    pipeline = f"{SOURCE} ! cudainterp preset={preset} ! video/x-raw,framerate={2 * RATE}/1"
    inputs = [ring[2 * index % len(ring)] for index in range(WARM_UP + pairs + 1)]
    first, last = 2 * WARM_UP - 1, 2 * (WARM_UP + pairs) - 1
    for index, frame in enumerate(frames(pipeline, prepare=queueing(inputs))):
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
    print("| New frames/s | `fast` | `balanced` | `best` |\n|---|--:|--:|--:|")
    for name, size in SIZES.items():
        ring = there_and_back(enlarged(size))
        rates = (
            statistics.median(new_frames_per_second(ring, preset, pairs) for _ in range(ROUNDS))
            for preset in ("fast", "balanced", "best")
        )
        print(f"| {name} | {' | '.join(f'{rate:,.0f}' for rate in rates)} |")


if __name__ == "__main__":
    main()
