"""Sparse curves: a visit is the smooth curve plus noise, and a filled-in value is no evidence."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from explorer.stats.checks import Array, InputError
from explorer.stats.completion import VisitModel
from explorer.stats.curves import Curves, Step
from explorer.stats.memo import remembered

WIDEST_SPACING = 1 / 6  # of the grid


def visits(curves: Curves) -> Array:
    """The values, with NaN wherever one was filled in."""
    return np.where(curves.filled, np.nan, curves.values)


def has_raw_visits(curves: Curves) -> bool:
    """Whether the curves are sparse, and no preparation has mixed filled values into the observed ones."""
    return curves.sparse and not _mixing_steps(curves)


def require_raw_visits(curves: Curves) -> None:
    if mixing := _mixing_steps(curves):
        raise InputError(
            f"These curves have long gaps, which were filled with estimates. The curves were then {mixing[0].done}, "
            "which mixes the estimates with the measurements, so both would count as evidence. "
            "Use this method on the curves without that step of preparation."
        )


def _mixing_steps(curves: Curves) -> list[Step]:
    """In a long fragment, only the values at its edges are touched by filled ones."""
    mixing = [step for step in curves.preparation if not step.pointwise]
    return [] if mixing and curves.fragments else mixing


def needs_visit_model(curves: Curves) -> bool:
    """Whether the curves are scattered visits, which make sense only through `visit_model`."""
    if not curves.sparse or curves.fragments:
        return False
    require_raw_visits(curves)
    return True


def visit_spacing(curves: Curves) -> int:
    """The usual number of grid steps from a visit to the next. It is 1 for dense curves, even with long gaps."""
    if not curves.sparse:
        return 1
    row, column = np.nonzero(curves.observed)
    steps = np.diff(column)[np.diff(row) == 0]
    return int(max(min(np.median(steps) if len(steps) else curves.m, WIDEST_SPACING * curves.m), 1))


def evidence(curves: Curves) -> Array:
    """The values, with NaN wherever a model supplied one. Those in short gaps follow from their neighbours."""
    if curves.sparse:
        require_raw_visits(curves)
    return np.where(curves.completed, np.nan, curves.values) if curves.completed.any() else curves.values


def window_means(values: Array, width: int) -> Array:
    """For each run of `width` columns, each row's mean over it, with NaN left out."""
    seen = ~np.isnan(values)
    sums, counts = (
        sliding_window_view(part, width, axis=1).sum(axis=2) for part in (np.nan_to_num(values), seen)
    )
    return sums / np.where(counts > 0, counts, np.nan)


def visit_model(curves: Curves) -> VisitModel:
    """The mean, covariance and noise that fit the observed values. Labels play no part in it."""
    return curves.visit_model


def predicted_paths(curves: Curves) -> Curves:
    """Each sparse curve's conditional expectation given its visits, without their noise.

    Dense curves and fragments keep their values.
    """
    if not has_raw_visits(curves):
        return curves
    if curves.fragments:
        return remembered(curves, "paths", lambda: as_dense(curves, curves.values))
    return remembered(curves, "paths", lambda: as_dense(curves, visit_model(curves).paths(visits(curves))))


def as_dense(curves: Curves, values: Array) -> Curves:
    """The same study with these `values`, which methods are to take as they are."""
    return replace(curves, values=values, filled=np.zeros(values.shape, bool))
