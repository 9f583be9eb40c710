"""Studies that the tests share with benchmarks/trajectories.py."""

import numpy as np

import explorer as ex
from explorer.stats.visits import visits
from tests.calibration.designs import gaussian

CD4 = ex.load_curves("cd4")


def cd4_with_one_visit_hidden(seed):
    """The visits that are left, and where the hidden ones were: one at random of each subject who has several."""
    draws = np.random.default_rng(seed).random(CD4.values.shape) * CD4.observed
    hidden = (draws == draws.max(axis=1, keepdims=True)) & (CD4.observed.sum(axis=1, keepdims=True) > 1)
    return np.where(hidden, np.nan, visits(CD4)), hidden


def simulated_at_cd4_visits(seed):
    """Noisy visits at the times of `cd4`, and their true paths."""
    rng, grid = np.random.default_rng(seed), CD4.grid
    mean = 1000 - 450 / (1 + np.exp((3 - grid) / 4))
    paths = mean + gaussian(rng, CD4.n, 250**2 * ex.kernels.Matern(36)(grid, grid))
    return np.where(CD4.observed, paths + rng.normal(0, 170, paths.shape), np.nan), paths
