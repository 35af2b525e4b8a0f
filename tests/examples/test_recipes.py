"""The recipes, pasted into a shell, do their whole job. tests/reference has those that count."""

import csv
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from manual import blocks_under, replaced
from media import (
    BLACK,
    HEIGHT,
    PITCH,
    RATE,
    WHITE,
    WIDTH,
    detail_in,
    duration_of,
    ffmpeg,
    luma_of,
    packets_of,
    pan,
    psnr,
    streams_of,
    tone_of,
    write_video,
)
from support import output_of

pytestmark = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="It needs FFmpeg.")

FRAMES = 12
INPUT, OUTPUT = Path("in.webm"), Path("out.mkv")
# The edges of a pan show what no other frame has.
INNER = np.s_[:, 8:-8, 16:-16]


@pytest.fixture(autouse=True)
def _in_own_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def paste(commands):
    output_of("sh", "-ec", commands, stdin=subprocess.DEVNULL)


def follow(heading, replacements=None, block=0):
    paste(replaced(blocks_under(heading)[block], replacements or {}))


def pictures_of_whole_job(path=OUTPUT):
    """Checks first that the file is as long as the input, and has its very sound."""
    assert packets_of(path) == packets_of(INPUT)
    assert duration_of(path) == pytest.approx(duration_of(INPUT), abs=1 / RATE)
    return luma_of(path)


def with_square(luma, level=WHITE):
    """A square of 24 pixels enters in the third frame. Returns its left edge in each frame."""
    lefts = {frame: 20 + 8 * frame for frame in range(2, len(luma))}
    for frame, left in lefts.items():
        luma[frame, 60:84, left : left + 24] = level
    return lefts


@pytest.mark.parametrize("tracks", [0, 1, 2])
def test_a_fixed_area_is_black_and_the_rest_is_kept(tracks):
    truth = pan(range(FRAMES))
    write_video(INPUT, truth, tracks=tracks)
    follow("Hide a fixed area")
    assert len(streams_of(OUTPUT, "audio")) == tracks
    truth[:, 30:110, 40:160] = BLACK
    assert psnr(pictures_of_whole_job(), truth) > 42


def test_the_fixed_area_of_a_phones_video_is_where_a_player_shows_it():
    stored = pan(range(3), (320, 180))
    write_video(Path("stored.mp4"), stored, tracks=0)
    ffmpeg("-display_rotation 90 -i stored.mp4 -c copy -f mp4", INPUT)
    follow("Hide a fixed area")
    truth = np.rot90(stored, axes=(1, 2)).copy()
    truth[:, 30:110, 40:160] = BLACK
    assert psnr(luma_of(OUTPUT), truth) > 42


def test_the_encoder_keeps_the_last_frames_of_noisy_video():
    noisy = np.random.default_rng(1).normal(pan(range(33), (640, 360)), 12).clip(0, 255)
    write_video(INPUT, noisy)
    follow("Hide a fixed area")
    assert len(pictures_of_whole_job()) == len(noisy)


def test_pictures_that_start_late_stay_in_sync():
    write_video(INPUT, pan(range(FRAMES)), delay=0.5)
    follow("Hide a fixed area")
    video, sound = (float(streams_of(OUTPUT, kind)[0]["start_time"]) for kind in ("video", "audio"))
    assert video - sound == pytest.approx(0.5, abs=0.02)


def test_the_sound_can_be_kept_without_ffmpeg():
    """The clip is longer than a queue, so that a branch which waits for the other would stall."""
    write_video(INPUT, pan(range(4 * RATE)))
    pipeline = blocks_under("From 24 to 60 frames a second")[0].split("\nffmpeg")[0]
    names = {"decodebin": "decodebin name=in", "webmmux": "webmmux name=out"}
    paste(f"{replaced(pipeline, names)} {blocks_under('Quality and sound')[0]}")
    assert len(luma_of(Path("video.webm"))) == 4 * 60
    assert tone_of(Path("video.webm")) == pytest.approx((4, PITCH), rel=0.02)


def test_without_a_detector_every_frame_is_blurred():
    truth = pan(range(FRAMES))
    write_video(INPUT, truth)
    follow("Blur faces")
    blurred = pictures_of_whole_job()
    assert blurred.shape == truth.shape
    assert detail_in(blurred) < detail_in(truth) / 10


def test_with_a_detector_only_its_boxes_are_blurred():
    truth = pan(range(FRAMES)) * 0.6
    truth[:, 60:84, 100:124] = np.where(np.arange(24) % 6 < 3, WHITE, 190)
    write_video(INPUT, truth)
    follow("Blur faces", {"identity": "cudalabel threshold=170", "types=face": "types=region"})
    blurred = pictures_of_whole_job()
    stripes, far = np.s_[:, 66:78, 106:118], np.s_[:, :, 160:]
    assert detail_in(blurred[stripes]) < detail_in(truth[stripes]) / 5
    assert psnr(blurred[far], truth[far]) > 42


def test_the_noise_is_removed():
    truth = pan(range(FRAMES))
    noisy = np.random.default_rng(1).normal(truth, 10).clip(0, 255)
    write_video(INPUT, noisy)
    follow("Denoise")
    assert psnr(pictures_of_whole_job(), truth) > psnr(noisy, truth) + 10


def test_60_frames_a_second_show_the_true_motion():
    write_video(INPUT, pan(range(FRAMES)))
    follow("From 24 to 60 frames a second")
    made = pictures_of_whole_job()
    assert streams_of(OUTPUT, "video")[0]["r_frame_rate"] == "60/1"
    assert len(made) == FRAMES * 60 // RATE
    times = np.arange(0, FRAMES - 1, RATE / 60)
    assert psnr(made[: len(times)][INNER], pan(times)[INNER]) > 42


@pytest.mark.parametrize("tracks", [0, 1])
def test_slow_motion_is_four_times_as_long_at_the_same_pitch(tracks):
    write_video(INPUT, pan(range(RATE)), tracks=tracks)
    follow("Slow motion")
    made = luma_of(OUTPUT)
    assert len(made) == 4 * RATE
    assert duration_of(OUTPUT) == pytest.approx(4, abs=0.05)
    times = np.arange(0, RATE - 1, 0.25)
    assert psnr(made[: len(times)][INNER], pan(times)[INNER]) > 42
    if tracks:
        assert tone_of(OUTPUT) == pytest.approx((4, PITCH), rel=0.04)


def pq_of(light):
    """SMPTE ST 2084, from cd/m²."""
    power = (light / 10000) ** (2610 / 16384)
    return ((3424 + 2413 * 32 * power) / (4096 + 2392 * 32 * power)) ** (2523 / 32)


def test_hdr_keeps_its_shadows_and_its_highlights():
    light = np.array([1, 5, 20, 60, 203, 300, 500, 1000])
    row = np.repeat(64 + 876 * pq_of(light), WIDTH // len(light))
    tags = "-color_trc smpte2084 -color_primaries bt2020 -colorspace bt2020nc -color_range tv"
    write_video(INPUT, np.tile(row, (FRAMES, HEIGHT, 1)), form="yuv420p10le", tags=tags)
    follow("From HDR to SDR")
    (video,) = streams_of(OUTPUT, "video")
    assert video["pix_fmt"] == "yuv420p"
    assert {video[f"color_{name}"] for name in ("transfer", "primaries", "space")} == {"bt709"}
    levels = pictures_of_whole_job()[-1, HEIGHT // 2, 16::32]
    # BT.2390 leaves light below its knee alone, and BT.2408 puts white at 203 cd/m².
    shadows = BLACK + (WHITE - BLACK) * (light[:4] / 203) ** (1 / 2.4)
    assert levels[:4] == pytest.approx(shadows, abs=2)
    assert (np.diff(levels) > 0).all()
    assert levels[-1] == pytest.approx(WHITE, abs=1)


def test_the_ladder_has_each_size_with_the_sound():
    write_video(INPUT, pan(range(3), (1280, 720)))
    follow("A ladder of sizes")
    for size in [(1280, 720), (854, 480), (640, 360)]:
        assert psnr(pictures_of_whole_job(Path(f"{size[1]}.mkv")), pan(range(3), size)) > 42


def test_the_ladder_of_a_phones_video_is_upright():
    write_video(Path("stored.mp4"), pan(range(3)), tracks=0)
    ffmpeg("-display_rotation 90 -i stored.mp4 -c copy -f mp4", INPUT)
    follow("A ladder of sizes")
    upright = np.rot90(pan(range(3), (360, 202)), axes=(1, 2))
    assert psnr(luma_of(Path("360.mkv")), upright) > 38


def test_motion_is_listed_where_it_is():
    luma = pan([0] * FRAMES) * 0.6
    lefts = with_square(luma)
    write_video(INPUT, luma)
    follow("Detect motion", {"autovideosink": "fakesink"})
    rows = csv.DictReader(Path("motion.csv").read_text().splitlines())
    boxes = [[int(row[name]) for name in ("frame", "x", "y", "width", "height")] for row in rows]
    assert boxes == [[frame, left, 60, 24, 24] for frame, left in lefts.items()]


@pytest.mark.parametrize("block", [0, 1], ids=["tensor", "frame"])
def test_a_detector_gets_the_picture_between_grey_borders(block):
    write_video(INPUT, pan(range(2)))
    sink = {"! fakesink": ["output=tensor", ""][block] + " ! filesink location=seen"}
    follow("Feed a detector", sink, block)
    if block == 0:
        seen = 255 * np.fromfile("seen", np.float32).reshape(2, 3, 640, 640)
    else:
        seen = np.fromfile("seen", np.uint8).reshape(2, 640, 640, 3).transpose(0, 3, 1, 2)
    truth = np.full((2, 640, 640), float(0x72))
    truth[:, 140:500] = (pan(range(2), (640, 360)) - BLACK) * 255 / (WHITE - BLACK)
    assert psnr(seen, truth[:, None]) > 42


@pytest.mark.parametrize("coding", ["format=YUY2", "format=I420 ! jpegenc"], ids=["raw", "jpeg"])
def test_a_recording_that_is_interrupted_is_a_whole_file(coding):
    camera = "videotestsrc is-live=true pattern=ball ! video/x-raw,width=160,height=120"
    sources = {
        "v4l2src": f"{camera},framerate=10/1,{coding}",
        "autoaudiosrc": f"audiotestsrc is-live=true freq={PITCH}",
        "\\\n": " ",
    }
    command = shlex.split(replaced(blocks_under("Record a camera")[0], sources))
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as recorder:
        assert any("New clock" in line for line in recorder.stdout)
        time.sleep(2)
        recorder.send_signal(signal.SIGINT)
        assert "Got EOS" in recorder.communicate(timeout=60)[0]
    recording = Path("out.webm")
    seconds, pitch = tone_of(recording)
    assert seconds > 1
    assert pitch == pytest.approx(PITCH, abs=2)
    assert duration_of(recording) == pytest.approx(seconds, abs=0.5)
    pictures = luma_of(recording)
    assert len(pictures) == pytest.approx(10 * seconds, abs=5)
    # The source's ball has a radius of 20 pixels.
    assert (pictures > 128).sum((1, 2)) == pytest.approx(np.pi * 20**2, rel=0.2)
