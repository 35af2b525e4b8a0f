"""The elements' pages say and show what the plugin does."""

import runpy
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import output_of

ROOT = Path(__file__).parents[2]
PAGES = ROOT / "docs" / "elements"


def test_the_property_tables_are_the_plugins():
    pytest.importorskip("gi", minversion="3.52")
    if not find_spec("gi.overrides.Gst"):
        pytest.skip("It needs gst-python.")
    tool = runpy.run_path(str(ROOT / "tools" / "property_tables.py"))
    tool["Gst"].init(None)
    elements = tool["Gst"].Registry.get().get_feature_list_by_plugin("cudafilters")
    assert elements
    for name in ["common", *(element.get_name() for element in elements)]:
        page = PAGES / f"{name}.md"
        assert page.read_text("utf-8") == tool["current_text_of"](page), tool["__doc__"]


def test_every_page_shows_what_its_element_draws(tmp_path):
    pytest.importorskip("PIL", minversion="10.4")
    output_of(sys.executable, ROOT / "tools" / "draw_pictures.py", tmp_path)
    for page in PAGES.glob("cuda*.md"):
        name = f"{page.stem}.jpg"
        assert f"]({name})" in page.read_text("utf-8")
        shown, drawn = (np.asarray(Image.open(folder / name), int) for folder in (PAGES, tmp_path))
        # Font renderers and JPEG encoders differ a little between versions.
        assert np.abs(shown - drawn).mean() < 1.5, name
