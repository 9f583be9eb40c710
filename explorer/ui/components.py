"""A page as Panel components: the whole, its controls alone, or its board alone. Their code is in assets/page/."""

import json
from base64 import b64encode
from typing import Any, ClassVar

import param
from markupsafe import escape
from panel.custom import Child, Children

from explorer.stats.memo import cached_property
from explorer.ui.assets import asset_text, import_map, joined_assets
from explorer.ui.formula import formula_pane
from explorer.ui.frame import Frame
from explorer.ui.live_board import LiveBoard
from explorer.ui.live_page import LivePage
from explorer.ui.ordering import InOrder
from explorer.ui.private_api import RenderedOnce


class _Live(RenderedOnce):
    """Shows the frames of a live page, and passes on what its browser asks."""

    state = param.String(doc="The frame as JSON, since Bokeh would walk through a dictionary several times.")

    _importmap: ClassVar[Any] = import_map("page")
    _stylesheets: ClassVar[list[str]] = [asset_text("theme.css"), joined_assets("page", ".css")]

    def __init__(self, live: LivePage, **values: Any) -> None:
        super().__init__(**{"margin": 0} | values)
        self._live, self.serial = live, 0
        self._frames, self._order = 0, InOrder()
        self._awaits_reply = False
        live.attach(self)

    def _handle_msg(self, data: Any) -> None:
        for message in self._order.due(data):
            self._take(message)

    def _take(self, data: Any) -> None:
        self.serial = int(data.get("serial", self.serial))
        self._awaits_reply |= data["kind"] in ("export", "upload", "load", "tables", "report")
        wants_more = self._live.on_message(data)
        if data["kind"] == "upload":  # Jupyter merges the messages that queue up, and then refuses their size
            self._send_msg({"wantsMore": wants_more})

    def show_frame(self, frame: Frame, serial: int, confirm: bool) -> None:
        self._frames += 1
        shown = ("controls", "problems", "caption", "query", "carry", "workspace", "work", "exports")
        state = {name: getattr(frame, name) for name in shown}
        self._send_state(frame, state | {"frame": self._frames, "serial": serial, "confirm": confirm})
        if self._awaits_reply:
            for file in frame.downloads:
                self._send_msg(
                    {"name": file.name, "type": file.type, "data": b64encode(file.content).decode()}
                )
            for reply in frame.loader:
                self._send_msg({"loader": json.dumps(reply)})
            for reply in frame.dialogs:
                self._send_msg({"dialog": json.dumps(reply)})
        self._awaits_reply &= serial < self.serial

    def _send_state(self, frame: Frame, state: dict[str, Any]) -> None:
        # As a message, because Panel 1.9 walks through every model of the page when a parameter changes.
        with param.discard_events(self):
            self.state = json.dumps(state)
        self._send_msg(self.state)


class Controls(_Live):
    """A page's side panel: the controls that apply, and the Export menu."""

    _esm = 'export { renderControls as render } from "fda-explorer/parts.js"'


class Board(_Live):
    """A page's question, formula, answer and figures. They follow the page's model."""

    question = param.String()
    formula: Any = Child()
    plots = Children(doc="They change only when the figures themselves do.")

    _esm = 'export { renderBoard as render } from "fda-explorer/parts.js"'

    def __init__(self, live: LivePage, **values: Any) -> None:
        self._board = LiveBoard(live.ask)
        self._subject: object = None
        formula = formula_pane(has_fonts=values.get("owns_address", False))
        super().__init__(live, question=live.question, formula=formula, **values)

    def _send_state(self, frame: Frame, state: dict[str, Any]) -> None:
        self._board.uses_fingers, self._board.is_dragging = self._live.uses_fingers, self._live.is_dragging
        state |= self._board.draw(frame.board, self._live.look, afresh=frame.subject != self._subject)
        state |= {"question": frame.question, "answer": str(escape(frame.answer))}
        self._subject = frame.subject
        self.formula.object = f"${frame.formula}$" if frame.formula else ""
        if self._board.panes == self.plots:
            super()._send_state(frame, state)
        else:
            self.param.update(state=json.dumps(state), plots=self._board.panes)


class Page(Board):
    """A whole page. Its `model` holds the settings and results; `controls` and `board` can be laid out apart."""

    owns_address = param.Boolean(
        doc="Whether it has the browser's tab to itself, and keeps its settings in the URL."
    )
    dark = param.Boolean(doc="Whether it opens in the dark theme.")
    scenes: Any = param.List(doc="The steps of its lesson.")

    _esm = 'export { render } from "fda-explorer/page.js"'

    @property
    def model(self) -> Any:
        return self._live.model

    @cached_property
    def controls(self) -> Controls:  # type: ignore[override]  # in place of Panel's, which would list `state`
        return Controls(self._live, width=262, height=self.height)

    @cached_property
    def board(self) -> Board:
        return Board(self._live, sizing_mode="stretch_width", height=self.height)
