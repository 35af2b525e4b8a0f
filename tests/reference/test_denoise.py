import io

import numpy as np
import pytest
from definitions import libjpeg_tables
from formats import FORMATS, GRAY8, psnr
from noisy_video import with_noise
from PIL import Image
from scipy import fft

FREQUENCY = np.add.outer(np.arange(8), np.arange(8))
OPPONENT = fft.dct(np.eye(3), axis=0, norm="ortho")


def shrunk(image, thresholds, shifts):
    """The definition in docs/elements/cudadct.md, block by block in float64."""
    step = 8 // int(shifts**0.5)
    padded = np.pad(image.astype(float), 8, "symmetric")
    blocks = np.lib.stride_tricks.sliding_window_view(padded, (8, 8))
    coefficients = fft.dctn(blocks[step // 2 :: step, step // 2 :: step], axes=(2, 3), norm="ortho")
    kept = (abs(coefficients) >= thresholds - 1e-9) | (FREQUENCY == 0)
    weights = 1 / (kept.sum((2, 3)) - 0.75)
    estimates = fft.idctn(coefficients * kept, axes=(2, 3), norm="ortho")
    sums, totals = np.zeros((2, *padded.shape))
    rows, columns = weights.shape
    for y, x in np.ndindex(8, 8):
        place = np.s_[step // 2 + y :: step, step // 2 + x :: step]
        sums[place][:rows, :columns] += weights * estimates[..., y, x]
        totals[place][:rows, :columns] += weights
    return sums[8:-8, 8:-8] / totals[8:-8, 8:-8]


def assert_shrunk(form, frame, result, thresholds, shifts):
    """`thresholds` are those of luma and of chroma."""
    colors = [name for name in "YUVRGB" if name in form.components]
    sources = [form.component(frame, name) for name in colors]
    if "R" in colors:
        sources = np.tensordot(OPPONENT, sources, 1)
    scale = 2 ** (form.depth - 8)
    expected = [shrunk(s, scale * thresholds[i > 0], shifts) for i, s in enumerate(sources)]
    if "R" in colors:
        expected = np.tensordot(OPPONENT.T, expected, 1)
    for name, levels in zip(colors, expected, strict=True):
        actual = form.component(result, name)
        # A coefficient that lies on its threshold may go either way.
        assert psnr(actual, np.rint(levels).clip(0, form.top), form.top) >= 55
    for name in set(form.components) - set(colors):
        np.testing.assert_array_equal(form.component(result, name), form.component(frame, name))


def through(gst, element, image):
    if image.ndim == 2:
        return gst.filter_gray(element, image)
    return gst.filter(element, FORMATS["RGB"], [image])[0]


def jpeg(image, quality):
    file = io.BytesIO()
    Image.fromarray(image).save(file, "JPEG", quality=quality)
    return np.asarray(Image.open(file))


@pytest.mark.parametrize("shifts", [4, 16, 64])
@pytest.mark.parametrize("name", FORMATS)
def test_denoising_equals_the_definition(gst, name, shifts):
    form = FORMATS[name]
    frame = form.noise(141, 75, opaque=False)
    result = gst.filter(f"cudadct mode=denoise sigma=41.3 shifts={shifts}", form, frame)
    assert_shrunk(form, frame, result, [41.3 * (2.1 + 0.05 * FREQUENCY)] * 2, shifts)


@pytest.mark.parametrize("shifts", [4, 16, 64])
@pytest.mark.parametrize("size", [(1, 1), (2, 3), (7, 9), (1, 530), (530, 1), (501, 259)])
def test_edges_and_seams_equal_the_definition(gst, size, shifts):
    frame = GRAY8.noise(*size)
    result = gst.filter(f"cudadct mode=denoise sigma=41.3 shifts={shifts}", GRAY8, frame)
    assert_shrunk(GRAY8, frame, result, [41.3 * (2.1 + 0.05 * FREQUENCY)], shifts)


@pytest.mark.parametrize("name", ["NV12", "I420_10LE", "BGRA"])
def test_deblocking_equals_the_definition(gst, name):
    form = FORMATS[name]
    frame = form.noise(141, 75, opaque=False)
    spread = 3**0.5 if "R" in form.components else 1
    thresholds = [0.38 * spread * np.sqrt(table[0, 0] * table) for table in libjpeg_tables(17)]
    assert_shrunk(
        form, frame, gst.filter("cudadct mode=deblock quality=17", form, frame), thresholds, 16
    )


@pytest.mark.parametrize("name", ["NV12", "P016_LE", "RGBA"])
@pytest.mark.parametrize("also", ["", "attach-plane=true"])
def test_a_sigma_of_zero_changes_nothing(gst, name, also):
    form = FORMATS[name]
    frame = form.noise(67, 35)
    np.testing.assert_equal(gst.filter(f"cudadct mode=denoise sigma=0 {also}", form, frame), frame)


@pytest.mark.parametrize("name", ["GRAY8", "GRAY16_LE", "RGB"])
def test_flat_frames_stay_flat(gst, name):
    form = FORMATS[name]
    random = np.random.default_rng(0)
    (shape,) = form.shapes(19, 13)
    colors = [0, form.top, *random.integers(0, form.top, (100, shape[2]))]
    frames = [[np.full(shape, color)] for color in colors]
    np.testing.assert_equal(gst.filter_all("cudadct mode=denoise sigma=255", form, frames), frames)


@pytest.mark.parametrize("shifts", [4, 16, 64])
def test_the_edges_are_denoised_too(gst, shifts):
    image = with_noise(np.full((481, 643), 128), 10)
    error = gst.filter_gray(f"cudadct mode=denoise sigma=10 shifts={shifts}", image) - 128.0
    for part in [error, error[0], error[-1], error[:, 0], error[:, -1], error[:, -3:]]:
        assert np.sqrt(np.mean(part**2)) < 5


@pytest.mark.parametrize("name", ["GRAY8", "NV12", "YV12", "I420_10LE", "RGB"])
def test_a_sigma_of_minus_one_is_as_good_as_the_true_one(gst, name):
    form = FORMATS[name]
    scale = 2 ** (form.depth - 8)
    clean = [
        np.fromfunction(lambda y, x, _: scale * (128 + 60 * np.sin(x / 5) * np.cos(y / 7)), shape)
        for shape in form.shapes(320, 200)
    ]
    random = np.random.default_rng(0)
    frame = [np.rint(random.normal(plane, 8 * scale)) for plane in clean]
    known, measured = (gst.filter(f"cudadct mode=denoise sigma={s}", form, frame) for s in (8, -1))
    for ours, theirs, truth in zip(measured, known, clean, strict=True):
        assert psnr(ours, truth, form.top) > psnr(theirs, truth, form.top) - 0.2


@pytest.mark.parametrize("quality", [90, 95, 100])
def test_deblocking_leaves_fine_quantisation_alone(gst, quality):
    frame = FORMATS["I420"].noise(67, 35)
    made = gst.filter(f"cudadct mode=deblock quality={quality}", FORMATS["I420"], frame)
    np.testing.assert_equal(made, frame)


# FFmpeg 8.1 at its best setting for each picture, in dB.
DCTDNOIZ = {
    ("camera", 15): 31.45,
    ("camera", 25): 29.09,
    ("coffee", 15): 32.71,
    ("coffee", 25): 29.70,
}
SPP = {("camera", 10): 29.02, ("camera", 20): 30.68, ("coffee", 10): 28.36, ("coffee", 20): 30.21}


def mean_lead(gst, peer, damage, properties):
    """With 64 shifts. `damage(name, amount)` gives the clean and the damaged image."""
    leads = []
    for (name, amount), theirs in peer.items():
        clean, damaged = damage(name, amount)
        ours = [
            psnr(through(gst, f"cudadct {properties}={amount} shifts={shifts}", damaged), clean)
            for shifts in (4, 16, 64)
        ]
        assert psnr(damaged, clean) < ours[0] < ours[1] < ours[2]
        print(f"{name}, {properties}={amount}: {np.round(ours, 2)} dB, against {theirs}")
        leads.append(ours[-1] - theirs)
    return np.mean(leads)


def test_denoising_beats_dctdnoiz(gst, data):
    def damage(name, sigma):
        clean = np.asarray(Image.open(data / f"stills/{name}.png"))
        return clean, with_noise(clean, sigma)

    assert mean_lead(gst, DCTDNOIZ, damage, "mode=denoise sigma") >= 0.1


def test_deblocking_matches_spp(gst, data):
    def damage(name, quality):
        clean = np.asarray(Image.open(data / f"stills/{name}.png").convert("L"))
        return clean, jpeg(clean, quality)

    assert mean_lead(gst, SPP, damage, "mode=deblock quality") >= 0


@pytest.mark.parametrize("name", ["coins", "coffee"])
@pytest.mark.parametrize("quality", [1, 5, 30, 75, 89])
def test_deblocking_helps_grey_and_color_at_any_quality(gst, data, name, quality):
    # The coins were a JPEG once. On the same grid, their old block edges would count as clean.
    clean = np.asarray(Image.open(data / f"stills/{name}.png"))[3:, 3:]
    damaged = jpeg(clean, quality)
    ours = psnr(through(gst, f"cudadct mode=deblock quality={quality}", damaged), clean)
    assert ours > psnr(damaged, clean)
