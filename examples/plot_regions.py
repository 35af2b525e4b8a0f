#!/usr/bin/env python3
"""Plots the CSV that cudalabel writes to `location`: where the regions are, and how many."""

import argparse
import sys

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator


def read_regions(path: str) -> pd.DataFrame:
    # A frame may have no time, and floats would round the times of the others.
    return pd.read_csv(path, dtype={"pts_ns": "UInt64"})


def plot(regions: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(11, 4), layout="constrained")
    places = figure.add_subplot(1, 2, 1, title="Centroids", xlabel="x", ylabel="y", aspect="equal")
    dots = places.scatter(regions["cx"], regions["cy"], c=regions["frame"], s=8)
    places.invert_yaxis()
    figure.colorbar(dots, label="frame")

    # A frame without regions has no row.
    counts = regions.groupby("frame").size()
    counts = counts.reindex(range(regions["frame"].max() + 1), fill_value=0)
    history = figure.add_subplot(1, 2, 2, title="Regions", xlabel="frame", ylabel="count")
    history.step(counts.index, counts, where="mid")
    history.set_ylim(bottom=0)
    history.yaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", help="the CSV file")
    parser.add_argument("picture", help="where the plot goes: a PNG, SVG or PDF file")
    arguments = parser.parse_args()

    try:
        regions = read_regions(arguments.table)
        if regions.empty:
            sys.exit(f"{arguments.table} lists no regions.")
        plot(regions).savefig(arguments.picture)
    except KeyError as column:
        sys.exit(f"{arguments.table} has no column {column}. Use the file named by `location`.")
    except (OSError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
