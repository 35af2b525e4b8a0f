#!/usr/bin/env python3
"""Times cudadct on one core, on 1080p I420, beside a copy of the frame and FFmpeg's dctdnoiz."""

import collections
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gi
import numpy as np
from numpy.typing import NDArray

sys.path.append(str(Path(__file__).parent.parent / "tests" / "reference"))
from formats import FORMATS, psnr
from test_dct import libjpeg_tables, quantized

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

Array = NDArray[Any]

I420 = FORMATS["I420"]
WIDTH, HEIGHT = 1920, 1080
SIGMA = 10

# Inputs and outputs both rotate through several times the last-level cache.
RING = 64


def scene(noise: float) -> list[Array]:
    random = np.random.default_rng(0)
    waves = [
        np.fromfunction(lambda y, x, _: 128 + 60 * np.sin(x / 9) * np.cos(y / 13), shape)
        for shape in I420.shapes(WIDTH, HEIGHT)
    ]
    return [np.rint(wave + random.normal(0, noise, wave.shape)).clip(0, 255) for wave in waves]


def median_of_rounds(one_round: Callable[[], float]) -> float:
    return statistics.median([one_round() for _ in range(6)][1:])


def milliseconds(call: Callable[[int], None]) -> float:
    def one_round() -> float:
        start = time.perf_counter()
        for index in range(RING):
            call(index)
        return 1000 * (time.perf_counter() - start) / RING

    return median_of_rounds(one_round)


def time_ours(properties: str, raw: bytes) -> tuple[float, Array]:
    """Returns the time and the luma of the result."""
    pipeline = Gst.parse_launch(
        f"appsrc name=source caps=video/x-raw,format=I420,width={WIDTH},height={HEIGHT}"
        f" ! cudadct backend=cpu {properties} ! appsink name=sink sync=false"
    )
    pipeline.set_state(Gst.State.PLAYING)
    source, sink = pipeline.get_by_name("source"), pipeline.get_by_name("sink")
    inputs = [Gst.Buffer.new_wrapped(raw) for _ in range(RING)]
    outputs: collections.deque[Gst.Buffer] = collections.deque(maxlen=RING)

    def call(index: int) -> None:
        source.emit("push-buffer", inputs[index])
        outputs.append(sink.emit("pull-sample").get_buffer())

    elapsed = milliseconds(call)
    (result,) = I420.unpack(outputs[-1].extract_dup(0, len(raw)), WIDTH, HEIGHT)
    pipeline.set_state(Gst.State.NULL)
    return elapsed, I420.luma(result)


def time_copy(raw: bytes) -> float:
    sources, targets = np.tile(np.frombuffer(raw, "u1"), (2, RING, 1))
    return milliseconds(lambda index: np.copyto(targets[index], sources[index]))


def time_dctdnoiz(raw: bytes) -> float:
    """FFmpeg's own clock round that filter, which leaves out its conversion to RGB."""
    command = (
        f"ffmpeg -f rawvideo -pix_fmt yuv420p -s {WIDTH}x{HEIGHT} -i - -filter_threads 1"
        f" -vf format=rgb24,bench=start,dctdnoiz={SIGMA},bench=stop -f null -"
    )
    log = subprocess.run(command.split(), input=6 * raw, capture_output=True, check=True).stderr
    times = map(float, re.findall(rb" t:([\d.]+)", log))
    return 1000 * median_of_rounds(lambda: next(times))


def main() -> None:
    noisy, clean = scene(SIGMA), I420.luma(scene(0))
    raw = I420.pack(noisy)
    print(
        "| 1080p I420, one core | Ours, ms | Beside | Its time, ms | Ratio |\n|---|--:|---|--:|--:|"
    )

    ours, luma = time_ours("quality=50", raw)
    assert psnr(luma, quantized(I420.luma(noisy), libjpeg_tables(50)[0])) >= 55
    copy = time_copy(raw)
    print(f"| Quantise | {ours:.2f} | A copy | {copy:.2f} | {ours / copy:.1f} copies |")

    theirs = time_dctdnoiz(raw)
    for shifts in (4, 16, 64):
        ours, luma = time_ours(f"mode=denoise sigma={SIGMA} shifts={shifts}", raw)
        assert psnr(luma, clean) > psnr(I420.luma(noisy), clean) + 6
        print(
            f"| Denoise, {shifts} shifts | {ours:.1f} | `dctdnoiz` | {theirs:.0f}"
            f" | {theirs / ours:.0f}× as fast |"
        )


if __name__ == "__main__":
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    Gst.init([])
    main()
