"""Silverman's smoothed components: each maximises Var⟨x, e⟩ / (‖e‖² + λ‖e″‖²).

In an orthonormal basis in which the penalty is diagonal, with entries ρ, that is an ordinary eigenproblem once
each coordinate is divided by √(1 + λρ).
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.components.adjustment import HeldOutErrors
from explorer.stats.components.scores import Decomposition
from explorer.stats.design import Design
from explorer.stats.grids import trapezoid_weights
from explorer.stats.progress import report
from explorer.stats.regularisation.rows import LocalRows, WhitenedRows
from explorer.stats.regularisation.spline_basis import SplineBasis, place_knots
from explorer.stats.regularisation.whitening import Series, Whitening
from explorer.stats.resampling import FEWEST_SUBJECTS, fold_numbers
from explorer.stats.spectrum import RESOLUTION, descending_eigh

FEWEST_POINTS = 4
MOST_KNOTS = 400
MOST_TERMS_JUDGED = 5
LARGEST_LAM_TRIED = 1e-2


def lam_range(m: int) -> tuple[float, float]:
    """From a λ that spares the fastest wave on `m` even points, whose ρ is about (πm)⁴, to one that spares only lines."""
    return 10.0 ** np.floor(-4 * np.log10(np.pi * min(m, MOST_KNOTS)) - 1), LARGEST_LAM_TRIED


@dataclass(frozen=True, eq=False)
class Smoother:
    """A sample's principal components, in cubic splines that are orthonormal on its grid and have a diagonal penalty."""

    plain: Decomposition  # with every component
    weights: Array  # of the grid's points
    rows: LocalRows  # the B-splines at those points
    to_splines: Array  # a column of B-spline coefficients for each basis function
    roughness: Array  # of each basis function, channel after channel
    coordinates: Array  # of the plain components

    @classmethod
    def of(cls, plain: Decomposition, grid: Array, period: float | None) -> Smoother:
        if len(grid) < FEWEST_POINTS:
            raise InputError(
                f"Smoothing needs at least {FEWEST_POINTS} points, and these curves have {len(grid)}."
            )
        span, weights = period or float(np.ptp(grid)), trapezoid_weights(grid)
        unit = (grid - grid[0]) / span
        basis = SplineBasis(place_knots(unit, MOST_KNOTS), periodic=period is not None)
        rows = basis.rows(unit)
        problem = basis.problem(WhitenedRows(rows, Whitening(Series(unit, weights=weights / span))))
        seen = problem.information > 0
        to_splines = problem.expand(np.eye(len(seen))[:, seen]) / np.sqrt(problem.information[seen] * span)
        by_channel = plain.components.reshape(-1, len(grid)) * weights
        coordinates = (rows.transposed_times(by_channel.T).T @ to_splines).reshape(len(plain.components), -1)
        roughness = np.resize(problem.roughness[seen] / problem.information[seen], coordinates.shape[1])
        return cls(plain, weights, rows, to_splines, roughness, coordinates)

    def smoothed(self, lam: float, kept: int) -> Decomposition:
        root = np.sqrt(self.plain.variances)[:, None] * self.coordinates
        directions = self._directions(root, lam, kept).T
        # Each points the way of its plain component, so that it does not flip as λ moves.
        directions *= np.where(np.vecdot(directions, self.coordinates[: len(directions)]) < 0, -1, 1)[:, None]
        by_channel = directions.reshape(-1, self.to_splines.shape[1])
        components = self.rows.times(self.to_splines @ by_channel.T).T.reshape(len(directions), -1)
        return self.plain.along(components, np.resize(self.weights, components.shape[1]))

    def held_out_errors(self, design: Design, values: Array) -> HeldOutErrors:
        """`values` only deal the subjects into folds, whatever the order of their rows."""
        folds = fold_numbers(design, values, 0)
        if (n_folds := len(np.unique(folds))) < FEWEST_SUBJECTS:
            raise InputError(
                f"Choosing λ needs at least {FEWEST_SUBJECTS} {'different curves' if design.independent else 'subjects'}, "
                "so that some can be held out: give lam a value."
            )
        low, high = np.log10(lam_range(len(self.weights)))
        lams = 10 ** np.arange(low, high + 0.25, 0.5)
        terms = min(MOST_TERMS_JUDGED, len(self.coordinates))
        # Component j helps to rebuild a curve from j, j + 1, …, `terms` components.
        uses = np.arange(terms, 0, -1) / terms
        captured, total = np.zeros(len(lams)), 0.0
        for fold in range(n_folds):
            centred = self.plain.scores - self.plain.scores[folds != fold].mean(axis=0)
            training, held_out = (centred[rows] @ self.coordinates for rows in (folds != fold, folds == fold))
            root = np.asarray(np.linalg.qr(training, mode="r"))
            total += float(np.sum(centred[folds == fold] ** 2))
            for at, lam in enumerate(lams):
                report((fold + at / len(lams)) / n_folds)
                squares = np.sum((held_out @ self._directions(root, lam, terms)) ** 2, axis=0)
                captured[at] += squares @ uses[: len(squares)]
        # Rounding settles ties, as among curves that are exactly straight, for the least λ in any unit.
        errors = (1 - captured / total).round(12).clip(0)
        return HeldOutErrors(lams, errors, terms, n_folds, not design.independent)

    def _directions(self, root: Array, lam: float, kept: int) -> Array:
        """Orthonormal columns, of which the first k span Silverman's first k, for the covariance rootᵀroot."""
        shrunk = root / (1 + lam * self.roughness)
        variances, vectors = descending_eigh(shrunk @ root.T, kept)
        return np.linalg.qr((vectors[variances > RESOLUTION * variances[0]] @ shrunk).T)[0]
