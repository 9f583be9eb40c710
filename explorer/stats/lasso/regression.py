"""Regression with an ℓ₁ or an ℓ₂ penalty on the coefficients."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from explorer.stats.attributes import (
    as_numbers,
    attribute_matrix,
    dated_columns,
    matching_columns,
    require_same_rows,
    variable_of,
)
from explorer.stats.checks import Array, InputError, number_between, one_of
from explorer.stats.curves import Curves
from explorer.stats.design import Design, require_given
from explorer.stats.lasso import descriptions, tables
from explorer.stats.lasso.coefficients import PathEnded, Ridge, Sparse
from explorer.stats.lasso.column_axis import ColumnAxis, axis_in_names
from explorer.stats.lasso.validation import (
    CrossValidation,
    cross_validate,
    least,
    row_folds,
    within_one_error,
)
from explorer.stats.memo import cached_property, remembered
from explorer.stats.naming import Variable
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.predictors import predictors_of, taken_in
from explorer.stats.progress import part, report
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.row_naming import RowNaming, require_ids
from explorer.stats.threads import one_thread
from explorer.stats.words import count, number

PENALTIES: dict[str, Any] = {"l1": Sparse, "l2": Ridge}
METHODS = {"l1": "lasso", "l2": "ridge"}
RULES = {"least": least, "one-se": within_one_error}
CANDIDATES = 80
FEWEST_ROWS = 10
MOST_CELLS = 20_000_000
MOST_ON_SHORTER_SIDE = 2000
MOST_CELLS_KEPT = 1_000_000  # for each fold, so that its fit is ready for the next λ


@dataclass(frozen=True, eq=False)
class LassoPath(Result):
    """The lasso or ridge regression at every λ.

    Attributes
    ----------
    x, y : ndarray
        The complete rows.
    names : tuple of str
        The columns of `x`.
    left_out : int
        How many rows had a gap.
    lams : ndarray
        The values of λ, largest first.
    coefs : ndarray
        A row for each λ, of the coefficients as they are penalised: those of x/`scale`.
    scale : ndarray
        Each column's standard deviation, or 1 if the columns were not standardised.
    cv_errors : ndarray
        The cross-validated mean squared error at each λ.
    design : Design
        Which rows share a subject.
    mostly_filled : ndarray
        True for each curve that was observed on less than half of the range.

    Methods
    -------
    at
    best
    honest_error
    """

    x: Array
    y: Array
    names: tuple[str, ...]
    dated: tuple[str, ...]
    outcome: Variable
    naming: RowNaming
    left_out: int
    penalty: str
    centre: Array
    scale: Array
    lams: Array
    coefs: Array
    solver: Sparse | Ridge
    standardise: bool
    design: Design
    source: Curves | None
    mostly_filled: Array
    seed: int
    validation: CrossValidation | None = None
    noun: str = "predictor"  # what a column of x is called
    known_axis: ColumnAxis | None = None  # if a page knows more of it than the columns' names tell
    titles: Mapping[str, str] = field(default_factory=dict)  # words for columns whose names say too little

    @property
    def response(self) -> str:
        return self.outcome.name

    @property
    def method(self) -> str:
        return METHODS[self.penalty]

    @cached_property
    def axis(self) -> ColumnAxis | None:
        if self.source is not None:
            return ColumnAxis(self.source.t_name, self.source.grid)
        return self.known_axis or axis_in_names(self.names)

    def terms(self, columns: Array) -> list[str]:
        if self.source is not None:
            return self.source.value_names(self.source.grid[columns])
        return [self.titles.get(self.names[column], self.names[column]) for column in columns]

    def best(self, rule: str = "least") -> float:
        """The λ of least cross-validated error; or with "one-se", the largest within a standard error of it."""
        return float(self.lams[_rule(rule)(self._validated.losses)])

    def honest_error(self, rule: str = "least") -> float:
        """The cross-validated mean squared error, with λ chosen afresh inside each fold."""
        return self._validated.nested_error(_rule(rule))

    @property
    def cv_errors(self) -> Array:
        return self._validated.means[0]

    @property
    def _validated(self) -> CrossValidation:
        if self.validation is None:
            raise InputError("λ was given, so nothing was cross-validated: use lasso_path.")
        return self.validation

    def at(self, lam: float | None = None, *, rule: str = "least") -> Lasso:
        """The fit at `lam`, or else at the λ that the `rule` chooses."""
        lams = np.array([self.best(rule) if lam is None else number_between("lam", lam, 0)])
        coefs = self.solver.at(lams)
        coef = coefs[0] / self.scale
        intercept = float(self.y.mean() - self.centre @ coef)
        df = 1 + float(self.solver.df(lams, coefs)[0])
        return Lasso(self, float(lams[0]), coef, intercept, df, rule if lam is None else None)

    def conclusion(self) -> str:
        path = f"The {self.method} path of {self.response} on {count(len(self.names), self.noun)}"
        if self.validation is None:
            return f"{path} has {len(self.lams)} values of λ, which were not cross-validated."
        kept = np.count_nonzero(self.coefs[self.cv_errors.argmin()])
        return f"{path} has its least cross-validated error at λ = {number(self.best())}, where it keeps {kept:,}."

    def key_figures(self, rule: str | None = "least") -> dict[str, Any]:
        """With the error of a λ that is chosen by this `rule`, if the cross-validation was nested."""
        figures: dict[str, Any] = {
            "response": self.response,
            "rows used": len(self.y),
            "rows left out for a gap": self.left_out,
            f"{self.noun}s": len(self.names),
        }
        if rule is not None and self.validation is not None and self.validation.inner:
            figures["held-out mean squared error, λ tuned inside each fold"] = self.honest_error(rule)
        return figures

    def tables(self) -> list[ResultTable]:
        return [tables.along_path(self)]

    def method_description(self) -> str:
        return descriptions.of_path(self)

    @one_thread()
    def validated_at(self, lams: Array, *, nested: bool = False, keep: bool = False) -> CrossValidation:
        """With `keep`, the folds' solvers are remembered for other values of λ."""

        def squared_errors(train: Array, test: Array) -> Array:
            fit = partial(self._fold_solver, train)
            solver, centre, scale = remembered(self, train.tobytes(), fit) if keep else fit()
            misses = solver.at(lams) @ ((self.x[test] - centre) / scale).T
            misses -= self.y[test] - self.y[train].mean()
            return np.square(misses, out=misses)[None]

        return cross_validate(squared_errors, self.design, self._folds, nested)

    @cached_property
    def _folds(self) -> Array:
        if self.validation is not None:
            return self.validation.folds
        # Sorted by y first, the rows get the same folds whatever the order of the columns.
        return row_folds(np.c_[self.y, self.x], self.design, self.seed)

    def _fold_solver(self, train: Array) -> tuple[Sparse | Ridge, Array, Array]:
        (z, centre, scale), y = _scaled(self.x[train], self.standardise), self.y[train]
        return PENALTIES[self.penalty](z, y - y.mean(), self.lams[-1]), centre, scale


@dataclass(frozen=True, eq=False)
class Lasso(Result):
    """The lasso or ridge regression at one λ.

    Attributes
    ----------
    coef : ndarray
        The coefficients, per unit of each column as it was given.
    penalised_coef : ndarray
        The same as they are penalised and drawn: per standard deviation, if the columns were standardised.
    intercept : float
        It goes with `coef`.
    selected : ndarray
        The places of the columns in use, the strongest first.
    fitted : ndarray
        The fit at each complete row.
    lam : float
        The penalty λ.
    df : float
        The degrees of freedom, with the intercept.
    path : LassoPath
        The data, and the fits at other values of λ.

    Methods
    -------
    predict
    held_out_error
    with_names
    with_ids
    """

    path: LassoPath
    lam: float
    coef: Array
    intercept: float
    df: float
    rule: str | None  # that chose λ

    @property
    def penalised_coef(self) -> Array:
        return self.coef * self.path.scale

    @property
    def selected(self) -> Array:
        """The columns in use, the strongest first."""
        return np.argsort(-np.abs(self.penalised_coef), kind="stable")[: np.count_nonzero(self.coef)]

    @property
    def fitted(self) -> Array:
        return self.predict(self.path.x)

    def predict(self, x: Any) -> Array:
        """The fitted response of new rows. Curves are first prepared as the training curves were, and put on their grid."""
        path = self.path
        rows = matching_columns(taken_in(x, path.source, path.names), path.names)
        return path.y.mean() + (rows - path.centre) @ self.coef

    def held_out_error(self) -> float:
        """The cross-validated mean squared error at this λ. For a tuned λ, `honest_error` is the fairer."""
        keep = self.path.x.size <= MOST_CELLS_KEPT
        return float(self.path.validated_at(np.array([self.lam]), keep=keep).means[0, 0])

    def with_names(self, names: Sequence[str], *, noun: str = "predictor", response: str = "") -> Lasso:
        """The same fit, whose tables give the columns these `names`, call each a `noun`, and call y `response`."""
        if len(names) != len(self.path.names):
            raise InputError(f"names must have one entry for each of the {len(self.path.names):,} columns.")
        titles = dict(zip(self.path.names, map(str, names), strict=True))
        outcome = replace(self.path.outcome, name=response or self.path.response)
        return replace(self, path=replace(self.path, titles=titles, noun=noun, outcome=outcome))

    def with_ids(self, ids: Any) -> Lasso:
        """The same fit, whose table of rows starts with the columns of the DataFrame `ids`."""
        require_ids(ids, len(self.path.y) + self.path.left_out)
        return replace(self, path=replace(self.path, naming=self.path.naming.with_ids(ids, map(str, ids))))

    def conclusion(self) -> str:
        path, used = self.path, self.selected
        terms = count(len(path.names), path.noun)
        at = f"To predict {path.response} at λ = {number(self.lam)},"
        if path.penalty == "l2":
            return f"{at} ridge regression shrinks {terms} to {number(self.df)} degrees of freedom."
        strongest = f" The strongest is {path.terms(used[:1])[0]}." if len(used) else ""
        return f"{at} the lasso keeps {len(used):,} of {terms}.{strongest}"

    def key_figures(self) -> dict[str, Any]:
        return self.path.key_figures(self.rule) | self.own_figures()

    def own_figures(self) -> dict[str, Any]:
        """The key figures that differ from one fit of the same data to another."""
        return {
            "penalty λ": self.lam,
            "coefficients that are not 0": np.count_nonzero(self.coef),
            "degrees of freedom": self.df,
            "intercept": self.intercept,
        }

    def tables(self) -> list[ResultTable]:
        in_use = [tables.columns_in_use(self)] if self.path.penalty == "l1" else []
        return [*in_use, tables.coefficients([self]), tables.fitted_values([self]), *self.path.tables()]

    def method_description(self) -> str:
        return descriptions.of_fit(self)


@takes_one_channel
def lasso(
    x: Any,
    y: Any,
    *,
    lam: float | None = None,
    penalty: str = "l1",
    rule: str = "least",
    standardise: bool = True,
    subjects: Any = None,
    keep_ids: bool = False,
    seed: int = 0,
) -> Lasso:
    """Fit the lasso, or ridge regression.

    Minimises (1/n) Σ (yᵢ − b − Σ c_r x_ir)² + λ Σ |c_r|^q. Rows with a gap are left out.

    Parameters
    ----------
    x : array, DataFrame or Curves
        The predictors.
    y : array or Series
        The response.
    lam : float, optional
        The penalty λ. By default, five-fold cross-validation chooses it.
    penalty : {"l1", "l2"}
        The lasso (q = 1) or ridge regression (q = 2).
    rule : {"least", "one-se"}
        Choose the λ of least error, or the largest within a standard error of that.
    standardise : bool
        Penalise the coefficients of columns with variance 1. `coef` is in the columns' own units either way.
    subjects : array, str or False, optional
        Whose each row is, the column that says so, or False for independent rows. By default, those of the curves
        or of the table's id column.
    keep_ids : bool
        Use a table's id columns as predictors too.
    seed : int
        Fixes the folds.

    Returns
    -------
    Lasso

    Examples
    --------
    >>> sample = ex.simulate_sparse(n=60, p=40, active=3)
    >>> fit = ex.lasso(sample.x, sample.y, lam=0.5)
    >>> fit.selected.tolist()
    [6, 20, 33]
    """
    if lam is not None:
        return _path(x, y, penalty, standardise, subjects, keep_ids, seed).at(lam)
    return lasso_path(
        x, y, penalty=penalty, standardise=standardise, subjects=subjects, keep_ids=keep_ids, seed=seed
    ).at(rule=rule)


@one_thread()
@takes_one_channel
def lasso_path(
    x: Any,
    y: Any,
    *,
    penalty: str = "l1",
    standardise: bool = True,
    nested: bool = False,
    subjects: Any = None,
    keep_ids: bool = False,
    seed: int = 0,
) -> LassoPath:
    """Fit the lasso or ridge regression at every λ, and cross-validate each.

    Parameters
    ----------
    x, y, penalty, standardise, subjects, keep_ids, seed : as for `lasso`
        The data and the model.
    nested : bool
        Repeat the tuning inside each fold, which `honest_error` needs.

    Returns
    -------
    LassoPath

    Examples
    --------
    >>> sample = ex.simulate_sparse(n=60, p=40, active=3)
    >>> path = ex.lasso_path(sample.x, sample.y)
    >>> path.coefs.shape
    (80, 40)
    >>> path.at(rule="one-se").selected[:3].tolist()
    [6, 20, 33]
    """
    path = _path(x, y, penalty, standardise, subjects, keep_ids, seed)
    with part(0, 1):  # a second attempt must not set the progress back
        return _cross_validated(path, nested)


def _cross_validated(path: LassoPath, nested: bool) -> LassoPath:
    while True:
        try:
            return replace(path, validation=path.validated_at(path.lams, nested=nested))
        except PathEnded as ended:  # in a fold, so the candidates must end there too
            if ended.least_lam > path.lams[0] / 2:
                raise
            lams = np.geomspace(path.lams[0], ended.least_lam, CANDIDATES)
            path = replace(path, lams=lams, coefs=path.solver.at(lams))


def _rule(name: str) -> Any:
    return RULES[one_of("rule", name, RULES)]


def _scaled(x: Array, standardise: bool) -> tuple[Array, Array, Array]:
    """The columns as they are penalised, with their centres and scales. A constant column becomes exactly 0."""
    z = x - x[0]
    z -= (shift := z.mean(axis=0))
    scale = np.sqrt(np.einsum("ij,ij->j", z, z) / len(z)) if standardise else np.ones(len(shift))
    scale[scale == 0] = 1
    z /= scale
    return z, x[0] + shift, scale


def _path(
    x: Any, y: Any, penalty: str, standardise: bool, subjects: Any, keep_ids: bool, seed: int
) -> LassoPath:
    one_of("penalty", penalty, PENALTIES)
    require_given(y)
    outcome = variable_of(y, "y")
    y = as_numbers(y, name=outcome.name)
    if y.ndim != 1:
        raise InputError(f"y must be a single column, not of shape {y.shape}.")
    # Curves' times of observation must not tell a high response from a low one.
    high = y > np.nanmean(y) if (y == y).any() else None
    data, given = x, predictors_of(x, high, subjects, keep_ids)
    x, names = attribute_matrix("x", given.data)
    require_same_rows(x, y)
    if x.size > MOST_CELLS or min(x.shape) > MOST_ON_SHORTER_SIDE:
        raise InputError(
            f"The lasso takes at most {MOST_CELLS:,} cells, and at most {MOST_ON_SHORTER_SIDE:,} of either "
            f"rows or columns; this is {x.shape[0]:,} × {x.shape[1]:,}."
        )
    complete = ~np.isnan(y) & ~np.isnan(x).any(axis=1)
    x, y = x[complete], y[complete]
    if len(y) < FEWEST_ROWS:
        raise InputError(f"The fit needs at least {FEWEST_ROWS} rows with no gap, and there are {len(y)}.")
    if not np.ptp(y) or not np.ptp(x, axis=0).any():
        constant = "Every predictor" if np.ptp(y) else f"The response {outcome.name}"
        raise InputError(f"{constant} is constant, so there is nothing to fit.")
    z, centre, scale = _scaled(x, standardise)
    report()
    solver = PENALTIES[penalty](z, y - y.mean())
    lams = solver.candidates(CANDIDATES)
    return LassoPath(
        x=x,
        y=y,
        names=names,
        dated=dated_columns(given.data, names),
        outcome=outcome,
        naming=RowNaming.of(data, len(complete), given.data).select(complete),
        left_out=len(complete) - len(y),
        penalty=penalty,
        centre=centre,
        scale=scale,
        lams=lams,
        coefs=solver.at(lams),
        solver=solver,
        standardise=standardise,
        design=Design.of(len(y), given.subject_numbers(len(complete))[complete]),
        source=given.source,
        mostly_filled=given.mostly_filled(len(complete))[complete],
        seed=seed,
    )
