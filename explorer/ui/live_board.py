"""The plots of a page, kept from frame to frame."""

from collections.abc import Callable
from typing import Any, NamedTuple

import panel as pn

from explorer.plots.captions import caption
from explorer.plots.figures import Board, Figure
from explorer.plots.gestures import Gesture
from explorer.plots.look import Look
from explorer.ui.live_figure import LiveFigure
from explorer.ui.shared_parts import SharedParts


class Kept(NamedTuple):
    live: LiveFigure
    pane: Any


class LiveBoard:
    def __init__(self, on_gesture: Callable[[Gesture], None]) -> None:
        self._on_gesture, self._shared = on_gesture, SharedParts()
        self._kept: dict[str, Kept] = {}  # by the names of their figures
        self.uses_fingers = False

    @property
    def panes(self) -> list[Any]:
        return [kept.pane for kept in self._kept.values()]

    def draw(self, board: Board, look: Look, afresh: bool) -> dict[str, Any]:
        """Updates the plots, and returns the cards that hold them."""
        rows = [list(map(look.figure, figures)) for figures in board.rows]
        plotted = [figure for figures in rows for figure in figures if figure.is_plot]
        with self._shared.batch:
            self._kept = self._plots_for(plotted, look)
            for figure in plotted:
                live = self._kept[figure.name].live
                live.pointer.is_finger = self.uses_fingers
                live.update(figure, afresh)
        cards = [self._card(figure, row) for row, figures in enumerate(rows) for figure in figures]
        return {"cards": cards, "heights": list(board.heights or [1] * len(rows))}

    def _plots_for(self, figures: list[Figure], look: Look) -> dict[str, Kept]:
        """A new figure takes over the plot of one that has gone, if it can: a new plot is slow to build."""
        names = {figure.name for figure in figures}
        spare = [kept for name, kept in self._kept.items() if name not in names]
        plots = {}
        for figure in figures:
            own = [self._kept[figure.name]] if figure.name in self._kept else []
            kept = next((kept for kept in own + spare if kept.live.can_show(figure, look)), None)
            if kept is None:
                restyled = next((live for live, _ in own if live.can_show(figure, live.look)), None)
                live = LiveFigure(figure, look, self._shared, self._on_gesture, replaces=restyled)
                kept = Kept(live, pn.pane.Bokeh(live.plot, sizing_mode="stretch_both", margin=0))
            plots[figure.name], spare = kept, [other for other in spare if other is not kept]
        return plots

    def _card(self, figure: Figure, row: int) -> dict[str, Any]:
        card = {
            "name": figure.name,
            "row": row,
            "width": figure.width,
            "kind": "plot" if figure.is_plot else "message" if figure.message else "table",
            "gesture": "crop" if figure.crop else figure.gesture or "",
            "explained": bool(figure.sentence),
            "linked": figure.link is not None,
            "caption": str(caption(figure, on_page=True)),
        }
        if figure.is_plot:
            card |= {"plot": list(self._kept).index(figure.name), "id": self._kept[figure.name].live.plot.id}
        return card
