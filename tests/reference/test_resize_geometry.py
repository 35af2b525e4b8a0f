"""Borders, crops and turns."""

import numpy as np
import pytest
from formats import FORMATS, GRAY8
from resampling import METHODS, Axis, encode, resample

TURNS = {
    "90r": lambda plane: np.rot90(plane, -1),
    "180": lambda plane: np.rot90(plane, 2),
    "90l": np.rot90,
    "horiz": np.fliplr,
    "vert": np.flipud,
    "ul-lr": lambda plane: plane.swapaxes(0, 1),
    "ur-ll": lambda plane: np.rot90(plane, 2).swapaxes(0, 1),
}
SQUARE = ",pixel-aspect-ratio=1/1"


def noise(width=203, height=131):
    return GRAY8.noise(width, height)[0][..., 0]


def resized(image, size, method="bicubic"):
    return resample(image, *map(Axis, image.shape[1::-1], size), method).clip(0, 255)


def flat(form, size, level=200):
    return [np.full(shape, level) for shape in form.shapes(*size)]


def lit(luma):
    """The rectangle of the picture in a bordered frame of level 200."""
    rows, columns = np.nonzero(luma == 200)
    width, height = np.ptp(columns) + 1, np.ptp(rows) + 1
    assert len(rows) == width * height
    return columns.min(), rows.min(), width, height


@pytest.mark.parametrize("name", ["NV12", "Y42B", "RGB"])
@pytest.mark.parametrize(
    ("before", "after", "align", "area"),
    [
        ((1920, 1080), (640, 640), "center", (0, 140, 640, 360)),
        ((1920, 1080), (640, 640), "top-left", (0, 0, 640, 360)),
        ((1280, 720), (416, 416), "center", (0, 91, 416, 234)),
        ((90, 160), (101, 75), "center", (29, 0, 42, 75)),
        ((4000, 2), (64, 64), "center", (0, 31, 64, 1)),
    ],
)
def test_a_letterbox_lies_in_the_same_place_in_every_format(gst, name, before, after, align, area):
    form = FORMATS[name]
    result = gst.filter(f"cudaresize fit=letterbox align={align}", form, flat(form, before), after)
    assert lit(result[0][..., 0]) == area


def test_a_letterbox_holds_the_resized_picture(gst):
    result = gst.filter_gray("cudaresize fit=letterbox", noise(200, 100), (90, 90))
    assert np.abs(result[22:67] - resized(noise(200, 100), (90, 45))).max() <= 1


def test_a_letterbox_minds_the_shape_of_the_pixels(gst):
    wide = ",pixel-aspect-ratio=64/45"
    frame = flat(GRAY8, (720, 576))
    for turn, area in [("identity", (0, 70, 320, 180)), ("90r", (70, 0, 180, 320))]:
        element = f"cudaresize fit=letterbox video-direction={turn}"
        assert lit(gst.filter(element, GRAY8, frame, (320, 320), wide)[0][..., 0]) == area


def test_auto_adds_black_borders_only_for_fixed_pixels(gst):
    form = FORMATS["I420"]
    frame = flat(form, (192, 108))
    assert (gst.filter("cudaresize", form, frame, (64, 64), SQUARE)[0] == 200).all()
    result = gst.filter(f"cudaresize ! video/x-raw{SQUARE}", form, frame, (64, 64), SQUARE)
    assert result[0][:, 0, 0].tolist() == [16] * 14 + [200] * 36 + [16] * 14
    assert result[1][:, 0, 0].tolist() == [128] * 7 + [200] * 18 + [128] * 7


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(("matrix", "full"), [("bt601", False), ("bt709", False), ("bt709", True)])
def test_borders_have_their_color(gst, name, matrix, full):
    form = FORMATS[name]
    caps = f",colorimetry={2 - full}:{4 if matrix == 'bt601' else 3}:5:1"
    if "U" not in form.components:
        caps, matrix, full = "", "bt601", True
    element = "cudaresize fit=letterbox pad-color=0x80C04020"
    result = gst.filter(element, form, form.noise(20, 40), (61, 41), caps)
    levels = encode(0xC0 / 255, 0x40 / 255, 0x20 / 255, form.depth, matrix, full)
    levels |= {
        part: level * form.top / 255
        for part, level in zip("ARGB", b"\x80\xc0\x40\x20", strict=True)
    }
    levels["A"] = form.alpha_step * round(levels["A"] / form.alpha_step)
    for component in form.components.replace("x", ""):
        bars = form.component(result, component)[:, [0, 9, -9, -1]]
        assert np.abs(bars - levels[component]).max() <= 0.5


def test_interlaced_borders_cover_both_fields(gst):
    form = FORMATS["I420"]
    element = "cudaresize fit=letterbox"
    result = gst.filter(
        element, form, flat(form, (128, 84)), (64, 56), ",interlace-mode=interleaved"
    )
    assert lit(result[0][..., 0]) == (0, 7, 64, 42)
    assert result[1][:, 0, 0].tolist() == [128] * 3 + [200] * 22 + [128] * 3


@pytest.mark.parametrize(("align", "left"), [("center", 36), ("top-left", 0)])
def test_fit_crop_cuts_off_the_longer_side(gst, align, left):
    result = gst.filter_gray(f"cudaresize fit=crop align={align}", noise(), (64, 64))
    assert np.abs(result - resized(noise()[:, left : left + 131], (64, 64))).max() <= 1


def test_fit_crop_keeps_the_top_left_of_the_turned_picture(gst):
    element = "cudaresize fit=crop align=top-left video-direction=90l"
    result = gst.filter_gray(element, noise(), (131, 131))
    np.testing.assert_array_equal(result, np.rot90(noise())[:131])


def test_stretch_fills_a_frame_of_square_pixels(gst):
    result = gst.filter_gray(f"cudaresize fit=stretch ! video/x-raw{SQUARE}", noise(), (64, 64))
    assert np.abs(result - resized(noise(), (64, 64))).max() <= 1


@pytest.mark.parametrize("name", FORMATS)
def test_a_crop_alone_is_exact(gst, name):
    form = FORMATS[name]
    frame = form.noise(203, 131)
    result = gst.filter("cudaresize crop=<10,22,101,55>", form, frame, (101, 55))
    for plane, source, actual in zip(form.planes, frame, result, strict=True):
        rest = source[22 // plane.step_y :, 10 // plane.step_x :]
        np.testing.assert_array_equal(actual, rest[: actual.shape[0], : actual.shape[1]])


@pytest.mark.parametrize("size", [(100, 56), (41, 77)])
def test_a_crop_between_chroma_samples_keeps_their_positions(gst, size):
    form = FORMATS["NV12"]
    frame = form.noise(204, 132)
    result = gst.filter("cudaresize crop=<11,23.0,100,56>", form, frame, size, ",chroma-site=mpeg2")
    for step, source, actual in zip([1, 2], frame, result, strict=True):
        x = Axis(100, size[0], step, step, cosited=True, start=11)
        y = Axis(56, size[1], step, step, start=23)
        assert np.abs(actual - resample(source, x, y).clip(0, 255)).max() <= 1


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        *(
            (f"crop=<{numbers}>", "outside the frame of 320x240")
            for numbers in ["1,0,320,240", "0,200,10,41", "-1,0,5,5", "0,0,0,5", "0,0,1e30,5"]
        ),
        *(
            (f"crop=<{numbers}>", "four whole numbers")
            for numbers in ["0,0,5", "0,0,5,5,5", "0,0,5.5,5", "0,0,wide,5"]
        ),
        ("video-direction=custom", "no custom video-direction"),
    ],
)
def test_bad_settings_are_errors(gst, setting, words):
    assert words in gst.error_of(f"cudaresize {setting}")


@pytest.mark.parametrize("name", ["GRAY8", "NV12", "I420", "P010_10LE", "RGB", "RGBA", "RGBP"])
@pytest.mark.parametrize("turn", TURNS)
def test_a_turn_alone_is_exact(gst, name, turn):
    """Only centred chroma of whole samples lands on its own places."""
    form = FORMATS[name]
    frame = form.noise(*((75, 37) if form.subsampling == (1, 1) else (96, 50)), opaque=False)
    expected = list(map(TURNS[turn], frame))
    element = f"cudaresize video-direction={turn}"
    result = gst.filter(element, form, frame, expected[0].shape[1::-1], ",chroma-site=jpeg")
    for actual, plane in zip(result, expected, strict=True):
        np.testing.assert_array_equal(actual, plane)


@pytest.mark.parametrize("site", ["jpeg", "mpeg2", "cosited"])
@pytest.mark.parametrize("turn", TURNS)
@pytest.mark.parametrize("size", [(40, 30), (41, 31)])
def test_chroma_stays_with_its_luma_in_a_turn(gst, site, turn, size):
    def sited(picture):
        """Of a ramp, whose mean over a sample is its value at the centre."""
        padded = np.pad(picture, ((0, 1), (0, 1)), "edge")
        x, y = int(site == "jpeg"), int(site != "cosited")
        return (
            padded[:-1:2, :-1:2]
            + padded[y::2, x::2][: -(-len(picture) // 2), : -(-picture.shape[1] // 2)]
        ) // 2

    rows, columns = np.indices(size[::-1])
    ramps = [6 * columns, 6 * rows]
    frame = [plane[..., None] for plane in [rows + columns, *map(sited, ramps)]]
    turned = [TURNS[turn](ramp[..., None])[..., 0] for ramp in ramps]
    element = f"cudaresize video-direction={turn}"
    result = gst.filter(
        element, FORMATS["I420"], frame, turned[0].shape[::-1], f",chroma-site={site}"
    )
    np.testing.assert_array_equal(result[0], TURNS[turn](frame[0]))
    for actual, ramp in zip(result[1:], turned, strict=True):
        np.testing.assert_array_equal(actual[2:-2, 2:-2, 0], sited(ramp)[2:-2, 2:-2])


@pytest.mark.parametrize("turn", TURNS)
@pytest.mark.parametrize("method", METHODS)
def test_the_picture_is_cropped_then_turned_then_resized(gst, turn, method):
    element = f"cudaresize crop=<3,5,180,120> video-direction={turn} method={method}"
    expected = resized(TURNS[turn](noise()[5:125, 3:183]), (90, 150), method)
    tolerance = 0 if method in ("nearest", "decimate") else 1
    assert np.abs(gst.filter_gray(element, noise(), (90, 150)) - expected).max() <= tolerance


@pytest.mark.parametrize("name", ["P016_LE", "Y42B"])
@pytest.mark.parametrize("turn", TURNS)
def test_chroma_stays_on_its_luma_through_a_turn(gst, name, turn):
    form = FORMATS[name]
    step_y = form.planes[1].step_y
    slope = form.top / 120

    def ramp(x, y):
        return slope * (x + y / 2)

    x, y = np.meshgrid(np.arange(80) + 0.5, np.arange(60) + 0.5)
    chroma = ramp(x, y + (step_y - 1) / 2)[::step_y, ::2, None]
    frame = [ramp(x, y)[..., None], *(chroma * np.ones(s) for s in form.shapes(80, 60)[1:])]
    element = f"cudaresize video-direction={turn}"
    result = gst.filter(element, form, list(map(np.rint, frame)), (100, 90), ",chroma-site=mpeg2")
    under_chroma = result[0][:, ::2, 0].reshape(-1, step_y, 50).mean(axis=1)
    assert np.abs(result[1][..., 0] - under_chroma)[5:-5, 5:-5].max() <= max(1, slope / 20)


@pytest.mark.parametrize("turn", ["180", "horiz", "vert"])
def test_interlaced_video_flips_exactly(gst, turn):
    form = FORMATS["NV12"]
    frame = form.noise(64, 48)
    element = f"cudaresize video-direction={turn}"
    result = gst.filter(element, form, frame, caps=",interlace-mode=interleaved")
    for actual, plane in zip(result, frame, strict=True):
        np.testing.assert_array_equal(actual, TURNS[turn](plane))


def test_an_odd_number_of_interlaced_rows_flips_exactly(gst):
    frame = FORMATS["Y42B"].noise(16, 47)
    element = "cudaresize video-direction=vert"
    result = gst.filter(element, FORMATS["Y42B"], frame, caps=",interlace-mode=interleaved")
    for actual, plane in zip(result, frame, strict=True):
        np.testing.assert_array_equal(actual, plane[::-1])


def test_a_source_of_any_size_is_not_shrunk_before_the_crop(gst):
    source = "videotestsrc num-buffers=1"
    crop = "cudaresize crop=<10,10,100,100>"
    (free,) = gst.frames_of(f"{source} ! {crop}", FORMATS["GRAY8"], (64, 64))
    (fixed,) = gst.frames_of(
        f"{source} ! video/x-raw,width=320,height=240 ! {crop}", FORMATS["GRAY8"], (64, 64)
    )
    np.testing.assert_array_equal(free, fixed)
