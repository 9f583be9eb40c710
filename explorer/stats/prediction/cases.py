"""What a predictor learns from: curves, what is to be predicted, and whose each curve is."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.design import Design
from explorer.stats.memo import cached_property
from explorer.stats.prediction.joint import count_channels
from explorer.stats.resampling import shuffled_places

RANK_TOLERANCE = 1e-10


@dataclass(frozen=True, eq=False)
class Cases:
    """`targets` has one column for a number, or an indicator for each class. `covariates` starts with the constant.

    `subject` numbers the subjects from 0 in a random order, so the lowest numbers are a random sample. A row of
    `values` holds one channel after another, each on the `grid`.
    """

    values: Array
    grid: Array
    targets: Array
    covariates: Array
    subject: Array

    @property
    def n(self) -> int:
        return len(self.values)

    @property
    def n_channels(self) -> int:
        return count_channels(self.values, self.grid)

    @cached_property
    def n_subjects(self) -> int:
        return int(self.subject.max()) + 1

    def select(self, rows: Array) -> Cases:
        subject = np.unique(self.subject[rows], return_inverse=True)[1]
        return Cases(self.values[rows], self.grid, self.targets[rows], self.covariates[rows], subject)

    def some_rows(self, most: int) -> Array:
        """At `most` so many, from as many subjects as can be."""
        order = np.argsort(self.subject, kind="stable")
        trial = np.arange(self.n) - np.searchsorted(self.subject[order], self.subject[order])
        return order[np.argsort(trial, kind="stable")[:most]]

    @cached_property
    def subject_rows(self) -> list[Array]:
        """For each number of curves that a subject has, those subjects × their rows."""
        sizes, order = np.bincount(self.subject), np.argsort(self.subject, kind="stable")
        starts = np.cumsum(sizes) - sizes
        return [order[starts[sizes == size, None] + np.arange(size)] for size in np.unique(sizes)]

    @cached_property
    def covariate_basis(self) -> Array:
        return orthonormal_basis(self.covariates)

    def adjusted(self, columns: Array) -> Array:
        """What the covariates leave of these columns: with none but the constant, the columns less their means."""
        return columns - self.covariate_basis @ (self.covariate_basis.T @ columns)

    def covariate_coef(self, columns: Array) -> Array:
        return self._covariate_inverse @ columns

    @cached_property
    def _covariate_inverse(self) -> Array:
        return np.linalg.pinv(self.covariates, RANK_TOLERANCE)


def random_subject_numbers(design: Design, values: Array, seed: int) -> Array:
    """Each row's subject, numbered at random. Identical curves count as one, and the order of the rows plays no part."""
    return shuffled_places(Design(design.subject, np.zeros(design.n, int)), values, seed)


def orthonormal_basis(columns: Array) -> Array:
    vectors, singular, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, singular > RANK_TOLERANCE * singular[0]]
