"""R-hat and ESS agree with ArviZ's, and assignments with SciPy's, on random inputs."""

import arviz
import numpy as np
import permutant as pm
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.signal import lfilter


@pytest.mark.parametrize("seed", range(60))
def test_diagnostics_are_arvizs(seed: int) -> None:
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(rng.integers(2, 9), rng.integers(8, 1500)))
    autocorrelation = rng.choice([-0.6, 0, 0.5, 0.9, 0.99])
    offsets = rng.normal(size=(len(noise), 1))
    chains = lfilter([1], [1, -autocorrelation], noise) + rng.choice([0, 0.1, 2]) * offsets
    if seed % 3 == 0:
        chains = chains.round()
    rhat = arviz.rhat(chains, method="split")
    ess = arviz.ess(chains, method="mean")
    assert pm.diagnose(chains) == pytest.approx((float(rhat), float(ess)))


def test_a_constant_has_no_diagnostics() -> None:
    assert pm.diagnose(np.ones((4, 100))) is None


@pytest.mark.parametrize("seed", range(120))
def test_assignments_are_scipys(seed: int) -> None:
    rng = np.random.default_rng(seed)
    large = seed % 4 == 0
    costs = rng.normal(scale=10 ** rng.uniform(-2, 2), size=rng.integers(1, 200 if large else 14, size=2))
    if seed % 3 == 0:
        costs = costs.round()
    costs[rng.random(costs.shape) < rng.choice([0, 0.3, 0.6])] = np.inf
    if large:
        # A band keeps the posterior exact.
        rows, columns = np.indices(costs.shape)
        costs[abs(rows - columns) > 4] = np.inf
    try:
        best = costs[linear_sum_assignment(costs)].sum()
    except ValueError:
        with pytest.raises(pm.InfeasibleError):
            pm.match(costs, scale="cost")
        return
    post = pm.match(costs, scale="cost", decide="map")
    assert len(post.decision.pairs) == min(costs.shape)
    assert sum(costs[pair] for pair in post.decision.pairs) == pytest.approx(best)
