"""Whether the maximum-likelihood estimate of a logistic model exists (Albert and Anderson)."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import Array, InputError, float_array
from explorer.stats.classes import positive_class
from explorer.stats.curves import Curves
from explorer.stats.result_tables import Columns, ResultTable, side_by_side
from explorer.stats.results import Result
from explorer.stats.rkhs.firth import DesignMatrix, all_iterates, first_iterates, objectives
from explorer.stats.words import class_name

# A margin this small, against the spread of the sample, is a point on the boundary.
TOUCHING = 1e-7
CONCLUSIONS = {
    "overlap": "The classes overlap, so the maximum-likelihood estimate exists.",
    "quasi-separation": "A hyperplane separates the classes but for observations that lie on it, so no "
    "maximum-likelihood estimate exists. Firth's is finite.",
    "separation": "A hyperplane separates the classes, so no maximum-likelihood estimate exists. Firth's is finite.",
}
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class SeparationError(InputError):
    """The classes are separated, so the likelihood has no maximum."""


@dataclass(frozen=True, eq=False)
class Separation(Result):
    """Whether two classes overlap. Coefficients start with the intercept, and are for the label that sorts last.

    Attributes
    ----------
    verdict : str
        "overlap", "quasi-separation" or "separation".
    exists : bool
        Whether the maximum-likelihood estimate exists.
    mle : ndarray or None
        That estimate.
    firth : ndarray
        Firth's estimate, which always exists.
    on_boundary : ndarray
        True for each observation that every separating hyperplane passes through.
    values, labels : ndarray
        As they were given.
    """

    values: Array
    labels: Array
    verdict: str
    mle_iterates: Array  # as rows; only the first few if they have no limit
    firth_iterates: Array
    direction: Array  # the MLE if there is one; else a hyperplane with no point on its wrong side
    on_boundary: Array  # the points that every such hyperplane passes through
    design: DesignMatrix
    column_names: tuple[str, ...]
    label_name: str

    @property
    def exists(self) -> bool:
        return self.verdict == "overlap"

    @property
    def mle(self) -> Array | None:
        return self.mle_iterates[-1] if self.exists else None

    @property
    def firth(self) -> Array:
        return self.firth_iterates[-1]

    def log_odds_sd(self, coef: Array) -> Array:
        """The size of coefficients (along the last axis), free of units."""
        return (coef[..., 1:] @ self.values.T).std(axis=-1)

    def along_ray(self, sizes: Array) -> tuple[Array, Array]:
        """ℓ and ℓ + ½ log det XᵀWX (less its value at 0) at the multiples of `direction` with these sizes."""
        unit = self.direction / (self.log_odds_sd(self.direction) or 1)
        plain, penalised, _ = objectives(self.design, np.outer(np.r_[0, sizes], self.design.in_basis(unit)))
        return plain[1:], penalised[1:] - (penalised[0] - plain[0])

    def conclusion(self) -> str:
        return CONCLUSIONS[self.verdict]

    def key_figures(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "observations": len(self.labels),
            "observations on every separating hyperplane": int(self.on_boundary.sum()),
        }

    def tables(self) -> list[ResultTable]:
        def coefficients() -> Columns:
            positive = class_name(np.unique(self.labels).tolist()[1])
            other = (
                f"MLE for the log-odds of {positive}"
                if self.exists
                else f"a hyperplane with {positive} above 0"
            )
            return {
                "term": ["intercept", *self.column_names],
                f"Firth's estimate for the log-odds of {positive}": self.firth,
                other: self.direction,
            }

        def sample() -> Columns:
            return side_by_side(
                {"row": np.arange(1, len(self.labels) + 1)},
                {self.label_name: self.labels},
                *({name: column} for name, column in zip(self.column_names, self.values.T, strict=True)),
                {"on every separating hyperplane": self.on_boundary},
            )

        def iterates() -> Columns:
            paths = {"maximum likelihood": self.mle_iterates, "Firth": self.firth_iterates}
            return {
                "estimator": [name for name, path in paths.items() for _ in path],
                "iteration": np.concatenate([np.arange(len(path)) for path in paths.values()]),
                "sd of the log-odds": np.concatenate([self.log_odds_sd(path) for path in paths.values()]),
            }

        return [
            ResultTable("Coefficients", "The intercept, and the coefficient of each column.", coefficients),
            ResultTable("Sample", "A row for each observation.", sample),
            ResultTable(
                "Iterates",
                "How steep each of Newton's iterates is. Without an MLE, it has no limit.",
                iterates,
            ),
        ]

    def method_description(self) -> str:
        return (
            f"Whether the two classes of the {len(self.labels):,} observations overlap, which is when their logistic "
            "regression has a maximum-likelihood estimate (Albert and Anderson, 1984), was decided by solving the "
            "linear inequalities of a separating hyperplane. The model was also fitted with the penalty of Firth (1993)."
        )


def separation(values: ArrayLike, labels: ArrayLike) -> Separation:
    """Decide whether two classes overlap or are separated, and so whether their logistic MLE exists.

    Parameters
    ----------
    values : array_like or DataFrame
        A row for each observation, such as `curves.at(points)`.
    labels : array_like
        The class of each.

    Returns
    -------
    Separation

    Examples
    --------
    >>> ex.separation([1, 2, 3, 4], ["a", "a", "b", "b"]).verdict
    'separation'
    >>> ex.separation([1, 3, 2, 4], ["a", "a", "b", "b"]).verdict
    'overlap'
    """
    table = float_array("values", values)
    table = table[:, None] if table.ndim == 1 else table
    if table.ndim != 2 or not table.size or not np.isfinite(table).all():
        raise InputError("values must be a table of finite numbers, with a row for each observation.")
    sample = Curves(table[:, [0, *range(table.shape[1])]], labels=labels)  # for its checks of the labels
    design = DesignMatrix.of(table, positive_class(sample))
    if is_separated(design.basis):
        (direction, touching), plain = _strictest_hyperplane(design), first_iterates(design, firth=False)
        verdict = "quasi-separation" if touching.any() else "separation"
    else:
        plain = all_iterates(design, firth=False)
        verdict, direction, touching = "overlap", plain[-1], np.zeros(sample.n, bool)
    firth = all_iterates(design, firth=True)
    names = _column_names(values, table.shape[1]), str(getattr(labels, "name", None) or "class")
    return Separation(
        table, np.asarray(sample.labels), verdict, plain, firth, direction, touching, design, *names
    )


def _column_names(values: Any, width: int) -> tuple[str, ...]:
    """A DataFrame's or a Series' own, and else x₁, x₂, …"""
    names = getattr(values, "columns", [getattr(values, "name", None)] * width)
    return tuple(
        name if isinstance(name, str) else f"x{j}".translate(_LOWERED) for j, name in enumerate(names, 1)
    )


def most_with_estimate(columns: Array, positive: Array) -> int:
    """How many of the leading columns still leave an MLE. Once lost, it never returns."""
    for count in range(min(columns.shape[1], len(columns) - 1), 0, -1):
        try:
            basis = DesignMatrix.of(columns[:, :count], positive).basis
        except InputError:  # the columns repeat one another, so no maximum is unique
            continue
        if not is_separated(basis):
            return count
        # The leading columns of the basis are a basis of the leading columns.
        return bisect_left(range(1, count), True, key=lambda first: is_separated(basis[:, : first + 1]))
    return 0


def is_separated(margins: Array) -> bool:
    """True if some β ≠ 0 gives no row of a design's basis a negative margin: separation or quasi-separation.

    That linear programme is infeasible exactly when positive weights balance the signed rows (Stiemke).
    Non-negative least squares finds such weights quickly; if there are none, it leaves at least √n.
    """
    from scipy.optimize import nnls

    extra = nnls(margins.T, -margins.sum(axis=0), maxiter=50 * len(margins))[0]
    return bool(np.linalg.norm((1 + extra) @ margins) > 0.5 or extra.max() > 100 * len(margins) / TOUCHING)


def _strictest_hyperplane(design: DesignMatrix) -> tuple[Array, Array]:
    """The widest margin for the points that can have one, and which points cannot."""
    from scipy.optimize import LinearConstraint, milp

    margins = design.basis
    k = margins.shape[1]

    def maximise(gains: Array, lifted: Array) -> Array:
        """Over β in a cube, and a least margin for the `lifted` points."""
        # With no integers this is a linear programme, and `milp` sets one up in half the time of `linprog`.
        right_side = LinearConstraint(np.c_[margins, -1.0 * lifted], lb=0)
        best = milp(-gains, constraints=right_side, bounds=([-1] * k + [0], [1] * k + [k]))
        if not best.success:
            raise InputError(f"Whether these points are separated could not be decided ({best.message}).")
        return best.x

    widest, free = np.eye(k + 1)[k], np.ones(len(margins), bool)
    if (best := maximise(widest, free))[k] <= TOUCHING:
        free[:] = False
        while (new := ~free & (margins @ maximise(np.r_[~free @ margins, 0], free)[:k] > TOUCHING)).any():
            free |= new
        best = maximise(widest, free)
    return design.in_data_units(best[:k]), ~free
