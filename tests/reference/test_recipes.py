"""The manual's recipes for counting give the true counts."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

RECIPES = Path(__file__).parents[2] / "docs" / "recipes.md"


def recipes_under(heading):
    section = RECIPES.read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
    lines = re.findall(r"^gst-launch-1\.0 (.*)", section.replace("\\\n", " "), re.M)
    return [" ".join(shlex.split(line)) for line in lines]


def play(gst, recipe, path, table, frames=-1):
    source = f"location={gst.link(path)} ! decodebin ! identity eos-after={frames}"
    gst.run(recipe.replace("location=in.webm ! decodebin", source))
    return np.genfromtxt(gst.folder / table, delimiter=",", names=True, ndmin=1)


@pytest.mark.parametrize("recipe", recipes_under("Count objects"), ids=["otsu", "local"])
def test_there_are_24_coins(gst, data, recipe):
    assert play(gst, recipe, data / "stills" / "coins.png", "counts.csv")["count"].tolist() == [24]


@pytest.mark.parametrize(
    "recipe",
    [
        recipes_under("Count objects")[0],
        "filesrc location=in.webm ! decodebin"
        " ! cudacompare reference=otsu min-contrast=30 output=passthrough"
        " ! cudalabel mode=mask summary-location=counts.csv ! fakesink",
    ],
    ids=["recipe", "otsu-alone"],
)
def test_an_empty_road_has_no_objects(gst, data, recipe):
    counts = play(gst, recipe, data / "counting" / "cars.mp4", "counts.csv", 41)["count"]
    assert counts[:40].tolist() == [0] * 40


@pytest.mark.parametrize("recipe", recipes_under("Count objects"), ids=["otsu", "local"])
@pytest.mark.parametrize("count", [0, 3, 4, 6])
def test_coins_in_a_ring_are_counted_in_16_bits(gst, recipe, count):
    y, x = np.indices((240, 320)) - 120
    picture = np.random.default_rng(0).normal(50, 2, x.shape)
    for angle in np.linspace(0, 2 * np.pi, count, endpoint=False):
        reach = 24 / np.sin(np.pi / count)
        picture[np.hypot(x - reach * np.cos(angle), y - reach * np.sin(angle)) < 25] = 200
    path = gst.folder / "made" / "ring.png"
    path.parent.mkdir()
    Image.fromarray((257 * picture).astype(np.uint16)).save(path)
    assert play(gst, recipe, path, "counts.csv")["count"].tolist() == [count]


def test_two_cars_pass_each_way(gst, data):
    (recipe,) = recipes_under("Count what passes")
    crossings = play(gst, recipe, data / "counting" / "cars.mp4", "crossings.csv")
    assert sorted(crossings["direction"]) == [-1, -1, 1, 1]
