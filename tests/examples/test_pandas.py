import sys

import pytest
from PIL import Image
from support import EXAMPLES, names_in, output_of, picture_of, run, write_clip

pytest.importorskip("pandas")
pytest.importorskip("matplotlib")
example = names_in("plot_regions.py")


@pytest.fixture
def table(tmp_path):
    pictures = [picture_of((10, 20, 3, 5), (60, 40, 2, 2)), picture_of(), picture_of((0, 0, 9, 1))]
    write_clip(tmp_path / "boxes.mkv", pictures)
    pipeline = "filesrc location=boxes.mkv ! decodebin ! cudalabel location=table.csv ! fakesink"
    output_of("gst-launch-1.0", *pipeline.split(), cwd=tmp_path)
    return (tmp_path / "table.csv").rename(tmp_path / "my 'table' ! é.csv")


def test_the_plot_shows_centroids_and_counts(table):
    axes = {one.get_title(): one for one in example["plot"](example["read_regions"](table)).axes}
    centroids = axes["Centroids"].collections[0].get_offsets()
    assert centroids.tolist() == [[11, 22], [60.5, 40.5], [4, 0]]
    assert axes["Regions"].lines[0].get_xydata().tolist() == [[0, 2], [1, 0], [2, 1]]


def test_times_stay_exact_beside_a_missing_one(tmp_path):
    time = 2**60 + 1
    (tmp_path / "table.csv").write_text(f"frame,pts_ns\n0,\n1,{time}\n")
    assert int(example["read_regions"](tmp_path / "table.csv")["pts_ns"][1]) == time


def test_the_program_writes_a_picture(table):
    picture = table.with_suffix(".png")
    output_of(sys.executable, EXAMPLES / "plot_regions.py", table, picture)
    with Image.open(picture) as image:
        assert image.convert("L").getextrema() == (0, 255)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("frame,cx,cy\n", "lists no regions"), ("frame,count\n0,1\n", "has no column 'cx'")],
)
def test_a_table_without_regions_is_an_error(tmp_path, text, complaint):
    (tmp_path / "table.csv").write_text(text)
    result = run(sys.executable, EXAMPLES / "plot_regions.py", "table.csv", "a.png", cwd=tmp_path)
    assert result.returncode == 1
    assert complaint in result.stderr
