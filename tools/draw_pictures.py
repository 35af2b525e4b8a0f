"""Makes the pictures of the README and of the elements' pages, by running them on drawn scenes.

Usage: ./dev exec python3 tools/draw_pictures.py [FOLDER]
"""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

DOCS = Path(__file__).parents[1] / "docs"
WIDTH, HEIGHT = 320, 216
CAPTION_HEIGHT, GUTTER = 26, 6
OVERSAMPLING = 4

# Centre, radius, pixels of motion in a frame, and colour.
DISCS = [
    ((70, 70), 42, (16, 6), "#fac83c"),
    ((190, 52), 26, (-10, 14), "#6ed2fa"),
    ((268, 96), 32, (-8, -16), "#fa8caa"),
    ((150, 122), 13, (18, 0), "#96f08c"),
]

Panel = tuple[str, Image.Image]


def scene(time: float = 0) -> Image.Image:
    """Ringed discs that move over a chequered floor."""
    scale = OVERSAMPLING
    y, x = np.indices((HEIGHT * scale, WIDTH * scale)) // (24 * scale)
    floor = np.array([(30, 36, 52), (56, 66, 88)], np.uint8)[(x + y) % 2]
    image = Image.fromarray(floor)
    draw = ImageDraw.Draw(image)
    for centre, radius, speed, colour in DISCS:
        place = list((np.array(centre) + time * np.array(speed)) * scale)
        draw.circle(place, radius * scale, colour)
        for ring in range(6, radius - 3, 8):
            draw.circle(place, ring * scale, outline="#ffffff", width=scale)
    draw.text((160 * scale, 184 * scale), "GStreamer", "#f0f0f0", anchor="mm", font_size=44 * scale)
    return image.reduce(scale)


def with_noise(image: Image.Image, sigma: float, seed: int = 0) -> Image.Image:
    pixels = np.random.default_rng(seed).normal(np.asarray(image), sigma)
    return Image.fromarray(pixels.round().clip(0, 255).astype(np.uint8))


def page_in_shadow() -> Image.Image:
    page = Image.new("RGB", (WIDTH, HEIGHT), "#f4f0e4")
    words = (
        "The light fades across\nthis page, so no single\nlevel can part the ink\nfrom the paper."
    )
    ImageDraw.Draw(page).text((20, 28), words, "#585858", spacing=14, font_size=28)
    light = np.linspace(1, 0.25, WIDTH)[:, None]
    return Image.fromarray((np.asarray(page) * light).astype(np.uint8))


def coins() -> Image.Image:
    """Some of them touch, and the light fades to the right."""
    places = [(44, 46), (92, 58), (170, 40), (262, 50), (54, 132), (140, 112)]
    places += [(188, 126), (278, 122), (104, 180), (226, 180)]
    scale = OVERSAMPLING
    image = Image.new("RGB", (WIDTH * scale, HEIGHT * scale), "#404858")
    draw = ImageDraw.Draw(image)
    for x, y in places:
        draw.circle((x * scale, y * scale), 26 * scale, "#f0d890")
        draw.circle((x * scale, y * scale), 20 * scale, outline="#d0b468", width=2 * scale)
        draw.text((x * scale, y * scale), "5", "#d0b468", anchor="mm", font_size=26 * scale)
    light = np.linspace(1, 0.6, WIDTH)[:, None]
    return Image.fromarray((np.asarray(image.reduce(scale)) * light).astype(np.uint8))


def people() -> Image.Image:
    scale = OVERSAMPLING
    image = Image.new("RGB", (WIDTH * scale, HEIGHT * scale), "#a8d0e8")
    draw = ImageDraw.Draw(image)
    for left in range(0, WIDTH * scale, 16 * scale):
        draw.rectangle((left, 120 * scale, left + 9 * scale, HEIGHT * scale), "#f4f8fc")
    for x, y, size, skin, shirt in [
        (88, 84, 42, "#f0b890", "#2c6090"),
        (228, 98, 36, "#b87848", "#307858"),
    ]:
        # Left, top, right and bottom, in radii of the head from its centre.
        body, head, left_eye, right_eye, mouth = (
            ((np.array(box) * size + (x, y, x, y)) * scale).tolist()
            for box in [
                (-1.4, 1, 1.4, 5.5),
                (-0.9, -1.1, 0.9, 1.1),
                (-0.45, -0.35, -0.2, -0.05),
                (0.2, -0.35, 0.45, -0.05),
                (-0.45, 0, 0.45, 0.65),
            ]
        )
        draw.ellipse(body, shirt)
        draw.ellipse(head, skin)
        draw.ellipse(left_eye, "#202030")
        draw.ellipse(right_eye, "#202030")
        draw.arc(mouth, 20, 160, "#702030", 3 * scale)
    return image.reduce(scale)


def bytes_from(elements: str, frames: Sequence[Image.Image]) -> bytes:
    """What `elements` make of one frame a second."""
    pipeline = (
        f"fdsrc ! rawvideoparse format=rgb width={WIDTH} height={HEIGHT} framerate=1/1"
        f" ! {elements} ! fdsink sync=false"
    )
    return subprocess.check_output(
        ["gst-launch-1.0", "--quiet", *pipeline.split()],
        input=b"".join(frame.tobytes() for frame in frames),
    )


def filtered(element: str, frames: Sequence[Image.Image], rate: int = 1) -> list[Image.Image]:
    """At `rate` frames a second."""
    caps = f"video/x-raw,format=RGB,width={WIDTH},height={HEIGHT},framerate={rate}/1"
    raw = bytes_from(f"{element} backend=cpu ! videoconvert ! {caps}", frames)
    outputs = np.frombuffer(raw, np.uint8).reshape(-1, HEIGHT, WIDTH, 3)
    return [Image.fromarray(output) for output in outputs]


def panels(name: str, frames: Sequence[Image.Image], *settings: str) -> list[Panel]:
    """The last frame, and the same under each of the settings."""
    outputs = [(words, filtered(f"{name} {words}", frames)[-1]) for words in settings]
    return [("input", frames[-1]), *outputs]


def frames_between() -> list[Panel]:
    pair = [scene(0), scene(1)]
    made = [
        (mode, filtered(f"cudainterp {mode}", pair, 2)[1]) for mode in ["mode=blend", "mode=flow"]
    ]
    return [*made, ("the frame that was left out", scene(0.5))]


def noisy_video(sigma: float) -> list[Image.Image]:
    return [with_noise(scene(time / 4), sigma, time + 4) for time in range(-4, 5)]


def denoised() -> list[Panel]:
    video = noisy_video(35)
    made = [
        (element, filtered(element, video)[4])
        for element in ["cudadct mode=denoise sigma=35", "cudadenoise"]
    ]
    return [("input", video[4]), *made]


def tensors() -> list[Panel]:
    def items_of(settings: str, width: int) -> Image.Image:
        """Side by side, on a white panel."""
        raw = bytes_from(
            f"cudatensor backend=cpu output=tensor type=uint8 layout=hwc pad-color=0xff727272"
            f" width={width} height={HEIGHT} {settings}",
            [scene()],
        )
        panel = Image.new("RGB", (WIDTH, HEIGHT), "white")
        items = np.frombuffer(raw, np.uint8).reshape(-1, HEIGHT, width, 3)
        for index, item in enumerate(items):
            left = (2 * index + 1) * WIDTH // (2 * len(items)) - width // 2
            panel.paste(Image.fromarray(item), (left, 0))
        return panel

    rects = "rects=<<28,28,84,84>,<137,109,26,26>>"
    return [
        ("input", scene()),
        (f"width={HEIGHT} height={HEIGHT}", items_of("", HEIGHT)),
        (rects, items_of(f"region=rects {rects}", 150)),
    ]


def jobs() -> dict[str, list[Panel]]:
    """A colour stands in for a trained detector of faces."""
    counting = (
        "cudaintegral mode=threshold window=101 offset=-10 output=passthrough"
        " ! cudamorph mode=mask op=close radius=2 ! cudalabel mode=mask split=3 output=overlay"
    )
    hiding = (
        "cudacompare reference=hsv hsv-range=<15,35,0.3,1,0.5,1> output=passthrough"
        " ! cudalabel mode=mask min-area=500 ! cudagauss region=meta style=pixelate"
    )
    video = noisy_video(25)
    return {
        "count": [("before", coins()), ("after", filtered(counting, [coins()])[0])],
        "hide": [("before", people()), ("after", filtered(hiding, [people()])[0])],
        "restore": [("before", video[4]), ("after", filtered("cudadenoise", video)[4])],
    }


def element_pictures() -> dict[str, list[Panel]]:
    still = [scene()]
    shown = {
        "cudagauss": (still, "sigma=6", "region=rects rects=<<44,156,130,56>>"),
        "cudaconvolve": (
            still,
            "kernel-x=<-1,0,1> kernel-y=<1,2,1> offset=128",
            "kernel-y=<1,0,0,0,0,0,0,0,0,1> multiplier=0.5",
        ),
        "cudaresize": (
            still,
            "video-direction=90r fit=letterbox",
            "crop=<40,150,80,54> method=lanczos",
        ),
        "cudadct": ([with_noise(scene(), 20)], "mode=denoise sigma=20", "quality=5"),
        "cudalabel": (still, "output=overlay", "output=mask min-area=1000"),
        "cudamorph": (still, "op=open radius=4", "op=gradient"),
        "cudacompare": (
            [scene(-0.5), scene()],
            "reference=otsu",
            "reference=previous op=differs tolerance=25",
        ),
        "cudaintegral": (
            [page_in_shadow()],
            "mode=mean window=31",
            "mode=threshold window=31 offset=10",
        ),
    }
    return {name: panels(name, *show) for name, show in shown.items()} | {
        "cudadenoise": denoised(),
        "cudainterp": frames_between(),
        "cudatensor": tensors(),
    }


def side_by_side(row: Sequence[Panel]) -> Image.Image:
    step = WIDTH + GUTTER
    sheet = Image.new("RGB", (step * len(row) - GUTTER, HEIGHT + CAPTION_HEIGHT), "white")
    draw = ImageDraw.Draw(sheet)
    for index, (caption, image) in enumerate(row):
        sheet.paste(image, (index * step, 0))
        centre = (index * step + WIDTH / 2, HEIGHT + CAPTION_HEIGHT / 2)
        draw.text(centre, caption, "black", ImageFont.load_default(13), anchor="mm")
    return sheet


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else DOCS
    for part, pictures in {"jobs": jobs(), "elements": element_pictures()}.items():
        (folder / part).mkdir(exist_ok=True)
        for name, row in pictures.items():
            side_by_side(row).save(folder / part / f"{name}.jpg", quality=88, subsampling=0)
