"""cudadenoise against its definition in float64, on scenes whose motion is known."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pytest
from formats import GRAY8, psnr
from scipy import fft, ndimage

NOISE, BORDER = 4, 8
# With its margin. The constants below are those for weak noise.
SIGMA = 1.23 * NOISE
FREQUENCY = np.add.outer(np.arange(8), np.arange(8))
LOWNESS = np.maximum(1 - FREQUENCY / 4, 0)


def window(edge):
    side = 1 - (1 - edge) * np.linspace(-1, 1, 8) ** 2
    return np.outer(side, side)


def share_of_noise(guide, limits, pooling, is_wiener):
    """`limits` are for the mean along time and for the changes."""
    power = fft.dctn(guide, norm="ortho") ** 2 / SIGMA**2
    if len(power) > 2:
        power[1:] = np.maximum(power[1:], pooling(len(power)) * power[2:].mean(axis=0))
    limit = np.array([limits[0], *[limits[1]] * (len(power) - 1)])
    share = limit / (limit + power) if is_wiener else 1.0 * (power < limit)
    share[0, 0, 0] = 0
    return share


def threshold(steady, changing):
    changes = np.where(FREQUENCY == 0, 2.8, changing) - 0.5 * LOWNESS
    limits = (steady + 0.04 * FREQUENCY) ** 2, changes**2
    return lambda guide: share_of_noise(guide, limits, lambda n: 1 / (0.14 + 0.53 / (n - 2)), False)


def wiener(guide):
    limits = np.full((8, 8), 0.45), np.where(FREQUENCY == 0, 2.0, 3.0) - 0.7 * LOWNESS
    return share_of_noise(guide, limits, lambda _: 7, True)


@dataclass
class Pass:
    """Over a scene that stands still."""

    rule: Callable
    edge: float
    tolerance: float
    step: int
    reach: tuple[int, int]
    spread: int
    turn: int = 0

    def members(self, blocks, start):
        """The frames round `start`, up to the first on each side that differs."""
        matches = np.mean((blocks - blocks[start]) ** 2, (1, 2)) <= self.tolerance * SIGMA**2
        first = last = start
        while first > max(start - self.reach[0], 0) and matches[first - 1]:
            first -= 1
        while last < min(start + self.reach[1], len(blocks) - 1) and matches[last + 1]:
            last += 1
        return np.arange(first, last + 1)

    def noise_in(self, frames, pilots):
        count, height, width = frames.shape
        border = ((0, 0), (BORDER, BORDER), (BORDER, BORDER))
        frames, pilots = (np.pad(video, border, "symmetric") for video in (frames, pilots))
        sums, totals = np.zeros((2, *frames.shape))
        for start in range(count):
            columns, rows = (
                range(BORDER - int(self.step * phase), BORDER + length, self.step)
                for length, increment in [(width, 0.7548776662), (height, 0.5698402910)]
                for phase in [(0.5 + increment * (start + self.turn)) % 1]
            )
            for y, x in itertools.product(rows, columns):
                members = self.members(pilots[:, y : y + 8, x : x + 8], start)
                stack = np.s_[members, y : y + 8, x : x + 8]
                share = self.rule(pilots[stack])
                noise = fft.idctn(fft.dctn(frames[stack], norm="ortho") * share, norm="ortho")
                given_back = (abs(members - start) <= self.spread)[:, None, None]
                weights = given_back * window(self.edge) / np.sum((1 - share) ** 2)
                sums[stack] += weights * noise
                totals[stack] += weights
        inside = np.s_[:, BORDER:-BORDER, BORDER:-BORDER]
        return sums[inside] / totals[inside]


def fitted(product, energy, deviations):
    """The amount of a pattern, less the part that chance explains."""
    trust = 1 - deviations**2 * energy / np.maximum(product**2, 1e-12)
    return np.clip(product / energy, -1, 1) * np.maximum(trust, 0)


def detail_in(noise, frames):
    count, height, width = noise.shape
    residual, result = (
        video.reshape(count, height // 8, 8, width // 8, 8) / SIGMA
        for video in (noise, frames - noise)
    )

    def pooled(values, side):
        return side**2 * ndimage.uniform_filter(values, (1, side, 1, side, 1), mode="constant")

    def spectrum(blocks, most):
        coefficients = fft.dctn(blocks, axes=(2, 4), norm="ortho").clip(-most, most)
        coefficients[:, :, 0, :, 0] = 0
        return coefficients

    lost, kept = spectrum(residual, 8), spectrum(result, 2)
    faded = kept * fitted(pooled(lost * kept, 3).clip(0), pooled(kept**2, 3) + 1, 1.4)
    power = pooled(lost**2, 5) / 25
    share = np.where(power > 1.65, 1 - 1 / np.maximum(power, 1), 0)
    detail = fft.idctn(faded + (lost - faded) * share, axes=(2, 4), norm="ortho")
    for gradient in np.gradient(result, axis=(2, 4)):
        product, energy = (
            pooled((gradient * other).sum((2, 4), keepdims=True), 3)
            for other in (residual, gradient)
        )
        detail += gradient * fitted(product, energy, 1)
    return SIGMA * detail.reshape(noise.shape)


def specks_in(noise):
    sums = ndimage.correlate(noise, np.outer([1, 2, 1], [1, 2, 1])[None], mode="constant")
    least = 2.4 * 6 * SIGMA
    return 0.15 * sums * (1 - least**2 / np.maximum(sums**2, least**2))


def drift_of(noise):
    count, height, width = noise.shape
    cells = noise.reshape(count, height // 16, 16, width // 16, 16).mean((2, 4))
    mean = ndimage.zoom(cells, (1, 16, 16), order=1, mode="nearest", grid_mode=True)
    return mean**3 / (mean**2 + (SIGMA / 16) ** 2 / 2)


def denoised(frames, preset, radius, live):
    reach = (2 * radius, 0) if live else (radius, radius)
    spread = 0 if live else min(radius, 2)
    noisy_match, pilot_match = (1.9, 0.5) if live else (2.7, 2.5)
    if preset == "fast":
        only = Pass(threshold(2.3, 3.4), 0.6, noisy_match, 5 if live else 6, reach, spread)
        noise = only.noise_in(frames, frames)
    else:
        first = Pass(threshold(2.1, 3.1), 0.9, noisy_match, 4, reach, min(spread, 1))
        second = Pass(wiener, 0.6, pilot_match, 4, reach, spread, turn=3)
        noise = second.noise_in(frames, frames - first.noise_in(frames, frames))
    has_neighbours = (radius > 0) & (np.arange(len(frames)) >= live)[:, None, None]
    noise -= has_neighbours * detail_in(noise, frames)
    return frames - noise + has_neighbours * specks_in(noise) + drift_of(noise)


@pytest.mark.parametrize("preset", ["fast", "balanced"])
@pytest.mark.parametrize(("radius", "live"), [(0, False), (2, False), (4, False), (2, True)])
def test_a_still_scene_equals_the_definition(gst, preset, radius, live):
    random = np.random.default_rng(0)
    texture = random.normal(size=(48, 64))
    scene = 128 + sum(gain * ndimage.gaussian_filter(texture, s) for gain, s in [(70, 1), (90, 4)])
    scene = np.array([scene] * 10)
    # A speck and a faint pattern, in one frame each.
    scene[4, 20:22, 30:32] += 5 * NOISE
    scene[6] += 0.8 * NOISE * np.cos(1.2 * np.arange(64))
    frames = np.rint(random.normal(scene, NOISE)).clip(0, 255)
    element = f"cudadenoise sigma={NOISE} preset={preset} radius={radius} live={live}"
    made = np.array(gst.filter_all(element, GRAY8, frames[:, None, ..., None]))[:, 0, ..., 0]
    expected = np.rint(denoised(frames, preset, radius, live)).clip(0, 255)
    # A coefficient that lies on its threshold may go either way.
    assert psnr(made, expected) >= 55
