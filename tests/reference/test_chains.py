"""Random chains of elements, with random formats, sizes, strides and settings.

Each step is played alone and held to its definition, so tolerances do not add up. The whole chain
must then give the bytes of its last step. CUDAFILTERS_SEED=N gives other chains.
"""

import os
import random
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pytest
from definitions import blurred, exact_levels, libjpeg_tables, quantized, scipy_labels
from formats import FORMATS, GRAY8, Format, Packed, psnr
from resampling import METHODS, Axis, resample
from scipy import ndimage

SITE = ",chroma-site=jpeg"


@dataclass
class Step:
    element: str
    form: Format
    size: tuple[int, int]
    expected: Callable  # From the input's frames to the output's
    agrees: Callable  # Of a plane with the expected one


def for_each_plane(form, define):
    return lambda frames: [
        [define(samples, plane) for samples, plane in zip(frame, form.planes, strict=True)]
        for frame in frames
    ]


def from_luma(form, define):
    return lambda frames: [[define(form.luma(frame))[..., None]] for frame in frames]


def within(tolerance, form):
    return lambda actual, expected: np.abs(actual - expected.clip(0, form.top)).max() <= tolerance


def any_size(dice):
    return tuple(dice.randint(1, dice.choice([4, 70, 300])) for _ in "xy")


def gauss(dice, form, size):
    across, down = (dice.choice([0.5, 4, 60]) * dice.random() for _ in "xy")
    expected = for_each_plane(
        form, lambda samples, plane: blurred(samples, across / plane.step_x, down / plane.step_y)
    )
    element = f"cudagauss sigma-x={across} sigma-y={down}"
    return Step(element, form, size, expected, within(form.tolerance, form))


def convolve(dice, form, size):
    border = dice.choice(["reflect", "mirror", "wrap"])
    across, down = (
        [dice.uniform(-1, 3) / count for _ in range(count)]
        for count in (dice.randint(1, 40), dice.randint(1, 9))
    )

    def define(samples, plane):
        rows = ndimage.correlate1d(samples.astype(float), across, 1, mode=border)
        is_alpha = [name == "A" for name in plane.components]
        return np.where(is_alpha, form.top, ndimage.correlate1d(rows, down, 0, mode=border))

    x, y = (",".join(map(str, taps)) for taps in (across, down))
    element = f"cudaconvolve border={border} kernel-x=<{x}> kernel-y=<{y}>"
    return Step(element, form, size, for_each_plane(form, define), within(1, form))


def resize(dice, form, size):
    # The picking methods treat chroma by rules of their own.
    method = dice.choice(METHODS if form.subsampling == (1, 1) else METHODS[:4])
    antialias = dice.choice([True, False])
    to = any_size(dice)

    def define(samples, plane):
        x = Axis(size[0], to[0], plane.step_x, plane.step_x)
        y = Axis(size[1], to[1], plane.step_y, plane.step_y)
        return resample(samples, x, y, method, antialias)

    element = f"cudaresize fit=stretch method={method} antialias={antialias}"
    return Step(element, form, to, for_each_plane(form, define), within(form.tolerance, form))


def dct(dice, form, size):
    quality = dice.randint(1, 100)
    tables = libjpeg_tables(quality)

    def define(samples, plane):
        return np.dstack(
            [
                channel if name in "Ax" else quantized(channel, tables[name in "UV"], form.depth)
                for name, channel in zip(plane.components, np.moveaxis(samples, 2, 0), strict=True)
            ]
        )

    def agrees(actual, expected):
        return psnr(actual, expected, form.top) >= 55

    return Step(f"cudadct quality={quality}", form, size, for_each_plane(form, define), agrees)


def compare(dice, form, size):
    level = dice.randint(0, form.top)
    expected = from_luma(form, lambda luma: 255 * (luma < level))
    return Step(f"cudacompare op=less value={level}", GRAY8, size, expected, np.array_equal)


def integral(dice, form, size):
    mode = dice.choice(["mean", "stddev"])
    window = [2 * dice.randint(0, dice.choice([3, 200])) + 1 for _ in "xy"]
    to = FORMATS[dice.choice(["GRAY8", "GRAY16_LE"])]
    expected = from_luma(form, lambda luma: exact_levels(mode, luma, form, to, *window))
    element = f"cudaintegral mode={mode} window={window[0]} window-height={window[1]}"
    return Step(element, to, size, expected, np.array_equal)


def label(dice, form, size):
    level = round(form.top * dice.uniform(0.35, 0.65))
    connectivity = dice.choice([4, 8])
    to = FORMATS["GRAY16_LE"]
    expected = from_luma(form, lambda luma: scipy_labels(luma >= level, connectivity))
    element = (
        f"cudalabel output=labels threshold={level} connectivity={connectivity}"
        f" batch-size={dice.randint(1, 4)}"
    )
    return Step(element, to, size, expected, np.array_equal)


def interp(_, form, size):
    def expected(frames):
        outputs = []
        for frame, following in zip(frames, [*frames[1:], frames[-1]], strict=True):
            outputs += [frame, [(a + b) / 2 for a, b in zip(frame, following, strict=True)]]
        return outputs

    element = "cudainterp mode=blend scene-threshold=1 rate=0.5"
    return Step(element, form, size, expected, within(0.5, form))


def padded_source(gst, dice, form, frames):
    """Noise lies between the rows and before the planes."""
    height, width = frames[0][0].shape[:2]
    shapes = form.shapes(width, height)
    row_bytes = [columns * channels * form.dtype.itemsize for _, columns, channels in shapes]
    strides = [length + dice.choice([0, 1, 6, 64]) for length in row_bytes]
    offsets, end = [], 0
    for (rows, _, _), stride in zip(shapes, strides, strict=True):
        offsets.append(end + dice.choice([0, 3, 128]))
        end = offsets[-1] + (rows + 1) * stride
    end = max(end, len(form.pack(frames[0])))

    raw = np.frombuffer(dice.randbytes(end * len(frames)), np.uint8).reshape(-1, end).copy()
    for stored, frame in zip(raw, frames, strict=True):
        for samples, offset, stride in zip(frame, offsets, strides, strict=True):
            values = samples.reshape(len(samples), -1).astype(form.dtype, "C") << form.shift
            rows = stored[offset : offset + len(values) * stride].reshape(-1, stride)
            rows[:, : values[0].nbytes] = values.view(np.uint8)
    raw.tofile(gst.folder / "padded")
    return (
        f"filesrc location=padded ! rawvideoparse format={form.name.lower().replace('_', '-')}"
        f" width={width} height={height} framerate=25/1 frame-size={end}"
        f" plane-strides=<{','.join(map(str, strides))}>"
        f" plane-offsets=<{','.join(map(str, offsets))}>"
        f" ! capssetter caps=video/x-raw{SITE}"
    )


@pytest.mark.parametrize("case", range(60))
def test_a_random_chain_equals_its_definitions(gst, case):
    dice = random.Random(f"{os.environ.get('CUDAFILTERS_SEED')} {case}")
    planar = [form for form in FORMATS.values() if not isinstance(form, Packed)]
    form, size = dice.choice(planar), any_size(dice)
    frames = [form.noise(*size, seed) for seed in range(2)]
    chain = padded_source(gst, dice, form, frames)

    makers = [gauss, convolve, resize, dct, compare, integral, label, interp]
    for make in dice.choices(makers, [3, 3, 3, 3, 1, 2, 1, 2], k=dice.randint(2, 5)):
        step = make(dice, form, size)
        outputs = gst.filter_all(step.element, form, frames, step.size, SITE, step.form)
        for actual, expected in zip(outputs, step.expected(frames), strict=True):
            for planes in zip(actual, expected, strict=True):
                assert step.agrees(*planes), f"{step.element} on {form.name} {size}"
        form, size, frames = step.form, step.size, outputs
        chain += (
            f"{dice.choice(['', ' ! queue'])} ! {step.element}"
            f" ! video/x-raw,format={form.name},width={size[0]},height={size[1]}"
        )

    for actual, expected in zip(gst.frames_of(chain, form, size), frames, strict=True):
        assert all(map(np.array_equal, actual, expected)), chain
