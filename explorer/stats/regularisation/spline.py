"""Smoothing splines of one variable: any loss, periodic or not, with jumps and constraints on the shape."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.stats.attributes import as_numbers, column_name, variable_of
from explorer.stats.checks import Array, InputError, number_between, whole_number
from explorer.stats.dates import even_points, value_text
from explorer.stats.memo import cached_property
from explorer.stats.regularisation import fit_words
from explorer.stats.regularisation.fit import PenalisedFit, checked_lam, knot_counts
from explorer.stats.regularisation.fit_tables import GRID_POINTS, grid_table, jump_figures, rows_table
from explorer.stats.regularisation.fit_words import smoothness
from explorer.stats.regularisation.noisy_regression import Level, NoisyRegression
from explorer.stats.regularisation.observations import make_loss, observe
from explorer.stats.regularisation.rows import DenseRows
from explorer.stats.regularisation.solver import solve
from explorer.stats.regularisation.spline_basis import (
    EXACT_UP_TO,
    MOST_KNOTS,
    USABLE_SHARE,
    SplineBasis,
    distinct_values,
    first_knot_count,
    place_knots,
)
from explorer.stats.regularisation.surface import thin_plate
from explorer.stats.regularisation.surface_fit import SurfaceFit
from explorer.stats.regularisation.tuning import is_guarded, scores_table
from explorer.stats.regularisation.whitening import Noise
from explorer.stats.result_tables import ResultTable
from explorer.stats.words import listing, paragraph

# Newton's method factorises again at every step, so it gets a smaller basis.
NEWTON_EXACT_UP_TO, MOST_NEWTON_KNOTS = 50, 400


@dataclass(frozen=True, eq=False)
class SplineFit(PenalisedFit):
    """A smoothing spline of one variable. λ refers to x scaled to [0, 1].

    It has all that a `PenalisedFit` has.

    Attributes
    ----------
    jump_sizes, jump_sds : ndarray
        The step at each jump, and its posterior standard deviation.

    Methods
    -------
    derivative
    draws
    """

    basis: SplineBasis
    origin: float  # the basis takes (x − origin)/span
    span: float
    jumps: Array
    positive: bool
    monotone: str | None

    @property
    def jump_sizes(self) -> Array:
        """The step in f at each jump."""
        return self.solution.coef[self.basis.splines :].copy()

    @cached_property
    def jump_sds(self) -> Array:
        return np.sqrt(self.solution.variance(DenseRows(np.eye(self.basis.size)[self.basis.splines :])))

    def derivative(self, x: Any, *, order: int = 1) -> Array:
        """Of f, which for Bernoulli and Poisson data is the log odds or the log mean."""
        order = whole_number("order", order, 1, self.basis.order)
        return self._where_known(self._points(x), lambda points: self._link(points, order)) / self.span**order

    def draws(self, x: Any, *, count: int = 20, seed: int = 0, prior: bool = False) -> Array:
        """Curves from the posterior, a row each, or from the prior about the unpenalised fit. They ignore constraints."""
        solution, problem = self.solution, self.solution.problem
        shape = whole_number("count", count, 1, 100_000), len(problem.information)
        noise = np.random.default_rng(whole_number("seed", seed, 0)).normal(size=shape).T
        if prior:
            spread = np.sqrt(solution.prior_scale / problem.roughness[problem.free :, None])
            noise[problem.free :] *= spread
            noise[: problem.free] = solution.coordinates[: problem.free, None]
        coef = problem.expand(noise) if prior else solution.draws(noise)
        return self.loss.mean(self.basis.kept_rows(self._unit(self._points(x))).times(coef).T)

    def grid_points(self) -> Array:
        x = self.data.x[self.data.used]
        return even_points(self.data.predictors[0], x.min(), x.max(), max(GRID_POINTS, 5 * round(self.df)))

    def conclusion(self) -> str:
        data = self.data
        return smoothness(self, f"The spline of {data.modelled} on {data.predictors[0].name}")

    def key_figures(self) -> dict[str, Any]:
        places = [f"just after {place}" for place in self._jump_texts()]
        jumps = jump_figures(self, places, self.jump_sizes, self.jump_sds) if places else {}
        return super().key_figures() | jumps

    def tables(self) -> list[ResultTable]:
        return [
            rows_table(self, "The fit"),
            grid_table(self, "The curve", "at evenly spread points"),
            scores_table(lambda: self.tuning),
        ]

    def method_description(self) -> str:
        (x,), order = self.data.predictors, self.basis.order
        shape = ["positive"] * self.positive + [self.monotone or ""] * bool(self.monotone)
        return paragraph(
            f"A {fit_words.DEGREES[order]} smoothing spline (Wahba, 1990) of {self.data.response.name} on {x.name} "
            f"was fitted to {fit_words.rows_used(self.data)}, with a penalty on its squared {fit_words.ORDINALS[order]} "
            f"derivative over {'one period' if self.basis.periodic else 'the range'} scaled to length 1.",
            f"Its period was {self.span:.6g}{' days' * x.is_date}." * self.basis.periodic,
            f"It could step freely just after {listing(self._jump_texts())}." if len(self.jumps) else "",
            fit_words.loss_sentence(self),
            fit_words.lam_sentence(self),
            f"With that λ, the curve was constrained to be {listing(shape)}." if shape else "",
            fit_words.noise_sentence(self),
            fit_words.band_sentence(self),
        )

    def _jump_texts(self) -> list[str]:
        (x,) = self.data.predictors
        return [f"{x.name} = {value_text(x, place)}" for place in self.jumps.tolist()]

    def _unit(self, points: Array) -> Array:
        return (points - self.origin) / self.span

    def _points(self, x: Any) -> Array:
        return as_numbers(x, name="x").ravel()

    def _link(self, points: Array, derivative: int = 0) -> Array:
        return self.basis.kept_rows(self._unit(points), derivative).times(self.solution.coef)

    def _variance(self, points: Array) -> Array:
        variance = self.solution.variance(self.basis.kept_rows(unit := self._unit(points)))
        if self.basis.periodic:
            return variance
        # Past the ends, the prior's integrated Wiener process adds what no spline holds.
        beyond, order = np.abs(unit - unit.clip(0, 1)), self.basis.order
        wander = beyond**self.basis.degree / (self.basis.degree * (4 if order == 3 else 1))
        return variance + wander * self.solution.prior_scale

    def _mean(self, link: Array) -> Array:
        return np.maximum(link, 0) if self.positive else self.loss.mean(link)


def smoothing_spline(
    x: Any,
    y: Any,
    *,
    order: int = 2,
    lam: float | None = None,
    loss: str = "squared",
    quantile: float = 0.5,
    period: float | None = None,
    jumps: Any = (),
    positive: bool = False,
    monotone: str | None = None,
    tuning: str = "guarded",
    knots: int | None = None,
    weights: Any = None,
    subjects: Any = None,
    noise: str | Noise = "auto",
    event: object = None,
) -> SplineFit | SurfaceFit:
    """Fit a smooth curve to noisy points, with λ chosen by cross-validation.

    It minimises (1/n) Σ C(yᵢ, f(xᵢ)) + λ∫(f⁽ᵒʳᵈᵉʳ⁾)², with x scaled to [0, 1]. Rows with a gap are left out and counted.

    Parameters
    ----------
    x : array_like
        Numbers or dates. Two or three columns give a `thin_plate`.
    y : array_like
        The response. The result keeps the names of pandas columns.
    order : int
        1 (linear), 2 (cubic) or 3 (quintic).
    lam : float, optional
        Fixes λ.
    loss : str
        "squared", "bernoulli", "poisson", "huber" or "quantile".
    quantile : float
        The level of the quantile loss.
    period : float, optional
        Makes f periodic. For dates it is in days.
    jumps : sequence
        The numbers or dates just after which f may step.
    positive : bool
        Keeps f from falling below 0.
    monotone : str, optional
        "increasing" or "decreasing".
    tuning : str
        "plain" drops the guard against interpolating.
    knots : int, optional
        The least size of a reduced basis.
    weights : array_like, optional
        They multiply the rows' costs, so under squared loss they are in proportion to 1/variance.
    subjects : array_like, optional
        Whose each row is.
    noise : str
        "independent", "correlated" (along x, within each subject), "auto" to decide from the data, or the `noise`
        of another fit.
    event : object, optional
        Under Bernoulli loss, the value whose chance is fitted; by default the one that sorts last.

    Returns
    -------
    SplineFit or SurfaceFit

    Examples
    --------
    >>> crash = ex.load_table("mcycle")
    >>> fit = ex.smoothing_spline(crash["times"], crash["accel"])
    >>> fit.predict([10, 20, 30]).round()
    array([   1., -111.,   27.])
    """
    points, places = as_numbers(x, name=column_name(x, "x")), np.sort(as_numbers(jumps, name="jumps").ravel())
    if points.ndim == 2 and points.shape[1] > 1:
        if (
            period is not None
            or positive
            or monotone
            or event is not None
            or noise not in ("auto", "independent")
        ):
            raise InputError("A period, constraints, an event and correlated noise need x with one column.")
        options = {"loss": loss, "quantile": quantile, "jumps": jumps, "tuning": tuning, "knots": knots}
        return thin_plate(x, y, order=order, lam=lam, weights=weights, subjects=subjects, **options)
    order, lam, guarded = whole_number("order", order, 1, 3), checked_lam(lam), is_guarded(tuning)
    data = observe(points.ravel(), y, (variable_of(x, "x"),), loss, event=event)
    data = data.with_weights(weights).with_subjects(subjects)
    ordered, used = data.x[data.used], data.used
    origin = float(ordered[0])
    span = float(ordered[-1] - origin) if period is None else number_between("period", period, 0, 1e100)
    unit, steps = (ordered - origin) / (span or 1), (places - origin) / (span or 1)
    if period is not None:
        unit %= 1
        turn = unit.argsort()
        unit, used = unit[turn], used[turn]
        data = replace(data, used=used)
    distinct, response = distinct_values(unit), data.y[used]
    _check_design(distinct, order, steps, period is not None)
    cost = make_loss(loss, response, quantile=quantile)
    _check_shape(positive, monotone, cost.likelihood, period is not None)

    def level(count: int) -> Level[SplineBasis]:
        basis = SplineBasis(
            place_knots(distinct, min(count, len(distinct))), order, period is not None, tuple(steps)
        )
        return Level(basis, basis.rows(unit), basis.problem)

    default = first_knot_count(len(distinct), order, EXACT_UP_TO if loss == "squared" else NEWTON_EXACT_UP_TO)
    first = max(default, 0 if knots is None else whole_number("knots", knots, 2))
    most = MOST_KNOTS if loss == "squared" and not (positive or monotone) else MOST_NEWTON_KNOTS
    counts = knot_counts(first, min(len(distinct), most))
    series, given = data.series, None if data.weights is None else data.weights[used]
    regression = NoisyRegression(
        series, response, level, counts, USABLE_SHARE[order], guarded, loss=cost, weights=given
    )
    basis, search, solution, count = regression.fitted(noise, lam)
    if (constraints := _constraints(basis, positive, monotone)) is not None:
        solution = solve(
            search.problem, search.y, solution.lam, search.loss, start=solution, constraints=constraints
        )
    most_df = np.inf if count == len(distinct) else USABLE_SHARE[order] * count
    return SplineFit(
        data,
        search,
        solution,
        most_df,
        constraints,
        basis,
        origin,
        span,
        places,
        bool(positive),
        monotone,
        lam_given=lam is not None,
    )


def _check_design(distinct: Array, order: int, steps: Array, periodic: bool) -> None:
    if len(distinct) <= order + len(steps):
        raise InputError(
            f"This spline needs at least {order + len(steps) + 1} distinct values of x, and there are {len(distinct)}."
        )
    if len(steps) and periodic:
        raise InputError("A periodic spline cannot have a jump: choose one or the other.")
    if len(steps) > 20:
        raise InputError(f"A spline can have at most 20 jumps, not {len(steps)}.")
    if len(steps) and not np.diff([0, *distinct.searchsorted(steps, side="right"), len(distinct)]).all():
        raise InputError("A jump needs data on both sides of it: move it inside the range of x.")


def _check_shape(positive: bool, monotone: str | None, has_link: bool, periodic: bool) -> None:
    if monotone not in (None, "increasing", "decreasing"):
        raise InputError(f"monotone must be 'increasing', 'decreasing' or None, not {monotone!r}.")
    if monotone and periodic:
        raise InputError("A periodic function cannot be monotone: choose one or the other.")
    if positive and has_link:
        raise InputError("A probability or a mean count is positive already: drop that constraint.")


def _constraints(basis: SplineBasis, positive: bool, monotone: str | None) -> Array | None:
    """A spline is positive, or monotone, everywhere if its B-spline coefficients are."""
    splines, steps = np.vsplit(np.eye(basis.size), [basis.splines])
    rows = []
    if monotone:
        rows.append(np.vstack([np.diff(splines, axis=0), steps]) * (1 if monotone == "increasing" else -1))
    if positive:
        starts = basis.padded_knots[: basis.splines]
        ends = basis.padded_knots[basis.degree + 1 :][: basis.splines]
        edges = [-np.inf, *basis.jumps, np.inf]
        for piece in range(len(edges) - 1):
            rows.append(
                splines[(ends >= edges[piece]) & (starts <= edges[piece + 1])] + steps[:piece].sum(axis=0)
            )
    return np.vstack(rows) if rows else None
