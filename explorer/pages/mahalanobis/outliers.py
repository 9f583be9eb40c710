from typing import Any

import numpy as np

from explorer.pages.mahalanobis.model import MahalanobisTab
from explorer.plots.figures import Board
from explorer.plots.gestures import CellPicked, Picked
from explorer.plots.rkhs import outlier_words, outliers
from explorer.plots.text import rich
from explorer.sources.outlier_search import OutlierSearch
from explorer.stats.results import Result
from explorer.stats.rkhs.outliers import Outliers
from explorer.stats.words import count, p_value_text


class OutliersTab(OutlierSearch, MahalanobisTab):
    name, title, position = "outliers", "Outliers", 2
    question = "Which curves are too far from the rest?"

    @property
    def controls(self) -> tuple[str, ...]:
        simulated = self.source.simulated
        chosen = ("contamination", "share", "kernel") if simulated else ("subjects", "within_classes", "law")
        return "level", "curve", "data", *chosen, "seed"

    @property
    def farthest(self) -> int:
        return int(self.outliers.ranking[0])

    def formula(self) -> str:
        return outlier_words.formula(self.source.curves)

    def answer(self) -> str:
        found = self.outliers
        return (
            outlier_words.verdict(found)
            + outlier_words.planted_among(found.flagged, self.contaminated)
            + ("" if self.source.simulated else outlier_words.law(found))
            + _followed_sentence(found, self.model.curve - 1)
            + outlier_words.exceptions(found, self.lone_class)
        )

    def board(self) -> Board:
        sample = self.contaminated
        return outliers.board(self.outliers, self.model.curve - 1, sample.planted if sample else None)

    def findings(self) -> list[Result | None]:
        return [self.outliers, self.contaminated]

    def key_figures(self) -> dict[str, Any]:
        return {**super().key_figures(), **self.further_key_figures()}

    def results(self) -> dict[str, Any]:
        found = self.outliers
        parts = found.boxplot(found.group_of(self.model.curve - 1).label)
        return {
            **self.verdict_results(),
            **self.distance_table(found),
            "boxplot": {
                "t": found.curves.grid,
                "low": parts.whiskers[0],
                "box_low": parts.box[0],
                "deepest": found.paths.values[parts.deepest],
                "box_high": parts.box[1],
                "high": parts.whiskers[1],
            },
        }

    def on_gesture(self, click: Picked | CellPicked) -> dict[str, object]:
        if isinstance(click, CellPicked):
            return {"curve": self.outliers.ranking[min(click.row, self.source.curves.n - 1)] + 1}
        if click.figure != "p-values":
            return super().on_gesture(click)
        x, y = outliers.quantile_places(self.outliers)
        return {"curve": np.nanargmin(np.hypot((x - click.x) / np.nanmax(x), (y - click.y) / 12)) + 1}


def _followed_sentence(found: Outliers, row: int) -> str:
    name = found.curves.naming.short_text(row)
    if not found.judged[row]:
        return rich(" Curve {} has no p-value.", name)
    filled = f", mostly filled in from {count(found.curves.observed[row].sum(), 'value')}"
    return rich(
        " Curve {}{}: {}.", name, filled * bool(found.mostly_filled[row]), p_value_text(found.p_values[row])
    )
