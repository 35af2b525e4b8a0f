"""Frames as lists of planes, each an array of rows, columns and channels, and as raw bytes."""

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
    def top(self):
        return 2**self.depth - 1

    @property
    def components(self):
        return "".join(plane.components for plane in self.planes)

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

    def noise(self, width, height, seed=0):
        random = np.random.default_rng(seed)
        return [random.integers(0, self.top + 1, shape) for shape in self.shapes(width, height)]

    def _stored_shapes(self, width, height):
        """GStreamer pads rows to 4 bytes, and 4:2:0 luma to an even number of rows."""
        shapes = self.shapes(width, height)
        rows = [shapes[-1][0] * self.planes[-1].step_y] + [shape[0] for shape in shapes[1:]]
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


def _yuv(*chroma, step=(2, 2)):
    return (Plane("Y"), *(Plane(components, *step) for components in chroma))


FORMATS = {
    form.name: form
    for form in [
        Format("GRAY8", _yuv()),
        Format("GRAY16_LE", _yuv(), 16),
        Format("NV12", _yuv("UV")),
        Format("NV21", _yuv("VU")),
        Format("I420", _yuv("U", "V")),
        Format("YV12", _yuv("V", "U")),
        Format("Y42B", _yuv("U", "V", step=(2, 1))),
        Format("Y444", _yuv("U", "V", step=(1, 1))),
        Format("I420_10LE", _yuv("U", "V"), 10),
        Format("P010_10LE", _yuv("UV"), 10, 6),
        Format("P016_LE", _yuv("UV"), 16),
        *(
            Format(name, (Plane(name),))
            for name in ["RGB", "BGR", "RGBA", "BGRA", "ARGB", "ABGR", "RGBx", "BGRx"]
        ),
        Format("RGBP", (Plane("R"), Plane("G"), Plane("B"))),
    ]
}
GRAY8 = FORMATS["GRAY8"]


def psnr(actual, expected, top=255):
    error = np.mean((np.asarray(actual, float) - expected) ** 2)
    return np.inf if error == 0 else 10 * np.log10(top**2 / error)
