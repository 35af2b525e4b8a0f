"""Files that FFmpeg encodes, through decodebin and every element, against FFmpeg's decoding."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from formats import FORMATS, GRAY8, psnr
from launch import gst_launch
from noisy_video import with_noise
from resampling import encode
from skimage.data import camera

pytestmark = pytest.mark.encoded

README = Path(__file__).parents[2] / "README.md"
RGB = FORMATS["RGB"]
SD, HD = (384, 288), (896, 672)
PATCHES = np.array(
    [
        [(200, 40, 40), (40, 200, 40), (40, 40, 200), (220, 170, 130)],
        [(200, 200, 40), (40, 200, 200), (200, 40, 200), (60, 110, 50)],
        [(10, 10, 10), (64, 64, 64), (200, 200, 200), (245, 245, 245)],
    ]
)
X265 = "libx265 -preset ultrafast -x265-params log-level=none"
CODECS = {
    "h264.mp4": "libx264 -preset ultrafast",
    "h264.mkv": "libx264 -preset ultrafast",
    "h264.ts": "libx264 -preset ultrafast",
    "hevc.mp4": X265,
    "hevc10.mkv": f"{X265} -pix_fmt yuv420p10le",
    "mpeg2.ts": "mpeg2video -q:v 2",
    "mpeg4.avi": "mpeg4 -q:v 2",
    "ffv1.mkv": "ffv1",
    "vp9.webm": "libvpx-vp9 -deadline realtime -cpu-used 8 -crf 10 -b:v 0",
    "mjpeg.avi": "mjpeg -q:v 2",
}
# These are tried with one kind of tagging.
DEEP_CODECS = {
    "prores.mov": "prores_ks -profile:v hq",
    "prores4444.mov": "prores_ks -profile:v 4444 -pix_fmt yuva444p10le",
    "dnxhr.mov": "dnxhd -profile:v dnxhr_hqx -pix_fmt yuv422p10le",
    "hevc422.mkv": f"{X265} -pix_fmt yuv422p10le",
    "hevc12.mkv": f"{X265} -pix_fmt yuv420p12le",
    "v210.mov": "v210",
    "yuy2.avi": "rawvideo -pix_fmt yuyv422",
}
KEEP_COLOURS = [
    "cudagauss",
    "cudaconvolve kernel-x=<1,2,1> multiplier=0.25",
    "cudadct quality=100",
    "cudadenoise",
    "cudainterp preset=fast ! video/x-raw,framerate=50/1",
    "cudalabel",
    "cudacompare output=passthrough",
    "cudaintegral output=passthrough",
]

# The other matrix moves a patch by 10 levels or more, and so does the other range.
OUR_TOLERANCE = 2
STOCK_TOLERANCE = 5


@dataclass(frozen=True)
class Tags:
    range: str | None = None
    matrix: bool = False
    others: bool = False


TAGS = {
    "none": Tags(),
    "limited": Tags("tv"),
    "full": Tags("pc"),
    "matrix": Tags(matrix=True),
    "all-limited": Tags("tv", True, True),
    "all-full": Tags("pc", True, True),
}


def can_hold(name, tags):
    """JPEG has the full range, and MPEG-2 the limited one."""
    return tags.range == "pc" if "mjpeg" in name else tags.range != "pc" or "mpeg" not in name


def ffmpeg(arguments, stdin=None):
    command = ["ffmpeg", "-v", "error", *arguments.split()]
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def usual_matrix(size):
    return "bt709" if size[1] > 576 else "bt601"


def write_file(path, size, tags):
    """A matrix that is tagged is not the one that the size implies."""
    matrix = usual_matrix({SD: HD, HD: SD}[size] if tags.matrix else size)
    picture = PATCHES.repeat(size[1] // 3, 0).repeat(size[0] // 4, 1) / 255
    levels = encode(*np.moveaxis(picture, -1, 0), 8, matrix, tags.range == "pc")
    planes = [levels["Y"], levels["U"][::2, ::2], levels["V"][::2, ::2]]
    frame = b"".join(np.rint(plane).astype("u1").tobytes() for plane in planes)
    standard = {"bt601": "smpte170m"}.get(matrix, matrix)
    others = standard if tags.others else "unknown"
    ffmpeg(
        f"-f rawvideo -pix_fmt yuv420p -s {size[0]}x{size[1]} -i - -vf setparams="
        f"range={tags.range or 'unknown'}:colorspace={standard if tags.matrix else 'unknown'}"
        f":color_primaries={others}:color_trc={others} "
        f"-c:v {(CODECS | DEEP_CODECS)[path.name]} {path}",
        frame * 3,
    )


def patches_of(picture):
    height, width = picture.shape[:2]
    return picture[height // 6 :: height // 3, width // 8 :: width // 4].astype(int)


def decoded_by_ffmpeg(path, size):
    """Its scaler alone takes all untagged video for BT.601, which no player does."""
    probe = ["ffprobe", "-v", "error", "-of", "json", "-show_entries", "stream=color_space", path]
    tagged = json.loads(subprocess.check_output(probe))["streams"][0].get("color_space")
    matrix = "auto" if tagged else usual_matrix(size)
    scale = f"scale=in_color_matrix={matrix}:flags=accurate_rnd+full_chroma_int"
    raw = ffmpeg(f"-i {path} -frames:v 1 -vf {scale} -pix_fmt rgb24 -f rawvideo -")
    return patches_of(np.frombuffer(raw, "u1").reshape(size[1], size[0], -1))


def skip_if_the_range_is_lost(gst, name, tags):
    """NVIDIA's decoders leave a range out of their caps unless the other tags come with it."""
    if gst.backend == "cpu" or tags.range != "pc":
        return
    _, output = gst_launch(f"-v filesrc location={name} ! decodebin ! fakesink", gst.folder)
    caps = re.search(r"GstFakeSink.*caps = (.*)", output)[1]
    if "GstNv" in output and not re.search(r"colorimetry=\(string\)1:", caps):
        pytest.skip(f"The decoder's caps do not have the file's range: {caps}")


@pytest.mark.parametrize("size", [SD, HD], ids=["sd", "hd"])
@pytest.mark.parametrize(
    ("name", "tags"),
    [(name, tags) for name in CODECS for tags in TAGS if can_hold(name, TAGS[tags])]
    + [(name, "none") for name in DEEP_CODECS],
)
def test_a_file_keeps_its_colours(gst, name, tags, size):
    path = gst.folder / name
    write_file(path, size, TAGS[tags])
    skip_if_the_range_is_lost(gst, name, TAGS[tags])
    colours = decoded_by_ffmpeg(path, size)

    def shown(elements, to_size, form=RGB):
        source = f"filesrc location={name} ! decodebin"
        return gst.frames_of(f"{source} ! {elements}", form, to_size)[1][0]

    def error_of(elements, to_size):
        return np.abs(patches_of(shown(elements, to_size)) - colours).max()

    # The elements take turns with the taggings, and all see the untagged files in SD.
    turn = list(TAGS).index(tags) + list(CODECS | DEEP_CODECS).index(name)
    for element in KEEP_COLOURS if (tags, size) == ("none", SD) else KEEP_COLOURS[turn % 7 :][:1]:
        assert error_of(f"{element} ! videoconvert", size) <= STOCK_TOLERANCE, element

    other = HD if size == SD else SD
    yuv = "video/x-raw,format={I420,I420_10LE},"
    scaled = f"cudaresize ! {yuv}width={other[0]},height={other[1]}"
    assert error_of("cudaresize", other) <= OUR_TOLERANCE
    assert error_of(f"{scaled} ! cudaresize", other) <= OUR_TOLERANCE
    assert error_of(f"{scaled} ! videoconvert", other) <= STOCK_TOLERANCE

    greys = patches_of(shown("cudaresize", other, GRAY8))[2]
    assert np.abs(greys - colours[2, :, :1]).max() <= OUR_TOLERANCE
    boxed = shown(f"cudaresize fit=letterbox ! {yuv}width=64,height=96 ! cudaresize", (64, 96))
    assert not boxed[:16].any()


@pytest.mark.parametrize("size", [SD, HD], ids=["sd", "hd"])
@pytest.mark.parametrize("tags", ["none", "full", "all-limited"])
def test_the_encoder_of_the_readme_keeps_the_colours(gst, tags, size):
    path = gst.folder / "h264.mp4"
    write_file(path, size, TAGS[tags])
    skip_if_the_range_is_lost(gst, path.name, TAGS[tags])
    to_file = re.search(r"vp9enc .* location=out\.webm", README.read_text())[0]
    scaled = "cudaresize ! video/x-raw,width=640,height=360"
    gst.run(f"filesrc location={path.name} ! decodebin ! {scaled} ! {to_file}")
    written = decoded_by_ffmpeg(gst.folder / "out.webm", (640, 360))
    assert np.abs(written - decoded_by_ffmpeg(path, size)).max() <= STOCK_TOLERANCE


def encode_picture(path, picture, pixel_format, options):
    height, width = picture.shape[:2]
    ffmpeg(
        f"-f rawvideo -pix_fmt {pixel_format} -s {width}x{height} -i - {options} {path}",
        picture.tobytes(),
    )


@pytest.mark.parametrize(
    ("pixel_format", "channels"), [("gray16le", 1), ("rgb48le", 3), ("rgba64le", 4)]
)
def test_a_png_keeps_its_16_bits(gst, pixel_format, channels):
    picture = np.random.default_rng(0).integers(0, 65536, (21, 34, channels)).astype("<u2")
    encode_picture(gst.folder / "in.png", picture, pixel_format, "")
    form = FORMATS["GRAY16_LE" if channels == 1 else "RGBA64_LE"]
    pipeline = "filesrc location=in.png ! decodebin ! cudaresize video-direction=180"
    (frame,) = gst.frames_of(pipeline, form, (34, 21))
    # pngdec itself moves an alpha of 16 bits by one pixel.
    for index, part in enumerate("Y" if channels == 1 else "RGB"):
        np.testing.assert_array_equal(form.component(frame, part), picture[::-1, ::-1, index])


@pytest.mark.parametrize(("transfer", "white"), [("smpte2084", 0.58), ("arib-std-b67", 0.75)])
def test_hdr_video_reaches_an_encoder_of_8_bits_as_sdr(gst, transfer, white):
    planes = np.full((96, 64), 512, "<u2")
    planes[:64] = round(64 + 876 * white)
    ffmpeg(
        "-f rawvideo -pix_fmt yuv420p10le -s 64x64 -i - -vf setparams=range=tv:colorspace=bt2020nc"
        f":color_primaries=bt2020:color_trc={transfer} -c:v {X265} {gst.folder / 'hdr.mp4'}",
        planes.tobytes() * 3,
    )
    gst.run(
        "filesrc location=hdr.mp4 ! decodebin ! cudaresize ! video/x-raw,format=I420"
        " ! vp9enc deadline=1 max-quantizer=4 ! webmmux ! filesink location=out.webm"
    )
    assert np.abs(decoded_by_ffmpeg(gst.folder / "out.webm", (64, 64)) - 230).max() <= OUR_TOLERANCE


def test_noise_that_a_codec_has_thinned_out_needs_no_setting(gst):
    clean = np.array([camera()[60:332, 2 * time :][:, :480] * 0.7 + 40 for time in range(12)])
    chroma = np.full((len(clean), 136, 480), 128)
    noisy = with_noise(np.concatenate([clean, chroma], 1), 10).astype("u1")
    coded = f"-c:v libx264 -threads 1 -crf 26 {gst.folder / 'in.mp4'}"
    ffmpeg(f"-f rawvideo -pix_fmt yuv420p -s 480x272 -i - {coded}", noisy.tobytes())

    def quality(settings):
        frames = gst.decode("in.mp4", (480, 272), f"cudadenoise {settings}")
        return psnr(np.array([frame[0][..., 0] for frame in frames[4:]]), clean[4:])

    assert quality("") > max(quality(f"sigma={sigma}") for sigma in (7, 10, 13)) - 0.15


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ("-vf setfield=tff -flags +ildct -c:v prores_ks", "deinterlace"),
        ("-c:v ffv1 -pix_fmt yuv411p", "videoconvert"),
    ],
)
def test_a_file_that_is_refused_names_the_remedy_first(gst, options, remedy):
    ffmpeg(f"-f lavfi -i testsrc2=s=160x90:d=1 {options} {gst.folder / 'in.mkv'}")
    _, output = gst_launch("filesrc location=in.mkv ! decodebin ! cudalabel ! fakesink", gst.folder)
    assert remedy in next(line for line in output.splitlines() if "ERROR" in line)
