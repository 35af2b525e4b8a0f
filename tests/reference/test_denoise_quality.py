"""cudadenoise on real footage with added noise. Its constants were fitted on other clips."""

import numpy as np
import pytest
from formats import FORMATS, psnr
from noisy_video import gains_of_blocks, mean_psnr, measured, through, with_noise
from PIL import Image
from scipy import ndimage

SIZES = {"bikes_cut": (640, 272), "street_pan": (640, 272), "bedroom": (960, 540)}
LEAST_GAINS = {
    "bikes_cut": {"balanced": 3.2, "best": 4.1},
    "street_pan": {"balanced": 2.2, "best": 2.7},
}
JUDGED = np.s_[8:14]
RGB, I420 = FORMATS["RGB"], FORMATS["I420"]


def clip(gst, data, name, form=RGB):
    source = f"filesrc location={gst.link(data / f'clips/{name}.webm')} ! decodebin ! videoconvert"
    frames = gst.frames_of(source, form, SIZES[name])
    return np.array(frames)[:, 0] if form is RGB else frames


@pytest.mark.parametrize("name", LEAST_GAINS)
def test_it_is_as_good_as_a_trained_network(gst, data, name):
    clean = clip(gst, data, name)[:22]
    noisy = with_noise(clean, 20)
    baseline = through(gst, "cudadct mode=denoise sigma=20 shifts=64", noisy[JUDGED])
    for preset, least in LEAST_GAINS[name].items():
        made = through(gst, f"cudadenoise preset={preset}", noisy)[JUDGED]
        gain = mean_psnr(made, clean[JUDGED]) - mean_psnr(baseline, clean[JUDGED])
        print(f"{name}, {preset}: {gain:.2f} dB")
        assert gain >= least


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("bikes_cut", np.s_[16:32]),
        ("street_pan", np.s_[:16]),
        # A striped shirt is sharp in one frame alone.
        ("bedroom", np.s_[:8, 170:442, 240:720]),
    ],
)
def test_no_block_is_worse_than_without_neighbours(gst, data, name, part):
    clean = clip(gst, data, name)[part]
    noisy = with_noise(clean, 20)
    alone, together = (through(gst, f"cudadenoise radius={r}", noisy) for r in (0, 2))
    worst = gains_of_blocks(together, alone, clean).min()
    print(f"{name}: the worst block gains {worst:.2f} dB")
    assert worst > -0.3


def test_nothing_crosses_a_real_cut(gst, data):
    noisy = with_noise(clip(gst, data, "bikes_cut")[20:28], 20)
    apart = np.concatenate([through(gst, "cudadenoise", shot) for shot in (noisy[:4], noisy[4:])])
    np.testing.assert_array_equal(through(gst, "cudadenoise", noisy), apart)


@pytest.mark.parametrize("name", SIZES)
def test_clean_footage_stays_clean(gst, data, name):
    clean = clip(gst, data, name)[:6]
    made = through(gst, "cudadenoise", clean)
    least = min(psnr(frame, truth) for frame, truth in zip(made, clean, strict=True))
    print(f"{name}: {least:.1f} dB")
    assert least >= 45


def test_clean_foliage_that_pans_by_parts_of_a_pixel_stays_clean(gst, data):
    trees = np.asarray(Image.open(data / "middlebury/Grove2/frame10.png").convert("L"), float)
    pan = [ndimage.shift(trees[-240:], (0, -2.5 * time))[:, :320] for time in range(8)]
    clean = np.rint(pan).clip(0, 255).astype(int)
    made = through(gst, "cudadenoise", clean)
    assert min(psnr(frame, truth) for frame, truth in zip(made, clean, strict=True)) >= 45


@pytest.mark.parametrize("name", LEAST_GAINS)
@pytest.mark.parametrize("sigma", [3, 10, 40])
def test_white_noise_is_measured_within_a_tenth(gst, data, name, sigma):
    random = np.random.default_rng(0)
    noisy = [
        [np.rint(random.normal(plane, sigma)).clip(0, 255) for plane in frame]
        for frame in clip(gst, data, name, I420)[:6]
    ]
    levels = measured(gst, I420, noisy, "preset=fast")
    print(f"{name}: {levels.min():.2f} to {levels.max():.2f}")
    np.testing.assert_allclose(levels, sigma, rtol=0.1)
