"""Logistic fits, plain or with Firth's penalty, for many candidate columns at once.

Every candidate shares the base columns, so the whole batch needs a few matrix products per
iteration. Columns are orthonormalised first, which makes the fits independent of units, and rows
are multiplied by their class's sign, so a linear predictor is a margin: positive when right.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.curves import centre
from explorer.stats.progress import report

# A column whose unexplained part is this small, relatively, adds nothing.
COLLINEARITY_TOLERANCE = 1e-7
MOST_ITERATIONS = 500
# The tolerances are distances to the maximum, in standard errors.
FINAL_FIT_TOLERANCE = 1e-8
RIVAL_TOLERANCE = 1e-5  # for candidates that may yet be the best
BEST_CANDIDATE_TOLERANCE = 1e-3
SCREENING_TOLERANCE = 0.1  # for every other candidate
LIKELIHOOD_PER_DISTANCE = 10  # how far the log-likelihood may yet move, for each standard error still to go
BATCH_CELLS = 24_000  # keeps the working arrays in the processor's cache
ITERATES_SHOWN = 15


@dataclass(frozen=True)
class DesignMatrix:
    """The columns [1, x − x̄] as `basis @ triangle`, with `basis` of mean square 1 and signed by class.

    `counts` is how much each curve counts in the likelihood.
    """

    basis: Array
    triangle: Array
    means: Array
    counts: Array

    @classmethod
    def of(cls, columns: Array, positive: Array, balanced: bool = False) -> DesignMatrix:
        n = len(columns)
        full = np.column_stack([np.ones(n), centre(columns)])
        q, triangle = np.linalg.qr(full)
        sizes = np.linalg.norm(full, axis=0)
        if full.shape[1] > n or (np.abs(triangle.diagonal()) <= COLLINEARITY_TOLERANCE * sizes).any():
            raise InputError(
                "The curves' values at these points are constant or repeat one another, "
                "so their coefficients cannot be told apart: move or remove a point."
            )
        flips = np.sign(triangle.diagonal())
        signs = np.where(positive, 1.0, -1.0)
        basis = q * flips * signs[:, None] * np.sqrt(n)
        counts = n / 2 / np.bincount(positive)[positive.astype(int)] if balanced else np.ones(n)
        return cls(basis, triangle * flips[:, None] / np.sqrt(n), columns.mean(axis=0), counts)

    def in_basis(self, coef: Array) -> Array:
        return self.triangle @ np.r_[coef[0] + coef[1:] @ self.means, coef[1:]]

    def in_data_units(self, coef: Array) -> Array:
        """Intercept first, then a coefficient for each column; along the last axis."""
        raw = np.linalg.solve(self.triangle, coef.T).T
        raw[..., 0] -= raw[..., 1:] @ self.means
        return raw


@dataclass(frozen=True)
class Base:
    """The columns that all candidates share, with their products in pairs."""

    columns: Array
    products: Array
    counts: Array

    @classmethod
    def of(cls, columns: Array, counts: Array) -> Base:
        return cls(columns, (columns[:, :, None] * columns[:, None, :]).reshape(len(columns), -1), counts)


@dataclass(frozen=True)
class Fits:
    """An ascent, with one row for each candidate. `step` is the next move to try."""

    coef: Array
    log_likelihood: Array
    distance: Array  # to the maximum, in standard errors
    objective: Array
    gradient: Array
    step: Array

    def rows(self, chosen: Array | np.integer) -> Fits:
        return Fits(*(column[chosen] for column in vars(self).values()))


def fit(design: DesignMatrix, *, firth: bool, iterations: int = MOST_ITERATIONS) -> tuple[Array, bool]:
    """The iterates from zero, as rows in the design's basis, and whether they converged."""
    base, last = Base.of(design.basis[:, :-1], design.counts), design.basis[:, -1:].T
    coef, gradient, step = np.zeros((3, 1, design.basis.shape[1]))
    state = Fits(coef, np.array([-np.inf]), np.array([np.inf]), np.array([-np.inf]), gradient, step)
    iterates = [coef[0].copy()]
    for _ in ascend(base, last, state, firth, FINAL_FIT_TOLERANCE):
        if (coef[0] != iterates[-1]).any():
            iterates.append(coef[0].copy())
        if len(iterates) > iterations:
            break
    return np.array(iterates), bool(state.distance[0] <= FINAL_FIT_TOLERANCE)


def all_iterates(design: DesignMatrix, *, firth: bool) -> Array:
    """As rows in the data's units, intercept first. The last is the estimate."""
    iterates, converged = fit(design, firth=firth)
    if not converged:
        raise InputError(f"The fit with {len(design.means)} points did not converge: use fewer.")
    return design.in_data_units(iterates)


def estimate(design: DesignMatrix, *, firth: bool) -> Array:
    return all_iterates(design, firth=firth)[-1]


def first_iterates(design: DesignMatrix, *, firth: bool) -> Array:
    return design.in_data_units(fit(design, firth=firth, iterations=ITERATES_SHOWN)[0])


def objectives(design: DesignMatrix, coef: Array) -> tuple[Array, Array, Array]:
    """ℓ, Firth's objective and its gradient, for each row of coefficients in the design's basis."""
    last = np.broadcast_to(design.basis[:, -1], (len(coef), len(design.basis)))
    return _evaluate(Base.of(design.basis[:, :-1], design.counts), last, coef, True)[:3]


def batches(rows: int, length: int) -> Iterator[slice]:
    """Reports before each, so that any fit can be cancelled."""
    size = BATCH_CELLS // length + 1
    for start in range(0, rows, size):
        report()
        yield slice(start, start + size)


def ascend(base: Base, candidates: Array, state: Fits, firth: bool, precision: float) -> Iterator[None]:
    """Fisher scoring with step halving. Updates `state` in place, and yields after each pass.

    Every candidate gets within SCREENING_TOLERANCE of its maximum, and within `precision` if it is the best.
    Rivals for the best go on until they can be told apart.
    """
    active = np.arange(len(candidates))
    for _ in range(2 * MOST_ITERATIONS):
        trial = state.coef[active] + state.step[active]
        parts = [
            _evaluate(base, candidates[active[rows]], trial[rows], firth)
            for rows in batches(len(active), len(base.counts))
        ]
        joined = map(np.concatenate, zip(*parts, strict=True)) if parts[1:] else parts[0]
        likelihood, value, score, inverse = joined
        if not (better := value >= state.objective[active] - 1e-11 * (1 + np.abs(value))).all():
            state.step[active[~better]] /= 2
            active, trial, likelihood, value, score, inverse = (
                column[better] for column in (active, trial, likelihood, value, score, inverse)
            )
        direction = np.matvec(inverse, score)
        state.distance[active] = np.sqrt(np.abs(np.vecdot(direction, score)))
        state.coef[active], state.log_likelihood[active] = trial, likelihood
        if firth:
            change = state.gradient[active] - score
            direction = _secant_corrected(direction, inverse, score, state.step[active], change)
        state.objective[active], state.gradient[active], state.step[active] = value, score, direction
        yield

        uncertainty = LIKELIHOOD_PER_DISTANCE * state.distance
        rivals = state.log_likelihood + uncertainty >= (state.log_likelihood - uncertainty).max()
        tolerance = precision if np.count_nonzero(rivals) == 1 else RIVAL_TOLERANCE
        active = np.flatnonzero(state.distance > np.where(rivals, tolerance, SCREENING_TOLERANCE))
        if not active.size:
            return


def _secant_corrected(direction: Array, inverse: Array, score: Array, step: Array, change: Array) -> Array:
    """One BFGS update of the inverse information, which leaves out the penalty's curvature.

    Near separation that curvature matters, and plain scoring takes hundreds of iterations.
    """
    curvature = np.vecdot(step, change)
    scaled_change = np.matvec(inverse, change)
    trusted = (curvature > 0) & (np.vecdot(direction, score) < 0.25)
    rho = np.divide(1, curvature, out=np.zeros_like(curvature), where=trusted)[:, None]
    along = rho * np.vecdot(step, score)[:, None]
    corrected = direction - along * scaled_change
    return corrected + step * (along - rho * np.vecdot(change, corrected)[:, None])


def _evaluate(shared: Base, candidates: Array, coef: Array, firth: bool) -> tuple[Array, Array, Array, Array]:
    """ℓ, the objective ℓ + ½ log det XᵀWX, its gradient, and (XᵀWX)⁻¹, for each candidate."""
    base, products = shared.columns, shared.products
    count, k = len(coef), base.shape[1]
    odds = -coef[:, :k] @ base.T
    odds -= coef[:, k:] * candidates
    np.exp(odds.clip(-300, 300, out=odds), out=odds)
    right = 1 + odds
    np.reciprocal(right, out=right)
    wrong = np.multiply(odds, right, out=odds)
    residuals = wrong * shared.counts
    weights = right * residuals
    likelihood = np.log(right) @ shared.counts

    weighted = weights * candidates
    information = np.empty((count, k + 1, k + 1))
    information[:, :k, :k] = (weights @ products).reshape(count, k, k)
    information[:, k, :k] = information[:, :k, k] = weighted @ base
    information[:, k, k] = np.vecdot(weighted, candidates)
    diagonal = information.reshape(count, -1)[:, :: k + 2]
    diagonal += 1e-14 * diagonal.sum(axis=1, keepdims=True)  # an overshoot can leave it singular
    inverse = np.linalg.inv(information)

    value = likelihood
    if firth:
        value = likelihood + np.linalg.slogdet(information)[1] / 2
        leverage = 2 * inverse[:, k, :k] @ base.T
        leverage += inverse[:, k, k:] * candidates
        leverage *= candidates
        leverage += inverse[:, :k, :k].reshape(count, -1) @ products.T
        leverage *= weights
        leverage *= wrong - 0.5
        residuals += leverage
    score = np.empty((count, k + 1))
    score[:, :k], score[:, k] = residuals @ base, np.vecdot(residuals, candidates)
    return likelihood, value, score, inverse
