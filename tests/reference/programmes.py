"""Scenes of television and film whose picture is known at any time, counted in input frames."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

WIDTH, HEIGHT = 640, 360
BACKDROP = (1000, 620)
PAN = 15
DRAWN_AT = 4

# The strokes of made-up letters, on a grid of 3 by 5, so that no font has to be installed.
LETTERS = [
    "00 04",
    "00 04 24",
    "01 21 24 04 01",
    "04 01 21 24",
    "00 04,02 22 24",
    "21 01 02 23 24 04",
    "01 14 21",
    "10 14 24,01 21",
    "03 22 21 01 04 24",
    "01 04,02 11 21",
]


@dataclass
class Scene:
    """`at(time)` is the luma, and `area` says which pixels are judged."""

    at: Callable
    area: np.ndarray

    def frames(self, times):
        return np.array([np.clip(np.rint(self.at(time)), 0, 255) for time in times], int)

    def converted(self, convert, inputs=5):
        """The judged pixels of the new frames and of the true ones. `convert` makes five frames of
        every two, as from 24 to 60 a second, and gets one more than is judged."""
        new = [i for i in range(5 * (inputs - 2) // 2 + 1) if i % 5]
        made = np.asarray(convert(self.frames(range(inputs))))[new]
        return made[:, self.area], self.frames(0.4 * np.array(new))[:, self.area]


@dataclass
class Graphic:
    level: np.ndarray
    opacity: np.ndarray

    def over(self, picture, opacity=1.0):
        return picture + (self.level - picture) * self.opacity * opacity

    def surroundings(self):
        rows, columns = np.nonzero(self.opacity > 0)
        area = np.zeros(self.opacity.shape, bool)
        area[rows.min() : rows.max() + 1, columns.min() - PAN : columns.max() + PAN] = True
        return area


def drawn(paint, zoom=1):
    """`paint(draw, scale)` draws with (level, opacity), and the result has smooth edges."""
    size = (WIDTH * zoom, HEIGHT * zoom)
    canvas = Image.new("LA", (WIDTH * DRAWN_AT, HEIGHT * DRAWN_AT))
    paint(ImageDraw.Draw(canvas), DRAWN_AT)
    layers = np.asarray(canvas.resize(size, Image.Resampling.BOX), float)
    return Graphic(layers[..., 0], layers[..., 1] / 255)


def write(draw, scale, left, top, count, seed, inks):
    for width, level in inks:
        x = left
        for choice in np.random.default_rng(seed).integers(len(LETTERS) + 2, size=count):
            for stroke in LETTERS[choice].split(",") if choice < len(LETTERS) else []:
                points = [
                    (scale * (x + 3.6 * int(column)), scale * (top + 4.1 * int(row)))
                    for column, row in stroke.split()
                ]
                # Going there and back rounds the ends.
                draw.line(points + points[-2::-1] + points[1:2], (level, 255), width, "curve")
            x += 13.3 if choice > 0 else 6.1


def logo(zoom=1):
    def paint(draw, scale):
        draw.ellipse([scale * v for v in (480.3, 30.4, 524.3, 74.4)], (225, 255))
        draw.ellipse([scale * v for v in (494, 44, 511, 61)], (60, 255))
        write(draw, scale, 534, 44, 5, 3, [(4 * scale, 235)])

    return drawn(paint, zoom)


def subtitle(seed, zoom=1):
    def paint(draw, scale):
        inks = [(6 * scale, 16), (9 * scale // 4, 235)]
        write(draw, scale, 110, 282, 32, seed, inks)
        write(draw, scale, 160, 312, 24, seed + 100, inks)

    return drawn(paint, zoom)


def backdrop_of(picture, zoom=1):
    size = tuple(zoom * side for side in BACKDROP)
    image = Image.fromarray(np.asarray(picture).astype(np.uint8)).convert("L")
    return np.asarray(image.resize(size, Image.Resampling.LANCZOS), float)


def window(backdrop, x, y):
    """Of a backdrop of `BACKDROP` pixels, or a multiple, with `x` and `y` in the former."""
    zoom = backdrop.shape[1] // BACKDROP[0]
    left, top = round((40 + x) * zoom, 6), round((40 + y) * zoom, 6)
    if left % 1 or top % 1:
        backdrop = ndimage.shift(backdrop, (-(top % 1), -(left % 1)), order=5, mode="nearest")
    return backdrop[int(top) :, int(left) :][: HEIGHT * zoom, : WIDTH * zoom].copy()


def over_pan(backdrop, graphic, opacity=1.0, around=False):
    """The graphic's own pixels are judged, or else all that lie `around` it too."""
    area = graphic.surroundings() if around else graphic.opacity == 1
    return Scene(lambda t: graphic.over(window(backdrop, PAN * t, 0), opacity), area)


def changing_subtitle(backdrop, speed):
    """The second text shows from time 2."""
    texts = subtitle(1), subtitle(2)
    area = (texts[0].opacity > 0) | (texts[1].opacity > 0)
    return Scene(lambda t: texts[t >= 2].over(window(backdrop, speed * t, 0)), area)


def inset_cut(backdrop, before, after):
    """A picture in the picture cuts from one pan to another at time 2."""
    area = np.zeros((HEIGHT, WIDTH), bool)
    area[30:138, 400:592] = True

    def at(t):
        picture = window(backdrop, 5 * t, 0)
        picture[area] = window(after if t >= 2 else before, PAN * t, 0)[:324:3, :576:3].ravel()
        return picture

    return Scene(at, area)


def letterboxed_tilt(backdrop, bar=44):
    bars = np.ones(window(backdrop, 0, 0).shape, bool)
    bars[bar:-bar] = False
    return Scene(lambda t: np.where(bars, 16, window(backdrop, 0, PAN * t)), bars)


def ball(backdrop, speed):
    y, x = np.mgrid[:HEIGHT, :WIDTH] - np.array([171, 100])[:, None, None]

    def at(t):
        distance = np.hypot(x - speed * t, y)
        shaded = 240 - 0.1 * ((x - speed * t + 4) ** 2 + (y + 4) ** 2)
        return Graphic(shaded, np.clip(12.5 - distance, 0, 1)).over(window(backdrop, 0, 0))

    return Scene(at, np.abs(y) <= 17)


def railings(backdrop):
    def at(t):
        bars = (np.arange(WIDTH) + round(10 * t)) % 24 < 3
        return np.where(bars, 20, window(backdrop, 2 * t, 0))

    return Scene(at, np.ones((HEIGHT, WIDTH), bool))
