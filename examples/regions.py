#!/usr/bin/env python3
"""Prints the largest bright region of each frame of a video, from metadata as NumPy arrays."""

import argparse
import sys
from collections.abc import Iterator
from typing import Any

import gi
import numpy as np
from numpy.typing import NDArray

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst  # noqa: E402

REGION = np.dtype(
    [(name, "<u4") for name in ("label", "x", "y", "width", "height", "area")]
    + [(name, "<f8") for name in ("cx", "cy", "mean")]
    + [("touches_border", "<u4")]
)


def regions_of(buffer: Gst.Buffer) -> NDArray[np.void]:
    """The region table as a structured array, with a row for each region."""
    fields = buffer.get_custom_meta("CudaFiltersRegions").get_structure()
    table = fields.get_value("table").get_data()
    # Rows may grow at the end, so step by their stated size.
    row_size = fields.get_value("row-size")
    return np.ndarray(len(table) // row_size, REGION, table, strides=row_size)


def plane_of(buffer: Gst.Buffer, name: str) -> NDArray[Any]:
    """A copy of a plane, indexed [y, x], or [y, x, channel] if it has several channels."""
    # PyGObject frees `plane` along with `planes`, so that has to stay in a variable.
    planes = buffer.get_custom_meta("CudaFiltersPlanes").get_structure()
    plane = planes.get_value(name)
    if plane is None:
        raise KeyError(f"The frame has no plane {name!r}.")
    height, width, channels, stride = map(
        plane.get_value, ("height", "width", "channels", "stride")
    )
    value = np.dtype(plane.get_value("type"))
    values = plane.get_value("buffer")
    array: NDArray[Any] = np.ndarray(
        (height, width, channels),
        value,
        values.extract_dup(0, values.get_size()),
        strides=(stride, channels * value.itemsize, value.itemsize),
    )
    return array[:, :, 0] if channels == 1 else array


def buffers_of(pipeline: Gst.Pipeline) -> Iterator[Gst.Buffer]:
    """Plays a pipeline, and yields what reaches its appsink named "sink"."""
    sink = pipeline.get_by_name("sink")
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while True:
            if sample := sink.emit("try-pull-sample", Gst.SECOND // 10):
                yield sample.get_buffer()
            elif failure := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
                raise failure.parse_error()[0]
            elif sink.get_property("eos"):
                return
    finally:
        pipeline.set_state(Gst.State.NULL)


def describe_largest(buffer: Gst.Buffer) -> str:
    regions = regions_of(buffer)
    if len(regions) == 0:
        return "count=0"
    largest = regions[regions["area"].argmax()]
    inside = plane_of(buffer, "labels") == largest["label"]
    peak = plane_of(buffer, "gauss")[inside].max()
    return (
        f"count={len(regions)} area={largest['area']}"
        f" cx={largest['cx']:.2f} cy={largest['cy']:.2f} peak={peak:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video")
    video = parser.parse_args().video

    Gst.init([])
    try:
        # Without max-buffers, frames pile up in the sink whenever Python is the slower side.
        pipeline = Gst.parse_launch(
            "filesrc name=source ! decodebin ! videoconvert ! cudagauss sigma=1 attach-plane=true"
            " ! cudalabel attach-plane=true ! appsink name=sink sync=false max-buffers=4"
        )
        pipeline.get_by_name("source").set_property("location", video)
        for frame, buffer in enumerate(buffers_of(pipeline)):
            print(f"frame={frame}", describe_largest(buffer))
    except GLib.Error as error:
        sys.exit(f"{video}: {error.message}")


if __name__ == "__main__":
    main()
