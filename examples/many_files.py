#!/usr/bin/env python3
"""Finds the bright regions of many videos with Ray, and merges their tables into one CSV file."""

import argparse
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile

import pandas as pd
import ray
from ray.exceptions import RayError, RayTaskError


def find_regions(video: Path) -> pd.DataFrame:
    """Runs in a worker, whose CUDA_VISIBLE_DEVICES Ray has set to the GPU of the task."""
    # Imported here because Ray pickles a task's globals, and cannot pickle these.
    import gi

    gi.require_version("Gst", "1.0")
    from gi.repository import Gst

    Gst.init([])
    pipeline = Gst.parse_launch(
        "filesrc name=source ! decodebin ! videoconvert ! cudagauss sigma=1"
        " ! cudalabel name=label ! fakesink"
    )
    # Each attempt has its own file, so a retry cannot repeat rows.
    with NamedTemporaryFile(suffix=".csv") as table:
        pipeline.get_by_name("source").set_property("location", str(video))
        pipeline.get_by_name("label").set_property("location", table.name)
        pipeline.set_state(Gst.State.PLAYING)
        end = pipeline.get_bus().timed_pop_filtered(
            Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR
        )
        pipeline.set_state(Gst.State.NULL)
        if end.type == Gst.MessageType.ERROR:
            raise RuntimeError(end.parse_error()[0].message)
        # As text, the numbers reach the merged file unchanged.
        return pd.read_csv(table.name, dtype=str)


def find_in_all(videos: list[str], gpu_share: float, retries: int) -> dict[str, pd.DataFrame]:
    """The table of each video that could be read, in the order given."""
    # Errors are retried as lost workers are, since a shared GPU may be full for only a while.
    task = ray.remote(find_regions).options(
        num_gpus=gpu_share if ray.cluster_resources().get("GPU") else 0,
        max_retries=retries,
        retry_exceptions=True,
    )
    pending = {task.remote(Path(video).absolute()): video for video in videos}
    tables = {}
    while pending:
        (finished,), _ = ray.wait(list(pending))
        video = pending.pop(finished)
        try:
            tables[video] = ray.get(finished)
            outcome = f"{len(tables[video])} regions"
        except RayError as error:
            outcome = f"failed: {error.cause if isinstance(error, RayTaskError) else error}"
        print(f"[{len(videos) - len(pending)}/{len(videos)}] {video}: {outcome}", flush=True)
    return {video: tables[video] for video in videos if video in tables}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+", metavar="video")
    parser.add_argument("--output", required=True, type=Path, help="the merged CSV file")
    parser.add_argument("--gpu-share", type=float, default=0.25, help="per task (default 0.25)")
    parser.add_argument("--retries", type=int, default=2, help="per video (default 2)")
    arguments = parser.parse_args()
    videos = list(dict.fromkeys(arguments.videos))
    if not 0 < arguments.gpu_share <= 1:
        parser.error("--gpu-share must be above 0, and at most 1")
    if arguments.retries < 0:
        parser.error("--retries must not be negative")
    if arguments.output.is_dir() or not arguments.output.parent.is_dir():
        parser.error("--output must name a file in a folder that exists")
    if arguments.output.resolve() in {Path(video).resolve() for video in videos}:
        parser.error("--output is one of the videos")

    # Joins the cluster at RAY_ADDRESS or one running here, and otherwise starts its own.
    ray.init(include_dashboard=False)
    tables = find_in_all(videos, arguments.gpu_share, arguments.retries)
    if tables:
        merged = pd.concat(tables, names=["file", "row"]).droplevel("row")
        merged.to_csv(arguments.output)
    if len(tables) < len(videos):
        sys.exit(f"{len(videos) - len(tables)} of {len(videos)} videos failed.")


if __name__ == "__main__":
    main()
