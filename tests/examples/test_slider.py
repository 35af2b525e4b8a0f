"""The recipe with a slider, on a virtual screen."""

import os
import shutil
import subprocess
import time

import numpy as np
import pytest
from manual import blocks_under, replaced
from PIL import Image, ImageGrab
from support import blurred

pytest.importorskip("gi")
tkinter = pytest.importorskip("tkinter")
pytestmark = pytest.mark.skipif(not shutil.which("Xvfb"), reason="It needs Xvfb.")

# Without a window manager both windows lie at the top left, and the slider covers the first rows.
UNCOVERED = np.s_[120:240, :320]


@pytest.fixture
def display(monkeypatch):
    command = "Xvfb -displayfd 1 -nolisten tcp -screen 0 640x480x24"
    with subprocess.Popen(command.split(), stdout=subprocess.PIPE, text=True) as server:
        try:
            monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
            monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
            yield os.environ["DISPLAY"]
        finally:
            server.terminate()


def drag(slider, value):
    (x, y), (target, _) = slider.coords(), slider.coords(value)
    slider.event_generate("<ButtonPress-1>", x=x, y=y)
    slider.event_generate("<B1-Motion>", x=target, y=y)
    slider.event_generate("<ButtonRelease-1>", x=target, y=y)


def test_the_slider_blurs_the_picture_on_the_screen(display, monkeypatch, tmp_path):
    y, x = np.indices((240, 320)) // 40
    picture = np.where((x + y) % 2, 220, 30).astype(np.uint8)
    Image.fromarray(picture).save(tmp_path / "scene.png")
    monkeypatch.chdir(tmp_path)
    seen = []

    def error_on_screen(sigma):
        screen = np.asarray(ImageGrab.grab(xdisplay=display).convert("L"))
        return np.abs(screen[UNCOVERED] - blurred(picture, sigma)[UNCOVERED]).max()

    def use(slider):
        slider.update()
        for sigma in [0, 12, 3]:
            drag(slider, sigma)
            deadline = time.monotonic() + 30
            while error_on_screen(sigma) > 2 and time.monotonic() < deadline:
                slider.update()
                time.sleep(0.05)
            seen.append((slider.get(), error_on_screen(sigma) <= 2))
        slider.master.destroy()

    monkeypatch.setattr(tkinter.Scale, "mainloop", use)
    camera = "filesrc location=scene.png ! pngdec ! imagefreeze is-live=true"
    exec(replaced(blocks_under("Live preview with a slider")[0], {"autovideosrc": camera}), {})
    assert seen == [(0, True), (12, True), (3, True)]
