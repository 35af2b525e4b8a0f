"""What a fixed camera sees, composed from other pictures so that the truth is known."""

from dataclasses import dataclass

import numpy as np
from formats import FORMATS
from PIL import Image
from scipy import ndimage

WIDTH, HEIGHT = 768, 432
BODY = (130, 64)


def still_of(gst, data, name):
    """As RGB of the scene's size. `name` is a picture, or a clip whose first frame is taken."""
    path = data / name
    if path.suffix == ".webm":
        source = f"filesrc location={gst.link(path)} ! decodebin ! identity eos-after=2"
        scaled = f"{source} ! videoconvertscale add-borders=false"
        return gst.frames_of(scaled, FORMATS["RGB"], (WIDTH, HEIGHT))[0][0].astype(np.float32)
    return np.asarray(Image.open(path).convert("RGB").resize((WIDTH, HEIGHT)), np.float32)


def silhouette():
    y, x = np.meshgrid(*(np.linspace(-1.1, 1.1, side) for side in BODY), indexing="ij")
    body = x**4 + ((y - 0.15) / 0.85) ** 4 < 1
    head = (x / 0.5) ** 2 + ((y + 0.78) / 0.22) ** 2 < 1
    return ndimage.gaussian_filter((body | head).astype(np.float32), 0.8)[..., None]


def dressed(cloth, random):
    """A patch of `cloth` in one colour above the waist and another below."""
    top, left = random.integers([HEIGHT - BODY[0], WIDTH - BODY[1]])
    weave = cloth[top : top + BODY[0], left : left + BODY[1]]
    colours = np.repeat(random.uniform(10, 230, (2, 1, 3)), BODY[0] // 2, axis=0)
    return (0.75 * colours + 0.25 * weave).astype(np.float32)


@dataclass
class Person:
    look: np.ndarray
    x: int
    times: list
    heights: list
    """Where the middle is at those times. In between it moves evenly."""

    def top_at(self, time):
        return round(np.interp(time, self.times, self.heights)) - BODY[0] // 2


def visitors(cloth, seed, stay):
    """Six who come, stand for `stay` seconds short of the middle, and go on. Three go each way."""
    random = np.random.default_rng(seed)
    people = []
    for lane, start in enumerate(random.permutation(6) * 0.9 + 1):
        heights = np.array([-80, 130, 130, HEIGHT + 80])
        times = start + np.cumsum([0, 2, stay, 3.5])
        path = heights if lane % 2 else HEIGHT - heights
        people.append(Person(dressed(cloth, random), 25 + 124 * lane, times, path))
    return people


def paste(picture, top, left, cover, colours):
    rows = slice(max(-top, 0), max(HEIGHT - top, 0))
    part = picture[max(top, 0) :, left:][: len(cover[rows]), : cover.shape[1]]
    part += cover[rows] * (colours[rows] - part)


def film(room, people, seconds, rate, light=lambda _: 1, noise=3):
    """Frames of RGB. `light` gives the gain at a time, for the frame or for each pixel."""
    random = np.random.default_rng(0)
    grain = noise * random.standard_normal((2 * HEIGHT, WIDTH + 64, 3), np.float32)
    cover = silhouette()
    shadow = 0.3 * ndimage.gaussian_filter(np.pad(cover, [(12, 12), (12, 12), (0, 0)]), (5, 5, 0))
    for time in np.arange(seconds * rate) / rate:
        picture = room.copy()
        for person in people:
            top = person.top_at(time)
            paste(picture, top - 6, person.x + 14, shadow, np.zeros_like(shadow))
            paste(picture, top, person.x, cover, person.look)
        top, left = random.integers([HEIGHT, 64])
        picture *= light(time)
        picture += grain[top : top + HEIGHT, left : left + WIDTH]
        yield picture.clip(0, 255).round().astype(np.uint8)


def encode(gst, frames, rate):
    """Returns the start of a pipeline that plays them after a lossy codec."""
    raw = gst.folder / "scene.rgb"
    with raw.open("wb") as file:
        file.writelines(frame.tobytes() for frame in frames)
    gst.run(
        f"filesrc location=scene.rgb ! rawvideoparse format=rgb width={WIDTH} height={HEIGHT}"
        f" framerate={rate}/1 ! videoconvert ! video/x-raw,format=I420"
        " ! vp8enc deadline=1 cpu-used=16 min-quantizer=12 max-quantizer=24 keyframe-max-dist=50"
        " ! webmmux ! filesink location=scene.webm"
    )
    raw.unlink()
    return "filesrc location=scene.webm ! decodebin"
