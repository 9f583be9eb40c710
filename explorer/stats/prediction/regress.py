"""Predicts a number from a curve."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.channels import Stacking
from explorer.stats.checks import Array, InputError, finite_vector, number_between, one_of, whole_number
from explorer.stats.curves import Curves, require_curves
from explorer.stats.grids import interpolate, nearest_indices
from explorer.stats.memo import cached_property, remembered
from explorer.stats.prediction import regress_tables, validation_tables, variables
from explorer.stats.prediction.averaging import Average, Predictor
from explorer.stats.prediction.coarser import coarsened, coarser_grid
from explorer.stats.prediction.linear import MOST_COMPONENTS, LinearFit, LinearPath
from explorer.stats.prediction.machine import KernelFit
from explorer.stats.prediction.novelty import UNUSUAL_LEVEL, unusual_curves
from explorer.stats.prediction.points import MOST_POINTS, PointPath
from explorer.stats.prediction.predictions import Predictions
from explorer.stats.prediction.reliance import Reliance, measure_reliance
from explorer.stats.prediction.smooth_slope import SmoothPath
from explorer.stats.prediction.task import AUTO, MACHINE, PATHS, POINTS, SETTING_NAMES, TITLES, Recipe, Task
from explorer.stats.prediction.validation import RegressionValidation
from explorer.stats.replicates import TOO_NARROW, Replicates
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result

LAM_LIMITS = (1e-25, 1e10)


@dataclass(frozen=True, eq=False)
class ErrorCurve:
    """The RMSE at each setting: `choosing` is the one that an automatic choice goes by, within the training curves."""

    settings: Array
    choosing: Array
    held_out: Array
    training: Array
    automatic: float


@dataclass(frozen=True, eq=False)
class Regression(Result):
    """A model that predicts a number from a curve. Its held-out errors are computed when one of them is first read.

    Attributes
    ----------
    method : str
        As it was asked for.
    setting : float or None
        The λ, or the number of points or components, of a linear method.
    weights : dict
        The share of each model in the prediction, by its description.
    measured : ndarray
        The response of each curve, with NaN where it has none.
    cv_rmse : float
        The root mean squared error on held-out curves; `validate` gives more.
    slope : ndarray
        For a linear method, β(t) on the grid: the prediction is `intercept` + ∫β(t)x(t)dt, plus the covariates' part.
        With several channels, it and its band have a row for each.
    degrees_of_freedom : float
        Those of the smooth slope.
    points, point_channels, coef : ndarray
        For the method "points", where it reads the curves, in which channel, and the coefficient of each value.
    intercept : float
        For a linear method, the prediction for a curve of zeros, with numeric covariates at 0 and factors at their
        first level.
    covariate_coef : dict
        The coefficient of each covariate, in its own units.
    reliance : Reliance
        How much the model relies on each stretch of t.

    Methods
    -------
    predict
    predict_interval
    predictions
    unusual
    suited_to
    validate
    band
    """

    curves: Curves
    response_name: str
    task: Task
    recipe: Recipe
    model: Predictor
    split: str | None
    seed: int

    @property
    def method(self) -> str:
        return self.recipe.method

    @property
    def is_linear(self) -> bool:
        return self.method in PATHS

    @property
    def setting(self) -> float | None:
        return self.model.setting if isinstance(self.model, LinearFit) else None

    @property
    def weights(self) -> dict[str, float]:
        return self.model.shares if isinstance(self.model, Average) else {self.model.title: 1.0}

    @property
    def measured(self) -> Array:
        return self.task.measured

    @property
    def unmeasured(self) -> Array:
        """The rows of the curves that have no response."""
        return np.flatnonzero(np.isnan(self.measured))

    def suited_to(self, curves: Curves) -> Regression:
        """The model that predicts these curves: this one; or, if their grid is coarser, one trained on curves as coarse."""
        if (points := coarser_grid(self.curves, self._replicates(curves).means)) is None:
            return self

        def refit() -> Regression:
            coarse = coarsened(self.curves, points)
            names = tuple(covariate.name for covariate in self.task.covariates)
            task = Task.of(coarse, self.response_name, self.measured, names, self.split, self.seed)
            return replace(self, curves=coarse, task=task, model=task.learner.fit(self.recipe))

        return remembered(self, "coarser", refit, version=points)

    def _replicates(self, curves: Curves) -> Replicates:
        return Replicates.of(Stacking.of(self.curves), curves)

    def predict(self, curves: Curves) -> Array:
        """The response of new curves, which are prepared as the training curves were. Their `info` has any covariates.

        If the training curves were averaged, each replicate gets the prediction for its subject's mean.
        """
        replicates = self._replicates(curves)
        replicates.warn(TOO_NARROW)
        return self.predict_means(replicates.means)[replicates.rows]

    def predict_means(self, curves: Curves) -> Array:
        """For new curves that need no more averaging."""
        fit = self.suited_to(curves)
        values = Stacking.of(fit.curves).take(curves)
        return fit.model.predict(
            values, variables.covariate_matrix(curves, self.task.covariates, "The new curves")
        )[:, 0]

    def predict_interval(self, curves: Curves, level: float = 0.95) -> tuple[Array, Array]:
        """(low, high): it holds the measured response of this share of new subjects like the held-out ones."""
        predicted, margin = self.predict(curves), self.suited_to(curves).margin(level)
        return predicted - margin, predicted + margin

    def margin(self, level: float) -> float:
        return self.validate().accuracy.margin(number_between("level", level, 0, 1))

    def unusual(self, curves: Curves, *, level: float = UNUSUAL_LEVEL) -> Array:
        """True for each new curve that is unlike the training curves, by its α-Mahalanobis distance at this `level`."""
        training, replicates = self.suited_to(curves).training_curves, self._replicates(curves)
        return unusual_curves(training, replicates.means, level, within_classes=False)[replicates.rows]

    def predictions(self, curves: Curves | None = None, *, level: float = 0.95) -> Predictions:
        """Predictions, intervals and marks together: for new curves, or by default for those without a response."""
        if curves is None:
            if not len(self.unmeasured):
                raise InputError(f"Every curve has its {self.response_name}: give the new curves to predict.")
            curves = remembered(self.task, "unmeasured", lambda: self.curves.select(self.unmeasured))
        return Predictions.of(self, curves, level)

    @property
    def training_curves(self) -> Curves:
        task = self.task
        rows = task.known if task.is_test is None else task.known[~task.is_test]
        return (
            self.curves
            if len(rows) == self.curves.n
            else remembered(task, "training", lambda: self.curves.select(rows))
        )

    def validate(self) -> RegressionValidation:
        """Held-out predictions, with the RMSE, R² and bias and their intervals."""
        return self._validation

    @cached_property
    def _validation(self) -> RegressionValidation:
        return RegressionValidation.of(
            self.curves, self.response_name, self.task, self.recipe, self.split, self.seed
        )

    @property
    def cv_rmse(self) -> float:
        return self.validate().rmse

    @cached_property
    def reliance(self) -> Reliance:
        cases = self.task.learner.cases

        def predict(values: Array) -> Array:
            return self.model.predict(values, np.zeros((len(values), cases.covariates.shape[1])))

        return measure_reliance(predict, cases, self.curves, self.is_linear)

    @cached_property
    def path(self) -> LinearPath:
        if not self.is_linear:
            raise InputError(
                f"The method {self.method} averages several models, and so has no one slope or setting."
            )
        return self.task.learner.path(self.recipe)

    @cached_property
    def value_coef(self) -> Array:
        """For each point of the grid."""
        return self.in_own_units(self.path.coef(self.setting or 0)[:, 0])

    def in_own_units(self, coef: Array) -> Array:
        """From coefficients of the stacked values. Several channels get a row each."""
        if not self.curves.further_channels:
            return coef
        return coef.reshape(-1, self.curves.m) / Stacking.of(self.curves).spreads[:, None]

    @property
    def slope(self) -> Array:
        return self.value_coef / self.curves.weights

    @property
    def _smooth_path(self) -> SmoothPath:
        if not self.is_linear or not isinstance(self.path, SmoothPath):
            raise InputError("Only the method smooth has a band and degrees of freedom for its slope.")
        return self.path

    @property
    def degrees_of_freedom(self) -> float:
        return self._smooth_path.degrees_of_freedom(self.setting or 0)

    def band(self, level: float = 0.95) -> tuple[Array, Array]:
        """(low, high) for the smooth slope. It covers this share of the true slope, if λ is automatic or is right."""
        from scipy.special import ndtri

        path, lam = self._smooth_path, self.recipe.setting
        sd = self.in_own_units(path.automatic_sd if lam is None else path.coef_sd(lam)) / self.curves.weights
        reach = ndtri((1 + number_between("level", level, 0, 1)) / 2) * sd
        return self.slope - reach, self.slope + reach

    @property
    def _columns(self) -> Array:
        if not self.is_linear or not isinstance(self.path, PointPath):
            raise InputError("Only the method points reads the curves at a few points.")
        return self.path.columns[: int(self.setting or 0)]

    @property
    def points(self) -> Array:
        return self.curves.grid[self._columns % self.curves.m]

    @property
    def point_channels(self) -> Array:
        return np.array(self.curves.channels)[self._columns // self.curves.m]

    @property
    def coef(self) -> Array:
        return self.value_coef.ravel()[self._columns]

    @property
    def covariate_coef(self) -> dict[str, float]:
        terms = [(term, covariate.scale) for covariate in self.task.covariates for term in covariate.terms]
        return {
            term: float(coef / scale)
            for (term, scale), coef in zip(terms, self.model.covariate_coef[1:, 0], strict=True)
        }

    @property
    def intercept(self) -> float:
        zeros = [
            -covariate.centre / covariate.scale for covariate in self.task.covariates for _ in covariate.terms
        ]
        return float(self.path.fit(self.setting).covariate_coef[:, 0] @ [1, *zeros])

    def error_curve(self) -> ErrorCurve:
        """For points by hand, it is that of the greedy ones."""
        task, greedy = self.task, Recipe(self.method)
        path = task.learner.path(greedy) if self.recipe.by_hand else self.path

        def measure() -> ErrorCurve:
            cases, settings = task.learner.cases, path.settings
            held_out = task.held_out(
                lambda learner, *unseen: learner.path(greedy).predictions(settings, *unseen)
            )
            errors = (
                held_out - task.cases.targets[task.tested, 0],
                path.predictions(settings, cases.values, cases.covariates) - cases.targets[:, 0],
            )
            unseen, seen = (np.sqrt(np.square(own).mean(axis=1)) for own in errors)
            return ErrorCurve(settings, path.held_out_rmse, unseen, seen, path.best)

        return remembered(task, ("error curve", self.method), measure)

    @property
    def leading_kernel(self) -> KernelFit:
        """The kernel that does best by itself."""
        machine = self.task.learner.fit(Recipe(MACHINE))
        assert isinstance(machine, Average)
        return machine.members[0]

    def conclusion(self) -> str:
        return regress_tables.conclusion(self)

    def key_figures(self) -> dict[str, Any]:
        return regress_tables.key_figures(self) | self.validate().key_figures()

    def tables(self) -> list[ResultTable]:
        return [*validation_tables.tables(self.curves, self.validate), *regress_tables.tables(self)]

    def method_description(self) -> str:
        return regress_tables.method_description(self)


def regress(
    curves: Curves,
    response: str | ArrayLike,
    *,
    method: str = AUTO,
    covariates: Sequence[str] = (),
    split: str | None = None,
    lam: float | None = None,
    n_components: int | None = None,
    n_points: int | None = None,
    points: ArrayLike | None = None,
    seed: int = 0,
) -> Regression:
    """Learn to predict a number from a curve.

    A setting that is not given is chosen by cross-validation within the training curves. The held-out error is
    computed when it is first read, with every choice made again inside each fold.

    Parameters
    ----------
    curves : Curves
        From at least six subjects. Several channels are used together.
    response : str or array_like
        A name in `curves.info`, or a number for each curve. Curves with a gap here take no part in the fit, and
        `predictions()` predicts them.
    method : str
        "smooth" for a smooth slope β(t), "points" for a few points of the curve, "pls", "pcr" for principal
        components, or "kernel" for the kernel machine. "auto" averages the best models, and chooses among the
        curves, their derivatives and their standardised forms.
    covariates : sequence of str
        Names in `curves.info` of numbers or factors that join the model, linearly and without a penalty.
    split : str, optional
        A name in `curves.info` of a column that says Train or Test. The model is then fitted to the first and
        assessed on the second, in place of five folds.
    lam : float, optional
        The price of the smooth slope's roughness. It has no units.
    n_components, n_points : int, optional
        For "pls" or "pcr", and for "points". A sample that has room for fewer gets fewer.
    points : array_like, optional
        For "points": your own, each moved to the nearest point of the grid.
    seed : int
        Draws the folds, which keep each subject whole.

    Returns
    -------
    Regression

    Examples
    --------
    >>> petrol = ex.load_curves("gasoline")
    >>> fit = ex.regress(petrol, "octane", method="smooth")
    >>> round(fit.cv_rmse, 1)
    0.2
    >>> low, high = fit.predict_interval(petrol.select(slice(2)))
    >>> low.shape
    (2,)
    """
    require_curves(curves)
    given = {"lam": lam, "n_components": n_components, "n_points": n_points, "points": points}
    recipe = _recipe(
        curves,
        one_of("method", method, TITLES),
        {name: value for name, value in given.items() if value is not None},
    )
    name, measured = variables.read_response(curves, response)
    covariates = (covariates,) if isinstance(covariates, str) else tuple(dict.fromkeys(covariates))
    if isinstance(response, str) and response in covariates:
        raise InputError(f"{response!r} is the response, so it cannot be a covariate too.")
    if not (split is None or isinstance(split, str)):
        raise InputError("split must name a column of info that says Train or Test.")
    task = Task.of(curves, name, measured, covariates, split, whole_number("seed", seed, 0))
    return Regression(curves, name, task, recipe, task.learner.fit(recipe), split, seed)


def _recipe(curves: Curves, method: str, given: dict[str, Any]) -> Recipe:
    for name in given:
        owners = (
            [POINTS] if name == "points" else [own for own in SETTING_NAMES if SETTING_NAMES[own] == name]
        )
        if method not in owners:
            raise InputError(f"{name} belongs to the method {' or '.join(owners)}, and this one is {method}.")
    if len(given) > 1:
        raise InputError("Give n_points or points, not both.")
    match given:
        case {"lam": lam}:
            return Recipe(method, number_between("lam", lam, *LAM_LIMITS))
        case {"n_components": components}:
            return Recipe(method, whole_number("n_components", components, 1, MOST_COMPONENTS))
        case {"n_points": count}:
            return Recipe(method, whole_number("n_points", count, 1, MOST_POINTS))
        case {"points": points}:
            if curves.further_channels:
                raise InputError(
                    "Points by hand belong to one channel: choose a channel, or leave them to the method."
                )
            places = finite_vector("points", points)
            interpolate(curves.grid, curves.grid, places)  # refuses a point outside the range
            columns = tuple(dict.fromkeys(nearest_indices(curves.grid, places).tolist()))
            return Recipe(method, whole_number("the number of points", len(columns), 1, MOST_POINTS), columns)
    return Recipe(method)
