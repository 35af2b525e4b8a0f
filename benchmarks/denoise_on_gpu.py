#!/usr/bin/env python3
"""Times cudadenoise in a pipeline, on enlarged footage with noise that is in device memory."""

import argparse
import statistics
import subprocess
import tempfile
import time

import numpy as np
from footage_on_gpu import SIZES, SOURCE, enlarged, queueing, squared_error, there_and_back

from gst_cuda_filters import Frame, frames

SETTINGS = ["preset=fast", "preset=balanced", "preset=best", "live=true", "preset=best radius=4"]
SIGMA, WARM_UP, ROUNDS = 10, 20, 3


def with_noise(clip: list[Frame]) -> list[Frame]:
    """The conversion from I420 only interleaves the chroma, and leaves the frames on the GPU."""
    random = np.random.default_rng(0)
    with tempfile.NamedTemporaryFile() as file:
        for frame in clip:
            luma, chroma = (np.asarray(frame.picture(plane)) for plane in (0, 1))
            levels = np.concatenate([luma.ravel(), np.moveaxis(chroma, -1, 0).ravel()])
            noise = SIGMA * random.standard_normal(levels.size, np.float32)
            file.write(np.rint(levels + noise).clip(0, 255).astype(np.uint8).tobytes())
        file.flush()
        return list(
            frames(
                f"filesrc name=file ! rawvideoparse width={luma.shape[1]} height={luma.shape[0]}"
                " ! cudaresize ! video/x-raw,format=NV12",
                properties={"file": {"location": file.name}},
            )
        )


def megabytes_in_use() -> float:
    query = "nvidia-smi --id=0 --query-gpu=memory.used --format=csv,noheader,nounits"
    return float(subprocess.check_output(query.split())) * 2**20 / 10**6


def one_round(
    clean: list[Frame], noisy: list[Frame], settings: str, count: int
) -> tuple[float, float]:
    """Frames a second and megabytes. More frames follow the timed ones, so that none is drained."""
    inputs = [noisy[index % len(noisy)] for index in range(count + 2 * WARM_UP)]
    last = WARM_UP + count
    idle = megabytes_in_use()
    for index, frame in enumerate(
        frames(f"{SOURCE} ! cudadenoise {settings}", prepare=queueing(inputs))
    ):
        # Reading a picture waits for the GPU.
        if index in (WARM_UP, last):
            made = np.asarray(frame.picture(0))
            now = time.perf_counter()
        if index == WARM_UP:
            start = now
        if index == last:
            memory = megabytes_in_use() - idle

    if squared_error(made, np.asarray(clean[last % len(clean)].picture(0))) > SIGMA**2 / 10:
        raise RuntimeError("The last frame has lost less than 10 dB of its noise.")
    return count / (now - start), memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=192, help="in each round (default 192)")
    count = parser.parse_args().frames
    print("| NV12 | Settings | Frames/s | Device memory, MB |\n|---|---|--:|--:|")
    for name, size in SIZES.items():
        clip = enlarged(size)
        clean, noisy = there_and_back(clip), there_and_back(with_noise(clip))
        for settings in SETTINGS:
            rounds = [one_round(clean, noisy, settings, count) for _ in range(ROUNDS)]
            rate, memory = map(statistics.median, zip(*rounds, strict=True))
            print(f"| {name} | `{settings}` | {rate:,.0f} | {memory:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
