"""Counting from pixels to tables, on scenes whose truth is known."""

import csv

import numpy as np
import pytest
from formats import GRAY8


def rows_of(path):
    with path.open() as table:
        return list(csv.DictReader(table))


def test_discs_that_blink_are_each_one_track_and_one_crossing(gst):
    random = np.random.default_rng(3)
    lanes = np.arange(20, 320, 35)
    speeds = random.uniform(3, 9, len(lanes)) * np.resize([1, -1, 1], len(lanes))
    starts = np.where(speeds > 0, -15, 215) - speeds * random.integers(0, 20, len(lanes))
    y, x = np.indices((200, 320))
    frames = []
    for time in range(90):
        picture = np.zeros((200, 320, 1), int)
        for lane, place in zip(lanes, starts + speeds * time, strict=True):
            centre = random.normal([lane, place], 1)
            if random.random() > 0.25:
                picture[np.hypot(x - centre[0], y - centre[1]) < 11] = 255
        frames.append([picture])
    tracker = "boxtracker lines=<<0,100,320,100>> location=tracks.csv crossings-location=lines.csv"
    gst.filter_all(f"cudalabel min-area=100 ! {tracker}", GRAY8, frames)

    lane_of = {}
    for row in rows_of(gst.folder / "tracks.csv"):
        lane = np.abs(lanes - int(row["x"]) - int(row["width"]) / 2).argmin()
        lane_of.setdefault(row["track"], lane)
    assert sorted(lane_of.values()) == list(range(len(lanes)))
    crossings = rows_of(gst.folder / "lines.csv")
    assert sorted((lane_of[row["track"]], int(row["direction"])) for row in crossings) == list(
        enumerate(np.sign(speeds))
    )
    for row in crossings:
        lane = lane_of[row["track"]]
        assert 0 < int(row["frame"]) - (100 - starts[lane]) / speeds[lane] < 6
        assert (row["line"], row["type"]) == ("0", "region")


@pytest.mark.parametrize("between", ["", "tee name=t ! queue ! fakesink t. ! queue !"])
def test_every_one_of_a_crowd_is_counted(gst, between):
    y, x = np.indices((40, 4000))
    frames = [[255 * ((x % 10 < 6) & (abs(y - row) < 4))[..., None]] for row in range(8, 34, 2)]
    tracker = "boxtracker lines=<<0,20,4000,20>> crossings-location=lines.csv"
    gst.filter_all(f"cudalabel ! {between} {tracker}", GRAY8, frames)
    assert len(rows_of(gst.folder / "lines.csv")) == 400


def test_lines_on_a_rotated_video_are_an_error(gst):
    rotated = "taginject tags=image-orientation=rotate-90 ! boxtracker lines=<<0,9,99,9>>"
    assert "video-direction=auto" in gst.error_of(rotated)


@pytest.mark.parametrize("lines", ["<0,1,2,3>", "<<0,1,2>>", "<<5,5,5,5>>", "<<0,0,word,9>>"])
def test_bad_lines_are_an_error(gst, lines):
    assert "both pairs of brackets" in gst.error_of(f"boxtracker lines={lines}")
