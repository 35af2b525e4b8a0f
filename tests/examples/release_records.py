"""Records what an earlier release does, as the files in released/ that test_released.py reads.

Usage, in a clone, with only that release's build in GST_PLUGIN_PATH:
    python3 tests/examples/release_records.py
"""

import json
import re
import shlex
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from support import output_of, picture_of, write_clip

COMMIT = "3a6ba1d"
RECORDS = Path(__file__).with_name("released")
TABLES = ["objects.csv", "counts.csv", "objects.jsonl", "counts.jsonl"]
SCENES = [
    picture_of((10, 20, 3, 5), (60, 40, 2, 2), (62, 42, 7, 1)),
    picture_of(),
    picture_of((0, 0, 9, 1), (50, 10, 30, 20)) // 4 * 3,
]
LABELLING = "filesrc location=scenes.mkv ! decodebin ! cudalabel"
TO_PICTURES = "videoconvert ! pngenc compression-level=0 ! multifilesink location=frame%03d.png"


def launch(pipeline, folder):
    output_of("gst-launch-1.0", *shlex.split(pipeline), cwd=folder)


def write_tables(folder):
    write_clip(folder / "scenes.mkv", SCENES)
    for suffix in ["csv", "jsonl"]:
        files = f"location=objects.{suffix} summary-location=counts.{suffix}"
        launch(f"{LABELLING} {files} ! fakesink", folder)


def write_input(path):
    """Two boxes that move, without loss. A decoder goes by the content and not by the name."""
    pictures = [
        picture_of((8 + 8 * step, 8, 28, 28), (70, 40 - 4 * step, 14, 12)) // 4 * 3 + 24
        for step in range(4)
    ]
    if path.suffix == ".png":
        Image.fromarray(255 - pictures[0]).save(path)
    elif path.suffix == ".mp4":
        coding = "-v error -y -f lavfi -i testsrc2=s=320x240 -frames:v 4 -c:v libx264"
        output_of("ffmpeg", *coding.split(), path)
    else:
        write_clip(path, pictures)


def play(pipeline, folder):
    """The frames that would be shown go to files."""
    for name in re.findall(r"filesrc location=(\S+)", pipeline):
        write_input(folder / name)
    pipeline = re.sub(r"(videotest|autovideo)src", "videotestsrc num-buffers=4", pipeline)
    launch(re.sub("(autovideo|fake)sink", TO_PICTURES, pipeline), folder)
    for name in re.findall(r"filesink location=(\S+)", pipeline):
        launch(f"filesrc location={name} ! decodebin ! {TO_PICTURES}", folder)


def outcome_of(pipeline, folder):
    play(pipeline, folder)
    frames = sorted(folder.glob("frame*.png"))
    with Image.open(frames[len(frames) // 2]) as image:
        middle = image.convert("L")
    return {
        "frames": len(frames),
        "size": list(middle.size),
        "thumbnail": middle.resize((6, 4), Image.Resampling.BOX).tobytes().hex(),
        "contrast": round(np.std(middle), 1),
        "rows": {table.name: table.read_text().count("\n") - 1 for table in folder.glob("*.csv")},
    }


def released_pipelines():
    pages = output_of("git", "ls-tree", "-r", "--name-only", COMMIT, "README.md", "docs").split()
    for page in (page for page in pages if page.endswith(".md")):
        text = re.sub(r" *\\\n *", " ", output_of("git", "show", f"{COMMIT}:{page}"))
        found = re.findall(
            r'^(?:\./dev exec )?gst-launch-1\.0 (.*)|"(autovideosrc .*)"', text, re.M
        )
        for number, (command, in_program) in enumerate(found):
            yield f"{Path(page).stem}-{number}", command or in_program


def record_pipelines():
    records = {}
    for name, pipeline in released_pipelines():
        records[name] = {"pipeline": pipeline}
        if "nvh264dec" not in pipeline:
            with TemporaryDirectory() as folder:
                records[name] |= outcome_of(pipeline, Path(folder))
    lines = (json.dumps({"name": name} | record) + "\n" for name, record in records.items())
    (RECORDS / "pipelines.jsonl").write_text("".join(lines))


def record_meta(folder):
    """The regions of the last scene, as they travel with its frame."""
    import gi

    gi.require_version("Gst", "1.0")
    from gi.repository import Gst

    Gst.init(None)
    description = LABELLING.replace("scenes.mkv", str(folder / "scenes.mkv"))
    pipeline = Gst.parse_launch(f"{description} ! appsink name=sink sync=false")
    pipeline.set_state(Gst.State.PLAYING)
    samples = [pipeline.get_by_name("sink").emit("pull-sample") for _ in SCENES]
    buffer = samples[-1].get_buffer()
    meta = buffer.get_custom_meta("CudaFiltersRegions").get_structure()
    (RECORDS / "regions.bin").write_bytes(meta.get_value("table").get_data())
    names = ["count", "truncated", "width", "height", "row-size"]
    (RECORDS / "regions.json").write_text(json.dumps({n: meta.get_value(n) for n in names}) + "\n")
    pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        write_tables(Path(scratch))
        for table in TABLES:
            shutil.copy(Path(scratch, table), RECORDS)
        record_meta(Path(scratch))
    record_pipelines()
