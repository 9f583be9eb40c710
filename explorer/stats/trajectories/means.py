"""The classes' mean paths, by generalised least squares from their visits, under a prior that keeps them smooth."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.kernels import Matern

# The prior variances of a mean's bends, on a scale where the values have variance 1.
BENDS = 10.0 ** np.arange(-2, 5)
LINE_VARIANCE = 10  # so that levels and trends are all but free


@dataclass(frozen=True, eq=False)
class Means:
    """Each class's `coefficients`, with the covariance of their `errors`.

    `deviance` is what the means add to that of values about zero, once they are integrated out.
    """

    coefficients: Array
    errors: Array
    deviance: float


@dataclass(frozen=True, eq=False)
class MeanPrior:
    """The covariances of the `common` mean's coefficients, and of each class's `departure` from it.

    The visits enter as each class's `information` Σ BᵀV⁻¹B and its `totals` Σ BᵀV⁻¹y.
    """

    common: Array
    departure: Array

    @classmethod
    def loose(cls, centres: Array, classes: int) -> MeanPrior:
        """For a first fit, before the covariance is known."""
        common, departure = _covariances(centres, np.array([100, 1]))
        return cls(common, (classes > 1) * departure)

    @classmethod
    def likeliest(cls, centres: Array, information: Array, totals: Array) -> MeanPrior:
        candidates = _covariances(centres, BENDS)

        def best(priors: list[MeanPrior]) -> MeanPrior:
            return min(priors, key=lambda prior: prior.fit(information, totals).deviance)

        has_classes = len(totals) > 1
        prior = best([cls(common, has_classes * candidates[0]) for common in candidates])
        return best([cls(prior.common, departure) for departure in candidates]) if has_classes else prior

    def fit(self, information: Array, totals: Array) -> Means:
        # A class tells of the common mean as a subject tells of its class's: its own departure damps what it knows.
        identity = np.eye(len(self.common))
        damping = np.linalg.inv(identity + information @ self.departure)
        own_errors = self.departure @ damping
        own = np.matvec(own_errors, totals)
        pooled = identity + (damping @ information).sum(axis=0) @ self.common
        pooled_totals = np.matvec(damping, totals).sum(axis=0)
        common_error = self.common @ np.linalg.inv(pooled)
        common = common_error @ pooled_totals
        volume = np.linalg.slogdet(pooled)[1] - np.linalg.slogdet(damping)[1].sum()
        return Means(
            common @ damping + own,
            own_errors + damping.mT @ common_error @ damping,
            float(volume - np.vdot(own, totals) - common @ pooled_totals),
        )


def _covariances(centres: Array, bends: Array) -> Array:
    line = LINE_VARIANCE * (1 + np.outer(centres - 0.5, centres - 0.5))
    return line + bends[:, None, None] * Matern(1)(centres, centres)
