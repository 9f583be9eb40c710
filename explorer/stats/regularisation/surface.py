"""Thin-plate splines and splines on the sphere."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from explorer.stats.attributes import as_numbers, column_name, variable_of
from explorer.stats.checks import Array, InputError, whole_number
from explorer.stats.naming import Variable
from explorer.stats.regularisation.domains import (
    Domain,
    SiteBasis,
    Sphere,
    distinct_sites,
    plate_over,
    right_of,
    site_basis,
    spread_sites,
)
from explorer.stats.regularisation.fit import checked_lam, grow, knot_counts
from explorer.stats.regularisation.losses import SQUARED, Adjusted
from explorer.stats.regularisation.observations import Observations, make_loss, observe, relative
from explorer.stats.regularisation.rows import DenseRows, whitened
from explorer.stats.regularisation.solver import Solution
from explorer.stats.regularisation.surface_fit import SphereFit, SurfaceFit, paired, site_columns
from explorer.stats.regularisation.tuning import Search, is_guarded
from explorer.stats.regularisation.whitening import INDEPENDENT, Series, Whitening
from explorer.stats.threads import one_thread

EXACT_UP_TO = 800  # rows
MOST_EXACT = 3000
MOST_KNOTS, MOST_NEWTON_KNOTS = 1600, 400
MOST_CELLS = 60_000_000  # of the design, at 8 bytes each
MOST_ROWS = 200_000
USABLE_SHARE = 0.25


def thin_plate(
    x: Any,
    y: Any,
    *,
    order: int = 2,
    lam: float | None = None,
    loss: str = "squared",
    quantile: float = 0.5,
    standardise: bool = False,
    jumps: Any = (),
    weights: Any = None,
    subjects: Any = None,
    tuning: str = "guarded",
    knots: int | None = None,
) -> SurfaceFit:
    """Fit a smooth surface to readings at scattered sites in the plane or in space.

    Parameters
    ----------
    x : array_like or DataFrame
        The sites: 2 or 3 columns in one unit.
    y : array_like
        The readings.
    order : int
        2 or 3.
    standardise : bool
        Scales each column by its own range, for columns whose units differ.
    jumps : sequence
        Straight lines in the plane, each as two points, across which f may step.
    subjects : array_like, optional
        Whose each row is, such as its station. A subject's readings are averaged, and the fit has a row for each.
    lam, loss, quantile, weights, tuning, knots : optional
        As in `smoothing_spline`.

    Returns
    -------
    SurfaceFit

    Examples
    --------
    >>> lakes = ex.load_table("lake_acidity")
    >>> fit = ex.thin_plate(lakes[["x", "y"]], lakes["ph"])
    >>> fit.predict([[0, 0]]).round(1)
    array([6.5])
    """
    points = site_columns(x)
    if points.ndim != 2 or points.shape[1] not in (2, 3):
        raise InputError(f"A thin plate needs x with 2 or 3 columns, not shape {points.shape}: try ss_anova.")
    if hasattr(x, "columns"):
        predictors = tuple(variable_of(x[name], str(name)) for name in x.columns)
    else:
        predictors = tuple(map(Variable, ("x₁", "x₂", "x₃")[: points.shape[1]]))
    data = observe(points, y, predictors, loss).with_weights(weights).with_subjects(subjects)
    data = _subject_means(data, loss)
    points = data.x
    domain = plate_over(points[data.used], whole_number("order", order, 2, 3), standardise)
    domain = replace(domain, jumps=_lines(jumps, points[data.used]))
    return SurfaceFit(*_fit(data, domain, lam, loss, quantile, tuning, knots), lam_given=lam is not None)


def sphere_spline(
    lat: Any,
    lon: Any,
    y: Any,
    *,
    order: int = 2,
    lam: float | None = None,
    loss: str = "squared",
    quantile: float = 0.5,
    weights: Any = None,
    subjects: Any = None,
    tuning: str = "guarded",
    knots: int | None = None,
) -> SphereFit:
    """Fit a smooth field to readings on the globe, at latitudes and longitudes in degrees.

    Parameters
    ----------
    lat, lon : array_like
        The sites, in degrees.
    y : array_like
        The readings.
    order : int
        The penalty is ∫(Δf)² for 2, ∫|∇Δf|² for 3 and ∫(Δ²f)² for 4, over the unit sphere.
    subjects : array_like, optional
        As in `thin_plate`.
    lam, loss, quantile, weights, tuning, knots : optional
        As in `smoothing_spline`.

    Returns
    -------
    SphereFit

    Examples
    --------
    >>> sites = ex.simulate_surface(sphere=True, noise=0.01).table
    >>> fit = ex.sphere_spline(sites["lat"], sites["lon"], sites["y"])
    >>> fit.predict([0], [0]).round(1)
    array([1.])
    """
    predictors = Variable(column_name(lon, "longitude")), Variable(column_name(lat, "latitude"))
    data = observe(paired(lat, lon)[:, ::-1], y, predictors, loss)
    data = _subject_means(data.with_weights(weights).with_subjects(subjects), loss)
    domain = Sphere(whole_number("order", order, 2, 4))
    return SphereFit(*_fit(data, domain, lam, loss, quantile, tuning, knots), lam_given=lam is not None)


def _subject_means(data: Observations, loss: str) -> Observations:
    """Readings of one subject share an error, which GCV would take for a feature of the surface."""
    design, weights = data.design, data.weights
    if design.independent:
        return data
    x, y = data.x[data.used], data.y[data.used]
    sites = x[design.first_rows]
    if (x != sites[design.subject]).any():
        raise InputError(
            "Some subjects were measured at several sites, so their readings cannot be averaged: "
            "use ss_anova (the anova page) with a place, which holds out whole subjects."
        )
    if loss != "squared":
        raise InputError(
            "A subject's readings can be averaged only under squared loss: use ss_anova with a place."
        )
    given = np.ones(len(y)) if weights is None else weights[data.used]
    means = observe(sites, design.average(given * y) / design.average(given), data.predictors, loss)
    keys = {name: entries[data.used][design.first_rows] for name, entries in data.keys.items()}
    return replace(
        means,
        response=data.response,
        keys=keys | {"readings averaged": np.bincount(design.subject)},
        averaged=True,
        weights=None if weights is None else design.average(given),
        weights_name=f"mean of {data.weights_name}",
    )


def _lines(jumps: Any, points: Array) -> tuple[Array, ...]:
    if not (lines := as_numbers(jumps, name="jumps")).size:
        return ()
    if lines.shape[1:] != (2, 2) or points.shape[1] != 2 or len(lines) > 20:
        raise InputError("jumps must list up to 20 lines in the plane, each as two points (east, north).")
    if not all(0 < right_of(line, points).sum() < len(points) for line in lines):
        raise InputError("A jump needs two different points, and sites on both sides of its line: move it.")
    return tuple(lines)


@one_thread()
def _fit(
    data: Observations,
    domain: Domain,
    lam: float | None,
    loss: str,
    quantile: float,
    tuning: str,
    knots: int | None,
) -> tuple[Observations, Search, Solution, float, None, SiteBasis]:
    from scipy.spatial import KDTree

    sites, y, weights = domain.sites(data.x[data.used]), data.y[data.used], data.weights
    if (n := len(y)) > MOST_ROWS:
        raise InputError(f"A surface can be fitted to at most {MOST_ROWS:,} rows, and there are {n:,}.")
    distinct, guarded = distinct_sites(sites), is_guarded(tuning)
    if len(distinct) <= (free := domain.null(sites[:1]).size):
        raise InputError(
            f"This surface needs at least {free + 1} distinct sites, and there are {len(distinct)}."
        )

    @cache
    def neighbours() -> Array:
        nearest = KDTree(sites).query(sites, k=2)[1]
        return np.where(nearest[:, 1] == np.arange(n), nearest[:, 0], nearest[:, 1])

    def misses(solution: Solution, _: int) -> bool:
        products = solution.terms.slope * solution.terms.slope[neighbours()]
        return bool(products.sum() > 5 * np.linalg.norm(products))

    def build(count: int) -> tuple[SiteBasis, Search]:
        basis = site_basis(domain, sites if count == n else spread_sites(distinct, count))
        if weights is None or cost is not SQUARED:
            return basis, Search(basis.problem(sites), y, cost, guarded)
        rows, weighted = whitened(
            DenseRows(basis.rows(sites)), y, Whitening(Series(np.zeros(n), None, weights))
        )
        return basis, Search(basis.problem_of(rows), weighted, cost, guarded)

    cost = make_loss(loss, y, neighbours() if loss in ("huber", "quantile") else None, quantile)
    if weights is not None:
        weights = weights[data.used] if cost.likelihood else relative(weights[data.used])
        cost = cost if cost is SQUARED else Adjusted(cost, weights, INDEPENDENT)
    if loss == "squared":
        first = n if n <= EXACT_UP_TO else 400
        most = n if n <= MOST_EXACT else min(MOST_KNOTS, MOST_CELLS // n)
    else:
        first, most = 100, MOST_NEWTON_KNOTS
    first = max(first, 0 if knots is None else whole_number("knots", knots, 2))
    counts = knot_counts(first, min(most, len(distinct)))
    basis, search, solution, count = grow(counts, build, checked_lam(lam), USABLE_SHARE, misses)
    return data, search, solution, np.inf if count == len(distinct) else USABLE_SHARE * count, None, basis
