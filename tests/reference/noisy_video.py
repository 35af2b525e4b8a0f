"""Video with known noise, and measures of what a denoiser leaves of it."""

import re

import numpy as np
from formats import FORMATS, GRAY8, psnr
from launch import gst_launch


def with_noise(clean, sigma, top=255):
    noise = np.random.default_rng(0).normal(size=np.shape(clean))
    return np.rint(clean + sigma * noise).clip(0, top).astype(int)


def through(gst, element, video):
    """`video` has frames of grey or of RGB."""
    if video.ndim == 3:
        return np.array(gst.filter_all(element, GRAY8, video[:, None, ..., None]))[:, 0, ..., 0]
    return np.array(gst.filter_all(element, FORMATS["RGB"], video[:, None]))[:, 0]


def measured(gst, form, frames, settings=""):
    """The noise that cudadenoise reports for each frame and plane."""
    pipeline = (
        f"{gst.source_of(form, frames)} ! cudadenoise post-messages=true {settings} ! fakesink"
    )
    played, output = gst_launch(f"-m {gst.on_backend(pipeline)}", gst.folder)
    assert played, output
    levels = re.findall(r"sigma[-uv]*=\(double\)([\d.e-]+)", output)
    return np.array(levels, float).reshape(len(frames), -1)


def mean_psnr(video, clean):
    return np.mean([psnr(frame, truth) for frame, truth in zip(video, clean, strict=True)])


def gains_of_blocks(ours, other, clean):
    """In dB, for each whole 32x32 block of each frame."""
    count, height, width = clean.shape[:3]

    def errors(video):
        squares = ((video - clean) ** 2.0)[:, : height // 32 * 32, : width // 32 * 32]
        return squares.reshape(count, height // 32, 32, width // 32, -1).mean((2, 4))

    return 10 * np.log10(errors(other) / errors(ours))
