"""A frame, with the results that ride along."""

import struct

import numpy as np
from numpy.typing import NDArray

from ._array import Array
from ._metas import RECT, names_in, read_meta, read_named, rows_of
from ._plugin import Gst, GstVideo, PipelineError, Reader, load_plugin
from ._tensor import Tensor

_PLANES = "CudaFiltersPlanes"
_REGION = np.dtype(
    [(name, "<u4") for name in ("label", "x", "y", "width", "height", "area")]
    + [(name, "<f8") for name in ("cx", "cy", "mean")]
    + [("touches_border", "<u4")]
)
_REGION_WITH_SHAPE = np.dtype(
    _REGION.descr
    + [(name, "<f8") for name in ("perimeter", "orientation", "major", "minor")]
    + [("eccentricity", "<f8"), ("circularity", "<f8"), ("min", "<u4"), ("max", "<u4")],
    align=True,
)
_BOX = np.dtype(
    [*RECT, ("confidence", "<f4"), ("type", "<u4"), ("track", "<u8"), ("predicted", "?")],
    align=True,
)


class Frame:
    """What `frames` yields. It also wraps a sample from an appsink of your own."""

    def __init__(self, sample: Gst.Sample) -> None:
        load_plugin()
        self.sample = sample
        self._buffer = sample.get_buffer()

    @property
    def time(self) -> int | None:
        """Nanoseconds from the start of the stream, as a player would show them."""
        time: int = self._buffer.pts
        segment = self.sample.get_segment()
        if time != Gst.CLOCK_TIME_NONE and segment.format == Gst.Format.TIME:
            time = segment.to_stream_time(Gst.Format.TIME, time)
        return None if time == Gst.CLOCK_TIME_NONE else time

    @property
    def format(self) -> str:
        """As GStreamer names it, such as "NV12"."""
        return str(self._video().finfo.name)

    @property
    def width(self) -> int:
        return int(self._video().width)

    @property
    def height(self) -> int:
        return int(self._video().height)

    def picture(self, plane: int | None = None) -> Array:
        """The samples as they are stored, indexed [y, x] or [y, x, channel], without padding.

        A format of several planes needs `plane`; in NV12, 0 is luma and 1 is chroma.
        """
        reader = Reader.of(self._buffer)
        planes = list(struct.iter_unpack("6q", reader.layout(self.sample.get_caps())))
        if plane is None and len(planes) > 1:
            raise ValueError(
                f"{self.format} has {len(planes)} planes. Name one, or end the pipeline with"
                ' "cudaresize ! video/x-raw(ANY),format=RGB".'
            )
        offset, stride, height, width, channels, size = planes[plane or 0]
        dtype = np.dtype(f"<u{size}" if size > 0 else f">u{-size}")
        return Array.of_rows(reader, (height, width, channels), dtype, stride, offset)

    def plane(self, name: str) -> Array:
        """A plane that an element has attached, indexed [y, x] or [y, x, channel]."""
        fields = ("buffer", "type", "height", "width", "channels", "stride")
        found = read_named(self._buffer, _PLANES, name, *fields)
        if found is None:
            known = names_in(self._buffer, _PLANES)
            raise KeyError(f"The frame has no plane {name!r}, but {known}.")
        (reader, size), kind, height, width, channels, stride = found
        dtype = np.dtype(kind)
        row = width * channels * dtype.itemsize
        if min(height, width, channels) < 1 or stride < row or size < stride * (height - 1) + row:
            raise PipelineError(f"The plane {name!r} has too few bytes for its shape.")
        return Array.of_rows(reader, (height, width, channels), dtype, stride)

    def tensor(self, name: str = "tensor") -> Tensor:
        """The batch that a cudatensor has attached under its `tensor-name`."""
        return Tensor(self._buffer, name)

    def regions(self) -> NDArray[np.void]:
        """The table of a cudalabel, with a row for each region."""
        found = read_meta(self._buffer, "CudaFiltersRegions", "table", "row-size")
        if found is None:
            raise KeyError("The frame has no regions. Put a cudalabel after any scaler.")
        table, row_size = found
        has_shapes = row_size >= _REGION_WITH_SHAPE.itemsize
        return rows_of(table, _REGION_WITH_SHAPE if has_shapes else _REGION, row_size)

    def boxes(self) -> NDArray[np.void]:
        """A row for each ROI meta or analytics detection, with its track if it has one."""
        return rows_of(Reader.of(self._buffer).boxes(), _BOX, _BOX.itemsize)

    def _video(self) -> GstVideo.VideoInfo:
        caps = self.sample.get_caps()
        if not caps.to_string().startswith("video/x-raw"):
            raise PipelineError(f"The buffer is no picture, but {caps.to_string()}.")
        return GstVideo.VideoInfo.new_from_caps(caps)
