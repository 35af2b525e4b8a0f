"""Makes the picture on each element's page, by running that element on a drawn scene.

Usage: ./dev exec python3 tools/draw_pictures.py [FOLDER]
"""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

PAGES = Path(__file__).parents[1] / "docs" / "elements"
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


def denoised() -> list[Panel]:
    video = [with_noise(scene(time / 4), 35, time + 4) for time in range(-4, 5)]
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


def pictures() -> dict[str, list[Panel]]:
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
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else PAGES
    for name, row in pictures().items():
        side_by_side(row).save(folder / f"{name}.jpg", quality=88, subsampling=0)
