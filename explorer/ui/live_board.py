"""The plots of a page, kept from frame to frame."""

from collections.abc import Callable, Hashable
from typing import Any

import panel as pn

from explorer.plots.captions import caption
from explorer.plots.figures import Board
from explorer.plots.gestures import Gesture
from explorer.plots.look import Look
from explorer.ui.live_figure import LiveFigure, plot_key
from explorer.ui.shared_parts import SharedParts


class LiveBoard:
    def __init__(self, on_gesture: Callable[[Gesture], None]) -> None:
        self._on_gesture, self._shared = on_gesture, SharedParts()
        self._figures: dict[Hashable, tuple[LiveFigure, Any]] = {}
        self.uses_fingers = False

    @property
    def panes(self) -> list[Any]:
        return [pane for _, pane in self._figures.values()]

    def draw(self, board: Board, look: Look, afresh: bool) -> dict[str, Any]:
        """Updates the plots, and returns the cards that hold them."""
        drawn: dict[Hashable, tuple[LiveFigure, Any]] = {}
        cards: list[dict[str, Any]] = []
        for row, figures in enumerate(board.rows):
            for figure in map(look.figure, figures):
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
                cards.append(card)
                if not figure.is_plot:
                    continue
                key = plot_key(figure)
                live, pane = self._figures.get(key, (None, None))
                if live is None or live.look != look:
                    live = LiveFigure(figure, look, self._shared, self._on_gesture, replaces=live)
                    pane = pn.pane.Bokeh(live.plot, sizing_mode="stretch_both", margin=0)
                live.pointer.is_finger = self.uses_fingers
                live.update(figure, afresh)
                card |= {"plot": len(drawn), "id": live.plot.id}
                drawn[key] = live, pane
        self._figures = drawn
        return {"cards": cards, "heights": list(board.heights or [1] * len(board.rows))}
