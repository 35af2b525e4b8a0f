import csv

import numpy as np
import pytest
from definitions import exact_levels, moments
from formats import FORMATS, GRAY8
from scipy import ndimage

GRAY16 = FORMATS["GRAY16_LE"]


def ours(gst, properties, form, frame, to=GRAY8):
    return gst.filter(f"cudaintegral {properties}", form, frame, to=to)[0][..., 0]


def result_format(form):
    return GRAY8 if form.depth == 8 else GRAY16


@pytest.mark.parametrize("mode", ["mean", "stddev"])
@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_exact(gst, name, mode):
    form = FORMATS[name]
    frame = form.noise(291, 43)
    to = result_format(form)
    np.testing.assert_array_equal(
        ours(gst, f"mode={mode}", form, frame, to),
        exact_levels(mode, form.luma(frame), form, to, 15),
    )


@pytest.mark.parametrize("name", ["GRAY8", "GRAY16_LE"])
@pytest.mark.parametrize("mode", ["mean", "stddev"])
@pytest.mark.parametrize(
    "window", [(1, 1), (3, 1), (1, 65), (65, 65), (67, 3), (259, 259), (401, 401), (4095, 4095)]
)
def test_every_window_is_exact(gst, name, mode, window):
    form = FORMATS[name]
    # Only the extremes: the largest totals, and many exact halves.
    frame = [form.noise(450, 410)[0] % 2 * form.top]
    properties = f"mode={mode} window={window[0]} window-height={window[1]}"
    np.testing.assert_array_equal(
        ours(gst, properties, form, frame, form),
        exact_levels(mode, form.luma(frame), form, form, *window),
    )


def test_the_mean_inside_the_frame_is_scipys(gst):
    luma = GRAY8.luma(GRAY8.noise(100, 80))
    error = gst.filter_gray("cudaintegral", luma) - ndimage.uniform_filter(luma.astype(float), 15)
    assert abs(error[7:-7, 7:-7]).max() <= 0.5


@pytest.mark.parametrize(("name", "to"), [("P010_10LE", "GRAY8"), ("NV12", "GRAY16_LE")])
def test_caps_may_ask_for_the_other_depth(gst, name, to):
    form, to = FORMATS[name], FORMATS[to]
    frame = form.noise(66, 40)
    np.testing.assert_array_equal(
        ours(gst, "mode=stddev", form, frame, to),
        exact_levels("stddev", form.luma(frame), form, to, 15),
    )


@pytest.mark.parametrize("window", [15, 4095])
@pytest.mark.parametrize(("mode", "level"), [("mean", 255), ("stddev", 0)])
def test_a_huge_white_frame_does_not_overflow(gst, window, mode, level):
    white = np.full((4320, 8192), 255, "u1")
    assert (gst.filter_gray(f"cudaintegral mode={mode} window={window}", white) == level).all()


@pytest.mark.parametrize("name", ["GRAY8", "RGB", "I420_10LE", "GRAY16_LE"])
@pytest.mark.parametrize("window", [3, 101])
@pytest.mark.parametrize("offset", [0, 7, -2.5])
def test_the_threshold_lies_below_the_mean_by_the_offset(gst, name, window, offset):
    form = FORMATS[name]
    frame = [plane % 16 for plane in form.noise(131, 67)]
    count, total, _ = moments(form.luma(frame), window)
    mask = ours(gst, f"mode=threshold window={window} offset={offset}", form, frame)
    np.testing.assert_array_equal(mask, 255 * ((form.luma(frame) + offset) * count > total))


@pytest.mark.parametrize("name", ["GRAY8", "I420_10LE", "GRAY16_LE"])
@pytest.mark.parametrize("window", [15, 101])
@pytest.mark.parametrize("k", [0.2, 0, -0.5])
def test_sauvolas_threshold(gst, name, window, k):
    form = FORMATS[name]
    frame = form.noise(131, 67)
    frame[0][:, :30] = 0
    frame[0][:, -30:] = form.top
    count, total, spread = (part.astype(float) for part in moments(form.luma(frame), window))
    level = total / count * (1 + k * (np.sqrt(spread) / count / (form.top / 2) - 1))
    mask = ours(gst, f"mode=threshold method=sauvola window={window} sauvola-k={k}", form, frame)
    np.testing.assert_array_equal(mask, 255 * (form.luma(frame) > level))


@pytest.mark.parametrize("setting", ["window=16", "window-height=4", "window-height=0"])
def test_an_even_window_is_an_error(gst, setting):
    assert setting.replace("=", " is ") in gst.error_of(f"cudaintegral {setting}")


def test_counting_under_uneven_light_is_one_line(gst):
    page = np.linspace(60, 250, 400).astype(int) * np.ones((120, 1), int)
    corners = [(x, y) for y in (30, 80) for x in range(20, 400, 60)]
    for x, y in corners:
        page[y : y + 6, x : x + 6] -= 50
    passed = gst.filter_gray(
        "cudaintegral mode=threshold window=51 offset=15 output=passthrough "
        "! cudalabel mode=mask invert=true location=marks.csv",
        page,
    )
    np.testing.assert_array_equal(passed, page)
    rows = csv.DictReader((gst.folder / "marks.csv").read_text().splitlines())
    assert [(int(row["x"]), int(row["y"]), int(row["area"])) for row in rows] == [
        (x, y, 36) for x, y in corners
    ]
