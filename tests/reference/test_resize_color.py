"""Conversions between formats, matrices, ranges and chroma sites."""

import numpy as np
import pytest
from conversion import HD, MATRICES, Space, converted, largest_error
from formats import FORMATS, GRAY8
from PIL import Image
from resampling import METHODS, decode

RGB = FORMATS["RGB"]
# One of each layout.
KINDS = [
    "NV12",
    "I420",
    "P010_10LE",
    "Y42B",
    "Y444_16LE",
    "A420",
    "RGB",
    "BGRA",
    "GBR_10LE",
    "GRAY8",
]


def error_of(gst, name, target, size, source=HD, goal=HD, method="bicubic", before=(75, 37)):
    """In tolerances of the target."""
    form, to = FORMATS[name], FORMATS[target]
    frame = form.noise(*before)
    element = f"cudaresize fit=stretch method={method} ! video/x-raw{goal.caps(to)}"
    result = gst.filter(element, form, frame, size, source.caps(form), to)
    expected = converted(form, frame, to, size, source, goal, method)
    return largest_error(to, result, expected) / to.tolerance


@pytest.mark.parametrize(
    ("caps", "expected"),
    [
        (",colorimetry=bt601", (254, 0, 0)),
        (",colorimetry=bt709", (255, 24, 0)),
        (",colorimetry=0:3:0:0", (255, 24, 0)),
        (",colorimetry=2:0:0:0", (254, 0, 0)),
        (",colorimetry=1:0:0:0", (238, 14, 14)),
        ("", (254, 0, 0)),
    ],
)
def test_red_is_red(gst, caps, expected):
    form = FORMATS["NV12"]
    frame = list(map(np.full, form.shapes(64, 48), [[81], [90, 240]]))
    (result,) = gst.filter("cudaresize", form, frame, (1280, 720), caps, RGB)
    assert np.abs(result - expected).max() <= 1


GREYS = [10, 64, 200, 245]


def full_range_greys(gst, element, size, to):
    form = FORMATS["Y444"]
    frame = [np.reshape(GREYS, (1, 4, 1)), *[np.full((1, 4, 1), 128)] * 2]
    return gst.filter(element, form, frame, size, ",colorimetry=1:0:0:0", FORMATS[to])[0][..., 0]


@pytest.mark.parametrize("to", ["RGB", "GRAY8", "Y444"])
def test_a_full_range_without_a_matrix_keeps_its_greys_between_black_borders(gst, to):
    result = full_range_greys(gst, "cudaresize fit=letterbox", (4, 3), to)
    assert result.tolist() == [[0] * 4, GREYS, [0] * 4]


@pytest.mark.parametrize(
    "element",
    [
        "cudagauss sigma=0",
        "cudaresize ! video/x-raw,format=Y444",
        "cudaresize keep-source=true ! video/x-raw,format=RGB ! cudaresize restore=true",
    ],
)
def test_the_stock_converter_gets_caps_that_it_reads_right(gst, element):
    assert full_range_greys(gst, f"{element} ! videoconvert", (4, 1), "RGB").tolist() == [GREYS]


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_read_and_made(gst, name):
    for other, size in [
        ("NV12", (75, 37)),
        ("BGRA", (75, 37)),
        ("RGB", (40, 50)),
        ("I420", (40, 50)),
    ]:
        assert error_of(gst, name, other, size) <= 1, (other, size)
        assert error_of(gst, other, name, size) <= 1, (other, size)


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("size", [(75, 37), (131, 20)])
def test_every_layout_becomes_every_other(gst, name, size):
    for target in KINDS:
        assert error_of(gst, name, target, size) <= 1, target


@pytest.mark.parametrize("size", [(1, 1), (2, 3), (9, 2), (17, 18), (24, 70), (241, 33), (487, 66)])
@pytest.mark.parametrize("site", ["jpeg", "cosited"])
def test_chroma_is_right_at_every_edge(gst, size, site):
    space = Space(site=site)
    for pair in [("NV12", "RGB"), ("RGB", "NV12"), ("I422_10LE", "RGBA"), ("RGBx", "Y42B")]:
        assert error_of(gst, *pair, size, space, space, before=size) <= 1, pair


@pytest.mark.parametrize("name", ["I420", "P010_10LE"])
@pytest.mark.parametrize("matrix", MATRICES)
@pytest.mark.parametrize(("full", "site"), [(False, "cosited"), (True, "jpeg")])
@pytest.mark.parametrize("size", [(75, 37), (90, 31)])
def test_matrix_range_and_site_are_as_the_caps_say(gst, name, matrix, full, site, size):
    space = Space(matrix, full, site)
    for other in ["RGB", "NV12", "I422_10LE"]:
        assert error_of(gst, name, other, size, space) <= 1, other
        assert error_of(gst, other, name, size, HD, space) <= 1, other


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [(64, 48), (25, 111)])
def test_chroma_is_resampled_by_the_same_method(gst, method, size):
    assert error_of(gst, "NV12", "RGB", size, method=method, before=(64, 48)) <= 1
    if method not in {"nearest", "decimate"}:
        for target in ["NV12", "I420_12LE"]:
            assert error_of(gst, "RGB", target, (64, 48), method=method, before=size) <= 1


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("YUY2", "NV16"),
        ("v210", "I422_10LE"),
        ("NV12", "YV12"),
        ("AYUV", "VUYA"),
        ("ARGB", "GBRA"),
        ("RGBA64_LE", "ARGB64"),
        ("GRAY16_BE", "GRAY16_LE"),
        ("BGR10A2_LE", "RGB10A2_LE"),
    ],
)
def test_a_new_packing_changes_no_level_and_is_gstreamers(gst, name, target):
    for form, to in [(FORMATS[name], FORMATS[target]), (FORMATS[target], FORMATS[name])]:
        frame = form.noise(78, 38, opaque=False)
        for element in ["cudaresize", "videoconvert dither=none chroma-mode=none"]:
            result = gst.filter(element, form, frame, to=to)
            for part in form.components:
                np.testing.assert_array_equal(
                    to.component(result, part), form.component(frame, part)
                )


def test_an_ordered_dither_keeps_the_mean_of_a_level(gst):
    form = FORMATS["GRAY16_LE"]
    levels = 257 * (100 + np.arange(9) / 8)
    frame = [np.rint(levels).astype(int).repeat(8)[None, :, None].repeat(8, 0)]
    (plain,), (dithered,) = (
        gst.filter(f"cudaresize dither={dither}", form, frame, to=GRAY8)
        for dither in ["none", "ordered"]
    )
    assert np.ptp(plain.reshape(8, 9, 8), axis=(0, 2)).max() == 0
    assert np.abs(dithered.reshape(8, 9, 8).mean((0, 2)) - levels / 257).max() < 1 / 64
    assert set(dithered.ravel()) == {100, 101}


def test_limited_rgb_is_made_when_the_caps_ask(gst):
    frame = RGB.noise(16, 16)
    (result,) = gst.filter("cudaresize ! video/x-raw,colorimetry=2:1:7:1", RGB, frame)
    assert np.abs(result - (16 + frame[0] * 219 / 255)).max() <= 0.5


def test_a_decoded_frame_is_turned_letterboxed_and_converted_at_once(gst):
    form = FORMATS["NV12"]
    frame = form.noise(192, 108)
    element = "cudaresize video-direction=90r fit=letterbox pad-color=0xFF727272"
    (result,) = gst.filter(element, form, frame, (64, 64), HD.caps(form), RGB)
    expected = converted(form, frame, RGB, (64, 36))
    assert largest_error(RGB, [np.rot90(result[:, 14:50])], expected) <= 1
    assert (result[:, :14] == 114).all()
    assert (result[:, 50:] == 114).all()


def test_fields_keep_their_own_chroma(gst):
    form = FORMATS["I420"]
    frame = [np.full(shape, 128) for shape in form.shapes(16, 48)]
    frame[2][1::2] = 200
    caps = HD.caps(form) + ",interlace-mode=interleaved"
    (result,) = gst.filter("cudaresize", form, frame, (16, 30), caps, RGB)
    for parity, level in enumerate([128, 200]):
        red = 255 * decode({"Y": 128, "V": level}, 8, "bt709", False)["R"]
        assert np.abs(result[parity::2, :, 0] - min(red, 255)).max() <= 1


@pytest.mark.parametrize("height", [48, 54])
def test_fields_get_their_own_chroma(gst, height):
    picture = np.zeros((height, 40, 3), int)
    picture[0::2, :, 0] = picture[1::2, :, 2] = 255
    form = FORMATS["Y42B"] if height % 4 else FORMATS["NV12"]
    result = gst.filter("cudaresize", RGB, [picture], None, ",interlace-mode=interleaved", form)
    for parity, colour in enumerate([(81, 90, 240), (41, 240, 110)]):
        for name, level in zip("YUV", colour, strict=True):
            assert (form.component(result, name)[parity::2] == level).all()


def test_limited_luma_becomes_full_range_grey(gst):
    form = FORMATS["Y444"]
    frame = [np.array([[[16], [126], [235]]])] * 3
    assert gst.filter("cudaresize", form, frame, to=GRAY8)[0].ravel().tolist() == [0, 128, 255]


@pytest.mark.parametrize("name", ["I420", "P010_10LE"])
@pytest.mark.parametrize(
    "encoder",
    [
        "pngenc",
        "jpegenc",
        "cudagauss ! queue ! jpegenc",
        "tee name=both ! queue ! fakesink both. ! queue ! jpegenc",
        "queue name=outer ( outer. ! queue ! jpegenc name=encoder ) encoder.",
    ],
)
def test_an_image_file_gets_the_colours(gst, name, encoder):
    gst.run(
        "videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xfff02840"
        f" ! video/x-raw,format=RGB ! videoconvert ! video/x-raw,format={name},colorimetry=bt709"
        f" ! cudaresize ! {encoder} ! filesink location=image"
    )
    assert np.abs(np.asarray(Image.open(gst.folder / "image"), int) - [240, 40, 64]).max() <= 3


@pytest.mark.parametrize(
    "branch", ["", "! tee name=both ! queue ! jpegenc ! fakesink both. ! queue"]
)
def test_a_jpeg_encoder_does_not_change_a_measurement(gst, branch):
    gst.run(
        "videotestsrc num-buffers=1 pattern=white ! video/x-raw,format=I420 ! cudaresize"
        f" {branch} ! cudalabel threshold=236 location=regions.csv ! jpegenc ! fakesink"
    )
    assert len((gst.folder / "regions.csv").read_text().splitlines()) == 1


@pytest.mark.parametrize(
    ("chain", "warnings"),
    [
        ("cudaresize ! cudalabel ! cudagauss", 1),
        ("cudagauss ! queue", 1),
        ("cudaresize ! cudalabel ! cudaresize", 0),
    ],
)
def test_levels_that_a_jpeg_encoder_would_misread_are_named(gst, chain, warnings):
    source = "videotestsrc num-buffers=2 ! video/x-raw,format=I420,colorimetry=bt709"
    said = gst.run(f"{source} ! {chain} ! jpegenc ! fakesink")
    assert str(said).count("right before the encoder") == warnings
