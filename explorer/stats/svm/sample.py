"""Labelled rows, checked and standardised for a classifier."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from explorer.stats.attributes import (
    attribute_matrix,
    centre_and_scale,
    column_name,
    dated_columns,
    matching_columns,
    present,
    require_same_rows,
)
from explorer.stats.checks import Array, InputError, whole_number
from explorer.stats.curves import Curves
from explorer.stats.design import Design, require_given
from explorer.stats.lasso.validation import row_folds
from explorer.stats.memo import cached_property
from explorer.stats.naming import Variable
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.predictors import predictors_of, taken_in
from explorer.stats.resampling import FEWEST_SUBJECTS
from explorer.stats.result_tables import Columns, ResultTable, side_by_side
from explorer.stats.results import Result
from explorer.stats.row_naming import RowNaming

MOST_CLASSES = 8
MOST_COLUMNS_TABULATED = 20


@dataclass(frozen=True, eq=False)
class LabelledRows(Result):
    """The complete rows that a classifier learns from.

    Attributes
    ----------
    x : ndarray
        Rows × columns, before they are standardised.
    names : tuple of str
        The columns of `x`.
    labels, classes : ndarray
        Each row's class, and the classes in sorted order.
    left_out : int
        How many rows had a gap.
    subjects : ndarray
        Each row's subject, as a number.
    design : Design
        How the classes lie among the subjects.
    mostly_filled : ndarray
        True for each curve that was observed on less than half of the range.

    Methods
    -------
    at_most
    against_rest
    """

    x: Array
    index: Array
    classes: Array
    names: tuple[str, ...]
    dated: tuple[str, ...]  # the columns of dates
    left_out: int
    centre: Array
    scale: Array
    own_scales: bool
    # These three stop short of any points that were added.
    subjects: Array
    mostly_filled: Array
    naming: RowNaming
    label_name: str
    source: Curves | None  # if x came from curves
    titles: Mapping[str, str] = field(default_factory=dict)  # words for columns whose names say too little

    @cached_property
    def design(self) -> Design:
        """Of the rows that were observed, and not added."""
        n = len(self.subjects)
        return Design.of(n, self.subjects, self.index[:n])

    @property
    def points(self) -> Array:
        return (self.x - self.centre) / self.scale

    @property
    def labels(self) -> Array:
        return self.classes[self.index]

    @property
    def terms(self) -> list[str]:
        """The columns in words."""
        if self.source is not None:
            return self.source.value_names(self.source.grid)
        return [self.titles.get(name, name) for name in self.names]

    def at_most(self, count: int, *, seed: int = 0) -> LabelledRows:
        """About `count` random rows, in the classes' proportions, but sparing ten of a rare class."""
        n = len(self.subjects)
        if n <= whole_number("count", count, 1):
            return self
        shuffled = np.random.default_rng(whole_number("seed", seed, 0)).permutation(n)
        quotas = np.maximum(np.bincount(self.index[:n]) * count // n, 10)
        rows = np.sort(
            np.concatenate([shuffled[self.index[shuffled] == j][:most] for j, most in enumerate(quotas)])
        )
        return replace(
            self,
            x=self.x[rows],
            index=self.index[rows],
            subjects=self.subjects[rows],
            mostly_filled=self.mostly_filled[rows],
            naming=self.naming.select(rows),
        )

    def folds(self, seed: int) -> Array:
        """Of the rows that were observed."""
        n, sizes = self.design.n, np.bincount(self.design.group)
        if sizes.min() < FEWEST_SUBJECTS:
            raise InputError(
                f"Cross-validation needs at least 3 rows of each class, and {self.classes[sizes.argmin()]} "
                f"has {sizes.min()}."
            )
        return row_folds(np.c_[self.x, self.index][:n], self.design, seed, tuple(self.classes.tolist()))

    def against_rest(self, label: str) -> LabelledRows:
        """Two classes: the one whose label reads `label`, and the others."""
        chosen = self.labels.astype(str) == label
        classes, index = np.unique(np.where(chosen, label, f"not {label}"), return_inverse=True)
        return replace(self, classes=classes, index=index)

    def on_slice(self, places: Any) -> Array:
        """Rows with the first two columns from `places`, and any others at their medians."""
        places = np.reshape(places, (-1, 2))[:, : len(self.names)]
        return np.c_[places, np.tile(np.median(self.x[:, 2:], axis=0), (len(places), 1))]

    def with_points(self, places: Any, index: Any) -> LabelledRows:
        return replace(self, x=np.vstack([self.x, self.on_slice(places)]), index=np.r_[self.index, index])

    def standardised(self, x: Any) -> Array:
        rows = matching_columns(taken_in(x, self.source, self.names), self.names)
        if (gaps := np.flatnonzero(np.isnan(rows).any(axis=1))).size:
            raise InputError(f"Row {gaps[0] + 1} has a gap, so it cannot be classified.")
        return (rows - self.centre) / self.scale

    def conclusion(self) -> str:
        return f"There are {len(self.x):,} complete rows in {len(self.classes)} classes of {self.label_name}."

    def key_figures(self) -> dict[str, Any]:
        added = len(self.x) - self.design.n
        return {
            "rows used": self.design.n,
            "rows left out for a gap": self.left_out,
            **({"points added": added} if added else {}),
            "predictors": len(self.names),
        }

    def tables(self) -> list[ResultTable]:
        return [
            ResultTable("Classes", "A row for each class.", lambda: self.per_class({})),
            ResultTable(
                "Rows", "The complete rows, before they were standardised.", lambda: self.per_row({})
            ),
        ]

    def per_class(self, columns: Columns) -> Columns:
        return side_by_side({self.label_name: self.classes}, {"rows": np.bincount(self.index)}, columns)

    def per_row(self, columns: Columns) -> Columns:
        """The `columns` after each row's keys and class, and before its predictors if those are few."""
        keys, n = dict(self.naming.per_row()), self.design.n
        if added := len(self.x) - n:
            keys = {
                header: np.array([*np.asarray(one), *[None] * added], object) for header, one in keys.items()
            }
            keys["added by hand"] = np.arange(len(self.x)) >= n
        keys.pop(self.label_name, None)  # curves have their labels among their keys
        tabulated = self.names if self.source is None and len(self.names) <= MOST_COLUMNS_TABULATED else ()
        predictors = [
            Variable(self.titles.get(name, name), name in self.dated).column(self.x[:, j])
            for j, name in enumerate(tabulated)
        ]
        return side_by_side(keys, {self.label_name: self.labels}, columns, *predictors)


@takes_one_channel
def labelled_rows(
    data: Any, y: Any = None, *, standardise: bool = True, subjects: Any = None, keep_ids: bool = False
) -> LabelledRows:
    """Check and standardise labelled rows once, for several calls of `svm` and `tune_svm`.

    Parameters
    ----------
    data : array, DataFrame or Curves
        The predictors. Rows with a gap are left out.
    y : array or Series, optional
        The labels, of 2 to 8 classes. By default, the curves' own.
    standardise : bool
        Give each column its own scale. Otherwise all share one; so do those of curves, weighted by the grid.
    subjects : array, str or False, optional
        Whose each row is, the column that says so, or False for independent rows. By default, those of the curves
        or of the table's id column.
    keep_ids : bool
        Use a table's id columns as predictors too.

    Returns
    -------
    LabelledRows

    Examples
    --------
    >>> iris = ex.load_table("iris")
    >>> rows = ex.labelled_rows(iris[["petal_length", "petal_width"]], iris.species)
    >>> rows.classes.tolist()
    ['setosa', 'versicolor', 'virginica']
    """
    if isinstance(data, LabelledRows):
        if y is not None or subjects is not None:
            raise InputError("These rows already have their labels and subjects: leave y and subjects out.")
        return data
    given = predictors_of(data, y, subjects, keep_ids)
    label_name = data.naming.label_name if y is None and isinstance(data, Curves) else column_name(y, "class")
    if y is None and (y := data.labels if isinstance(data, Curves) else None) is None:
        raise InputError("The classifier needs y, a label for each row.")
    require_given(y)
    whole, data = data, given.data
    (x, names), labels = attribute_matrix("x", data), np.asarray(y)
    if labels.ndim != 1:
        raise InputError(f"y must be a single column of labels, not of shape {labels.shape}.")
    require_same_rows(x, labels)
    complete = present(labels) & ~np.isnan(x).any(axis=1)
    x, labels = x[complete], labels[complete]
    classes, index = np.unique(np.array(labels.tolist()), return_inverse=True)
    if not 2 <= len(classes) <= MOST_CLASSES:
        raise InputError(
            f"The classifier needs 2 to {MOST_CLASSES} classes, and the complete rows have {len(classes):,}: "
            "choose another column for the class."
        )
    if not (varying := np.ptp(x, axis=0) > 0).any():
        raise InputError("Every column is constant, so nothing tells the classes apart.")
    centre, scale = centre_and_scale(x)
    own_scales = standardise and not isinstance(data, Curves)
    if not own_scales:
        weights = data.weights if isinstance(data, Curves) else np.ones(len(scale))
        scale = np.sqrt((weights * scale**2)[varying].mean() / weights)
    n = len(complete)
    return LabelledRows(
        x=x,
        index=index,
        classes=classes,
        names=names,
        dated=dated_columns(data, names),
        left_out=n - len(x),
        centre=centre,
        scale=scale,
        own_scales=own_scales,
        subjects=given.subject_numbers(n)[complete],
        mostly_filled=given.mostly_filled(n)[complete],
        naming=RowNaming.of(whole, n, data).select(complete),
        label_name=label_name,
        source=given.source,
    )
