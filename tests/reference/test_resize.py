import numpy as np
import pytest
from formats import FORMATS, GRAY8
from PIL import Image
from resampling import METHODS, Axis, resample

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


@pytest.mark.parametrize("method", PILLOW)
def test_the_definition_is_pillows(method):
    expected = np.clip(resample(noise(), Axis(203, 64), Axis(131, 300), method), 0, 255)
    assert np.abs(pillow(noise(), (64, 300), method) - expected).max() < 1e-3


@pytest.mark.parametrize("name", ["GRAY8", "GRAY16_LE"])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("before", "after"),
    [((9, 16384), (5, 1)), ((16384, 9), (1, 5)), ((1, 3), (16384, 2)), ((3, 1), (7, 16384))],
)
def test_extreme_ratios_equal_the_definition(gst, name, method, before, after):
    form = FORMATS[name]
    image = form.noise(*before)[0][..., 0]
    result = gst.filter_gray(f"cudaresize method={method}", image, after, form)
    expected = resample(image, *map(Axis, before, after), method).clip(0, form.top)
    assert np.abs(result - expected).max() <= form.tolerance


@pytest.mark.parametrize("site", ["jpeg", "mpeg2"])
@pytest.mark.parametrize("method", [*PILLOW, "area"])
@pytest.mark.parametrize("name", ["NV12", "I420"])
def test_halving_equals_the_definition(gst, name, method, site):
    """The GPU has a filter of its own for rows of whole multiples of 16 bytes."""
    form, before, after = FORMATS[name], (1088, 76), (544, 38)
    frame = form.noise(*before)
    result = gst.filter(f"cudaresize method={method}", form, frame, after, f",chroma-site={site}")
    for plane, source, actual in zip(form.planes, frame, result, strict=True):
        cosited = site == "mpeg2" and plane.step_x > 1
        x = Axis(before[0], after[0], plane.step_x, plane.step_x, cosited)
        y = Axis(before[1], after[1], plane.step_y, plane.step_y)
        assert np.abs(actual - resample(source, x, y, method).clip(0, 255)).max() <= 1


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("method", PILLOW)
def test_without_antialiasing_kernels_keep_their_width(gst, method, size):
    result = gst.filter_gray(f"cudaresize method={method} antialias=false", noise(), size)
    expected = resample(noise(), Axis(203, size[0]), Axis(131, size[1]), method, antialias=False)
    assert np.abs(result - expected.clip(0, 255)).max() <= 1


@pytest.mark.parametrize("method", PILLOW)
def test_fine_stripes_become_grey(gst, method):
    stripes = np.tile([0, 255], (4, 960))
    result = gst.filter_gray(f"cudaresize method={method}", stripes, (400, 4))
    assert np.abs(result[:, 3:-3] - 128).max() <= 10


@pytest.mark.parametrize("method", METHODS)
def test_a_flat_frame_keeps_its_color_to_the_last_row_and_column(gst, method):
    form = FORMATS["NV12"]
    levels = [[81], [90, 240]]
    frame = list(map(np.full, form.shapes(1920, 1080), levels))
    result = gst.filter(f"cudaresize method={method}", form, frame, (1333, 751))
    assert all((plane == level).all() for plane, level in zip(result, levels, strict=True))


def test_a_ten_bit_ramp_keeps_its_levels(gst):
    form = FORMATS["P010_10LE"]
    frame = form.noise(1024, 4)
    frame[0][:] = np.arange(1024)[:, None]
    assert len(np.unique(gst.filter("cudaresize", form, frame, (700, 4))[0])) == 700


@pytest.mark.parametrize("name", ["NV12", "Y42B", "I420_10LE"])
@pytest.mark.parametrize("site", ["jpeg", "mpeg2", "cosited"])
@pytest.mark.parametrize("size", [(77, 51), (400, 263)])
def test_chroma_is_placed_by_its_site(gst, name, site, size):
    form = FORMATS[name]
    frame = form.noise(203, 131)
    result = gst.filter("cudaresize", form, frame, size, f",chroma-site={site}")
    for plane, source, actual in zip(form.planes, frame, result, strict=True):
        x = Axis(203, size[0], plane.step_x, plane.step_x, cosited=site != "jpeg")
        y = Axis(131, size[1], plane.step_y, plane.step_y, cosited=site == "cosited")
        assert np.abs(actual - resample(source, x, y).clip(0, form.top)).max() <= 1


@pytest.mark.parametrize("height", [40, 250])
def test_fields_are_scaled_apart_and_stay_in_their_places(gst, height):
    form = FORMATS["GRAY16_LE"]
    ramp = 200 * (np.arange(100) + 0.5) + 30000 * (np.arange(100) % 2)
    frame = [np.tile(ramp[:, None, None], (1, 8, 1))]
    (result,) = gst.filter("cudaresize", form, frame, (8, height), ",interlace-mode=interleaved")
    rows = np.arange(height)
    expected = 200 * (rows + 0.5) * 100 / height + 30000 * (rows % 2)
    assert np.abs(result[:, 0, 0] - expected)[12:-12].max() <= form.tolerance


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


@pytest.mark.parametrize("method", PILLOW)
def test_a_photograph_equals_pillow(gst, data, method):
    photograph = np.asarray(Image.open(data / "stills/camera.png").convert("L"))
    result = gst.filter_gray(f"cudaresize method={method}", photograph, (224, 224))
    assert np.abs(result - pillow(photograph, (224, 224), method)).max() <= 1
