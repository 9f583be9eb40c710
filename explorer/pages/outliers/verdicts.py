from functools import partial
from typing import Any

import numpy as np

from explorer.pages.outliers.model import ScreeningTab
from explorer.plots.common import nearest_point
from explorer.plots.depth import directional
from explorer.plots.figures import Board, Figure
from explorer.plots.gestures import CellPicked, Lassoed, Picked
from explorer.plots.rkhs import odd_stretches, outlier_words, outliers
from explorer.plots.text import rich
from explorer.reactive import Job, Rows, background, ex, stage
from explorer.stats.checks import Array
from explorer.stats.depth.directional import DirectionalOutlyingness
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs.odd_stretches import OddStretch, count_unexplained, stretches_of
from explorer.stats.words import p_value_text

MOST_CHANNELS_DRAWN = 2
MOST_STRETCHES_AT_ONCE = 6


class VerdictsTab(ScreeningTab):
    heading = "Outliers"
    selected = Rows(
        lambda tab: tab.source.curves.n,
        hint="draw a loop, or type 3,7-9",
        reset_by=("data", "n", "seed"),
        label="Selected curves",
        doc="Their row numbers. Draw a loop on the plot of magnitude and shape; a loop around none clears it.",
    )

    @property
    def controls(self) -> tuple[str, ...]:
        return "level", "view", "exclude_flagged", *self.data_controls

    @property
    def ranking(self) -> Array:
        return self.search.outliers.ranking

    @stage
    def outlyingness(self) -> DirectionalOutlyingness | None:
        curves = self.source.curves
        return (
            None
            if curves.sparse
            else ex.directional_outlyingness(curves, within_classes=self.search.by_class)
        )

    @stage
    def explaining(self) -> Job[dict[int, OddStretch]]:
        found = self.search.outliers
        rows = odd_stretches.listed_outliers(found)
        is_slow = count_unexplained(found, rows) > MOST_STRETCHES_AT_ONCE
        return background(partial(stretches_of, found, rows), when=is_slow)

    def formula(self) -> str:
        return outlier_words.formula(self.source.curves)

    def verdict(self) -> str:
        search, found = self.search, self.search.outliers
        return (
            outlier_words.verdict(found)
            + outlier_words.odd_trials(search.odd_trials)
            + outlier_words.planted_among(found.flagged, search.contaminated)
            + (outlier_words.law(found) if found.law == "gaussian" and not self.source.simulated else "")
            + self._followed_sentence()
            + outlier_words.exceptions(found, search.lone_class)
        )

    def _followed_sentence(self) -> str:
        found, row = self.search.outliers, self.row
        name = found.curves.naming.short_text(row)
        if not found.judged[row]:
            return rich(" Curve {} has no p-value.", name)
        told = f"is odd {found.odd_stretch(row).where}" if found.flagged[row] else "is not flagged"
        return rich(" Curve {} {} ({}).", name, told, p_value_text(found.p_values[row]))

    def board(self) -> Board:
        found, row, selected = self.search.outliers, self.row, np.array(self.selected, int) - 1
        channels = odd_stretches.telling_channels(found, row, MOST_CHANNELS_DRAWN)
        listed = self.explaining.value or {}
        curves = [odd_stretches.stretches_figure(found, name, row, selected, listed) for name in channels]
        table = outliers.ranked(found, row, self.planted, {own: listed[own].where for own in listed})
        return Board(
            [[*curves, self._overview(selected)], [table, odd_stretches.departure_figure(found, row)]],
            heights=(10, 9),
        )

    def _overview(self, selected: Array) -> Figure:
        """Sparse curves have no pointwise medians, so their p-values take the place."""
        found = self.search.outliers
        if self.outlyingness is None:
            return outliers.p_values(found, self.row)
        return directional.magnitude_shape(self.outlyingness, found.flagged, self.row, selected, self.planted)

    def findings(self) -> list[Result | None]:
        found = self.search.outliers
        stretches = found.odd_stretches() if found.flagged.any() else None
        return [found, stretches, self.outlyingness, self.search.contaminated]

    def tables(self) -> list[ResultTable]:
        """The Mahalanobis boxplot is not drawn here, and would be taken for Sun and Genton's."""
        return [table for table in super().tables() if table.title != "Boxplot"]

    def key_figures(self) -> dict[str, Any]:
        return {**super().key_figures(), **self.search.further_key_figures()}

    def results(self) -> dict[str, Any]:
        found, results = self.search.outliers, self.search.verdict_results()
        if found.flagged.any():
            stretches = found.odd_stretches()
            names = "channels", "starts", "stops", "shares", "departures"
            columns = {name: getattr(stretches, name) for name in names}
            results["odd_stretches"] = {"ids": found.curves.ids[stretches.rows]} | columns
        if (measured := self.outlyingness) is not None:
            results |= {"magnitude": measured.magnitude, "shape": measured.shape}
        if self.source.is_excluding:
            results["excluded_from_other_pages"] = found.curves.ids[found.flagged]
        return results

    def on_gesture(self, gesture: CellPicked | Lassoed | Picked) -> dict[str, object]:
        found = self.search.outliers
        if isinstance(gesture, CellPicked):
            return {"curve": self.ranking[min(gesture.row, found.curves.n - 1)] + 1}
        if isinstance(gesture, Picked) and (
            channel := odd_stretches.channel_of(found.curves, gesture.figure)
        ):
            return {"curve": outliers.row_under(found.curves.channel(channel), gesture) + 1}
        measured = self.outlyingness
        x, y = outliers.quantile_places(found) if measured is None else directional.places(measured)
        if isinstance(gesture, Lassoed):
            return {"selected": (np.flatnonzero(gesture.contains(x, y)) + 1).tolist()}
        return {"curve": nearest_point(x, y, gesture) + 1}
