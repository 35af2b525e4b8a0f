"""Tables and pipelines of an earlier release still work. A build of it wrote released/."""

import ctypes
import json
import shutil

import numpy as np
import pytest
from manual import replaced
from release_records import RECORDS, SCENES, TABLES, outcome_of, play, write_tables
from support import names_in, regions_in, run

LINES = (RECORDS / "pipelines.jsonl").read_text().splitlines()
PIPELINES = {record["name"]: record for record in map(json.loads, LINES)}
RECORDED = [name for name, record in PIPELINES.items() if "frames" in record]
# Taps that sum to zero now leave chroma neutral. This is the changelog's step for the old colours.
UPGRADES = {"cudaconvolve-1": {"offset=128": "offset=128 alpha=independent"}}


def test_pandas_reads_its_table():
    pytest.importorskip("pandas")
    pytest.importorskip("matplotlib")
    example = names_in("plot_regions.py")
    table = example["read_regions"](RECORDS / "objects.csv")
    assert table.to_dict("records") == [
        pytest.approx({"frame": frame, "pts_ns": frame * 10**8} | region, abs=0.001)
        for frame, scene in enumerate(SCENES)
        for region in regions_in(scene)
    ]
    axes = {one.get_title(): one for one in example["plot"](table).axes}
    assert list(axes["Regions"].lines[0].get_ydata()) == [len(regions_in(s)) for s in SCENES]


def buffer_with_regions(gst, table, fields):
    """PyGObject cannot set the fields of a meta, so this calls the C functions."""
    library = ctypes.CDLL("libgstreamer-1.0.so.0")

    def call(name, *arguments):
        function = getattr(library, name)
        function.restype = ctypes.c_size_t
        return ctypes.c_void_p(function(*arguments))

    buffer = gst.Buffer.new()
    meta = call("gst_buffer_add_custom_meta", ctypes.c_void_p(hash(buffer)), b"CudaFiltersRegions")
    structure = call("gst_custom_meta_get_structure", meta)
    rows = call("g_bytes_new", table, ctypes.c_size_t(len(table)))
    call("gst_structure_set", structure, b"table", call("g_bytes_get_type"), rows, None)
    call("g_bytes_unref", rows)
    kinds = {"count": b"guint", "row-size": b"guint", "truncated": b"gboolean"}
    for name, value in fields.items():
        kind = call("g_type_from_name", kinds.get(name, b"gint"))
        call("gst_structure_set", structure, name.encode(), kind, int(value), None)
    return buffer


def test_the_package_reads_its_meta():
    pytest.importorskip("gi").require_version("Gst", "1.0")
    from gi.repository import Gst

    import gst_cuda_filters

    Gst.init(None)
    assert Gst.Plugin.load_by_name("cudafilters")
    fields = json.loads((RECORDS / "regions.json").read_text())
    buffer = buffer_with_regions(Gst, (RECORDS / "regions.bin").read_bytes(), fields)
    regions = gst_cuda_filters.Frame(Gst.Sample.new(buffer, None, None, None)).regions()
    rows = [dict(zip(regions.dtype.names, row, strict=True)) for row in regions.tolist()]
    assert rows == [pytest.approx(region) for region in regions_in(SCENES[-1])]


def test_the_same_input_gives_the_same_files(tmp_path):
    write_tables(tmp_path)
    for name in TABLES:
        assert (tmp_path / name).read_text() == (RECORDS / name).read_text()


def levels_of(thumbnail):
    return np.array(list(bytes.fromhex(thumbnail)))


@pytest.mark.parametrize("name", RECORDED)
def test_a_pipeline_of_its_manual_gives_what_it_gave(name, tmp_path):
    then = PIPELINES[name]
    now = outcome_of(then["pipeline"], tmp_path)
    for fact in ["frames", "size", "rows"]:
        assert now[fact] == then[fact]
    if name in UPGRADES:
        now = outcome_of(replaced(then["pipeline"], UPGRADES[name]), tmp_path)
    # Rounding, interpolation and the encoders of other GStreamer versions differ a little.
    assert levels_of(now["thumbnail"]) == pytest.approx(levels_of(then["thumbnail"]), abs=3)
    assert now["contrast"] == pytest.approx(then["contrast"], abs=1.5)


def exists(element):
    return run("gst-inspect-1.0", "--exists", element).returncode == 0


@pytest.mark.parametrize("name", [name for name in PIPELINES if name not in RECORDED])
def test_a_pipeline_of_its_manual_with_nvidias_codecs_gives_every_frame(name, tmp_path):
    pipeline = PIPELINES[name]["pipeline"]
    if not exists("nvh264dec") or not shutil.which("ffmpeg"):
        pytest.skip("It needs nvh264dec and FFmpeg.")
    if not exists("nvh264enc"):
        # Data centre GPUs have no encoder. This one is given the same CUDA memory.
        pipeline = pipeline.replace(
            "nvh264enc ! h264parse", "cudadownload ! videoconvert ! vp9enc deadline=1 ! vp9parse"
        )
    play(pipeline, tmp_path)
    assert len(list(tmp_path.glob("frame*.png"))) == 4
