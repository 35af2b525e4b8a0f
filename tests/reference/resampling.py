"""The definitions of resizing and of colour, in float64 and with dense matrices."""

from dataclasses import dataclass

import numpy as np

KERNELS = {
    "bilinear": lambda x: np.maximum(1 - x, 0),
    "bicubic": lambda x: np.select(
        [x < 1, x < 2], [1.5 * x**3 - 2.5 * x**2 + 1, -0.5 * x**3 + 2.5 * x**2 - 4 * x + 2]
    ),
    "lanczos": lambda x: np.sinc(x) * np.sinc(x / 3) * (x < 3),
}
METHODS = [*KERNELS, "area", "nearest", "decimate"]
LUMA_WEIGHTS = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020": (0.2627, 0.0593)}


@dataclass
class Axis:
    """`before` luma pixels from `start` on become `after`. The steps are those of the samples."""

    before: int
    after: int
    step_before: int = 1
    step_after: int = 1
    cosited: bool = False
    start: int = 0
    cosited_after: bool | None = None

    @staticmethod
    def _centres(count, step, cosited):
        return step * np.arange(count) + (0.5 if cosited else step / 2)

    def matrix(self, count, method, antialias):
        scale = self.before / self.after
        cosited = self.cosited if self.cosited_after is None else self.cosited_after
        outputs = self._centres(-(-self.after // self.step_after), self.step_after, cosited)
        inputs = self._centres(count, self.step_before, self.cosited)
        distance = np.abs(inputs - self.start - outputs[:, None] * scale)
        distance /= self.step_before
        ratio = scale * self.step_after / self.step_before
        if method in KERNELS:
            weights = KERNELS[method](distance / (max(ratio, 1) if antialias else 1))
        elif method == "area":
            weights = (
                np.minimum(distance + 0.5, ratio / 2) - np.maximum(distance - 0.5, -ratio / 2)
            ).clip(0)
        else:
            halves = 2 * np.arange(self.after) + (method == "nearest")
            pixels = self.start + halves * self.before // (2 * self.after)
            weights = np.arange(count) == pixels[:, None] // self.step_before
        corners = self.step_before * np.arange(count)
        weights = weights * (
            (corners + self.step_before > self.start) & (corners < self.start + self.before)
        )
        return weights / weights.sum(axis=1, keepdims=True)


def resample(plane, x, y, method="bicubic", antialias=True):
    down = y.matrix(plane.shape[0], method, antialias)
    across = x.matrix(plane.shape[1], method, antialias)
    return np.einsum("ia,ab...,jb->ij...", down, plane, across, optimize=True)


def _levels(depth, full):
    """Black, and the spans of luma and of chroma."""
    unit = 2 ** (depth - 8)
    return (0, 2**depth - 1, 2**depth - 1) if full else (16 * unit, 219 * unit, 224 * unit)


def encode(red, green, blue, depth, matrix, full):
    """The levels of Y, U and V for a colour of 0 to 1."""
    kr, kb = LUMA_WEIGHTS[matrix]
    black, luma_span, chroma_span = _levels(depth, full)
    luma = kr * red + (1 - kr - kb) * green + kb * blue
    return {
        "Y": black + luma_span * luma,
        "U": 2 ** (depth - 1) + chroma_span * (blue - luma) / (2 - 2 * kb),
        "V": 2 ** (depth - 1) + chroma_span * (red - luma) / (2 - 2 * kr),
    }


def decode(levels, depth, matrix, full):
    """R, G, B and Y from 0 to 1, unclipped."""
    kr, kb = LUMA_WEIGHTS[matrix]
    black, luma_span, chroma_span = _levels(depth, full)
    mid = 2 ** (depth - 1)
    luma = (levels["Y"] - black) / luma_span
    u, v = ((levels.get(name, mid) - mid) / chroma_span for name in "UV")
    return {
        "Y": luma,
        "R": luma + (2 - 2 * kr) * v,
        "G": luma - (kb * (2 - 2 * kb) * u + kr * (2 - 2 * kr) * v) / (1 - kr - kb),
        "B": luma + (2 - 2 * kb) * u,
    }
