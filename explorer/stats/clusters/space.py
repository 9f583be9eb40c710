"""The points that are clustered: the principal scores of each subject's mean curve."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.stats.channels import Stacking
from explorer.stats.checks import Array, InputError, ReadOnlyArrays, number_between
from explorer.stats.curves import Curves, centre
from explorer.stats.design import Design
from explorer.stats.memo import cached_property, remembered
from explorer.stats.resampling import value_ranks
from explorer.stats.rkhs.mahalanobis import alpha_for_dimension
from explorer.stats.spectrum import RESOLUTION, plain_fpca

METRICS = {"l2": "L²", "mahalanobis": "α-Mahalanobis"}
DEFAULT_DIMENSION = 5
SUBJECTS_PER_SCORE = 12  # with fewer, a search over directions finds a gap in any sample
FEWEST_SCORES, MOST_SCORES = 2, 8
NEGLIGIBLE = 1e-6  # of the first eigenvalue


@dataclass(frozen=True, eq=False)
class Space(ReadOnlyArrays):
    """`scores` has a row for each cell of the curves' design, and `subject` says whose it is, from 0.

    The rows are sorted by their first score, so that the order of the curves changes no result. `row` is each curve's.
    """

    scores: Array
    subject: Array
    row: Array

    @classmethod
    def of(cls, curves: Curves) -> Space:
        return remembered(curves, "cluster space", lambda: _space(curves))

    @property
    def n(self) -> int:
        return len(self.scores)

    @cached_property
    def design(self) -> Design:
        return Design.of(self.n, self.subject)

    @cached_property
    def eigenvalues(self) -> Array:
        return self.scores.var(axis=0, ddof=1)

    @cached_property
    def n_distinct(self) -> int:
        rounded = np.round(self.scores[:, :MOST_SCORES] / (np.abs(self.scores).max() or 1), 6)
        return int(value_ranks(rounded).max()) + 1

    @cached_property
    def leading(self) -> Array:
        """As many scores as the subjects can support a covariance of, in units of the largest spread."""
        supported = np.clip(self.design.n_subjects // SUBJECTS_PER_SCORE, FEWEST_SCORES, MOST_SCORES)
        varying = np.flatnonzero(self.eigenvalues > NEGLIGIBLE * self.eigenvalues.max())[:supported]
        return self.scores[:, varying] / np.sqrt(self.eigenvalues.max())

    def chosen_alpha(self, metric: str, alpha: float | None) -> float | None:
        """None stands for the L² metric."""
        if metric == "l2":
            if alpha is not None:
                raise InputError("alpha belongs to metric='mahalanobis'.")
            return None
        if alpha is not None:
            return number_between("alpha", alpha, 0)
        return alpha_for_dimension(self.eigenvalues, min(DEFAULT_DIMENSION, 0.8 * self.leading.shape[1]))

    def coordinates(self, alpha: float | None) -> Array:
        """Points whose Euclidean distances are the curves' own: a score weighs 1 in L², and √λ/(λ + α) in M_α."""
        if alpha is None:
            return self.scores
        return self.scores * (np.sqrt(self.eigenvalues) / (self.eigenvalues + alpha))

    def select(self, rows: Array) -> Space:
        return Space(
            self.scores[rows], Design.of(len(rows), self.subject[rows]).subject, np.arange(len(rows))
        )


def _space(curves: Curves) -> Space:
    design, channels = curves.design, zip(curves.channels, Stacking.of(curves).spreads, strict=True)
    if design.cells.n < 3:
        unit = "subjects" if design.repeated else "curves"
        raise InputError(f"Clustering needs at least 3 {unit}, and these data have {design.cells.n}.")
    varying = [(curves.channel(name), spread) for name, spread in channels]
    varying = [pair for pair in varying if pair[0].mean_variance > 0] or varying  # `fpca` refuses the rest
    scores = np.hstack([plain_fpca(channel).scores / spread for channel, spread in varying])
    if design.repeated or len(varying) > 1:
        scores = _principal(centre(design.average(scores)), RESOLUTION * np.sum(scores**2))
    # The sign of a component follows the unit's sign, and the order must not.
    order = np.argsort(scores[:, 0] * (np.sign(np.sum(scores[:, 0] ** 3)) or 1), kind="stable")
    subject = Design.of(len(order), design.cells.subject[order]).subject
    return Space(scores[order], subject, np.argsort(order)[design.cell])


def _principal(centred: Array, least_square: float) -> Array:
    left, singular, _ = np.linalg.svd(centred, full_matrices=False)
    if not (resolved := singular**2 > least_square).any():
        raise InputError("All the subjects have the same mean curve, so there is nothing to cluster.")
    scores = left[:, resolved] * singular[resolved]
    return scores * np.where(np.sum(scores**3, axis=0) < 0, -1, 1)
