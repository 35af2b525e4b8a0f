"""Device memory in PyTorch and CuPy."""

import os
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("gi")
from gst_cuda_filters import PipelineError, frames

FRAMES = 60
SOURCE = (
    f"videotestsrc pattern=ball num-buffers={FRAMES} ! video/x-raw,format=NV12,width=322,height=242"
    " ! cudagauss backend=cuda attach-plane=true"
)
CLIP = Path(__file__).parents[1] / "check" / "two_sizes.h264"
SEQUENCE_START = b"\0\0\0\1\x67"
PIPELINES = {
    "own-memory": f"{SOURCE} ! cudatensor width=160",
    "cuda-memory": f"{SOURCE} ! video/x-raw(memory:CUDAMemory) ! cudatensor width=160",
    # Its context is not the primary one, in which the consumers work.
    "decoder": (
        "filesrc location=clip.h264 ! h264parse ! nvh264dec"
        " ! cudagauss attach-plane=true ! cudatensor"
    ),
}


@pytest.fixture(autouse=True, scope="module")
def _gpu():
    try:
        next(frames(SOURCE))
    except PipelineError as error:
        if os.environ.get("CUDAFILTERS_REQUIRE_GPU") == "1":
            raise
        pytest.skip(str(error))


@pytest.fixture
def _clip(tmp_path, monkeypatch):
    two_frames = SEQUENCE_START + CLIP.read_bytes().split(SEQUENCE_START)[1]
    (tmp_path / "clip.h264").write_bytes(two_frames * (FRAMES // 2))
    monkeypatch.chdir(tmp_path)


def results_of(frame):
    return [frame.tensor(), frame.plane("gauss"), frame.picture(0), frame.picture(1)]


class Torch:
    def __init__(self):
        self.library = pytest.importorskip("torch")
        self.stream = self.library.cuda.stream(self.library.cuda.Stream())

    def dawdle(self):
        self.library.cuda._sleep(10_000_000)

    def copy(self, array):
        view = self.library.from_dlpack(array)
        assert view.is_cuda
        assert view.data_ptr() == self.library.from_dlpack(array).data_ptr()
        return view.clone()

    def to_host(self, copy):
        return copy.cpu().numpy()


class CuPy:
    def __init__(self):
        self.library = pytest.importorskip("cupy")
        self.stream = self.library.cuda.Stream(non_blocking=True)
        self.spin = self.library.RawKernel(
            'extern "C" __global__ void spin() {'
            " for (long long end = clock64() + 10000000; clock64() < end;) {} }",
            "spin",
        )

    def dawdle(self):
        self.spin((1,), (1,), ())

    def copy(self, array):
        return self.library.from_dlpack(array).copy()

    def to_host(self, copy):
        return copy.get()


@pytest.mark.usefixtures("_clip")
@pytest.mark.parametrize("pipeline", PIPELINES.values(), ids=PIPELINES)
@pytest.mark.parametrize("library", [Torch, CuPy])
def test_a_slow_consumer_on_its_own_stream_sees_every_frame(library, pipeline):
    expected = [[np.array(result) for result in results_of(frame)] for frame in frames(pipeline)]
    consumer, copies = library(), []
    with consumer.stream:
        for frame in frames(pipeline):
            consumer.dawdle()
            copies.append([consumer.copy(result) for result in results_of(frame)])
        assert len(copies) == FRAMES
        for ours, theirs in zip(expected, copies, strict=True):
            for values, copy in zip(ours, theirs, strict=True):
                np.testing.assert_array_equal(consumer.to_host(copy), values)


def test_an_empty_batch_is_on_the_gpu_too():
    torch = pytest.importorskip("torch")
    frame = next(frames(f"{SOURCE} ! cudatensor region=meta width=8 height=8"))
    batch = torch.from_dlpack(frame.tensor())
    assert (batch.is_cuda, batch.shape) == (True, (0, 3, 8, 8))


def test_a_view_may_outlive_the_name_of_its_stream():
    cupy = pytest.importorskip("cupy")
    tensor = next(frames(PIPELINES["own-memory"])).tensor()
    with cupy.cuda.Stream():
        view = cupy.from_dlpack(tensor)
    cupy.cuda.Device().synchronize()
    np.testing.assert_array_equal(view.get(), tensor)
    del view
    cupy.cuda.Device().synchronize()
