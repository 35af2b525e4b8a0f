"""The definitions of primaries, transfer functions and tone mapping, in float64."""

import numpy as np

WHITE = 203
# Linear RGB to XYZ, as published for each set of primaries.
TO_XYZ = {
    "bt709": np.array(
        [
            [0.41239080, 0.35758434, 0.18048079],
            [0.21263901, 0.71516868, 0.07219232],
            [0.01933082, 0.11919478, 0.95053215],
        ]
    ),
    "bt2020": np.array(
        [
            [0.63695805, 0.14461690, 0.16888098],
            [0.26270021, 0.67799807, 0.05930172],
            [0.0, 0.02807269, 1.06098506],
        ]
    ),
}
HIGHEST = {"sdr": WHITE, "linear": WHITE, "hlg": 1000, "pq": 10000}
HLG_A, HLG_B, HLG_C = 0.17883277, 0.28466892, 0.55991073


def pq_of(nits):
    power = (nits / 10000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def nits_of(pq):
    root = pq ** (1 / 78.84375)
    return 10000 * ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (
        1 / 0.1593017578125
    )


def luminance(rgb, primaries):
    return (rgb @ TO_XYZ[primaries][1])[..., None].clip(1e-30)


def to_nits(signal, transfer, primaries):
    if transfer == "pq":
        return nits_of(signal)
    if transfer == "hlg":
        scene = np.where(
            signal <= 0.5, signal**2 / 3, (np.exp((signal - HLG_C) / HLG_A) + HLG_B) / 12
        )
        return 1000 * luminance(scene, primaries) ** 0.2 * scene
    return WHITE * signal ** (2.4 if transfer == "sdr" else 1)


def eetf(nits, peak, target):
    share = np.minimum(pq_of(nits) / pq_of(peak), 1)
    top = pq_of(target) / pq_of(peak)
    knee = 1.5 * top - 0.5
    t = (share - knee) / (1 - knee)
    spline = (
        (2 * t**3 - 3 * t**2 + 1) * knee
        + (t**3 - 2 * t**2 + t) * (1 - knee)
        + (3 * t**2 - 2 * t**3) * top
    )
    return np.where(share < knee, nits, nits_of(np.maximum(spline, 0) * pq_of(peak)))


def relit(rgb, source, target, tone_map="bt2390"):
    """`rgb` has the signals on its last axis. Both spaces have `transfer` and `primaries`."""
    nits = to_nits(rgb.clip(0, 1), source.transfer, source.primaries)
    peak = source.peak if source.transfer == "pq" else HIGHEST[source.transfer]
    top = HIGHEST[target.transfer]
    if tone_map == "bt2390" and peak > top:
        largest = nits.max(-1, keepdims=True).clip(1e-30)
        nits = nits * eetf(largest, peak, top) / largest
    light = nits / top
    if source.primaries != target.primaries:
        light = light @ (np.linalg.inv(TO_XYZ[target.primaries]) @ TO_XYZ[source.primaries]).T

    grey = luminance(light, target.primaries)
    saturation = grey / (grey - light.min(-1, keepdims=True).clip(None, 0))
    light = (grey + saturation * (light - grey)).clip(0)
    if target.transfer == "hlg":
        light = light * grey ** (1 / 1.2 - 1)
    light = light / light.max(-1, keepdims=True).clip(1)

    if target.transfer == "pq":
        return pq_of(10000 * light)
    if target.transfer == "hlg":
        return np.where(
            light <= 1 / 12,
            np.sqrt(3 * light),
            HLG_A * np.log((12 * light - HLG_B).clip(1e-9)) + HLG_C,
        )
    return light ** (1 / 2.4 if target.transfer == "sdr" else 1)
