from typing import Any

import numpy as np

from explorer.pages.trajectories.base import (
    SIMULATION,
    FittedTab,
    SubjectChoice,
    forecast_results,
    forecast_sentences,
    subject_results,
)
from explorer.plots.figures import Board
from explorer.plots.gestures import Picked
from explorer.plots.text import rich
from explorer.plots.trajectories import cohort, subject
from explorer.reactive import Integer, plain, stage
from explorer.stats.result_tables import ResultTable
from explorer.stats.trajectories.cohort import curve_ids, last_times
from explorer.stats.trajectories.forecasts import Forecasts
from explorer.stats.trajectories.subject import SubjectPath
from explorer.stats.words import percent


class SubjectTab(FittedTab):
    position = 1
    controls = ("known", "subject", "ahead", "data", *SIMULATION)

    subject = SubjectChoice(
        lambda tab: tab.example,
        lambda tab: tab.subject_options,
        reset_by=("data",),
        label="Subject",
        doc="Whose path is shown. A click on a path picks its subject too.",
    )
    known = Integer(
        lambda tab: tab.visit_count,
        lambda tab: (0, max(tab.visit_count, 1)),
        reset_by=("data", "subject"),
        label="Visits known",
        doc="The path is estimated from this many of the subject's first visits. The later ones are drawn hollow.",
    )

    @stage
    def subject_options(self) -> dict[str, str]:
        return {name: name for name in curve_ids(plain(self.source.curves))}

    @stage
    def example(self) -> str:
        """Of the subjects who leave room for a forecast and have nearly the most visits, the lowest."""
        curves = plain(self.source.curves)
        has_room = last_times(curves.grid, curves.observed) + self.model.usual_reach <= curves.grid[-1]
        merits = curves.observed.sum(axis=1) + has_room * curves.m
        levels = np.where(merits >= merits.max() - 1, curves.values @ curves.weights, np.inf)
        return list(self.subject_options)[levels.argmin()]

    @stage
    def row(self) -> int:
        return list(self.subject_options).index(self.subject)

    @property
    def visit_count(self) -> int:
        return int(plain(self.source.curves).observed[self.row].sum())

    @stage
    def path(self) -> SubjectPath:
        model = self.model
        known = min(self.known, self.visit_count)
        return self.fit.subject(self.subject, known=known, ahead=model.ahead, level=model.level)

    @stage
    def forecasts(self) -> Forecasts:
        return self.fit.forecast(self.model.ahead, level=self.model.level)

    @stage
    def coverage(self) -> float | None:
        return self.model.truth.coverage(self.fit, self.model.level) if self.source.simulated else None

    def ready_answer(self) -> str:
        sentences, caution = forecast_sentences(self.path), self.fit.caution
        if self.coverage is None:
            return rich("{} {}", sentences, caution) if caution else sentences
        return rich(
            "{} Everybody's bands hold {} of the true paths.",
            sentences,
            percent(self.coverage),
        )

    def ready_board(self) -> Board:
        truth = self.model.truth.paths[self.row] if self.source.simulated else None
        below = [
            cohort.all_paths(self.fit, self.row),
            subject.narrowing(self.path),
            subject.forecast_by_visits(self.path),
        ]
        return Board([[subject.path_figure(self.path, truth)], below], heights=[5, 4])

    def ready_findings(self) -> list[Any]:
        return [self.path]

    def tables(self) -> list[ResultTable]:
        if self.waiting_sentence():
            return []
        return [*self.path.tables(), *self.forecasts.tables(), self.fit.paths_table(self.model.level)]

    def reported_tables(self) -> list[ResultTable]:
        """The forecast comes first, and everybody's paths are too long for a report."""
        return [] if self.waiting_sentence() else [*self.path.tables()[::-1], *self.forecasts.tables()]

    def results(self) -> dict[str, Any]:
        return subject_results(self.path) | {
            "coverage": self.coverage,
            "forecasts": forecast_results(self.forecasts),
        }

    def on_gesture(self, click: Picked) -> dict[str, object]:
        return (
            {}
            if self.waiting_sentence()
            else {"subject": self.fit.names[cohort.clicked_row(self.fit, click)]}
        )
