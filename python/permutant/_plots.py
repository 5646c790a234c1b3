"""Matplotlib plots. Names are drawn as plain text, never as mathtext."""

from collections.abc import Collection

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray


def _create_row_axes(ax: Axes | None, names: Collection[object]) -> Axes:
    if ax is None:
        _, ax = plt.subplots(figsize=(7, 1.5 + 0.25 * len(names)), layout="constrained")
    ax.set_yticks(range(len(names)), [str(name) for name in names], parse_math=False)
    return ax


def plot_rank_intervals(
    ax: Axes | None, items: Collection[str], means: NDArray[np.float64], bounds: NDArray[np.int64]
) -> Axes:
    """A line for each item's interval of rank, and a dot for its mean."""
    ax = _create_row_axes(ax, items)
    ax.hlines(range(len(items)), bounds[:, 0], bounds[:, 1], linewidth=3, alpha=0.4)
    ax.plot(means, range(len(items)), "o")
    ax.set(xlabel="Mean rank, with its credible interval", ylim=(len(items) - 0.5, -0.5))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return ax


def plot_pair_probabilities(
    ax: Axes | None, rows: Collection[object], columns: Collection[object], probabilities: NDArray[np.float64]
) -> Axes:
    """A shaded cell for each pair's probability."""
    ax = _create_row_axes(ax, rows)
    ax.figure.colorbar(
        ax.imshow(probabilities, cmap="Blues", vmin=0, vmax=1, aspect="auto"), ax=ax, label="Probability"
    )
    ax.set_xticks(range(len(columns)), [str(name) for name in columns], parse_math=False, rotation=90)
    ax.set(xlabel="Column", ylabel="Row")
    return ax
