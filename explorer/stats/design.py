"""The design of a study: which rows come from one subject, and how the classes lie among the subjects."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import Array, InputError, ReadOnlyArrays
from explorer.stats.memo import cached_property

# The label of a curve whose class is missing.
UNLABELLED = "unlabelled"


@dataclass(frozen=True, eq=False)
class Design(ReadOnlyArrays):
    """Each row's `subject`, numbered from 0 as they appear, and its `group`: its label's place in sorted order.

    A cell is one subject in one group, and its rows are that subject's trials there.
    """

    subject: Array
    group: Array

    @classmethod
    def of(cls, n: int, subjects: ArrayLike | None = None, labels: ArrayLike | None = None) -> Design:
        """Without `subjects`, each row is its own. So is a row whose subject is missing."""
        group = np.zeros(n, int) if labels is None else np.unique(np.asarray(labels), return_inverse=True)[1]
        return cls(np.arange(n) if subjects is None else _subject_numbers(subjects, n), group)

    @property
    def n(self) -> int:
        return len(self.subject)

    @cached_property
    def n_subjects(self) -> int:
        return int(self.subject.max()) + 1

    @property
    def independent(self) -> bool:
        return self.n_subjects == self.n

    @property
    def repeated(self) -> bool:
        """Whether some subject has several trials in one group."""
        return self.cells.n < self.n

    @property
    def paired(self) -> bool:
        """Whether some subject is in more than one group."""
        return self.n_subjects < self.cells.n

    @cached_property
    def cell(self) -> Array:
        """Each row's cell."""
        if self.independent:
            return self.subject
        return _by_appearance(self.subject * (self.group.max() + 1) + self.group)

    @cached_property
    def first_rows(self) -> Array:
        """The first row of each cell."""
        return self.subject if self.independent else np.unique(self.cell, return_index=True)[1]

    @cached_property
    def cells(self) -> Design:
        """The design of the averaged trials, with a row for each cell."""
        return Design(self.subject[self.first_rows], self.group[self.first_rows])

    @cached_property
    def sizes(self) -> Array:
        """The number of subjects in each group."""
        return np.bincount(self.cells.group)

    @cached_property
    def trial_weights(self) -> Array:
        """Each row's weight, such that every cell weighs 1."""
        return 1 / np.bincount(self.cell)[self.cell]

    @property
    def effective_size(self) -> float:
        """How many independent rows a mean over all rows is worth, if a subject's rows are all alike (Kish)."""
        rows = np.bincount(self.subject)
        return float(self.n**2 / (rows @ rows))

    @cached_property
    def block(self) -> Array:
        """For each cell, the set within which labels can be exchanged if the groups do not differ.

        A subject in several groups is a block. The subjects in one group only form one block together.
        """
        subject = self.cells.subject
        return _by_appearance(np.where(np.bincount(subject)[subject] > 1, subject, -1))

    @cached_property
    def members(self) -> Array:
        """Blocks × groups: how many cells lie in each."""
        counts = np.zeros((self.block.max() + 1, len(self.sizes)), int)
        np.add.at(counts, (self.block, self.cells.group), 1)
        return counts

    def average(self, values: Array) -> Array:
        """A row for each cell: the mean of its trials."""
        return means_by(self.cell, values) if self.repeated else values

    def of_group(self, group: int) -> Design:
        rows = self.group == group
        return self.select(rows) if self.repeated else Design.of(int(self.sizes[group]))

    def select(self, rows: Array | slice) -> Design:
        return Design.of(len(self.subject[rows]), self.subject[rows], self.group[rows])

    def describe(self, unit: str = "curve") -> str:
        """A phrase such as "10 subjects, 3 conditions each, 6 curves in each"."""
        if self.independent:
            return f"{self.n:,} independent {unit}{'s' * (self.n > 1)}"
        subjects, trials = f"{self.n_subjects:,} subject{'s' * (self.n_subjects > 1)}", np.bincount(self.cell)
        if not self.paired:
            return f"{subjects}, {_span(trials)} {unit}s each"
        conditions = f"{subjects}, {_span(np.bincount(self.cells.subject))} conditions each"
        return f"{conditions}, {_span(trials)} {unit}s in each" if self.repeated else conditions


class ClusterLabels(np.ndarray):
    """Labels that were found in the curves. Parts, copies and comparisons of the array keep this type."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if array.shape == self.shape and array.ndim and array.dtype.kind != "f":
            return array.view(ClusterLabels)
        return np.asarray(array)[()]


def require_given(*columns: Any) -> None:
    """Every test and error rate makes this check of the labels or columns that it sets against the curves."""
    if any(isinstance(column, ClusterLabels) for column in columns):
        raise InputError(
            "These groups are clusters that were found in the curves, so they differ by construction, and a test or "
            "an error rate would mean nothing. The clusters page tells whether they are real. To compare groups that "
            "were known beforehand, go back to those labels, as the data page does under “Labels”."
        )


def sums_by(index: Array, values: Array) -> Array:
    """A row for each number in `index`, which holds all from 0 to its largest: the sum of the rows with it."""
    counts = np.bincount(index)
    return np.add.reduceat(values[np.argsort(index, kind="stable")], np.cumsum(counts) - counts, axis=0)


def means_by(index: Array, values: Array) -> Array:
    """NaN marks a value to leave out, and a mean of none."""
    if not (missing := np.isnan(values)).any():
        return (sums_by(index, values).T / np.bincount(index)).T
    counts = sums_by(index, 1.0 - missing)
    return sums_by(index, np.where(missing, 0, values)) / np.where(counts > 0, counts, np.nan)


def _span(counts: Array) -> str:
    return f"{counts.min():,} to {counts.max():,}" if np.ptp(counts) else f"{counts[0]:,}"


def _by_appearance(entries: Array) -> Array:
    _, first, index = np.unique(entries, return_index=True, return_inverse=True, equal_nan=False)
    return np.argsort(np.argsort(first))[index]


def _subject_numbers(subjects: ArrayLike, n: int) -> Array:
    entries = np.asarray(subjects)
    if entries.shape != (n,):
        raise InputError(f"subjects must have one entry for each of the {n} rows, not shape {entries.shape}.")
    if entries.dtype.kind not in "OU":
        return _by_appearance(entries)
    numbers: dict[Any, int] = {}
    keys = [object() if is_gap(entry) else entry for entry in entries.tolist()]
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def is_gap(entry: Any) -> bool:
    # NaN, NaT and pandas' NA are the values that do not equal themselves.
    return entry is None or str(entry == entry) != "True" or (isinstance(entry, str) and not entry.strip())
