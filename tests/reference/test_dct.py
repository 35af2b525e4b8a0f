import io

import numpy as np
import pytest
from formats import FORMATS, GRAY8, psnr
from PIL import Image
from scipy import fft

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


def libjpeg_tables(quality):
    """For luma and for chroma."""
    file = io.BytesIO()
    Image.new("RGB", (8, 8)).save(file, "JPEG", quality=quality)
    return [np.reshape(table, (8, 8)) for table in Image.open(file).quantization.values()]


def quantized(image, table, depth=8):
    height, width = image.shape
    middle = 2 ** (depth - 1)
    padded = np.pad(image, ((0, -height % 8), (0, -width % 8)), mode="edge") - float(middle)
    blocks = padded.reshape(len(padded) // 8, 8, -1, 8).swapaxes(1, 2)
    steps = np.multiply(table, middle / 128)
    ratios = fft.dctn(blocks, axes=(2, 3), norm="ortho") / steps
    whole = np.sign(ratios) * np.floor(np.abs(ratios) + 0.5 + 1e-9)
    restored = (
        fft.idctn(whole * steps, axes=(2, 3), norm="ortho").swapaxes(1, 2).reshape(padded.shape)
    )
    return np.clip(np.floor(restored + middle + 0.5 + 1e-9), 0, 2 * middle - 1)[:height, :width]


def as_property(table):
    return "table=<" + ",".join(map(str, np.ravel(table))) + ">"


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_equals_the_definition(gst, name):
    form = FORMATS[name]
    frame = form.noise(203, 131)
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
