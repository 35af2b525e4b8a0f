"""Colours count by their alpha wherever pixels mix."""

from functools import partial

import numpy as np
import pytest
from definitions import blurred
from formats import FORMATS, WITH_ALPHA
from PIL import Image
from resampling import Axis, resample
from scipy import ndimage

RGBA = FORMATS["RGBA"]
SIZE = (76, 38)


def under(alpha, plane):
    """The mean alpha under each sample of a plane."""
    return alpha.reshape(len(alpha) // plane.step_y, plane.step_y, -1, plane.step_x).mean((1, 3))


def check(form, frame, result, linear, weighs=True):
    """A colour may be off by a level where it is opaque, and so by as much as shows elsewhere."""
    alpha = form.component(frame, "A") / form.top
    for plane in form.planes:
        for name in plane.components:
            source, actual = form.component(frame, name), form.component(result, name)
            weights = under(alpha, plane) if weighs and name != "A" else np.ones(source.shape)
            cover = linear(weights, plane)
            expected = linear(source * weights, plane) / np.where(cover == 0, 1, cover)
            error = np.abs(actual - expected.clip(0, form.top)) * cover.clip(0, 1)
            assert error.max() <= form.tolerance + (form.alpha_step // 2 if name == "A" else 0), (
                name
            )


def gauss(sigma, sharpen=0):
    def linear(values, plane):
        blur = blurred(values, sigma / plane.step_x, sigma / plane.step_y)
        return values + sharpen * (values - blur) if sharpen else blur

    return linear


def resize(size, before=SIZE, method="bicubic"):
    def linear(values, plane):
        x = Axis(before[0], size[0], plane.step_x, plane.step_x)
        return resample(values, x, Axis(before[1], size[1], plane.step_y, plane.step_y), method)

    return linear


def convolve(values, _, mode="nearest"):
    return ndimage.correlate1d(values.astype(float), [0.25, 1, -0.25], 1, mode=mode)


FILTERS = {
    "cudagauss sigma=1.3": (gauss(1.3), SIZE),
    "cudagauss sigma=21": (gauss(21), SIZE),
    "cudagauss sharpen=0.7": (gauss(2, 0.7), SIZE),
    "cudaconvolve kernel-x=<1,4,-1> multiplier=0.25": (convolve, SIZE),
    "cudaconvolve kernel-x=<1,4,-1> multiplier=0.25 border=wrap": (
        partial(convolve, mode="wrap"),
        SIZE,
    ),
    "cudaresize fit=stretch": (resize((50, 64)), (50, 64)),
}


@pytest.mark.parametrize("element", FILTERS)
@pytest.mark.parametrize("name", WITH_ALPHA)
def test_a_filter_equals_its_definition(gst, name, element):
    form, (linear, size) = FORMATS[name], FILTERS[element]
    frame = form.noise(*SIZE, opaque=False)
    check(form, frame, gst.filter(element, form, frame, size), linear)


@pytest.mark.parametrize("element", FILTERS)
@pytest.mark.parametrize("mode", ["premultiplied", "independent"])
@pytest.mark.parametrize("name", ["ARGB", "A420"])
def test_the_other_modes_filter_every_channel_alike(gst, name, mode, element):
    form, (linear, size) = FORMATS[name], FILTERS[element]
    frame = form.noise(*SIZE, opaque=False)
    check(form, frame, gst.filter(f"{element} alpha={mode}", form, frame, size), linear, False)


WIDE, HALF = (400, 220), (200, 110)
OPAQUE_AT_FIRST = {
    "cudagauss sigma=9": (gauss(9), WIDE),
    "cudaresize": (resize(HALF, WIDE), HALF),
    "cudaresize method=area": (resize(HALF, WIDE, "area"), HALF),
}


@pytest.mark.parametrize("element", OPAQUE_AT_FIRST)
@pytest.mark.parametrize("name", ["RGBA", "ARGB"])
def test_an_opaque_frame_may_have_holes(gst, name, element):
    """The GPU takes each part for opaque until it meets a pixel that is not."""
    form, (linear, size) = FORMATS[name], OPAQUE_AT_FIRST[element]
    frame = form.noise(*WIDE)
    alpha = form.component(frame, "A")
    alpha[131:, 230:330] = form.component(form.noise(100, 89, opaque=False), "A")
    alpha[0, 0] = alpha[45, 119] = alpha[-1, 3] = 0
    check(form, frame, gst.filter(element, form, frame, size), linear)


def test_a_resize_is_pillows(gst):
    """Its 8-bit intermediate costs it a level of what shows."""
    frame = RGBA.noise(*SIZE, opaque=False)
    (ours,) = gst.filter("cudaresize fit=stretch method=bilinear", RGBA, frame, (50, 30))
    theirs = np.asarray(Image.fromarray(frame[0].astype("u1")).resize((50, 30), Image.BILINEAR))
    assert np.abs(ours[..., 3] - theirs[..., 3]).max() <= 1
    assert (np.abs(ours - theirs)[..., :3] * ours[..., 3:] / 255).max() <= 2


def logo(form, left=30):
    """White, on transparent green in YUV and on transparent black in RGB."""
    white = {"U": (form.top + 1) // 2, "V": (form.top + 1) // 2}
    frame = [np.zeros(shape, int) for shape in form.shapes(128, 96)]
    for plane in form.planes:
        for name in plane.components:
            rows, columns = (
                slice(start // step, (start + 36) // step)
                for start, step in [(30, plane.step_y), (left, plane.step_x)]
            )
            form.component(frame, name)[rows, columns] = white.get(name, form.top)
    return frame, white


def rim_of(form, result, white):
    """How far from white any visible colour is, in levels of 8 bits."""
    alpha = form.component(result, "A")
    assert 0 < (alpha > 0).mean() < 0.8
    return (
        max(
            np.abs(form.component(result, name) - white.get(name, form.top))[
                under(alpha, plane) >= form.top / 32
            ].max()
            for plane in form.planes
            for name in plane.components.replace("A", "")
        )
        * 255
        / form.top
    )


@pytest.mark.parametrize(
    ("element", "size"),
    [
        ("cudaresize", (52, 40)),
        ("cudaresize method=lanczos", (200, 150)),
        ("cudagauss sigma=3", None),
        ("cudagauss sigma=9", None),
        ("cudagauss region=rects rects=<<10,20,40,70>> sigma=3 sigma-relative=0 feather=5", None),
        ("cudagauss region=rects rects=<<20,20,48,48>> style=pixelate", None),
        (
            "cudagauss region=rects rects=<<40,40,10,10>> region-invert=true sigma-relative=0.03",
            None,
        ),
        ("cudaconvolve kernel-x=<1,1,1,1> multiplier=0.25 border=wrap", None),
    ],
)
@pytest.mark.parametrize("name", ["RGBA", "ABGR", "A420", "AYUV", "RGBA64_LE"])
def test_a_white_logo_gets_no_rim(gst, name, element, size):
    form = FORMATS[name]
    frame, white = logo(form)
    assert rim_of(form, gst.filter(element, form, frame, size), white) <= 1
    alike = element + " alpha=independent"
    assert rim_of(form, gst.filter(alike, form, frame, size), white) > 30


@pytest.mark.parametrize("mode", ["flow", "blend", "warp"])
@pytest.mark.parametrize("name", ["RGBA", "A420", "RGBA64_LE"])
def test_a_moving_logo_gets_no_rim(gst, name, mode):
    form = FORMATS[name]
    (first, white), (last, _) = logo(form), logo(form, 36)
    element = f"cudainterp mode={mode} ! video/x-raw,framerate=100/1"
    assert rim_of(form, gst.filter_all(element, form, [first, last])[1], white) <= 1


@pytest.mark.parametrize("mode", ["straight", "premultiplied"])
def test_the_flow_follows_a_shape_that_only_alpha_shows(gst, mode):
    def black_logo(left):
        return [logo(RGBA, left)[0][0] * [0, 0, 0, 1]]

    element = f"cudainterp alpha={mode} ! video/x-raw,framerate=50/1"
    (between,) = gst.filter_all(element, RGBA, [black_logo(30), black_logo(42)])[1]
    # A cross-fade would be off by 9 levels.
    assert np.abs(between - black_logo(36)[0])[..., 3].mean() < 1


@pytest.mark.parametrize(("name", "target"), [("RGBA", "A420"), ("A420", "BGRA")])
def test_chroma_of_another_resolution_gets_no_rim(gst, name, target):
    form, to = FORMATS[name], FORMATS[target]
    frame, white = logo(form)
    if name == "RGBA":
        frame[0][..., 1] = 255
    caps = ",colorimetry=1:4:5:1"
    result = gst.filter(
        f"cudaresize ! video/x-raw{caps * (name == 'RGBA')}",
        form,
        frame,
        None,
        caps * (name == "A420"),
        to,
    )
    assert rim_of(to, result, white) <= 1


@pytest.mark.parametrize(
    "element",
    [
        "cudagauss",
        "cudaresize crop=<0,0,50,38> fit=stretch",
        "cudagauss region=rects rects=<<0,0,76,38>>",
    ],
)
@pytest.mark.parametrize("name", ["BGRA", "GBRA"])
def test_a_wholly_transparent_frame_keeps_its_colours(gst, name, element):
    """Sources that do not care about alpha leave it at zero. A GPU keeps them roughly."""
    form = FORMATS[name]
    frame = form.noise(*SIZE)
    opaque = gst.filter(element, form, frame)
    form.component(frame, "A")[:] = 0
    result = gst.filter(element, form, frame)
    assert not form.component(result, "A").any()
    for part in "RGB":
        assert np.abs(form.component(result, part) - form.component(opaque, part)).max() <= 8


def test_borders_are_premultiplied_like_the_picture(gst):
    element = "cudaresize alpha=premultiplied fit=letterbox pad-color=0x80ff0000"
    (result,) = gst.filter(element, RGBA, RGBA.noise(8, 8), (8, 16))
    assert result[0, 0].tolist() == [128, 0, 0, 128]


@pytest.mark.parametrize("name", ["RGBA", "ARGB", "A420"])
def test_gain_and_offset_leave_alpha_alone(gst, name):
    form = FORMATS[name]
    frame = form.noise(*SIZE)
    result = gst.filter("cudaconvolve kernel-x=<1,1> multiplier=0.2 offset=9", form, frame)
    assert (form.component(result, "A") == 255).all()
    first = form.components.replace("A", "")[0]
    pairs = ndimage.correlate1d(form.component(frame, first), [1, 1], 1, mode="nearest")
    assert np.abs(form.component(result, first) - (0.2 * pairs + 9)).max() <= 1


@pytest.mark.parametrize("taps", ["<-1,0,1>", "<0.1,0.2,-0.3>"])
@pytest.mark.parametrize("name", ["BGRA", "A420", "NV12", "YUY2", "A444_10LE"])
def test_taps_that_sum_to_zero_keep_alpha_and_leave_chroma_neutral(gst, name, taps):
    form = FORMATS[name]
    frame = form.noise(*SIZE, opaque=False)
    result = gst.filter(f"cudaconvolve kernel-x={taps} offset=20", form, frame)
    weights = [float(tap) for tap in taps.strip("<>").split(",")]
    for part in form.components:
        source = form.component(frame, part).astype(float)
        expected = {"A": source, "U": (form.top + 1) / 2, "V": (form.top + 1) / 2}.get(
            part, (20 + ndimage.correlate1d(source, weights, 1, mode="nearest")).clip(0, form.top)
        )
        assert np.abs(form.component(result, part) - expected).max() <= (part not in "AUV")


@pytest.mark.parametrize(
    ("element", "linear"),
    [
        ("cudagauss sharpen=1", gauss(2, 1)),
        ("cudaconvolve kernel-x=<1,4,-1> multiplier=0.25", convolve),
    ],
)
@pytest.mark.parametrize("name", ["NV12", "A420", "v210", "GRAY8", "BGR", "RGBA", "GBR_10LE"])
def test_only_luma_is_filtered_on_request(gst, name, element, linear):
    form = FORMATS[name]
    frame = form.noise(*SIZE)
    result = gst.filter(f"{element} channels=luma", form, frame)
    if "Y" in form.components:
        luma = form.component(frame, "Y").astype(float)
    else:
        luma = (
            sum(
                weight * form.component(frame, part)
                for part, weight in zip("RGB", [77, 150, 29], strict=True)
            )
            / 256
        )
    change = linear(luma, form.planes[0]) - luma
    for part in form.components:
        source, actual = form.component(frame, part), form.component(result, part)
        if part in "UVA":
            np.testing.assert_array_equal(actual, source)
        else:
            assert np.abs(actual - (source + change).clip(0, form.top)).max() <= 1
