import numpy as np
import pytest
from formats import FORMATS, GRAY8
from PIL import Image

PILLOW = {
    "bilinear": Image.Resampling.BILINEAR,
    "bicubic": Image.Resampling.BICUBIC,
    "lanczos": Image.Resampling.LANCZOS,
}
SIZES = [(64, 36), (333, 517), (500, 20), (1, 1), (202, 131)]


def pillow(image, size, method, top=255):
    return np.clip(Image.fromarray(image.astype(np.float32)).resize(size, PILLOW[method]), 0, top)


def noise(width=203, height=131):
    return GRAY8.noise(width, height)[0][..., 0]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("method", PILLOW)
def test_filters_equal_pillow(gst, method, size):
    result = gst.filter_gray(f"cudaresize method={method}", noise(), size)
    assert np.abs(result - pillow(noise(), size, method)).max() <= 1


@pytest.mark.parametrize("name", ["GRAY8", "GRAY16_LE"])
@pytest.mark.parametrize(
    ("before", "after"), [((9, 16384), (5, 3)), ((16384, 9), (1, 5)), ((1, 1), (16384, 3))]
)
def test_extreme_ratios_equal_pillow(gst, name, before, after):
    form = FORMATS[name]
    image = form.noise(*before)[0][..., 0]
    result = gst.filter_gray("cudaresize", image, after, form)
    assert np.abs(result - pillow(image, after, "bicubic", form.top)).max() <= form.tolerance


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_equals_pillow(gst, name):
    form = FORMATS[name]
    frame = form.noise(202, 130)
    result = gst.filter("cudaresize", form, frame, (90, 172), ",chroma-site=jpeg")
    for source, actual in zip(frame, result, strict=True):
        for channel in range(source.shape[2]):
            expected = pillow(source[..., channel], actual.shape[1::-1], "bicubic", form.top)
            assert np.abs(actual[..., channel] - expected).max() <= form.tolerance


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(("method", "half_steps"), [("nearest", 1), ("decimate", 0)])
def test_picking_methods_are_exact(gst, method, half_steps, size):
    def picks(before, after):
        return (2 * np.arange(after) + half_steps) * before // (2 * after)

    expected = noise()[np.ix_(picks(131, size[1]), picks(203, size[0]))]
    np.testing.assert_array_equal(
        gst.filter_gray(f"cudaresize method={method}", noise(), size), expected
    )


@pytest.mark.parametrize("size", SIZES)
def test_area_is_the_mean_of_what_a_pixel_covers(gst, size):
    def coverage(before, after):
        return np.repeat(np.eye(before), after, axis=0).reshape(after, before, before).mean(axis=1)

    expected = coverage(131, size[1]) @ noise() @ coverage(203, size[0]).T
    assert np.abs(gst.filter_gray("cudaresize method=area", noise(), size) - expected).max() <= 1


def test_bilinear_without_antialiasing_is_opencvs(gst):
    element = "cudaresize method=bilinear antialias=false"
    assert gst.filter_gray(element, [[0, 100, 200, 240]], (8, 1)).tolist() == [
        [0, 25, 75, 125, 175, 210, 230, 240]
    ]
    assert gst.filter_gray(element, [[0, 100, 200, 240]], (1, 1)).tolist() == [[150]]


def test_cosited_chroma_stays_on_its_luma_sample(gst):
    form = FORMATS["P016_LE"]
    luma = np.broadcast_to(100 * np.arange(400)[None, :, None], (8, 400, 1))
    frame = [luma, luma[::2, ::2].repeat(2, axis=2)]
    luma, chroma = gst.filter("cudaresize", form, frame, (100, 8), ",chroma-site=mpeg2")
    assert np.abs(chroma[0, :, 0] - luma[0, ::2, 0])[3:-3].max() <= 1


def test_fixed_pixels_get_black_borders(gst):
    form = FORMATS["I420"]
    frame = [np.full(shape, 200) for shape in form.shapes(192, 108)]
    square = ",pixel-aspect-ratio=1/1"
    result = gst.filter(f"cudaresize ! video/x-raw{square}", form, frame, (64, 64), square)
    assert result[0][:, 0, 0].tolist() == [16] * 14 + [200] * 36 + [16] * 14
    assert result[1][:, 0, 0].tolist() == [128] * 7 + [200] * 18 + [128] * 7


@pytest.mark.parametrize("method", PILLOW)
def test_a_photograph_equals_pillow(gst, data, method):
    photograph = np.asarray(Image.open(data / "stills/camera.png").convert("L"))
    result = gst.filter_gray(f"cudaresize method={method}", photograph, (224, 224))
    assert np.abs(result - pillow(photograph, (224, 224), method)).max() <= 1
