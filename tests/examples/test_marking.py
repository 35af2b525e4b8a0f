"""The manual's way to mark frames from Python."""

import re
from pathlib import Path

import pytest

gi = pytest.importorskip("gi")
gi.require_version("Gst", "1.0")
Gst = pytest.importorskip("gi.repository.Gst")

PAGE = Path(__file__).parents[2] / "docs" / "privacy.md"


@pytest.mark.skipif(
    not hasattr(Gst.PadProbeInfo, "writable_object"), reason="It needs gst-python 1.28."
)
@pytest.mark.parametrize("marks", [False, True])
def test_a_marked_frame_counts_as_examined(marks):
    names = {"Gst": Gst}
    exec(re.search("```python\n(.*?)```", PAGE.read_text("utf-8"), re.S).group(1), names)
    Gst.init(None)
    pipeline = Gst.parse_launch(
        "videotestsrc num-buffers=3 ! identity name=detector"
        " ! cudagauss region=meta region-types=face on-missing-meta=error ! fakesink"
    )
    if marks:
        pad = pipeline.get_by_name("detector").get_static_pad("src")
        pad.add_probe(Gst.PadProbeType.BUFFER, names["mark_examined"])
    pipeline.set_state(Gst.State.PLAYING)
    end = pipeline.get_bus().timed_pop_filtered(
        Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR
    )
    pipeline.set_state(Gst.State.NULL)
    assert end.type == (Gst.MessageType.EOS if marks else Gst.MessageType.ERROR)
