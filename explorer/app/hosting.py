"""A served page starts beside the other light ones, and moves to a worker process when it turns out to be heavy."""

from collections.abc import Callable, Sequence
from typing import Any

from explorer.app.catalogue import find_page
from explorer.app.export import PROJECT, project_download
from explorer.app.light_session import LightFiles, LightSession, Opening
from explorer.app.loader import received
from explorer.app.report_desk import ReportDesk
from explorer.app.session import Session
from explorer.app.whereabouts import Whereabouts, listed
from explorer.app.workers import RemoteSession, Workers
from explorer.pages import PageModel
from explorer.stats.checks import InputError
from explorer.ui.frame import Frame
from explorer.ui.requests import Export, Load, ReportAction, Request, Uploaded


class HostedSession:
    """`on_activity` is called whenever the visitor does something."""

    def __init__(
        self, model: PageModel, workers: Workers, on_activity: Callable[[], None] = lambda: None
    ) -> None:
        self.notify: Callable[[], None] = lambda: None
        self.closed = self._is_drawing = False
        self._workers, self._workspace, self._on_activity = workers, model.workspace, on_activity
        self._desk = ReportDesk(model.workspace, type(model), workers.perform)
        self._session = self._open(model)
        self._workspace.watch(self)

    def _open(self, model: PageModel) -> Session | LightSession | RemoteSession:
        light_files: Any = LightFiles(model.workspace)
        if self._workers.has_hall and not model.has_own_workers:
            opening = Opening(type(model), model.chosen, Whereabouts())
            return self._workers.open_in_hall(opening, light_files, self._notify)
        session = Session(model)
        session.notify = self._notify
        if model.has_own_workers:
            return session
        model.workspace = light_files
        return LightSession(session)

    def _notify(self) -> None:
        if not self.closed:
            self.notify()

    def workspace_changed(self) -> None:
        if not self._is_drawing:
            self._notify()

    def frame(self, requests: Sequence[Request] = ()) -> Frame:
        if any(request != {} for request in requests):
            self._on_activity()
        replies = Frame()
        self._is_drawing = True
        try:
            frame = self._frame([self._without_files(request, replies) for request in requests])
        finally:
            self._is_drawing = False
        if frame.workspace and frame.workspace["entries"] != listed(self._workspace.listing()):
            self._notify()  # another tab has changed them meanwhile
        frame.downloads += replies.downloads
        frame.dialogs += replies.dialogs
        return frame

    def _without_files(self, request: Request, replies: Frame) -> Request:
        """Files go into the workspace and come out of it here, so that no worker has to pass them on."""
        if isinstance(request, Uploaded):
            return received(self._workspace, request)
        if isinstance(request, ReportAction):
            self._desk.serve(request, replies)
            return {}
        if isinstance(request, Export) and request.form == PROJECT:
            try:
                replies.downloads.append(project_download(self._workspace))
            except InputError as error:
                return error
            return {}
        return request

    def _frame(self, requests: list[Request]) -> Frame:
        if isinstance(self._session, Session):
            return self._stay(self._session, requests)
        while isinstance(reply := self._session.frame(requests), Opening):
            self._session.close()
            if self.closed:
                return Frame()
            self._session = self._workers.open(reply, self._workspace, self._notify)
            if self.closed:  # in the meantime
                self._session.close()
        return reply

    def _stay(self, here: Session, requests: list[Request]) -> Frame:
        """The page cannot move, so files that are dropped on it are read in a worker, by a page that takes no data."""
        loads, replies = [request for request in requests if isinstance(request, Load)], []
        if loads:
            opening = Opening(find_page("geometry"), {}, Whereabouts())
            reader: Any = self._workers.open(opening, self._workspace, lambda: None)
            replies = reader.frame(loads).loader
            reader.close()
        frame = here.frame([request for request in requests if not isinstance(request, Load)])
        frame.loader += replies
        return frame

    def close(self) -> None:
        self.closed = True
        self._desk.stop()
        self._session.close()
