import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest

REGIONS = Path(__file__).parents[2] / "examples/regions.py"


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)


def table_in(folder):
    return list(csv.DictReader((folder / "objects.csv").read_text().splitlines()))


@pytest.fixture
def clip(tmp_path):
    """A second of a white ball, half bright at a radius of 19, under a name that needs care."""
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


def test_the_demo_reads_a_file(tmp_path, clip):
    result = run(os.environ["DEMO"], tmp_path, clip)
    assert result.returncode == 0, result.stderr
    assert {int(row["frame"]) for row in table_in(tmp_path)} == set(range(60))


def test_the_demo_keeps_a_video_that_is_its_own_output(tmp_path, clip):
    video = clip.read_bytes()
    own = clip.rename(tmp_path / "side-by-side.webm")
    assert "over its input" in run(os.environ["DEMO"], tmp_path, own).stderr
    assert own.read_bytes() == video


def test_python_reads_the_regions(clip):
    pytest.importorskip("gi")
    result = run(sys.executable, REGIONS, clip)
    assert result.returncode == 0, result.stderr
    areas = [int(line.split("area=")[1].split(",")[0]) for line in result.stdout.splitlines()]
    assert areas == pytest.approx([3.14 * 19**2] * 10, rel=0.05)
