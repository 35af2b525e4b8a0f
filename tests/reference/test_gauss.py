import numpy as np
import pytest
from formats import FORMATS
from PIL import Image
from scipy import ndimage


def blurred(plane, sigma_x, sigma_y):
    sigmas = (sigma_y, sigma_x, 0)[: plane.ndim]
    return ndimage.gaussian_filter(plane.astype(float), sigmas, mode="nearest", truncate=6)


def hard_image(form, width, height):
    """Full-range steps, single lines on the edges, and noise."""
    image = form.noise(width, height)[0][..., 0]
    image[: height // 2] = 0
    image[: height // 2, width // 3 :] = form.top
    image[-1] = image[:, 0] = form.top
    return image


@pytest.mark.parametrize("sigma", [1.3, 21])
@pytest.mark.parametrize("name", FORMATS)
def test_every_format_equals_scipy(gst, name, sigma):
    form = FORMATS[name]
    frame = form.noise(203, 131)
    result = gst.filter(f"cudagauss sigma={sigma}", form, frame)
    for plane, source, actual in zip(form.planes, frame, result, strict=True):
        expected = blurred(source, sigma / plane.step_x, sigma / plane.step_y)
        assert np.abs(actual - expected).max() <= form.tolerance


@pytest.mark.parametrize("sigma", [0, 0.2, 0.5, 2, 5, 7.9, 8, 13.9, 14, 30, 64, 150, 1000, 10000])
@pytest.mark.parametrize("name", ["GRAY8", "GRAY16_LE"])
def test_every_sigma_equals_scipy(gst, name, sigma):
    form = FORMATS[name]
    image = hard_image(form, *((301, 200) if sigma < 1000 else (61, 40)))
    error = gst.filter_gray(f"cudagauss sigma={sigma}", image, form=form) - blurred(
        image, sigma, sigma
    )
    assert np.abs(error).max() <= form.tolerance


@pytest.mark.parametrize(("across", "down"), [(3, 0), (0, 3), (40, 1), (0.7, 25)])
def test_each_axis_has_its_own_sigma(gst, across, down):
    image = hard_image(FORMATS["GRAY8"], 150, 110)
    result = gst.filter_gray(f"cudagauss sigma=9 sigma-x={across} sigma-y={down}", image)
    assert np.abs(result - blurred(image, across, down)).max() <= 1


def test_fields_are_blurred_apart(gst):
    form = FORMATS["GRAY8"]
    frame = form.noise(64, 47)
    (result,) = gst.filter("cudagauss sigma=3", form, frame, caps=",interlace-mode=interleaved")
    for field in (slice(0, None, 2), slice(1, None, 2)):
        assert np.abs(result[field] - blurred(frame[0][field], 3, 1.5)).max() <= 1


@pytest.mark.parametrize("sigma", [2, 10, 50])
def test_a_photograph_equals_scipy_without_bias(gst, data, sigma):
    photograph = np.asarray(Image.open(data / "stills/coffee.png").convert("RGB"))
    (result,) = gst.filter(f"cudagauss sigma={sigma}", FORMATS["RGB"], [photograph])
    error = result - blurred(photograph, sigma, sigma)
    assert np.abs(error).max() <= 1
    assert abs(error.mean()) < 0.1
