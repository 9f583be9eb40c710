"""What dense curves are judged by: a robust fit, and the law of the distances from it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.rkhs.fitted_law import FittedLaw, admitted
from explorer.stats.rkhs.gaussianity import HARMLESS_SHARE, curvature_evidence, far_share, looks_gaussian
from explorer.stats.rkhs.log_scale import suited_scale
from explorer.stats.rkhs.robust import CORE_SHARE, Measure, RobustFit, Scatter, nearest, robust_fit
from explorer.stats.rkhs.subspace import Coordinates, Subspace
from explorer.stats.rkhs.trials import Trials
from explorer.stats.weighted_chisq import WeightedChiSquare

# How near a neighbour must be to link a curve, as a share of the curve's own D². The first search needs the longer
# reach, since its covariance knows nothing of the tail.
FIRST_REACH, SECOND_REACH = 0.7, 0.5
FAINTEST_BREAK = 0.01  # of the largest eigenvalue: fainter components cannot break a link
MOST_LINKS_TRIED = 500

Law = WeightedChiSquare | FittedLaw


@dataclass(frozen=True)
class Reference:
    """The `squares` of a sample's own curves, each held out; their `law`; and the `measure` of new ones."""

    squares: Array
    law: Law
    measure: Callable[[Array], Array]
    logarithmic: bool = False


def dense_references(
    values: Array, weights: Array, subject: Array, dimension: float, exact: bool, n_channels: int = 1
) -> tuple[Reference, Reference]:
    """For Gaussian curves, and for these: the same one twice, unless they are not Gaussian."""
    trials = Trials.of(subject) if subject.max() + 1 < len(subject) else None
    fit = robust_fit(values, weights, dimension, exact, trials)
    gaussian = Reference(fit.squares, fit.law, Measure(fit.space, fit.scatter))
    scatter, points, squares = fit.scatter, fit.points, fit.squares[fit.points.used]
    if far_share(squares, fit.law) <= HARMLESS_SHARE:
        return gaussian, gaussian
    size = scatter.effective_size(points)
    log_scale = suited_scale(values, weights, scatter.members, n_channels)
    worth = size / scatter.members.sum()
    curvature = curvature_evidence(scatter.principal_scores(points), size)
    if looks_gaussian(squares, fit.law, worth * len(squares), curvature, log_scale is not None):
        return gaussian, gaussian
    if log_scale is not None:
        fit = _on_scale(fit, log_scale(values), weights, dimension)
    scatter, squares, law = _widened(fit, dimension, worth)
    return gaussian, Reference(squares, law, Measure(fit.space, scatter, log_scale), log_scale is not None)


def _on_scale(fit: RobustFit, values: Array, weights: Array, dimension: float) -> RobustFit:
    """The members are chosen again, since a curve that was ordinary may be far on the new scale."""
    space, points = Subspace.of(values, weights, complete=len(fit.space.basis) == min(values.shape))
    points = replace(points, trials=fit.points.trials)
    scatter = Scatter.of(points, fit.scatter.members, dimension)
    members = nearest(points, scatter.held_out_squares(points), CORE_SHARE)
    return replace(fit, space=space, points=points, scatter=replace(scatter, members=members))


def _widened(fit: RobustFit, dimension: float, worth: float) -> tuple[Scatter, Array, FittedLaw]:
    """The Gaussian fit takes the whole tail for outliers, and never learns its directions. This takes it back."""
    points, used = fit.points, fit.points.used
    scatter = Scatter.of(points, _linked(fit.scatter, points, FIRST_REACH), dimension)
    squares, members = scatter.held_out_squares(points), _linked(scatter, points, SECOND_REACH)
    members[used] = admitted(squares[used], members[used], worth)
    if (members != scatter.members).any():
        scatter = Scatter.of(points, members, dimension)
        squares = scatter.held_out_squares(points)
    return scatter, squares, FittedLaw.of(squares[used][admitted(squares[used], members[used], worth)], worth)


def _linked(scatter: Scatter, points: Coordinates, share: float) -> Array:
    """The members, and the curves that a chain of near neighbours joins to them.

    Along a curved set, such as a peak at all its shifts, D² grows too fast for any law to follow. But each
    curve there has a neighbour nearer than the mean is, and a group of outliers has none but its own.
    """
    scatter = replace(scatter, alpha=max(scatter.alpha, FAINTEST_BREAK * scatter.eigenvalues[0]))
    white = scatter.whitened(points)
    squares = np.vecdot(white, white) + points.rest / scatter.alpha
    reach = share * squares + (1 - share) * np.median(squares)
    linked = scatter.members.copy()
    newest = np.flatnonzero(linked)
    while newest.size and not linked.all():
        outside = np.flatnonzero(~linked)
        links = newest[np.argsort(squares[newest])[-MOST_LINKS_TRIED:]]
        apart = squares[outside] + (squares[links] - 2 * white[outside] @ white[links].T).min(axis=1)
        newest = outside[apart <= reach[outside]]
        linked[newest] = True
    return linked & points.used
