"""Cameras put 10 or 12 bits into 16-bit grey."""

from dataclasses import replace

import numpy as np
import pytest
from formats import FORMATS, GRAY8


def footage(depth):
    """Ink on paper that pans, as the luma of a format that really has that depth."""
    form = FORMATS[f"Y444_{depth}LE"]
    texture = np.random.default_rng(0).random((12, 20)).repeat(6, 0).repeat(6, 1)
    lumas = [
        np.rint(form.top * np.where(part > 0.8, 0.3, 0.6 + part / 2)).astype(int)[..., None]
        for part in (texture[:, :96], texture[:, 4:100])
    ]
    return form, [[luma, *[np.full_like(luma, 2 ** (depth - 1))] * 2] for luma in lumas]


@pytest.mark.parametrize(
    ("element", "to"),
    [
        ("cudacompare", GRAY8),
        ("cudacompare reference=otsu", GRAY8),
        ("cudalabel output=mask", GRAY8),
        ("cudaintegral mode=threshold method=sauvola", GRAY8),
        ("cudaintegral", GRAY8),
        ("cudaresize", GRAY8),
        ("cudadct quality=20", None),
        ("cudadct mode=denoise sigma=20", None),
        ("cudadenoise sigma=20", None),
        ("cudagauss order-x=1 gain=9", None),
        ("cudagauss region=rects rects=<<9,9,40,40>> style=fill fill-color=0xffffffff", None),
        ("cudainterp{} ! video/x-raw,framerate=50/1", None),
    ],
)
@pytest.mark.parametrize(
    ("name", "depth"), [("GRAY16_LE", 10), ("GRAY16_LE", 12), ("GRAY16_BE", 12)]
)
def test_levels_mean_what_they_mean_in_a_format_of_that_depth(gst, name, depth, element, to):
    form, frames = footage(depth)
    element = element if "{}" in element else element + "{}"
    expected = gst.filter_all(element.format(""), form, frames, caps=",colorimetry=1:3:5:1", to=to)
    lumas = [frame[:1] for frame in frames]
    results = gst.filter_all(element.format(f" bit-depth={depth}"), FORMATS[name], lumas, to=to)
    assert np.ptp(results[1][0]) > 20
    np.testing.assert_array_equal(results, [frame[:1] for frame in expected])


@pytest.mark.parametrize("depth", range(9, 17))
def test_any_depth_is_converted_and_thresholded_by_its_range(gst, depth):
    form = FORMATS["GRAY16_LE"]
    frame = replace(form, depth=depth).noise(64, 48)
    (grey,) = gst.filter(f"cudaresize bit-depth={depth}", form, frame, to=GRAY8)
    assert np.abs(grey - frame[0] * 255 / (2**depth - 1)).max() <= 0.501
    two_levels = [np.where(grey > 99, 2**depth - 1, 3)]
    (mask,) = gst.filter(
        f"cudacompare reference=otsu bit-depth={depth}", form, two_levels, to=GRAY8
    )
    np.testing.assert_array_equal(mask > 0, grey > 99)


def test_a_depth_that_the_format_cannot_have_is_an_error(gst):
    assert "which I420 cannot have" in gst.error_of("cudalabel bit-depth=10")
