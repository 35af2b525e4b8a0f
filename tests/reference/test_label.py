import csv
import json

import numpy as np
import pytest
from formats import FORMATS, GRAY8
from PIL import Image
from scipy import ndimage

COLUMNS = "frame,pts_ns,label,x,y,width,height,area,cx,cy,mean,touches_border"


def scipy_regions(luma, foreground, connectivity):
    """The columns from `label` on."""
    labels, count = ndimage.label(foreground, np.ones((3, 3)) if connectivity == 8 else None)
    numbers = np.arange(1, count + 1)
    boxes = [
        (x.start, y.start, x.stop - x.start, y.stop - y.start)
        for y, x in ndimage.find_objects(labels)
    ]
    means = [
        ndimage.mean(values, labels, numbers) for values in (*np.indices(luma.shape)[::-1], luma)
    ]
    border = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    area = np.bincount(labels.ravel())[1:]
    return np.column_stack(
        [numbers, np.reshape(boxes, (-1, 4)), area, *means, np.isin(numbers, border)]
    )


def our_regions(gst, form, frame, properties):
    result = gst.filter(
        f"cudalabel location=table.csv max-regions=1000000 {properties}", form, frame
    )
    for source, passed in zip(frame, result, strict=True):
        np.testing.assert_array_equal(passed, source)
    header, *rows = csv.reader((gst.folder / "table.csv").read_text().splitlines())
    assert ",".join(header) == COLUMNS
    return np.array([row[2:] for row in rows], float).reshape(-1, 10)


def assert_equals_scipy(gst, image, connectivity):
    regions = our_regions(gst, GRAY8, [image[..., None]], f"connectivity={connectivity}")
    np.testing.assert_allclose(
        regions, scipy_regions(image, image >= 128, connectivity), rtol=1e-12
    )
    return regions


def serpent(width, height):
    """One line that fills the frame, joined last where it starts."""
    image = np.zeros((height, width), int)
    image[:, ::2] = image[-1, 1::4] = image[0, 3::4] = 255
    return image


SHAPES = {
    "black": np.zeros((40, 70), int),
    "white": np.full((300, 700), 255),
    "row": GRAY8.noise(999, 1)[0][..., 0],
    "column": GRAY8.noise(1, 999)[0][..., 0],
    "checkerboard": np.indices((64, 64)).sum(axis=0) % 2 * 255,
    "serpent": serpent(641, 479),
    "more than 65536": (np.indices((540, 960)) % 2).prod(axis=0) * 255,
}


@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("shape", SHAPES)
def test_shapes_equal_scipy(gst, shape, connectivity):
    assert_equals_scipy(gst, SHAPES[shape], connectivity)


@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("density", [0.1, 0.4, 0.6, 0.9])
def test_noise_equals_scipy(gst, density, connectivity):
    random = np.random.default_rng(1)
    image = 128 * (random.random((479, 641)) < density) + random.integers(0, 128, (479, 641))
    assert_equals_scipy(gst, image, connectivity)


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_read_as_luma(gst, name):
    form = FORMATS[name]
    frame = form.noise(75, 37)
    luma, threshold = form.luma(frame), form.top // 3
    regions = our_regions(gst, form, frame, f"threshold={threshold} invert=true")
    np.testing.assert_allclose(regions, scipy_regions(luma, luma < threshold, 8), rtol=1e-12)


def test_the_overlay_changes_regions_and_boxes_only(gst):
    image = np.zeros((40, 60), int)
    image[10:30, 20:25] = image[25:30, 20:50] = 255
    changed = gst.filter_gray("cudalabel output=overlay", image) != image
    box = np.zeros_like(changed)
    box[10:30, 20:50] = True
    outline = box ^ ndimage.binary_erosion(box)
    np.testing.assert_array_equal(changed | outline, (image > 0) | outline)
    assert changed[outline & (image == 0)].all()


def test_json_lines_and_the_summary_have_every_frame(gst):
    gst.run(
        "videotestsrc num-buffers=2 pattern=white"
        " ! video/x-raw,format=GRAY8,width=4,height=2,framerate=25/1"
        " ! cudalabel location=a.jsonl ! cudalabel invert=true summary-location=b.csv ! fakesink"
    )
    rows = [json.loads(line) for line in (gst.folder / "a.jsonl").read_text().splitlines()]
    assert [",".join(row) for row in rows] == [COLUMNS] * 2
    assert list(rows[1].values())[:10] == [1, 40_000_000, 1, 0, 0, 4, 2, 8, 1.5, 0.5]
    assert (
        gst.folder / "b.csv"
    ).read_text() == "frame,pts_ns,count,truncated\n0,0,0,0\n1,40000000,0,0\n"


@pytest.mark.parametrize(
    ("properties", "complaint"),
    [
        ("location=missing/table.csv", 'Cannot open "missing/table.csv"'),
        ("location=/dev/full", 'Cannot write to "/dev/full"'),
        ("location=a.csv summary-location=./a.csv", "Give each its own file"),
        ("threshold=256", "ends at 255"),
    ],
)
def test_bad_settings_are_errors(gst, properties, complaint):
    assert complaint in gst.error_of(f"cudalabel {properties}")


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("CT_skull_512x512", (269, 178)),
        ("PCB2_1024x683", (514, 94)),
        ("PCB_1280x720", (1163, 1068)),
        ("PCB_METAL_509x335", (95, 90)),
    ],
)
def test_real_images_equal_scipy(gst, data, name, counts):
    image = np.asarray(Image.open(data / f"nvidia/labels/{name}.png").convert("L"))
    assert tuple(len(assert_equals_scipy(gst, image, touching)) for touching in (4, 8)) == counts
