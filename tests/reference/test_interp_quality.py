"""cudainterp on real footage: the even frames are kept, and the odd ones rebuilt."""

import itertools

import numpy as np
import pytest
from formats import FORMATS, GRAY8, psnr
from PIL import Image

# The size, and the mean luma PSNR of FFmpeg 8.1's minterpolate.
CLIPS = {
    "bikes_cut": ((640, 272), 31.25),
    "bunny_720p": ((1280, 720), 35.86),
    "dog_720p": ((1280, 720), 36.30),
    "street_pan": ((640, 272), 29.11),
}
# No constant was chosen on these. The figure is the least that is asked of `balanced`.
UNSEEN_CLIPS = {"blocks_720p": ((1280, 720), 34.14), "bedroom": ((960, 540), 32.71)}
LAST_BEFORE_CUT = 23
PRESETS = ["fast", "balanced", "best"]
MIDDLEBURY = ["Beanbags", "Grove2", "MiniCooper", "RubberWhale", "Urban2", "Venus"]


def doubling(properties=""):
    return f"cudainterp {properties} ! video/x-raw,framerate=50/1"


def lumas_of(gst, data, name):
    frames = gst.decode(gst.link(data / f"clips/{name}.webm"), (CLIPS | UNSEEN_CLIPS)[name][0])
    return np.array([frame[:1] for frame in frames])


def rebuilt_psnr(gst, lumas, properties="", without=None):
    result = gst.filter_all(doubling(properties), GRAY8, lumas[::2])
    return np.mean([psnr(result[i], lumas[i]) for i in range(1, len(lumas) - 1, 2) if i != without])


def test_every_preset_beats_minterpolate(gst, data):
    scores = {preset: [] for preset in PRESETS}
    for name in CLIPS:
        lumas = lumas_of(gst, data, name)
        cut = LAST_BEFORE_CUT if name == "bikes_cut" else None
        for preset, found in scores.items():
            found.append(rebuilt_psnr(gst, lumas, f"preset={preset}", cut))
    for preset, found in scores.items():
        print(f"{preset}: {np.round(found, 2)} dB, mean {np.mean(found):.2f}")

    theirs = [score for _, score in CLIPS.values()]
    fast, balanced, best = map(np.mean, scores.values())
    assert np.mean(theirs) <= fast < balanced
    assert balanced >= 35
    assert best >= balanced + 0.5
    assert all(np.greater_equal(scores["balanced"], theirs))


@pytest.mark.parametrize("name", UNSEEN_CLIPS)
def test_the_quality_holds_on_other_clips(gst, data, name):
    lumas = lumas_of(gst, data, name)
    fast, balanced, best = (rebuilt_psnr(gst, lumas, f"preset={preset}") for preset in PRESETS)
    print(f"{name}: {fast:.2f}, {balanced:.2f} and {best:.2f} dB")
    assert balanced >= UNSEEN_CLIPS[name][1]
    assert fast < balanced < best


def test_middlebury(gst, data):
    scores = {preset: [] for preset in PRESETS}
    for name in MIDDLEBURY:
        first, truth, last = (
            np.asarray(Image.open(data / f"middlebury/{name}/frame{part}.png"), int)
            for part in ("10", "10i11", "11")
        )
        for preset, found in scores.items():
            made = gst.filter_all(doubling(f"preset={preset}"), FORMATS["RGB"], [[first], [last]])
            found.append(psnr(made[1][0], truth))
    for preset, found in scores.items():
        print(f"{preset}: {np.round(found, 2)} dB, mean {np.mean(found):.2f}")
    errors = 255 / 10 ** (np.array(scores["balanced"]) / 20)
    print(f"RMS error with balanced {np.mean(errors):.2f}")
    assert np.mean(errors) <= 5
    assert np.mean(scores["best"]) > np.mean(scores["balanced"])


def test_the_quality_does_not_depend_on_the_direction(gst, data):
    lumas = lumas_of(gst, data, "street_pan")[:21]
    plain = rebuilt_psnr(gst, lumas)
    for other in lumas[::-1], lumas[:, :, ::-1, ::-1], lumas.swapaxes(2, 3):
        assert rebuilt_psnr(gst, other) == pytest.approx(plain, abs=0.3)


def is_cut(gst, first, last):
    first, last = (np.rint(image).astype(int)[..., None] for image in (first, last))
    return np.array_equal(
        gst.filter_all(doubling("mode=blend"), GRAY8, [[first], [last]])[1][0], first
    )


def stills(data, size=(640, 360)):
    paths = [f"middlebury/{name}/frame10.png" for name in MIDDLEBURY[:3]]
    paths += ["stills/camera.png", "stills/coffee.png", "stills/coins.png"]
    return [np.asarray(Image.open(data / path).convert("L").resize(size)) for path in paths]


@pytest.mark.parametrize("name", CLIPS)
def test_only_the_real_cut_is_found(gst, data, name):
    lumas = lumas_of(gst, data, name)[::3]
    result = gst.filter_all(doubling("mode=blend"), GRAY8, lumas)
    cuts = [i for i in range(len(lumas) - 1) if np.array_equal(result[2 * i + 1], lumas[i])]
    assert cuts == ([LAST_BEFORE_CUT // 3] if name == "bikes_cut" else [])


def test_cuts_are_found_in_the_dark_and_to_black(gst, data):
    for first, last in itertools.pairwise(stills(data)):
        assert is_cut(gst, first, last)
        assert is_cut(gst, first * 0.3, last * 0.3)
        assert is_cut(gst, first, np.full_like(first, 16))


def test_fast_pans_and_fades_are_not_cuts(gst, data):
    for wide in stills(data, (1000, 500)):
        assert not is_cut(gst, wide[:360, :640], wide[32:392, 128:768])
        for before, after in itertools.pairwise(np.linspace(1, 0, 5)):
            assert not is_cut(gst, wide * before, wide * after)
