"""The files that cudalabel writes, also when a run fails or is killed."""

import json
import resource
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest
from launch import gst_launch

COLUMNS = "frame,pts_ns,label,x,y,width,height,area,cx,cy,mean,touches_border"
WHITE = "videotestsrc pattern=white {} ! video/x-raw,format=GRAY8,width=4,height=2,framerate=25/1"
PREVIOUS = "the table of an earlier run\n" * 50


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


@contextmanager
def running(gst, pipeline):
    words = ["gst-launch-1.0", "-q", *gst.on_backend(pipeline).split()]
    with subprocess.Popen(words, cwd=gst.folder) as process:
        try:
            yield process
        finally:
            process.kill()


def lines_of(path):
    return path.read_text().splitlines() if path.exists() else []


@pytest.mark.parametrize("name", ["a.jsonl", "A.JSONL", "a.ndjson"])
def test_json_lines_and_the_summary_have_every_frame(gst, name):
    gst.run(
        f"{WHITE.format('num-buffers=2')} ! cudalabel location={name} batch-size=8"
        " ! cudalabel invert=true summary-location=b.csv ! fakesink"
    )
    rows = [json.loads(line) for line in lines_of(gst.folder / name)]
    assert [",".join(row) for row in rows] == [COLUMNS] * 2
    assert list(rows[1].values())[:10] == [1, 40_000_000, 1, 0, 0, 4, 2, 8, 1.5, 0.5]
    assert (
        gst.folder / "b.csv"
    ).read_text() == "frame,pts_ns,count,truncated\n0,0,0,0\n1,40000000,0,0\n"


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_process_leaves_the_rows_of_all_frames_that_went_on(gst, ending):
    regions, summary, frames = (gst.folder / name for name in ["r.csv", "s.csv", "frames"])
    pipeline = (
        f"{WHITE.format('is-live=true')} ! cudalabel location=r.csv summary-location=s.csv"
        " ! filesink location=frames buffer-mode=unbuffered"
    )
    with running(gst, pipeline) as process:
        wait_for(lambda: frames.exists() and frames.stat().st_size >= 5 * 8)
        process.send_signal(ending)
        process.wait()
    for table, ending_of_row in [(regions, ",1,0,0,4,2,8,1.5,0.5,235.0,1\n"), (summary, ",1,0\n")]:
        rows = table.read_text().splitlines(keepends=True)[1:]
        assert len(rows) >= frames.stat().st_size / 8
        assert all(row.endswith(ending_of_row) for row in rows)


def test_a_reader_that_has_the_file_open_follows_it(gst):
    (gst.folder / "s.csv").touch()
    pipeline = f"{WHITE.format('is-live=true')} ! cudalabel summary-location=s.csv ! fakesink"
    with (gst.folder / "s.csv").open() as reader, running(gst, pipeline):
        lines = []
        wait_for(lambda: lines.extend(reader.readlines()) or len(lines) > 2)
        # A buffered writer would show thousands of bytes at once.
        assert len(lines) < 200
    assert [line.split(",")[0] for line in lines[:3]] == ["frame", "0", "1"]


@pytest.mark.parametrize(
    "pipeline",
    [
        "filesrc location=mistyped.webm ! decodebin ! {} ! fakesink",
        "filesrc location=old.csv ! jpegdec ! {} ! fakesink",
        "videotestsrc ! identity error-after=1 ! {} ! fakesink",
        "videotestsrc ! cudacompare reference=file reference-location=mistyped.png ! {} ! fakesink",
        "videotestsrc ! video/x-raw,format=I420 ! {} threshold=256 ! fakesink",
        "videotestsrc ! {} ! filesink location=missing/out",
        "videotestsrc ! {} ! cudalabel location=./old.csv ! fakesink",
    ],
)
def test_a_run_that_fails_before_its_first_frame_changes_no_file(gst, pipeline):
    (gst.folder / "old.csv").write_text(PREVIOUS)
    with pytest.raises(AssertionError):
        gst.run(pipeline.format("cudalabel location=old.csv summary-location=new.csv"))
    assert (gst.folder / "old.csv").read_text() == PREVIOUS
    assert not (gst.folder / "new.csv").exists()


def test_a_stream_without_frames_leaves_a_table_without_rows(gst):
    (gst.folder / "old.csv").write_text(PREVIOUS)
    gst.run("videotestsrc num-buffers=0 ! cudalabel location=old.csv ! fakesink")
    assert lines_of(gst.folder / "old.csv") == [COLUMNS]


def test_a_table_that_another_process_writes_is_refused(gst):
    table = gst.folder / "s.csv"
    (gst.folder / "link.csv").symlink_to(table)
    with running(gst, f"{WHITE.format('is-live=true')} ! cudalabel location=s.csv ! fakesink"):
        wait_for(lambda: len(lines_of(table)) > 1)
        assert "Give each its own file" in gst.error_of("cudalabel summary-location=link.csv")
    header, *rows = lines_of(table)
    assert header == COLUMNS
    assert [int(row.split(",")[0]) for row in rows] == list(range(len(rows)))


def test_a_device_may_be_shared(gst):
    element = "cudalabel summary-location=/dev/stdout"
    pipeline = f"-q {WHITE.format('num-buffers=1')} ! {element} ! {element} ! fakesink"
    played, output = gst_launch(gst.on_backend(pipeline))
    assert played
    assert output.count("\n0,0,1,0\n") == 2


def test_a_full_disk_leaves_whole_rows(gst):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    pipeline = "videotestsrc pattern=snow num-buffers=9 ! cudalabel location=r.csv ! fakesink"
    gst.run(pipeline.replace("r.csv", "whole.csv"))
    result = subprocess.run(
        ["gst-launch-1.0", *gst.on_backend(pipeline).split()],
        cwd=gst.folder,
        preexec_fn=limit_files,
        restore_signals=False,
        capture_output=True,
        text=True,
        check=False,
    )
    assert 'Cannot write to "r.csv"' in result.stderr
    rows = lines_of(gst.folder / "r.csv")
    assert len(rows) > 50
    assert rows == lines_of(gst.folder / "whole.csv")[: len(rows)]


@pytest.mark.parametrize(
    ("properties", "complaint"),
    [
        ("location=missing/table.csv", 'Cannot open "missing/table.csv"'),
        ("location=/dev/full", 'Cannot write to "/dev/full"'),
        ("summary-location=/dev/full batch-size=8", 'Cannot write to "/dev/full"'),
        ("location=a.csv summary-location=./a.csv", "Give each its own file"),
        ("location=a.csv ! cudalabel location=a.csv", "Give each its own file"),
    ],
)
def test_a_file_that_cannot_be_written_is_an_error(gst, properties, complaint):
    assert complaint in gst.error_of(f"cudalabel {properties}")
