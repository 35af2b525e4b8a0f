"""cudalabel's `measure=shape`."""

import json

import numpy as np
import pytest
from formats import FORMATS, GRAY8
from scipy import ndimage
from skimage import measure

SHAPE = "perimeter,orientation,major,minor,eccentricity,circularity,min,max"


def orientation_of(region):
    """scikit-image 0.19 has the wrong sign on an exact diagonal, where its tensor is right."""
    (first, mixed), (_, second) = region.inertia_tensor
    return np.copysign(np.pi / 4, -mixed) if first == second else region.orientation


def assert_equals_regionprops(gst, form, image, properties, most=100000):
    properties = f"measure=shape location=table.csv max-regions={most} {properties}"
    regions = measure.regionprops(gst.labels(properties, form, [image[..., None]]), image)[:most]
    table = np.genfromtxt(gst.folder / "table.csv", delimiter=",", names=True, ndmin=1)
    assert ",".join(table.dtype.names).endswith(f"mean,touches_border,{SHAPE}")
    assert len(table) == len(regions) > 0
    for row, region in zip(table, regions, strict=True):
        perimeter = region.perimeter_crofton
        expected = {
            "perimeter": perimeter,
            "major": region.axis_major_length,
            "minor": region.axis_minor_length,
            "eccentricity": region.eccentricity,
            "circularity": 4 * np.pi * region.area / perimeter**2,
            "min": region.intensity_min,
            "max": region.intensity_max,
        }
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-6)
        # Half a turn is the same axis, and a round region has none.
        if region.eccentricity > 1e-6:
            assert abs(np.sin(row["orientation"] - orientation_of(region))) < 1e-6


def blobs(form, width, height, sigma):
    random = np.random.default_rng(2)
    inside = ndimage.gaussian_filter(random.normal(size=(height, width)), sigma) > 0
    half = (form.top + 1) // 2
    return half * inside + random.integers(half, size=inside.shape)


@pytest.mark.parametrize("name", ["GRAY8", "GRAY16_LE"])
@pytest.mark.parametrize("properties", ["", "connectivity=4 invert=true", "split=1 min-area=9"])
@pytest.mark.parametrize(("size", "sigma"), [((531, 150), 5), ((290, 35), 0.3)])
def test_shapes_equal_scikit_images(gst, name, properties, size, sigma):
    assert_equals_regionprops(gst, FORMATS[name], blobs(FORMATS[name], *size, sigma), properties)


@pytest.mark.parametrize("connectivity", [4, 8])
def test_regions_that_abut_keep_their_own_outlines(gst, connectivity):
    image = np.random.default_rng(0).choice([7, 9, 200], (36, 262), p=[0.6, 0.3, 0.1])
    assert_equals_regionprops(gst, GRAY8, image, f"mode=equal connectivity={connectivity}", 700)


@pytest.mark.parametrize("size", [(1, 1), (16384, 33), (2, 16384), (1500, 1500)], ids=str)
def test_the_sums_of_a_whole_frame_do_not_overflow(gst, size):
    assert_equals_regionprops(gst, GRAY8, np.full(size[::-1], 255), "")


def test_shapes_only_add_to_the_end_of_a_row(gst):
    image = blobs(GRAY8, 90, 60, 3)
    gst.filter_gray(
        "cudalabel location=basic.jsonl ! cudalabel measure=shape location=shape.jsonl", image
    )
    basic, shape = (
        [json.loads(line) for line in (gst.folder / f"{name}.jsonl").read_text().splitlines()]
        for name in ("basic", "shape")
    )
    assert basic
    for short, long in zip(basic, shape, strict=True):
        assert list(long) == [*short, *SHAPE.split(",")]
        assert long.items() > short.items()
