#!/usr/bin/env python3
"""Scores cudainterp beside FFmpeg's minterpolate on scenes whose true frames are known."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

sys.path.append(str(Path(__file__).parent.parent / "tests" / "reference"))
from formats import GRAY8, psnr
from launch import Launcher
from programmes import (
    HEIGHT,
    WIDTH,
    backdrop_of,
    ball,
    letterboxed_tilt,
    logo,
    over_pan,
    railings,
    subtitle,
)

Array = NDArray[Any]

INPUTS = 7


def far_off(made: Array, truth: Array) -> float:
    return float(100 * np.mean(np.abs(made - truth) > 40))


def most_off(made: Array, truth: Array) -> float:
    return float(np.abs(made - truth).max())


ROWS: dict[str, tuple[Callable[[Array], Any], Callable[[Array, Array], float]]] = {
    "An opaque logo, dB": (lambda b: over_pan(b, logo()), psnr),
    "The same with its surroundings": (lambda b: over_pan(b, logo(), around=True), psnr),
    "Outlined subtitles, dB": (lambda b: over_pan(b, subtitle(7)), psnr),
    "The same with their surroundings": (lambda b: over_pan(b, subtitle(7), around=True), psnr),
    "A half-transparent logo, dB": (lambda b: over_pan(b, logo(), 0.5), psnr),
    "Letterbox bars, most levels off": (letterboxed_tilt, most_off),
    "A ball at 20 pixels a frame, dB": (lambda b: ball(b, 20), psnr),
    "A ball at 40 pixels a frame, dB": (lambda b: ball(b, 40), psnr),
    "Railings, % over 40 levels off": (railings, far_off),
}


def minterpolate(frames: Array) -> Array:
    command = (
        f"ffmpeg -v error -f rawvideo -pix_fmt gray -s {WIDTH}x{HEIGHT} -r 24 -i -"
        " -vf minterpolate=fps=60 -f rawvideo -"
    )
    given = frames.astype(np.uint8).tobytes()
    made = subprocess.run(command.split(), input=given, capture_output=True, check=True).stdout
    return np.frombuffer(made, np.uint8).reshape(-1, HEIGHT, WIDTH).astype(int)


def main(folder: Path) -> None:
    launcher = Launcher("cpu", folder)
    data = Path(os.environ["CUDAFILTERS_TEST_DATA"])
    pictures = [
        launcher.decode(launcher.link(data / f"clips/{name}.webm"), size)[0][0][..., 0]
        for name, size in [("blocks_720p", (1280, 720)), ("bedroom", (960, 540))]
    ] + [Image.open(data / "middlebury/Grove2/frame10.png")]

    def ours(frames: Array) -> Array:
        element = "cudainterp ! video/x-raw,framerate=125/2"
        return np.array(launcher.filter_all(element, GRAY8, frames[:, None, ..., None]))[
            :, 0, ..., 0
        ]

    print("| Over blocks / a bedroom / trees | `balanced` | `minterpolate` |\n|---|--:|--:|")
    for name, (make, score) in ROWS.items():
        scenes = [make(backdrop_of(picture)) for picture in pictures]
        columns = (
            " / ".join(f"{score(*scene.converted(convert, INPUTS)):.1f}" for scene in scenes)
            for convert in (ours, minterpolate)
        )
        print(f"| {name} | {' | '.join(columns)} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
