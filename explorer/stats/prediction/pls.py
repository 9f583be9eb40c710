"""Partial least squares. The fit is scikit-learn's; its leave-one-out refits are made here, all at once."""

import warnings

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.memo import cached_property
from explorer.stats.prediction.cases import RANK_TOLERANCE
from explorer.stats.prediction.linear import ComponentPath
from explorer.stats.progress import report

MOST_LEFT_OUT_SINGLY, GROUPS = 100, 10  # more subjects than the first are left out in so many groups
EXHAUSTED = 1e-20  # of a score's squared length: if no more is new, the curves have no direction left


class PlsPath(ComponentPath):
    name, most = "PLS regression", 25

    @cached_property
    def lengths(self) -> Array:
        """Of the principal scores, which stand in for the curves."""
        return np.sqrt(self.principal.eigenvalues / self.principal.eigenvalues[:1])

    @cached_property
    def coefs(self) -> Array:
        """Points × numbers of components."""
        from sklearn.cross_decomposition import PLSRegression

        response = self.cases.adjusted(self.cases.targets)
        if not self.principal.projections.any():
            return np.zeros((self.cases.values.shape[1], len(self.settings)))
        size = np.abs(response).max()
        with warnings.catch_warnings(action="ignore"):  # it warns if fewer components fit exactly
            pls = PLSRegression(len(self.settings), scale=False)
            pls.fit(self.principal.vectors * self.lengths, response / size)
        axes = self.root_weights * self.principal.axes * self.lengths
        return axes @ np.cumsum(pls.x_rotations_ * pls.y_loadings_, axis=1) * size

    def coef(self, setting: float) -> Array:
        return self.coefs[:, [int(setting) - 1]]

    def held_out_residuals(self) -> Array:
        """Each row of the arrays is one refit. Held-out curves go through its steps too, but weigh nothing in it."""
        cases, curves = self.cases, self.principal.vectors * self.lengths
        group = cases.subject if cases.n_subjects <= MOST_LEFT_OUT_SINGLY else cases.subject % GROUPS
        trains = 1.0 * (group != np.arange(group.max() + 1)[:, None])
        basis = cases.covariate_basis
        trained_basis = trains[..., None] * basis
        to_coef = np.linalg.pinv(basis.T @ trained_basis, RANK_TOLERANCE, hermitian=True) @ trained_basis.mT

        def adjusted(rows: Array) -> Array:
            return rows - np.matvec(to_coef, rows) @ basis.T

        left = adjusted(cases.adjusted(cases.targets).T)
        scores = np.zeros((len(trains), len(self.settings), cases.n))
        residuals = np.empty((len(self.settings), cases.n, 1))
        for step in range(len(self.settings)):
            report()
            score = adjusted((trains * left) @ curves @ curves.T)
            before = np.vecdot(trains * score, score)
            score -= np.vecmat(np.matvec(scores[:, :step], trains * score), scores[:, :step])
            square = np.vecdot(trains * score, score)
            score /= np.sqrt(np.where(square > EXHAUSTED * before + 1e-300, square, np.inf))[:, None]
            left = left - np.vecdot(trains * left, score)[:, None] * score
            scores[:, step], residuals[step, :, 0] = score, left[group, np.arange(cases.n)]
        return residuals
