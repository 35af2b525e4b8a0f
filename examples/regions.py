#!/usr/bin/env python3
"""Prints the largest bright region of each frame of a video, from the buffers' metadata."""

import argparse
import struct
import sys
from collections.abc import Iterator
from typing import NamedTuple

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402


class Region(NamedTuple):
    label: int
    x: int
    y: int
    width: int
    height: int
    area: int
    cx: float
    cy: float
    mean: float


def regions_of(buffer: Gst.Buffer) -> Iterator[Region]:
    fields = buffer.get_custom_meta("CudaFiltersRegions").get_structure()
    table = fields.get_value("table").get_data()
    # Rows may grow at the end, so step by their stated size.
    for offset in range(0, len(table), fields.get_value("row-size")):
        yield Region(*struct.unpack_from("<6I3d", table, offset))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video")
    video = parser.parse_args().video

    Gst.init([])
    pipeline = Gst.parse_launch(
        "filesrc name=source ! decodebin ! videoconvert ! cudalabel ! appsink name=sink sync=false"
    )
    pipeline.get_by_name("source").set_property("location", video)
    sink = pipeline.get_by_name("sink")
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while True:
            if sample := sink.emit("try-pull-sample", Gst.SECOND // 10):
                print(max(regions_of(sample.get_buffer()), key=lambda row: row.area, default=None))
            elif failure := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
                sys.exit(failure.parse_error()[0].message)
            elif sink.get_property("eos"):
                break
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    main()
