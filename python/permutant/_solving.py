"""From problems to results, in this process or on an executor."""

import math
from collections.abc import Callable
from concurrent.futures import Executor, as_completed
from typing import Any, TypeVar

from ._errors import Error, OptionError
from ._permutant import Problems

Result = TypeVar("Result")
Callback = Callable[[Any], float] | None
GroupOutcomes = list[tuple[str | None, Any]]

# Enough batches to keep a cluster busy, each small enough that repeating it after a lost worker is cheap.
DEFAULT_BATCH_COUNT = 256
MAX_DEFAULT_BATCH_SIZE = 1000


def solve_problems(
    problems: Problems,
    callback: Callback,
    wrap_result: Callable[[Any], Result],
    executor: Executor | None,
    batch_size: int | None,
) -> Result | dict[str, Result]:
    """The result, or a dict of each group's. Every group is attempted before the first failure is raised."""
    if executor is None:
        outcomes = problems.solve(callback)
    else:
        outcomes = _solve_on_executor(problems, callback, executor, batch_size)
    results: dict[Any, Result] = {}
    errors: dict[Any, Error] = {}
    for group, outcome in outcomes:
        if isinstance(outcome, Error):
            errors[group] = outcome
            continue
        results[group] = wrap_result(outcome)
        if convergence_error := outcome.convergence_error:
            errors[group] = convergence_error
    if not errors:
        return results.get(None, results)
    group, error = next(iter(errors.items()))
    error.result = results.get(None) if group is None else results
    if group is not None:
        error.failures = {group: str(error) for group, error in errors.items()}
        error.add_note(f"This is group {group!r}. Of {len(outcomes)} groups, {len(errors)} failed.")
    raise error


def _solve_batch(batch: Problems, callback: Callback) -> GroupOutcomes:
    # Solving consumes the tasks, and an executor may run this function again on the same batch.
    return batch.copy().solve(callback)


def _solve_on_executor(
    problems: Problems, callback: Callback, executor: Executor, batch_size: int | None
) -> GroupOutcomes:
    from ._progress import ProgressBar

    if batch_size is None:
        batch_size = min(math.ceil(len(problems) / DEFAULT_BATCH_COUNT), MAX_DEFAULT_BATCH_SIZE)
    elif batch_size < 1:
        raise OptionError(f"batch_size must be at least 1, not {batch_size}")
    futures = []
    bar = ProgressBar(problems.progress)
    try:
        for batch in problems.split(batch_size):
            futures.append(executor.submit(_solve_batch, batch, callback))
        for completed_count, future in enumerate(as_completed(futures), 1):
            future.result()
            bar.update("solving groups", completed_count / len(futures))
    finally:
        bar.close()
        for future in futures:
            future.cancel()
    return [outcome for future in futures for outcome in future.result()]
