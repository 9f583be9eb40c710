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

# Plots that no figure needs at present. A slider or a tab that brings their figures back finds them ready.
MOST_SPARE = 10


class Kept(NamedTuple):
    live: LiveFigure
    pane: Any


class LiveBoard:
    def __init__(self, on_gesture: Callable[[Gesture], None]) -> None:
        self._on_gesture, self._shared = on_gesture, SharedParts()
        self._kept: list[Kept] = []  # the oldest first
        self._shown: dict[str, Kept] = {}  # by the names of their figures
        self.uses_fingers = self.is_dragging = False

    @property
    def panes(self) -> list[Any]:
        return [kept.pane for kept in self._kept]

    def draw(self, board: Board, look: Look, afresh: bool) -> dict[str, Any]:
        """Updates the plots, and returns the cards that hold them."""
        rows = [list(map(look.figure, figures)) for figures in board.rows]
        plotted = [figure for figures in rows for figure in figures if figure.is_plot]
        spare_before = self._unused()
        self._choose_plots(plotted, look)
        with self._shared.batch:
            for figure in plotted:
                kept = self._shown[figure.name]
                kept.live.pointer.is_finger = self.uses_fingers
                kept.live.update(figure, afresh or kept in spare_before, self.is_dragging)
        cards = [self._card(figure, row) for row, figures in enumerate(rows) for figure in figures]
        return {"cards": cards, "heights": list(board.heights or [1] * len(rows))}

    def _choose_plots(self, figures: list[Figure], look: Look) -> None:
        """A figure takes the plot that it last had, or else a spare one: a new plot is slow to build."""
        before, names = self._shown, {figure.name for figure in figures}
        self._kept, self._shown = [kept for kept in self._kept if kept.live.look == look], {}
        for figure in figures:
            free = [kept for kept in self._unused() if kept.live.can_show(figure)]
            own = [kept for kept in free if kept.live.name == figure.name]
            spare = [kept for kept in free if kept.live.name not in names]
            self._shown[figure.name] = next(iter(own + spare), None) or self._built(figure, look, before)
        surplus = self._unused()[:-MOST_SPARE]
        self._kept = [kept for kept in self._kept if kept not in surplus]

    def _unused(self) -> list[Kept]:
        return [kept for kept in self._kept if kept not in self._shown.values()]

    def _built(self, figure: Figure, look: Look, before: dict[str, Kept]) -> Kept:
        earlier = before.get(figure.name)
        restyled = earlier.live if earlier and earlier.live.can_show(figure) else None
        live = LiveFigure(figure, look, self._shared, self._on_gesture, replaces=restyled)
        self._kept.append(Kept(live, pn.pane.Bokeh(live.plot, sizing_mode="stretch_both", margin=0)))
        return self._kept[-1]

    def _card(self, figure: Figure, row: int) -> dict[str, Any]:
        card = {
            "name": figure.name,
            "row": row,
            "width": figure.width,
            "kind": "plot" if figure.is_plot else "message" if figure.message else "table",
            "gesture": "crop" if figure.crop else figure.gesture or "",
            "explained": bool(figure.sentence),
            "linked": figure.link is not None,
            "caption": str(caption(figure, on_page=True, by_finger=self.uses_fingers)),
        }
        if figure.is_plot:
            kept = self._shown[figure.name]
            card |= {"plot": self._kept.index(kept), "id": kept.live.plot.id}
        return card
