from abc import abstractmethod
from typing import Any

import numpy as np

from explorer.pages import Tab
from explorer.pages.fpca.model import FpcaModel
from explorer.plots.data import components
from explorer.plots.figures import Figure
from explorer.plots.gestures import Lassoed, Picked
from explorer.sources.curves import filled_marks
from explorer.stats.checks import Array
from explorer.stats.result_tables import ResultTable


class ScoresTab(Tab[FpcaModel]):
    """What the tabs that show components and their scores share."""

    @property
    @abstractmethod
    def pca(self) -> Any: ...

    @property
    def kept(self) -> int:
        """How many components the tables and results hold."""
        return max(self.model.across, self.model.up)

    @property
    def axes(self) -> tuple[int, int]:
        """The components across and up, from 0. Smoothing may leave fewer than the sliders offer."""
        most = len(self.pca.eigenvalues)
        return min(self.model.across, most) - 1, min(self.model.up, most) - 1

    @property
    def plotted_scores(self) -> Array:
        return self.pca.scores[:, self.axes].T

    @property
    def selected_rows(self) -> list[int]:
        return [number - 1 for number in self.model.selected]

    def scores_figure(self, row: int | None = None) -> Figure:
        return components.scores(self.pca, *self.axes, self.selected_rows, row, self.model.colouring)

    def on_gesture(self, gesture: Lassoed | Picked) -> dict[str, object]:
        if not isinstance(gesture, Lassoed):
            return {}
        return {"selected": (np.flatnonzero(gesture.contains(*self.plotted_scores)) + 1).tolist()}

    def findings(self) -> list[Any]:
        return [self.pca]

    def tables(self) -> list[ResultTable]:
        return [*self.pca.tables(self.kept), *self.selection_tables()]

    def selection_tables(self) -> list[ResultTable]:
        rows = self.selected_rows
        return [self.pca.scores_table("Selected curves", self.kept, rows)] if rows else []

    def results(self) -> dict[str, Any]:
        pca, rows, kept = self.pca, self.selected_rows, self.kept
        joint = len(self.model.channels) > 1
        return {
            "eigenvalues": pca.eigenvalues,
            "explained": pca.explained,
            "cumulative": pca.cumulative,
            **({"channels": pca.channels, "channel_shares": pca.channel_shares} if joint else {}),
            "grid": pca.grid,
            "mean": pca.mean,
            "components": pca.components[:kept].T,
            "ids": pca.ids,
            "labels": pca.labels,
            "scores": pca.scores[:, :kept],
            "mostly_filled": filled_marks(self.source.curves),
            "selected": {"ids": pca.ids[rows], "scores": pca.scores[rows, :kept]} if rows else None,
        }
