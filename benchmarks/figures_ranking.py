"""Draws the figures on ranking into docs/figures, and prints the tables that go with them.

Usage: python benchmarks/figures_ranking.py DATA [paper] [calibration]
"""

import argparse
import io
import subprocess
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

ROOT = Path(__file__).resolve().parent.parent


def measure(data: Path, part: str) -> pd.DataFrame:
    command = ["cargo", "run", "--quiet", "--release", "--bin", "ranking", "--", str(data.resolve()), part]
    return pd.read_csv(io.BytesIO(subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout))


def save(figure: Figure, name: str) -> None:
    (ROOT / "docs" / "figures").mkdir(exist_ok=True)
    figure.savefig(ROOT / "docs" / "figures" / f"{name}.png", dpi=90)


def paper(runs: pd.DataFrame) -> None:
    figure, (times, mallows, condorcet) = plt.subplots(1, 3, figsize=(12, 3.8), layout="constrained")
    orders = runs[runs.model == "Mallows"]
    for (method, samples), rows in orders[orders.samples.isin([0, 10**5, 10**7])].groupby(["method", "samples"]):
        label = {"default": "Permutant (exact)", "paper": f"Algorithm 2, {samples:,} samples"}.get(method, method)
        times.plot(rows.groupby("items").seconds.mean(), marker="o", label=label)
    times.set(title="Figure 1a: time", xlabel="items", ylabel="seconds", yscale="log")
    times.legend(fontsize=8, loc="lower right")
    times.set_ylim(bottom=1e-7)
    for axes, model, title in (mallows, "Mallows", "1b: Algorithm 2"), (condorcet, "Condorcet", "2: Algorithm 3"):
        sampled = runs[(runs.model == model) & (runs.method == "paper")]
        for items, rows in sampled.groupby("items"):
            axes.plot(rows.groupby("samples").difference.mean(), marker=".", label=f"{items} items")
        axes.set(title=f"Figure {title} (Permutant: 0)", xlabel="samples", ylabel="total difference")
        axes.set(xscale="log", yscale="log")
        most = sampled[sampled.samples == sampled.samples.max()]
        print(f"\n{model}, right decisions at {most.samples.max():,} samples\n")
        print(most.groupby("items").right.agg(["sum", "count"]).T.to_string())
    mallows.legend(fontsize=8)
    print("\n" + runs.groupby(["model", "method", "samples"]).seconds.mean().to_string())
    save(figure, "paper-ranking")


def calibration(claims: pd.DataFrame) -> None:
    figure, panels = plt.subplots(1, 3, figsize=(11, 3.8), layout="constrained", sharey=True)
    claims["band"] = pd.cut(claims.said, [0.5, 0.6, 0.7, 0.8, 0.9, 0.99, 1], include_lowest=True)
    claims["loss"] = -np.log(np.where(claims["true"], claims.said, 1 - claims.said).clip(1e-4))
    for axes, (poll, polled) in zip(panels, claims.groupby("poll"), strict=True):
        axes.plot([0.5, 1], [0.5, 1], color="grey", linewidth=1)
        for posterior, rows in polled.groupby("posterior"):
            bands = rows.groupby("band", observed=True)[["said", "true"]].mean()
            axes.plot(bands.said, bands["true"], marker="o", label=posterior)
            said, true = bands.iloc[-2]
            print(f"| {poll} | {posterior} | {said:.3f} | {true:.3f} | {rows.loss.mean():.3f} |")
        axes.set(title=f"Polls of {poll:,}", xlabel="said")
    panels[0].set_ylabel("came true")
    panels[0].legend()
    save(figure, "calibration")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["paper", "calibration"])
    arguments = parser.parse_args()
    for part in arguments.parts:
        {"paper": paper, "calibration": calibration}[part](measure(arguments.data, part))
