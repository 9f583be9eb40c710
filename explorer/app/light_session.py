"""A page in a process that it shares with others. When it turns out to be heavy, it asks to be moved."""

import time
from collections.abc import Sequence
from copy import copy
from typing import Any, NamedTuple

from explorer.app.session import Session
from explorer.app.whereabouts import Whereabouts
from explorer.data.files import DataFile
from explorer.pages import PageModel
from explorer.sources.data_sets import DataSet
from explorer.sources.workspace import Workspace
from explorer.stats.progress import Cancelled, listening
from explorer.ui.frame import Frame
from explorer.ui.requests import Export, Request

# Of processor time, for a frame or a job. The work done until then is repeated in the worker.
MOST_SECONDS = 0.5
# With a larger file, one call into a library could hold the interpreter for longer than a move should take.
MOST_BYTES = 500_000
MOST_UNPACKED_BYTES = 3_000_000


class Opening(NamedTuple):
    """All that another process needs to go on with a page."""

    page: type[PageModel]
    chosen: dict[str, Any]
    whereabouts: Whereabouts


class LightSession:
    """In place of a frame it may give an Opening, with which a worker should serve the same requests."""

    def __init__(self, session: Session) -> None:
        self._session, self._was_slow = session, False

    def frame(self, requests: Sequence[Request] = ()) -> Frame | Opening:
        session = self._session
        opening = Opening(type(session.model), session.model.chosen, copy(session.whereabouts))
        return opening if self._is_heavy(requests) else self._try(requests) or opening

    def close(self) -> None:
        self._session.close()

    def _is_heavy(self, requests: Sequence[Request]) -> bool:
        return (
            self._was_slow
            or self._session.jobs.longest_seconds > MOST_SECONDS
            or any(isinstance(request, Export) and request.form == "html" for request in requests)
        )

    def _try(self, requests: Sequence[Request]) -> Frame | None:
        deadline = time.thread_time() + MOST_SECONDS

        def give_up_if_slow(*_: object) -> None:
            if self._session.closed or time.thread_time() > deadline:
                raise Cancelled

        try:
            with listening(give_up_if_slow):
                return self._session.frame(requests)
        except Cancelled:
            return None
        finally:
            self._was_slow = time.thread_time() > deadline


class LightFiles:
    """A workspace that cancels the frame, and so sends its page to a worker, in place of giving it a heavy file."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def __getattr__(self, name: str) -> Any:
        return getattr(self._workspace, name)

    def origin(self, data_set: DataSet) -> Any:
        origin, kept = self._workspace.origin(data_set), self._workspace.listing().get(data_set.digest)
        if isinstance(origin, DataFile):
            # Until it has been read, nobody knows what a file that is not text unpacks to.
            is_packed = any(b"\0" in part.content[:1000] for part in (origin, *origin.parts))
            if origin.size > MOST_BYTES or (is_packed if kept is None else kept.size > MOST_UNPACKED_BYTES):
                raise Cancelled
        return origin
