"""Simulated clusters, whose members are known."""

from string import ascii_uppercase

import numpy as np

from explorer.stats.checks import InputError, number_between, whole_number
from explorer.stats.curves import Curves
from explorer.stats.kernels import Kernel
from explorer.stats.simulate import simulate
from explorer.stats.spectrum import spectrum

MOST_PLANTED = 8
TRUTH = "true cluster"


def simulate_clusters(
    kernel: Kernel,
    *,
    n_clusters: int = 3,
    distance: float = 6.0,
    component: int = 1,
    skew: float = 0.0,
    n: int = 150,
    m: int = 100,
    seed: int = 0,
) -> Curves:
    """Simulate equal clusters of Gaussian curves, whose means are the corners of a regular polygon.

    Parameters
    ----------
    kernel : Kernel
        The covariance within each cluster.
    n_clusters : int
        From 1, for a single population, to 8.
    distance : float
        Between neighbouring means, in standard deviations: their Mahalanobis distance.
    component : int
        The means differ on this eigenfunction of the kernel and, if there are more than two, on the next.
    skew : float
        If it is not 0, each value x becomes exp(skew·x/σ), where σ² is the kernel's mean variance.
    n, m : int
        The numbers of curves and of points.
    seed : int
        Fixes the curves.

    Returns
    -------
    Curves
        Their labels, "A", "B" and so on, are the truth.

    Examples
    --------
    >>> ex.cluster(ex.simulate_clusters(ex.kernels.Brownian(), n_clusters=2)).n_clusters
    2
    """
    k = whole_number("n_clusters", n_clusters, 1, MOST_PLANTED)
    first = whole_number("component", component, 1) - 1
    distance, skew = number_between("distance", distance, -np.inf), number_between("skew", skew, -5, 5)
    paths = simulate(kernel, n=n, m=m, seed=seed)
    basis, truth, values = spectrum(kernel, paths.grid), np.arange(paths.n) % k, paths.values
    if k > 1:
        if first + 2 > basis.rank:
            raise InputError(f"On this grid the kernel has {basis.rank} components: take an earlier one.")
        plane = np.sqrt(basis.eigenvalues[first : first + 2, None]) * basis.components[first : first + 2]
        angles, radius = 2 * np.pi * truth / k, distance / (2 * np.sin(np.pi / k))
        values = values + radius * np.c_[np.cos(angles), np.sin(angles)] @ plane
    if skew:
        values = np.exp(skew * values / np.sqrt(basis.eigenvalues.sum()))
    labels = np.array(list(ascii_uppercase))[truth]
    return Curves(values, paths.grid, labels, info={TRUTH: labels})
