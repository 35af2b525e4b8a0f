#!/usr/bin/env python3
"""Times cudalabel beside SciPy on one core: numbered labels of 4K GRAY8, with their boxes."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from one_core import COPIES, Array, Comparison, start
from PIL import Image
from scipy import ndimage

WIDTH, HEIGHT = 3840, 2160


def scenes() -> Iterator[tuple[str, Array]]:
    if data := os.environ.get("CUDAFILTERS_TEST_DATA"):
        board = np.asarray(Image.open(Path(data) / "nvidia/labels/PCB_1280x720.png"))
        yield "board", np.tile(board, (3, 3)) >= 128
    else:
        print("The board image is skipped: set CUDAFILTERS_TEST_DATA.")
    yield "noise", np.random.default_rng(0).random((HEIGHT, WIDTH)) < 0.5


def compare(name: str, foreground: Array, connectivity: int) -> None:
    def scipy(image: Array) -> Array:
        labels, _ = ndimage.label(image, np.ones((3, 3)) if connectivity == 8 else None)
        ndimage.find_objects(labels)
        return np.asarray(labels)

    Comparison(
        name=f"Labels, 4K {name}, {connectivity}",
        element=f"cudalabel output=labels connectivity={connectivity}",
        caps=f"format=GRAY8,width={WIDTH},height={HEIGHT}",
        frames=[foreground.astype(np.uint8) * 255] * COPIES,
        peer=scipy,
        peer_frames=[foreground],
        agree=lambda ours, expected: ours == expected.astype("<u4").tobytes(),
    ).print_row(rounds=5)


if __name__ == "__main__":
    start()
    print("| CPU, one core | Ours, ms | SciPy, ms | Speed against it |\n|---|--:|--:|--:|")
    for scene in scenes():
        for neighbours in (4, 8):
            compare(*scene, neighbours)
