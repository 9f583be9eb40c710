"""Samples of n subjects from one population, and from several. `info["truth"]` says which each is from."""

import numpy as np

import explorer as ex
from tests.calibration.designs import GRID, SMOOTH, gaussian

BROWNIAN = np.minimum.outer(GRID, GRID) + 1e-6
WEIGHTS = ex.Curves(GRID, GRID).weights


def curves_of(values, truth=None, **options):
    return ex.Curves(values, GRID, info={} if truth is None else {"truth": truth}, **options)


def peaks(rng, shifts):
    heights = rng.normal(1, 0.1, (len(shifts), 1))
    bumps = heights * np.exp(-(((GRID - 0.5 - shifts[:, None]) / 0.08) ** 2) / 2)
    return curves_of(bumps + rng.normal(0, 0.03, bumps.shape))


def replicated(rng, n):
    subjects = np.repeat(np.arange(n), 5)
    return curves_of(gaussian(rng, n)[subjects] + 0.05 * gaussian(rng, len(subjects)), subjects=subjects)


def in_conditions(rng, n):
    curves = replicated(rng, n)
    return curves_of(curves.values, labels=np.arange(curves.n) % 5, subjects=curves.subjects)


ONE = {
    "Gaussian": lambda rng, n: curves_of(gaussian(rng, n)),
    "Brownian": lambda rng, n: curves_of(gaussian(rng, n, BROWNIAN)),
    "white noise": lambda rng, n: curves_of(rng.standard_normal((n, len(GRID)))),
    "log-normal": lambda rng, n: curves_of(np.exp(gaussian(rng, n))),
    "exponential amplitude": lambda rng, n: curves_of(
        rng.exponential(size=(n, 1)) * np.sin(np.pi * GRID) + 0.1 * gaussian(rng, n)
    ),
    "counts": lambda rng, n: curves_of(rng.poisson(np.exp(1 + 0.6 * gaussian(rng, n)))),
    "t with 3 degrees of freedom": lambda rng, n: curves_of(
        gaussian(rng, n) / np.sqrt(rng.chisquare(3, (n, 1)) / 3)
    ),
    "uniform amplitude": lambda rng, n: curves_of(
        rng.random((n, 1)) * np.sin(np.pi * GRID) + 0.02 * gaussian(rng, n)
    ),
    "a peak with Gaussian shifts": lambda rng, n: peaks(rng, rng.normal(0, 0.08, n)),
    "a peak with uniform shifts": lambda rng, n: peaks(rng, rng.uniform(-0.15, 0.15, n)),
    "five scans of each subject": replicated,
    "five conditions of each subject": in_conditions,
}


def component(j):
    """The jth of `gaussian`, from 0, times its standard deviation."""
    root = np.sqrt(WEIGHTS)
    eigenvalues, vectors = np.linalg.eigh(root[:, None] * SMOOTH * root)
    return np.sqrt(eigenvalues[-1 - j]) * vectors[:, -1 - j] / root


def mixture(places, shares=None, spreads=None, change=lambda values: values):
    """`places` has a row for each cluster: its mean, in standard deviations along the first components."""
    means = np.array(places, float) @ [component(j) for j in range(len(places[0]))]
    edges = np.cumsum(shares or [1 / len(means)] * len(means))

    def sample(rng, n):
        truth = np.searchsorted(edges, (np.arange(n) + 0.5) / n)
        spread = 1 if spreads is None else np.array(spreads)[truth, None]
        return curves_of(change(means[truth] + spread * gaussian(rng, n)), truth)

    return sample


SEVERAL = {
    "two, 3 sd apart": mixture([[0], [3]]),
    "two, 4 sd apart": mixture([[0], [4]]),
    "two, 5 sd apart": mixture([[0], [5]]),
    "two, 6 sd apart, one with 15%": mixture([[0], [6]], shares=[0.85, 0.15]),
    "two, 6 sd apart on the fourth component": mixture([[0, 0, 0, 0], [0, 0, 0, 6]]),
    "two, one three times as wide": mixture([[0], [5]], spreads=[0.5, 1.5]),
    "two, log-normal": mixture([[0], [6]], change=lambda values: np.exp(0.3 * values)),
    "three in a row, 5 sd apart": mixture([[0], [5], [10]]),
    "five, 7 sd apart": mixture([[0, 0], [7, 0], [0, 7], [7, 7], [14, 3]]),
}
