"""One variable of an ANOVA model as features that average to zero over the data."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.regularisation.domains import (
    SiteBasis,
    Sphere,
    distinct_sites,
    plate_over,
    site_basis,
    spread_sites,
)
from explorer.stats.regularisation.spline_basis import SplineBasis, place_knots

Kind = Literal["smooth", "linear", "factor", "place"]
CURVE_KNOTS, PLACE_KNOTS = 40, 200


@dataclass(frozen=True, eq=False)
class ModelVariable:
    """`columns` are its places in the matrix of the table's numbers, where a factor is the index of its level."""

    name: str
    kind: Kind
    columns: list[int]
    labels: tuple[str, ...]
    levels: tuple[str, ...] = ()
    log: bool = False
    dates: bool = False

    @property
    def step_name(self) -> str:
        """What a slope in it is per."""
        return f"unit of log {self.name}" if self.log else f"{'day' if self.dates else 'unit'} of {self.name}"


@dataclass(frozen=True, eq=False)
class Margin:
    """The first `flat` features are not penalised. The rest have the penalty Σc², and decreasing `variances`."""

    variable: ModelVariable
    low: Array
    high: Array
    basis: SplineBasis | SiteBasis | None
    vectors: Array
    flat: int
    variances: Array
    exact: bool = True  # whether more knots could add nothing

    @property
    def on_sphere(self) -> bool:
        return isinstance(self.basis, SiteBasis) and isinstance(self.basis.domain, Sphere)

    def features(self, values: Array) -> Array:
        """`values` has a row for each point, in the table's units.

        A place gets one more, last: the prior's standard deviation between the knots, which no data can reduce.
        """
        if not isinstance(self.basis, SiteBasis):
            return _raw(self.variable, self.basis, self.low, self.high, values) @ self.vectors
        rows, rest = self.basis.rows_and_rest(self.basis.domain.sites(values))
        return np.column_stack([rows @ self.vectors, np.sqrt(rest)])


def _raw(variable: ModelVariable, basis: SplineBasis | None, low: Array, high: Array, values: Array) -> Array:
    if variable.kind == "factor":
        return np.eye(len(variable.levels))[values[:, 0].astype(int)]
    unit = _unit_scale(variable, low, high, values[:, 0])
    return np.column_stack([np.ones(len(unit)), unit]) if basis is None else basis.rows(unit).dense


def _unit_scale(variable: ModelVariable, low: Array, high: Array, values: Array) -> Array:
    if not variable.log:
        return (values - low[0]) / (high[0] - low[0])
    if (values <= 0).any():
        raise InputError(f"{variable.name} has values that are not positive, so it has no logarithm.")
    return np.log(values / low[0]) / np.log(high[0] / low[0])


def margin(variable: ModelVariable, values: Array, sphere: bool, fineness: int = 1) -> Margin:
    n, low, high = len(values), values.min(axis=0), values.max(axis=0)
    if (low == high).all():
        raise InputError(f"{variable.name} has the same value in every complete row: leave it out.")
    basis: SplineBasis | SiteBasis
    if variable.kind == "place":
        domain = Sphere() if sphere else plate_over(values)
        sites = domain.sites(values)
        distinct, count = distinct_sites(sites), PLACE_KNOTS * fineness
        basis = site_basis(domain, spread_sites(distinct, count))
        problem = basis.problem(sites)
    elif variable.kind == "smooth":
        unit = np.sort(_unit_scale(variable, low, high, values[:, 0]))
        distinct, count = np.unique(unit), CURVE_KNOTS * fineness
        basis = SplineBasis(place_knots(distinct, count))
        problem = basis.problem(basis.rows(unit))
    else:
        return _parametric(variable, values, low, high)
    seen = problem.free + np.flatnonzero(problem.information[problem.free :])
    # The first direction is the constant, to which the others are orthogonal: hence their zero averages.
    scales = np.r_[np.full(problem.free - 1, np.sqrt(n)), 1 / np.sqrt(problem.roughness[seen])]
    vectors = problem.expand(np.eye(len(problem.information)))[:, np.r_[1 : problem.free, seen]] * scales
    return Margin(
        variable, low, high, basis, vectors, problem.free - 1, problem.strengths, count >= len(distinct)
    )


def _parametric(variable: ModelVariable, values: Array, low: Array, high: Array) -> Margin:
    """A line, or contrasts between levels, which are shrunk if there are more than two."""
    raw = _raw(variable, None, low, high, values)
    means = raw.mean(axis=0)
    if variable.kind == "linear":
        return Margin(
            variable, low, high, None, np.array([[-means[1]], [1]]) / raw[:, 1].std(), 1, np.zeros(0)
        )
    variances, vectors = np.linalg.eigh(np.diag(means) - np.outer(means, means))
    kept = np.flatnonzero(variances > 1e-12)[::-1]
    variances, vectors = variances[kept], vectors[:, kept] - means @ vectors[:, kept]
    if len(kept) == 1:
        return Margin(variable, low, high, None, vectors / np.sqrt(variances), 1, np.zeros(0))
    return Margin(variable, low, high, None, vectors, 0, variances)
