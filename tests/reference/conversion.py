"""The definition of a conversion from any format to any other, in float64."""

from dataclasses import dataclass

import numpy as np
from light import relit
from resampling import Axis, decode, encode, resample

MATRICES = {"bt709": 3, "bt601": 4, "bt2020": 6}
TRANSFERS = {"linear": 1, "sdr": 5, "pq": 14, "hlg": 15}
PRIMARIES = {"bt709": 1, "bt2020": 7}


@dataclass(frozen=True)
class Space:
    """Matrix, range and site count for YUV only."""

    matrix: str = "bt709"
    full: bool = False
    site: str = "mpeg2"
    transfer: str = "sdr"
    primaries: str = "bt709"
    peak: float = 1000

    def caps(self, form):
        light = f"{TRANSFERS[self.transfer]}:{PRIMARIES[self.primaries]}"
        if "U" not in form.components:
            return f",colorimetry=1:{1 if 'R' in form.components else 4}:{light}"
        matrix = MATRICES[self.matrix]
        return f",colorimetry={2 - self.full}:{matrix}:{light},chroma-site={self.site}"

    def cosited(self):
        return self.site != "jpeg", self.site == "cosited"


HD = Space()
PQ = Space("bt2020", transfer="pq", primaries="bt2020")
HLG = Space("bt2020", transfer="hlg", primaries="bt2020")
WIDE = Space("bt2020", primaries="bt2020")


def _axes(before, after, steps_before, steps_after, source, target):
    return [
        Axis(*sizes_and_steps, cosited=was, cosited_after=becomes)
        for *sizes_and_steps, was, becomes in zip(
            before,
            after,
            steps_before,
            steps_after,
            source.cosited(),
            target.cosited(),
            strict=True,
        )
    ]


def _colours(form, levels, space):
    if "R" not in levels:
        colours = decode(levels, form.depth, space.matrix, space.full or "U" not in levels)
        return np.stack([colours[name] for name in "RGB"], -1)
    return np.stack([levels[name] / form.top for name in "RGB"], -1)


def _levels(form, rgb, space):
    red, green, blue = np.moveaxis(rgb, -1, 0)
    full = space.full or "U" not in form.components
    levels = encode(red, green, blue, form.depth, space.matrix, full)
    return levels | {"R": red * form.top, "G": green * form.top, "B": blue * form.top}


def converted(form, frame, to, size, source=HD, target=HD, method="bicubic", tone_map="bt2390"):
    """The unrounded levels of each component of `to`, for an opaque frame."""
    before = frame[0].shape[1::-1]
    if to.components == "Y":
        matrix = "bt601" if "R" in form.components else source.matrix
        target = Space(matrix, transfer=target.transfer, primaries=source.primaries)
    changes_light = (source.transfer, source.primaries) != (target.transfer, target.primaries)

    def at(steps):
        levels = {}
        for plane, samples in zip(form.planes, frame, strict=True):
            axes = _axes(before, size, (plane.step_x, plane.step_y), steps, source, target)
            channels = np.moveaxis(resample(samples, *axes, method), -1, 0)
            levels |= zip(plane.components, channels, strict=True)
        rgb = _colours(form, levels, source)
        return _levels(to, relit(rgb, source, target, tone_map) if changes_light else rgb, target)

    result = at((1, 1)) | {"A": to.top}
    steps = to.subsampling
    if steps != (1, 1):
        if "R" in form.components or changes_light:
            axes = _axes(size, size, (1, 1), steps, target, target)
            result |= {name: resample(result[name], *axes, method) for name in "UV"}
        else:
            result |= {name: level for name, level in at(steps).items() if name in "UV"}
    return {name: np.clip(level, 0, to.top) for name, level in result.items()}


def largest_error(to, result, expected):
    return max(
        np.abs(to.component(result, name) - expected[name]).max()
        for name in to.components.replace("x", "")
    )
