"""cudadenoise against its definition in float64, on scenes whose motion is known."""

import numpy as np
import pytest
from formats import GRAY8, psnr
from scipy import fft, ndimage

SIGMA, BORDER = 4, 8
FREQUENCY = np.add.outer(np.arange(8), np.arange(8))
SPACE_AND_TIME = (2, 3, 4)


def window(edge):
    side = 1 - (1 - edge) * np.linspace(-1, 1, 8) ** 2
    return np.outer(side, side)


def share_of_noise(guide, limits, pooling, is_wiener):
    """`guide` has rows and columns of stacks. `limits` are for the mean and for the changes."""
    power = guide**2 / SIGMA**2
    height = power.shape[2]
    if height > 2:
        abrupt = power[:, :, 2:].mean(axis=2, keepdims=True)
        power[:, :, 1:] = np.maximum(power[:, :, 1:], pooling(height) * abrupt)
    limit = np.array([limits[0], *[limits[1]] * (height - 1)])
    share = limit / (limit + power) if is_wiener else 1.0 * (power < limit)
    share[:, :, 0, 0, 0] = 0
    return share


def threshold(steady, changing):
    limits = (steady + 0.04 * FREQUENCY) ** 2, np.where(FREQUENCY == 0, 2.8, changing) ** 2
    return lambda guide: share_of_noise(guide, limits, lambda n: 1 / (0.08 + 0.88 / (n - 2)), False)


def wiener(guide):
    limits = np.full((8, 8), 0.45), np.where(FREQUENCY == 0, 2.0, 3.0)
    return share_of_noise(guide, limits, lambda _: 5, True)


def noise_in(frames, pilots, rule, edge, step, reach, spread, turn=0):
    """Of a scene that stands still. `reach` is the earlier and the later frames of a stack."""
    count, height, width = frames.shape
    border = ((0, 0), (BORDER, BORDER), (BORDER, BORDER))
    frames, pilots = (np.pad(video, border, "symmetric") for video in (frames, pilots))
    sums, totals = np.zeros((2, *frames.shape))
    for start in range(count):
        left, top = (
            BORDER - int(step * ((0.5 + increment * (start + turn)) % 1))
            for increment in (0.7548776662, 0.5698402910)
        )
        members = range(max(start - reach[0], 0), min(start + reach[1] + 1, count))
        corners = np.s_[members, top : height + BORDER : step, left : width + BORDER : step]
        stacks, guides = (
            np.moveaxis(
                np.lib.stride_tricks.sliding_window_view(video, (8, 8), (1, 2))[corners], 0, 2
            )
            for video in (frames, pilots)
        )
        share = rule(fft.dctn(guides, axes=SPACE_AND_TIME, norm="ortho"))
        coefficients = fft.dctn(stacks, axes=SPACE_AND_TIME, norm="ortho")
        noise = fft.idctn(coefficients * share, axes=SPACE_AND_TIME, norm="ortho")
        weights = 1 / ((1 - share) ** 2).sum(SPACE_AND_TIME)
        for row, column, i in np.ndindex(noise.shape[:3]):
            if abs(members[i] - start) <= spread:
                y, x = top + row * step, left + column * step
                place = np.s_[members[i], y : y + 8, x : x + 8]
                sums[place] += weights[row, column] * window(edge) * noise[row, column, i]
                totals[place] += weights[row, column] * window(edge)
    inside = np.s_[:, BORDER:-BORDER, BORDER:-BORDER]
    return sums[inside] / totals[inside]


def drift_of(noise):
    count, height, width = noise.shape
    cells = noise.reshape(count, height // 16, 16, width // 16, 16).mean((2, 4))
    mean = ndimage.zoom(cells, (1, 16, 16), order=1, mode="nearest", grid_mode=True)
    return mean**3 / (mean**2 + (SIGMA / 16) ** 2 / 2)


def denoised(frames, preset, radius, live):
    reach = (2 * radius, 0) if live else (radius, radius)
    spread = 0 if live else min(radius, 2)
    if preset == "fast":
        noise = noise_in(frames, frames, threshold(2.3, 3.4), 0.6, 5 if live else 6, reach, spread)
    else:
        first = noise_in(frames, frames, threshold(2.1, 3.1), 0.9, 4, reach, min(spread, 1))
        noise = noise_in(frames, frames - first, wiener, 0.6, 4, reach, spread, turn=3)
    return frames - noise + drift_of(noise)


@pytest.mark.parametrize("preset", ["fast", "balanced"])
@pytest.mark.parametrize(("radius", "live"), [(0, False), (2, False), (4, False), (2, True)])
def test_a_still_scene_equals_the_definition(gst, preset, radius, live):
    random = np.random.default_rng(0)
    texture = random.normal(size=(64, 80))
    scene = 128 + sum(gain * ndimage.gaussian_filter(texture, s) for gain, s in [(70, 1), (90, 4)])
    frames = np.rint(random.normal(scene, SIGMA, (10, *scene.shape))).clip(0, 255)
    element = f"cudadenoise sigma={SIGMA} preset={preset} radius={radius} live={live}"
    made = np.array(gst.filter_all(element, GRAY8, frames[:, None, ..., None]))[:, 0, ..., 0]
    expected = np.rint(denoised(frames, preset, radius, live)).clip(0, 255)
    print(psnr(made, expected))
    # A coefficient that lies on its threshold may go either way.
    assert psnr(made, expected) >= 55
