"""The exceptions. Their messages are the command's, with options spelled as keywords."""

from collections.abc import Mapping, Sequence
from typing import Any


class Error(Exception):
    """The base class of Permutant's exceptions."""

    options: Sequence[tuple[str, Any]] = ()
    """Each keyword that the message mentions, with the value that it gives, or None."""

    result: Any = None
    """The partial result: the estimates of a run that did not converge, or a dict of the groups that were solved."""

    failures: Mapping[str, str] = {}
    """The message of each group that failed or did not converge."""


class InputError(Error, ValueError):
    """An input is invalid or ambiguous."""


class OptionError(Error, ValueError):
    """An option is out of range, or conflicts with another or with the data."""


class TooLargeError(Error, ValueError):
    """The job exceeds a size or memory limit."""


class InfeasibleError(Error, ValueError):
    """Every permutation has weight zero."""


class NotConvergedError(Error, RuntimeError):
    """The sampler did not converge. Its estimates, which may be inaccurate, are in `result`."""
