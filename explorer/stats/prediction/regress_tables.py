"""The words and tables of a regression."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.stats.naming import split_unit, with_unit
from explorer.stats.prediction import pls, predictions, validation_tables
from explorer.stats.prediction.averaging import weights_table
from explorer.stats.prediction.joint import channels_sentence
from explorer.stats.prediction.machine import FOR_NUMBERS, curve_kernels
from explorer.stats.prediction.machine_words import machine_sentences, weights_sentence
from explorer.stats.prediction.reliance import reliance_table
from explorer.stats.prediction.task import AUTO, MACHINE, POINTS, SMOOTH, TITLES
from explorer.stats.resampling import FOLDS
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.rkhs.wording import gaps_sentence, places, sorted_places
from explorer.stats.words import count, listing, number, paragraph

if TYPE_CHECKING:
    from explorer.stats.prediction.regress import Regression

DESCRIPTIONS = {
    AUTO: "a weighted average of kernel ridge regressions (Wahba, 1990) and linear models",
    MACHINE: "a weighted average of kernel ridge regressions (Wahba, 1990)",
    SMOOTH: "the functional linear model with a smooth slope (Cardot, Ferraty and Sarda, 2003)",
    POINTS: "least squares on the curves' values at a few points (Berrendero, Bueno-Larraz and Cuevas, 2019)",
    "pls": "partial least squares (Wold, Sjöström and Eriksson, 2001)",
    "pcr": "least squares on functional principal components",
}
SETTING_TITLES = {SMOOTH: "smoothing parameter λ", POINTS: "number of points"} | dict.fromkeys(
    ("pls", "pcr"), "number of components"
)


def describe(fit: Regression) -> str:
    if not fit.is_linear:
        weights = fit.weights
        return (
            f"an average of {len(weights)} models, led by " * (len(weights) > 1)
            + f"the {next(iter(weights))}"
        )
    if fit.method == SMOOTH:
        return f"{fit.degrees_of_freedom:.1f} degrees of freedom"
    if fit.method == POINTS:
        return f"at {sorted_places(fit.curves, fit.points, fit.point_channels)}"
    return count(int(fit.setting or 0), "component")


def subject_phrase(fit: Regression) -> str:
    """The model as the subject of a sentence."""
    if fit.method == POINTS:
        return f"The model that reads the curves {describe(fit)}"
    names = {
        AUTO: "The automatic model",
        MACHINE: "The kernel machine",
        SMOOTH: "The smooth slope",
        "pcr": "Principal component regression",
    }
    return f"{names.get(fit.method, TITLES[fit.method])} ({describe(fit)})"


def by_hand_sentence(fit: Regression) -> str:
    return "If the points were picked by eye, that error flatters them." * bool(fit.recipe.by_hand)


def unmeasured_sentence(fit: Regression) -> str:
    if not (gaps := len(fit.unmeasured)):
        return ""
    takes = "it is" if gaps == 1 else "they are"
    name = split_unit(fit.response_name)[0]
    return f"There is no {name} for {count(gaps, 'curve')}, so {takes} predicted and not learned from."


def conclusion(fit: Regression) -> str:
    return paragraph(
        validation_tables.conclusion(fit.validate(), subject_phrase(fit)),
        by_hand_sentence(fit),
        unmeasured_sentence(fit),
    )


def key_figures(fit: Regression) -> dict[str, Any]:
    figures: dict[str, Any] = {"method": TITLES[fit.method], "training curves": fit.task.learner.cases.n}
    if fit.is_linear:
        figures |= {
            SETTING_TITLES[fit.method]: fit.setting,
            with_unit("intercept", fit.response_name): fit.intercept,
        }
    return figures | ({"degrees of freedom": fit.degrees_of_freedom} if fit.method == SMOOTH else {})


def tables(fit: Regression) -> list[ResultTable]:
    return [
        *[unmeasured_table(fit)] * bool(len(fit.unmeasured)),
        *([_coefficients_table(fit), _errors_table(fit)] if fit.is_linear else [weights_table(fit.weights)]),
        *[_covariates_table(fit)] * bool(fit.task.covariates),
        reliance_table(lambda: fit.reliance),
    ]


def unmeasured_table(fit: Regression, level: float = 0.95) -> ResultTable:
    return ResultTable(
        "Curves without a response", predictions.ABOUT, lambda: fit.predictions(level=level).columns()
    )


def _coefficients_table(fit: Regression) -> ResultTable:
    naming, covariates = fit.curves.naming, ", plus the covariates' part" * bool(fit.task.covariates)
    if fit.method == POINTS:
        about = f"The prediction is the intercept plus each coefficient times the curve's value at its point{covariates}."
        columns = {"channel": fit.point_channels} if fit.curves.further_channels else {}
        columns[f"coefficient in {fit.response_name}"] = fit.coef
        return ResultTable("Points", about, lambda: naming.per_point(fit.points, columns))

    def slope() -> Columns:
        band = (
            dict(zip(("lower 95% limit", "upper 95% limit"), fit.band(), strict=True))
            if fit.method == SMOOTH
            else {}
        )
        columns = {"slope β": fit.slope, **band, f"coefficient in {fit.response_name}": fit.value_coef}
        grid, channels = fit.curves.grid, fit.curves.channels
        named = {"channel": np.repeat(channels, len(grid))} if len(channels) > 1 else {}
        return naming.per_point(
            np.tile(grid, len(channels)), named | {title: own.ravel() for title, own in columns.items()}
        )

    about = (
        f"The prediction is the intercept plus the integral of the curve times the slope{covariates}. On this grid, "
        "the integral is the sum of each coefficient times the curve's value."
    )
    return ResultTable("Slope", about, slope)


def _errors_table(fit: Regression) -> ResultTable:
    def errors() -> Columns:
        curve, name = fit.error_curve(), fit.response_name
        return {
            SETTING_TITLES[fit.method]: curve.settings,
            with_unit("held-out RMSE", name): curve.held_out,
            with_unit(f"RMSE {choosing_words(fit)}", name): curve.choosing,
            with_unit("RMSE on the training curves", name): curve.training,
        }

    about = "A row for each setting, held fixed. The least of these errors flatters its setting."
    return ResultTable("Errors by setting", about, errors)


def _covariates_table(fit: Regression) -> ResultTable:
    about = "The change in the prediction for one unit of a number, or for a level of a factor, with the curve held fixed."
    coef = fit.covariate_coef
    return ResultTable(
        "Covariates",
        about,
        lambda: {"covariate": list(coef), f"coefficient in {fit.response_name}": list(coef.values())},
    )


def choosing_words(fit: Regression) -> str:
    """How a linear method's setting is chosen within the training curves."""
    if fit.method == POINTS:
        return f"in {FOLDS} inner folds"
    if fit.method == "pls" and fit.task.learner.cases.n_subjects > pls.MOST_LEFT_OUT_SINGLY:
        return f"in {pls.GROUPS} inner folds"
    return f"leaving one {'curve' if fit.curves.design.independent else 'subject'} out"


def method_description(fit: Regression) -> str:
    task, curves, n = fit.task, fit.curves, fit.task.learner.cases.n
    names = [covariate.name for covariate in task.covariates]
    return paragraph(
        f"The response, {fit.response_name}, was predicted from {n:,} training curves by {DESCRIPTIONS[fit.method]}.",
        f"{listing(names)} joined the model linearly, without a penalty." if names else "",
        channels_sentence(curves),
        unmeasured_sentence(fit),
        gaps_sentence(curves, "Low, middle and high responses", "the response", task.hides_schedule),
        *(_linear_sentences(fit) if fit.is_linear else _average_sentences(fit)),
        validation_tables.method_description(curves, fit.split, fit.seed),
    )


def _linear_sentences(fit: Regression) -> list[str]:
    if fit.recipe.by_hand:
        return [f"The points were given: {places(fit.curves, fit.points)}."]
    setting = number(fit.setting or 0) if fit.method == SMOOTH else int(fit.setting or 0)
    details = {
        SMOOTH: "The penalty was λ times (∫β)² + (∫β′)² + ∫β″², with t scaled to [0, 1] and the curves to a variance of 1. "
        "The slope's band is Bayesian (Wahba, 1990), and covers on average over t.",
        POINTS: "Each point in turn was put where it most lowered the residual sum of squares.",
    }
    return [
        details.get(fit.method, "Inner products were trapezoid integrals."),
        f"The {SETTING_TITLES[fit.method]}, {setting}, was "
        + (_choice_words(fit) if fit.recipe.setting is None else "set by hand."),
    ]


def _choice_words(fit: Regression) -> str:
    preference = (
        "That limit was multiplied by 1 plus the fit's degrees of freedom per subject, which favours smoother slopes, "
        "and the λ with the least product was taken. The band allows for the uncertainty in λ."
        if fit.method == SMOOTH
        else "The smallest number was taken whose limit came within half a standard error of the lowest, so that a "
        "larger model had to be clearly better."
    )
    return (
        f"chosen by cross-validation, {choosing_words(fit)}. Since an error can be small by luck, each candidate was "
        f"judged by an upper 90% confidence limit for its mean squared error. {preference}"
    )


def _average_sentences(fit: Regression) -> list[str]:
    return [
        machine_sentences(curve_kernels(fit.curves.m, FOR_NUMBERS), fit.task.learner.cases.n),
        f"The candidates also included {DESCRIPTIONS['pls']}, {DESCRIPTIONS[SMOOTH]}, "
        f"and {DESCRIPTIONS[POINTS]}." * (fit.method == AUTO),
        weights_sentence(fit.weights),
    ]
