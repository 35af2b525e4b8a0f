"""An H.264 stream of uncompressed macroblocks (I_PCM): it decodes to exactly the given frames."""

import re

import numpy as np

I_PCM = 25


def _golomb(value):
    bits = f"{value + 1:b}"
    return "0" * (len(bits) - 1) + bits


def _bytes(bits):
    bits += "0" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8, "big")


def _unit(kind, payload):
    escaped = re.sub(rb"\x00\x00(?=[\x00-\x03])", b"\x00\x00\x03", payload)
    return b"\x00\x00\x00\x01" + bytes([0x60 | kind]) + escaped


def _sequence_parameters(columns, rows):
    constrained_baseline_level_4 = bytes([66, 0xC0, 40])
    # Set 0, 4-bit frame numbers, output in decoding order, one reference frame, no gaps.
    order = _golomb(0) + _golomb(0) + _golomb(2) + _golomb(1) + "0"
    # Frames only, direct 8x8 inference, no cropping, no VUI, and the stop bit.
    size = _golomb(columns - 1) + _golomb(rows - 1) + "11001"
    return _unit(7, constrained_baseline_level_4 + _bytes(order + size))


def _picture_parameters():
    # Every field is zero, and a zero is "1" as a Golomb code and "0" as a flag.
    return _unit(8, _bytes("11001110001110001"))


def _macroblocks(frame):
    def tiles(plane, side):
        return plane.reshape(len(plane) // side, side, -1, side).swapaxes(1, 2).reshape(-1, side**2)

    return np.hstack([tiles(frame[0], 16), tiles(frame[1], 8), tiles(frame[2], 8)]).astype(np.uint8)


def _picture(frame, number):
    # An IDR slice from macroblock 0: type I, set 0, frame 0, its id, no marking, the default QP.
    bits = _golomb(0) + _golomb(7) + _golomb(0) + "0000" + _golomb(number) + "00" + "1"
    parts = []
    for block in _macroblocks(frame):
        parts += [_bytes(bits + _golomb(I_PCM)), block.tobytes()]
        bits = ""
    return _unit(5, b"".join(parts) + b"\x80")


def encode(frames):
    """`frames` are I420, with sides that are multiples of 16."""
    height, width = frames[0][0].shape[:2]
    headers = _sequence_parameters(width // 16, height // 16) + _picture_parameters()
    return headers + b"".join(_picture(frame, number) for number, frame in enumerate(frames))
