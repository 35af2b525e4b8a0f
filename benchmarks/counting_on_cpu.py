#!/usr/bin/env python3
"""Times cudamorph and the background model beside OpenCV on one core, on the board and the road."""

import os
from pathlib import Path

import cv2
import numpy as np
from one_core import COPIES, Array, Comparison, Work, start


def compare(name: str, element: str, peer: Work, frames: list[Array], agreement: float) -> None:
    """`frames` are GRAY8, or BGR that we get as I420. `agreement` is a share of the pixels."""
    height, width = frames[0].shape[:2]
    is_color = frames[0].ndim > 2

    def agree(ours: bytes, expected: Array) -> bool:
        levels = np.frombuffer(ours, np.uint8)
        return bool((levels == np.rint(expected.ravel().clip(0, 255))).mean() >= agreement)

    Comparison(
        name=name,
        element=element,
        caps=f"format={'I420' if is_color else 'GRAY8'},"
        f"width={width},height={height},framerate=25/2",
        frames=[
            cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_I420) if is_color else frame for frame in frames
        ],
        peer=peer,
        peer_frames=frames,
        agree=agree,
    ).print_row(rounds=3)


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
    start()
    cv2.setNumThreads(1)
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
