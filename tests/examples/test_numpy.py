import struct
import sys
from unittest.mock import Mock

import numpy as np
import pytest
from support import (
    AWKWARD_NAME,
    EXAMPLES,
    HEIGHT,
    WIDTH,
    blurred,
    labels_in,
    names_in,
    numbers_in,
    output_of,
    picture_of,
    regions_in,
    run,
    write_clip,
)

pytest.importorskip("gi")
example = names_in("regions.py")
regions_of, plane_of, Gst = example["regions_of"], example["plane_of"], example["Gst"]


def buffer_after(elements, picture, video_format):
    Gst.init([])
    pipeline = Gst.parse_launch(
        f"appsrc name=source format=time caps=video/x-raw,format={video_format},width={WIDTH},"
        f"height={HEIGHT},framerate=1/1 ! {elements} ! appsink name=sink"
    )
    source = pipeline.get_by_name("source")
    pipeline.set_state(Gst.State.PAUSED)
    source.emit("push-buffer", Gst.Buffer.new_wrapped(picture.tobytes()))
    source.emit("end-of-stream")
    (buffer,) = example["buffers_of"](pipeline)
    return buffer


def noise(*channels):
    return np.random.default_rng(1).integers(0, 256, (HEIGHT, WIDTH, *channels), np.uint8)


def test_the_table_and_the_labels_are_scipys():
    picture = np.minimum(noise(), noise()[::-1])
    buffer = buffer_after("cudalabel attach-plane=true", picture, "GRAY8")
    table = regions_of(buffer)
    rows = [dict(zip(table.dtype.names, row, strict=True)) for row in table.tolist()]
    assert rows == [pytest.approx(row) for row in regions_in(picture)]
    np.testing.assert_array_equal(plane_of(buffer, "labels"), labels_in(picture))
    with pytest.raises(KeyError, match="gauss"):
        plane_of(buffer, "gauss")


def test_channels_are_the_last_axis():
    picture = noise(3)
    buffer = buffer_after("cudagauss sigma=1 attach-plane=true", picture, "RGB")
    np.testing.assert_allclose(plane_of(buffer, "gauss"), blurred(picture, (1, 1, 0)), atol=1)


def test_rows_may_grow():
    rows = [(1, 2, 3, 4, 5, 6, 7.5, 8.5, 9.5, 0), (2, 12, 13, 14, 15, 16, 17.5, 18.5, 19.5, 1)]
    table = b"".join(struct.pack("<6I3dI", *row).ljust(72, b"\xff") for row in rows)
    buffer = Mock()
    fields = {"row-size": 72, "table": example["GLib"].Bytes.new(table)}
    buffer.get_custom_meta().get_structure().get_value = fields.get
    assert regions_of(buffer).tolist() == rows


def test_the_program_describes_the_largest_region(tmp_path):
    picture = picture_of((5, 5, 6, 6), (30, 30, 40, 3))
    clip = write_clip(tmp_path / AWKWARD_NAME, [picture_of(), picture])
    empty, full = output_of(sys.executable, EXAMPLES / "regions.py", clip).splitlines()
    assert empty == "frame=0 count=0"

    smooth = blurred(picture, 1)
    printed, bar = numbers_in(full), regions_in(smooth)[1]
    assert printed.pop("peak") == pytest.approx(smooth[30:33].max(), abs=1)
    expected = {"frame": 1, "count": 2} | {key: bar[key] for key in ("area", "cx", "cy")}
    assert printed == pytest.approx(expected, abs=0.01)


def test_a_missing_video_is_an_error(tmp_path):
    result = run(sys.executable, EXAMPLES / "regions.py", tmp_path / "absent.mkv")
    assert result.returncode == 1
    assert result.stderr.startswith(f"{tmp_path}/absent.mkv: ")
