"""The tables and the words of a classifier, and of a comparison of classifiers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from explorer.stats.prediction.joint import channels_sentence
from explorer.stats.prediction.machine import FOR_CLASSES, curve_kernels
from explorer.stats.prediction.machine_words import machine_sentences, weights_sentence
from explorer.stats.result_tables import Columns, ResultTable, side_by_side
from explorer.stats.rkhs.error_rates import error_phrase, guessing_error, interval_sentence
from explorer.stats.rkhs.methods import AUTO, MACHINE, TITLES, TWO_POINTS, setting_name
from explorer.stats.rkhs.tuning import MOST_TUNED
from explorer.stats.rkhs.wording import folds_phrase, gaps_sentence, probability_columns, sorted_places
from explorer.stats.words import class_name, count, listing, number, paragraph, percent

if TYPE_CHECKING:
    from explorer.stats.rkhs.classify import Classifier, ClassifierComparison

DERIVATIVES = ("the curves", "first derivatives", "second derivatives")
MEMBER_TITLES = {
    "rkvs": "rule at selected points",
    "mahalanobis": "shared Mahalanobis rule",
    "mahalanobis-per-class": "per-class Mahalanobis rule",
}
UNBALANCED = 1.5  # the ratio of the largest class to the smallest
DESCRIPTIONS = {
    MACHINE: "kernel ridge regression on the classes' indicators (Wahba, 1990)",
    TWO_POINTS: "Fisher's rule at two selected points (Berrendero, Cuevas and Torrecilla, 2018)",
    "l2-logistic": "ridge logistic regression",
    "rkvs": "Fisher's rule at selected points (Berrendero, Cuevas and Torrecilla, 2018)",
    "neighbours": "nearest neighbours in the L² distance",
    "centroid": "the centroid rule (Delaigle and Hall, 2012)",
    "mahalanobis": "the nearest mean in the regularised Mahalanobis distance "
    "(Berrendero, Bueno-Larraz and Cuevas, 2020)",
    "mahalanobis-per-class": "a Gaussian rule of FDA Explorer's own with a regularised covariance for each class",
    "logistic": "penalised logistic regression (Firth, 1993) at selected points",
}
COMPARED = (
    "Each method was also assessed by itself, on the same folds. "
    "The least of those errors flatters its method, which the error of the automatic classifier does not."
)


def describe(rule: Classifier) -> str:
    """What follows the method's title in brackets."""
    if len(weights := member_weights(rule)) > 1:
        heaviest = next(iter(weights))
        return f"an average of {len(weights)} models, led by the {heaviest}"
    if rule.method == MACHINE or rule.is_automatic:
        return f"the {next(iter(weights))}"
    if rule.method == TWO_POINTS and rule.points is not None and rule.point_channels is not None:
        return f"{what_is_read(rule)} at {sorted_places(rule.curves, rule.points, rule.point_channels)}"
    return f"{setting_text(rule)}, on {what_is_read(rule)}"


def member_weights(rule: Classifier) -> dict[str, float]:
    """Heaviest first."""
    weights: dict[str, float] = {}
    for weight, tuned in rule.blend:
        title = MEMBER_TITLES.get(tuned.recipe.method, TITLES[tuned.recipe.method])
        own = {title: 1.0} if tuned.machine is None else tuned.machine.shares
        weights |= {title: weight * share for title, share in own.items()}
    return dict(sorted(weights.items(), key=lambda item: -item[1]))


def setting_text(rule: Classifier) -> str:
    name = setting_name(rule.method)
    if name.startswith("n_"):
        return count(int(rule.setting), name.removeprefix("n_").removesuffix("s"))
    return f"ridge {number(rule.setting, 2)}" if name == "ridge" else f"dimension {rule.setting:g}"


def what_is_read(rule: Classifier) -> str:
    """The curves may be derivatives already."""
    if not any(step.changes_values for step in rule.curves.preparation):
        return DERIVATIVES[rule.derivative]
    return f"{DERIVATIVES[rule.derivative]} of " * bool(rule.derivative) + "the prepared curves"


def title(rule: Classifier) -> str:
    return "The automatic classifier" if rule.is_automatic else TITLES[rule.method]


def conclusion(fit: Classifier) -> str:
    return paragraph(
        f"{title(fit)} ({describe(fit)}) {error_phrase(fit.cv_error, fit.cv_interval)}.",
        doubt_sentence(fit)
        or f"Always naming the largest class would misclassify {percent(guessing_error(fit.curves))}.",
        balance_sentence(fit),
        subjects_sentence(fit),
    )


def doubt_sentence(fit: Classifier) -> str:
    guessing = guessing_error(fit.curves)
    return f"That is not clearly better than always naming the largest class ({percent(guessing)})." * (
        not fit.beats_guessing
    )


def balance_sentence(fit: Classifier) -> str:
    """With classes of unequal sizes, a small error can hide a class that is never found."""
    sizes = np.bincount(fit.true_index)
    return f"Its balanced accuracy is {percent(fit.cv_balanced_accuracy)}." * bool(
        sizes.max() > UNBALANCED * sizes.min()
    )


def subjects_sentence(fit: Classifier) -> str:
    design = fit.curves.design
    if not design.repeated:
        return ""
    unit, total = "subjects' conditions" if design.paired else "subjects", design.cells.n
    return f"Judged on all their curves, {round(fit.cv_subject_error * total):,} of {total:,} {unit} are misclassified."


def two_points_sentence(comparison: ClassifierComparison) -> str:
    if not comparison.two_points_suffice:
        return ""
    rule, automatic = comparison[TWO_POINTS], comparison[AUTO].cv_error
    return (
        f"Reading only {describe(rule)} does about as well as the automatic classifier ({percent(rule.cv_error)} against "
        f"{percent(automatic)})."
    )


def confusion_table(fit: Classifier) -> ResultTable:
    def counts() -> Columns:
        columns = zip(fit.classes.tolist(), fit.confusion.T, strict=True)
        return side_by_side(
            {fit.curves.naming.label_name: fit.classes},
            *({f"curves predicted as {class_name(label)}": column} for label, column in columns),
        )

    about = "A row for each true class. Each curve was predicted by a rule that was made without it."
    return ResultTable("Confusion matrix", about, counts)


def held_out_table(fit: Classifier) -> ResultTable:
    def predictions() -> Columns:
        columns = probability_columns(fit.curves.classes, fit.cv_probabilities, "held-out probability")
        return fit.curves.naming.per_curve({**columns, "misclassified": fit.cv_mistakes})

    about = "A row for each curve, predicted by a rule that was chosen and fitted without the curve's fold."
    return ResultTable("Held-out predictions", about, predictions)


def subjects_table(fit: Classifier) -> ResultTable:
    def by_subject() -> Columns:
        design, probabilities = fit.curves.design, fit.cv_subject_probabilities
        return side_by_side(
            fit.curves.naming.per_subject(design.first_rows),
            {
                "curves": np.bincount(design.cell),
                "curves misclassified": np.bincount(design.cell, fit.cv_mistakes).astype(int),
                **probability_columns(fit.curves.classes, probabilities, "mean held-out probability"),
                "misclassified": probabilities.argmax(axis=1) != design.cells.group,
            },
        )

    about = "A row for each subject in each of its classes, judged by the mean of its curves' held-out probabilities."
    return ResultTable("Held-out predictions by subject", about, by_subject)


def certainty_table(fit: Classifier) -> ResultTable:
    def shares() -> Columns:
        levels = np.arange(100 // len(fit.classes), 100) / 100
        decided, errors = np.array([fit.deciding(level) for level in levels]).T
        return {
            "certainty asked for": levels,
            "share of curves decided": decided,
            "held-out error among the decided": np.where(decided > 0, errors, np.nan),
        }

    about = (
        "A held-out curve is decided if its likeliest class has at least the probability asked for. "
        "Where none is decided, there is no error to give."
    )
    return ResultTable("Errors by certainty", about, shares)


def errors_table(comparison: ClassifierComparison) -> ResultTable:
    def errors() -> Columns:
        fits, (low, high) = comparison.classifiers.values(), comparison.column("cv_interval").T
        return {
            "method": [TITLES[method] for method in comparison.methods],
            "held-out error": comparison.column("cv_error"),
            "lower 95% limit": low,
            "upper 95% limit": high,
            "balanced accuracy": comparison.column("cv_balanced_accuracy"),
            "final rule": [TITLES[fit.method] for fit in fits],
            "its setting": [setting_text(fit) for fit in fits],
            "order of the derivative read": comparison.column("derivative"),
        }

    refusals = (f"{TITLES[method]} is missing. {reason}" for method, reason in comparison.refused.items())
    about = (
        "The share of curves that each method misclassified, on the same folds. "
        "The final rule is the one that was then chosen on all the curves; of an average, it is the heaviest part."
    )
    return ResultTable("Errors of the methods", paragraph(about, *refusals), errors)


def method_description(fit: Classifier) -> str:
    curves = fit.curves
    return paragraph(
        f"The {curves.n:,} curves were classified into {len(curves.classes)} classes by {_rule_phrase(fit)}.",
        channels_sentence(curves),
        gaps_sentence(curves),
        *_tuning_sentences(fit),
        "The extension to more than two classes is FDA Explorer's own." * (len(curves.classes) > 2),
        f"The error was estimated by {folds_phrase(curves, fit.seed)}, with every choice made afresh in each fold.",
        interval_sentence(curves),
    )


def _rule_phrase(fit: Classifier) -> str:
    if fit.is_automatic:
        return f"a weighted average of {listing(DESCRIPTIONS[recipe.method] for recipe in fit.candidates)}"
    if fit.method == MACHINE:
        return DESCRIPTIONS[MACHINE]
    return f"{DESCRIPTIONS[fit.method]}, {'reading' if fit.method == TWO_POINTS else 'with'} {describe(fit)}"


def _tuning_sentences(fit: Classifier) -> list[str]:
    first, n = fit.candidates[0], fit.curves.n
    in_part = f"Settings other than the kernels' were chosen on about {MOST_TUNED:,} of the curves."
    in_part *= n > MOST_TUNED and fit.candidates[-1].method != MACHINE
    if first.method == MACHINE:
        kernels = curve_kernels(fit.curves.m, FOR_CLASSES, first.derivative)
        more = ", to choose the other rules' settings and to weigh the methods" * fit.is_automatic
        return [
            machine_sentences(kernels, n, ridge=first.setting),
            f"Held-out Brier scores (Brier, 1950) were used to scale the probabilities{more}.",
            in_part,
            "Where the filters had all the machine's weight, the machine was used alone." * fit.is_automatic,
            weights_sentence(fit.weights),
        ]
    open_choices = {
        "the order of the derivative": len(fit.candidates) > 1,
        "the method's setting": first.setting is None,
    }
    chosen = listing(
        [*(name for name, is_open in open_choices.items() if is_open), "the probabilities' scale"]
    )
    return [
        "Derivatives were divided differences." * bool(fit.derivative),
        f"Held-out Brier scores (Brier, 1950) were used to choose {chosen}.",
        in_part,
        f"The default, to read {DERIVATIVES[first.derivative or 0]} themselves, was kept unless a rival won by one "
        "standard error." * (len(fit.candidates) > 1),
    ]
