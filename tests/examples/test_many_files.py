import contextlib
import csv
import os
import site
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from support import AWKWARD_NAME, EXAMPLES, blurred, picture_of, regions_in, run, write_clip

# Despite its name, this keeps Ray on the loopback address on Linux too. Ray reads it on import.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"

pytest.importorskip("gi")
pytest.importorskip("pandas")
psutil = pytest.importorskip("psutil")

PROGRAM = [sys.executable, EXAMPLES / "many_files.py", "--output", "merged.csv"]
MEASURES = ("label", "x", "y", "width", "height", "area", "cx", "cy")


@pytest.fixture(autouse=True)
def _in_own_folder(monkeypatch, tmp_path):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cluster(monkeypatch):
    """Ray only keeps count of GPUs, so its one GPU need not be real."""
    ray = pytest.importorskip("ray")
    # Not under tmp_path, which is too long for Ray's sockets.
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # Without this file Ray asks the cloud metadata addresses where it runs, statistics or not.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        monkeypatch.setenv("PYTHONUSERBASE", site.getuserbase())
        monkeypatch.setenv("HOME", home)
        monkeypatch.setenv("RAY_TMPDIR", home)
        monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        started = ray.init(
            "local", num_cpus=2, num_gpus=1, include_dashboard=False, object_store_memory=10**8
        )
        monkeypatch.setenv("RAY_ADDRESS", started.address_info["gcs_address"])
        yield ray
        ray.shutdown()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


def descendant_reading(path):
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(OSError):
            if any(file.readlink() == path for file in Path(f"/proc/{process.pid}/fd").iterdir()):
                return process
    return None


def moving_boxes(frames, top):
    return [picture_of((5 + 4 * frame, top, 8, 6), (70, 45, 12, 9)) for frame in range(frames)]


def assert_merged(clips):
    with Path("merged.csv").open() as merged:
        found = [
            (row["file"], int(row["frame"]), *(float(row[key]) for key in MEASURES))
            for row in csv.DictReader(merged)
        ]
    assert found == [
        pytest.approx((name, frame, *(region[key] for key in MEASURES)))
        for name, pictures in clips.items()
        for frame, picture in enumerate(pictures)
        for region in regions_in(blurred(picture, 1))
    ]


def network_sockets_of(program):
    found = []
    for process in [program, *program.children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            found += process.net_connections("inet")
    return found


@pytest.mark.parametrize("on_cluster", [False, True])
def test_the_video_of_a_killed_worker_is_done_again(request, tmp_path, on_cluster):
    ray = request.getfixturevalue("cluster") if on_cluster else None
    clips = {
        "stalls.mkv": moving_boxes(8, top=5),
        AWKWARD_NAME: moving_boxes(3, top=15),
        "dark.mkv": [picture_of()],
    }
    for name, pictures in clips.items():
        write_clip(tmp_path / name, pictures)

    # A pipe with half of the video holds its worker in mid-stream.
    stalls = (tmp_path / "stalls.mkv").resolve()
    whole = stalls.rename(tmp_path / "whole.mkv")
    os.mkfifo(stalls)
    log = tmp_path / "progress.txt"
    with stalls.open("r+b", buffering=0) as pipe, log.open("w") as progress:
        pipe.write(whole.read_bytes()[: whole.stat().st_size // 2])
        program = subprocess.Popen([*PROGRAM, "--gpu-share", "0.375", *clips], stdout=progress)
        try:
            worker = wait_for(lambda: descendant_reading(stalls))
            if ray:
                wait_for(lambda: "[2/3]" in log.read_text())
                wait_for(lambda: ray.available_resources().get("GPU") == 1 - 0.375)
            else:
                assert not network_sockets_of(psutil.Process(program.pid))
            whole.replace(stalls)
            worker.kill()
            assert program.wait(120) == 0
        finally:
            program.kill()

    assert "] stalls.mkv: 16 regions" in log.read_text()
    assert_merged(clips)


def test_an_error_is_retried_and_a_lasting_one_spares_the_others(tmp_path):
    clips = {"late.mkv": moving_boxes(2, top=5)}
    whole = write_clip(tmp_path / "whole.mkv", clips["late.mkv"])
    (tmp_path / "broken.mkv").write_text("This is no video.")

    # The first attempt finds a pipe that ends without data.
    late = (tmp_path / "late.mkv").resolve()
    os.mkfifo(late)
    program = subprocess.Popen([*PROGRAM, "broken.mkv", *clips], stdout=subprocess.PIPE, text=True)
    try:
        with late.open("r+b", buffering=0):
            wait_for(lambda: descendant_reading(late))
            whole.replace(late)
        progress, _ = program.communicate(timeout=120)
    finally:
        program.terminate()

    assert program.returncode == 1
    assert "broken.mkv: failed: " in progress
    assert_merged(clips)


def test_a_name_like_a_formula_stays_a_path(tmp_path):
    pictures = moving_boxes(1, top=5)
    write_clip(tmp_path / "=1+1.mkv", pictures)
    assert run(*PROGRAM, "=1+1.mkv").returncode == 0
    assert_merged({"./=1+1.mkv": pictures})


def test_the_output_cannot_replace_a_video():
    assert "is one of the videos" in run(*PROGRAM, "./merged.csv").stderr
