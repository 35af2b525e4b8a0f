"""Runs the pipelines of the manual, on short inputs and without a display."""

import re
import shlex
import subprocess
from pathlib import Path

import h264
import pytest
from formats import FORMATS
from PIL import Image

ROOT = Path(__file__).parents[2]
NOT_EVERYWHERE = {"nvh264dec", "nvh264enc", "cudaconvert", "cudadownload", "h264parse"}
STAND_INS = {"videotestsrc": "videotestsrc num-buffers=4", "autovideosink": "fakesink"}


def pipelines():
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]:
        text = page.read_text().replace("\\\n", " ")
        for number, line in enumerate(
            re.findall(r"^(?:\./dev exec )?gst-launch-1\.0 (.*)", text, re.M)
        ):
            yield pytest.param(shlex.split(line), id=f"{page.stem}-{number}")


def make_input(gst, name):
    if name.endswith(".png"):
        Image.linear_gradient("L").save(gst.folder / name)
    elif name.endswith(".mp4"):
        # Its readers go by the content.
        frames = [FORMATS["I420"].noise(320, 240, seed) for seed in range(4)]
        (gst.folder / name).write_bytes(h264.encode(frames))
    else:
        gst.run(
            "videotestsrc pattern=ball num-buffers=4 ! video/x-raw,framerate=24/1"
            f" ! vp8enc deadline=1 ! webmmux ! filesink location={name}"
        )


@pytest.mark.parametrize("words", list(pipelines()))
def test_a_pipeline_plays_to_its_end(gst, words):
    needs = NOT_EVERYWHERE.intersection(words)
    if needs and gst.backend == "cpu":
        pytest.skip("It needs CUDA memory.")
    for element in needs:
        if subprocess.call(["gst-inspect-1.0", "--exists", element]) != 0:
            pytest.skip(f"There is no {element}.")
    for name in re.findall(r"filesrc location=(\S+)", " ".join(words)):
        make_input(gst, name)
    gst.run(" ".join(STAND_INS.get(word, word) for word in words))
