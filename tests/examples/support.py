"""Lossless clips for the examples, and what SciPy finds in them."""

import runpy
import subprocess
from pathlib import Path

import numpy as np
from scipy import ndimage

EXAMPLES = Path(__file__).parents[2] / "examples"
AWKWARD_NAME = "my 'clip', \"one\" ! é.mkv"
WIDTH, HEIGHT = 100, 60


def run(*command, **options):
    return subprocess.run(
        command, capture_output=True, text=True, timeout=600, check=False, **options
    )


def output_of(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def names_in(example):
    return runpy.run_path(str(EXAMPLES / example))


def numbers_in(line):
    return {name: float(value) for name, value in (pair.split("=") for pair in line.split())}


def picture_of(*boxes):
    """Black, with a white box for each (x, y, width, height)."""
    picture = np.zeros((HEIGHT, WIDTH), np.uint8)
    for x, y, width, height in boxes:
        picture[y : y + height, x : x + width] = 255
    return picture


def write_clip(path, pictures):
    raw, clip = path.with_name("raw"), path.with_name("clip")
    np.stack(pictures).tofile(raw)
    pipeline = (
        f"filesrc location=raw ! rawvideoparse format=gray8 width={WIDTH} height={HEIGHT}"
        " framerate=10/1 ! matroskamux ! filesink location=clip"
    )
    output_of("gst-launch-1.0", *pipeline.split(), cwd=path.parent)
    return clip.rename(path)


def blurred(picture, sigma):
    return ndimage.gaussian_filter(picture.astype(float), sigma, mode="nearest", truncate=6)


def labels_in(picture):
    return ndimage.label(picture >= 127.5, np.ones((3, 3)))[0]


def regions_in(picture):
    labels = labels_in(picture)
    regions = []
    for label, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        inside = labels == label
        cy, cx = ndimage.center_of_mass(inside)
        regions.append(
            {
                "label": label,
                "x": columns.start,
                "y": rows.start,
                "width": columns.stop - columns.start,
                "height": rows.stop - rows.start,
                "area": inside.sum(),
                "cx": cx,
                "cy": cy,
                "mean": picture[inside].mean(),
                "touches_border": int(inside[1:-1, 1:-1].sum() < inside.sum()),
            }
        )
    return regions
