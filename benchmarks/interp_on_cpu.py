#!/usr/bin/env python3
"""Times cudainterp on one core, doubling the rate of 720p I420, beside FFmpeg's minterpolate."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

sys.path.append(str(Path(__file__).parent.parent / "tests" / "reference"))
from formats import FORMATS, psnr
from launch import Launcher

Array = NDArray[Any]

I420 = FORMATS["I420"]
WIDTH, HEIGHT = 1280, 720
INPUTS = 9


def seconds_for_each(command: str, folder: Path, truth: list[Array]) -> float:
    """Of the new frames in file `out`, which have to beat a cross-fade."""

    def one_round() -> float:
        start = time.perf_counter()
        subprocess.run(command.split(), cwd=folder, check=True)
        return time.perf_counter() - start

    elapsed = statistics.median([one_round() for _ in range(6)][1:])
    lumas = [frame[0] for frame in I420.unpack((folder / "out").read_bytes(), WIDTH, HEIGHT)]
    # minterpolate leaves out the last pair.
    new = range(1, min(len(lumas), len(truth)), 2)
    for i in new:
        assert psnr(lumas[i], truth[i]) > psnr(np.add(truth[i - 1], truth[i + 1]) / 2, truth[i]) + 2
    return elapsed / len(new)


def main(folder: Path) -> None:
    launcher = Launcher("cpu", folder)
    clip = launcher.link(Path(os.environ["CUDAFILTERS_TEST_DATA"]) / "clips/dog_720p.webm")
    frames = launcher.decode(clip, (WIDTH, HEIGHT))[: 2 * INPUTS - 1]
    (folder / "in").write_bytes(b"".join(map(I420.pack, frames[::2])))
    truth = [frame[0] for frame in frames]

    theirs = seconds_for_each(
        f"ffmpeg -v error -y -f rawvideo -pix_fmt yuv420p -s {WIDTH}x{HEIGHT} -r 15 -i in"
        " -vf minterpolate=fps=30 -f rawvideo out",
        folder,
        truth,
    )
    print("| 720p I420, one core | Ours, ms | `minterpolate`, ms | Speed against it |")
    print("|---|--:|--:|--:|")
    for preset in ("fast", "balanced", "best"):
        ours = seconds_for_each(
            f"gst-launch-1.0 -q filesrc location=in blocksize={WIDTH * HEIGHT * 3 // 2}"
            f" ! video/x-raw,format=I420,width={WIDTH},height={HEIGHT},framerate=15/1"
            f" ! cudainterp backend=cpu preset={preset} ! video/x-raw,framerate=30/1"
            " ! filesink location=out",
            folder,
            truth,
        )
        print(f"| `{preset}` | {1000 * ours:.0f} | {1000 * theirs:.0f} | {theirs / ours:.1f}× |")


if __name__ == "__main__":
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
