"""Real footage as NV12 in device memory, for timing elements whose work depends on the picture."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gst_cuda_filters import Frame, frames

if TYPE_CHECKING:
    from gi.repository import Gst

SIZES = {"1080p": (1920, 1080), "4K": (3840, 2160)}
RATE, SECOND = 30, 10**9
SOURCE = "appsrc name=source format=time max-bytes=0"


def enlarged(size: tuple[int, int]) -> list[Frame]:
    clip = Path(os.environ["CUDAFILTERS_TEST_DATA"]) / "clips/dog_720p.webm"
    caps = f"video/x-raw,format=NV12,width={size[0]},height={size[1]}"
    return list(
        frames(
            f"filesrc name=file ! decodebin ! cudaresize ! {caps}",
            properties={"file": {"location": str(clip)}},
        )
    )


def there_and_back(clip: list[Frame]) -> list[Frame]:
    """So that it can be repeated without a cut."""
    return clip + clip[-2:0:-1]


def queueing(inputs: list[Frame]) -> Callable[["Gst.Pipeline"], None]:
    """Gives them all to the `SOURCE` of a pipeline before it starts."""

    def queue_all(pipeline: "Gst.Pipeline") -> None:
        source = pipeline.get_by_name("source")
        source.set_property("caps", inputs[0].sample.get_caps())
        for index, frame in enumerate(inputs):
            buffer = frame.sample.get_buffer().copy()
            buffer.make_writable()
            buffer.pts, buffer.duration = index * SECOND // RATE, SECOND // RATE
            source.emit("push-buffer", buffer)
        source.emit("end-of-stream")

    return queue_all


def squared_error(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.mean((first.astype(np.float32) - second) ** 2))
