"""Smoothing splines that never fall, or never rise: their B-spline coefficients are kept in order."""

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.progress import report
from explorer.stats.regularisation.problem import Problem

CLEAR_TREND = 4  # residual standard deviations
LARGEST_RELAPSE = 0.1  # of a curve's range
MOST_RELAPSING = 0.1  # of the curves


def look_monotone(values: Array) -> bool:
    """Whether nearly all the curves go the same way, and never turn back by much, as heights and totals do."""
    rising = values if usually_rising(values) else -values
    relapses = (np.maximum.accumulate(rising, axis=1) - rising).max(axis=1)
    return bool(np.mean(relapses >= LARGEST_RELAPSE * np.ptp(values, axis=1)) <= MOST_RELAPSING)


def usually_rising(values: Array) -> bool:
    """Whether at least half of the curves end no lower than they start."""
    return bool(np.mean(values[:, -1] >= values[:, 0]) >= 0.5)


def directions(values: Array, fitted: Array, rising: bool) -> Array:
    """1 or −1 for each curve: its own direction if that is clear of the noise, and else that of the sample."""
    rise, noise = fitted[:, -1] - fitted[:, 0], (values - fitted).std(axis=1)
    is_clear = np.abs(rise) > np.maximum(CLEAR_TREND * noise, np.ptp(fitted, axis=1) / 2)
    return np.where(is_clear, np.sign(rise), 1 if rising else -1)


def ordered_coefficients(problem: Problem, lams: Array, coordinates: Array, signs: Array) -> Array:
    """The same penalised fits, a column for each, under the constraint that `signs` × coefficients never fall.

    The criterion is a weighted distance from the free fit, so the constraints' multipliers solve a non-negative
    least-squares problem. Few of them are active, which makes that quick.
    """
    from scipy.optimize import nnls

    coef = problem.expand(coordinates) * signs
    steps = np.diff(problem.expand(np.eye(len(coordinates))), axis=0).T
    for column in np.flatnonzero((np.diff(coef, axis=0) < 0).any(axis=0)):
        report()
        root = np.sqrt(problem.precision(lams[column]))
        normals, free = steps[1:] / root[1:, None], signs[column] * coordinates[:, column] * root
        normals /= np.linalg.norm(normals, axis=0)
        # The first direction is the constant, which no constraint involves.
        size = np.linalg.norm(free[1:]) or 1
        free[1:] += size * normals @ nnls(normals, -free[1:] / size, maxiter=30 * len(free))[0]
        coef[:, column] = problem.expand(free / root)
    return np.maximum.accumulate(coef, axis=0) * signs
