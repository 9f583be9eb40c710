from typing import Any

import numpy as np

from explorer.pages.outliers.model import ScreeningTab
from explorer.plots.common import nearest_point
from explorer.plots.depth import boxplot
from explorer.plots.figures import Board
from explorer.plots.gestures import CellPicked, Picked
from explorer.plots.rkhs import outlier_words, outliers
from explorer.plots.text import rich
from explorer.reactive import Number, ex, stage
from explorer.stats.checks import Array
from explorer.stats.depth.boxplot import USUAL_FACTOR, SunGentonBoxplot
from explorer.stats.headers import level_text
from explorer.stats.results import Result
from explorer.stats.words import count, paragraph

MOST_PANELS = 3


class BoxplotTab(ScreeningTab):
    title, position = "Sun–Genton boxplot", 2

    factor = Number(
        USUAL_FACTOR,
        (0.01, 100),
        softbounds=(0.25, 4),
        step=0.05,
        label="Fences at F",
        doc="How many heights of the box the fences lie beyond it. Sun and Genton take 1.5.",
    )

    @property
    def controls(self) -> tuple[str, ...]:
        return "factor", "view", *self.data_controls

    @stage
    def parts(self) -> SunGentonBoxplot:
        return ex.sun_genton_boxplot(
            self.source.curves, factor=self.factor, within_classes=self.search.by_class
        )

    @property
    def ranking(self) -> Array:
        return self.parts.ranking

    def formula(self) -> str:
        return r"\text{fences}=\text{box}\pm F\cdot\text{its height},\quad\text{box}=\text{envelope of the deepest half}"

    def verdict(self) -> str:
        parts, found = self.parts, self.search.outliers
        return rich(
            "<b>{}</b>{} Fences have no stated error rate. At the {} level the p-values flag {}{}.",
            parts.conclusion(),
            outlier_words.planted_among(parts.outside, self.search.contaminated),
            level_text(found.level),
            count(int(found.flagged.sum()), "curve"),
            f", with {(found.flagged & parts.outside).sum():,} found by both rules"
            * bool(found.flagged.any() and parts.outside.any()),
        )

    @property
    def panels(self) -> list[boxplot.Panel]:
        return boxplot.panels_around(self.parts, self.row, MOST_PANELS)

    def board(self) -> Board:
        parts, found, row = self.parts, self.search.outliers, self.row
        return Board(
            [
                boxplot.figures(parts, self.panels, row),
                [
                    boxplot.farthest(parts, found, row, self.planted),
                    boxplot.against_p_values(parts, found, row),
                ],
            ],
            heights=(11, 8),
        )

    def findings(self) -> list[Result | None]:
        return [self.parts, self.search.contaminated]

    def method_description(self) -> str:
        return paragraph(super().method_description(), self.search.outliers.method_description())

    def results(self) -> dict[str, Any]:
        parts = self.parts
        results = {
            "n_outside": parts.outside.sum(),
            "n_flagged": self.search.outliers.flagged.sum(),
            "ids": parts.curves.ids,
            **{name: getattr(parts, name) for name in ("depth", "central", "reach", "outside")},
        }
        if (planted := self.planted) is not None:
            results |= {"n_planted": planted.sum(), "n_found": (parts.outside & planted).sum()}
        return results

    def on_gesture(self, click: CellPicked | Picked) -> dict[str, object]:
        parts = self.parts
        if isinstance(click, CellPicked):
            return {"curve": self.ranking[min(click.row, parts.curves.n - 1)] + 1}
        for place, (label, channel) in enumerate(self.panels):
            if click.figure == boxplot.panel_name(place):
                rows = parts.box(label).peers.rows
                return {
                    "curve": rows[outliers.row_under(parts.curves.channel(channel).select(rows), click)] + 1
                }
        x, y = boxplot.places(parts, self.search.outliers)
        return {"curve": nearest_point(x, y, click) + 1} if np.isfinite(x + y).any() else {}
