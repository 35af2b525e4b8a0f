import numpy as np
import pytest
from formats import FORMATS, GRAY8
from resampling import encode
from scipy import ndimage


def hiding(boxes, properties=""):
    rects = ",".join("<{},{},{},{}>".format(*box) for box in boxes)
    return f"cudagauss region=rects rects=<{rects}> {properties}"


def blurred(samples, sigma_x, sigma_y):
    """The Gaussian's weighted mean of the given samples alone."""
    sigmas = (sigma_y, sigma_x, 0)[: samples.ndim]
    sums, weights = (
        ndimage.gaussian_filter(values, sigmas, mode="constant", truncate=6)
        for values in (samples.astype(float), np.ones(samples.shape))
    )
    return sums / weights


def pixelated(samples, side_x, side_y):
    """The last block of a row or column takes the rest."""
    rows, columns = (
        np.minimum(np.arange(length) // side, max(length // side, 1) - 1)
        for length, side in zip(samples.shape, (side_y, side_x), strict=False)
    )
    labels = rows[:, None] * (columns[-1] + 1) + columns
    index = np.arange(labels.max() + 1)
    return np.dstack(
        [ndimage.mean(channel, labels, index)[labels] for channel in np.moveaxis(samples, -1, 0)]
    )


def blocks(form, width, height):
    """Full-range steps on noise."""
    frame = form.noise(width, height)
    for plane in frame:
        y, x = np.indices(plane.shape[:2])
        plane[(x // 23 + y // 17) % 3 == 0] = 0
        plane[(x // 23 + y // 17) % 3 == 1] = form.top
    if "A" in form.components:
        form.component(frame, "A")[:] = form.top
    return frame


@pytest.mark.parametrize("style", ["blur", "pixelate"])
@pytest.mark.parametrize("name", FORMATS)
def test_a_box_is_hidden_by_its_own_pixels_and_the_rest_stays(gst, name, style):
    form = FORMATS[name]
    frame = blocks(form, 203, 131)
    result = gst.filter(hiding([(31, 11, 120, 90)], f"style={style}"), form, frame)
    left, right = (30, 152) if form.subsampling[0] == 2 else (31, 151)
    top, bottom = (10, 102) if form.subsampling[1] == 2 else (11, 101)
    for plane, source, actual in zip(form.planes, frame, result, strict=True):
        box = np.s_[
            top // plane.step_y : bottom // plane.step_y,
            left // plane.step_x : right // plane.step_x,
        ]
        if style == "blur":
            expected = blurred(source[box], 15 / plane.step_x, 15 / plane.step_y)
        else:
            expected = pixelated(source[box], 30 // plane.step_x, 30 // plane.step_y)
        assert np.abs(actual[box] - expected).max() <= form.top / 255
        actual[box] = source[box]
        np.testing.assert_array_equal(actual, source)


@pytest.mark.parametrize("sigma", [0, 0.3, 0.9, 2, 3.9, 4, 7, 30, 500, 10000])
@pytest.mark.parametrize("size", [(150, 100), (1, 1), (2, 40)])
def test_any_fixed_sigma_equals_scipy(gst, sigma, size):
    image = blocks(GRAY8, 170, 120)[0][..., 0]
    box = np.s_[9 : 9 + size[1], 7 : 7 + size[0]]
    result = gst.filter_gray(hiding([(7, 9, *size)], f"sigma={sigma} sigma-relative=0"), image)
    assert np.abs(result[box] - blurred(image[box], sigma, sigma)).max() <= 1


@pytest.mark.parametrize("side", [32, 512])
@pytest.mark.parametrize("shape", ["rect", "ellipse"])
def test_a_checkerboard_loses_its_contrast_at_any_size(gst, side, shape):
    image = np.zeros((600, 600), int)
    image[40 : 40 + side, 40 : 40 + side] = 255 * (
        (np.indices((side, side)) // (side // 8)).sum(0) % 2
    )
    result = gst.filter_gray(hiding([(40, 40, side, side)], f"shape={shape}"), image)
    centre = np.s_[40 + side // 4 : 40 + 3 * side // 4]
    assert np.ptp(image[centre, centre]) == 255
    assert np.ptp(result[centre, centre]) < 0.05 * 255


@pytest.mark.parametrize("seed", range(5))
def test_noise_loses_its_contrast_up_to_the_corners(gst, seed):
    image = GRAY8.noise(140, 110, seed)[0][..., 0]
    box = np.s_[13:90, 21:120]
    inverted = image.copy()
    inverted[box][::76, ::98] = 255 * (image[box][::76, ::98] < 128)
    result, other = (
        gst.filter_gray(hiding([(21, 13, 99, 77)]), each) for each in (image, inverted)
    )
    assert result[box].std() < 0.05 * image[box].std()
    assert np.abs(result - other)[box].max() <= 2


@pytest.mark.parametrize("name", ["BGRA", "GRAY16_LE", "NV12", "P010_10LE"])
def test_a_filled_box_has_the_colour_and_nothing_else(gst, name):
    form = FORMATS[name]
    levels = {"R": 32, "G": 192, "B": 64, "A": 255}
    levels |= encode(32 / 255, 192 / 255, 64 / 255, form.depth, "bt601", name == "GRAY16_LE")
    frame = form.noise(150, 100)
    result = gst.filter(
        hiding([(20, 10, 100, 80)], "style=fill fill-color=0xff20c040"), form, frame
    )
    for plane, source, actual in zip(form.planes, frame, result, strict=True):
        box = np.s_[
            10 // plane.step_y : 90 // plane.step_y, 20 // plane.step_x : 120 // plane.step_x
        ]
        assert (actual[box] == [round(levels[component]) for component in plane.components]).all()
        actual[box] = source[box]
        np.testing.assert_array_equal(actual, source)


@pytest.mark.parametrize("style", ["pixelate", "fill"])
def test_a_whole_frame_and_a_background_have_the_style_too(gst, style):
    image = blocks(GRAY8, 160, 120)[0]
    expected = pixelated(image, 40, 40) if style == "pixelate" else np.zeros_like(image)
    (result,) = gst.filter(f"cudagauss region=meta style={style}", GRAY8, [image])
    assert np.abs(result - expected).max() <= 0.51
    expected[11:61, 31:91] = image[11:61, 31:91]
    element = hiding([(31, 11, 60, 50)], f"style={style} region-invert=true")
    assert np.abs(gst.filter(element, GRAY8, [image])[0] - expected).max() <= 0.51


def shares_blurred(gst, boxes, properties, size=(200, 150)):
    """From 0 to 1 for each pixel, by how far a fine checkerboard has gone grey."""
    image = 255 * (np.indices(size[::-1]).sum(0) % 2)
    result = gst.filter_gray(hiding(boxes, f"sigma=1.5 sigma-relative=0 {properties}"), image)
    return np.abs(result - image) / 127.5


def distances_from(box, size=(200, 150)):
    x, y, width, height = box
    rows, columns = np.indices(size[::-1]) + 0.5
    across = np.maximum(np.abs(columns - x - width / 2) - width / 2, 0)
    down = np.maximum(np.abs(rows - y - height / 2) - height / 2, 0)
    return np.hypot(across, down)


def test_margin_and_feather_go_outward(gst):
    shares = shares_blurred(gst, [(70, 50, 40, 30)], "margin=5 feather=20")
    distances = distances_from((65, 45, 50, 40))
    assert not shares[distances >= 20].any()
    np.testing.assert_allclose(shares, np.clip(1 - distances / 20, 0, 1), atol=0.02)


def test_inverted_they_go_inward(gst):
    shares = shares_blurred(gst, [(50, 30, 100, 90)], "margin=5 feather=10 region-invert=true")
    distances = distances_from((65, 45, 70, 60))
    assert not shares[distances == 0].any()
    np.testing.assert_allclose(
        shares[6:-6, 6:-6], np.minimum(distances / 10, 1)[6:-6, 6:-6], atol=0.02
    )


def test_inverted_boxes_round_inward_to_chroma(gst):
    form = FORMATS["I420"]
    frame = blocks(form, 160, 120)
    result = gst.filter(hiding([(31, 11, 60, 50)], "region-invert=true"), form, frame)
    for step, source, actual in zip((1, 2, 2), frame, result, strict=True):
        kept = np.s_[12 // step : 60 // step, 32 // step : 90 // step]
        expected = ndimage.gaussian_filter(
            source.astype(float), (20 / step, 20 / step, 0), mode="nearest", truncate=6
        )
        expected[kept] = source[kept]
        assert np.abs(actual - expected).max() <= 1
        np.testing.assert_array_equal(actual[kept], source[kept])


def test_an_ellipse_touches_the_sides_of_its_box(gst):
    shares = shares_blurred(gst, [(40, 30, 120, 60)], "shape=ellipse")
    rows, columns = np.indices(shares.shape) + 0.5
    inside = np.hypot((columns - 100) / 60, (rows - 60) / 30) <= 1
    np.testing.assert_array_equal(shares > 0, inside)


def test_of_overlapping_boxes_the_larger_decides(gst):
    image = blocks(GRAY8, 200, 150)[0][..., 0]
    small, large = (10, 10, 40, 40), (30, 30, 120, 100)
    expected = gst.filter_gray(hiding([small]), image)
    expected[30:130, 30:150] = gst.filter_gray(hiding([large]), image)[30:130, 30:150]
    for boxes in ([small, large], [large, small, large]):
        np.testing.assert_array_equal(gst.filter_gray(hiding(boxes), image), expected)


@pytest.mark.parametrize(("count", "most_side"), [(1000, 12), (1000, 300), (3, 2**31 - 1)])
def test_any_boxes_hide_exactly_their_union(gst, count, most_side):
    random = np.random.default_rng(count)
    size = (1100, 700)
    corners = random.integers(-50, 1200, (count, 2))
    boxes = np.hstack([corners, random.integers(8, most_side, (count, 2))]).tolist()
    union = np.zeros(size[::-1], bool)
    for x, y, width, height in boxes:
        union[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)] = True
    shares = shares_blurred(gst, boxes, "", size)
    assert not shares[~union].any()
    # A sliver of a box at the frame's edge has nothing to be mixed with.
    assert shares[2:-2, 2:-2][union[2:-2, 2:-2]].min() > 0.3


def test_each_field_is_blurred_apart(gst):
    image = blocks(GRAY8, 120, 100)[0]
    (result,) = gst.filter(
        hiding([(20, 21, 64, 48)]), GRAY8, [image], caps=",interlace-mode=interleaved"
    )
    for parity in (0, 1):
        box = np.s_[20 + parity : 70 : 2, 20:84]
        assert np.abs(result[box] - blurred(image[box], 8, 4)).max() <= 1
        result[box] = image[box]
    np.testing.assert_array_equal(result, image)


@pytest.mark.parametrize(
    ("properties", "complaint"),
    [
        ("region=rects", "at least one rectangle"),
        ("region=rects rects=<<1,2,3>>", "four whole numbers"),
        ("region=rects rects=<<1,2,3,4>,<1,2,0,4>>", "some size"),
        ("region=rects rects=<<1,2,3,4>,5>", "four whole numbers"),
        ("region=rects rects=<<0.1,0.1,0.5,0.5>>", "four whole numbers"),
        ("region=rects rects=<40,40,64,64>,<150,130,64,64>", "both pairs of brackets"),
        ("rects=<<1,2,3,4>>", "Set region=rects"),
        ("region=meta rects=<<1,2,3,4>>", "Set region=rects"),
        ("region-types=face", "Set region=meta"),
        ("region=meta sharpen=1", "Set region=frame"),
        ("region=meta on-missing-meta=error", "no detection meta"),
    ],
)
def test_what_could_leave_a_face_sharp_is_an_error(gst, properties, complaint):
    assert complaint in gst.error_of(f"cudagauss {properties}")


@pytest.mark.parametrize(
    ("tag", "as_shown"),
    [
        ("rotate-90", lambda stored: np.rot90(stored, -1)),
        ("rotate-180", lambda stored: np.rot90(stored, 2)),
        ("rotate-270", np.rot90),
        ("flip-rotate-0", np.fliplr),
    ],
)
def test_a_rectangle_on_rotated_video_is_hidden_as_stored_and_as_shown(gst, tag, as_shown):
    white = np.full((60, 100), 255)
    blur = f"taginject tags=image-orientation={tag} ! {hiding([(4, 10, 20, 30)], 'style=fill')}"
    expected = white.copy()
    expected[10:40, 4:24] = 0
    as_shown(expected)[10:40, 4:24] = 0
    np.testing.assert_array_equal(gst.filter_gray(blur, white), expected)
    assert not gst.filter_gray(f"{blur} region-invert=true", white).any()


@pytest.mark.parametrize(("corner", "is_outside"), [((10, 280), False), ((280, 280), True)])
def test_a_rectangle_outside_both_readings_is_reported(gst, corner, is_outside):
    source = "videotestsrc num-buffers=1 ! taginject tags=image-orientation=rotate-90"
    said = gst.run(f"{source} ! {hiding([(*corner, 9, 9)])} ! fakesink")
    assert ("outside the frame of 320x240" in str(said)) == is_outside


def test_more_regions_than_usual_are_hidden_one_by_one(gst):
    y, x = np.indices((120, 240))
    image = np.where((x % 8 < 2) & (y % 8 < 2), 255, 60)
    result = gst.filter_gray("cudalabel ! cudagauss region=meta style=fill", image)
    np.testing.assert_array_equal(result, np.where(image == 255, 0, 60))
