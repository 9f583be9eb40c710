"""A sample as points in d dimensions, whether it came as curves, an array or a table."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError, float_array, whole_number
from explorer.stats.curves import Curves, centre
from explorer.stats.design import Design, means_by
from explorer.stats.grids import spread_indices
from explorer.stats.hdlss import case_tables
from explorer.stats.hdlss.span import Span, span_of
from explorer.stats.memo import cached_property, remembered
from explorer.stats.predictors import taken_in
from explorer.stats.resampling import fold_numbers, relabellings, shuffled_places
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.words import count

SHUFFLES_AT_ONCE = 50


@dataclass(frozen=True, eq=False)
class Cases(Result):
    """A sample as points in many dimensions.

    Attributes
    ----------
    values : ndarray
        Cases × dimensions, in the data's own units.
    n, d : int
        The numbers of cases and of dimensions.
    coordinates : ndarray
        What each dimension is: a point of the grid, a column's name, or its number.
    labels : ndarray or None
        Each case's class.
    classes : tuple
        The distinct labels, sorted.
    ids : ndarray
        Each case's id, or else its row number.
    standardise : bool
        Whether the methods give each column variance 1.
    subjects : ndarray or None
        The number of each case's subject.
    design : Design
        How the cases lie among the subjects and the classes.
    mostly_filled : ndarray
        True for each curve that was mostly filled in.

    Methods
    -------
    of_classes
    thinned
    shuffled
    """

    values: Array
    labels: Array | None
    ids: Array
    rows: Array  # each case's row in the data as they were given, from 1
    curves: Curves | None = None  # without gaps
    names: Array | None = None  # of a table's columns
    standardise: bool = False
    subjects: Array | None = None
    source: Curves | None = None  # the whole sample as it was given
    filled: Array | None = None
    keys: Mapping[str, Array] = field(default_factory=dict)  # a table's id columns and its index
    label_name: str = "label"

    @classmethod
    def numbered(cls, values: Array, labels: Array | None = None, names: Array | None = None) -> Cases:
        rows = np.arange(1, len(values) + 1)
        return cls(values, labels, rows, rows, names=names)

    @property
    def n(self) -> int:
        return self.values.shape[0]

    @property
    def d(self) -> int:
        return self.values.shape[1]

    @property
    def coordinates(self) -> Array:
        """What each dimension is: a point of the grid, a column's name, or its number."""
        if self.curves is not None:
            return self.curves.grid
        return np.arange(1, self.d + 1) if self.names is None else self.names

    @cached_property
    def classes(self) -> tuple:
        return () if self.labels is None else tuple(np.unique(self.labels).tolist())

    @cached_property
    def class_index(self) -> Array:
        """Each case's place in `classes`; 0 for all if there are no labels."""
        return np.zeros(self.n, int) if self.labels is None else np.searchsorted(self.classes, self.labels)

    @cached_property
    def design(self) -> Design:
        return Design.of(self.n, self.subjects, self.class_index)

    @property
    def mostly_filled(self) -> Array:
        return np.zeros(self.n, bool) if self.filled is None else self.filled

    @cached_property
    def scale(self) -> Array:
        """Multiplying by this makes the inner product the ordinary one: for curves it is an integral."""
        if self.standardise:
            sd = centre(self.values).std(axis=0)
            return 1 / np.where(sd > 0, sd, 1)
        return np.ones(self.d) if self.curves is None else np.sqrt(self.curves.weights)

    @cached_property
    def span(self) -> Span:
        span = span_of(self.values * self.scale)
        if not span.rank:
            raise InputError("All the cases are identical, so there is no direction to find.")
        return span

    def select(self, rows: Array) -> Cases:
        return replace(
            self,
            values=self.values[rows],
            labels=None if self.labels is None else self.labels[rows],
            ids=self.ids[rows],
            rows=self.rows[rows],
            keys={name: entries[rows] for name, entries in self.keys.items()},
            curves=None if self.curves is None else self.curves.select(rows),
            subjects=None if self.subjects is None else self.subjects[rows],
            filled=None if self.filled is None else self.filled[rows],
        )

    def of_classes(self, *labels: object) -> Cases:
        """The cases that have one of these labels."""
        if unknown := [label for label in labels if label not in self.classes]:
            raise InputError(f"No case has the label {unknown[0]!r}; the classes are {list(self.classes)}.")
        return self.select(np.isin(self.class_index, [self.classes.index(label) for label in labels]))

    def thinned(self, d: int) -> Cases:
        """Curves at `d` evenly spread points; otherwise the first `d` columns."""
        d = whole_number("d", d, 1 if self.curves is None else 2, self.d)
        if d == self.d:
            return self
        if self.curves is not None:
            curves = self.curves.select(columns=spread_indices(self.d, d))
            return replace(self, values=curves.values, curves=curves)
        return replace(self, values=self.values[:, :d], names=None if self.names is None else self.names[:d])

    def within_subjects(self) -> Cases:
        """Each subject that is in several classes moved to the common mean, so that only its changes are left."""
        design = self.design
        if not design.paired:
            return self
        levels = means_by(design.block, design.average(self.values))[design.block[design.cell]]
        values = self.values - levels + self.values.mean(axis=0)
        return replace(self, values=values, curves=self.curves and replace(self.curves, values=values))

    def shuffled(self, *, seed: int = 0) -> Cases:
        """The same cases with their labels dealt out at random."""
        labels = np.array(self.classes)[next(self.shuffles(seed))]
        return replace(self, labels=labels, label_name="shuffled label")

    def shuffles(self, seed: int) -> Iterator[Array]:
        """Endless shuffles of `class_index` that the design allows, within folds so that those stay stratified."""
        places, folds = shuffled_places(self.design, self.values, seed), self.folds(seed)
        # Equal rows of one class move as one, like a subject's trials.
        units = places * len(self.classes) + self.class_index if self.design.independent else places
        order, rng = np.lexsort((self.class_index, units)), np.random.default_rng([seed, 1])
        parts = [order[folds[order] == fold] for fold in np.unique(folds)]
        designs = [Design.of(len(rows), units[rows], self.class_index[rows]) for rows in parts]
        while True:
            shuffled = np.empty((SHUFFLES_AT_ONCE, self.n), int)
            for rows, design in zip(parts, designs, strict=True):
                cell_classes = self.class_index[rows[design.first_rows]]
                shuffled[:, rows] = cell_classes[relabellings(design, len(shuffled), rng)][:, design.cell]
            yield from shuffled

    def folds(self, seed: int) -> Array:
        if self.labels is None:
            raise InputError("Cross-validation needs classes, and these data have no labels.")
        return remembered(
            self,
            ("folds", seed),
            lambda: fold_numbers(self.design, self.values, seed, self.classes, self.unit),
        )

    @property
    def unit(self) -> str:
        return "row" if self.curves is None else "curve"

    def alike(self, new: Any) -> Array:
        """The values of new cases: curves prepared as these were and on their grid, or columns in their order."""
        if isinstance(new, Cases):
            # Thinned cases are on a grid of their own, where they need nothing more.
            ready = new.curves is None or (new.source is self.source and new.d == self.d)
            new = new.values if ready else taken_in(new.curves, self.source, self.names)
        else:
            new = taken_in(new, self.source, self.names)
        if isinstance(new, Curves):
            new = new.values if self.curves is None else new.at(self.curves.grid)
        elif self.names is not None and hasattr(new, "columns"):
            new = named_columns(new, self.names.tolist())
        values = float_array("X", new)
        values = case_rows(values[None] if values.ndim == 1 and self.d > 1 else values)
        if values.shape[1] != self.d:
            raise InputError(f"X has {values.shape[1]} columns where {self.d} are needed.")
        return values

    def conclusion(self) -> str:
        classes = f", in {len(self.classes):,} classes" * (len(self.classes) > 1)
        standardised = " The methods will standardise each column." * self.standardise
        return f"{count(self.n, 'case')} in {count(self.d, 'dimension')}{classes}.{standardised}"

    def key_figures(self) -> dict[str, Any]:
        subjects = {} if self.design.independent else {"subjects": self.design.n_subjects}
        return {"cases": self.n, "dimensions": self.d} | subjects

    def tables(self) -> list[ResultTable]:
        return [case_tables.values_table(self)]


def named_columns(table: Any, names: list[str]) -> Any:
    known = {str(name): name for name in table.columns}
    if missing := [name for name in names if name not in known]:
        raise InputError(f"The table has no column {missing[0]!r}.")
    return table[[known[name] for name in names]]


def case_rows(values: Array, names: Array | None = None) -> Array:
    values = values[:, None] if values.ndim == 1 else values
    if values.ndim != 2 or not values.size:
        raise InputError(
            f"X must have a row for each case and at least one column, not shape {values.shape}."
        )
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        name = column + 1 if names is None else repr(str(names[column]))
        raise InputError(f"Row {row + 1} has no finite value in column {name}: fill it in or leave one out.")
    return values
