from dataclasses import replace
from typing import Any

from explorer.pages import Tab
from explorer.pages.classify.model import ClassifyModel
from explorer.pages.waiting import status
from explorer.plots.figures import Board, Figure, or_message
from explorer.plots.gestures import CellPicked, Picked
from explorer.plots.method_rows import row_at
from explorer.plots.prediction.reliance import stretches
from explorer.plots.rkhs import classify
from explorer.plots.text import rich
from explorer.reactive import NONE, Choice, Number
from explorer.sources.curves import filled_marks
from explorer.sources.new_curves import (
    caution_of,
    empty_ids,
    refusal_of_new,
    with_empty_results,
    with_empty_rows,
    with_notes_on_new,
)
from explorer.stats.classes import class_index
from explorer.stats.design import means_by
from explorer.stats.prediction import novelty, reliance
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.rkhs import classify_tables
from explorer.stats.rkhs.classify import MOST_CLASSES, ClassifierComparison
from explorer.stats.rkhs.methods import TITLES
from explorer.stats.rkhs.wording import probability_columns
from explorer.stats.words import paragraph, percent

MISTAKES = "mistakes"


class ComparisonTab(Tab[ClassifyModel]):
    random_parts = "the folds of the cross-validation"
    controls = (
        "certainty",
        "method",
        "derivative",
        "data",
        "channel",
        "subjects",
        "difference",
        "signal",
        "new_curves",
    )
    always_shown = ("new_curves",)

    certainty = Number(
        0.8,
        (0, 0.99),
        softbounds=lambda tab: (round(1 / max(len(tab.source.curves.classes), 2), 2), 0.99),
        step=0.01,
        label="Certainty asked for",
        doc="A curve is left undecided if its likeliest class has a lower probability than this.",
    )
    cell = Choice(
        MISTAKES,
        lambda tab: tab.cells(),
        reset_by=("data", "n_classes"),
        label="Curves in bold",
        doc="All the mistakes, or one cell of the confusion matrix.",
    )

    def cells(self) -> dict[str, str]:
        classes = list(enumerate(self.source.curves.classes[:MOST_CLASSES], 1))
        pairs = {
            f"{row}:{column}": f"{true} called {called}"
            for row, true in classes
            for column, called in classes
        }
        return {MISTAKES: "All mistakes"} | pairs

    @property
    def has_results(self) -> bool:
        return not self.why_not()

    @property
    def has_new(self) -> bool:
        return self.model.new_curves != NONE

    @property
    def shortfall(self) -> str:
        return refusal_of_new(
            "classified", lambda: self.has_new and not self.why_not() and self.model.for_new
        )

    @property
    def so_far(self) -> ClassifierComparison:
        class_index(self.source.curves)  # says at once if the curves have no classes
        return self.model.comparison.value or ClassifierComparison(self.source.curves, {}, {})

    def why_not(self) -> str:
        """Why the chosen method has no result, if it has none."""
        so_far = self.so_far
        if self.model.method in so_far.classifiers:
            return ""
        finished = f"{len(so_far.classifiers)} of {len(TITLES)} methods have finished"
        waiting = f"{finished}, and the comparison {status(self.model.comparison)}."
        return so_far.refused.get(self.model.method, waiting)

    def formula(self) -> str:
        return r"\text{error}=\dfrac1n\sum_i\mathbf 1\big[\,\hat g_{-\text{fold}(i)}(x_i)\ne y_i\,\big]"

    def answer(self) -> str:
        if reason := self.why_not():
            return reason
        fit = self.model.fit
        return rich(
            "<b>{}</b> ({}) misclassifies <b>{}</b> of held-out curves, with a 95% interval of {} to {}. {} {} {}",
            classify_tables.title(fit),
            classify_tables.describe(fit),
            percent(fit.cv_error),
            *map(percent, fit.cv_interval),
            paragraph(classify_tables.doubt_sentence(fit), classify_tables.balance_sentence(fit)),
            self.deciding_sentence,
            self.new_sentences or self.two_points_sentence,
        )

    @property
    def deciding_sentence(self) -> str:
        (decided, error), asked = self.model.fit.deciding(self.certainty), f"{self.certainty:.0%}"
        if not decided:
            return f"Asked for {asked} certainty, it decides no curve."
        return rich(
            "Asked for {} certainty, it decides {} of the curves and errs on <b>{}</b> of those.",
            asked,
            percent(decided),
            percent(error),
        )

    @property
    def two_points_sentence(self) -> str:
        """Only when all the methods have finished is the best one known."""
        return classify_tables.two_points_sentence(self.so_far) if self.model.comparison.done else ""

    @property
    def new_sentences(self) -> str:
        if not self.has_new or self.shortfall:
            return ""
        found = self.model.for_new
        is_marked = found.unusual is not None and bool(found.unusual.any())
        return paragraph(found.remark, novelty.marks_sentence(found.curves, found.unusual) * is_marked)

    def board(self) -> Board:
        model, fit = self.model, None
        if reason := self.why_not():
            message = f"{reason} Click a finished method to see it."
            matrix = Figure("confusion", "Confusion matrix", message=message, width=3)
            below = [classify.plain_curves(self.source.curves)]
        else:
            fit, cell = model.fit, None
            if self.cell != MISTAKES:
                true, called = self.cell.split(":")
                cell = int(true) - 1, int(called) - 1
            matrix, below = classify.confusion(fit, cell), classify.linked_curves(fit, cell)
            below.append(stretches(fit.reliance, fit.beats_guessing, width=3))
            if self.has_new:
                below.append(replace(or_message("new", "The new curves", self.predictions), width=3))
            elif not fit.curves.design.independent:
                below.append(classify.by_subject(fit))
        above = [classify.errors(self.so_far, model.method), matrix]
        # The confusion matrix of many classes needs the room.
        (above if len(self.source.curves.classes) <= 3 else below).append(
            classify.deciding(fit, self.certainty)
        )
        return Board([above, below])

    @property
    def empty_ids(self) -> list[Any]:
        return empty_ids(self.model.contents_of("new_curves"))

    def predictions(self) -> Figure:
        return classify.predictions(self.model.for_new, self.certainty, self.empty_ids)

    def caption(self) -> str:
        notes = self.model.new.notes if self.has_new and not (self.why_not() or self.shortfall) else ()
        return with_notes_on_new(super().caption(), notes)

    def findings(self) -> list[Any]:
        if self.why_not():
            return []
        return (
            [self.model.for_new, self.model.fit] if self.has_new and not self.shortfall else [self.model.fit]
        )

    def tables(self) -> list[ResultTable]:
        if self.why_not():
            return []
        about = "A row for each new curve. It is decided if its likeliest class has at least the certainty asked for."
        new = ResultTable("Predictions for new curves", about, self.new_columns)
        return [
            *([new, *self.new_subject_tables()] if self.has_new and not self.shortfall else []),
            *self.so_far.tables(),
            *self.model.fit.tables(),
        ]

    def new_subject_tables(self) -> list[ResultTable]:
        model, found = self.model, self.model.for_new

        def means() -> Columns:
            probabilities = means_by(found.curves.design.subject, found.probabilities)
            columns = probability_columns(model.fit.curves.classes, probabilities, "mean probability")
            return novelty.by_subject(found.curves, columns, found.unusual)

        about = "A row for each subject of the new curves, judged by the mean of its curves' probabilities."
        # A subject who is measured in several conditions has no one class.
        has_one_class = not (found.curves.design.independent or model.fit.curves.design.paired)
        return [ResultTable("Predictions by subject", about, means)] * has_one_class

    def new_columns(self) -> Columns:
        """Curves with no values come last, with only their ids."""
        return with_empty_rows(self.model.for_new.columns(self.certainty), self.empty_ids)

    def key_figures(self) -> dict[str, Any]:
        fit = self.model.fit
        decided, error = fit.deciding(self.certainty)
        return (
            fit.key_figures()
            | {
                "certainty asked for": self.certainty,
                "share of curves decided": decided,
            }
            | ({"held-out error among the decided": error} if decided else {})
        )

    def method_description(self) -> str:
        predicts_new = self.has_new and not self.shortfall
        return paragraph(
            "" if self.why_not() else self.model.fit.method_description(),
            classify_tables.COMPARED,
            reliance.DESCRIPTION,
            f"A curve was left undecided if no class had a probability of {self.certainty:.0%}.",
            self.model.for_new.method_description() if predicts_new and not self.why_not() else "",
        )

    def results(self) -> dict[str, Any]:
        comparison, fit = self.model.comparison.result, self.model.fit
        (low, high), (decided, error) = comparison.column("cv_interval").T, fit.deciding(self.certainty)
        results = {
            "method": fit.method,
            "derivative": fit.derivative,
            "setting": fit.setting,
            "cv_error": fit.cv_error,
            "cv_interval": fit.cv_interval,
            "cv_balanced_accuracy": fit.cv_balanced_accuracy,
            "cv_subject_error": fit.cv_subject_error,
            "weights": fit.weights,
            "points": fit.points,
            "point_channels": fit.point_channels if fit.curves.further_channels else None,
            "reliance": {
                "edges": fit.reliance.edges,
                "shares": fit.reliance.shares,
                "channels": fit.reliance.channel_shares,
            },
            "two_points_suffice": comparison.two_points_suffice,
            "chance": comparison.chance,
            "classes": fit.curves.classes,
            "confusion": fit.confusion,
            "share_decided": decided,
            "error_when_decided": error,
            "comparison": {
                "method": comparison.methods,
                "error": comparison.column("cv_error"),
                "low": low,
                "high": high,
                "derivative": comparison.column("derivative"),
            },
            "held_out": {
                "ids": fit.curves.ids,
                "labels": fit.curves.labels,
                "predicted": fit.cv_predictions,
                "probability": fit.cv_probabilities.max(axis=1),
                "mostly_filled": filled_marks(fit.curves),
            },
        }
        if self.shortfall:
            return results | {"not_classified": self.shortfall}
        return results | (
            {"new": self.new_results()} | caution_of(self.model.for_new) if self.has_new else {}
        )

    def new_results(self) -> dict[str, Any]:
        """Curves with no values come last, with no class."""
        for_new = self.model.for_new
        new, sure = for_new.curves, for_new.probabilities.max(axis=1)
        found = {
            "ids": new.ids,
            "predicted": for_new.predicted,
            "probability": sure,
            "decided": sure >= self.certainty,
            "unusual": for_new.unusual,
            "mostly_filled": filled_marks(new),
        }
        blanks = {"predicted": None, "decided": False, "unusual": False, "mostly_filled": True}
        return with_empty_results(found, self.empty_ids, blanks)

    def on_gesture(self, click: Picked | CellPicked) -> dict[str, object]:
        if isinstance(click, Picked):
            return {"method": row_at(TITLES, click.y)}
        cell = f"{click.row + 1}:{click.column}"
        return {"cell": cell if cell != self.cell and click.column else MISTAKES}
