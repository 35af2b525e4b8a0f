"""Conversions to RGB and grey."""

import numpy as np
import pytest
from formats import FORMATS, GRAY8
from PIL import Image
from resampling import METHODS, Axis, decode, encode, resample

TARGETS = ["RGB", "BGR", "RGBA", "BGRA", "RGBx", "BGRx", "RGBP", "ARGB", "ABGR", "GRAY8"]
MATRICES = {"bt709": 3, "bt601": 4, "bt2020": 6}
RGB = FORMATS["RGB"]


def converted(form, frame, size, matrix="bt709", full=False, site="mpeg2", method="bicubic"):
    """Every component that a target can have, from 0 to 255."""
    height, width = frame[0].shape[:2]
    levels = {}
    for plane, samples in zip(form.planes, frame, strict=True):
        x = Axis(width, size[0], plane.step_x, cosited=site != "jpeg")
        y = Axis(height, size[1], plane.step_y, cosited=site == "cosited")
        channels = np.moveaxis(resample(samples, x, y, method), -1, 0)
        levels |= zip(plane.components, channels, strict=True)
    if "R" in levels:
        color = {name: level / 255 for name, level in levels.items()}
        color["Y"] = encode(color["R"], color["G"], color["B"], 8, "bt601", True)["Y"] / 255
    else:
        color = decode(levels, form.depth, matrix, full or "U" not in levels)
    return {"A": 255} | {name: np.clip(255 * value, 0, 255) for name, value in color.items()}


def caps_of(form, matrix="bt709", full=False, site="mpeg2"):
    yuv = f",colorimetry={2 - full}:{MATRICES[matrix]}:5:1,chroma-site={site}"
    return yuv if "U" in form.components else ""


def largest_error(to, result, expected):
    return max(
        np.abs(to.component(result, name) - expected[name]).max()
        for name in to.components.replace("x", "")
    )


@pytest.mark.parametrize(
    ("caps", "expected"),
    [
        (",colorimetry=bt601", (254, 0, 0)),
        (",colorimetry=bt709", (255, 24, 0)),
        (",colorimetry=0:3:0:0", (255, 24, 0)),
        (",colorimetry=2:0:0:0", (254, 0, 0)),
        (",colorimetry=1:0:0:0", (238, 14, 14)),
        ("", (254, 0, 0)),
    ],
)
def test_red_is_red(gst, caps, expected):
    form = FORMATS["NV12"]
    frame = list(map(np.full, form.shapes(64, 48), [[81], [90, 240]]))
    (result,) = gst.filter("cudaresize", form, frame, (1280, 720), caps, RGB)
    assert np.abs(result - expected).max() <= 1


GREYS = [10, 64, 200, 245]


def full_range_greys(gst, element, size, to):
    form = FORMATS["Y444"]
    frame = [np.reshape(GREYS, (1, 4, 1)), *[np.full((1, 4, 1), 128)] * 2]
    return gst.filter(element, form, frame, size, ",colorimetry=1:0:0:0", FORMATS[to])[0][..., 0]


@pytest.mark.parametrize("to", ["RGB", "GRAY8", "Y444"])
def test_a_full_range_without_a_matrix_keeps_its_greys_between_black_borders(gst, to):
    result = full_range_greys(gst, "cudaresize fit=letterbox", (4, 3), to)
    assert result.tolist() == [[0] * 4, GREYS, [0] * 4]


@pytest.mark.parametrize(
    "element",
    [
        "cudagauss sigma=0",
        "cudaresize ! video/x-raw,format=Y444",
        "cudaresize keep-source=true ! video/x-raw,format=RGB ! cudaresize restore=true",
    ],
)
def test_the_stock_converter_gets_caps_that_it_reads_right(gst, element):
    assert full_range_greys(gst, f"{element} ! videoconvert", (4, 1), "RGB").tolist() == [GREYS]


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("target", ["BGRA", "RGBP", "GRAY8"])
@pytest.mark.parametrize("size", [(75, 37), (40, 50)])
def test_every_input_converts(gst, name, target, size):
    form, to = FORMATS[name], FORMATS[target]
    frame = form.noise(75, 37)
    result = gst.filter("cudaresize", form, frame, size, caps_of(form), to)
    assert largest_error(to, result, converted(form, frame, size)) <= 1


@pytest.mark.parametrize("target", TARGETS)
def test_every_target_is_made(gst, target):
    form, to = FORMATS["NV12"], FORMATS[target]
    frame = form.noise(202, 130)
    result = gst.filter("cudaresize", form, frame, (67, 43), caps_of(form), to)
    assert largest_error(to, result, converted(form, frame, (67, 43))) <= 1


@pytest.mark.parametrize("name", ["I420", "P010_10LE"])
@pytest.mark.parametrize("matrix", MATRICES)
@pytest.mark.parametrize(("full", "site"), [(False, "cosited"), (True, "jpeg")])
def test_matrix_range_and_site_are_the_inputs(gst, name, matrix, full, site):
    form = FORMATS[name]
    frame = form.noise(64, 48)
    result = gst.filter("cudaresize", form, frame, (90, 31), caps_of(form, matrix, full, site), RGB)
    assert largest_error(RGB, result, converted(form, frame, (90, 31), matrix, full, site)) <= 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [(64, 48), (25, 111)])
def test_chroma_is_enlarged_by_the_same_method(gst, method, size):
    form = FORMATS["NV12"]
    frame = form.noise(64, 48)
    result = gst.filter(f"cudaresize method={method}", form, frame, size, caps_of(form), RGB)
    assert largest_error(RGB, result, converted(form, frame, size, method=method)) <= 1


def test_limited_rgb_is_made_when_the_caps_ask(gst):
    frame = RGB.noise(16, 16)
    (result,) = gst.filter("cudaresize ! video/x-raw,colorimetry=2:1:7:1", RGB, frame)
    assert np.abs(result - (16 + frame[0] * 219 / 255)).max() <= 0.5


def test_a_decoded_frame_is_turned_letterboxed_and_converted_at_once(gst):
    form = FORMATS["NV12"]
    frame = form.noise(192, 108)
    element = "cudaresize video-direction=90r fit=letterbox pad-color=0xFF727272"
    (result,) = gst.filter(element, form, frame, (64, 64), caps_of(form), RGB)
    expected = converted(form, frame, (64, 36))
    assert largest_error(RGB, [np.rot90(result[:, 14:50])], expected) <= 1
    assert (result[:, :14] == 114).all()
    assert (result[:, 50:] == 114).all()


def test_fields_keep_their_own_chroma(gst):
    form = FORMATS["I420"]
    frame = [np.full(shape, 128) for shape in form.shapes(16, 48)]
    frame[2][1::2] = 200
    caps = caps_of(form) + ",interlace-mode=interleaved"
    (result,) = gst.filter("cudaresize", form, frame, (16, 30), caps, RGB)
    for parity, level in enumerate([128, 200]):
        red = 255 * decode({"Y": 128, "V": level}, 8, "bt709", False)["R"]
        assert np.abs(result[parity::2, :, 0] - min(red, 255)).max() <= 1


def test_limited_luma_becomes_full_range_grey(gst):
    form = FORMATS["Y444"]
    frame = [np.array([[[16], [126], [235]]])] * 3
    assert gst.filter("cudaresize", form, frame, to=GRAY8)[0].ravel().tolist() == [0, 128, 255]


@pytest.mark.parametrize(("name", "encoder"), [("I420", "pngenc"), ("P010_10LE", "jpegenc")])
def test_an_encoder_gets_full_range_rgb(gst, name, encoder):
    gst.run(
        f"videotestsrc num-buffers=1 pattern=white ! video/x-raw,format={name},colorimetry=bt709"
        f" ! cudaresize ! {encoder} ! filesink location=image"
    )
    assert np.asarray(Image.open(gst.folder / "image")).min() >= 254
