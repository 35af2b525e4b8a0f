"""Runs the built plugin as a user does, from the text of a pipeline."""

import os
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from formats import FORMATS, GRAY8
from player import play

ELEMENTS = {
    "boxtracker",
    "cudacompare",
    "cudaconvolve",
    "cudadct",
    "cudadenoise",
    "cudagauss",
    "cudaintegral",
    "cudainterp",
    "cudalabel",
    "cudamorph",
    "cudaresize",
    "cudatensor",
}


def gst_launch(pipeline, folder=None, **environment):
    """Returns whether the pipeline played to its end, and all that was printed."""
    with subprocess.Popen(
        ["gst-launch-1.0", *pipeline.split()],
        cwd=folder,
        env=os.environ | {"G_DEBUG": "fatal-criticals"} | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        output = ""
        for line in process.stdout:
            output += line
            if line.startswith("ERROR"):
                # It waits for ever after an error that comes before its main loop runs.
                process.terminate()
    assert process.returncode >= 0 or process.returncode == -signal.SIGTERM, output
    return process.returncode == 0, output


@dataclass
class Launcher:
    """Pipelines run in `folder`, with all our elements on `backend`."""

    backend: str
    folder: Path

    def on_backend(self, pipeline):
        words = [
            f"{word} backend={self.backend}" if word in ELEMENTS else word
            for word in pipeline.split()
        ]
        return " ".join(words)

    def run(self, pipeline):
        """Returns the warnings."""
        return play(self.on_backend(pipeline), self.folder)

    def error_of(self, element):
        """What a user reads when `element` refuses to work."""
        pipeline = f"videotestsrc num-buffers=2 ! video/x-raw,format=I420 ! {element} ! fakesink"
        played, output = gst_launch(self.on_backend(pipeline), self.folder)
        assert not played
        return output

    def link(self, path):
        """A name for `path` that needs no quoting."""
        (self.folder / path.name).symlink_to(path)
        return path.name

    def frames_of(self, pipeline, form, size):
        caps = f"video/x-raw,format={form.name},width={size[0]},height={size[1]}"
        self.run(f"{pipeline} ! identity ! {caps} ! filesink location=out")
        return form.unpack((self.folder / "out").read_bytes(), *size)

    def source_of(self, form, frames, caps=""):
        """The start of a pipeline that plays `frames`. `caps` are further fields."""
        height, width = frames[0][0].shape[:2]
        raw = [form.pack(frame) for frame in frames]
        (self.folder / "in").write_bytes(b"".join(raw))
        return (
            f"filesrc location=in blocksize={len(raw[0])} ! "
            f"video/x-raw,format={form.name},width={width},height={height},framerate=25/1{caps}"
        )

    def filter_all(self, element, form, frames, size=None, caps="", to=None):
        """`caps` are further fields of the input, and `to` is the output's format."""
        height, width = frames[0][0].shape[:2]
        source = self.source_of(form, frames, caps)
        return self.frames_of(f"{source} ! {element}", to or form, size or (width, height))

    def filter(self, element, form, frame, size=None, caps="", to=None):
        (result,) = self.filter_all(element, form, [frame], size, caps, to)
        return result

    def filter_gray(self, element, image, size=None, form=GRAY8):
        return self.filter(element, form, [np.asarray(image)[..., None]], size)[0][..., 0]

    def labels(self, properties, form, frame):
        """cudalabel's label image, as numbers."""
        element = f"cudalabel output=labels {properties}"
        (pixels,) = self.filter(element, form, frame, to=FORMATS["RGBA"])
        return pixels @ 256 ** np.arange(4)

    def decode(self, path, size, element="identity"):
        return self.frames_of(
            f"filesrc location={path} ! decodebin ! {element} ! videoconvert", FORMATS["I420"], size
        )
