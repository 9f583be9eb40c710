"""How often the intervals of common components hold the truth; the benchmark runs it at greater length."""

import numpy as np

import explorer as ex
from explorer.stats.covariance.simulation import sine_components

EIGENVALUES = [[4, 2, 0.5, 0.2, 0.1], [40, 2.5, 2, 0.3, 0.05]]


def coverage(method, moments, tails, samples):
    """Of the eigenvalues' intervals and of the eigenfunctions' pointwise bands, at 95% and n = 1500."""
    covered = []
    for seed in range(samples):
        curves = ex.simulate_common_components(EIGENVALUES, n=1500, m=8, tails=tails, seed=seed)
        fit = ex.common_pca(curves, method=method, moments=moments)
        truth = sine_components(3, curves.grid)
        truth *= np.sign((truth * fit.components).sum(axis=1, keepdims=True))
        # Every curve is 0 at the first point.
        pairs = (
            (fit.eigenvalue_intervals(), np.array(EIGENVALUES)[:, :3]),
            (fit.bands()[..., 1:], truth[:, 1:]),
        )
        covered.append([((low < value) & (value < high)).mean() for (low, high), value in pairs])
    return tuple(np.mean(covered, axis=0))
