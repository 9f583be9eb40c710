"""Recovers f from noisy derivatives, integrals and integral equations, linear or not."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from explorer.stats.attributes import as_numbers, column_name, variable_of
from explorer.stats.checks import Array, InputError, finite_vector, number_between, whole_number
from explorer.stats.dates import even_points
from explorer.stats.memo import cached_property, remembered
from explorer.stats.progress import report
from explorer.stats.regularisation.fit import PenalisedFit, checked_lam, frozen, knot_counts, noise_of
from explorer.stats.regularisation.fit_tables import GRID_POINTS, Estimate
from explorer.stats.regularisation.functionals import Functionals, Operator, Radiance, functionals_of
from explorer.stats.regularisation.inverse_tables import (
    inverse_conclusion,
    inverse_method,
    inverse_tables,
    wave_figures,
)
from explorer.stats.regularisation.losses import SQUARED
from explorer.stats.regularisation.noise_choice import checked_noise
from explorer.stats.regularisation.noisy_regression import Level, NoisyRegression
from explorer.stats.regularisation.observations import observe
from explorer.stats.regularisation.rows import DenseRows, whitened
from explorer.stats.regularisation.singular import SingularSystem, decompose
from explorer.stats.regularisation.solver import NotConverged, Solution, solve
from explorer.stats.regularisation.spline_basis import SplineBasis
from explorer.stats.regularisation.tuning import Search
from explorer.stats.regularisation.whitening import INDEPENDENT, Noise, Whitening
from explorer.stats.result_tables import ResultTable

FIRST_KNOTS, MOST_KNOTS, USABLE_SHARE = 60, 400, 0.4
MOST_ROWS = 20_000


class Retrieval(NamedTuple):
    """The last linearised problem of Gauss–Newton, its solution, and each iterate."""

    search: Search
    solution: Solution
    steps: tuple[Array, ...]


@dataclass(frozen=True, eq=False)
class InverseFit(PenalisedFit):
    """A function f recovered from indirect observations Lᵢf.

    It has all that a `PenalisedFit` has. `fitted` and `sd` are of Lᵢf, and `predict` and `band` of f.

    Attributes
    ----------
    functionals : object
        The operator L on the spline's basis.
    """

    functionals: Functionals
    origin: float
    span: float
    steps: tuple[Array, ...] = ()  # each Gauss–Newton iterate

    @cached_property
    def fitted(self) -> Array:
        return self._observed(lambda operator: operator.observe(self.solution.coef))

    @cached_property
    def sd(self) -> Array:
        coef = self.solution.coef
        return self._observed(lambda seen: np.sqrt(self.solution.variance(DenseRows(seen.slopes(coef)))))

    @property
    def singular(self) -> SingularSystem:
        """For a nonlinear L, of its derivative at the fit."""
        values, coefficients = remembered(
            self.search, "singular", partial(decompose, self.functionals, self.search)
        )
        tuned = self.search.chosen()
        return SingularSystem(values, coefficients, float(np.sqrt(tuned.dispersion / self.n)))

    @property
    def lam_range(self) -> tuple[float, float]:
        """Far below the chosen λ, a temperature would have to turn negative."""
        low, high = super().lam_range
        return max(low, self.tuning.lam / 1e4) if self.steps else low, high

    def at(self, lam: float | None) -> Self:
        if lam is None or not isinstance(self.functionals, Radiance):
            return super().at(lam)
        y = self.data.y[self.data.used]
        search, solution, steps = _gauss_newton(
            self.functionals, y, checked_lam(lam), self.search.criterion, self._whitening
        )
        return replace(self, search=search, solution=solution, steps=steps, lam_given=True)

    def iterates(self, s: Any) -> Array:
        """f at each Gauss–Newton step, a row each."""
        return self._curves(self._points(s), np.reshape(self.steps, (-1, len(self.solution.coef))))

    def errors(self, s: Any, truth: Array) -> Array:
        """The mean squared error of f at the points `s`, for each of `tuning.lams`."""
        paths = self._curves(self._points(s), self.search.problem.expand(self.search.path.T).T)
        return ((paths - finite_vector("truth", truth, paths.shape[1])) ** 2).mean(axis=1)

    def grid_points(self) -> Array:
        return even_points(self.data.predictors[0], self.origin, self.origin + self.span, GRID_POINTS)

    def observed_estimate(self, rows: slice) -> Estimate:
        """Of Lᵢf at these rows."""
        fitted, sd = self.fitted[rows], self.sd[rows]
        reach = self._quantile(0.975) * sd
        return Estimate(fitted, sd, fitted - reach, fitted + reach)

    def conclusion(self) -> str:
        return inverse_conclusion(self)

    def key_figures(self) -> dict[str, Any]:
        return super().key_figures() | wave_figures(self)

    def tables(self, tuned: Self | None = None) -> list[ResultTable]:
        """With the singular values and scores of `tuned`, since those of a nonlinear L change with λ."""
        return inverse_tables(self, tuned or self)

    def method_description(self) -> str:
        return inverse_method(self)

    def _observed(self, compute: Callable[[Functionals], Array]) -> Array:
        def at_rows(t: Array) -> Array:
            return compute(remembered(self.data, "functionals", lambda: self.functionals.at(self._unit(t))))

        return frozen(self._where_known(self.data.x, at_rows))

    def _unit(self, points: Array) -> Array:
        return (points - self.origin) / self.span

    def _rows(self, points: Array) -> Array:
        return self.functionals.basis.kept_rows(self._unit(points)).times(self.functionals.spline_part)

    def _curves(self, points: Array, coef: Array) -> Array:
        return (coef + self.functionals.guess) @ self._rows(points).T

    def _points(self, x: Any) -> Array:
        return as_numbers(x, name="s").ravel()

    def _link(self, points: Array) -> Array:
        return self._curves(points, self.solution.coef)

    def _variance(self, points: Array) -> Array:
        return self.solution.variance(DenseRows(self._rows(points)))


def inverse_spline(
    t: Any,
    y: Any,
    *,
    operator: Operator = "blur",
    width: float | None = None,
    domain: tuple[Any, Any] | None = None,
    order: int | None = None,
    lam: float | None = None,
    criterion: str | None = None,
    guess: Callable[[Array], Array] | None = None,
    weights: Any = None,
    noise: str | Noise = "auto",
) -> InverseFit:
    """Recover a function from noisy values of its derivative, its integral, a blur of it or its radiance.

    It minimises (1/n) Σ (yᵢ − Lᵢf)² + λ∫(f⁽ᵒʳᵈᵉʳ⁾)², with the domain scaled to [0, 1].

    Parameters
    ----------
    t, y : array_like
        Where each observation was made, as numbers or dates, and its value.
    operator : str or callable
        "derivative", "integral", "blur", "radiance", or a function K(t, s) of a column and a row.
    width : float, optional
        That of the blur or of a channel, in the units of t; by default a twentieth of the domain.
    domain : tuple, optional
        The ends of the domain of f; by default the range of t.
    order : int, optional
        Which derivative is penalised: by default 2, or 3 when derivatives are observed.
    lam : float, optional
        Fixes λ.
    criterion : str, optional
        "GML" or "GCV". The default is "GML", since GCV sees only Lf and can let f blow up; derivatives, which are
        well-posed, get "GCV".
    guess : callable, optional
        A function of s, such as a usual profile. The penalty then falls on f minus the guess.
    weights, noise : optional
        As in `smoothing_spline`.

    Returns
    -------
    InverseFit

    Examples
    --------
    >>> t = np.linspace(0, 3, 60)
    >>> fit = ex.inverse_spline(t, np.cos(t), operator="derivative")
    >>> fit.predict([1, 2]).round(2)  # sin 1 and sin 2
    array([0.84, 0.91])
    """
    order = (3 if operator == "derivative" else 2) if order is None else whole_number("order", order, 1, 3)
    lam = checked_lam(lam)
    criterion = criterion or ("GCV" if operator == "derivative" else "GML")
    if criterion not in ("GML", "GCV"):
        raise InputError(f"criterion must be 'GML' or 'GCV', not {criterion!r}.")
    if guess is not None and not callable(guess):
        raise InputError("guess must be a function of s.")
    data = observe(as_numbers(t, name=column_name(t, "t")).ravel(), y, (variable_of(t, "t"),))
    data = data.with_weights(weights)
    at, response = data.x[data.used], data.y[data.used]
    if len(at) > MOST_ROWS:
        raise InputError(
            f"An inverse problem can have at most {MOST_ROWS:,} rows, and there are {len(at):,}."
        )
    low, high = at[[0, -1]] if domain is None else finite_vector("domain", as_numbers(domain), 2)
    if high <= low or len(np.unique(at)) < order + 2:
        raise InputError(
            f"This problem needs at least {order + 2} distinct values of t, and a domain of some length."
        )
    span = float(high - low)
    share = 0.05 if width is None else number_between("width", width, span / 1001, 10 * span) / span

    def observed(count: int) -> Functionals:
        basis = SplineBasis(np.linspace(0, 1, count), order)
        functionals = functionals_of(operator, basis, (at - low) / span, float(low), span, share)
        if guess is None:
            return functionals
        return functionals.about(lambda s: finite_vector("guess(s)", guess(low + span * s), len(s)))

    def level(count: int) -> Level[Functionals]:
        functionals = observed(count)
        offset = functionals.observe(functionals.start(response))
        return Level(functionals, DenseRows(functionals.design), functionals.problem, offset)

    counts = knot_counts(FIRST_KNOTS, MOST_KNOTS)
    regression = NoisyRegression(data.series, response, level, counts, USABLE_SHARE, criterion=criterion)
    steps: tuple[Array, ...] = ()
    if operator == "radiance":
        functionals = observed(count := FIRST_KNOTS)
        search, solution, steps = _retrieve(functionals, regression, lam, checked_noise(noise))
    else:
        functionals, search, solution, count = regression.fitted(noise, lam)
    return InverseFit(
        data,
        search,
        solution,
        USABLE_SHARE * count,
        None,
        functionals,
        float(low),
        span,
        steps,
        lam_given=lam is not None,
    )


def _retrieve(
    functionals: Functionals, regression: NoisyRegression[Functionals], lam: float | None, noise: str | Noise
) -> Retrieval:
    """A nonlinear problem's noise is judged in its linear form about the fit to independent noise."""
    if not isinstance(noise, Noise):
        first = _retrieve(functionals, regression, None, INDEPENDENT)
        coef = first.solution.coef
        jacobian = functionals.slopes(coef)
        linear = Level(
            functionals, DenseRows(jacobian), functionals.problem, functionals.observe(coef) - jacobian @ coef
        )
        linearised = replace(regression, level=lambda _: linear, counts=[FIRST_KNOTS])
        noise = noise_of(linearised.fitted(noise, None).solution)
        if lam is None and not noise.correlated:
            return first
    return _gauss_newton(
        functionals, regression.y, lam, regression.criterion_under(noise), regression.whitening(noise)
    )


def _gauss_newton(
    functionals: Functionals, y: Array, lam: float | None, criterion: str, whitening: Whitening | None
) -> Retrieval:
    """Solves the linearised problem again and again, choosing λ anew in the first steps unless it is given."""
    steps, chosen = [functionals.start(y)], lam or 1.0

    def objective(coef: Array) -> float:
        residuals = y - functionals.observe(coef)
        white = residuals if whitening is None else whitening.times(residuals)
        return float(np.mean(white**2) + chosen * functionals.basis.roughness(coef))

    for step in range(60):
        report(step / 60)
        coef = steps[-1]
        values, jacobian = functionals.observe(coef), functionals.slopes(coef)
        rows, linear = whitened(DenseRows(jacobian), y - values + jacobian @ coef, whitening)
        search = Search(functionals.problem(rows), linear, SQUARED, criterion=criterion)
        if lam is None and step < 10:
            chosen = search.tuning.lam
        solution = solve(search.problem, search.y, chosen)
        move, present = solution.coef - coef, objective(coef)
        if np.abs(move).max() < 1e-5 * np.abs(coef + functionals.guess).max():
            return Retrieval(search, solution, (*steps, solution.coef))
        trials = (coef + move / 2**halving for halving in range(20))
        positive = (trial for trial in trials if (trial + functionals.guess).min() > 0)
        better = next((trial for trial in positive if objective(trial) < present), None)
        if better is None:
            break
        steps.append(better)
    raise NotConverged(
        "Gauss–Newton does not settle on a positive temperature: raise λ, or check that y are radiances."
    )
