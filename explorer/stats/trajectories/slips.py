"""Finds the visits that lie so far from their subject's path that they may have been mistyped."""

from dataclasses import replace

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.design import Design
from explorer.stats.trajectories.fitting import fit_law
from explorer.stats.trajectories.paths import Paths
from explorer.stats.visit_blocks import CURVES_IN_BLOCK
from explorer.stats.visits import visits
from explorer.stats.words import count, listing

MOST_SLIPS, MOST_NAMED = 5, 3
SUSPECT, APART = 2, 3  # times the largest jump, and the largest surprise, of any other subject
GROSS = 8  # standard deviations


def slips(paths: Paths) -> list[tuple[int, int]]:
    """Their rows and columns, the worst first, and at most one for each curve.

    A fit bends to a slip, so suspects are found without the model, and judged by a fit that has not seen their
    subjects. Skewed noise has a long tail, so a slip must also stand clear of all the other visits.
    """
    curves, cohort = paths.curves, paths.cohort
    if not len(suspects := _standing_clear(_jumps(paths), SUSPECT)):
        return []
    rows = paths.visit_counts > 0
    rows[suspects] = False
    if not np.isin(paths.group, paths.group[rows]).all():
        return []  # a class would have nobody left to learn from
    design = Design.of(curves.n, curves.subjects, curves.labels if cohort.classes else None).select(rows)
    law = fit_law(visits(curves)[rows], curves.grid, design)
    surprise = surprises(Paths(replace(cohort, law=law), curves, paths.used, ""))
    clear = _standing_clear(surprise.max(axis=1), APART)
    return [(int(row), int(surprise[row].argmax())) for row in clear if surprise[row].max() > GROSS]


def _standing_clear(scores: Array, factor: float) -> Array:
    """The few rows, if any, whose scores are over `factor` times all the others."""
    rows = np.argsort(-scores)[: min(MOST_SLIPS, len(scores) // 4) + 1]
    is_clear = scores[rows[:-1]] > factor * scores[rows[1:]]
    return rows[: np.flatnonzero(is_clear).max(initial=-1) + 1]


def _jumps(paths: Paths) -> Array:
    """Each curve's largest step from a visit to the next."""
    row, column = np.nonzero(paths.used)
    steps, jumps = np.abs(np.diff(paths.curves.values[row, column])), np.zeros(paths.curves.n)
    np.maximum.at(jumps, row[1:], steps * (np.diff(row) == 0))
    return jumps


def surprises(paths: Paths) -> Array:
    """Curves × points: how many standard deviations each visit lies from its forecast by the subject's others."""
    law, curves = paths.cohort.law, paths.curves
    basis, size = law.splines.at(curves.grid), len(law.covariance)
    products = (basis[:, :, None] * basis[:, None, :]).reshape(curves.m, -1) / law.noise
    residuals = (
        law.scale(np.where(paths.used, curves.values, np.nan)) - paths.posterior.coefficients @ basis.T
    )
    leverages = np.empty(residuals.shape)
    for start in range(0, curves.n, CURVES_IN_BLOCK):
        rows = slice(start, start + CURVES_IN_BLOCK)
        information = (paths.used[rows] @ products).reshape(-1, size, size)
        doubt = np.linalg.solve(np.eye(size) + law.covariance @ information, law.covariance)
        leverages[rows] = doubt.reshape(len(doubt), -1) @ products.T
    variances = law.noise * np.maximum(1 - leverages, np.finfo(float).eps)
    return np.where(paths.used, np.abs(residuals) / np.sqrt(variances), 0)


def slips_sentence(paths: Paths) -> str:
    if not (found := slips(paths)):
        return ""
    cohort, curves = paths.cohort, paths.curves
    named = [
        f"{cohort.amounts(curves.values[row, column])[0]} for {paths.names[row]} at {cohort.time_text(curves.grid[column])}"
        for row, column in found[:MOST_NAMED]
    ]
    named += [f"{len(found) - MOST_NAMED} more"] * (len(found) > MOST_NAMED)
    verb = "lies far outside its subject's band, and may be a typing error"
    if len(found) > 1:
        verb = "lie far outside their subjects' bands, and may be typing errors"
    return (
        f"{count(len(found), 'visit')} {verb}: {listing(named)}. A wrong value distorts everybody's forecast."
    )
