from typing import Any

from explorer.pages.regression.base import SETTINGS, OneModelTab
from explorer.plots.figures import Board, Figure
from explorer.plots.prediction import new_curves
from explorer.plots.text import rich
from explorer.reactive import NONE, Number, stage
from explorer.sources.curves import filled_marks
from explorer.sources.new_curves import (
    caution_of,
    empty_ids,
    refusal_of_new,
    with_empty_results,
    with_empty_rows,
    with_notes_on_new,
)
from explorer.stats.channels import Stacking
from explorer.stats.curves import Curves
from explorer.stats.naming import split_unit, with_unit
from explorer.stats.prediction import predictions, regress_tables
from explorer.stats.prediction.predictions import Predictions
from explorer.stats.prediction.validation_tables import amount
from explorer.stats.result_tables import ResultTable
from explorer.stats.words import paragraph

NOTHING_NEW = (
    "Load new curves to predict them. Curves of your file that have no response would be predicted here too."
)


class PredictTab(OneModelTab):
    position = 3
    heading = "Regression: Predictions"
    question = "What does a new curve predict, and how surely?"
    controls = ("level", "new_curves", "method", *SETTINGS, "data", "response")
    always_shown = ("new_curves",)

    level = Number(
        0.95,
        (0.5, 0.999),
        softbounds=(0.5, 0.99),
        step=0.01,
        label="Interval's level",
        doc="The share of new subjects whose measured response the interval should hold.",
    )

    @property
    def has_new(self) -> bool:
        return self.model.new_curves != NONE

    @stage
    def new(self) -> Curves:
        return self.model.contents_of("new_curves").curves()

    @stage
    def for_new(self) -> Predictions:
        return self.fit.predictions(self.new, level=self.level)

    @stage
    def for_unmeasured(self) -> Predictions | None:
        return self.fit.predictions(level=self.level) if len(self.fit.unmeasured) else None

    @property
    def shortfall(self) -> str:
        return refusal_of_new(
            "predicted", lambda: self.has_new and not self.waiting_sentence() and self.for_new
        )

    @property
    def predicts_new(self) -> bool:
        return self.has_new and not (self.waiting_sentence() or self.shortfall)

    @property
    def shown(self) -> Predictions | None:
        """The new curves; or else those without a response."""
        if self.has_new:
            return self.for_new if self.predicts_new else None
        return self.for_unmeasured

    def answer(self) -> str:
        if waiting := self.waiting_sentence():
            return waiting
        fit, found = self.fit, self.shown
        doubt = "The model is not clearly better than one without the curves." * (
            not fit.validate().beats_baseline
        )
        if found is not None:
            return paragraph(
                found.conclusion(), f"{regress_tables.subject_phrase(fit)} made the predictions.", doubt
            )
        return rich(
            "{} predicts the {} of a new subject to within <b>± {}</b>, {}% of the time. {}",
            regress_tables.subject_phrase(fit),
            split_unit(fit.response_name)[0],
            amount(fit.margin(self.level), fit.response_name),
            f"{100 * self.level:g}",
            doubt,
        )

    def caption(self) -> str:
        notes = self.new.notes if self.predicts_new else ()
        return with_notes_on_new(super().caption(), notes)

    def board(self) -> Board:
        if self.waiting_sentence():
            return self.waiting_board()
        fit = self.fit.suited_to(self.new) if self.predicts_new else self.fit
        coverage = new_curves.coverage(fit.validate(), fit.margin(self.level), self.level)
        if (found := self.shown) is None:
            return Board(
                [[coverage, Figure("new", "The predictions", message=self.shortfall or NOTHING_NEW)]]
            )
        stacking, shown = Stacking.of(fit.curves), fit.curves.channels.index(fit.reliance.main_channel)
        prepared = stacking.intakes[shown].take(stacking.channels_of(found.curves)[shown])
        listed = new_curves.listed(found, empty_ids(self.model.contents_of("new_curves")))
        among = new_curves.among_training(fit.training_curves.each_channel[shown], prepared, found.unusual)
        return Board([[new_curves.intervals(found), listed], [among, coverage]])

    def findings(self) -> list[Any]:
        if self.waiting_sentence():
            return []
        new = [self.for_new] if self.predicts_new else []
        return [*new, *([] if self.for_unmeasured is None else [self.for_unmeasured]), self.fit]

    def new_tables(self) -> list[ResultTable]:
        if not self.predicts_new:
            return []
        found, empty = self.for_new, empty_ids(self.model.contents_of("new_curves"))
        return [
            ResultTable(
                "Predictions for new curves",
                predictions.ABOUT,
                lambda: with_empty_rows(found.columns(), empty),
            ),
            *found.subject_tables(),
        ]

    def tables(self) -> list[ResultTable]:
        if self.waiting_sentence():
            return []
        unmeasured = (
            [] if self.for_unmeasured is None else [regress_tables.unmeasured_table(self.fit, self.level)]
        )
        return [*self.new_tables(), *unmeasured, *self.fit.validate().tables()]

    def key_figures(self) -> dict[str, Any]:
        fit, found = self.fit, self.shown
        margin = {with_unit(predictions.margin_title(self.level), fit.response_name): fit.margin(self.level)}
        return fit.key_figures() | (margin if found is None else found.key_figures())

    def method_description(self) -> str:
        found = self.shown
        return paragraph(
            "" if self.waiting_sentence() else self.fit.method_description(),
            "New curves were prepared as the training curves were." * self.predicts_new,
            predictions.interval_sentence(self.level) if found is None else found.method_description(),
        )

    def predicted_results(self) -> dict[str, Any]:
        results: dict[str, Any] = (
            {} if self.for_unmeasured is None else {"unmeasured": _results(self.for_unmeasured)}
        )
        if self.predicts_new:
            blanks = {"unusual": False, "mostly_filled": True}
            empty = empty_ids(self.model.contents_of("new_curves"))
            new = with_empty_results(_results(self.for_new), empty, blanks)
            return results | {"new": new} | caution_of(self.for_new)
        return results | ({"not_predicted": self.shortfall} if self.shortfall else {})

    def results(self) -> dict[str, Any]:
        fit = self.fit
        return {
            "method": fit.method,
            "cv_rmse": fit.cv_rmse,
            "margin": fit.margin(self.level),
            **self.predicted_results(),
        }


def _results(found: Predictions) -> dict[str, Any]:
    return {
        "ids": found.curves.ids,
        "predicted": found.predicted,
        "low": found.low,
        "high": found.high,
        "unusual": found.unusual,
        "mostly_filled": filled_marks(found.curves),
    }
