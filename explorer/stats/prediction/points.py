"""The RKHS linear model y = a + Σ βⱼx(tⱼ). Greedy points maximise c_TᵀK_T⁻¹c_T, where c(t) = cov(y, x(t))."""

from __future__ import annotations

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.prediction.cases import RANK_TOLERANCE, Cases
from explorer.stats.prediction.linear import LinearPath
from explorer.stats.progress import report
from explorer.stats.resampling import FOLDS
from explorer.stats.rkhs.variable_selection import greedy_pivots

MOST_POINTS = 25
ROUNDING = 1e-12  # of a point's largest value


class PointPath(LinearPath):
    """With `by_hand`, these columns of the grid are taken in their order, and none is chosen."""

    name = "model at a few points"

    def __init__(self, cases: Cases, by_hand: tuple[int, ...] = ()) -> None:
        super().__init__(cases)
        self.by_hand = by_hand
        adjusted, response = cases.adjusted(cases.values), cases.adjusted(cases.targets)
        adjusted[:, np.abs(adjusted).max(axis=0) <= ROUNDING * np.abs(cases.values).max(axis=0)] = 0
        room = int(np.clip(cases.n - cases.covariates.shape[1] - 1, 1, MOST_POINTS))
        self.columns = np.array(by_hand) if by_hand else _greedy_columns(adjusted, response[:, 0], room)
        self.settings = np.arange(1, len(self.columns) + 1)
        # The leading blocks of this triangle give the fit with any number of the points.
        self._triangle = np.asarray(np.linalg.qr(np.c_[adjusted[:, self.columns], response], mode="r"))

    def coef(self, setting: float) -> Array:
        count, coef = int(setting), np.zeros((self.cases.values.shape[1], 1))
        block = self._triangle[:count]
        coef[self.columns[:count]] = np.linalg.lstsq(block[:, :count], block[:, -1:], RANK_TOLERANCE)[0]
        return coef

    def held_out_residuals(self) -> Array:
        """In folds, since leaving a subject out can change which points are chosen."""
        cases = self.cases
        residuals = np.empty((len(self.settings), cases.n, 1))
        for fold in range(min(FOLDS, cases.n_subjects)):
            report()
            held = cases.subject % FOLDS == fold
            predictions = PointPath(cases.select(~held), self.by_hand).predictions(
                self.settings, cases.values[held], cases.covariates[held]
            )
            residuals[:, held, 0] = cases.targets[held, 0] - predictions
        return residuals


def _greedy_columns(centred: Array, response: Array, count: int) -> Array:
    """This is RKVS for two classes whose means differ by c."""
    if not centred.any():
        return np.zeros(1, int)
    means = np.outer([0, 1], response @ centred / (np.linalg.norm(response) or 1))
    variance, priors = np.einsum("nm,nm->m", centred, centred), np.full(2, 0.5)
    return greedy_pivots(
        lambda at: centred[:, at] @ centred, variance, means[0], means, priors, count
    ).columns
