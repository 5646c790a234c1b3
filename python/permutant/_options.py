"""The command's options as keywords, for type checkers and editors. The library parses and checks them."""

from collections.abc import Iterable
from typing import Literal, TypedDict

from numpy.typing import ArrayLike


class SharedOptions(TypedDict, total=False):
    """What ranking and matching share, except `by`, which changes the result's type."""

    columns: str | Iterable[str] | None
    sheet: str | None
    where: str | Iterable[str] | None
    encoding: str | None
    precision: float
    time_limit: float
    seed: int
    threads: int | None
    progress: bool


class RankOptions(SharedOptions, total=False):
    """The keywords of `rank`. `permutant rank --help` describes each."""

    decide: str
    model: Literal["mallows", "condorcet", "plackett-luce"] | None
    distance: Literal["kendall", "footrule", "spearman", "hamming"] | None
    phi: float | None
    bags: int | None
    normalize: bool
    prior_phi: float | None
    method: Literal["auto", "exact", "mcmc", "adjacent", "independent"]
    order_only: bool
    level: float | None
    side_advantage: Literal["auto", "on", "off"]
    anchor: str | None
    format: Literal["preflib", "blt", "abif", "trec", "ranks", "orders", "long", "pairs", "wins"] | None
    unranked: Literal["below", "unseen"] | None
    scores: Literal["high", "low"] | None
    judges: str | Iterable[str] | None
    items: str | Iterable[str] | None
    voter: str | Iterable[str] | None
    count: str | None
    neutral: str | None
    covariates: str | Iterable[str] | None
    time: str | None
    depth: int | None
    case_sensitive: bool


class MatchOptions(SharedOptions, total=False):
    """The keywords of `match`. `permutant match --help` describes each."""

    scale: Literal["cost", "log", "weight", "probability", "log2-odds", "similarity"] | None
    sizes: tuple[int, int] | None
    unmatched_row: ArrayLike | None
    unmatched_column: ArrayLike | None
    sharpness: float | None
    sigma: float | None
    radius: float | None
    neighbors: int | None
    best: int | None
    next: int | None
    keep_input: bool
    method: Literal["auto", "exact", "mcmc", "sequential", "gibbs", "chain-flip", "partition"]
    temperature: float | None
    decide: str
    format: Literal["matrix", "edges"] | None
