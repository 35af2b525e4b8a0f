import csv
import math
import os

import pytest
from support import run


def table_in(folder):
    return list(csv.DictReader((folder / "objects.csv").read_text().splitlines()))


@pytest.fixture
def clip(tmp_path):
    """A second of a white ball, under a name that needs care."""
    source = (
        "videotestsrc pattern=ball num-buffers=10 ! video/x-raw,framerate=10/1 ! vp8enc ! webmmux"
    )
    assert (
        run(
            "gst-launch-1.0", *source.split(), "!", "filesink", f"location={tmp_path}/clip"
        ).returncode
        == 0
    )
    return (tmp_path / "clip").rename(tmp_path / "my 'clip' ! é.webm")


def test_the_demo_finds_the_discs_of_its_scene(tmp_path):
    result = run(os.environ["DEMO"], tmp_path)
    assert result.returncode == 0, result.stderr
    for text in (
        f"{tmp_path}/side-by-side.webm",
        f"{tmp_path}/objects.csv",
        "Backend: c",
        "frames/s",
    ):
        assert text in result.stdout
    rows = table_in(tmp_path)
    assert {int(row["frame"]) for row in rows} == set(range(240))
    assert sum(row["frame"] == "0" for row in rows) == 5

    # The discs swing as the sines of these angles, and so cross the middle where those change sign.
    swings = [(0.5, 0.3), (0.7, 2.1), (-0.8, 3.9), (0.9, 5.2), (-0.6, 1.2)]
    ends = [(math.sin(phase) > 0, math.sin(phase + 4 * speed) > 0) for speed, phase in swings]
    right, left = ends.count((False, True)), ends.count((True, False))
    assert result.stdout.endswith(
        f"{right} crossed the middle to the right, and {left} to the left\n"
    )
    tracks = {
        row["track"] for row in csv.DictReader((tmp_path / "tracks.csv").read_text().splitlines())
    }
    assert f"Tracks:  {len(tracks)}" in result.stdout


def test_the_demo_reads_a_file(tmp_path, clip):
    result = run(os.environ["DEMO"], tmp_path, clip)
    assert result.returncode == 0, result.stderr
    assert {int(row["frame"]) for row in table_in(tmp_path)} == set(range(60))


def test_the_demo_keeps_a_video_that_is_its_own_output(tmp_path, clip):
    video = clip.read_bytes()
    own = clip.rename(tmp_path / "side-by-side.webm")
    assert "over its input" in run(os.environ["DEMO"], tmp_path, own).stderr
    assert own.read_bytes() == video
