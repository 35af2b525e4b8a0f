import re
import subprocess

import h264
import numpy as np
import pytest
from formats import FORMATS
from launch import Launcher, gst_launch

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


def test_the_plugin_links_no_nvidia_library():
    details = subprocess.check_output(["gst-inspect-1.0", "cudafilters"], text=True)
    path = re.search(r"/.*libgstcudafilters\.so", details).group()
    libraries = subprocess.check_output(["ldd", path], text=True)
    assert "libgstreamer" in libraries
    assert not re.search(r"lib(cuda|cudart|npp\w*|nvrtc)\.so", libraries)


@pytest.mark.only_on("cuda")
def test_a_hardware_decoder_feeds_cuda_memory_through(gst):
    frames = [FORMATS["I420"].noise(320, 240, seed) for seed in range(8)]
    (gst.folder / "in.h264").write_bytes(h264.encode(frames))
    result = gst.frames_of(
        "filesrc location=in.h264 ! h264parse ! nvh264dec ! video/x-raw(memory:CUDAMemory)"
        " ! cudagauss ! cudaconvert ! cudadownload",
        FORMATS["I420"],
        (320, 240),
    )
    on_cpu = Launcher("cpu", gst.folder).filter_all("cudagauss", FORMATS["I420"], frames)
    for ours, expected in zip(result, on_cpu, strict=True):
        assert max(np.abs(a - b).max() for a, b in zip(ours, expected, strict=True)) <= 1


def test_a_clip_goes_through_all_five_elements(gst, data):
    gst.run(
        f"filesrc location={gst.link(data / 'clips/dog_720p.webm')} ! decodebin"
        " ! cudainterp ! video/x-raw,framerate=60/1 ! cudaresize ! video/x-raw,width=640,height=360"
        " ! cudagauss sigma=2 ! cudadct quality=50 ! cudalabel output=overlay location=objects.csv"
        " ! videoconvert ! vp8enc deadline=1 ! webmmux ! filesink location=out.webm"
    )
    assert len(gst.decode("out.webm", (640, 360))) == 66
    table = np.genfromtxt(gst.folder / "objects.csv", delimiter=",", names=True)
    assert set(table["frame"]) == set(range(66))
