"""What users read when an element refuses their video."""

import pytest
from launch import gst_launch

INTERLACED = "videotestsrc ! video/x-raw,format=I420,interlace-mode=interleaved"


@pytest.mark.parametrize(
    ("pipeline", "remedy"),
    [
        (f"{INTERLACED} ! cudalabel", "deinterlace"),
        (f"{INTERLACED} ! queue ! cudagauss ! cudainterp", "deinterlace"),
        (f"{INTERLACED} ! decodebin ! videoconvert ! cudaintegral", "deinterlace"),
        ("videotestsrc ! video/x-bayer ! cudagauss", "bayer2rgb"),
        ("videotestsrc ! video/x-raw,format=Y41B ! cudaresize", "videoconvert"),
        ("videotestsrc ! video/x-raw,format=RGB16 ! decodebin ! queue ! cudadct", "videoconvert"),
    ],
)
def test_the_first_error_names_the_element_to_put_in_front(gst, pipeline, remedy):
    played, output = gst_launch(gst.on_backend(f"{pipeline} ! fakesink"))
    assert not played
    assert f"Put a {remedy} first" in next(line for line in output.splitlines() if "ERROR" in line)


@pytest.mark.parametrize(
    "source",
    [
        "video/x-raw,format=Y41B ! videoconvert",
        "video/x-raw,format={Y41B,I420} ! queue",
        "video/x-raw,format=I420,interlace-mode=interleaved ! decodebin ! deinterlace",
    ],
)
def test_an_upstream_that_can_adapt_does(gst, source):
    assert not gst.run(f"videotestsrc num-buffers=2 ! {source} ! cudalabel ! fakesink")
