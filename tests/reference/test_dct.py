import numpy as np
import pytest
from definitions import libjpeg_tables, quantized, tiled, whole_steps
from formats import FORMATS, GRAY8, psnr
from PIL import Image

# The table of NVIDIA's dct8x8 sample.
SAMPLE_TABLE = [
    [32, 33, 51, 81, 66, 39, 34, 17],
    [33, 36, 48, 47, 28, 23, 12, 12],
    [51, 48, 47, 28, 23, 12, 12, 12],
    [81, 47, 28, 23, 12, 12, 12, 12],
    [66, 28, 23, 12, 12, 12, 12, 12],
    [39, 23, 12, 12, 12, 12, 12, 12],
    [34, 12, 12, 12, 12, 12, 12, 12],
    [17, 12, 12, 12, 12, 12, 12, 12],
]


def as_property(table):
    return "table=<" + ",".join(map(str, np.ravel(table))) + ">"


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_equals_the_definition(gst, name):
    form = FORMATS[name]
    frame = form.noise(203, 131, opaque=False)
    result = gst.filter("cudadct quality=50", form, frame)
    for component in form.components:
        source, actual = form.component(frame, component), form.component(result, component)
        if component in "Ax":
            np.testing.assert_array_equal(actual, source)
        else:
            expected = quantized(source, libjpeg_tables(50)[component in "UV"], form.depth)
            assert psnr(actual, expected, form.top) >= 55


@pytest.mark.parametrize("quality", [1, 10, 49, 75, 100])
def test_flat_blocks_round_their_ties_away_from_zero(gst, quality):
    image = np.arange(256).reshape(16, 16).repeat(8, axis=0).repeat(8, axis=1)
    result = gst.filter_gray(f"cudadct quality={quality}", image)
    assert psnr(result, quantized(image, libjpeg_tables(quality)[0])) >= 55


@pytest.mark.parametrize("name", ["NV12", "P010_10LE", "GRAY16_LE"])
@pytest.mark.parametrize("size", [(1, 1), (7, 9), (8, 8), (256, 16), (1030, 23)])
def test_whole_and_partial_blocks_equal_the_definition(gst, name, size):
    form = FORMATS[name]
    frame = form.noise(*size)
    expected = quantized(form.luma(frame), libjpeg_tables(75)[0], form.depth)
    assert psnr(form.luma(gst.filter("cudadct", form, frame)), expected, form.top) >= 55


@pytest.mark.parametrize("name", ["camera", "coffee", "coins"])
@pytest.mark.parametrize("quality", [1, 10, 50, 75, 95, 100])
def test_photographs_equal_the_definition(gst, data, name, quality):
    image = np.asarray(Image.open(data / f"stills/{name}.png").convert("L"))
    result = gst.filter_gray(f"cudadct quality={quality}", image)
    assert psnr(result, quantized(image, libjpeg_tables(quality)[0])) >= 55


@pytest.mark.parametrize(
    ("name", "black", "white"),
    [("GRAY8", 0, 255), ("NV12", 16, 235), ("P010_10LE", 64, 940), ("ARGB", 0, 255)],
)
def test_coefficients_are_shown_as_a_grey_picture(gst, name, black, white):
    form = FORMATS[name]
    frame = form.noise(75, 37)
    steps = tiled(whole_steps(form.luma(frame), libjpeg_tables(50)[0], form.depth), (37, 75))
    grey = black + (white - black) * np.log1p(abs(steps)) / np.log1p(1024)
    result = gst.filter("cudadct mode=coefficients quality=50", form, frame)
    for component in form.components:
        others = {"A": form.component(frame, component)} | dict.fromkeys("UV", (form.top + 1) / 2)
        assert abs(form.component(result, component) - others.get(component, grey)).max() <= 0.501


def test_a_table_is_read_row_by_row_and_may_have_decimal_points(gst):
    table = np.arange(1, 65).reshape(8, 8)
    image = GRAY8.noise(64, 64)[0][..., 0]
    result = gst.filter_gray("cudadct " + as_property(table).replace(",2,", ",2.0,"), image)
    assert psnr(result, quantized(image, table)) >= 55


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ([1] * 63, "63 numbers"),
        ([0] * 64, "is 0"),
        ([1.5] * 64, "is 1.5"),
        (["x"] * 64, "Number 1"),
    ],
)
def test_a_bad_table_is_an_error(gst, table, complaint):
    assert complaint in gst.error_of("cudadct " + as_property(table))


def test_the_teapot_has_its_known_psnr(gst, data):
    teapot = np.asarray(Image.open(data / "nvidia/dct/teapot512.png").convert("L"))
    result = gst.filter_gray("cudadct " + as_property(SAMPLE_TABLE), teapot)
    assert psnr(result, teapot) == pytest.approx(32.536, abs=0.01)
