"""Whose second channel may be paired with a subject's first, in a test of whether the two vary together."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.design import Design
from explorer.stats.distances.exchanges import shared_sizes
from explorer.stats.resampling import first_rows_of_each, log_orders, subject_exchanges


@dataclass(frozen=True, eq=False)
class Pairing:
    """Subjects of one kind have the same classes, with equally many trials in each, and so can trade a channel.

    `rows` are those that take part, by subject and then by class, and `design` is theirs.
    """

    rows: Array
    design: Design
    kinds: Array

    @classmethod
    def of(cls, design: Design) -> Pairing:
        """Surplus trials are left out where a subject would otherwise have few others of its kind."""
        trials = np.zeros((design.n_subjects, len(design.sizes)), int)
        np.add.at(trials, (design.subject, design.group), 1)
        class_sets = _kinds(trials > 0)
        kept = np.where(trials > 0, trials, design.n).min(axis=1)
        for class_set in np.unique(class_sets):
            kept[class_sets == class_set] = shared_sizes(kept[class_sets == class_set])
        rows = np.flatnonzero(first_rows_of_each(design.cell, kept[design.cells.subject]))
        rows = rows[np.lexsort((design.group[rows], design.subject[rows]))]
        return cls(rows, design.select(rows), _kinds(np.c_[class_sets, kept]))

    @property
    def least_p_value(self) -> float:
        return math.exp(-log_orders(np.bincount(self.kinds)))

    def orders(self, count: int, rng: np.random.Generator) -> Array:
        return subject_exchanges(self.design, count, rng, kinds=self.kinds)


def _kinds(traits: Array) -> Array:
    return np.unique(traits, axis=0, return_inverse=True)[1].ravel()
