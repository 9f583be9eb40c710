"""The coefficients that minimise (1/n)‖y − Zc‖² + λ Σ |c_r|^q, for centred Z and y and many λ at once."""

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.lasso.knots import ROUNDING_TOLERANCE, Knots, find_knots, largest_lam
from explorer.stats.memo import cached_property, remembered
from explorer.stats.regularisation.problem import Problem
from explorer.stats.regularisation.rows import DenseRows

MOST_COLUMNS_TO_THE_END = 1000


class PathEnded(InputError):
    """The lasso's path could not be verified below `least_lam`."""

    least_lam: float


class Ridge:
    def __init__(self, z: Array, y: Array, least_lam: float | None = None) -> None:
        tall = len(z) >= z.shape[1]
        values, vectors = np.linalg.eigh(z.T @ z if tall else z @ z.T)
        kept = values > 1e-13 * max(values[-1], 1e-300)
        values, vectors = values[kept], vectors[:, kept]
        vectors = vectors if tall else z.T @ (vectors / np.sqrt(values))
        self.problem = Problem(DenseRows(z), values, np.ones(len(values)), 0, vectors)
        self.projection = self.problem.transposed_times(y)

    def candidates(self, count: int) -> Array:
        strengths = self.problem.strengths
        return np.geomspace(100 * strengths.max(), max(strengths.min() / 100, 1e-10 * strengths.max()), count)

    def at(self, lams: Array) -> Array:
        """A row of coefficients for each λ."""
        return self.problem.expand((self.projection / self.problem.precision(lams)).T).T

    def df(self, lams: Array, coefs: Array) -> Array:
        return self.problem.df(lams)


class Sparse:
    """The lasso. Its path is piecewise linear in λ, so the knots give every λ between them.

    They are sought down to `least_lam`, and further only if a smaller λ is asked for.
    """

    def __init__(self, z: Array, y: Array, least_lam: float | None = None) -> None:
        n, p = z.shape
        self.z, self.y, self.largest_lam = z, y, largest_lam(z, y)
        if self.largest_lam < 1e-12 * y.std() * max(z.max(), -z.min()):  # orthogonal to y, but for rounding
            self.largest_lam = 0
        # With hardly more rows than columns, the folds have fewer, and the end of a large path takes minutes.
        is_tall = n > (p if p <= MOST_COLUMNS_TO_THE_END else 2 * p)
        depth = 1e-6 if is_tall else 2e-3 if n <= 300 else 1e-2
        self.least_lam = depth * self.largest_lam if least_lam is None else least_lam

    def candidates(self, count: int) -> Array:
        """From the first variable's entry to well past most knots, after which little changes."""
        if not self.largest_lam:
            return self.y.std() * np.geomspace(1, 0.01, count)
        knots = self.knots.lams
        last = np.clip(knots[int(0.9 * len(knots)) - 1] / 10, self.least_lam, self.largest_lam / 100)
        return np.geomspace(self.largest_lam, max(last, knots[-1]), count)

    @cached_property
    def knots(self) -> Knots:
        return find_knots(self.z, self.y, self.least_lam)

    def at(self, lams: Array) -> Array:
        """A row of coefficients for each λ."""
        coefs = np.zeros((len(lams), self.z.shape[1]))
        least = max(lams.min(), ROUNDING_TOLERANCE * self.largest_lam)
        if least >= self.largest_lam or not self.largest_lam:
            return coefs
        knots = self._knots_down_to(least)
        coefs[:, knots.columns] = knots.at(lams)
        return coefs

    def df(self, lams: Array, coefs: Array) -> Array:
        return (coefs != 0).sum(axis=1)

    def _knots_down_to(self, lam: float) -> Knots:
        if lam >= self.least_lam:
            knots = self.knots
        else:  # to a power of ten, so that the next λ is likely to be covered too
            end = 10 ** np.floor(np.log10(lam))
            knots = remembered(self, "further knots", lambda: find_knots(self.z, self.y, end), version=end)
        if lam < knots.lams[-1]:
            error = PathEnded(
                f"The lasso did not converge below λ = {knots.lams[-1]:.3g}, since the columns are too nearly "
                "dependent: choose a larger λ, or fewer columns."
            )
            error.least_lam = knots.lams[-1]
            raise error
        return knots
