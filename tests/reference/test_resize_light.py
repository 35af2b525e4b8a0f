"""Primaries, transfer functions and HDR."""

from dataclasses import replace

import numpy as np
import pytest
from conversion import HD, HLG, PQ, WIDE, Space, converted, largest_error
from formats import FORMATS
from light import pq_of
from scipy import ndimage

P010, RGB = FORMATS["P010_10LE"], FORMATS["RGB"]
SPACES = {"hd": HD, "wide": WIDE, "pq": PQ, "hlg": HLG, "linear": Space(transfer="linear")}


def colourful(form, width, height):
    """Smooth, so that most of its colours exist, and in places far outside BT.709."""
    frame = [ndimage.uniform_filter(plane, (3, 3, 1)) for plane in form.noise(width, height)]
    frame[0] = form.noise(width, height, 1)[0]
    return frame


@pytest.mark.parametrize(
    ("source", "target"), [(one, other) for one in SPACES for other in SPACES if one != other]
)
@pytest.mark.parametrize(
    ("name", "goal", "size"),
    [
        ("P010_10LE", "NV12", (50, 30)),
        ("I420_10LE", "RGB", (75, 37)),
        ("GBR_10LE", "P010_10LE", (75, 37)),
    ],
)
def test_light_equals_its_definition(gst, source, target, name, goal, size):
    form, to = FORMATS[name], FORMATS[goal]
    source, target = SPACES[source], SPACES[target]
    frame = colourful(form, 75, 37)
    element = f"cudaresize fit=stretch ! video/x-raw{target.caps(to)}"
    result = gst.filter(element, form, frame, size, source.caps(form), to)
    assert largest_error(to, result, converted(form, frame, to, size, source, target)) <= 1


@pytest.mark.parametrize(
    ("method", "goal"), [("lanczos", "NV12"), ("bicubic", "A420"), ("area", "GRAY8")]
)
def test_light_changes_on_every_way_to_the_output(gst, method, goal):
    to, frame = FORMATS[goal], colourful(P010, 75, 37)
    result = gst.filter(
        f"cudaresize fit=stretch method={method}", P010, frame, (50, 30), PQ.caps(P010), to
    )
    target = Space(site="mpeg2")
    assert largest_error(to, result, converted(P010, frame, to, (50, 30), PQ, target, method)) <= 1


def grey(signal):
    return [
        np.full(shape, level)
        for shape, level in zip(P010.shapes(8, 8), [round(64 + 876 * signal), 512], strict=True)
    ]


def shown(gst, signal, caps, element="cudaresize"):
    (result,) = gst.filter(element, P010, grey(signal), None, caps, RGB)
    assert np.ptp(result) == 0
    return result.max()


@pytest.mark.parametrize("output", ["", " ! video/x-raw,colorimetry=sRGB"])
def test_reference_white_is_nearly_white(gst, output):
    """BT.2408 puts it at 58% of PQ and 75% of HLG. Relabelled, it would be 148 and 191."""
    assert shown(gst, 0.58, ",colorimetry=bt2100-pq", f"cudaresize{output}") == 230
    assert shown(gst, 0.75, ",colorimetry=bt2100-hlg", f"cudaresize{output}") == 230
    assert shown(gst, 0.58, ",colorimetry=bt2100-pq", f"cudaresize tone-map=clip{output}") >= 254


@pytest.mark.parametrize(("colorimetry", "signal"), [("bt2100-pq", 0.5807), ("bt2100-hlg", 0.75)])
def test_sdr_white_becomes_reference_white(gst, colorimetry, signal):
    element = f"cudaresize ! video/x-raw,colorimetry={colorimetry}"
    luma, chroma = gst.filter(element, RGB, [np.full((8, 8, 3), 255)], to=P010)
    assert np.abs(luma - (64 + 876 * signal)).max() <= 1
    assert (chroma == 512).all()


MASTERED_AT_4000 = (
    ",mastering-display-info=(string)35400:14600:8500:39850:6550:2300:15635:16450:40000000:50"
)


@pytest.mark.parametrize(
    ("fields", "peak"),
    [
        ("", 1000),
        (MASTERED_AT_4000, 4000),
        (MASTERED_AT_4000 + ",content-light-level=(string)0:0", 4000),
        (MASTERED_AT_4000 + ",content-light-level=(string)600:200", 600),
    ],
)
def test_the_peak_is_that_of_the_content_or_else_of_its_display(gst, fields, peak):
    for nits in [203, 400, peak]:
        frame = grey(pq_of(nits))
        result = gst.filter("cudaresize", P010, frame, None, PQ.caps(P010) + fields, RGB)
        expected = converted(P010, frame, RGB, (8, 8), replace(PQ, peak=peak))
        assert largest_error(RGB, result, expected) <= 0.51
    assert (result[0] == 255).all()


def test_clipping_keeps_the_hue(gst):
    form = FORMATS["GBR_10LE"]
    nits = {"R": 2000, "G": 500, "B": 100}
    frame = [np.full((2, 2, 1), round(1023 * pq_of(nits[name]))) for name in "GBR"]
    caps = Space(transfer="pq").caps(form)
    (result,) = gst.filter("cudaresize tone-map=clip", form, frame, None, caps, RGB)
    assert np.abs(result - 255 * np.array([1, 0.25, 0.05]) ** (1 / 2.4)).max() <= 1
