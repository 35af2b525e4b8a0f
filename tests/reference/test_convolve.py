import numpy as np
import pytest
from formats import FORMATS, GRAY8
from scipy import ndimage

BORDERS = {"replicate": "nearest", "reflect": "reflect", "mirror": "mirror", "wrap": "wrap"}


def check(
    gst, form, size, across, down, anchors=(None, None), multiplier=1, offset=0, border="replicate"
):
    element = (
        f"cudaconvolve multiplier={multiplier} offset={offset} border={border} alpha=independent"
    )
    frame = form.noise(*size, opaque=False)
    expected = [plane.astype(float) for plane in frame]
    for name, axis, taps, anchor in zip("xy", (1, 0), (across, down), anchors, strict=True):
        element += f" kernel-{name}=<{','.join(map(str, taps))}>"
        element += "" if anchor is None else f" anchor-{name}={anchor}"
        origin = 0 if anchor is None else anchor - len(taps) // 2
        expected = [
            ndimage.correlate1d(plane, taps, axis, mode=BORDERS[border], origin=origin)
            for plane in expected
        ]
    result = gst.filter(element, form, frame)
    for actual, plane, described in zip(result, expected, form.planes, strict=True):
        error = np.abs(actual - np.clip(multiplier * plane + offset, 0, form.top))
        assert error.max() <= 1 + (form.alpha_step // 2 if described.components == "A" else 0)


def random_average(count):
    taps = np.random.default_rng(count).random(count) ** 4
    return (taps / taps.sum()).tolist()


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_equals_scipy(gst, name):
    check(
        gst, FORMATS[name], (203, 131), [1, 2.5, -1, 0.25], [-1, 0, 3], multiplier=0.11, offset=20
    )


@pytest.mark.parametrize("size", [(1, 1), (2, 3), (7, 5), (301, 290)])
@pytest.mark.parametrize("count", [1, 2, 9, 255])
@pytest.mark.parametrize("border", BORDERS)
def test_borders_equal_scipy(gst, border, count, size):
    check(gst, FORMATS["RGBA"], size, random_average(count), random_average(count), border=border)


@pytest.mark.parametrize("anchors", [(0, 39), (40, 0), (7, 20)])
@pytest.mark.parametrize("border", BORDERS)
def test_anchors_equal_scipy(gst, border, anchors):
    check(
        gst,
        FORMATS["NV12"],
        (150, 110),
        random_average(41),
        random_average(40),
        anchors,
        border=border,
    )


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("name", ["GRAY8", "RGB", "GRAY16_LE"])
def test_common_kernels_equal_scipy(gst, name, border):
    form = FORMATS[name]
    check(gst, form, (203, 131), [1, 4, 6, 4, 1], [1, 2, 1], multiplier=1 / 64, border=border)
    check(gst, form, (203, 131), [1 / 63] * 63, [1 / 61] * 61, border=border)
    check(gst, form, (203, 131), [-1, 0, 1], [3, 10, 3], offset=form.top / 2, border=border)


def test_the_longest_kernel_is_exact_at_16_bits(gst):
    check(gst, FORMATS["GRAY16_LE"], (640, 400), random_average(255), [1 / 255] * 255)


def test_taps_may_be_huge_tiny_or_zero(gst):
    check(gst, GRAY8, (40, 30), [1e40, 2e40], [3e-41, 1e-42])
    check(gst, GRAY8, (40, 30), [0, 0, 0], [0], offset=77)


@pytest.mark.parametrize(
    ("properties", "complaint"),
    [
        ("kernel-x=<" + ",".join(["1"] * 256) + ">", "kernel-x has 256 taps"),
        ("kernel-y=<>", "kernel-y has 0 taps"),
        ("kernel-x=<1,nan>", "Tap 2 of kernel-x is not a finite number"),
        ("kernel-y=<inf>", "Tap 1 of kernel-y is not a finite number"),
        ("kernel-y=<1,one>", "Tap 2 of kernel-y is not a finite number"),
        ("kernel-x=<1,2,1> anchor-x=3", "anchor-x is 3, outside the kernel"),
        ("anchor-y=-2", "anchor-y is -2, outside the kernel"),
        ("kernel-x=<1e200> kernel-y=<1e200>", "Lower the multiplier"),
    ],
)
def test_bad_settings_are_errors(gst, properties, complaint):
    assert complaint in gst.error_of(f"cudaconvolve {properties}")
