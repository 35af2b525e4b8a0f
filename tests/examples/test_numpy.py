import sys

import numpy as np
import pytest
from scipy import ndimage
from skimage import measure
from support import (
    AWKWARD_NAME,
    EXAMPLES,
    HEIGHT,
    WIDTH,
    blurred,
    labels_in,
    numbers_in,
    output_of,
    picture_of,
    regions_in,
    run,
    write_clip,
)

pytest.importorskip("gi")
import gst_cuda_filters


@pytest.mark.filterwarnings("ignore:.*Running on the CPU")
def test_pygobject_alone_reads_the_metas_as_the_manual_describes_them(tmp_path):
    picture = picture_of((5, 5, 6, 6), (30, 30, 40, 3))
    (frame,) = gst_cuda_filters.frames(
        "filesrc name=source ! decodebin ! cudalabel attach-plane=true",
        properties={"source": {"location": write_clip(tmp_path / "in.mkv", [picture])}},
    )
    buffer = frame.sample.get_buffer()
    regions = buffer.get_custom_meta("CudaFiltersRegions").get_structure()
    rows = np.frombuffer(regions.get_value("table").get_data(), "<u4")
    rows = rows.reshape(-1, regions.get_value("row-size") // 4)
    assert rows[:, :6].tolist() == [[1, 5, 5, 6, 6, 36], [2, 30, 30, 40, 3, 120]]

    planes = buffer.get_custom_meta("CudaFiltersPlanes").get_structure()
    plane = planes.get_value("labels")
    shape = [plane.get_value(name) for name in ("height", "width", "channels", "stride")]
    assert shape == [HEIGHT, WIDTH, 1, 4 * WIDTH]
    values = plane.get_value("buffer")
    labels = np.frombuffer(values.extract_dup(0, values.get_size()), plane.get_value("type"))
    np.testing.assert_array_equal(labels, labels_in(picture).ravel())


def first_frame(tmp_path, picture, elements):
    (frame,) = gst_cuda_filters.frames(
        f"filesrc name=source ! decodebin ! {elements}",
        properties={"source": {"location": write_clip(tmp_path / "in.mkv", [picture])}},
    )
    return frame


@pytest.mark.filterwarnings("ignore:.*Running on the CPU")
def test_distances_as_floats_equal_scipys(tmp_path):
    element = "cudamorph op=distance attach-plane=true"
    picture = 255 - picture_of((5, 5, 6, 6), (30, 30, 40, 3))
    expected = ndimage.distance_transform_edt(picture).astype(np.float32)
    np.testing.assert_array_equal(
        first_frame(tmp_path, picture, element).plane("distance"), expected
    )
    assert np.isinf(first_frame(tmp_path, picture | 128, element).plane("distance")).all()


@pytest.mark.filterwarnings("ignore:.*Running on the CPU")
@pytest.mark.parametrize(
    ("elements", "tolerance"),
    [
        ("cudalabel measure=shape", 1e-6),
        (
            "cudaresize keep-source=true video-direction=90r"
            " ! cudalabel measure=shape ! cudaresize restore=true",
            1e-6,
        ),
        (
            "cudaresize keep-source=true method=nearest ! video/x-raw,width=300,height=180"
            " ! cudalabel measure=shape ! cudaresize restore=true",
            0.2,
        ),
    ],
)
def test_rows_have_their_shapes_also_on_the_way_back(tmp_path, elements, tolerance):
    picture = picture_of((10, 10, 30, 12), (30, 20, 30, 15))
    (row,) = first_frame(tmp_path, picture, elements).regions()
    (region,) = measure.regionprops(labels_in(picture))
    assert row["perimeter"] == pytest.approx(region.perimeter_crofton, rel=tolerance / 10)
    names = ["area", "major", "minor", "eccentricity", "min", "max"]
    expected = [
        region.area,
        region.axis_major_length,
        region.axis_minor_length,
        region.eccentricity,
        255,
        255,
    ]
    assert list(row[names]) == pytest.approx(expected, abs=tolerance)
    assert row["orientation"] == pytest.approx(region.orientation, abs=1e-6)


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
    assert result.stderr.splitlines()[-1].startswith(f"{tmp_path}/absent.mkv: ")
