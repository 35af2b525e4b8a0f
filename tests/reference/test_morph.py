import numpy as np
import pytest
from formats import FORMATS, GRAY8
from scipy import ndimage
from skimage import morphology

GRAY16 = FORMATS["GRAY16_LE"]
OPS = {
    "erode": morphology.erosion,
    "dilate": morphology.dilation,
    "open": morphology.opening,
    "close": morphology.closing,
    "gradient": lambda *given: morphology.dilation(*given) - morphology.erosion(*given),
    "top-hat": morphology.white_tophat,
    "black-hat": morphology.black_tophat,
}


def skimage_filter(op, image, shape, radius):
    """It reflects the edges, which adds nothing that these shapes do not cover anyway."""
    square = np.ones((2 * radius + 1,) * 2, bool)
    footprint = morphology.disk(radius) if shape == "disc" else square
    return OPS[op](image.astype(np.uint16), footprint)


def dilated_by_rows(image, radius):
    """By a disc that is too large for scikit-image."""
    result = np.zeros_like(image)
    for offset in range(min(radius + 1, len(image))):
        size = 2 * int(np.sqrt(radius**2 - offset**2)) + 1
        rows = ndimage.maximum_filter1d(image, size, mode="constant")
        rest = len(image) - offset
        result[offset:] = np.maximum(result[offset:], rows[:rest])
        result[:rest] = np.maximum(result[:rest], rows[offset:])
    return result


def smooth_noise(width, height, sigma):
    noise = np.random.default_rng(width).normal(size=(height, width))
    return ndimage.gaussian_filter(noise, sigma) + noise / (20 * sigma)


def specks(width, height, count):
    """Also in the corners, where a long step could miss them."""
    random = np.random.default_rng(count)
    image = np.zeros((height, width), int)
    rows = [0, -1, *random.integers(height, size=count)]
    columns = [1 % width, -2 % width, *random.integers(width, size=count)]
    image[rows, columns] = random.integers(1, 256, count + 2)
    return image


def our_mask(gst, properties, mask):
    chain = (
        f"cudacompare output=passthrough ! cudamorph mode=mask {properties}"
        " ! cudalabel mode=mask output=mask"
    )
    return gst.filter_gray(chain, 255 * mask) > 0


@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize("shape", ["disc", "square"])
@pytest.mark.parametrize(("radius", "width"), [(0, 33), (1, 160), (3, 147), (7, 64), (16, 131)])
def test_levels_and_masks_equal_scikit_images(gst, op, shape, radius, width):
    properties = f"op={op} shape={shape} radius={radius}"
    relief = smooth_noise(width, 53, 1 + radius / 2)
    for form in GRAY8, GRAY16:
        image = np.rint(np.interp(relief, [relief.min(), relief.max()], [0, form.top]))
        result = gst.filter_gray(f"cudamorph {properties}", image, form=form)
        np.testing.assert_array_equal(result, skimage_filter(op, image, shape, radius))
    expected = skimage_filter(op, relief > 0, shape, radius) > 0
    np.testing.assert_array_equal(our_mask(gst, properties, relief > 0), expected)


@pytest.mark.parametrize("shape", ["disc", "square"])
@pytest.mark.parametrize("radius", [2, 14, 15, 33, 129, 255])
@pytest.mark.parametrize("size", [(1, 1), (4096, 5), (9001, 3), (20, 1500), (700, 300)], ids=str)
def test_any_radius_reaches_exactly_as_far_on_any_size(gst, shape, radius, size):
    image = specks(*size, 5)
    if shape == "disc":
        expected = dilated_by_rows(image, radius)
    else:
        expected = ndimage.maximum_filter(image, 2 * radius + 1, mode="constant")
    properties = f"shape={shape} radius={radius}"
    dilated = gst.filter_gray(f"cudamorph op=dilate {properties}", image)
    np.testing.assert_array_equal(dilated, expected)
    eroded = gst.filter_gray(f"cudamorph {properties}", 65535 - image, form=GRAY16)
    np.testing.assert_array_equal(eroded, 65535 - expected)
    np.testing.assert_array_equal(our_mask(gst, properties, image == 0), expected == 0)


@pytest.mark.parametrize("name", FORMATS)
def test_the_default_erodes_the_luma_of_every_format(gst, name):
    form = FORMATS[name]
    frame = form.noise(67, 21)
    to = GRAY8 if form.depth == 8 else GRAY16
    (result,) = gst.filter("cudamorph", form, frame, to=to)
    expected = skimage_filter("erode", form.luma(frame), "disc", 1) / form.top * to.top
    np.testing.assert_array_equal(result[..., 0], np.floor(expected + 0.5))


MASKS = {
    "blobs": smooth_noise(333, 207, 6) > -0.02,
    "noise": np.random.default_rng(0).random((70, 131)) < 0.6,
    "few": specks(1031, 290, 6) == 0,
    "wide": specks(9001, 40, 9) == 0,
    "tall": specks(3, 5000, 2) == 0,
    "empty": np.zeros((5, 16), bool),
    "pixel": np.zeros((1, 1), bool),
}


@pytest.mark.parametrize("name", MASKS)
def test_distances_equal_scipys(gst, name):
    frame = [MASKS[name][..., None].astype(int)]
    expected = np.rint(ndimage.distance_transform_edt(MASKS[name]))
    for to in GRAY8, GRAY16:
        (result,) = gst.filter("cudamorph op=distance", GRAY8, frame, to=to)
        np.testing.assert_array_equal(result[..., 0], np.minimum(expected, to.top))


def test_without_background_the_distance_is_the_largest_level(gst):
    assert (gst.filter_gray("cudamorph op=distance", np.ones((40, 50))) == 255).all()


@pytest.mark.parametrize("name", MASKS)
def test_holes_are_filled_as_scipy_fills_them(gst, name):
    mask = MASKS[name]
    expected = ndimage.binary_fill_holes(mask)
    np.testing.assert_array_equal(our_mask(gst, "op=fill-holes", mask), expected)
    for form in GRAY8, GRAY16:
        result = gst.filter_gray("cudamorph op=fill-holes", mask, form=form)
        np.testing.assert_array_equal(result, form.top * expected)


@pytest.mark.parametrize(("setting", "lowest"), [("", 128), ("threshold=30", 30)])
def test_the_black_of_coded_video_is_background(gst, setting, lowest):
    form = FORMATS["I420"]
    frame = form.noise(64, 48)
    (result,) = gst.filter(f"cudamorph op=distance {setting}", form, frame, to=GRAY8)
    expected = ndimage.distance_transform_edt(form.luma(frame) >= lowest)
    np.testing.assert_array_equal(result[..., 0], np.rint(expected))


@pytest.mark.parametrize("name", ["GRAY8", "RGB"])
def test_what_a_codec_leaves_in_the_black_of_a_mask_is_background(gst, name):
    masks = [MASKS["blobs"], np.zeros_like(MASKS["blobs"])]
    ringing = np.random.default_rng(0).integers(0, 12, masks[0].shape)
    form = FORMATS[name]
    pictures = [np.where(mask, 255 - ringing, ringing)[..., None] for mask in masks]
    frames = [[picture.repeat(3 if name == "RGB" else 1, -1)] for picture in pictures]
    distances = gst.filter_all("cudamorph op=distance", form, frames, to=GRAY8)
    filled = gst.filter_all("cudamorph op=fill-holes", form, frames, to=GRAY8)
    for mask, (distance,), (solid,) in zip(masks, distances, filled, strict=True):
        expected = np.rint(ndimage.distance_transform_edt(mask))
        np.testing.assert_array_equal(distance[..., 0], expected)
        np.testing.assert_array_equal(solid[..., 0], 255 * ndimage.binary_fill_holes(mask))


@pytest.mark.parametrize(("levels", "warnings"), [((0, 255, 1), 0), ((1, 255, 255), 1)])
def test_a_change_of_the_foregrounds_rule_is_reported(gst, levels, warnings):
    frames = [[level * MASKS["blobs"][..., None]] for level in levels]
    said = gst.run(f"{gst.source_of(GRAY8, frames)} ! cudamorph op=distance ! fakesink")
    assert str(said).count("Set threshold") == warnings


def test_a_mask_leaves_the_picture_alone_and_may_hold_any_level(gst):
    image = np.where(MASKS["blobs"], 200, 20)
    chain = (
        "cudacompare output=passthrough ! cudamorph mode=mask op=distance"
        " ! cudamorph mode=mask op=top-hat radius=6"
    )
    np.testing.assert_array_equal(gst.filter_gray(chain, image), image)
    result = gst.filter_gray(f"{chain} ! cudalabel mode=mask output=mask", image)
    np.testing.assert_array_equal(result, 255 * skimage_filter("top-hat", image > 99, "disc", 6))


def test_a_frame_without_a_mask_is_an_error(gst):
    assert "output=passthrough" in gst.error_of("cudamorph mode=mask")
