"""Firth's fit with each point of the grid as one more column: for all of them, or only for the best."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.curves import centre
from explorer.stats.rkhs.firth import (
    BEST_CANDIDATE_TOLERANCE,
    COLLINEARITY_TOLERANCE,
    LIKELIHOOD_PER_DISTANCE,
    Base,
    DesignMatrix,
    Fits,
    ascend,
    batches,
)

# Candidates are fitted at once if their bound reaches this share of the largest gain that Newton foresees.
PROMISING_GAIN_SHARE = 0.8


@dataclass(frozen=True)
class Candidates:
    """The grid's points as rows: centred, signed by class, and of mean square 1 unless constant."""

    rows: Array

    @classmethod
    def of(cls, values: Array, positive: Array) -> Candidates:
        rows = np.ascontiguousarray(centre(values).T)
        sizes = np.sqrt(np.vecdot(rows, rows) / len(values))
        rows /= np.where(sizes > 0, sizes, 1)[:, None]
        rows *= np.where(positive, 1.0, -1.0)
        return cls(rows)

    def profile(self, design: DesignMatrix, start: Array) -> Array:
        """The log-likelihood with each point added, or −∞ if it adds nothing. `start` is Firth's fit without."""
        profile, first = np.full(len(self.rows), -np.inf), _FirstStep(self.rows, design, start)
        if first.usable.size:
            profile[first.usable] = first.finish(first.usable).log_likelihood
        return profile

    def best(self, design: DesignMatrix, start: Array) -> tuple[int, Fits] | None:
        """The profile's peak and its fit. Points whose bound is below the peak are never fitted."""
        first = _FirstStep(self.rows, design, start)
        if not first.usable.size:
            return None
        bounds = first.bounds[first.usable]
        floor = first.likelihood + PROMISING_GAIN_SHARE * first.gains.max()
        while True:
            points = first.usable[bounds >= min(floor, bounds.max())]
            fits = first.finish(points)
            best = fits.log_likelihood.argmax()
            floor = min(floor, fits.log_likelihood[best] - LIKELIHOOD_PER_DISTANCE * fits.distance[best])
            if np.count_nonzero(bounds >= floor) <= len(points):
                return int(points[best]), fits.rows(best)


class _FirstStep:
    """The first pass has the same weights for every candidate, so it needs no exp or log for each."""

    def __init__(self, rows: Array, design: DesignMatrix, start: Array) -> None:
        self.rows, self.design, self.start = rows, design, start
        basis, margins = design.basis, np.clip(design.basis @ start, -300, 300)
        self.right, self.wrong = 1 / (1 + np.exp(-margins)), 1 / (1 + np.exp(margins))
        self.residuals = design.counts * self.wrong
        self.weights = self.residuals * self.right
        self.likelihood = design.counts @ np.log(self.right)
        self.information = basis.T * self.weights @ basis
        self.inverse = np.linalg.inv(self.information)
        self.regress = basis * self.weights[:, None] @ self.inverse
        parts = [self._bound(rows[batch]) for batch in batches(*rows.shape)]
        self.sizes, self.gains, self.bounds = map(np.concatenate, zip(*parts, strict=True))
        self.usable = np.flatnonzero(self.sizes > 2 * COLLINEARITY_TOLERANCE)

    def _unexplained(self, columns: Array) -> tuple[Array, Array, Array]:
        """Coefficients and residuals of the weighted regression on the design, and the information left."""
        explained = columns @ self.regress
        new = columns - explained @ self.design.basis.T
        return explained, new, np.maximum(np.square(new) @ self.weights, 1e-300)

    def _bound(self, columns: Array) -> tuple[Array, Array, Array]:
        """Each column's size apart from the design, Newton's foreseen gain, and a bound on ℓ at any fit.

        If Newton's step keeps every linearised probability in [0, 1], those probabilities are feasible
        for the dual problem. The duality gap is then a sum of Kullback–Leibler divergences, bounded by
        (1 + u) log(1 + u) − u ≤ u²/2 − u³/6 + u⁴/3. Otherwise the bound is ∞.
        """
        basis, right, wrong, n = self.design.basis, self.right, self.wrong, len(self.right)
        _, new, information = self._unexplained(columns)
        shared = new @ basis / n
        sizes = np.sqrt(np.maximum(np.vecdot(new, new) / n - np.vecdot(shared, shared), 0))
        score = np.where(sizes > 2 * COLLINEARITY_TOLERANCE, new @ self.residuals, 0)
        new *= (score / information)[:, None]
        new += basis @ (self.inverse @ (self.residuals @ basis))  # now the change of each margin
        feasible = ((new <= 1 / right) & (new >= -1 / wrong)).all(axis=1)
        squares = np.square(new.clip(-1e50, 1e50, out=new))
        gap = squares @ self.weights / 2 + (new * squares) @ (self.weights * (right - wrong) / 6)
        gap += np.square(squares) @ (self.weights * (1 - 3 * right * wrong) / 3)
        return sizes, score**2 / information / 2, np.where(feasible, self.likelihood + gap, np.inf)

    def finish(self, points: Array) -> Fits:
        """Takes Firth's first scoring step for these points, and ascends from there."""
        basis, columns = self.design.basis, self.rows[points]
        columns -= (columns @ basis / len(basis)) @ basis.T
        columns /= self.sizes[points, None]
        explained, new, information = self._unexplained(columns)
        residuals = np.square(new)  # the column's own share of the leverages, to begin with
        residuals *= self.weights * (self.wrong - 0.5)
        residuals /= information[:, None]
        residuals += self.residuals + np.vecdot(self.regress, basis) * (self.wrong - 0.5)
        gradient = np.column_stack([residuals @ basis, np.vecdot(residuals, columns)])
        along = np.vecdot(residuals, new) / information
        step = np.column_stack([gradient[:, :-1] @ self.inverse - along[:, None] * explained, along])
        state = Fits(
            coef=np.tile(np.append(self.start, 0), (len(points), 1)),
            log_likelihood=np.full(len(points), self.likelihood),
            distance=np.sqrt(np.abs(np.vecdot(gradient, step))),
            objective=self.likelihood + (np.linalg.slogdet(self.information)[1] + np.log(information)) / 2,
            gradient=gradient,
            step=step,
        )
        for _ in ascend(Base.of(basis, self.design.counts), columns, state, True, BEST_CANDIDATE_TOLERANCE):
            pass
        return state
