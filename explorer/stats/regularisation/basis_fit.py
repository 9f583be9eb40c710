"""A curve through noisy points as a sum of a few basis functions, by least squares."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from explorer.stats.attributes import as_numbers, column_name, variable_of
from explorer.stats.checks import Array, InputError, number_between, one_of, whole_number
from explorer.stats.dates import even_points
from explorer.stats.memo import cached_property
from explorer.stats.naming import Variable
from explorer.stats.regularisation import fit_words
from explorer.stats.regularisation.fit import frozen
from explorer.stats.regularisation.fit_tables import GRID_POINTS
from explorer.stats.regularisation.noise_choice import checked_noise
from explorer.stats.regularisation.observations import Observations, observe
from explorer.stats.regularisation.regression_bases import (
    BSPLINE,
    FOURIER,
    KINDS,
    BasisSearch,
    RegressionBasis,
)
from explorer.stats.regularisation.rows import blocks
from explorer.stats.regularisation.spline import smoothing_spline
from explorer.stats.regularisation.tuning import CAUTION
from explorer.stats.regularisation.whitening import Noise, Whitening
from explorer.stats.result_tables import Columns, ResultTable, side_by_side
from explorer.stats.results import Result
from explorer.stats.words import count, paragraph

SCORES_BY_SIZE = "Scores along the number of functions"
MOST_ROWS_JUDGED = 2000


@dataclass(frozen=True, eq=False)
class BasisFit(Result):
    """A least-squares fit in a B-spline or Fourier basis.

    Attributes
    ----------
    size : int
        The number of basis functions.
    basis : Basis
        Calling it on x gives a column for each function. For B-splines it has the `knots`.
    coefficients : ndarray
        What each function is multiplied by.
    fitted : ndarray
        The fit at each row given. It is NaN only where x is missing.
    score : float
        The GCV score of this fit.
    sizes, scores : ndarray
        The numbers of functions that were tried, and the score of each.
    best_size : int
        The one with the lowest score.
    limited : bool
        Whether that is the largest that was tried, so that more functions might do better.
    n, n_missing : int
        The rows used, and those left out.
    noise : object
        What the noise was taken to be, as for a smoothing spline.

    Methods
    -------
    predict
    at
    risks
    """

    data: Observations
    search: BasisSearch
    basis: RegressionBasis
    coefficients: Array
    score: float
    noise: Noise
    size_given: bool

    @property
    def size(self) -> int:
        return self.basis.size

    @property
    def sizes(self) -> Array:
        return np.array(list(self.search.tried))

    @property
    def scores(self) -> Array:
        return np.array([fit.score for fit in self.search.tried.values()])

    @property
    def best_size(self) -> int:
        return self.search.best_size

    @property
    def limited(self) -> bool:
        return self.sizes[0] < self.best_size == self.sizes[-1] < len(self.search.distinct)

    @property
    def n(self) -> int:
        return len(self.data.used)

    @property
    def n_missing(self) -> int:
        return len(self.data.y) - self.n

    @cached_property
    def fitted(self) -> Array:
        return frozen(self.predict(self.data.x))

    def predict(self, x: Any) -> Array:
        """The fit at new points. Beyond the data it repeats if it is periodic, and else goes on as a spline does."""
        return _evaluated(self.basis, self.coefficients, as_numbers(x, name="x").ravel())

    def at(self, size: int | None) -> Self:
        """The fit with another number of functions. None leaves it as it is."""
        if size is None:
            return self
        fit = self.search.fit(size)
        basis = self.search.basis(int(size))
        return replace(self, basis=basis, coefficients=fit.coefficients, score=fit.score, size_given=True)

    def risks(self, truth: Array) -> Array:
        """The mean squared error at each of the `sizes`, given the true mean of every row; on 2,000 rows at most."""
        if np.shape(truth) != self.data.y.shape:
            raise InputError(f"truth must have one value for each of the {len(self.data.y)} rows.")
        rows = self.data.used[:: -(-self.n // MOST_ROWS_JUDGED)]
        fits = [
            _evaluated(self.search.basis(size), fit.coefficients, self.data.x[rows])
            for size, fit in self.search.tried.items()
        ]
        return np.mean((np.array(fits) - np.asarray(truth)[rows]) ** 2, axis=1)

    def renamed(self, **names: Any) -> Self:
        """The same fit, with these fields of its Observations replaced."""
        data = replace(self.data, **names)
        return replace(self, data=data, basis=replace(self.basis, argument=data.predictors[0]))

    def grid_points(self) -> Array:
        basis = self.basis
        return even_points(basis.argument, basis.low, basis.high, max(GRID_POINTS, 5 * self.size))

    @property
    def quantity(self) -> Variable:
        return Variable(f"fitted {self.data.response.name}", self.data.response.is_date)

    def conclusion(self) -> str:
        how = "as given" if self.size_given else "a number chosen by GCV"
        return paragraph(
            f"The least-squares fit of {self.data.response.name} on {self.basis.argument.name} has "
            f"{count(self.size, self.basis.noun)}, {how}.",
            *self.remarks(),
        )

    def remarks(self) -> list[str]:
        remarks = {
            "No more were tried, and more might do better.": not self.size_given and self.limited,
            "The noise is taken to be correlated.": self.noise.correlated,
            f"Left out for a gap or a weight of 0: {count(self.n_missing, 'row')}.": self.n_missing,
        }
        return [remark for remark, holds in remarks.items() if holds]

    def key_figures(self) -> dict[str, Any]:
        left_out = {"rows left out": self.n_missing} if self.n_missing else {}
        return {"rows used": self.n, **left_out, "basis functions": self.size, "GCV score": self.score}

    def tables(self) -> list[ResultTable]:
        data = self.data

        def rows() -> Columns:
            used = {"used in the fit": np.isin(np.arange(len(data.y)), data.used)} if self.n_missing else {}
            return side_by_side(data.columns(slice(None)), self.quantity.column(self.fitted), used)

        def curve() -> Columns:
            points = self.grid_points()
            return side_by_side(data.predictor_columns(points), self.quantity.column(self.predict(points)))

        def coefficients() -> Columns:
            return {"basis function": np.arange(1, self.size + 1), "coefficient": self.coefficients}

        def scores() -> Columns:
            return {"number of basis functions": self.sizes, "GCV score": self.scores}

        return [
            ResultTable("The fit", "A row for each row of the data, in their order.", rows),
            ResultTable("The curve", "The fit at evenly spread points.", curve),
            ResultTable(
                "Coefficients",
                "The fit is the sum of the functions, each times its coefficient.",
                coefficients,
            ),
            *self.basis.tables(),
            ResultTable(
                SCORES_BY_SIZE, "A row for each number that was tried. A lower score is better.", scores
            ),
        ]

    def method_description(self) -> str:
        data, basis = self.data, self.basis
        weighted = f", with each row weighted by {data.weights_name}" * (data.weights is not None)
        choice = "The number of functions was set by the analyst."
        if not self.size_given:
            choice = (
                f"The number of functions was chosen from {self.sizes[0]} to {self.sizes[-1]} by "
                f"{fit_words.CRITERIA['GCV']}, with each counted as {CAUTION} degrees of freedom, which is FDA "
                "Explorer's own guard against fits that all but interpolate."
            )
        return paragraph(
            f"A sum of {count(self.size, basis.noun)} (Ramsay and Silverman, 2005) of {basis.argument.name} was fitted "
            f"to {data.response.name} by least squares, on {fit_words.rows_used(data)}{weighted}.",
            f"The knots lay at evenly spaced quantiles of the distinct values of {basis.argument.name}."
            * (basis.kind == BSPLINE),
            f"The period was {basis.span:.6g}{' days' * basis.argument.is_date}." * basis.periodic,
            choice,
            fit_words.noise_words(self.noise, data.design, least_squares=True),
        )


def _evaluated(basis: RegressionBasis, coefficients: Array, points: Array) -> Array:
    values, known = np.full(len(points), np.nan), np.flatnonzero(~np.isnan(points))
    for part in blocks(len(known), basis.size) if len(known) else ():
        values[known[part]] = basis.rows(points[known[part]]).times(coefficients)
    return values


def basis_fit(
    x: Any,
    y: Any,
    *,
    kind: str = "bspline",
    size: int | None = None,
    order: int = 2,
    period: float | None = None,
    weights: Any = None,
    subjects: Any = None,
    noise: str | Noise = "auto",
) -> BasisFit:
    """Fit a sum of B-splines, or of sines and cosines, to noisy points by least squares.

    There is no penalty: the number of functions alone says how smooth the curve is. Rows with a gap are left out and
    counted.

    Parameters
    ----------
    x : array_like
        Numbers or dates.
    y : array_like
        The response. The result keeps the names of pandas columns.
    kind : {"bspline", "fourier"}
        B-splines with knots at quantiles of x; or a constant and then sines and cosines, ever faster.
    size : int, optional
        How many functions, up to 200. By default it is chosen by generalised cross-validation.
    order : int
        As for `smoothing_spline`: 1 (linear), 2 (cubic) or 3 (quintic) B-splines.
    period : float, optional
        Makes B-splines periodic. A Fourier basis always is, by default over the range of x plus one step.
    weights : array_like, optional
        In proportion to each row's precision.
    subjects : array_like, optional
        Whose each row is.
    noise : str
        "independent", "correlated", "auto", or the `noise` of another fit. Correlation is estimated by
        `smoothing_spline`, and allowed for by generalised least squares.

    Returns
    -------
    BasisFit

    Examples
    --------
    >>> crash = ex.load_table("mcycle")
    >>> fit = ex.basis_fit(crash["times"], crash["accel"])
    >>> fit.size, fit.at(4).score > 2 * fit.score
    (8, True)
    """
    one_of("kind", kind, KINDS)
    order, noise = whole_number("order", order, 1, 3), checked_noise(noise)
    period = None if period is None else number_between("period", period, 0, 1e100)
    if (points := as_numbers(x, name=column_name(x, "x"))).ndim > 1 and points.shape[1] > 1:
        raise InputError("A basis takes x with one column: for more, use thin_plate.")
    data = observe(points.ravel(), y, (variable_of(x, "x"),)).with_weights(weights).with_subjects(subjects)
    span, distinct = _domain(data.x[data.used], period, kind)
    if len(distinct) < (needed := 2 * order if kind == BSPLINE else order + 1):
        within = " within a period" * (period is not None)
        raise InputError(
            f"This basis needs at least {needed} distinct values of x{within}, and there are {len(distinct)}."
        )
    if not isinstance(noise, Noise):
        options = {"weights": weights, "subjects": subjects, "period": period}
        noise = smoothing_spline(x, y, order=order, noise=noise, **options).noise
    whitening = Whitening(data.series, noise) if noise.correlated or weights is not None else None
    search = BasisSearch(data, whitening, kind, order, period is not None, span, distinct)
    chosen = search.best_size if size is None else size
    fit = search.fit(chosen)
    return BasisFit(
        data, search, search.basis(int(chosen)), fit.coefficients, fit.score, noise, size is not None
    )


def _domain(ordered: Array, period: float | None, kind: str) -> tuple[float, Array]:
    """The length that the basis takes as 1, and the distinct places of x on that scale."""
    offsets = np.unique(ordered - ordered[0])
    span = period or float(offsets[-1]) or 1.0
    if period is not None:
        # Rounding joins the points of different cycles that fall on one place.
        return span, np.unique((offsets / span % 1).round(9) % 1)
    if kind == FOURIER:
        span *= len(offsets) / max(len(offsets) - 1, 1)
    return span, offsets / span
