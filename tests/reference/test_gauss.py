import math

import numpy as np
import pytest
from definitions import blurred
from formats import FORMATS, GRAY8
from PIL import Image
from scipy import ndimage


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


@pytest.mark.parametrize("sigma", [0.4, 3, 7.9, 20, 100, 600, 10000])
@pytest.mark.parametrize("name", ["RGBA", "P010_10LE", "GRAY16_LE"])
def test_a_flat_frame_stays_flat(gst, name, sigma):
    form = FORMATS[name]
    levels = np.linspace(0, form.top, 12).astype(int)
    frames = [[np.full(shape, level) for shape in form.shapes(131, 70)] for level in levels]
    for level, frame in zip(
        levels, gst.filter_all(f"cudagauss sigma={sigma}", form, frames), strict=True
    ):
        assert all((plane == level).all() for plane in frame)


@pytest.mark.parametrize("name", ["GRAY8", "I420_10LE", "GRAY16_LE"])
@pytest.mark.parametrize("sigma", [0.6, 2, 7.9, 8, 20, 63.9, 64, 260])
def test_squares_of_the_worst_sizes_equal_scipy_without_bias(gst, name, sigma):
    """Detail near the kernel's own width is what the cut tails and the pyramid get most wrong."""
    form = FORMATS[name]
    waves = np.arange(1100) / sigma
    stripes = np.sin(waves * (0.5 + 2 * waves / waves[-1])) > 0
    frame = form.noise(1100, 1100)
    frame[0] = (form.top * (stripes[:, None] ^ stripes))[..., None]
    error = gst.filter(f"cudagauss sigma={sigma}", form, frame)[0] - blurred(frame[0], sigma, sigma)
    assert np.abs(error).max() <= form.tolerance
    assert abs(error.mean()) < 0.1 * form.top / 255


@pytest.mark.parametrize("switch", [8, 64, 256])
def test_there_is_no_jump_where_the_method_changes(gst, switch):
    image = hard_image(GRAY8, 500, 400)
    below, above = (
        gst.filter_gray(f"cudagauss sigma={switch + step}", image) for step in (-1e-6, 0)
    )
    assert np.abs(below - above).max() <= 1
    assert np.mean(below != above) < 0.05


def kernel_taps(kernel, sigma, order):
    if sigma == 0:
        return [[0, 1, 0], [-0.5, 0, 0.5], [1, -2, 1]][order]
    x = np.arange(-int(14 * sigma) - 2, int(14 * sigma) + 3)
    if kernel == "gaussian":
        bell = np.exp(-0.5 * (x / sigma) ** 2)
        taps = bell * [1, x / sigma**2, (x / sigma**2) ** 2 - 1 / sigma**2][order]
    else:
        a = 1.695 / sigma
        bell = (1 + a * np.abs(x)) * np.exp(-a * np.abs(x))
        taps = np.exp(-a * np.abs(x)) * [1 + a * np.abs(x), x, a * np.abs(x) - 1][order]
    if order == 2:
        taps -= bell * taps.sum() / bell.sum()
    return taps / (taps @ x**order / math.factorial(order))


def filtered(plane, kernel, sigma, orders=(0, 0)):
    result = plane.astype(float)
    for axis, order in zip((1, 0), orders, strict=True):
        result = ndimage.correlate1d(
            result, kernel_taps(kernel, sigma, order), axis, mode="nearest"
        )
    return result


@pytest.mark.parametrize("sigma", [0.5, 3, 11.9, 12, 22, 100])
@pytest.mark.parametrize("name", ["GRAY8", "GRAY16_LE"])
def test_deriche_equals_its_impulse_response(gst, name, sigma):
    form = FORMATS[name]
    image = hard_image(form, 301, 200)
    result = gst.filter_gray(f"cudagauss kernel=deriche sigma={sigma}", image, form=form)
    assert np.abs(result - filtered(image, "deriche", sigma)).max() <= form.tolerance


@pytest.mark.parametrize(
    ("name", "sigma"), [("GRAY8", 12), ("GRAY8", 64), ("GRAY16_LE", 21), ("GRAY16_LE", 84)]
)
def test_deriche_is_right_on_stripes_where_a_pyramid_level_starts(gst, name, sigma):
    form = FORMATS[name]
    widths = np.repeat(np.linspace(0.3, 1.5, 12) * sigma, 8).astype(int)
    stripes = np.repeat(np.arange(len(widths)) % 2 * form.top, widths)
    for image in (np.tile(stripes, (4, 1)), np.tile(stripes, (4, 1)).T):
        result = gst.filter_gray(f"cudagauss kernel=deriche sigma={sigma}", image, form=form)
        assert np.abs(result - filtered(image, "deriche", sigma)).max() <= form.tolerance


@pytest.mark.parametrize("sigma", [10, 14, 18, 22])
def test_deriche_matches_nvidias_sample(gst, data, sigma):
    teapot, reference = (
        np.asarray(Image.open(data / f"nvidia/gaussian/{name}.png").convert("RGB"))
        for name in ("teapot512", f"ref_{sigma}")
    )
    (result,) = gst.filter(f"cudagauss kernel=deriche sigma={sigma}", FORMATS["RGB"], [teapot])
    assert np.abs(result - reference).max() <= 4


@pytest.mark.parametrize("orders", [(1, 0), (0, 2), (2, 1)])
@pytest.mark.parametrize("sigma", [0, 0.5, 2, 25])
@pytest.mark.parametrize("kernel", ["gaussian", "deriche"])
@pytest.mark.parametrize("name", ["GRAY8", "GRAY16_LE"])
def test_derivatives_equal_their_definition(gst, name, kernel, sigma, orders):
    form = FORMATS[name]
    image = hard_image(form, 201, 150)
    element = f"cudagauss kernel={kernel} sigma={sigma} order-x={orders[0]} order-y={orders[1]}"
    expected = np.clip((form.top + 1) / 2 + filtered(image, kernel, sigma, orders), 0, form.top)
    assert np.abs(gst.filter_gray(element, image, form=form) - expected).max() <= form.tolerance


@pytest.mark.parametrize("caps", ["", ",interlace-mode=interleaved"])
@pytest.mark.parametrize("sigma", [0, 0.5, 3, 30])
@pytest.mark.parametrize("kernel", ["gaussian", "deriche"])
def test_derivatives_are_per_pixel_of_the_frame(gst, kernel, sigma, caps):
    form = FORMATS["GRAY16_LE"]
    y, x = np.indices((700, 700))[..., None] - 350
    element = f"cudagauss kernel={kernel} sigma={sigma}"
    (slope,) = gst.filter(
        f"{element} order-y=1 gain=-100", form, [30000 + 7 * y + 3 * x], caps=caps
    )
    # The gain also multiplies the rounding of floats near 30000, to about a level.
    assert np.abs(slope[340:360, 340:360].astype(int) - (32768 - 700)).max() <= 1
    (curvature,) = gst.filter(
        f"{element} order-x=2 gain=100", form, [np.rint(x**2 / 2).astype(int)], caps=caps
    )
    if sigma >= 3:  # Below that, the rounding of the parabola shows.
        assert np.abs(curvature[340:360, 340:360] - 32868).max() <= 2


@pytest.mark.parametrize("name", FORMATS)
def test_a_derivative_has_neutral_chroma_and_keeps_alpha(gst, name):
    form = FORMATS[name]
    frame = form.noise(75, 37, opaque=False)
    middle = (form.top + 1) // 2
    result = gst.filter("cudagauss order-x=1 gain=3", form, frame)
    for component in form.components:
        source, actual = form.component(frame, component), form.component(result, component)
        if component in "UVAx":
            np.testing.assert_array_equal(actual, middle if component in "UV" else source)
        else:
            expected = np.clip(middle + 3 * filtered(source, "gaussian", 2, (1, 0)), 0, form.top)
            assert np.abs(actual - expected).max() <= form.tolerance


@pytest.mark.parametrize(("sigma", "amount"), [(1.5, 0.7), (9, 1), (2, 8), (20, 3)])
@pytest.mark.parametrize("name", ["NV12", "BGRA", "RGB", "P010_10LE"])
def test_sharpening_equals_its_definition(gst, name, sigma, amount):
    form = FORMATS[name]
    frame = [form.top // 2 + plane // 8 for plane in form.noise(203, 131)]
    result = gst.filter(f"cudagauss sigma={sigma} sharpen={amount}", form, frame)
    for plane, source, actual in zip(form.planes, frame, result, strict=True):
        detail = source - blurred(source, sigma / plane.step_x, sigma / plane.step_y)
        assert np.abs(actual - np.clip(source + amount * detail, 0, form.top)).max() <= 1


@pytest.mark.parametrize("properties", ["sigma=2", "sigma=40", "sharpen=1", "sharpen=100 sigma=20"])
def test_opaque_stays_opaque(gst, properties):
    form = FORMATS["ARGB"]
    frame = form.noise(203, 131)
    frame[0][..., 0] = 255
    assert (gst.filter(f"cudagauss {properties}", form, frame)[0][..., 0] == 255).all()


def test_a_derivative_cannot_be_sharpened(gst):
    assert "cannot be sharpened" in gst.error_of("cudagauss order-x=1 sharpen=1")
