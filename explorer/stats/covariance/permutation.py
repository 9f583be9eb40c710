"""Lee and Cox's test of equal group means, point by point.

Permutations are exact if the groups have one law. Where they may not have, or where values are missing,
a bootstrap runs too, and the larger p-value counts.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from explorer.stats.axis_words import axis_title
from explorer.stats.checks import Array, InputError, number_between
from explorer.stats.covariance.comparison import Comparison
from explorer.stats.covariance.group_moments import GroupMoments, ratio
from explorer.stats.covariance.pointwise_tables import pointwise_tables
from explorer.stats.covariance.pointwise_words import caution, pointwise_description, where_words
from explorer.stats.covariance.relabelling import (
    checked_count,
    f_of_share,
    freedom,
    least_tie,
    observed_sums,
    share,
    shuffled_sums,
    unit_columns,
)
from explorer.stats.curves import Curves
from explorer.stats.design import Design
from explorer.stats.effects.inference import FEWEST_DRAWS, Effects, effects
from explorer.stats.effects.model import linear_model
from explorer.stats.headers import level_text
from explorer.stats.memo import cached_property
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.preparation.summary import summarise
from explorer.stats.progress import part
from explorer.stats.resampling import least_p_value
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.stretches import Stretch, runs, stretches
from explorer.stats.visits import evidence, visit_model, visit_spacing, window_means
from explorer.stats.words import count, p_value


@dataclass(frozen=True, eq=False)
class PointwiseTest(Result):
    """A test of equal group means at every point.

    Attributes
    ----------
    curves : Curves
        The curves that were tested.
    p_values : ndarray
        Westfall and Young's, adjusted for testing every point.
    bonferroni : ndarray
        Adjusted by Bonferroni's rule instead.
    unadjusted : ndarray
        From the F law, as if each point were the only one.
    statistic : ndarray
        Brown and Forsythe's F: the usual one for equal sizes, and Welch's t² for two groups. For paired curves
        that are not sparse, it is the F of a repeated-measures analysis of variance.
    maxima : ndarray
        The largest F of each draw.
    means : ndarray
        Groups × points, in the order of `curves.classes`.
    differences : Effects or None
        The difference of each pair of groups with its simultaneous band, from `effects`. There is none for over
        20 groups, or if a group was hardly measured at some point.
    least_possible : float
        No p-value can be smaller, since few subjects have few relabellings.
    compared : ndarray
        Groups × points: whether enough of a group was measured there to take part. Where fewer than two groups did,
        nothing was tested, and the p-values are 1.
    window : int
        Sparse visits are pooled over so many neighbouring points, and a point is as weak as its weakest window.

    Methods
    -------
    regions
    threshold
    """

    curves: Curves
    p_values: Array
    statistic: Array
    unadjusted: Array
    maxima: Array
    compared: Array
    window: int
    bootstrapped: bool
    seed: int
    permuted: Array  # the p-values before the bootstrap
    skewed: bool  # whether the bootstrap allowed for skewness
    outlier: int | None  # a row of the subject that lies far from its group

    @cached_property
    def means(self) -> Array:
        return summarise(self.curves).means

    @cached_property
    def compared_means(self) -> Array:
        """As `means`, but those of `differences` where subjects missed a condition or curves have gaps."""
        if self.curves.design.paired or self.curves.completed.any():
            with suppress(InputError):
                model = linear_model(self.curves)
                return np.array([*model.fitted_means(model.terms[0].name).values()])
        return self.means

    @cached_property
    def differences(self) -> Effects | None:
        try:
            return effects(self.curves, draws=max(len(self.maxima), FEWEST_DRAWS), seed=self.seed)
        except InputError:
            return None

    @cached_property
    def widest_gaps(self) -> Array:
        """At each point, the highest group's mean less the lowest's."""
        return np.nan_to_num(np.fmax.reduce(self.compared_means) - np.fmin.reduce(self.compared_means))

    def furthest_apart(self, point: int) -> tuple[int, int]:
        """The groups with the highest and the lowest mean there."""
        means = self.compared_means[:, point]
        order = np.argsort(means)[: max(np.count_nonzero(~np.isnan(means)), 1)]
        return int(order[-1]), int(order[0])

    def stretches(self, level: float) -> list[Stretch]:
        """Along each, the group that is highest at its peak stays above the one that is lowest there."""
        marked, found = self.p_values <= number_between("level", level, 0, 1), []
        while remaining := stretches(marked, self.widest_gaps):
            for stretch in remaining:
                higher, lower = self.compared_means[list(self.furthest_apart(stretch.peak))]
                pieces = stretches(marked & ~(higher < lower), self.widest_gaps)
                found.append(next(own for own in pieces if own.first <= stretch.peak <= own.last))
                marked[found[-1].points] = False
        return sorted(found)

    @property
    def tested(self) -> Array:
        return self.compared.sum(axis=0) > 1

    @property
    def sizes(self) -> Array:
        """The number of subjects in each group."""
        return self.curves.design.sizes

    @property
    def least_possible(self) -> float:
        """With few subjects there are few relabellings, and no p-value can be smaller than this."""
        return least_p_value(self.curves.design)

    @property
    def bonferroni(self) -> Array:
        return np.minimum(self.curves.m * self.unadjusted, 1)

    def threshold(self, level: float = 0.05) -> float:
        """The unadjusted p-value that the best point has to beat. Bonferroni's is level/m."""
        return demanded_p_value(self.maxima, self.curves.design.cells, level)

    def regions(self, level: float = 0.05) -> Array:
        """The first and last point of each run of significant points, a row for each run."""
        return runs(self.p_values <= number_between("level", level, 0, 1), self.curves.grid)

    def where(self, level: float) -> str:
        return where_words(self, level)

    def conclusion(self, level: float = 0.05) -> str:
        if self.least_possible > level:
            return (
                f"There are too few subjects to find any difference at the {level_text(level)} level: no p-value "
                f"can be below {p_value(self.least_possible)}."
            )
        return (
            f"At the {level_text(level)} level, adjusted for testing {count(self.curves.m, 'point')} of "
            f"{axis_title(self.curves.t_name)}, {self.where(level)}. {caution(self, level)}"
        ).strip()

    def key_figures(self, level: float = 0.05) -> dict[str, Any]:
        return {
            "grid points": self.curves.m,
            "family-wise level": level,
            "significant points by Westfall–Young": np.count_nonzero(self.p_values <= level),
            "significant points by Bonferroni": np.count_nonzero(self.bonferroni <= level),
            "significant points without adjustment": np.count_nonzero(self.unadjusted <= level),
            "least p-value, adjusted for all points": self.p_values.min(),
            "least p-value possible": max(self.least_possible, 1 / (len(self.maxima) + 1)),
            "unadjusted p-value that the best point must beat": self.threshold(level),
        }

    def tables(self, level: float = 0.05) -> list[ResultTable]:
        """With the points that are significant at this `level`."""
        return pointwise_tables(self, level)

    def method_description(self) -> str:
        return pointwise_description(self)


@takes_one_channel
def pointwise_test(curves: Curves, *, permutations: int = 9999, seed: int = 0) -> PointwiseTest:
    """Find where the groups' means differ, with p-values adjusted for testing every point.

    They are Westfall and Young's step-down p-values for the F statistic. Subjects are the units, and the groups'
    variances may differ.

    Parameters
    ----------
    curves : Curves
        In 2 to 30 labelled groups.
    permutations : int
        How often the labels are shuffled.
    seed : int
        Fixes the shuffles.

    Returns
    -------
    PointwiseTest

    Examples
    --------
    >>> test = ex.pointwise_test(ex.load_curves("growth"), permutations=999)
    >>> print(test.p_values[-1])
    0.001
    """
    comparison, draws = Comparison.of(curves, seed), checked_count(permutations)
    design, window, values = comparison.design, visit_spacing(curves), evidence(curves)
    if window > 1:
        values = window_means(values - visit_model(curves).mean, window)
    moments = _moments(comparison, values, curves.sparse)
    doubtful = bool(curves.completed.any()) or moments.permutations_may_fail()
    skewed = doubtful and moments.can_resample and moments.skewed()
    found = []
    if not curves.sparse:
        with part(0, 1 + doubtful):
            found.append(permuted_step_down(comparison, curves.values, draws, seed))
    if doubtful:
        with part(len(found), len(found) + 1):
            found.append(_bootstrapped_step_down(moments, draws, seed, skewed))
    balanced = not doubtful and not np.ptp(design.sizes)
    p_values, unadjusted = np.max([own for own, _ in found], axis=0), moments.p_values(equal_spreads=balanced)
    if not balanced:
        # Resampling hides how little a tiny group says about its own spread; the F law does not.
        p_values = np.maximum(p_values, unadjusted)
    outlier = moments.outlier()
    return PointwiseTest(
        curves,
        p_values=_windows_of_each_point(p_values, window).max(axis=1),
        statistic=_windows_of_each_point(moments.statistic, window).min(axis=1),
        unadjusted=_windows_of_each_point(unadjusted, window).max(axis=1),
        maxima=np.max([np.sort(maxima) for _, maxima in found], axis=0),
        compared=np.array([_windows_of_each_point(own > 0, window).all(axis=1) for own in moments.sizes]),
        window=window,
        bootstrapped=doubtful,
        seed=seed,
        permuted=np.ones(curves.m) if curves.sparse else found[0][0],
        skewed=skewed,
        outlier=None if outlier is None else int(curves.design.first_rows[comparison.order[outlier]]),
    )


def permuted_step_down(comparison: Comparison, values: Array, draws: int, seed: int) -> tuple[Array, Array]:
    """Adjusted p-values, and each permutation's largest F."""
    design, centred = comparison.design, unit_columns(np.nan_to_num(comparison.centred(values), copy=False))

    def shares(columns: Array) -> Iterator[Array]:
        return (share(*sums) for sums in shuffled_sums(centred[:, columns], design, draws, seed))

    p_values, maxima = _step_down(least_tie(share(*observed_sums(centred, design))), shares)
    return p_values, f_of_share(maxima.astype(float), design)


def _bootstrapped_step_down(
    moments: GroupMoments, draws: int, seed: int, skewed: bool
) -> tuple[Array, Array]:
    # A small group's residuals understate its spread most, so each is taken from the mean of the others.
    left_out = moments.residuals * (moments.sizes / np.maximum(moments.sizes - 1, 1))[moments.design.group]

    def statistics(columns: Array) -> Iterator[Array]:
        batches = replace(moments, residuals=left_out).bootstrapped_sums(
            columns, draws, seed, resample=skewed
        )
        return (ratio(*sums) for sums in batches)

    return _step_down(moments.statistic, statistics)


def _step_down(observed: Array, drawn: Callable[[Array], Iterator[Array]]) -> tuple[Array, Array]:
    """`drawn` gives the statistic at the columns asked for, as columns × draws, a batch at a time."""
    rising = np.argsort(observed, kind="stable")
    thresholds, exceeded, maxima = observed[rising, None].astype(np.float32), np.ones(len(rising)), []
    for batch in drawn(rising):
        for weaker, row in pairwise(batch):  # several times faster than np.maximum.accumulate
            np.maximum(weaker, row, out=row)
        exceeded += np.bitwise_count(np.packbits(batch >= thresholds, axis=1)).sum(axis=1)
        maxima.append(batch[-1].copy())
    largest, p_values = np.concatenate(maxima), np.empty(len(rising))
    p_values[rising[::-1]] = np.maximum.accumulate(exceeded[::-1]) / (1 + len(largest))
    return p_values, largest


def _moments(comparison: Comparison, values: Array, sparse: bool) -> GroupMoments:
    if not sparse:
        return GroupMoments.of(unit_columns(comparison.centred(values)), comparison.design)
    # A subject is seldom seen in two conditions at one time, so only the bootstrap's signs know of the pairs.
    cells = comparison.averaged(values)
    return GroupMoments.of(
        unit_columns(cells - np.fmax.reduce(cells)), comparison.design, within_blocks=False
    )


def _windows_of_each_point(windows: Array, width: int) -> Array:
    points = np.arange(len(windows) + width - 1)
    return windows.take(points[:, None] - np.arange(width), mode="clip")


def demanded_p_value(maxima: Array, design: Design, level: float) -> float:
    from scipy.special import fdtrc

    return float(fdtrc(*freedom(design), np.quantile(maxima, 1 - number_between("level", level, 0, 1))))
