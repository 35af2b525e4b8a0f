"""cudadenoise on composed scenes: formats, cuts, hidden things, and what must stay clean."""

import numpy as np
import programmes
import pytest
from formats import FORMATS, GRAY8, psnr
from noisy_video import gains_of_blocks, mean_psnr, measured, through, with_noise
from scipy import ndimage

WIDTH, HEIGHT = 192, 128
PRESETS = ["", "preset=best", "preset=fast", "live=true"]


def clouds(seed, shape=(HEIGHT + 40, WIDTH + 80)):
    noise = np.random.default_rng(seed).normal(size=shape)
    pattern = sum(scale * ndimage.gaussian_filter(noise, scale) for scale in (1.5, 4, 12))
    return np.interp(pattern, (pattern.min(), pattern.max()), (60, 196))


def pan(seed, count=6):
    backdrop = clouds(seed)
    return np.array([backdrop[2 * t :][:HEIGHT, 4 * t :][:, :WIDTH] for t in range(count)])


def panning(form, width, height, count):
    """Each component has clouds of its own, and all move alike."""
    frames = [form.noise(width, height, seed, opaque=False) for seed in range(count)]
    for index, name in enumerate(name for name in "YUVRGB" if name in form.components):
        backdrop = clouds(index) * 2 ** (form.depth - 8)
        for time, frame in enumerate(frames):
            plane = form.component(frame, name)
            step_y, step_x = round(height / plane.shape[0]), round(width / plane.shape[1])
            view = backdrop[2 * time :: step_y, 4 * time :: step_x]
            plane[:] = view[: plane.shape[0], : plane.shape[1]]
    return frames


def add_noise(form, frames, sigmas):
    """`sigmas` are in 8-bit levels, by the names of the components."""
    random = np.random.default_rng(1)
    noisy = [[plane.copy() for plane in frame] for frame in frames]
    for frame in noisy:
        for name in sorted(set(sigmas) & set(form.components)):
            plane = form.component(frame, name)
            plane[:] = np.rint(random.normal(plane, sigmas[name] * 2 ** (form.depth - 8)))
            plane[:] = plane.clip(0, form.top)
    return noisy


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_loses_its_noise_and_keeps_its_alpha(gst, name):
    form = FORMATS[name]
    clean = panning(form, 141, 75, 3)
    noisy = add_noise(form, clean, dict.fromkeys("YUVRGB", 12))
    made = gst.filter_all("cudadenoise", form, noisy)
    for component in set(form.components):
        truth, before, after = (
            form.component(video[1], component) for video in (clean, noisy, made)
        )
        if component in "YUVRGB":
            assert psnr(after, truth, form.top) > psnr(before, truth, form.top) + 4
        else:
            np.testing.assert_array_equal(after, before)


@pytest.mark.parametrize("name", ["NV12", "P016_LE", "RGBA"])
@pytest.mark.parametrize("settings", ["sigma=0", "strength=0 preset=best"])
def test_without_noise_to_remove_nothing_changes(gst, name, settings):
    frames = [FORMATS[name].noise(67, 35, seed) for seed in range(3)]
    np.testing.assert_equal(
        gst.filter_all(f"cudadenoise {settings}", FORMATS[name], frames), frames
    )


@pytest.mark.parametrize("sigma", [3, 10, 25])
def test_each_plane_has_its_own_steady_level(gst, sigma):
    form = FORMATS["YV12"]
    sigmas = {"Y": sigma, "U": 1.5 * sigma, "V": sigma + 1}
    levels = measured(gst, form, add_noise(form, panning(form, WIDTH, HEIGHT, 10), sigmas))
    np.testing.assert_allclose(levels / list(sigmas.values()), 1, atol=0.1)
    assert np.all(np.ptp(levels, axis=0) < 0.05 * levels[0])


@pytest.mark.parametrize("in_bars", [0, 1])
def test_black_bars_stay_black_and_hide_no_noise(gst, in_bars):
    video = with_noise(pan(1), 10)
    video[:, :37] = video[:, -37:] = with_noise(np.full((6, 37, WIDTH), 16), in_bars)
    np.testing.assert_allclose(measured(gst, GRAY8, video[:, None, ..., None]), 10, rtol=0.1)
    assert np.abs(through(gst, "cudadenoise", video)[:, :16] - 16).max() <= in_bars


def test_coarse_grain_is_removed_as_well_as_by_any_fixed_level(gst):
    clean = pan(1)
    grain = ndimage.zoom(with_noise(np.full((6, HEIGHT // 2, WIDTH // 2), 128), 8), (1, 2, 2))
    noisy = np.rint(clean + grain - 128).astype(int)
    fixed = [
        mean_psnr(through(gst, f"cudadenoise sigma={s}", noisy), clean) for s in (8, 12, 16, 20)
    ]
    assert mean_psnr(through(gst, "cudadenoise", noisy), clean) > max(fixed) - 0.5


def test_a_thing_that_differs_only_in_colour_leaves_no_ghost(gst):
    form = FORMATS["Y444"]
    clean = [panning(form, WIDTH, HEIGHT, 1)[0] for _ in range(7)]
    for time, frame in enumerate(clean):
        form.component(frame, "U")[40:72, 24 * time :][:, :32] += 30
    noisy = add_noise(form, clean, dict.fromkeys("YUV", 10))
    alone, together = (gst.filter_all(f"cudadenoise radius={r}", form, noisy) for r in (0, 2))
    blues = (
        np.array([form.component(one, "U") for one in video]) for video in (together, alone, clean)
    )
    assert gains_of_blocks(*blues).min() > -0.3


def test_noise_that_grows_with_brightness_beats_every_fixed_level(gst):
    clean = pan(1) * np.linspace(0.2, 1.2, WIDTH)
    noisy = with_noise(clean, 1 + clean / 12)
    fixed = [
        mean_psnr(through(gst, f"cudadenoise sigma={s}", noisy), clean) for s in (9, 11, 13, 15)
    ]
    assert mean_psnr(through(gst, "cudadenoise", noisy), clean) > max(fixed)


@pytest.mark.parametrize("settings", ["", "preset=fast", "preset=best radius=4", "live=true"])
def test_nothing_crosses_a_cut(gst, settings):
    shots = with_noise(pan(1), 20), with_noise(pan(2), 4)
    element = f"cudadenoise {settings}"
    apart = np.concatenate([through(gst, element, shot) for shot in shots])
    np.testing.assert_array_equal(through(gst, element, np.concatenate(shots)), apart)


@pytest.mark.parametrize("sigma", [5, 40])
def test_noise_alone_is_no_cut(gst, sigma):
    noisy = with_noise(np.full((7, HEIGHT, WIDTH), 128), sigma)
    alone, together = (through(gst, f"cudadenoise radius={r}", noisy) for r in (0, 2))
    assert all(
        psnr(ours, 128) > psnr(own, 128) + 3 for ours, own in zip(together, alone, strict=True)
    )


def test_one_frame_alone_is_denoised(gst):
    clean = pan(1, 1)
    noisy = with_noise(clean, 15)
    assert psnr(through(gst, "cudadenoise", noisy), clean) > psnr(noisy, clean) + 6


@pytest.mark.parametrize("times", [2, 5])
def test_repeated_frames_keep_none_of_their_noise(gst, times):
    clean = pan(1, 4).repeat(times, axis=0)
    noisy = with_noise(pan(1, 4), 15).repeat(times, axis=0)
    alone, together = (through(gst, f"cudadenoise sigma=15 radius={r}", noisy) for r in (0, 2))
    assert psnr(together, clean) > psnr(alone, clean) + 0.5
    assert psnr(through(gst, "cudadenoise", noisy), clean) > psnr(together, clean) - 0.3


@pytest.mark.parametrize("settings", PRESETS)
@pytest.mark.parametrize("contrast", [12, 60])
def test_fast_and_hidden_things_leave_no_ghosts(gst, settings, contrast):
    """A textured square crosses too fast to be followed, and a striped one shows for one frame."""
    clean = pan(1, 7)
    for time, frame in enumerate(clean):
        frame[20:60, 25 * time :][:, :40] = clouds(3)[:40, :40] / 2 + 64 + contrast
    clean[3, 80:112, 64:96] += contrast * np.cos(1.7 * np.arange(32))
    noisy = with_noise(clean, 15)
    alone, together = (through(gst, f"cudadenoise {settings} radius={r}", noisy) for r in (0, 2))
    assert gains_of_blocks(together, alone, clean).min() > -0.3


@pytest.mark.parametrize("settings", PRESETS)
def test_sparks_stay(gst, settings):
    clean = pan(1, 7)
    sparks = np.zeros(clean.shape, bool)
    for time, frame in enumerate(sparks):
        frame[20 + 13 * time :][:2, (np.arange(WIDTH) + 7 * time) % 24 < 2] = True
    noisy = with_noise(clean + 25 * sparks, 5)
    alone, together = (
        np.mean((through(gst, f"cudadenoise {settings} radius={r}", noisy) - clean)[sparks])
        for r in (0, 2)
    )
    assert together > 0.9 * alone


def test_the_true_sigma_does_as_well_as_the_measured_one(gst):
    clean = pan(1)
    noisy = with_noise(clean, 15)
    given, found = (through(gst, f"cudadenoise sigma={sigma}", noisy) for sigma in (15, -1))
    assert mean_psnr(given, clean) > mean_psnr(found, clean) - 0.1


@pytest.mark.parametrize("settings", ["", "live=true", "radius=0"])
def test_clean_text_stays_clean(gst, settings):
    page = programmes.subtitle(1).over(255.0)[270:340, 100:400]
    video = np.rint([np.vstack([page] * 3)[3 * time :][:HEIGHT] for time in range(4)]).astype(int)
    assert psnr(through(gst, f"cudadenoise {settings}", video), video) >= 45


def test_a_fine_texture_is_told_from_noise_by_its_motion(gst):
    texture = with_noise(clouds(1), 15)
    video = np.array([texture[time:][:HEIGHT, 3 * time :][:, :WIDTH] for time in range(5)])
    assert psnr(through(gst, "cudadenoise", video), video) >= 45


@pytest.mark.parametrize("settings", ["", "live=true"])
@pytest.mark.parametrize("side", [1, 2])
def test_moving_checkers_are_no_noise(gst, settings, side):
    time, y, x = np.ogrid[:5, :HEIGHT, :WIDTH]
    video = 80 + 70 * (((x + time) // side + y // side) % 2)
    assert psnr(through(gst, f"cudadenoise {settings}", video), video) >= 45


def test_fields_are_denoised_apart(gst):
    fields = with_noise(pan(1), 15), with_noise(pan(2), 5)
    woven = np.stack(fields, axis=2).reshape(-1, 1, 2 * HEIGHT, WIDTH, 1)
    made = np.array(gst.filter_all("cudadenoise", GRAY8, woven, caps=",interlace-mode=interleaved"))
    for parity, field in enumerate(fields):
        np.testing.assert_array_equal(
            made[:, 0, parity::2, :, 0], through(gst, "cudadenoise", field)
        )


def test_ten_bits_in_gray16_are_followed(gst):
    clean = 4 * pan(1)
    noisy = with_noise(clean, 60, 1023)[:, None, ..., None]
    made = np.array(gst.filter_all("cudadenoise", FORMATS["GRAY16_LE"], noisy))[:, 0, ..., 0]
    eight = through(gst, "cudadenoise", with_noise(clean / 4, 15))
    assert psnr(made / 4, clean / 4) > psnr(eight, clean / 4) - 0.1
