"""Plays every element of the installed plugin on an encoded file, in the current folder."""

import csv
import re
import subprocess
from pathlib import Path

import numpy as np

from gst_cuda_filters import frames

FRAMES = 15
ORANGE = (220, 120, 40)
SOURCE = "filesrc location=in.avi ! decodebin"

OVERLAY = f"""{SOURCE}
    ! cudainterp ! video/x-raw,framerate=60/1 ! cudaresize ! video/x-raw,width=640,height=360
    ! cudagauss sigma=2 ! cudadct quality=50 ! cudalabel output=overlay location=objects.csv
    ! vp9enc deadline=1 cpu-used=8 max-quantizer=16 lag-in-frames=0
    ! webmmux ! filesink location=out.webm"""
TRACKS = f"""{SOURCE}
    ! cudadenoise ! cudaconvolve kernel-x=<1,2,1> multiplier=0.25
    ! cudaintegral output=passthrough ! cudacompare output=passthrough
    ! cudamorph mode=mask op=open radius=3 ! cudalabel mode=mask
    ! boxtracker location=tracks.csv"""
TENSORS = f"{SOURCE} ! cudatensor width=320 height=240"


def launch(pipeline: str) -> None:
    subprocess.run(["gst-launch-1.0", "--quiet", *pipeline.split()], check=True)


def column(table: str, name: str) -> list[int]:
    return [int(row[name]) for row in csv.DictReader(Path(table).read_text().splitlines())]


listing = subprocess.check_output(["gst-inspect-1.0", "cudafilters"], text=True)
installed = set(re.findall(r"^  (\w+): ", listing, re.M))
played = set(re.findall(r"! (cuda\w+|boxtracker)", OVERLAY + TRACKS + TENSORS))
assert installed == played, installed ^ played

# AVI has no place for colour tags.
launch(
    f"videotestsrc pattern=ball foreground-color=0xff{bytes(ORANGE).hex()} num-buffers={FRAMES}"
    " ! video/x-raw,width=320,height=240,framerate=30/1 ! vp8enc deadline=1 max-quantizer=4"
    " ! avimux ! filesink location=in.avi"
)

# Each of twice as many frames has one ball.
launch(OVERLAY)
assert column("objects.csv", "frame") == list(range(2 * FRAMES))
assert sum(1 for _ in frames("filesrc location=out.webm ! decodebin")) == 2 * FRAMES

# The ball has a radius of 18 inside its soft edge, and makes one track.
areas = [frame.regions()["area"].item() for frame in frames(TRACKS)]
np.testing.assert_allclose(areas, [np.pi * 18**2] * FRAMES, rtol=0.1)
assert len(set(column("tracks.csv", "track"))) == 1

# It keeps its colour, which another matrix or range would move by 7 levels or more.
colors = []
for frame in frames(TENSORS):
    pixels = np.asarray(frame.tensor())[0].reshape(3, -1) * 255
    colors.append(np.median(pixels[:, pixels[0] > 128], axis=1))
np.testing.assert_allclose(colors, [ORANGE] * FRAMES, atol=3)
