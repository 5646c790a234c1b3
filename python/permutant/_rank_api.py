"""`rank` and `simulate`."""

from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any, Unpack, overload

from . import _inputs, _permutant
from ._options import RankOptions
from ._ranking import Ranking
from ._solving import solve_problems


@overload
def rank(
    data: object,
    *,
    by: None = None,
    prior: object = None,
    predict: object = None,
    log_prior: Callable[[Any], float] | None = None,
    executor: Executor | None = None,
    batch_size: int | None = None,
    **options: Unpack[RankOptions],
) -> Ranking: ...
@overload
def rank(
    data: object,
    *,
    by: str,
    prior: object = None,
    predict: object = None,
    log_prior: Callable[[Any], float] | None = None,
    executor: Executor | None = None,
    batch_size: int | None = None,
    **options: Unpack[RankOptions],
) -> dict[str, Ranking]: ...
def rank(
    data: object,
    *,
    by: str | None = None,
    prior: object = None,
    predict: object = None,
    log_prior: Callable[[Any], float] | None = None,
    executor: Executor | None = None,
    batch_size: int | None = None,
    **options: Unpack[RankOptions],
) -> Ranking | dict[str, Ranking]:
    """The posterior over the true order of some items, and a decision.

    Args:
        data: A path, a data frame, or a list of either to pool; a list of orders, best first, in which a nested list
            or a set is a tie; a list of records; or an array. Its layout is detected as a file's is.
        by: A column. Each of its values is a problem, and the result is a dict. TREC topics are groups without it.
        prior: Ballots, in any form that `data` takes, whose Kendall distance sets the prior.
        predict: A path or a data frame of games to predict. `to_frame(table="predictions")` has the result.
        log_prior: The log of any prior, up to a constant. It is given a tuple of names, best first; in Condorcet's
            model, a frozenset of (winner, loser). Minus infinity excludes the argument.
        executor: Where to solve the groups. The result is that of a local run.
        batch_size: The number of groups in each of the executor's tasks.
        **options: The command's options, such as `unranked="below"`, `phi=0.9` or `decide="top:3"`; and
            `progress=False` to hide the progress bar.

    Raises:
        NotConvergedError: The sampler did not converge. The estimates are in its `result`.

    >>> rank([["Tea", "Coffee"], ["Tea", "Coffee"]], phi=0.5).first_probabilities.round(3)
    array([0.8, 0.2])
    """
    problems = _prepare_problems(data, prior, predict, {"by": by, **options})
    return solve_problems(problems, log_prior, Ranking, executor, batch_size)


def simulate(size: int, voters: int, phi: float, *, seed: int = 1) -> list[tuple[str, ...]]:
    """Ballots from Mallows' model, whose true order is `Item 1`, `Item 2` and so on. Equal ballots are adjacent."""
    return _permutant.simulate_ballots(size, voters, phi, seed)


def _prepare_problems(data: Any, prior: Any, predict: Any, keywords: dict[str, object]) -> _permutant.Problems:
    """The problems in one input, or in a list of paths and frames to pool."""
    if callable(prior):
        raise TypeError("prior takes ballots; give a function as log_prior")
    is_pooled = isinstance(data, list | tuple) and data and all(map(_inputs.is_table, data))
    inputs = {f"input {number}": part for number, part in enumerate(data, 1)} if is_pooled else {"the data": data}
    if keywords.get("items") is not None or keywords.get("judges") is not None:
        inputs = {name: _inputs._as_grid(part, keywords, "") for name, part in inputs.items()}
    sources = [_inputs.source(part, name) for name, part in inputs.items()]
    prior_source = None if prior is None else _inputs.source(prior, "the prior")
    predict_source = None if predict is None else _inputs.source(predict, "the games to predict")
    return _permutant.prepare_ranking(sources, prior_source, predict_source, keywords)
