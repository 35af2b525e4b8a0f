"""Masks by a range of levels or colours, and masks joined with others."""

import colorsys
import operator

import numpy as np
import pytest
from formats import FORMATS, GRAY8
from scipy import ndimage


def our_mask(gst, chain, form, frame, caps=""):
    (mask,) = gst.filter(chain, form, frame, caps=caps, to=GRAY8)
    assert np.isin(mask, [0, 255]).all()
    return mask[..., 0] == 255


@pytest.mark.parametrize("name", ["GRAY8", "P010_10LE"])
@pytest.mark.parametrize(("low", "high"), [(0, 0), (0, 255), (60, 200), (255, 255), (90, -1)])
def test_between_includes_both_ends(gst, name, low, high):
    form = FORMATS[name]
    frame = form.noise(203, 61)
    luma = form.luma(frame)
    mask = our_mask(gst, f"cudacompare op=between value={low} upper-value={high}", form, frame)
    np.testing.assert_array_equal(mask, (luma >= low) & ((luma <= high) | (high < 0)))


def margins(rgb, limits):
    """Positive within the range, and negative outside."""
    hue, saturation, value = np.vectorize(colorsys.rgb_to_hsv)(*rgb)
    first, last, *shares = limits
    half = 180 if last - first >= 360 else (last - first) % 360 / 2
    from_middle = np.abs((360 * hue - first - half + 180) % 360 - 180)
    ends = [saturation - shares[0], shares[1] - saturation, value - shares[2], shares[3] - value]
    return np.min([(half - from_middle) / 360, *ends], axis=0)


def selecting(limits):
    return f"cudacompare reference=hsv hsv-range=<{','.join(map(str, limits))}>"


RANGES = [
    (90, 150, 0.2, 1, 0.2, 0.8),
    (340, 20, 0.5, 1, 0, 1),
    (-20, 60, 0, 0.6, 0.4, 1),
    (0, 360, 0, 0.3, 0, 1),
]


@pytest.mark.parametrize("limits", RANGES, ids=str)
@pytest.mark.parametrize("name", ["RGB", "BGRx", "GBR_10LE"])
def test_colours_are_chosen_as_by_colorsys(gst, name, limits):
    form = FORMATS[name]
    frame = form.noise(131, 70)
    margin = margins([form.component(frame, part) / form.top for part in "RGB"], limits)
    np.testing.assert_array_equal(our_mask(gst, selecting(limits), form, frame), margin > -1e-9)


@pytest.mark.parametrize("name", ["NV12", "Y42B", "YUY2", "P010_10LE"])
@pytest.mark.parametrize(
    ("colorimetry", "red", "blue"), [("bt601", 0.299, 0.114), ("bt709", 0.2126, 0.0722)]
)
def test_the_colours_of_yuv_follow_its_matrix(gst, name, colorimetry, red, blue):
    form = FORMATS[name]
    frame = form.noise(130, 70)
    step_x, step_y = form.subsampling
    y, u, v = (form.component(frame, part) / 2 ** (form.depth - 8) for part in "YUV")
    u, v = (np.kron((part - 128) / 112, np.ones((step_y, step_x))) for part in (u, v))
    y = (y - 16) / 219
    r, b = y + (1 - red) * v, y + (1 - blue) * u
    g = (y - red * r - blue * b) / (1 - red - blue)
    limits = (300, 100, 0.3, 1, 0.1, 0.9)
    margin = margins(np.clip([r, g, b], 0, 1), limits)
    mask = our_mask(gst, selecting(limits), form, frame, f",colorimetry={colorimetry}")
    assert mask[margin > 1e-5].all()
    assert not mask[margin < -1e-5].any()


@pytest.mark.parametrize("name", ["GRAY8", "I420"])
def test_grey_has_no_saturation(gst, name):
    frame = FORMATS[name].noise(64, 40)
    for chroma in frame[1:]:
        chroma[:] = 128
    assert our_mask(gst, selecting((0, 0, 0, 0, 0, 1)), FORMATS[name], frame).all()


@pytest.mark.parametrize("width", [64, 131])
@pytest.mark.parametrize(("name", "join"), [("and", operator.and_), ("or", operator.or_)])
@pytest.mark.parametrize(
    "element",
    [
        "cudacompare value=99",
        "cudacompare reference=hsv hsv-range=<0,99,0,1,0,1>",
        "cudaintegral mode=threshold",
    ],
)
def test_a_mask_is_joined_with_the_one_before(gst, element, name, join, width):
    form = FORMATS["RGB"]
    frame = form.noise(width, 37)
    first = "cudacompare op=less value=150 output=passthrough"
    expected = join(form.luma(frame) < 150, our_mask(gst, element, form, frame))
    joined = our_mask(gst, f"{first} ! {element} combine={name}", form, frame)
    np.testing.assert_array_equal(joined, expected)


@pytest.mark.parametrize("op", ["greater-equal", "less"])
@pytest.mark.parametrize("name", ["GRAY8", "GRAY16_LE"])
def test_otsu_finds_nothing_below_the_least_contrast(gst, name, op):
    form = FORMATS[name]
    bright = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(40, 70)), 2) > 0
    frame = [100 + 30 * bright[..., None]]
    element = f"cudacompare reference=otsu op={op} min-contrast="
    np.testing.assert_array_equal(
        our_mask(gst, f"{element}30", form, frame), bright ^ (op == "less")
    )
    assert not our_mask(gst, f"{element}31", form, frame).any()
    assert not our_mask(gst, f"{element}1", form, [np.full((9, 9, 1), form.top)]).any()


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ("op=between value=9 upper-value=8", "raise the second"),
        ("op=between reference=otsu", "Set reference=value"),
        ("reference=background", "Set op=differs"),
        ("reference=hsv hsv-range=<0,10,50,255,50,255>", "from 0 to 1"),
        ("reference=hsv hsv-range=<0,10,1,0.5,0,1>", "least and most"),
        ("reference=hsv hsv-range=<0,10>", "Red is"),
        ("combine=and", "output=passthrough"),
    ],
)
def test_settings_that_cannot_work_are_an_error(gst, settings, advice):
    assert advice in gst.error_of(f"cudacompare {settings}")
