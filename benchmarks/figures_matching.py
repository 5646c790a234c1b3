"""Volkovs and Zemel's figures, with the default sampler beside their four.

Usage: target/release/matching paper DATA | python benchmarks/figures_matching.py

Draws the figures into docs/figures/, and prints the distances at equal time as a Markdown table.
"""

import io
import itertools
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

Record = dict[str, Any]

OUTPUT_DIRECTORY = Path(__file__).parents[1] / "docs/figures"
TASKS = {"ranking": "Learning to rank", "house": "CMU house"}
SAMPLERS = {
    "mcmc": ("loop sampler", "black"),
    "sequential": ("Sequential Matching", "#d55e00"),
    "gibbs": ("block Gibbs", "#0072b2"),
    "chain-flip": ("chain flipping", "#009e73"),
    "partition": ("recursive partitioning", "#cc79a7"),
}
# The table compares the samplers after this long, which even the quickest chain at 25 and 50 outlasts.
SECONDS = 0.01


def average_curves(record: Record, key: str) -> np.ndarray:
    return np.mean([run[key] for run in record["runs"]], axis=0)


def setting(record: Record) -> tuple[str, int, float]:
    return record["task"], record["size"], record["sharpness"]


def save(figure: Figure, name: str) -> None:
    """Saves a figure with few colours, which keeps it small."""
    picture = io.BytesIO()
    figure.savefig(picture, dpi=80)
    fewer = Image.open(picture).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE)
    fewer.save(OUTPUT_DIRECTORY / f"matching-{name}.png", optimize=True)


def draw_distances(records: list[Record], task: str, against: str) -> None:
    figure = Figure(figsize=(11, 8), layout="constrained")
    panels = figure.subplots(3, 3, sharex=True, sharey=True)
    for panel, ((_, size, sharpness), group) in zip(panels.flat, itertools.groupby(records, setting), strict=True):
        for record in group:
            label, color = SAMPLERS[record["method"]]
            panel.loglog(average_curves(record, against), average_curves(record, "hellinger"), label=label, color=color)
        panel.set_title(f"N = {size}, c = {sharpness:g}")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=5, title=TASKS[task])
    figure.supxlabel(against)
    figure.supylabel("mean Hellinger distance")
    save(figure, f"{task}-{against}")


def draw_traces(records: list[Record], task: str) -> None:
    """Five rows' partners, averaged over 100 samples, at each size and the middle sharpness."""
    middle = sorted({record["sharpness"] for record in records})[1]
    figure = Figure(figsize=(12, 6), layout="constrained")
    panels = figure.subplots(3, len(SAMPLERS), sharex=True, sharey="row")
    for panel, record in zip(panels.flat, (each for each in records if each["sharpness"] == middle), strict=True):
        run = record["runs"][0]
        for trace in run["traces"]:
            panel.plot(np.linspace(100, run["samples"][-1], len(trace)), trace, linewidth=1)
        panel.set_title(f"{SAMPLERS[record['method']][0]}, N = {record['size']}", fontsize=10)
    figure.suptitle(f"{TASKS[task]}, c = {middle:g}")
    figure.supxlabel("samples")
    figure.supylabel("partner, averaged over 100 samples")
    save(figure, f"{task}-traces")


def interpolate_distance(record: Record, seconds: float) -> float:
    logs = np.log([average_curves(record, "seconds"), average_curves(record, "hellinger")])
    return float(np.exp(np.interp(np.log(seconds), *logs)))


def main() -> None:
    records = [json.loads(line) for line in sys.stdin]
    OUTPUT_DIRECTORY.mkdir(exist_ok=True)
    for task in TASKS:
        own = [record for record in records if record["task"] == task]
        draw_distances(own, task, "samples")
        draw_distances(own, task, "seconds")
        draw_traces(own, task)
    print(f"### Mean Hellinger distance after {1e3 * SECONDS:g} ms\n")
    print(f"| task | N | c | {' | '.join(label for label, _ in SAMPLERS.values())} |\n|{'---|' * (3 + len(SAMPLERS))}")
    for (task, size, sharpness), group in itertools.groupby((each for each in records if each["size"] > 8), setting):
        distances = " | ".join(f"{interpolate_distance(record, SECONDS):.3f}" for record in group)
        print(f"| {TASKS[task]} | {size} | {sharpness:g} | {distances} |")


if __name__ == "__main__":
    main()
