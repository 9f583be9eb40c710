"""Estimates the correlation of the noise together with λ, by restricted likelihood (GML)."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.memo import cached_property, remembered
from explorer.stats.regularisation.problem import Problem
from explorer.stats.regularisation.rows import DenseRows, Rows
from explorer.stats.regularisation.solver import beyond_null_space
from explorer.stats.regularisation.tuning import ScoredLams, search_spectrum
from explorer.stats.regularisation.whitening import Noise, Series, Whitening

# A little of each row's variance is always its own, or tied rows would have to be equal.
LEAST_OWN_SHARE = 1e-4
SHORTEST_LENGTH = 0.1  # in steps
# What lasts longer than this, in spans of x, is the curve's own course; a subject's level may last for ever.
LONGEST_LENGTH, LONGEST_IN_A_SUBJECT = 0.1, 100.0
FIRST_LENGTHS = 4
PROBES = 64
# In deviance: how much better a mixture with independent noise must fit, and how near its best the search stops.
OWN_SHARE_CHARGE, TOLERANCE = 2.0, 0.05


@dataclass(frozen=True, eq=False)
class Model:
    """The matrix X of a basis at the rows, and what makes a problem of it or of WX."""

    design: Array
    problem: Callable[[Rows], Problem]


@dataclass(frozen=True, eq=False)
class Candidate:
    """A noise, with the fit of each column of `y` at its own best λ."""

    model: Model
    series: Series
    y: Array
    noise: Noise
    criterion: str = "GML"

    @cached_property
    def whitening(self) -> Whitening:
        return Whitening(self.series, self.noise)

    def of(self, y: Array) -> "Candidate":
        return replace(self, y=y)

    @cached_property
    def problem(self) -> Problem:
        model, whitening = self.model, self.whitening
        return remembered(model, self.noise, lambda: model.problem(DenseRows(whitening.times(model.design))))

    @cached_property
    def _tuned(self) -> ScoredLams:
        rest = beyond_null_space(self.problem, self.whitening.times(self.y))[1]
        return search_spectrum(self.problem, rest, guarded=True, likelihood=self.criterion == "GML")

    @cached_property
    def deviance(self) -> float:
        """−2 × the restricted log likelihood, up to a constant, averaged over the columns."""
        problem, scores = self.problem, self._tuned.scores.min(axis=0)
        # The null space's coefficients are orthonormal in XᵀWᵀWX, so their volume gives its determinant there.
        flat = problem.expand(np.eye(len(problem.information), problem.free))
        fixed = -2 * np.log(np.maximum(np.abs(np.diag(np.linalg.qr(flat, mode="r"))), 1e-300)).sum()
        misfit = (problem.n - problem.free) * np.log(np.maximum(scores, 1e-300)).mean()
        return float(misfit + fixed + self.whitening.log_determinant)

    @cached_property
    def kept(self) -> Array:
        """The share of each direction that the fit keeps, in a row for each column."""
        return self.problem.information / self.problem.precision(self._tuned.chosen)

    @property
    def dfs(self) -> Array:
        return self.kept.sum(axis=1)

    @cached_property
    def residuals(self) -> Array:
        problem = self.problem
        flat, rest = beyond_null_space(problem, self.whitening.times(self.y))
        coordinates = (
            flat + problem.transposed_times(rest) * (self.kept / np.maximum(problem.information, 1e-300)).T
        )
        return self.y - self.model.design @ problem.expand(coordinates)

    @property
    def stiff_residuals(self) -> Array:
        """From the null space alone."""
        flat = beyond_null_space(self.problem, self.whitening.times(self.y))[0]
        return self.y - self.model.design @ self.problem.expand(flat)

    @property
    def left_out_error(self) -> float:
        """The mean log of GCV's error in predicting a row from all the others, their noise included."""
        whitening, n = self.whitening, len(self.y)
        # With P the inverse covariance of y, that error is (Py)ᵢ/Pᵢᵢ. Random signs estimate the mean of Pᵢᵢ.
        probes = np.random.default_rng(0).choice([-1.0, 1.0], (n, PROBES))
        white = whitening.times(probes)
        fitted = (self.problem.transposed_times(white) ** 2).mean(axis=1) @ (
            self.kept / np.maximum(self.problem.information, 1e-300)
        ).T
        diagonal = np.mean(white**2) - fitted / n
        errors = whitening.transposed_times(whitening.times(self.residuals)) / diagonal
        return float(np.log(np.mean(errors**2, axis=0) + 1e-300).mean())


def first_candidates(model: Model, series: Series, y: Array) -> list[Candidate]:
    """A few lengths across the whole range. The likelihood may have a peak for a rough fit and one for a smooth."""
    longest = min(_log_lengths(series)[1], np.log(series.span))
    lengths = np.exp(np.linspace(min(np.log(series.step / 2), longest), longest, FIRST_LENGTHS)).tolist()
    shares = 1 - LEAST_OWN_SHARE, 0.6
    noises = [series.noise(length, share) for share in shares for length in lengths]
    if series.weights is not None:
        noises += [series.noise(length, shares[1], own_weights=True) for length in lengths]
    return [Candidate(model, series, y, noise) for noise in noises]


def refined(model: Model, start: Candidate) -> Candidate:
    """The likeliest noise near `start`: wholly correlated, unless a share of independent noise earns its charge."""
    from scipy.optimize import minimize, minimize_scalar

    series, lengths = start.series, _log_lengths(start.series)

    def candidate(log_length: float, log_own: float = np.log(LEAST_OWN_SHARE)) -> Candidate:
        noise = series.noise(float(np.exp(log_length)), float(-np.expm1(log_own)), start.noise.own_weights)
        return Candidate(model, series, start.y, noise)

    pure = minimize_scalar(lambda at: candidate(at).deviance, bounds=lengths, options={"xatol": 0.03})
    first = np.array([max(np.log(start.noise.length), pure.x), np.log(0.4)])
    mixed = minimize(
        lambda at: candidate(*at).deviance,
        first,
        method="Nelder-Mead",
        bounds=[lengths, (np.log(LEAST_OWN_SHARE), np.log(0.99))],
        options={
            "initial_simplex": first + np.array([[0, 0], [-0.7, 0], [0, -0.7]]),
            "fatol": TOLERANCE,
            "xatol": np.inf,
            "maxfev": 60,
        },
    )
    charge = OWN_SHARE_CHARGE / start.y.shape[1]
    return candidate(*mixed.x) if mixed.fun + charge < pure.fun else candidate(pure.x)


def _log_lengths(series: Series) -> tuple[float, float]:
    longest = series.span * (LONGEST_LENGTH if series.subject is None else LONGEST_IN_A_SUBJECT)
    return np.log(SHORTEST_LENGTH * series.step), np.log(max(longest, series.step))
