"""Rewrites the property tables of the manual from the plugin's own description of itself.

Usage: ./dev exec python3 tools/property_tables.py
"""

import re
from pathlib import Path

import gi

gi.require_version("Gst", "1.0")
from gi.repository import GLib, GObject, Gst  # noqa: E402

PAGES = Path(__file__).parents[1] / "docs" / "elements"
TABLE = re.compile(r"^\| Property \|.*\n(?:\|.*\n)*", re.M)
OUR_TYPES = "GstCudaFilters"
NOT_SCALARS = {"gchararray": "text", "GstValueArray": "array", "GstSample": "`GstSample`"}


def as_text(words: str) -> str:
    return re.sub(r"([|<*])", r"\\\1", words)


def choices_of(element: Gst.Element, spec: GObject.ParamSpec) -> str:
    # Not spec.enum_class, which PyGObject 3.58 frees while it is still in use.
    choices = type(element.get_property(spec.name))
    # GStreamer's own enums have C names in place of descriptions.
    if spec.value_type.name.startswith(OUR_TYPES) and spec.flags & GObject.ParamFlags.WRITABLE:
        return "<br>".join(
            f"`{value.value_nick}`: {as_text(value.value_name)}" for value in choices
        )
    return ", ".join(f"`{value.value_nick}`" for value in choices)


def is_enum(spec: GObject.ParamSpec) -> bool:
    return bool(spec.value_type.is_a(GObject.TYPE_ENUM))


def values_of(element: Gst.Element, spec: GObject.ParamSpec) -> str:
    if is_enum(spec):
        return choices_of(element, spec)
    if spec.value_type == GObject.TYPE_BOOLEAN:
        return "true, false"
    if spec.value_type.name in NOT_SCALARS:
        return NOT_SCALARS[spec.value_type.name]
    # A bound that only the C type sets tells a reader nothing.
    least, most = (
        f"{bound:.10g}" if abs(bound) < GLib.MAXINT else None
        for bound in (spec.minimum, spec.maximum)
    )
    if least and most:
        return f"{least} to {most}"
    return f"from {least}" if least else "any number"


def default_of(element: Gst.Element, spec: GObject.ParamSpec) -> str:
    value = element.get_property(spec.name)
    if isinstance(value, Gst.ValueArray):
        return f"`<{','.join(f'{number:g}' for number in value.array)}>`"
    if is_enum(spec):
        return f"`{value.value_nick}`"
    if value == Gst.CLOCK_TIME_NONE:
        return "-1"
    if spec.name.endswith("color"):
        return f"{value:#x}"
    return str(value).lower().removesuffix(".0")


def row_of(element: Gst.Element, spec: GObject.ParamSpec) -> str:
    meaning = as_text(spec.blurb) + "."
    if not spec.flags & GObject.ParamFlags.WRITABLE:
        meaning += " Read-only."
    elif spec.flags & Gst.PARAM_MUTABLE_READY:
        meaning += " Changes only up to READY."
    values, default = values_of(element, spec), default_of(element, spec)
    return f"| `{spec.name}` | {values} | {default} | {meaning} |\n"


def table_for(page: Path) -> str:
    """A page is named after its element, except the one for what all of them share."""
    shared = page.stem == "common"
    element = Gst.ElementFactory.make("cudagauss" if shared else page.stem)
    rows = [
        row_of(element, spec)
        for spec in element.list_properties()
        if spec.owner_type.name.startswith(OUR_TYPES)
        and (spec.owner_type != element.__gtype__) == shared
    ]
    return "| Property | Values | Default | Meaning |\n|---|---|---|---|\n" + "".join(rows)


def current_text_of(page: Path) -> str:
    before, after = TABLE.split(page.read_text(encoding="utf-8"))
    return f"{before}{table_for(page)}{after}"


if __name__ == "__main__":
    Gst.init(None)
    for page in PAGES.glob("*.md"):
        page.write_text(current_text_of(page), encoding="utf-8")
