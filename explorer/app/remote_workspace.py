"""A visitor's workspace as a worker process sees it. A file crosses over only when a page there asks for it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

from explorer.sources.data_sets import DataSet
from explorer.sources.workspace import Kept, Visit, Workspace
from explorer.stats.progress import Cancelled


@dataclass(frozen=True)
class Answer:
    value: Any = None
    error: BaseException | None = None

    @classmethod
    def of(cls, work: Callable[[], Any]) -> "Answer":
        try:
            return cls(work())
        except (Exception, Cancelled) as error:
            return cls(error=error)

    def outcome(self) -> Any:
        if self.error is not None:
            raise self.error
        return self.value


@dataclass(frozen=True)
class Call:
    method: str
    arguments: tuple[Any, ...]
    options: dict[str, Any]
    is_awaited: bool = True

    def serve(self, workspace: Workspace, reply: Callable[[Answer], None]) -> None:
        answer = Answer.of(lambda: getattr(workspace, self.method)(*self.arguments, **self.options))
        if self.is_awaited:
            reply(answer)


class RemoteWorkspace:
    """The usual frame makes no call that it must wait for, since a busy server is slow to answer."""

    def __init__(self, send: Callable[[Call], None]) -> None:
        self._send, self._lock = send, Lock()
        self._answers: SimpleQueue[Answer | None] = SimpleQueue()
        self._in_use: WeakValueDictionary[str, Any] = WeakValueDictionary()
        self.known_listing: dict[str, Kept] | None = None  # until a call may have changed it

    def __getattr__(self, method: str) -> Any:
        return partial(self._call, method)

    def listing(self) -> dict[str, Kept]:
        if (listing := self.known_listing) is None:
            listing = self.known_listing = self._call("listing")
        return listing

    def note(self, visit: Visit) -> None:
        self._send(Call("note", (visit,), {}, is_awaited=False))

    def origin(self, data_set: DataSet) -> Any:
        if (known := self._in_use.get(data_set.digest)) is not None:
            self._call("require", data_set)
            return known
        return self._in_use.setdefault(data_set.digest, self._call("origin", data_set))

    def _call(self, method: str, *arguments: Any, **options: Any) -> Any:
        with self._lock:
            self._send(Call(method, arguments, options))
            if (answer := self._answers.get()) is None:
                self._answers.put(None)  # for later calls too
                raise Cancelled
            self.known_listing = None
        return answer.outcome()

    def take_answer(self, answer: Answer) -> None:
        self._answers.put(answer)

    def close(self) -> None:
        self._answers.put(None)
