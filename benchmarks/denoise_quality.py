#!/usr/bin/env python3
"""Scores cudadenoise on real clips with added noise, beside cudadct and FFmpeg's filters."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

sys.path.append(str(Path(__file__).parent.parent / "tests" / "reference"))
from formats import psnr
from noisy_video import mean_psnr, with_noise

Array = NDArray[Any]

CLIPS = ["bikes_cut", "street_pan"]
WIDTH, HEIGHT, FRAMES = 640, 272, 22
JUDGED = np.s_[8:14]
RAW = f"-f rawvideo -s {WIDTH}x{HEIGHT} -pix_fmt"
FORMATS = {"rgb24": (HEIGHT, WIDTH, 3), "yuv420p": (HEIGHT * 3 // 2, WIDTH)}


def piped(command: str, video: Array | None = None) -> bytes:
    given = None if video is None else video.astype(np.uint8).tobytes()
    return subprocess.run(command.split(), input=given, stdout=subprocess.PIPE, check=True).stdout


def unpacked(raw: bytes, shape: tuple[int, ...]) -> Array:
    return np.frombuffer(raw, np.uint8).reshape(-1, *shape).astype(int)


def format_of(video: Array) -> str:
    return next(name for name, shape in FORMATS.items() if shape == video.shape[1:])


def clip(name: str, form: str, options: str = "") -> Array:
    path = Path(os.environ["CUDAFILTERS_TEST_DATA"]) / f"clips/{name}.webm"
    command = f"ffmpeg -v error -i {path} -frames:v {FRAMES} {options} {RAW} {form} -"
    return unpacked(piped(command), FORMATS[form])


def ours(element: str, video: Array) -> Array:
    form = "rgb" if format_of(video) == "rgb24" else "i420"
    command = (
        f"gst-launch-1.0 -q fdsrc ! rawvideoparse format={form} width={WIDTH} height={HEIGHT}"
        f" ! {element} backend=cpu ! fdsink sync=false"
    )
    return unpacked(piped(command, video), video.shape[1:])


def ffmpeg(options: str, video: Array) -> Array:
    raw = f"{RAW} {format_of(video)}"
    command = f"ffmpeg -v error -filter_threads 1 {raw} -i - {options} {raw} -"
    return unpacked(piped(command, video), video.shape[1:])


def coded(video: Array, crf: int) -> tuple[int, Array]:
    """The bytes as H.264, and what they decode to."""
    with tempfile.NamedTemporaryFile(suffix=".h264") as file:
        raw = f"{RAW} {format_of(video)}"
        piped(f"ffmpeg -v error -y {raw} -i - -c:v libx264 -crf {crf} {file.name}", video)
        decoded = piped(f"ffmpeg -v error -i {file.name} {raw} -")
        return Path(file.name).stat().st_size, unpacked(decoded, video.shape[1:])


def score(video: Array, clean: Array) -> float:
    return float(mean_psnr(video[JUDGED], clean[JUDGED]))


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_head(*cells: str) -> None:
    print(f"\n| {' | '.join(cells)} |\n|---|{'--:|' * (len(cells) - 1)}")


def both(values: list[float], digits: int = 2) -> str:
    return " / ".join(f"{value:.{digits}f}" for value in values)


def print_gains() -> None:
    settings = [
        "preset=fast",
        "preset=balanced",
        "preset=best",
        "preset=best radius=4",
        "live=true",
    ]
    print_head("Noise", "`cudadct`, dB", *(f"`{words}`" for words in settings))
    clips = [clip(name, "rgb24") for name in CLIPS]
    for sigma in (5, 10, 20, 40):
        scores = np.array(
            [
                [score(ours(element, with_noise(clean, sigma)), clean) for clean in clips]
                for element in [
                    f"cudadct mode=denoise sigma={sigma} shifts=64",
                    *(f"cudadenoise {words}" for words in settings),
                ]
            ]
        )
        print_row(sigma, both(scores[0]), *map(both, scores[1:] - scores[0]))


def print_cost_of_measuring() -> None:
    print_head("Noise", "Automatic `sigma` against the best fixed one, dB")
    clips = [clip(name, "yuv420p") for name in CLIPS]
    cases = {f"White, {s}": (s, [with_noise(c, s) for c in clips]) for s in (3, 10, 40)}
    for sigma, crf in [(5, 20), (10, 20), (10, 26)]:
        videos = [coded(with_noise(clean, sigma), crf)[1] for clean in clips]
        cases[f"{sigma}, after H.264 at CRF {crf}"] = sigma, videos
    cases["From 2 at black to 23 at white"] = 12, [with_noise(c, 2 + c / 12) for c in clips]
    for name, (sigma, videos) in cases.items():
        differences = [
            score(ours("cudadenoise", noisy), clean)
            - max(
                score(ours(f"cudadenoise sigma={sigma * factor}", noisy), clean)
                for factor in (0.9, 1, 1.1, 1.2, 1.35, 1.5)
            )
            for noisy, clean in zip(videos, clips, strict=True)
        ]
        print_row(name, both(differences))


def block_errors(video: Array, clean: Array) -> Array:
    """Of each whole 32x32 block of I420, with its chroma."""
    squares = (video - clean) ** 2.0
    chroma = squares[:, HEIGHT:].reshape(-1, 2, HEIGHT // 2, WIDTH // 2).sum(axis=1)
    rows, columns = HEIGHT // 32, WIDTH // 32
    luma_sums, chroma_sums = (
        plane[:, : rows * side].reshape(-1, rows, side, columns, side).sum(axis=(2, 4))
        for plane, side in [(squares, 32), (chroma, 16)]
    )
    return np.asarray(luma_sums + chroma_sums)


def print_ghosts() -> None:
    """The greatest loss of any block against radius=0, and how many lose over 0.3 dB."""
    settings = ["preset=fast", "preset=balanced", "preset=best", "live=true"]
    print_head("Noise in I420", *(f"`{words}`" for words in settings))
    clips = [clip(name, "yuv420p") for name in CLIPS]
    for sigma in (5, 10, 20):
        cells = []
        for words in settings:
            alone, together = (
                np.array(
                    [
                        block_errors(
                            ours(f"cudadenoise {words} radius={radius}", with_noise(clean, sigma)),
                            clean,
                        )
                        for clean in clips
                    ]
                )
                for radius in (0, 2)
            )
            losses = 10 * np.log10(together / alone)
            cells.append(f"{losses.max():.2f} dB; {np.sum(losses > 0.3)}")
        print_row(sigma, *cells)


def print_flicker() -> None:
    """Of the pixels that change by under a level in all frames, in a clip from a fixed camera."""
    clean = clip("dog_720p", "rgb24", f"-vf crop={WIDTH}:{HEIGHT}:0:448")
    still = np.ptp(clean[JUDGED], axis=0).max(axis=-1) <= 1
    noisy = with_noise(clean, 20)
    print_head("Noise of 20", "Flicker, levels")
    for element in [
        "identity",
        "cudadct mode=denoise sigma=20 shifts=64",
        "cudadenoise preset=fast",
        "cudadenoise",
        "cudadenoise radius=4",
    ]:
        made = noisy if element == "identity" else ours(element, noisy)
        steps = np.diff((made - clean)[JUDGED], axis=0)[:, still]
        print_row(f"`{element}`", f"{np.sqrt(np.mean(steps**2.0)):.2f}")


def print_bitrates() -> None:
    """The noisy video at its best, and the highest CRF at which the denoised one is as good."""
    print_head("Clip", "Noisy: dB", "CRF", "kB", "Denoised: CRF", "kB", "Saved")
    for name in CLIPS:
        clean = clip(name, "yuv420p")
        noisy = with_noise(clean, 5)
        before, after = (
            [
                (psnr(decoded, clean), crf, size)
                for crf in range(16, 37)
                for size, decoded in [coded(video, crf)]
            ]
            for video in (noisy, ours("cudadenoise", noisy))
        )
        quality, crf, size = max(before)
        _, our_crf, our_size = [point for point in after if point[0] >= quality][-1]
        print_row(
            name,
            f"{quality:.1f}",
            crf,
            size // 1000,
            our_crf,
            our_size // 1000,
            f"{1 - our_size / size:.0%}",
        )


def print_peers() -> None:
    """Each peer at its best strength for each clip. Times are of whole commands, on one core."""
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    clips = [clip(name, "yuv420p") for name in CLIPS]
    videos = [with_noise(clean, 10) for clean in clips]
    filters = {
        "cudadenoise preset=fast": (ours, ["cudadenoise preset=fast"]),
        "cudadenoise": (ours, ["cudadenoise"]),
        "nlmeans": (ffmpeg, [f"-vf nlmeans={s}" for s in (4, 5, 6, 7, 8, 9, 10, 12)]),
        "hqdn3d": (
            ffmpeg,
            [
                f"-vf hqdn3d={space}:{chroma * space}:{past}:{chroma * past}"
                for space in (5, 10, 15, 20, 30)
                for past in (5, 10, 20, 30, 45)
                for chroma in (1, 2)
            ],
        ),
    }
    print_head("Noise of 10 in I420", "dB", "For each frame, ms")
    for name, (run, choices) in filters.items():
        best = [
            max((score(run(choice, noisy), clean), choice) for choice in choices)
            for noisy, clean in zip(videos, clips, strict=True)
        ]
        times = []
        for _ in range(6):
            start = time.perf_counter()
            run(best[0][1], videos[0])
            times.append(1000 * (time.perf_counter() - start) / FRAMES)
        print_row(
            f"`{name}`", both([value for value, _ in best]), f"{statistics.median(times[1:]):.0f}"
        )


if __name__ == "__main__":
    print_gains()
    print_cost_of_measuring()
    print_ghosts()
    print_flicker()
    print_bitrates()
    print_peers()
