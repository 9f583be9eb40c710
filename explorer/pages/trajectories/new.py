from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.data.options import Unclear
from explorer.pages.trajectories.base import (
    FittedTab,
    SubjectChoice,
    forecast_results,
    forecast_sentences,
    subject_results,
)
from explorer.plots.columns import rounded
from explorer.plots.figures import Board
from explorer.plots.gestures import Edited, Picked
from explorer.plots.text import rich
from explorer.plots.trajectories import cohort, subject
from explorer.reactive import NONE, Choice, Numbers, plain, stage
from explorer.reactive.numbers import format_number
from explorer.sources.data_choice import DataChoice
from explorer.sources.data_sets import CURVES, TABLE
from explorer.sources.new_curves import with_notes_on_new
from explorer.stats.attributes import as_numbers
from explorer.stats.checks import InputError
from explorer.stats.naming import Calendar
from explorer.stats.result_tables import ResultTable, column_texts
from explorer.stats.trajectories.cohort import curve_ids
from explorer.stats.trajectories.forecasts import Forecasts
from explorer.stats.trajectories.newcomers import like_training, time_column
from explorer.stats.trajectories.paths import Paths
from explorer.stats.trajectories.subject import SubjectPath
from explorer.stats.words import paragraph

MOST_TYPED = 100


class TypedVisits(Numbers):
    """On an axis of dates, the times are shown as dates, and may be typed so."""

    def checked(self, model: Any, value: Any) -> Any:
        if isinstance(value, str) and (calendar := self._calendar(model)):
            with suppress(InputError, ValueError):
                visits = [item.strip().rsplit(":", 1) for item in value.split(",")]
                value = [(calendar.points(as_numbers([date]))[0], float(amount)) for date, amount in visits]
        return super().checked(model, value)

    def allowed(self, model: Any) -> str:
        example = "2024-03-01:450" if self._calendar(model) else "3:450"
        return f"up to {self.most} pairs of a time and a value, such as {example}, separated by commas"

    def control(self, model: Any) -> dict[str, Any]:
        control, visits = super().control(model), self.value(model)
        if calendar := self._calendar(model):
            dates = column_texts(calendar.dates([time for time, _ in visits]))
            typed = (f"{date}:{format_number(value)}" for date, (_, value) in zip(dates, visits, strict=True))
            control |= {"text": ", ".join(typed), "hint": "date:value, such as 2024-03-01:450"}
        return control

    @staticmethod
    def _calendar(model: Any) -> Calendar | None:
        return Calendar.of(plain(model.source.curves).t_name)


class NewTab(FittedTab):
    position = 3
    heading = "Trajectories: A new subject"
    controls = ("ahead", "visits", "label", "new_curves", "new_subject", "data")
    always_shown = ("new_curves",)

    visits = TypedVisits(
        lambda tab: tab.example,
        most=MOST_TYPED,
        pairs=True,
        hint="time:value, such as 3:610, 9:540",
        reset_by=("data",),
        label="Visits",
        doc="The new subject's visits as time:value, separated by commas. One is enough. A click on the plot adds one.",
    )
    label = Choice(
        NONE,
        lambda tab: (
            {NONE: "Not known"} | {str(label): str(label) for label in plain(tab.source.curves).classes}
        ),
        reset_by=("data",),
        label="Class",
        doc="The class whose mean the new subject's path leans on.",
    )
    new_curves = DataChoice(
        NONE,
        {NONE: "None"},
        forms=(CURVES, TABLE),
        label="New subjects' file",
        doc="Visits as they were measured, in place of the typed ones. They are prepared as the model's curves were.",
    )
    new_subject = SubjectChoice(
        None,
        lambda tab: tab.new_options,
        reset_by=("new_curves",),
        label="Subject",
        doc="Whose path is shown, of those in the new file.",
    )

    @stage
    def example(self) -> tuple[tuple[float, float], ...]:
        """One early visit with a low value."""
        curves = plain(self.source.curves)
        column = curves.m // 3
        near = slice(max(column - curves.m // 10, 0), column + curves.m // 10 + 1)
        value = np.quantile(curves.values[:, near], 0.1)
        return ((self.typed_time(curves.grid[column]), rounded(value, 10 * np.ptp(curves.values))),)

    def typed_time(self, time: float) -> float:
        """Rounded as somebody would type it."""
        start, stop = self.source.t_range
        is_dated = Calendar.of(plain(self.source.curves).t_name) is not None
        return float(np.clip(round(time) if is_dated else rounded(time, 10 * (stop - start)), start, stop))

    @property
    def has_file(self) -> bool:
        return self.new_curves != NONE

    @stage
    def data_options(self) -> dict[str, str]:
        """The columns that the data's own file was read by, if that is a long table."""
        contents = self.model.contents_of("data")
        if contents is None or not contents.is_file:
            return {}
        understood = contents.reading().understood
        return (
            {name: understood[name] for name in ("times", "values")} if understood["layout"] == "long" else {}
        )

    @stage
    def new(self) -> Any:
        """A table with the data's own column names needs no layout, which a few rows would leave open."""
        contents, curves = self.model.contents_of("new_curves"), plain(self.source.curves)
        times = self.data_options.get("times", curves.t_name)
        with suppress(InputError):
            if time_column(plain(table := contents.table()), curves) in (times, curves.t_name):
                return table
            if times in plain(table):
                alike = {name: column for name, column in self.data_options.items() if column in plain(table)}
                chosen = alike | contents.data_set.among(alike)
                contents = replace(contents, data_set=contents.data_set.with_options(chosen))
        try:
            return contents.curves()
        except InputError as error:
            values = self.data_options.get("values", curves.value_name)
            raise InputError(
                f"A list of new visits needs the columns {times!r} and {values!r}, as the data have. "
                f"Nor could it be read as curves. {error.cause if isinstance(error, Unclear) else error}"
            ) from None

    @stage
    def new_options(self) -> dict[str, str]:
        if not self.has_file:
            return {NONE: "None"}
        return {name: name for name in curve_ids(like_training(plain(self.new), plain(self.source.curves)))}

    @stage
    def paths(self) -> Paths:
        return self.fit.paths(self.new)

    @stage
    def forecasts(self) -> Forecasts:
        return self.paths.forecast(self.model.ahead, level=self.model.level)

    @stage
    def path(self) -> SubjectPath:
        options = {"ahead": self.model.ahead, "level": self.model.level}
        if self.has_file:
            return self.paths.subject(self.new_subject, **options)
        has_class = len(plain(self.source.curves).classes) > 1 and self.label != NONE
        times, values = [time for time, _ in self.visits], [value for _, value in self.visits]
        return self.fit.new_subject(times, values, label=self.label if has_class else None, **options)

    def ready_answer(self) -> str:
        sentences = forecast_sentences(self.path)
        if self.has_file:
            return rich("{} {}", sentences, paragraph(self.forecasts.conclusion(), self.paths.remark))
        return (
            sentences
            if self.model.is_chosen("visits")
            else rich("This visit is only an example. {}", sentences)
        )

    def caption(self) -> str:
        notes = self.paths.curves.notes if self.has_file and not self.waiting_sentence() else ()
        return with_notes_on_new(super().caption(), notes, "subjects")

    def ready_board(self) -> Board:
        if not self.has_file:
            below = [subject.narrowing(self.path), subject.forecast_by_visits(self.path)]
        else:
            below = [
                cohort.all_paths(self.paths, self.paths.row_of(self.new_subject)),
                cohort.listed(self.forecasts),
            ]
        return Board([[subject.path_figure(self.path, editable=not self.has_file)], below], heights=[5, 4])

    def ready_findings(self) -> list[Any]:
        return [self.path, self.forecasts] if self.has_file else [self.path]

    def tables(self) -> list[ResultTable]:
        if self.waiting_sentence() or not self.has_file:
            return list(super().tables())
        return [*self.forecasts.tables(), *self.path.tables(), self.paths.paths_table(self.model.level)]

    def reported_tables(self) -> list[ResultTable]:
        return self.tables()[:-1] if self.has_file else self.tables()[::-1]

    def results(self) -> dict[str, Any]:
        return subject_results(self.path) | (
            {"forecasts": forecast_results(self.forecasts)} if self.has_file else {}
        )

    def on_gesture(self, gesture: Edited | Picked) -> dict[str, object]:
        if self.waiting_sentence() or isinstance(gesture, Picked) != self.has_file:
            return {}
        if isinstance(gesture, Picked):
            return {"new_subject": self.paths.names[cohort.clicked_row(self.paths, gesture)]}
        times, height = map(self.typed_time, gesture.x), np.ptp(cohort.value_limits(self.fit.cohort))
        return {
            "visits": [(time, rounded(value, height)) for time, value in zip(times, gesture.y, strict=True)]
        }
