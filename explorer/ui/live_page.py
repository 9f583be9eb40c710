"""Joins a page's session to its components: requests go to the worker, and frames come back as one patch each."""

import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

import panel as pn

from explorer.plots.look import Look
from explorer.reactive.worker import LatestWins
from explorer.sources.project import require_upload_size
from explorer.ui.frame import Frame, FrameMaker
from explorer.ui.requests import Decoder, Request, supersedes


class Component(Protocol):
    serial: int  # of the last message from its browser

    def show_frame(self, frame: Frame, serial: int, confirm: bool) -> None: ...


class Asked(NamedTuple):
    request: Request
    serials: dict[Component, int]
    paces_itself: bool = False  # a slider sends its next value only once the last is painted


class Reply(NamedTuple):
    frame: Frame
    serials: dict[Component, int]
    confirm: bool  # whether the next frame waits until this one is painted


class LivePage:
    """`first` are the requests that the page opens with. `admit` raises InputError for too large an upload."""

    def __init__(
        self,
        session: FrameMaker,
        question: str,
        first: Sequence[Request] = (),
        *,
        model: Any = None,
        look: Look | None = None,
        admit: Callable[[str, int], None] = require_upload_size,
    ) -> None:
        self.session, self.question, self.model, self.look = session, question, model, look or Look()
        self.frame: Frame | None = None
        self._components: list[Component] = []
        self._replies: deque[Reply] = deque()
        self._decoder = Decoder(admit)
        self._worker = LatestWins(self._compute, self._show_when_safe, _supersedes)
        self._document = pn.state.curdoc
        self._is_served = bool(self._document and self._document.session_context)
        self._has_browser = self.uses_fingers = self.is_dragging = False
        session.notify = self._refresh
        if self._is_served:
            pn.state.on_session_destroyed(lambda _: session.close())
            for request in first or [{}]:
                self.ask(request)
        else:
            self.frame = session.frame(first)

    def attach(self, component: Component) -> None:
        self._components.append(component)
        if self.frame is not None:
            component.show_frame(self.frame, 0, False)

    def on_message(self, message: Mapping[str, Any]) -> bool:
        """Whether a further chunk of an upload is wanted."""
        match message["kind"]:
            case "ready":  # a frame that was sent before the browser listened may not have reached it
                self._has_browser, self.uses_fingers = True, bool(message.get("usesFingers"))
                self.ask({})
            case "painted":
                self._worker.confirm()
            case "closed":
                self.session.close()
            case "look":
                self.look = Look(bool(message["dark"]), bool(message["large"]))
                self.ask({})
            case kind:
                self.is_dragging = message.get("isDrag") is True
                if (request := self._decoder.decode(message)) is None:
                    return True
                self.ask(request, paces_itself=kind == "set")
        return False

    def ask(self, request: Request, paces_itself: bool = False) -> None:
        serials = {component: component.serial for component in self._components}
        self._worker.submit(Asked(request, serials, paces_itself))

    def _refresh(self) -> None:
        """From any thread. Until a browser listens, only a change that a program made is drawn, and at once."""
        if self._has_browser:
            self._worker.from_thread(partial(self.ask, {}))
        elif not self._is_served and threading.current_thread() is threading.main_thread():
            self._show(self.session.frame(), {}, False)

    def _compute(self, batch: list[Asked]) -> Reply:
        frame = self.session.frame([asked.request for asked in batch])
        confirm = self._has_browser and not all(asked.paces_itself for asked in batch)
        return Reply(frame, batch[-1].serials, confirm)

    def _show_when_safe(self, reply: Reply) -> bool:
        self._replies.append(reply)
        pn.state.execute(self._show_replies, schedule=True)
        return reply.confirm

    def _show_replies(self) -> None:
        """In order. Panel drops the changes made after a browser has fetched the document and before it has loaded."""
        session = getattr(self._document and self._document.session_context, "session", None)
        if session is not None and session.connection_count and not pn.state.loaded:
            return pn.state.onload(partial(pn.state.execute, self._show_replies, schedule=True))
        while self._replies:
            self._show(*self._replies.popleft())

    def _show(self, frame: Frame, serials: dict[Component, int], confirm: bool) -> None:
        self.frame = frame
        # One message for the whole frame, so that the browser never paints half of one.
        with pn.io.unlocked():
            for component in self._components:
                component.show_frame(frame, serials.get(component, 0), confirm)
        if not self._is_served:
            pn.io.push_notebook(*self._components)  # type: ignore[arg-type]


def _supersedes(new: Asked, old: Asked) -> bool:
    return supersedes(new.request, old.request)
