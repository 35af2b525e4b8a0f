"""The manual says and shows what the plugin does, and its links lead somewhere."""

import re
import runpy
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import output_of

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = DOCS / "elements"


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
    links = [(page, f"{page.stem}.jpg") for page in PAGES.glob("cuda*.md")]
    links += [(ROOT / "README.md", f"docs/jobs/{job}.jpg") for job in ("count", "hide", "restore")]
    for page, link in links:
        assert f"]({link})" in page.read_text("utf-8")
        name = (page.parent / link).relative_to(DOCS)
        shown, drawn = (np.asarray(Image.open(folder / name), int) for folder in (DOCS, tmp_path))
        # Font renderers and JPEG encoders differ a little between versions.
        assert np.abs(shown - drawn).mean() < 1.5, name


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_has_its_target():
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS.rglob("*.md")]:
        for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            assert not anchor or anchor in anchors_of(target), f"{page.name}: {path}#{anchor}"
