#!/usr/bin/env python3
"""Times CV-CUDA on the work of the table of kernels, at its best batch size. Needs PyTorch too."""

import os
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cvcuda
import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

Array = NDArray[Any]
Call = Callable[..., Any]
Box = tuple[int, int, int, int]

WIDTH, HEIGHT = 3840, 2160
BATCHES = (1, 8, 16)

# Four times the size of a Hopper GPU's cache.
RING_BYTES = 240_000_000

# The peer's definitions differ from ours in details, so its pictures are checked on the whole.
MOST_MEAN_DIFFERENCE = 3

# The corner of a picture that a filter is checked in, and the margin that its windows need.
CHECKED, MARGIN = 128, 32


@dataclass
class Work:
    name: str
    source: Array
    call: Call  # Of the target, the source and the stream
    expected: Array  # The target, or its top left corner
    shape: tuple[int, ...] | None = None


def on_gpu(values: Array, batch: int, layout: str = "NHWC") -> cvcuda.Tensor:
    return cvcuda.as_tensor(
        torch.from_numpy(values).cuda()[None].repeat_interleave(batch, 0), layout
    )


def waves(width: int, height: int, channels: int) -> Array:
    y, x, channel = np.ogrid[:height, :width, :channels]
    return np.asarray(128 + 90 * np.sin(x / (19 + channel)) * np.cos(y / 23), np.uint8)


def filters() -> Iterator[Work]:
    def windowed(
        name: str, picture: Array, function: Call, reference: Call, *settings: object
    ) -> Work:
        corner = picture[: CHECKED + MARGIN, : CHECKED + MARGIN].astype(float)
        return Work(
            name,
            picture,
            lambda *frames, stream: function(
                *frames, *settings, cvcuda.Border.REPLICATE, stream=stream
            ),
            reference(corner, mode="nearest", axes=(0, 1))[:CHECKED, :CHECKED],
        )

    rgba = waves(WIDTH, HEIGHT, 4)
    for sigma in (0.5, 2, 4):
        side = 2 * round(3 * sigma) + 1
        blur = partial(ndimage.gaussian_filter, sigma=sigma)
        yield windowed(
            f"Gaussian, 4K RGBA, sigma {sigma}",
            rgba,
            cvcuda.gaussian_into,
            blur,
            (side, side),
            (sigma, sigma),
        )
    for name, picture, side in [
        ("Convolution, 4K RGBA, 5 + 5 taps", rgba, 5),
        ("Integral, 4K GRAY8, 15×15 mean", waves(WIDTH, HEIGHT, 1), 15),
    ]:
        mean = partial(ndimage.uniform_filter, size=side)
        yield windowed(name, picture, cvcuda.averageblur_into, mean, (side, side), (-1, -1))


def dilations() -> Iterator[Work]:
    def dilation(radius: int) -> Work:
        side = 2 * radius + 1
        picture = waves(WIDTH, HEIGHT, 1)
        corner = picture[: CHECKED + MARGIN, : CHECKED + MARGIN]
        return Work(
            f"Morphology, 4K GRAY8, dilate, square of radius {radius}",
            picture,
            lambda *frames, stream: cvcuda.morphology_into(
                *frames, cvcuda.MorphologyType.DILATE, (side, side), (-1, -1), stream=stream
            ),
            ndimage.maximum_filter(corner, side, axes=(0, 1))[:CHECKED, :CHECKED],
        )

    return map(dilation, (1, 7, 25))


def resizes() -> Iterator[Work]:
    def resize(
        name: str, ratio: float, method: Image.Resampling, function: Call, *settings: object
    ) -> Work:
        size = (WIDTH, HEIGHT) if ratio < 1 else (WIDTH // 2, HEIGHT // 2)
        picture = waves(*size, 4)
        to = (round(size[0] * ratio), round(size[1] * ratio))
        return Work(
            f"Resize, RGBA, {name}",
            picture,
            lambda *frames, stream: function(*frames, *settings, stream=stream),
            np.dstack(
                [np.asarray(Image.fromarray(picture[..., i]).resize(to, method)) for i in range(4)]
            ),
            (to[1], to[0], 4),
        )

    methods, kinds = Image.Resampling, cvcuda.Interp
    antialiased = cvcuda.pillowresize_into, cvcuda.Format.RGBA8
    yield resize("4K to 1080p, bicubic", 0.5, methods.BICUBIC, *antialiased, kinds.CUBIC)
    yield resize("4K to 1080p, Lanczos", 0.5, methods.LANCZOS, *antialiased, kinds.LANCZOS)
    yield resize("4K to 1080p, area", 0.5, methods.BOX, cvcuda.resize_into, kinds.AREA)
    yield resize("1080p to 4K, bicubic", 2, methods.BICUBIC, cvcuda.resize_into, kinds.CUBIC)


def conversions() -> Iterator[Work]:
    """Its two calls have other matrices and ranges, so they are checked on grey."""
    rgb = waves(WIDTH, HEIGHT, 1).repeat(3, 2)
    codes = cvcuda.ColorConversion
    advanced = partial(cvcuda.advcvtcolor_into, spec=cvcuda.ColorSpec.BT709)
    for name, call, luma in [
        ("cvtcolor", cvcuda.cvtcolor_into, 16 + rgb[..., :1] / 255 * 219),
        ("advcvtcolor", advanced, rgb[..., :1]),
    ]:
        nv12 = np.vstack([luma, np.full((HEIGHT // 2, WIDTH, 1), 128)]).astype(np.uint8)
        for way, source, target, code in [
            ("NV12 to 4K RGB", nv12, rgb, codes.YUV2RGB_NV12),
            ("RGB to 4K NV12", rgb, nv12, codes.RGB2YUV_NV12),
        ]:
            yield Work(
                f"Conversion, 4K {way}, `{name}`",
                source,
                partial(call, code=code),
                target,
                target.shape,
            )


def thresholds(batch: int) -> Iterator[Work]:
    smooth = waves(WIDTH, HEIGHT, 1)
    picture = (smooth // 2 + 128 * (smooth >= 128)).astype(np.uint8)
    below, white = (on_gpu(np.array(float(level)), batch, "N") for level in (127, 255))
    for name, kind in [
        ("a threshold", cvcuda.ThresholdType.BINARY),
        ("Otsu's threshold", cvcuda.ThresholdType.BINARY | cvcuda.ThresholdType.OTSU),
    ]:
        call = partial(cvcuda.threshold_into, thresh=below, maxval=white, type=kind)
        yield Work(f"Compare, 4K GRAY8, with {name}", picture, call, 255 * (picture >= 128))


def microseconds(call: Callable[[int], None], stream: cvcuda.Stream, frames_per_call: int) -> float:
    calls = max(40 // frames_per_call, 4)
    clock = torch.cuda.ExternalStream(stream.handle)
    torch.cuda.synchronize()

    def one_round() -> float:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record(clock)
        for index in range(calls):
            call(index)
        end.record(clock)
        end.synchronize()
        return float(1000 * start.elapsed_time(end) / calls / frames_per_call)

    return statistics.median([one_round() for _ in range(6)][1:])


def ring_of(values: Array, batch: int) -> list[cvcuda.Tensor]:
    return [on_gpu(values, batch) for _ in range(RING_BYTES // (values.nbytes * batch) + 1)]


def on_host(tensor: cvcuda.Tensor) -> Array:
    return np.asarray(torch.as_tensor(tensor.cuda())[0].cpu())


def check(name: str, result: Array, expected: Array) -> None:
    if (difference := np.abs(result - expected.astype(float)).mean()) > MOST_MEAN_DIFFERENCE:
        raise RuntimeError(f"{name}: the result is off by {difference:.1f} on average.")


def time_work(work: Work, batch: int) -> float:
    stream = cvcuda.Stream()
    sources = ring_of(work.source, batch)
    targets = ring_of(np.zeros(work.shape or work.source.shape, np.uint8), batch)
    time = microseconds(
        lambda i: work.call(targets[i % len(targets)], sources[i % len(sources)], stream=stream),
        stream,
        batch,
    )
    rows, columns = work.expected.shape[:2]
    check(work.name, on_host(targets[0])[:rows, :columns], work.expected)
    return time


def time_labels(board: Array, batch: int) -> float:
    """It joins equal levels, with connectivity 4."""
    stream = cvcuda.Stream()
    sources = ring_of(255 * board[..., None].astype(np.uint8), batch)
    regions = ndimage.label(board)[1] + ndimage.label(~board)[1]
    numbering = {"assign_labels": cvcuda.LABEL.SEQUENTIAL, "stream": stream}
    results = cvcuda.label(sources[0], count=True, stats=True, max_labels=regions, **numbering)
    time = microseconds(
        lambda i: cvcuda.label_into(*results, sources[i % len(sources)], **numbering), stream, batch
    )
    if (count := on_host(results[1]).item()) != regions:
        raise RuntimeError(f"It finds {count} regions, and SciPy {regions}.")
    return time


def time_tensor(boxes: list[Box] | None, size: tuple[int, int], batch: int) -> float:
    """It is spared a letterbox's borders, and the antialiasing and the listing of boxes."""
    stream = cvcuda.Stream()
    grey = waves(WIDTH // 2, HEIGHT // 2, 1)
    nv12 = np.vstack([16 + grey / 255 * 219, np.full((HEIGHT // 4, WIDTH // 2, 1), 128)])
    sources = ring_of(nv12.astype(np.uint8), batch)
    colours = torch.zeros((batch, *grey.shape[:2], 3), dtype=torch.uint8, device="cuda")
    rgb = cvcuda.as_tensor(colours, "NHWC")
    item = np.zeros((3, size[1], size[0]), np.float32)
    items = batch * len(boxes or [None])
    targets = [on_gpu(item, items, "NCHW") for _ in range(RING_BYTES // (item.nbytes * items) + 1)]
    if boxes:
        views = [
            frame[top:bottom, left:right] for frame in colours for left, top, right, bottom in boxes
        ]
        crops = cvcuda.as_images(views, cvcuda.Format.RGB8)
    else:
        crops = on_gpu(np.zeros((size[1], size[0], 3), np.uint8), batch)

    def call(index: int) -> None:
        source, target = sources[index % len(sources)], targets[index % len(targets)]
        cvcuda.cvtcolor_into(rgb, source, cvcuda.ColorConversion.YUV2RGB_NV12, stream=stream)
        if not boxes:
            cvcuda.pillowresize_into(
                crops, rgb, cvcuda.Format.RGB8, cvcuda.Interp.CUBIC, stream=stream
            )
        cvcuda.resize_crop_convert_reformat_into(
            target, crops, size, cvcuda.Interp.LINEAR, (0, 0), scale=1 / 255, stream=stream
        )

    time = microseconds(call, stream, batch)
    expected = Image.fromarray(grey[..., 0]).resize(size, box=boxes[0] if boxes else None)
    check("The tensor", 255 * on_host(targets[0]), np.asarray(expected))
    return time


def report(name: str, times: list[float]) -> None:
    print(
        f"| {name} | {times[0]:.1f} | {min(times):.1f} | {BATCHES[np.argmin(times)]} |", flush=True
    )


if __name__ == "__main__":
    print(f"{torch.cuda.get_device_name()}, CV-CUDA {cvcuda.__version__}\n")
    print("| Kernel | One frame, µs | At best, µs | Its batch size |\n|---|--:|--:|--:|")
    for work in [*filters(), *dilations(), *resizes(), *conversions()]:
        report(work.name, [time_work(work, batch) for batch in BATCHES])
    for works in zip(*map(thresholds, BATCHES), strict=True):
        report(works[0].name, list(map(time_work, works, BATCHES)))
    people = [(17 * i, 53 * i % 680, 17 * i + 200, 53 * i % 680 + 400) for i in range(100)]
    for name, boxes, size in [
        ("1080p NV12 to letterboxed 640×640 floats", None, (640, 360)),
        ("100 boxes of 200×400 in NV12 to 128×256 floats", people, (128, 256)),
    ]:
        report(f"Tensor, {name}", [time_tensor(boxes, size, batch) for batch in BATCHES])
    if data := os.environ.get("CUDAFILTERS_TEST_DATA"):
        image = np.tile(
            np.asarray(Image.open(Path(data) / "nvidia/labels/PCB_1280x720.png")), (3, 3)
        )
        report(
            "Labels, 4K board, equal, 4", [time_labels(image >= 128, batch) for batch in BATCHES]
        )
    else:
        print("The labels are skipped: set CUDAFILTERS_TEST_DATA.")
