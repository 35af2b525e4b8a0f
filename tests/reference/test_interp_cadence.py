"""cudainterp cadence=auto on a pan over a photograph, which is known at any time."""

from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from formats import FORMATS, psnr
from PIL import Image

I420 = FORMATS["I420"]
SIZE = WIDTH, HEIGHT = 640, 360
SPEED = 96, 31
"""In pixels a second."""
OUTPUT_RATE = 60
VP9 = (
    "vp9enc deadline=1 cpu-used=8 min-quantizer=12 max-quantizer=24 keyframe-max-dist=7"
    " ! webmmux ! filesink location=coded.webm"
)


@cache
def photograph(path):
    return Image.open(path).convert("L").resize((880, 495), Image.LANCZOS)


@cache
def luma_at(path, time):
    left, top = (8 + float(speed * time) for speed in SPEED)
    view = photograph(path).resize(SIZE, Image.LANCZOS, (left, top, left + WIDTH, top + HEIGHT))
    return np.asarray(view)[..., None]


def source_of(gst, path, pictures, rate, coded):
    """The start of a pipeline that plays half a second of the pan, and one frame more."""
    gray = np.full((HEIGHT // 2, WIDTH // 2, 1), 128)
    times = (Fraction(frame * pictures // rate, pictures) for frame in range(rate // 2 + 1))
    frames = (I420.pack([luma_at(path, time), gray, gray]) for time in times)
    (gst.folder / "pan").write_bytes(b"".join(frames))
    raw = f"filesrc location=pan ! rawvideoparse width={WIDTH} height={HEIGHT} framerate={rate}/1"
    if not coded:
        return raw
    gst.run(f"{raw} ! {VP9}")
    return "filesrc location=coded.webm ! decodebin"


@pytest.mark.parametrize(
    ("pictures", "rate", "coded", "least"),
    [(12, 24, False, 42), (24, 30, False, 42), (24, 30, True, 38)],
)
def test_every_frame_is_where_the_pan_was(gst, data, pictures, rate, coded, least):
    path = data / "middlebury/RubberWhale/frame10.png"
    source = source_of(gst, path, pictures, rate, coded)
    element = f"cudainterp cadence=auto ! video/x-raw,framerate={OUTPUT_RATE}/1"
    frames = gst.frames_of(f"{source} ! {element} ! videoconvert", I420, SIZE)
    assert len(frames) == np.ceil((rate // 2 + 1) * OUTPUT_RATE / rate)
    scores = [
        psnr(frames[i][0], luma_at(path, Fraction(i, OUTPUT_RATE))) for i in range(OUTPUT_RATE // 2)
    ]
    print(f"{pictures} in {rate}: median {np.median(scores):.1f} dB, least {min(scores):.1f}")
    assert min(scores) >= least
