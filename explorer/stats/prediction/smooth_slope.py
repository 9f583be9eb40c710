"""y = a + ∫β(t)x(t)dt with a smooth slope: it minimises the mean squared error + λ‖β‖².

‖β‖² = (∫β)² + (∫β′)² + ∫β″², with t scaled to [0, 1] and the curves to a variance of 1, so λ has no units.
"""

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.grids import trapezoid_weights, unit_positions
from explorer.stats.memo import cached_property
from explorer.stats.prediction.averaging import risks
from explorer.stats.prediction.cases import Cases
from explorer.stats.prediction.linear import LinearPath
from explorer.stats.prediction.ridge import RidgePath

TINY = 1e-300
MOST_WAVES, MOST_FUNCTIONS = 200, 1000  # in one channel, and in all
LAMS = np.geomspace(100, 1e-18, 81)
RESOLUTION = 1e-11  # of the largest singular value


def slope_basis(t: Array) -> Array:
    """Points × functions that are orthonormal in ‖β‖². Past the first two, their second derivatives are cosines."""
    waves, centred = np.arange(1, min(len(t), MOST_WAVES)), t - 0.5
    rises = np.cos(np.pi * waves) - 1
    cosines = (
        np.sqrt(2) * (np.cos(np.pi * np.outer(t, waves)) - np.outer(centred, rises)) / (np.pi * waves) ** 2
    )
    return np.column_stack([np.ones(len(t)), centred, (centred**2 - 1 / 12) / 2, cosines])


class SmoothPath(LinearPath):
    name, caution = "smooth slope", 0

    def __init__(self, cases: Cases) -> None:
        super().__init__(cases)
        t = unit_positions(cases.grid)
        weights = trapezoid_weights(t)
        variance = cases.values.var(axis=0) @ np.tile(weights, cases.n_channels)
        # Many channels get fewer waves each.
        basis = slope_basis(t)[:, : max(MOST_FUNCTIONS // cases.n_channels, 3)] * weights[:, None]
        self.basis = np.kron(np.eye(cases.n_channels), basis / (np.sqrt(variance) or 1))
        # The eigenvalues fall too steeply for a cross-product matrix to resolve them.
        vectors, singular, axes = np.linalg.svd(
            cases.adjusted(cases.values) @ self.basis, full_matrices=False
        )
        resolved = singular > RESOLUTION * max(singular[0], 1)
        self.singular, self.axes = singular[resolved], axes[resolved].T
        self.path = RidgePath(cases, self.singular**2, vectors[:, resolved], self.axes / self.singular)
        # Below a hundredth of the smallest eigenvalue, λ changes nothing.
        self.settings = LAMS[
            : max(np.count_nonzero(100 * cases.n * LAMS > self.path.eigenvalues.min(initial=1)), 2)
        ]

    def _kept(self, lams: Array | float) -> Array:
        return self.path.shrinkage(self.cases.n * np.atleast_1d(lams))

    def possible(self, setting: float) -> float:
        return setting

    def degrees_of_freedom(self, lam: float) -> float:
        return float(self._kept(lam).sum())

    def coef(self, setting: float) -> Array:
        return self.basis @ self.path.coef(self._kept(setting)[0])

    def held_out_residuals(self) -> Array:
        return self.path.held_out_residuals(self._kept(self.settings))

    def error_freedom(self) -> Array:
        return self.path.error_freedom(self._kept(self.settings))

    @cached_property
    def risks(self) -> Array:
        """Charged for the degrees of freedom too, or noise would now and then earn a wild slope."""
        used = self._kept(self.settings).sum(axis=1) / self.cases.n_subjects
        return risks(self.residuals, self.error_freedom(), self.cases.targets) * (1 + used)

    def _noise(self, lam: float) -> tuple[float, float]:
        """Its variance, and the design effect of a subject's residuals."""
        kept, subject = self._kept(lam), self.cases.subject
        residuals, held_out = self.path.residuals(kept).ravel(), self.path.held_out_residuals(kept).ravel()
        # Under the prior, a residual times its held-out version has the noise's variance as its mean.
        by_curve = max(float(residuals @ held_out), TINY)
        by_subject = float(np.bincount(subject, residuals) @ np.bincount(subject, held_out))
        return by_curve / self.cases.n, max(by_subject / by_curve, 1)

    @cached_property
    def automatic_sd(self) -> Array:
        """The error of the automatic `coef`, over the posterior of λ as well.

        A λ that predicts well can still flatten the slope, and its own band would then miss a fifth of the truth.
        """
        cases, kept = self.cases, self._kept(self.settings)
        unexplained = np.square(cases.adjusted(cases.targets)).sum() - kept @ np.square(
            self.path.projections[:, 0]
        )
        freedom = cases.n / self._noise(self.best)[1] - cases.covariate_basis.shape[1]
        log_likelihoods = (
            np.log((1 - kept).clip(TINY)).sum(axis=1) - freedom * np.log(unexplained.clip(TINY))
        ) / 2
        weights = np.exp((log_likelihoods - log_likelihoods.max()).clip(-100))
        likely, estimate = weights > 1e-3, self.coef(self.best)
        squares = [
            self.coef_sd(lam) ** 2 + np.square(self.coef(lam) - estimate)[:, 0]
            for lam in self.settings[likely]
        ]
        return np.sqrt(np.average(squares, axis=0, weights=weights[likely]))

    def coef_sd(self, lam: float) -> Array:
        """The posterior standard deviation of `coef`, given λ."""
        variance, penalty = np.prod(self._noise(lam)), self.cases.n * lam
        seen = self.basis @ self.axes
        unseen = np.square(self.basis - seen @ self.axes.T).sum(axis=1)
        return np.sqrt(variance * (np.square(seen) @ (1 / (self.singular**2 + penalty)) + unseen / penalty))
