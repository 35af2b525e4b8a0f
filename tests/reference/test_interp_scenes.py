"""cudainterp on what programmes have besides clean pans: overlays, bars, thin things and cuts."""

from functools import cache

import numpy as np
import programmes
import pytest
from formats import FORMATS, GRAY8, psnr
from PIL import Image
from programmes import backdrop_of, logo, over_pan, subtitle
from scipy import ndimage


@cache
def clouds(seed, zoom=1):
    noise = np.random.default_rng(seed).normal(size=programmes.BACKDROP[::-1])
    pattern = sum(scale * ndimage.gaussian_filter(noise, scale) for scale in (2, 6, 18))
    return backdrop_of(np.interp(pattern, (pattern.min(), pattern.max()), (30, 210)), zoom)


def photograph(data, name="MiniCooper"):
    return backdrop_of(Image.open(data / f"middlebury/{name}/frame10.png"))


def to_60(gst, properties=""):
    def convert(frames):
        element = f"cudainterp {properties} ! video/x-raw,framerate=125/2"
        made = gst.filter_all(element, GRAY8, [[frame[..., None]] for frame in frames])
        return [frame[0][..., 0] for frame in made]

    return convert


def between_last_two(gst, frames, form=GRAY8, properties=""):
    element = f"cudainterp {properties} ! video/x-raw,framerate=50/1"
    return gst.filter_all(element, form, [[frame[..., None]] for frame in frames])[-3][0][..., 0]


SCENES = {
    "logo": (lambda backdrop: over_pan(backdrop, logo()), 45),
    "subtitles": (lambda backdrop: over_pan(backdrop, subtitle(1)), 42),
    "ball at 20": (lambda backdrop: programmes.ball(backdrop, 20), 40),
    "ball at 40": (lambda backdrop: programmes.ball(backdrop, 40), 35),
}


@pytest.mark.parametrize("name", SCENES)
def test_small_things_keep_their_own_motion(gst, name):
    make, least = SCENES[name]
    assert psnr(*make(clouds(1)).converted(to_60(gst), 3)) >= least


@pytest.mark.parametrize("preset", ["balanced", "best"])
@pytest.mark.parametrize("name", SCENES)
def test_they_do_so_over_a_photograph(gst, data, name, preset):
    make, least = SCENES[name]
    assert (
        psnr(*make(photograph(data, "Grove2")).converted(to_60(gst, f"preset={preset}"))) >= least
    )


def test_a_half_transparent_logo_is_better_than_a_cross_fade(gst):
    scene = over_pan(clouds(1), logo(), 0.5)
    ours, faded = (psnr(*scene.converted(to_60(gst, mode), 3)) for mode in ("", "mode=blend"))
    assert ours >= max(35, faded + 1)


def test_a_logo_that_has_gone_leaves_nothing_behind(gst, data):
    backdrop = photograph(data, "Grove2")
    plain, marked = (over_pan(backdrop, logo(), opacity, around=True) for opacity in (0, 1))
    frames = [*marked.frames(range(2)), *plain.frames(range(2, 5))]
    assert psnr(between_last_two(gst, frames)[plain.area], plain.at(3.5)[plain.area]) > 40


def test_thin_bars_pass_over_a_slower_background(gst):
    made, truth = programmes.railings(clouds(1)).converted(to_60(gst), 3)
    assert np.mean(np.abs(made - truth) > 40) <= 0.02


@pytest.mark.parametrize(("preset", "bar"), [("balanced", 44), ("fast", 45)])
def test_letterbox_bars_stay_black_during_a_tilt(gst, preset, bar):
    scene = programmes.letterboxed_tilt(clouds(1), bar)
    np.testing.assert_array_equal(*scene.converted(to_60(gst, f"preset={preset}"), 4))


def assert_fades(gst, scene):
    frames = scene.frames(range(3))
    error = np.abs(between_last_two(gst, frames) - frames[1:].mean(axis=0))[scene.area]
    assert np.mean(error > 20) < 0.01


@pytest.mark.parametrize("speed", [0, programmes.PAN])
def test_a_subtitle_that_changes_fades(gst, speed):
    assert_fades(gst, programmes.changing_subtitle(clouds(1), speed))


def test_a_cut_in_an_inset_fades(gst, data):
    names = "RubberWhale", "MiniCooper", "Grove2"
    assert_fades(gst, programmes.inset_cut(*(photograph(data, name) for name in names)))


def test_what_speeds_up_follows_its_curve(gst):
    scene = programmes.Scene(lambda t: programmes.window(clouds(1), 4 * t * (t + 1), 0), None)
    ours = between_last_two(gst, scene.frames(range(3)))
    curved, straight = scene.at(1.5), programmes.window(clouds(1), 16, 0)
    assert psnr(ours, curved) > psnr(ours, straight) + 6


def test_a_pan_that_starts_at_once_is_not_eased_in(gst):
    scene = programmes.Scene(lambda t: programmes.window(clouds(1), 8 * max(t - 1, 0), 0), None)
    assert psnr(between_last_two(gst, scene.frames(range(3))), scene.at(1.5)) > 45


def test_a_step_in_exposure_does_not_stop_a_pan(gst, data):
    backdrop = 0.85 * photograph(data, "Grove2")
    scene = programmes.Scene(lambda t: programmes.window(backdrop, 8 * t, 0) + 14 * t, None)
    assert psnr(between_last_two(gst, scene.frames(range(2))), scene.at(0.5)) > 40


def test_credits_scroll_without_a_double(gst):
    page = np.vstack([subtitle(seed).over(16.0)[276:336] for seed in range(7)])
    scene = programmes.Scene(lambda t: page[round(6 * t) :][: programmes.HEIGHT], None)
    error = np.abs(between_last_two(gst, scene.frames(range(3))) - scene.at(1.5))
    assert np.mean(error > 40) < 0.002


def pillarboxed(picture):
    frame = np.full((programmes.HEIGHT, programmes.WIDTH), 16)
    frame[:, 219:421] = np.rint(picture[100:460, 400:602])
    return frame


def test_a_cut_between_black_bars_is_found(gst):
    first, last = pillarboxed(clouds(1)), pillarboxed(clouds(2))
    np.testing.assert_array_equal(between_last_two(gst, [first, last]), first)


def test_real_cuts_between_black_bars_are_found(gst, data):
    paths = sorted(data.glob("middlebury/*/frame10.png")) + sorted(data.glob("stills/*.png"))
    frames = np.array([pillarboxed(backdrop_of(Image.open(path))) for path in paths])
    element = "cudainterp mode=blend ! video/x-raw,framerate=50/1"
    made = gst.filter_all(element, GRAY8, frames[:, None, ..., None])
    assert [np.array_equal(made[2 * i + 1][0][..., 0], frames[i]) for i in range(8)] == [True] * 8


@pytest.mark.parametrize("bits", [10, 12])
def test_few_bits_in_gray16_are_followed_and_cut(gst, bits):
    def view(seed, x):
        return np.rint(programmes.window(clouds(seed), x, 0)[:120, :200] * 2 ** (bits - 8))

    form = FORMATS["GRAY16_LE"]
    first, truth, last, other = (view(*at).astype(int) for at in [(1, 0), (1, 6), (1, 12), (2, 0)])
    assert psnr(between_last_two(gst, [first, last], form), truth, 2**bits) > 40
    np.testing.assert_array_equal(between_last_two(gst, [first, other], form), first)
