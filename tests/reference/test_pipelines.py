import os
import re
import resource
import subprocess
from itertools import chain

import h264
import numpy as np
import pytest
from formats import FORMATS
from launch import Launcher, gst_launch
from PIL import Image

TWO_ELEMENTS = "videotestsrc num-buffers=1 ! cudagauss {} ! cudadct ! fakesink"


def without_gpu(properties):
    return gst_launch(TWO_ELEMENTS.format(properties), CUDA_VISIBLE_DEVICES="-1")


def test_auto_warns_once_that_it_runs_on_the_cpu():
    played, output = without_gpu("")
    assert played
    assert output.count("Running on the CPU") == 1


@pytest.mark.parametrize("properties", ["backend=cuda", "cuda-device-id=0"])
def test_asking_for_a_gpu_fails_with_the_reason(properties):
    played, output = without_gpu(properties)
    assert not played
    assert re.search("no NVIDIA driver|found no GPU|without CUDA", output)


@pytest.mark.only_on("cuda")
def test_auto_takes_the_gpu():
    _, output = gst_launch("-v " + TWO_ELEMENTS.format(""))
    assert output.count("active-backend = cuda") == 2


@pytest.mark.only_on("cuda")
def test_a_gpu_that_is_not_there_is_an_error(gst):
    assert "There is no GPU 99" in gst.error_of("cudagauss cuda-device-id=99")


@pytest.mark.only_on("cpu")
@pytest.mark.skipif(
    "libasan" in os.environ.get("LD_PRELOAD", ""),
    reason="AddressSanitizer needs more than the limit",
)
def test_lack_of_memory_is_an_error(gst):
    limits = resource.getrlimit(resource.RLIMIT_DATA)
    gigabyte_frames = (
        "videoconvert ! video/x-raw,format=RGBA,width=64,height=64"
        " ! cudaresize ! video/x-raw,width=16384,height=16384"
    )
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, limits[1]))
    try:
        assert "use smaller frames" in gst.error_of(gigabyte_frames)
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, limits)


def test_the_log_explains_each_decision(gst):
    played, log = gst_launch(
        gst.on_backend("videotestsrc num-buffers=1 ! cudagauss sigma=0 ! cudagauss ! fakesink"),
        GST_DEBUG="cudafilters:6",
    )
    wanted = ["running on", "caps:", "offered upstream:", "output pool:", "passthrough:", "kernel:"]
    if gst.backend == "cuda":
        wanted += ["upload:", "download:"]
    assert played
    assert [words for words in wanted if words not in log] == []


def test_the_plugin_links_no_nvidia_library():
    details = subprocess.check_output(["gst-inspect-1.0", "cudafilters"], text=True)
    path = re.search(r"/.*libgstcudafilters\.so", details).group()
    libraries = subprocess.check_output(["ldd", path], text=True)
    assert "libgstreamer" in libraries
    assert not re.search(r"lib(cuda|cudart|npp\w*|nvrtc)\.so", libraries)


@pytest.mark.only_on("cuda")
def test_a_hardware_decoder_feeds_cuda_memory_through(gst):
    nv12, planar = FORMATS["NV12"], FORMATS["I420"]
    frames = [planar.noise(320, 240, seed) for seed in range(8)]
    (gst.folder / "in.h264").write_bytes(h264.encode(frames))
    decoder = "filesrc location=in.h264 ! h264parse ! nvh264dec"
    on_gpu = f"{decoder} ! video/x-raw(memory:CUDAMemory) ! cudagauss ! cudaconvert ! cudadownload"
    cpu = Launcher("cpu", gst.folder)

    def assert_agree(ours, expected):
        assert len(ours) == len(expected) == len(frames)
        for a, b in zip(chain(*ours), chain(*expected), strict=True):
            assert np.abs(a - b).max() <= 1

    interleaved = [[y, np.dstack([u, v])] for y, u, v in frames]
    assert_agree(
        gst.frames_of(on_gpu, nv12, (320, 240)), cpu.filter_all("cudagauss", nv12, interleaved)
    )
    on_cpu = f"{decoder} ! cudagauss ! cudaupload ! cudaconvert ! cudadownload"
    assert_agree(
        gst.frames_of(on_gpu, planar, (320, 240)), cpu.frames_of(on_cpu, planar, (320, 240))
    )


@pytest.mark.parametrize("decoder", ["decodebin", "pngdec", "pngdec ! videoconvert"])
def test_a_decoded_frame_beyond_the_limit_is_explained(gst, decoder):
    Image.new("RGB", (16400, 16)).save(gst.folder / "wide.png")
    with pytest.raises(AssertionError, match="16400x16 are refused: no side may be longer than"):
        gst.run(f"filesrc location=wide.png ! {decoder} ! cudagauss ! fakesink")


@pytest.mark.parametrize(
    "remedy", ["videoscale", "videoconvert ! videoscale ! queue", "videocrop right=16"]
)
def test_a_frame_beyond_the_limit_can_be_made_to_fit(gst, remedy):
    Image.new("RGB", (16400, 16), "white").save(gst.folder / "wide.png")
    gst.run(f"filesrc location=wide.png ! decodebin ! {remedy} ! cudagauss ! filesink location=out")
    assert set((gst.folder / "out").read_bytes()) == {255}
