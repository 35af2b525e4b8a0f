import csv

import numpy as np
import pytest
from definitions import scipy_labels
from formats import FORMATS, GRAY8
from PIL import Image
from scipy import ndimage

COLUMNS = "frame,pts_ns,label,x,y,width,height,area,cx,cy,mean,touches_border"


def equal_labels(luma, connectivity=8):
    """SciPy's regions of each level, numbered together in raster order."""
    labels = np.zeros(luma.shape, int)
    for level in np.unique(luma):
        labels += (scipy_labels(luma == level, connectivity) + labels.max()) * (luma == level)
    _, first = np.unique(labels, return_index=True)
    return np.argsort(np.argsort(first))[labels - 1] + 1


def table_of(labels, luma):
    """The columns from `label` on."""
    count = labels.max()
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


def assert_labelled_as(labels, gst, image, properties, form=GRAY8):
    frame = [image[..., None]]
    np.testing.assert_array_equal(gst.labels(properties, form, frame), labels)
    regions = our_regions(gst, form, frame, properties)
    np.testing.assert_allclose(regions, table_of(labels, image), rtol=1e-12)
    return len(regions)


def assert_equals_scipy(gst, image, connectivity, mode="foreground"):
    """Returns the number of regions."""
    if mode == "equal":
        labels = equal_labels(image, connectivity)
    else:
        labels = scipy_labels(image >= 128, connectivity)
    return assert_labelled_as(labels, gst, image, f"connectivity={connectivity} mode={mode}")


def spiral(width, height):
    image = np.zeros((height, width), int)
    for ring in range(0, min(width, height) // 2 - 1, 2):
        image[ring, max(ring - 2, 0) : width - ring] = 255
        image[ring : height - ring, -1 - ring] = image[-1 - ring, ring : width - ring] = 255
        image[ring + 2 : height - ring, ring] = 255
    return image


def stripes_at_the_sides(width, height):
    """In memory, each row's last pixel lies next to the first of the row below."""
    image = np.zeros((height, width), int)
    image[:, [0, -1]] = 255
    return image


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
    "sides": stripes_at_the_sides(256, 64),
}
MODES = ["foreground", "equal"]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("shape", SHAPES)
def test_shapes_equal_scipy(gst, shape, connectivity, mode):
    assert_equals_scipy(gst, SHAPES[shape], connectivity, mode)


def dots(width, height):
    return (1 - np.indices((height, width)) % 2).prod(axis=0) * 255


@pytest.mark.parametrize(
    ("image", "connectivity", "count"),
    [
        (spiral(1920, 1080), 4, 1),
        (spiral(1920, 1080), 8, 1),
        (SHAPES["checkerboard"], 4, 2048),
        (SHAPES["checkerboard"], 8, 1),
        (dots(1920, 1080), 8, 518_400),
        (SHAPES["sides"], 8, 2),
    ],
)
def test_known_counts(gst, image, connectivity, count):
    assert assert_equals_scipy(gst, image, connectivity) == count


@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("percent", range(10, 100, 10))
def test_noise_equals_scipy(gst, percent, connectivity):
    random = np.random.default_rng(percent)
    image = 128 * (random.random((479, 641)) < percent / 100) + random.integers(0, 128, (479, 641))
    assert_equals_scipy(gst, image, connectivity)


@pytest.mark.parametrize("connectivity", [4, 8])
def test_equal_tells_apart_all_sixteen_bits(gst, connectivity):
    image = np.random.default_rng(2).choice([0, 1, 256, 65535], (200, 300), p=[0.5, 0.2, 0.2, 0.1])
    properties = f"mode=equal invert=true threshold=9 connectivity={connectivity}"
    labels = equal_labels(image, connectivity)
    assert_labelled_as(labels, gst, image, properties, FORMATS["GRAY16_LE"])


def blobs():
    noise = np.random.default_rng(3).normal(0, 1, (301, 403))
    return np.clip(110 + 200 * ndimage.gaussian_filter(noise, 2), 0, 255).astype(int)


@pytest.mark.parametrize(
    ("least", "most", "exclude_border"),
    [(20, -1, False), (0, 20, False), (0, -1, True), (7, 7, True), (10**6, -1, False)],
)
def test_dropped_regions_leave_no_gap(gst, least, most, exclude_border):
    labels = scipy_labels(blobs() >= 128)
    table = table_of(labels, blobs())
    area, on_border = table[:, 5], table[:, 9] == 1
    kept = (area >= least) & ((area <= most) | (most < 0)) & ~(on_border & exclude_border)
    assert not kept.all()
    remaining = scipy_labels(np.isin(labels, table[kept, 0]))
    properties = f"min-area={least} max-area={most} exclude-border={exclude_border}"
    assert_labelled_as(remaining, gst, blobs(), properties)
    mask = gst.filter_gray(f"cudalabel output=mask {properties}", blobs())
    np.testing.assert_array_equal(mask, 255 * (remaining > 0))


def test_sixteen_bit_labels_go_up_to_65535(gst):
    image = dots(512, 512)
    gray16 = FORMATS["GRAY16_LE"]
    with pytest.raises(AssertionError, match="65536 regions, and GRAY16_LE can number 65535"):
        gst.filter("cudalabel output=labels", GRAY8, [image[..., None]], to=gray16)
    image[0, 0] = 0
    (labels,) = gst.filter("cudalabel output=labels", GRAY8, [image[..., None]], to=gray16)
    np.testing.assert_array_equal(labels[..., 0], scipy_labels(image))


@pytest.mark.parametrize("downstream", ["", "videoconvert !"])
def test_labels_have_32_bits_unless_caps_ask(gst, downstream):
    gst.run(
        "videotestsrc num-buffers=1 pattern=white ! video/x-raw,format=GRAY16_LE,width=3,height=2"
        f" ! cudalabel output=labels ! {downstream} filesink location=out"
    )
    assert (gst.folder / "out").read_bytes() == np.ones(6, "<u4").tobytes()


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_read_as_luma(gst, name):
    form = FORMATS[name]
    frame = form.noise(75, 37)
    luma, threshold = form.luma(frame), form.top // 3
    regions = our_regions(gst, form, frame, f"threshold={threshold} invert=true")
    np.testing.assert_allclose(regions, table_of(scipy_labels(luma < threshold), luma), rtol=1e-12)
    np.testing.assert_array_equal(gst.labels("mode=equal", form, frame), equal_labels(luma))


def test_the_overlay_changes_regions_and_boxes_only(gst):
    image = np.zeros((40, 60), int)
    image[10:30, 20:25] = image[25:30, 20:50] = 255
    changed = gst.filter_gray("cudalabel output=overlay", image) != image
    box = np.zeros_like(changed)
    box[10:30, 20:50] = True
    outline = box ^ ndimage.binary_erosion(box)
    np.testing.assert_array_equal(changed | outline, (image > 0) | outline)
    assert changed[outline & (image == 0)].all()


@pytest.mark.parametrize(
    ("properties", "complaint"),
    [
        ("threshold=256", "ends at 255"),
        ("min-area=9 max-area=8", "which no region can meet"),
        ("mode=mask", 'carries no plane "mask"'),
    ],
)
def test_bad_settings_are_errors(gst, properties, complaint):
    assert complaint in gst.error_of(f"cudalabel {properties}")


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("CT_skull_512x512", [585, 407, 269, 178]),
        ("PCB2_1024x683", [2864, 1202, 514, 94]),
        ("PCB_1280x720", [1587, 1436, 1163, 1068]),
        ("PCB_METAL_509x335", [4481, 3732, 95, 90]),
    ],
)
def test_real_images_equal_scipy(gst, data, name, counts):
    image = np.asarray(Image.open(data / f"nvidia/labels/{name}.png").convert("L"))
    found = [assert_equals_scipy(gst, image, way, mode) for mode in MODES[::-1] for way in (4, 8)]
    assert found == counts
