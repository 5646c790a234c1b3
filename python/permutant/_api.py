"""The functions that belong to neither ranking nor matching. Pickles refer to `Diagnosis` by this module's name."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _permutant
from ._errors import InputError


class Diagnosis(NamedTuple):
    """The convergence diagnostics of one quantity."""

    rhat: float
    """Split R-hat, as ArviZ's `rhat(method="split")`."""
    ess: float
    """The effective sample size of the mean, as ArviZ's `ess(method="mean")`."""


def diagnose(chains: ArrayLike) -> Diagnosis | None:
    """The sampler's own diagnostics, for any quantity as `[chain][draw]`; None if it is constant or too short."""
    values = np.asarray(chains, dtype=float)
    if values.ndim != 2 or not values.size or not np.isfinite(values).all():
        raise InputError("chains must be finite numbers, with a row for each chain")
    statistics = _permutant.diagnose_chains(values.tolist())
    return statistics and Diagnosis(*statistics)
