"""The commands and programs of the recipes, as the page has them."""

import re
from pathlib import Path

RECIPES = Path(__file__).parents[2] / "docs" / "recipes.md"


def blocks_under(heading):
    section = RECIPES.read_text("utf-8").split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"^```\w*\n(.*?)^```", section, re.M | re.S)


def replaced(text, replacements):
    """Fails if the page no longer has what a test stands in for."""
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, new)
    return text
