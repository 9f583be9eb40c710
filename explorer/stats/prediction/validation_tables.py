"""The words and tables of a regression's held-out errors."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.stats.curves import Curves
from explorer.stats.design import means_by
from explorer.stats.naming import split_unit, with_unit
from explorer.stats.resampling import FOLDS
from explorer.stats.result_tables import Columns, ResultTable, side_by_side
from explorer.stats.words import in_unit, number, paragraph

if TYPE_CHECKING:
    from explorer.stats.prediction.validation import RegressionValidation


def amount(value: float, response_name: str) -> str:
    """As in "0.52%" or "3.1 mg"."""
    return in_unit(number(value), split_unit(response_name)[1])


def share_text(value: float) -> str:
    """R², with the digits that tell it from 1."""
    if not np.isfinite(value):
        return "undefined"
    decimals = int(np.clip(np.ceil(1 - np.log10(max(1 - value, 1e-9))), 2, 5))
    return f"{value:z.{decimals}f}".replace("-", "−")


def held_out_words(held_out: RegressionValidation) -> str:
    return "held-out curves" if held_out.split is None else f"the {len(held_out.rows):,} test curves"


def baseline_sentence(held_out: RegressionValidation) -> str:
    rival = "the covariates alone" if held_out.task.covariates else "the mean alone"
    error = amount(held_out.baseline_rmse, held_out.response_name)
    if held_out.beats_baseline:
        return f"Predicting by {rival} gives {error}."
    return f"That is not clearly better than predicting by {rival}, which gives {error}."


def conclusion(held_out: RegressionValidation, model: str) -> str:
    name, (low, high) = held_out.response_name, held_out.rmse_interval
    return paragraph(
        f"{model} predicts {split_unit(name)[0]} for {held_out_words(held_out)} with an RMSE of "
        f"{amount(held_out.rmse, name)} (95% interval: {number(low)} to {number(high)}) and an R² of "
        f"{share_text(held_out.r_squared)}.",
        baseline_sentence(held_out),
    )


def key_figures(held_out: RegressionValidation) -> dict[str, Any]:
    name = held_out.response_name
    figures: dict[str, Any] = {}
    for title, value, (low, high) in (
        ("RMSE", held_out.rmse, held_out.rmse_interval),
        ("R²", held_out.r_squared, held_out.r_squared_interval),
        ("bias", held_out.bias, held_out.bias_interval),
    ):
        own = {
            f"held-out {title}": value,
            f"{title}, lower 95% limit": low,
            f"{title}, upper 95% limit": high,
        }
        figures |= {
            header if title == "R²" else with_unit(header, name): entry for header, entry in own.items()
        }
    return figures | {with_unit("RMSE without the curves", name): held_out.baseline_rmse}


def tables(curves: Curves, validate: Callable[[], RegressionValidation]) -> list[ResultTable]:
    def compared(held_out: RegressionValidation, measured: Any, predicted: Any, kind: str = "") -> Columns:
        name = held_out.response_name
        return {
            f"{kind}measured {name}": measured,
            f"{kind}predicted {name}": predicted,
            with_unit("predicted minus measured", name): predicted - measured,
        }

    def by_curve() -> Columns:
        held_out = validate()
        return curves.naming.per_curve(
            compared(held_out, held_out.measured, held_out.predicted), held_out.rows
        )

    def by_subject() -> Columns:
        held_out = validate()
        _, first, subject = np.unique(
            curves.design.subject[held_out.rows], return_index=True, return_inverse=True
        )
        measured, predicted = (means_by(subject, own) for own in (held_out.measured, held_out.predicted))
        return side_by_side(
            curves.naming.per_subject(held_out.rows[first], with_classes=False),
            {"curves": np.bincount(subject), **compared(held_out, measured, predicted, kind="mean ")},
        )

    about = (
        "A row for each held-out curve, predicted by a model that was chosen and fitted without its subject."
    )
    subjects = ResultTable("Held-out predictions by subject", "A row for each held-out subject.", by_subject)
    return [
        ResultTable("Held-out predictions", about, by_curve),
        *[subjects] * (not curves.design.independent),
    ]


def method_description(curves: Curves, split: str | None, seed: int) -> str:
    independent = curves.design.independent
    if split is None:
        whole = "" if independent else ", keeping each subject's curves in one fold"
        design = f"by {FOLDS}-fold cross-validation (random seed {seed}){whole}, with every choice made afresh in each fold"
    else:
        design = f"on the test set given by the column {split}, which had no part in the fit or in any choice"
    return paragraph(
        f"The errors were estimated {design}.",
        f"Their 95% intervals are Student's over the {'curves' if independent else 'subjects'}, on a logarithmic scale "
        "for the RMSE and for 1 − R²"
        + ", with the variance raised by half for the training curves that the folds share" * (split is None)
        + ".",
    )
