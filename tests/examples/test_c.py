import json
import os
import shlex
from pathlib import Path

import pytest
from support import (
    AWKWARD_NAME,
    EXAMPLES,
    blurred,
    numbers_in,
    output_of,
    picture_of,
    regions_in,
    run,
    write_clip,
)


def stage_development_files(stage):
    """Lays out the header and the pkg-config file as installed, and returns the latter's folder.

    `meson install --destdir` would overwrite the log that `ninja uninstall` relies on.
    """
    installed = json.loads(Path(os.environ["INSTALLED_FILES"]).read_text())
    for source, destination in installed.items():
        copy = stage / Path(destination).relative_to("/")
        if copy.suffix in (".h", ".pc"):
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(Path(source).read_text().replace("prefix=/", f"prefix={stage}/"))
    return next(stage.rglob("*.pc")).parent


@pytest.fixture(scope="module")
def despeckle(tmp_path_factory):
    stage = tmp_path_factory.mktemp("stage")
    folders = [str(stage_development_files(stage)), os.environ.get("PKG_CONFIG_PATH")]
    flags = output_of(
        # Conda's pkg-config would guess the prefix, and guesses wrongly under lib/x86_64-linux-gnu.
        *["pkg-config", "--dont-define-prefix", "--cflags", "--libs"],
        *["gstreamer-cudafilters-1.0", "gstreamer-app-1.0"],
        env=os.environ | {"PKG_CONFIG_PATH": os.pathsep.join(filter(None, folders))},
    )
    output_of(
        *os.environ["C_COMPILER"].splitlines(),
        *["-Wall", "-Wextra", "-Werror", EXAMPLES / "despeckle.c", "-o", stage / "despeckle"],
        *shlex.split(flags),
        *shlex.split(os.environ.get("LDFLAGS", "")),
    )
    return stage / "despeckle"


def test_sigma_rises_until_the_specks_are_gone(despeckle, tmp_path):
    # Sigma 1 removes the smallest box, and sigma 2 the next.
    specked = picture_of((10, 8, 1, 1), (25, 40, 3, 3), (50, 15, 30, 20))
    pictures = [picture_of(), specked, specked, specked, specked]
    clip = write_clip(tmp_path / AWKWARD_NAME, pictures)

    expected = []
    for frame, sigma in enumerate([0, 0, 1, 2, 2]):
        regions = regions_in(blurred(pictures[frame], sigma))
        expected.append({"frame": frame, "sigma": sigma, "count": len(regions)})
        expected += [{key: row[key] for key in ("label", "area", "cx", "cy")} for row in regions]
    printed = [numbers_in(line) for line in output_of(despeckle, clip).splitlines()]
    assert printed == [pytest.approx(line, abs=0.01) for line in expected]


def test_a_missing_video_is_an_error(despeckle, tmp_path):
    result = run(despeckle, tmp_path / "absent.mkv")
    assert result.returncode == 1
    assert "absent.mkv" in result.stderr
