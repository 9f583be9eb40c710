"""The posterior of f with λ unknown, for yes-or-no data, counts and correlated noise.

Such data fix λ so poorly that a normal band about one fit is too narrow.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.regularisation.solver import Solution

LEAST_WEIGHT = 1e-3  # of the largest


def penalised_cost(solution: Solution) -> float:
    problem = solution.problem
    return float(
        solution.terms.cost.sum() + problem.n * solution.lam * problem.roughness @ solution.coordinates**2
    )


def log_weight(solution: Solution) -> float:
    """Laplace's marginal likelihood, times the density of log λ when the prior is flat in f's variance, 1/λ."""
    penalised = len(solution.problem.roughness) - solution.problem.free
    volume = np.linalg.slogdet(solution.inverse)[1] / 2 + (penalised / 2 - 1) * np.log(solution.lam)
    return float(volume - penalised_cost(solution))


def log_weights(lams: Array, scores: Array, rows: int) -> Array:
    """The same from GML's `scores`, with a prior flat in f's standard deviation. `rows` is n less the null space."""
    return -(rows * np.log(np.maximum(scores, 1e-300)) + np.log(lams)) / 2


def posterior_mean(solution: Solution) -> Array:
    """The mode's coordinates, moved by the first correction for the likelihood's skewness."""
    if not solution.loss.likelihood:
        return solution.coordinates
    problem, variance = solution.problem, solution.variance(solution.problem.rows)
    skewness = problem.transposed_times(solution.loss.third_derivative(solution.values) * variance)
    move = -solution.dispersion * solution.inverse @ skewness / 2
    # No mean lies over √3 standard deviations from its mode, but where f is barely known the correction would.
    reach = np.max(problem.times(move) ** 2 / (3 * variance + 1e-300))
    return solution.coordinates + move / np.sqrt(max(reach, 1))


def likely_weights(logs: Array, dfs: Array, chosen_df: float, n: int) -> Array:
    """0 for a λ that is unlikely, or so rough that in a small sample f would run away and take all the weight."""
    logs = np.where(dfs <= chosen_df + n / 10, logs, -np.inf)
    weights = np.exp(logs - logs.max())
    return np.where(weights > LEAST_WEIGHT, weights, 0)


def mixture(solutions: Sequence[Solution], weights: Array) -> Solution:
    """The normal distribution with the mean and covariance of these posteriors together."""
    weights, first = weights / weights.sum(), solutions[weights.argmax()]
    means = np.array([posterior_mean(solution) for solution in solutions])
    mean = weights @ means
    between = (means - mean).T * weights @ (means - mean) / first.dispersion
    within = sum(weight * solution.inverse for weight, solution in zip(weights, solutions, strict=True))
    within = np.diag(within) if first.inverse.ndim == 1 else within
    lam = 1 / float(weights @ [1 / solution.lam for solution in solutions])
    return replace(first, lam=lam, coordinates=mean, inverse=within + between)
