#!/usr/bin/env python3
"""Fails if an include runs against the layers of docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parent.parent
FLOORS = {
    "core": {"core"},
    "cpu": {"core", "cpu"},
    "cuda": {"core", "cuda"},
    "gst": {"core", "cpu", "cuda", "gst", "include"},
}
GST_LAYERS = ["util", "meta", "memory", "base", "elements", "plugin"]
FOREIGN_HEADERS = {"core": "gst/|glib|cuda", "cpu": "gst/|glib|cuda", "cuda": "gst/|glib"}


def may_include(source: tuple[str, ...], header: tuple[str, ...]) -> bool:
    if header[0] not in FLOORS[source[0]]:
        return False
    if source[0] != "gst" or header[0] != "gst":
        return True
    if source[1] == header[1] == "elements":
        return source[2] == header[2]
    return GST_LAYERS.index(header[1]) <= GST_LAYERS.index(source[1])


def faults_in(path: Path) -> Iterator[str]:
    source = path.relative_to(ROOT)
    foreign = FOREIGN_HEADERS.get(source.parts[0])
    for quote, header in re.findall(r'^#include (["<])(.*)[">]', path.read_text(), re.M):
        if quote == '"':
            allowed = may_include(source.parts, Path(header).parts)
        else:
            allowed = not (foreign and re.match(foreign, header))
        if not allowed:
            yield f"{source} may not include {header}."


def main() -> int:
    paths = [path for floor in FLOORS for path in (ROOT / floor).rglob("*.*")]
    faults = [fault for path in sorted(paths) for fault in faults_in(path)]
    sys.stderr.writelines(f"{fault}\n" for fault in faults)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
