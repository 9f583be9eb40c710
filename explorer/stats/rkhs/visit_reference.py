"""What sparse curves are judged by: the law of each curve's own visits. Filled values play no part."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.completion import VisitModel, fit_visit_model, in_blocks
from explorer.stats.design import means_by
from explorer.stats.rkhs.fitted_law import FittedLaw, admitted
from explorer.stats.rkhs.gaussianity import HARMLESS_SHARE, far_share, looks_gaussian
from explorer.stats.rkhs.log_scale import LogScale
from explorer.stats.rkhs.reference import Reference
from explorer.stats.weighted_chisq import WeightedChiSquare

SUSPECT_SHARE = 0.1
REFITS, REFIT_LEVEL = 2, 0.0003
CLASS_VARIANCE = 4  # the prior variance of a class's mean, over that of a curve
STRETCHES, FEWEST_IN_STRETCH = 12, 25


@dataclass(frozen=True)
class VisitMeasure:
    """Distances on one scale: that of a curve with the median number of visits and the same p-value.

    The model was estimated from so many `subjects`, which turns χ² into F.
    """

    model: VisitModel
    median_visits: int
    subjects: int
    log_scale: LogScale | None

    @property
    def law(self) -> WeightedChiSquare:
        return WeightedChiSquare(np.ones(self.median_visits))

    def __call__(self, values: Array) -> Array:
        from scipy.special import chdtri, fdtrc

        if self.log_scale is not None:
            values = self.log_scale(values)
        squares, counts = marginal_squares(self.model, values), (~np.isnan(values)).sum(axis=1)
        p_values = fdtrc(counts, self.subjects, squares / counts)
        return np.where(p_values > 1e-300, chdtri(self.median_visits, p_values), squares)


def marginal_squares(model: VisitModel, values: Array) -> Array:
    """rᵀ(K + σ²I)⁻¹r for each curve's residuals r at its own visits, which is χ² with a degree for each."""
    scores = np.vstack([model.posterior(block)[0] for block in in_blocks(values)])
    misfit = np.nan_to_num(values - model.mean - scores @ model.loadings)
    return np.vecdot(scores, scores) + np.vecdot(misfit, misfit) / model.noise


def visit_references(values: Array, grid: Array, subject: Array) -> tuple[Reference, Reference]:
    """For Gaussian curves, and for these. `values` has NaN where a curve was not seen."""
    subjects = subject.max() + 1
    gaussian, members = _robust_fit(values, grid, subjects, None)
    law = cast(WeightedChiSquare, gaussian.law)
    if far_share(gaussian.squares, law) <= HARMLESS_SHARE:
        return gaussian, gaussian
    own = gaussian
    _, seen, stretch = _by_stretch(values[members])
    if log_scale := LogScale.best(seen, lambda seen: (seen - means_by(stretch, seen)[stretch]).var()):
        own, members = _robust_fit(values, grid, subjects, log_scale)
    if looks_gaussian(own.squares, law, subjects, skewed=log_scale is not None):
        return gaussian, own
    worth = subjects / len(values)
    return gaussian, replace(own, law=FittedLaw.of(own.squares[admitted(own.squares, members, worth)], worth))


def _robust_fit(
    values: Array, grid: Array, subjects: int, log_scale: LogScale | None
) -> tuple[Reference, Array]:
    """Also returns the curves that the model was fitted to."""
    median_visits = int(np.median((~np.isnan(values)).sum(axis=1)))
    scaled = values if log_scale is None else log_scale(values)
    # A model fitted to a wild curve would find it ordinary, so the first sees no suspect.
    members = _unsuspected(scaled)
    for _ in range(1 + REFITS):
        measure = VisitMeasure(fit_visit_model(scaled[members], grid), median_visits, subjects, log_scale)
        squares, before = measure(values), members
        members = squares <= measure.law.quantile(1 - REFIT_LEVEL)
        if (members == before).all():
            break
    return Reference(squares, measure.law, measure, log_scale is not None), members


def class_offsets(values: Array, grid: Array, members: list[Array]) -> Array:
    """How each class's mean differs from that of all, by generalised least squares. Its farthest curve has no say."""
    model, offsets = fit_visit_model(values[_unsuspected(values)], grid), []
    identity = np.eye(len(model.loadings))
    for rows in members:
        residuals = values[rows] - model.mean
        farthest = np.nanmax(np.abs(residuals - np.nanmedian(residuals)), axis=1).argmax()
        scores, spread = model.posterior(values[np.delete(rows, farthest) if len(rows) > 2 else rows])
        information = (identity - spread).sum(axis=0) + identity / CLASS_VARIANCE
        offsets.append(np.linalg.solve(information, scores.sum(axis=0)) @ model.loadings)
    return np.array(offsets)


def _unsuspected(values: Array) -> Array:
    """All but the curves with a visit farthest from the others in its stretch of t."""
    (row, seen, stretch), worst = _by_stretch(values), np.zeros(len(values))
    for own in np.unique(stretch)[:, None] == stretch:
        away = np.abs(seen[own] - np.median(seen[own]))
        np.maximum.at(worst, row[own], away / (np.median(away) or away.mean() or 1))
    return worst <= np.quantile(worst, 1 - SUSPECT_SHARE)


def _by_stretch(values: Array) -> tuple[Array, Array, Array]:
    """For each visit: its row, its value, and its stretch of t, of which all have about as many visits."""
    column, row = np.nonzero(~np.isnan(values.T))
    count = np.clip(len(row) // FEWEST_IN_STRETCH, 1, STRETCHES)
    stretch = np.searchsorted(column, column) * count // len(row)
    return row, values[row, column], np.unique(stretch, return_inverse=True)[1]
