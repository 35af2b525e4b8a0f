"""Video files with sound, which FFmpeg writes and reads for the tests of the recipes."""

import json
import subprocess

import numpy as np
from scipy import ndimage

WIDTH, HEIGHT, RATE = 256, 144, 24
SAMPLE_RATE, PITCH = 48000, 440
BLACK, WHITE = 16, 235


def ffmpeg(*arguments, source=None):
    words = [word for one in arguments for word in (one.split() if isinstance(one, str) else [one])]
    return subprocess.check_output(["ffmpeg", "-v", "error", "-y", *words], input=source or b"")


def pan(times, size=(WIDTH, HEIGHT)):
    """The true luma of a pattern that moves 3 pixels a frame, at any times and any size."""
    random = np.random.default_rng(0)
    y, x = (np.indices(size[::-1]) + 0.5) * HEIGHT / size[1]
    waves = [(*random.normal(0, 0.15, 2), random.uniform(0, 7)) for _ in range(12)]
    return np.array(
        [
            125 + 10 * sum(np.sin(u * (x - 3 * time) + v * y + phase) for u, v, phase in waves)
            for time in times
        ]
    )


def write_video(path, luma, options="", tracks=1, delay=0, form="yuv420p", tags=""):
    """Grey pictures without loss, which start `delay` seconds after the tones of the tracks."""
    count, height, width = luma.shape
    kind, middle = (np.uint8, 128) if form == "yuv420p" else (np.uint16, 512)
    chroma = np.full((count, height * width // 2), middle)
    raw = np.hstack([luma.reshape(count, -1), chroma]).round().astype(kind).tobytes()
    tone = f"sine=r={SAMPLE_RATE}:d={delay + count / RATE}"
    ffmpeg(
        f"-itsoffset {delay} -f rawvideo -pix_fmt {form} -s {width}x{height} -framerate {RATE}",
        f"{tags} -i -",
        *[f"-f lavfi -i {tone}:f={PITCH * (track + 1)}" for track in range(tracks)],
        *[f"-map {index}" for index in range(tracks + 1)],
        f"-fps_mode passthrough -c:v libvpx-vp9 -lossless 1 -deadline realtime {options}",
        path,
        source=raw,
    )


def probe(path):
    options = "-v error -of json -show_streams -show_format"
    return json.loads(subprocess.check_output(["ffprobe", *options.split(), path]))


def streams_of(path, kind):
    return [stream for stream in probe(path)["streams"] if stream["codec_type"] == kind]


def duration_of(path):
    return float(probe(path)["format"]["duration"])


def luma_of(path):
    (video,) = streams_of(path, "video")
    raw = ffmpeg("-i", path, "-fps_mode passthrough -vf extractplanes=y -f rawvideo -")
    return np.frombuffer(raw, np.uint8).reshape(-1, video["height"], video["width"]).astype(float)


def packets_of(path):
    """The coded sound of each track."""
    tracks = range(len(streams_of(path, "audio")))
    return [ffmpeg("-i", path, f"-map 0:a:{track} -c copy -f data -") for track in tracks]


def tone_of(path):
    """The seconds and the pitch of the first sound track."""
    raw = ffmpeg("-i", path, f"-map 0:a:0 -ac 1 -ar {SAMPLE_RATE} -f s16le -")
    samples = np.frombuffer(raw, np.int16)
    seconds = len(samples) / SAMPLE_RATE
    return seconds, np.abs(np.fft.rfft(samples)).argmax() / seconds


def psnr(picture, truth):
    return 10 * np.log10(255**2 / np.mean((picture - truth) ** 2))


def detail_in(luma):
    return np.abs(luma - ndimage.gaussian_filter(luma, (0, 3, 3))).mean()
