"""Outliers with p-values, depth and a boxplot, from robust Mahalanobis distances."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError, number_between, one_of, true_or_false, whole_number
from explorer.stats.curves import Curves
from explorer.stats.memo import cached_property, remembered
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs import outlier_tables
from explorer.stats.rkhs.odd_stretches import OddStretch, OddStretches, odd_stretch
from explorer.stats.rkhs.outlier_groups import Group, Groups, fit_groups, judged_within, require_spread
from explorer.stats.rkhs.outlier_rule import LAWS, OutlierRule
from explorer.stats.visits import predicted_paths
from explorer.stats.words import class_name, count


@dataclass(frozen=True, eq=False)
class FunctionalBoxplot(Result):
    """The Mahalanobis boxplot of the curves that were judged together. `sun_genton_boxplot` makes the classical one.

    Attributes
    ----------
    label : object
        Their class, or None for all the curves.
    deepest : int
        The row of the most central curve.
    box : ndarray
        The lower and the upper envelope of the deepest half.
    whiskers : ndarray
        The same for the curves that are not flagged.
    """

    curves: Curves
    label: object
    rows: Array
    flagged_rows: Array
    deepest: int
    box: Array
    whiskers: Array

    @property
    def paths(self) -> Curves:
        return predicted_paths(self.curves)

    def conclusion(self) -> str:
        of_class = "" if self.label is None else f" of {class_name(self.label)}"
        return (
            f"Of {count(len(self.rows), 'curve')}{of_class}, the deepest is {self.curves.ids[self.deepest]}, "
            f"and the whiskers leave out {len(self.flagged_rows):,} as flagged."
        )

    def tables(self) -> list[ResultTable]:
        def parts() -> Columns:
            return self.curves.naming.per_point(self.curves.grid, outlier_tables.boxplot_columns(self))

        return [ResultTable("Boxplot", outlier_tables.BOXPLOT_ABOUT, parts)]

    def method_description(self) -> str:
        return (
            "The Mahalanobis boxplot (Bueno-Larraz, 2019) ordered the curves by their robust Mahalanobis distance. "
            "Its box is the envelope of the nearest half, and its whiskers are that of the unflagged curves."
        )


@dataclass(frozen=True, eq=False)
class Outliers(Result):
    """Each curve's distance from the others, with a p-value.

    Attributes
    ----------
    flagged : ndarray
        True for each curve whose p-value is below `level`.
    p_values : ndarray
        They are not adjusted for the number of curves.
    gaussian_p_values : ndarray
        What the law "gaussian" would give.
    distances, depth : ndarray
        The robust distance D, and 1/(1 + D).
    ranking : ndarray
        The rows, most outlying first.
    ranks : ndarray
        Each curve's place in that order, from 1.
    judged : ndarray
        False for a curve with no observed value. It is not flagged, and its numbers are NaN.
    mostly_filled : ndarray
        True for each curve whose verdict rests on less than half of the range.
    groups : tuple
        The sets of curves that were judged together. Each has a `label` and `rows`, and says whether its law is
        `gaussian` and its scale `logarithmic`.
    within : str
        "classes" or "subjects" if each curve was compared only with those of its own, and else empty.
    level, within_classes, law
        As they were given.

    Methods
    -------
    odd_stretch
    odd_stretches
    boxplot
    unusual
    p_values_of
    """

    curves: Curves
    level: float
    dimension: float | None
    within_classes: bool
    law: str
    within: str
    groups: tuple[Group, ...]
    distances: Array
    p_values: Array
    flagged: Array

    @property
    def gaussian_p_values(self) -> Array:
        """The p-values if the curves are taken to be Gaussian, whatever `law` was asked for."""
        return _by_row(
            _groups(self.curves, self.dimension, self.within_classes, self.within).gaussian,
            "p_values",
            self.curves.n,
        )

    @property
    def gaussian(self) -> bool:
        """Whether all the p-values are those of Gaussian curves, on the values' own scale."""
        return all(group.gaussian and not group.logarithmic for group in self.groups)

    @property
    def judged(self) -> Array:
        """True for each curve that has an observed value."""
        return ~np.isnan(self.p_values)

    @property
    def mostly_filled(self) -> Array:
        return self.curves.mostly_filled

    @property
    def paths(self) -> Curves:
        """The curves that the boxplot is made of. Sparse ones are predicted from their visits, without the noise."""
        return predicted_paths(self.curves)

    @property
    def depth(self) -> Array:
        return 1 / (1 + self.distances)

    @property
    def ranking(self) -> Array:
        """The rows, most outlying first. Those not `judged` come last."""
        return np.lexsort((-self.distances, self.p_values))

    @property
    def ranks(self) -> Array:
        """Each curve's place in the `ranking`, from 1; NaN if it was not judged."""
        return np.where(self.judged, np.argsort(self.ranking) + 1, np.nan)

    def group_of(self, row: int) -> Group:
        """The first group stands in for a curve that was not judged."""
        return next((group for group in self.groups if row in group.rows), self.groups[0])

    def odd_stretch(self, row: int) -> OddStretch:
        """The stretch of t that does most to make the curve at this row, from 0, far from the others."""
        row = whole_number("row", row, 0, self.curves.n - 1)
        if np.isnan(self.p_values[row]):
            raise InputError(f"Curve {self.curves.ids[row]} has no observed value, and so no odd stretch.")
        return odd_stretch(self, row)

    def odd_stretches(self) -> OddStretches:
        """Those of all the flagged curves, the most outlying first."""
        return OddStretches(self, self.ranking[: self.flagged.sum()])

    def boxplot(self, label: object = None, *, channel: str | None = None) -> FunctionalBoxplot:
        """The Mahalanobis boxplot, by default of the first channel. Name the class if they were judged within classes."""
        curves = self.curves.channel(channel or self.curves.channels[0])
        paths = predicted_paths(curves).values
        labels = [group.label for group in self.groups]
        if label not in labels:
            raise InputError(f"label must be one of {labels}, not {label!r}.")
        group = self.groups[labels.index(label)]
        # Among dense curves, one that is mostly filled in lies deep only because the filling is typical.
        made_up = self.mostly_filled[group.rows] & (not self.curves.sparse)
        rows = group.rows[np.lexsort((group.squares, made_up))]
        half = (len(rows) + 1) // 2
        box = _envelope(paths, rows[:half])
        # A deep curve is flagged only at an absurd level, and the whiskers still hold the box.
        outer = rows[half:][~self.flagged[rows[half:]]]
        whiskers, flagged = _envelope(paths, outer, box), group.rows[self.flagged[group.rows]]
        return FunctionalBoxplot(curves, label, group.rows, flagged, int(rows[0]), box, whiskers)

    def p_values_of(self, curves: Curves) -> Array:
        """For new curves, which are first prepared as the sample was. One with no known class gets its likeliest."""
        return self._rule.p_values(curves)

    def unusual(self, curves: Curves) -> Array:
        """True for each new curve that is an outlier."""
        return self.p_values_of(curves) < self.level

    @cached_property
    def _rule(self) -> OutlierRule:
        return OutlierRule.of(
            self.curves, self.dimension, self.within_classes, self.law, self.within == "subjects"
        )

    def conclusion(self) -> str:
        return outlier_tables.conclusion(self)

    def key_figures(self) -> dict[str, Any]:
        return {
            "curves judged": int(self.judged.sum()),
            "level": self.level,
            "curves flagged": int(self.flagged.sum()),
            "curves that chance would flag": self.level * int(self.judged.sum()),
        }

    def tables(self) -> list[ResultTable]:
        return [
            outlier_tables.ranked_table(self),
            outlier_tables.distances_table(self),
            outlier_tables.boxplots_table(self),
        ]

    def method_description(self) -> str:
        return outlier_tables.method_description(self)


def outliers(
    curves: Curves,
    *,
    level: float = 0.01,
    dimension: float | None = None,
    within_classes: bool = True,
    within_subjects: bool = False,
    law: str = "auto",
) -> Outliers:
    """Find the curves that lie far from the others, with a p-value and a depth for each.

    The distance is robust, so that outliers do not hide each other. Sparse curves are judged by their visits alone.

    Parameters
    ----------
    curves : Curves
        At least eight. Several channels are judged jointly, each scaled so that its unit does not matter.
    level : float
        A curve is flagged if its p-value is below this.
    dimension : float, optional
        The effective dimension that sets α: by default 12, and at most a fifth of the subjects.
    within_classes : bool
        Whether a curve with a label is judged within its own class.
    within_subjects : bool
        Whether a curve is compared only with its own subject's other trials, which finds a bad trial more surely.
    law : str
        With "auto", curves that are not Gaussian get their p-values from a law fitted to their distances.
        "gaussian" keeps the Gaussian law.

    Returns
    -------
    Outliers

    Examples
    --------
    >>> sample = ex.contaminated(2, share=0.05)
    >>> found = ex.outliers(sample.curves)
    >>> sample.planted[found.ranking[:6]].tolist()
    [True, True, True, True, True, False]
    """
    require_spread(curves)
    level, within_classes = number_between("level", level, 0, 1), bool(within_classes)
    law = one_of("law", law, LAWS)
    within = judged_within(curves, within_classes, true_or_false("within_subjects", within_subjects))
    groups = getattr(_groups(curves, dimension, within_classes, within), law)
    distances, p_values = np.sqrt(_by_row(groups, "squares", curves.n)), _by_row(groups, "p_values", curves.n)
    return Outliers(
        curves, level, dimension, within_classes, law, within, groups, distances, p_values, p_values < level
    )


def _groups(curves: Curves, dimension: float | None, within_classes: bool, within: str) -> Groups:
    key = "outliers", dimension, within_classes, within
    return remembered(
        curves, key, lambda: fit_groups(curves, dimension, within_classes, within == "subjects")
    )


def _by_row(groups: tuple[Group, ...], name: str, n: int) -> Array:
    entries = np.full(n, np.nan)
    for group in groups:
        entries[group.rows] = getattr(group, name)
    return entries


def _envelope(values: Array, rows: Array, around: Array | None = None) -> Array:
    low, high = values[rows[[0, 0]]] if around is None else around
    for start in range(0, len(rows), 128):  # in blocks, to copy little
        block = values[rows[start : start + 128]]
        low, high = np.minimum(low, block.min(axis=0)), np.maximum(high, block.max(axis=0))
    return np.array([low, high])
