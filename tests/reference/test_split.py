"""cudalabel's `split`."""

import numpy as np
import pytest
from definitions import scipy_labels
from formats import GRAY8
from scipy import ndimage
from skimage import morphology, segmentation


def our_labels(gst, image, properties):
    return gst.labels(properties, GRAY8, [255 * image[..., None]])


def touching_discs(seed, count=80, side=400):
    """Returns the mask and the centres."""
    random = np.random.default_rng(seed)
    discs = np.zeros((0, 3))
    while len(discs) < count:
        disc = np.append(random.uniform(21, side - 21, 2), random.uniform(13, 20))
        if (np.hypot(*(discs - disc).T[:2]) >= 0.85 * (discs[:, 2] + disc[2])).all():
            discs = np.vstack([discs, disc])
    y, x = np.indices((side, side))
    mask = np.any([np.hypot(x - cx, y - cy) <= radius for cx, cy, radius in discs], axis=0)
    return mask, np.rint(discs[:, 1::-1]).astype(int)


def markers_of(distances, depth, connectivity):
    """One for each h-maximum. Equal ones that no deep pass parts count once."""
    footprint = ndimage.generate_binary_structure(2, connectivity // 4)
    relief = np.where(distances > 0, distances, -2 * depth)
    lowered = morphology.reconstruction(relief - depth, relief, footprint=footprint)
    peaks = morphology.local_maxima(lowered.round(9), footprint) & (distances > 0)
    return scipy_labels(peaks, connectivity)


@pytest.mark.parametrize("seed", range(6))
def test_touching_discs_are_counted(gst, seed):
    mask, centres = touching_discs(seed)
    assert scipy_labels(mask, 8).max() < 60
    labels = our_labels(gst, mask, "split=1.5")
    assert 79 <= labels.max() <= 81
    assert len(set(labels[tuple(centres.T)])) >= 79

    distances = ndimage.distance_transform_edt(mask)
    theirs = segmentation.watershed(-distances, markers_of(distances, 1.4999, 8), 2, mask=mask)
    shared = np.histogram2d(labels[mask], theirs[mask], [range(1, 84)] * 2)[0]
    assert shared.max(1).sum() > 0.985 * mask.sum()


@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize(("sigma", "depth"), [(0.5, 0.3), (3, 0.7), (9, 0.1), (9, 2.7)])
def test_each_h_maximum_has_one_connected_part_of_its_own_region(gst, connectivity, sigma, depth):
    noise = np.random.default_rng(1).normal(size=(150, 531))
    mask = ndimage.gaussian_filter(noise, sigma) > -0.05 / sigma
    labels = our_labels(gst, mask, f"split={depth} connectivity={connectivity}")
    np.testing.assert_array_equal(labels > 0, mask)

    distances = ndimage.distance_transform_edt(mask)
    markers = markers_of(distances, depth, connectivity)
    peaks = ndimage.maximum_position(distances, markers, range(1, markers.max() + 1))
    assert sorted(labels[peak] for peak in peaks) == list(range(1, labels.max() + 1))
    assert labels.max() > scipy_labels(mask, connectivity).max()
    for number, box in enumerate(ndimage.find_objects(labels), 1):
        assert scipy_labels(labels[box] == number, connectivity).max() == 1
    _, firsts = np.unique(labels[mask], return_index=True)
    assert (np.diff(firsts) > 0).all()


@pytest.mark.parametrize("mask", [np.ones((40, 300), bool), np.zeros((3, 3), bool), np.eye(70) > 0])
def test_what_has_no_waist_stays_whole(gst, mask):
    np.testing.assert_array_equal(our_labels(gst, mask, "split=1"), scipy_labels(mask, 8))


def test_the_other_rules_apply_to_the_parts(gst):
    mask, _ = touching_discs(0)
    parts = our_labels(gst, mask, "split=1.5")
    areas = np.bincount(parts.ravel())
    kept = our_labels(gst, ~mask, "split=1.5 invert=true max-area=800 batch-size=2")
    np.testing.assert_array_equal(kept > 0, mask & (areas[parts] <= 800))
