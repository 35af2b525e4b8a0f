"""Frames as lists of planes, each an array of rows, columns and channels, and as raw bytes."""

from ctypes import CDLL
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Plane:
    components: str
    step_x: int = 1
    step_y: int = 1


@dataclass(frozen=True)
class Format:
    name: str
    planes: tuple[Plane, ...]
    depth: int = 8
    shift: int = 0

    @property
    def alpha_step(self):
        """The levels between two values that alpha can have."""
        return 1

    @property
    def top(self):
        return 2**self.depth - 1

    @property
    def components(self):
        return "".join(plane.components for plane in self.planes)

    @property
    def subsampling(self):
        return max((plane.step_x, plane.step_y) for plane in self.planes)

    @property
    def dtype(self):
        return np.dtype("u1" if self.depth == 8 else "<u2")

    @property
    def tolerance(self):
        """How far a result may lie from the float64 definition."""
        return max(1, self.top / 4096)

    def shapes(self, width, height):
        return [
            (-(-height // p.step_y), -(-width // p.step_x), len(p.components)) for p in self.planes
        ]

    def noise(self, width, height, seed=0, opaque=True):
        random = np.random.default_rng(seed)
        frame = [random.integers(0, self.top + 1, shape) for shape in self.shapes(width, height)]
        if "A" in self.components:
            alpha = self.component(frame, "A")
            alpha[:] = self.top if opaque else alpha * 4 // (self.top + 1) * (self.top // 3)
            if not opaque and self.alpha_step == 1:
                alpha[:] = random.integers(-self.top // 4, self.top * 5 // 4, alpha.shape)
                alpha[:] = alpha.clip(0, self.top)
        return frame

    def _stored_shapes(self, width, height):
        """GStreamer pads rows to 4 bytes, and some formats to an even number of them."""
        shapes = self.shapes(width, height)
        even = self.name.startswith("I422") or self.name == "A444" or self.subsampling[1] == 2
        rows = [(height + height % 2 * even) // plane.step_y for plane in self.planes]
        unit = 4 // self.dtype.itemsize
        return [(r, -(-s[1] * s[2] // unit) * unit) for r, s in zip(rows, shapes, strict=True)]

    def pack(self, frame):
        height, width = frame[0].shape[:2]
        parts = []
        for plane, shape in zip(frame, self._stored_shapes(width, height), strict=True):
            rows = plane.reshape(len(plane), -1).astype(self.dtype) << self.shift
            stored = np.zeros(shape, self.dtype)
            stored[: rows.shape[0], : rows.shape[1]] = rows
            parts.append(stored.tobytes())
        return b"".join(parts)

    def unpack(self, raw, width, height):
        stored_shapes = self._stored_shapes(width, height)
        ends = np.cumsum([rows * stride for rows, stride in stored_shapes])
        return [
            [
                (part.reshape(stored)[: shape[0], : shape[1] * shape[2]] >> self.shift)
                .reshape(shape)
                .astype(np.int32)
                for part, stored, shape in zip(
                    np.split(frame, ends[:-1]),
                    stored_shapes,
                    self.shapes(width, height),
                    strict=True,
                )
            ]
            for frame in np.frombuffer(raw, self.dtype).reshape(-1, ends[-1])
        ]

    def component(self, frame, name):
        return next(
            samples[..., plane.components.index(name)]
            for plane, samples in zip(self.planes, frame, strict=True)
            if name in plane.components
        )

    def luma(self, frame):
        if self.planes[0].components == "Y":
            return frame[0][..., 0]
        red, green, blue = (self.component(frame, name) for name in "RGB")
        return (77 * red + 150 * green + 29 * blue + 128) >> 8


@dataclass(frozen=True)
class Packed(Format):
    """Its frames are those of its planes. `fields` lie in a group, from the lowest bit on."""

    fields: str = ""
    bits: tuple[int, ...] = (8,)
    word: str = "<u4"
    row_alignment: int = 4

    @property
    def alpha_step(self):
        return 341 if "A2" in self.name else 1

    def _layout(self, width):
        """The groups of a row, their words, the row's words, and where each field lies."""
        word_bits = 8 * np.dtype(self.word).itemsize
        ends = np.cumsum(np.resize(self.bits, len(self.fields)))
        places = []
        for index, (name, bits) in enumerate(
            zip(self.fields, np.diff(ends, prepend=0), strict=True)
        ):
            if name != "-":
                columns = slice(self.fields[:index].count(name), None, self.fields.count(name))
                word, shift = divmod(ends[index] - bits, word_bits)
                places.append((name, columns, word, shift, 2**bits - 1))
        groups, words = -(-width // max(self.fields.count("Y"), 1)), ends[-1] // word_bits
        unit = 8 * self.row_alignment // word_bits
        return groups, words, -(-groups * words // unit) * unit, places

    def pack(self, frame):
        height, width = frame[0].shape[:2]
        _, words, stride, places = self._layout(width)
        rows = np.zeros((height, stride), np.int64)
        for name, columns, word, shift, mask in places:
            levels = self.component(frame, name)[:, columns].astype(np.int64) // (self.top // mask)
            rows[:, word::words][:, : levels.shape[1]] |= levels << shift
        return rows.astype(self.word).tobytes()

    def unpack(self, raw, width, height):
        _, words, stride, places = self._layout(width)
        frames = []
        for rows in np.frombuffer(raw, self.word).reshape(-1, height, stride).astype(np.int64):
            frames.append([np.zeros(shape, np.int32) for shape in self.shapes(width, height)])
            for name, columns, word, shift, mask in places:
                levels = self.component(frames[-1], name)[:, columns]
                stored = rows[:, word::words][:, : levels.shape[1]]
                levels[:] = (stored >> shift & mask) * (self.top // mask)
        return frames


def _planes(*components, step=(1, 1)):
    return tuple(Plane(part, *(step if part[0] in "UV" else (1, 1))) for part in components)


I420, I422, I444 = (_planes(*"YUV", step=step) for step in [(2, 2), (2, 1), (1, 1)])
NV12 = _planes("Y", "UV", step=(2, 2))
EVERY_FORMAT = [
    Format("GRAY8", _planes("Y")),
    Format("GRAY16_LE", _planes("Y"), 16),
    Format("NV12", NV12),
    Format("NV21", _planes("Y", "VU", step=(2, 2))),
    Format("NV16", _planes("Y", "UV", step=(2, 1))),
    Format("NV24", _planes("Y", "UV")),
    Format("I420", I420),
    Format("YV12", _planes(*"YVU", step=(2, 2))),
    Format("Y42B", I422),
    Format("Y444", I444),
    Format("A420", _planes(*"YUVA", step=(2, 2))),
    Format("A444", _planes(*"YUVA")),
    Format("P010_10LE", NV12, 10, 6),
    Format("P012_LE", NV12, 12, 4),
    Format("P016_LE", NV12, 16),
    *(
        Format(f"{name}_{depth}LE", planes, depth)
        for name, planes, depths in [
            ("I420", I420, [10, 12]),
            ("I422", I422, [10, 12]),
            ("Y444", I444, [10, 12, 16]),
            ("A444", _planes(*"YUVA"), [10, 12, 16]),
            ("GBR", _planes(*"GBR"), [10, 12, 16]),
            ("GBRA", _planes(*"GBRA"), [10]),
        ]
        for depth in depths
    ),
    *(
        Format(name, _planes(name))
        for name in ["RGB", "BGR", "RGBA", "BGRA", "ARGB", "ABGR", "RGBx", "BGRx", "xRGB", "xBGR"]
    ),
    *(Format(name, _planes(*name.rstrip("P"))) for name in ["RGBP", "BGRP", "GBR", "GBRA"]),
    Packed("YUY2", I422, fields="YUYV"),
    Packed("UYVY", I422, fields="UYVY"),
    Packed("AYUV", _planes(*"YUVA"), fields="AYUV"),
    Packed("VUYA", _planes(*"YUVA"), fields="VUYA"),
    Packed("v210", I422, 10, fields="UYV-YUY-VYU-YVY-", bits=(10, 10, 10, 2), row_alignment=128),
    Packed("RGB10A2_LE", _planes(*"GBRA"), 10, fields="RGBA", bits=(10, 10, 10, 2)),
    Packed("BGR10A2_LE", _planes(*"GBRA"), 10, fields="BGRA", bits=(10, 10, 10, 2)),
    Packed("RGBA64_LE", _planes(*"GBRA"), 16, fields="RGBA", bits=(16,), word="<u2"),
    Packed("RGBA64_BE", _planes(*"GBRA"), 16, fields="RGBA", bits=(16,), word=">u2"),
    Packed("ARGB64", _planes(*"GBRA"), 16, fields="ARGB", bits=(16,), word="<u2"),
    Packed("GRAY16_BE", _planes("Y"), 16, fields="Y", bits=(16,), word=">u2"),
]
_number_of = CDLL("libgstvideo-1.0.so.0").gst_video_format_from_string
FORMATS = {form.name: form for form in EVERY_FORMAT if _number_of(form.name.encode())}
WITH_ALPHA = [name for name, form in FORMATS.items() if "A" in form.components]
GRAY8 = FORMATS["GRAY8"]


def psnr(actual, expected, top=255):
    error = np.mean((np.asarray(actual, float) - expected) ** 2)
    return np.inf if error == 0 else 10 * np.log10(top**2 / error)
