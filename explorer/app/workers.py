"""Processes that compute frames and reports, so that those cannot hold the server's interpreter.

Heavy pages and reports go to workers. A shared server also has the hall: one process for all its light pages.
"""

import gc
import inspect
import multiprocessing
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing.reduction import recv_handle, send_handle
from queue import SimpleQueue
from typing import Any, TypeVar

import explorer
from explorer.app.catalogue import all_pages
from explorer.app.light_session import LightSession, Opening
from explorer.app.remote_workspace import Answer, Call, RemoteWorkspace
from explorer.app.session import Session
from explorer.app.shared_results import SharedResults
from explorer.reactive.jobs import SECONDS_BETWEEN_UPDATES
from explorer.sources.workspace import Workspace
from explorer.stats.checks import InputError
from explorer.stats.progress import Cancelled, listening, report
from explorer.stats.studies.batches import settle_worker
from explorer.ui.frame import Frame, nothing_to_show
from explorer.ui.requests import Request

# Each takes about 150 MB. Further heavy pages share them.
MOST_WORKERS = min(max(os.cpu_count() or 1, 4), 8)
LOST = "The process that computed this page has ended, perhaps for lack of memory: reload the page."
TASK_LOST = "The process that did this work has ended, perhaps for lack of memory."

T = TypeVar("T")

_spawning = multiprocessing.get_context("spawn")


class Workers:
    """One is kept ready, since a new one takes seconds to load the libraries. One that falls idle is ended."""

    def __init__(self, *, has_hall: bool = False) -> None:
        self.has_hall, self._lock = has_hall, threading.Lock()
        self._workers: list[_Worker] = []
        self._hall: _Worker | None = None

    def keep_one_ready(self) -> None:
        with self._lock:
            if self.has_hall:
                self._living_hall()
            self._replenish()

    def _living_hall(self) -> "_Worker":
        if self._hall is None or not self._hall.process.is_alive():
            self._hall = _Worker(shares_results=True, is_hall=True)
        return self._hall

    def _replenish(self) -> None:
        self._workers = [worker for worker in self._workers if worker.process.is_alive()]
        if len(self._workers) < MOST_WORKERS and all(worker.pages for worker in self._workers):
            self._workers.append(_Worker(shares_results=self.has_hall))

    def open(self, opening: Opening, workspace: Workspace, notify: Callable[[], None]) -> "RemoteSession":
        connection, worker = self._connect((opening.page, frozenset(opening.chosen.items())))
        return RemoteSession(connection, opening, workspace, notify, lambda: self._leave(worker))

    def open_in_hall(
        self, opening: Opening, workspace: Workspace, notify: Callable[[], None]
    ) -> "RemoteSession":
        with self._lock:
            connection = self._living_hall().connect()
        return RemoteSession(connection, opening, workspace, notify, lambda: None)

    def perform(self, task: Callable[[Workspace], T], workspace: Workspace) -> T:
        """Waits for a worker to run the task, and reports its progress here, where it can be cancelled."""
        connection, worker = self._connect()
        try:
            connection.send(task)
            while True:
                message = connection.recv() if connection.poll(SECONDS_BETWEEN_UPDATES) else None
                if isinstance(message, Answer):
                    return message.outcome()
                if isinstance(message, Call):
                    message.serve(workspace, connection.send)
                else:
                    report(message)
        except (EOFError, OSError):
            raise InputError(TASK_LOST) from None
        finally:
            connection.close()
            self._leave(worker)

    def _connect(self, settings: Hashable = None) -> tuple[Any, "_Worker"]:
        """In a room, pages with the same `settings` go to one worker, which does their work once."""
        with self._lock:
            self._replenish()
            alike = [worker for worker in self._workers if settings in worker.recent_settings]
            worker = min(alike or self._workers, key=lambda worker: worker.pages)
            if self.has_hall and settings is not None:
                worker.recent_settings.append(settings)
            worker.pages += 1
            connection = worker.connect()
            self._replenish()
        return connection, worker

    def _leave(self, worker: "_Worker") -> None:
        with self._lock:
            worker.pages -= 1
            if not worker.pages and worker in self._workers:
                self._workers.remove(worker)
                worker.process.kill()  # it may be in the middle of a long call
                self._replenish()

    def close(self) -> None:
        with self._lock:
            for worker in filter(None, [*self._workers, self._hall]):
                worker.process.kill()
            self._workers, self._hall = [], None


class _Worker:
    def __init__(self, *, shares_results: bool, is_hall: bool = False) -> None:
        self.pages = 0
        self.recent_settings: deque[Hashable] = deque(maxlen=8)
        self._door, theirs = _spawning.Pipe()
        self.process = _spawning.Process(
            target=_work, args=[theirs, os.getpid(), shares_results, is_hall], daemon=True
        )
        self.process.start()
        theirs.close()

    def connect(self) -> Any:
        ours, theirs = _spawning.Pipe()
        # Pickling it instead would keep a copy open here, and a worker's early death would go unnoticed.
        with theirs, suppress(OSError, RuntimeError):
            send_handle(self._door, theirs.fileno(), self.process.pid)
        return ours


class RemoteSession:
    """Sends lists of requests, and gets a frame for each. None means progress one way, and goodbye the other.

    The visitor's workspace stays here, and the worker makes calls on it. The hall may answer with an Opening.
    """

    def __init__(
        self,
        connection: Any,
        opening: Opening,
        workspace: Workspace,
        notify: Callable[[], None],
        on_close: Callable[[], None],
    ) -> None:
        self.notify, self._connection, self._on_close = notify, connection, on_close
        self._workspace = workspace
        self._frames: SimpleQueue[Frame | Opening | None] = SimpleQueue()
        self._sending, self._closing = threading.Lock(), threading.Lock()
        self._send(opening)
        threading.Thread(target=self._listen, daemon=True).start()

    def frame(self, requests: Sequence[Request] = ()) -> Frame | Opening:
        self._send((list(requests), self._workspace.listing()))
        if (frame := self._frames.get()) is not None:
            return frame
        self._frames.put(None)  # for later requests too
        return Frame(board=nothing_to_show("Nothing to show", LOST), failure=LOST)

    def close(self) -> None:
        if self._closing.acquire(blocking=False):
            threading.Thread(target=self._say_goodbye, daemon=True).start()

    def _say_goodbye(self) -> None:
        self._on_close()
        self._send(None)

    def _send(self, message: object) -> None:
        with self._sending, suppress(OSError):
            self._connection.send(message)

    def _listen(self) -> None:
        for message in _messages(self._connection):
            if message is None:
                self.notify()
            elif isinstance(message, Call):
                message.serve(self._workspace, self._send)
            else:
                self._frames.put(message)
        self._frames.put(None)
        self.notify()


def _messages(connection: Any) -> Iterator[Any]:
    with suppress(EOFError, OSError):
        while True:
            yield connection.recv()


def load_solvers() -> None:
    """Or else the first page that needs one would wait for it."""
    for name in ("scipy.optimize", "scipy.signal", "sklearn.linear_model"):
        import_module(name)
    inspect.getmembers(explorer)  # the library's own names are imported on first use too
    gc.freeze()  # or every collection would walk through all the libraries again


def favour_replies() -> None:
    """For a process whose threads answer many visitors."""
    # Each reply makes many short system calls, and after each it waits this long for a computing thread.
    sys.setswitchinterval(0.003)
    gc.set_threshold(20_000)


def _work(door: Any, server: int, shares_results: bool, is_hall: bool) -> None:
    settle_worker(server, gives_way=not is_hall)
    favour_replies()
    all_pages()
    load_solvers()
    shared = SharedResults() if shares_results else None
    with suppress(EOFError, OSError):
        while True:
            connection = type(door)(recv_handle(door))
            threading.Thread(target=_serve, args=[connection, shared, is_hall], daemon=True).start()


def _serve(connection: Any, shared: SharedResults | None, is_hall: bool) -> None:
    with connection, suppress(EOFError, OSError, Cancelled):
        if isinstance(wanted := connection.recv(), Opening):
            _serve_page(connection, wanted, shared, is_hall)
        else:
            _perform(connection, wanted)


def _perform(connection: Any, task: Callable[[Any], Any]) -> None:
    """It is cancelled when the other end closes."""
    told_at = 0.0

    def send(message: Call | float) -> None:
        try:
            connection.send(message)
            if isinstance(message, Call) and message.is_awaited:
                workspace.take_answer(connection.recv())
        except (EOFError, OSError):
            raise Cancelled from None

    def tell(share: float, _: object) -> None:
        nonlocal told_at
        if time.monotonic() - told_at > SECONDS_BETWEEN_UPDATES:
            told_at = time.monotonic()
            send(share)

    workspace = RemoteWorkspace(send)
    with listening(tell):
        answer = Answer.of(lambda: task(workspace))
    connection.send(answer)


def _serve_page(connection: Any, opening: Opening, shared: SharedResults | None, is_hall: bool) -> None:
    sending = threading.Lock()

    def send(message: Frame | Opening | Call | None = None) -> None:
        with sending, suppress(OSError):
            connection.send(message)

    def stop_if_closed(*_: object) -> None:
        if session.closed:
            raise Cancelled

    def answer(requests: list[Request]) -> None:
        with suppress(Cancelled), listening(stop_if_closed):
            send(drawer.frame(requests))

    page, chosen, whereabouts = opening
    workspace: Any = RemoteWorkspace(send)
    model = page(workspace)
    model.choose(dict.fromkeys(model.chosen) | chosen)
    session = Session(model, shared=shared)
    drawer = LightSession(session) if is_hall else session
    session.notify, session.whereabouts = send, whereabouts
    for message in _messages(connection):
        if message is None:
            break
        if isinstance(message, Answer):
            workspace.take_answer(message)
        else:
            requests, workspace.known_listing = message
            threading.Thread(target=answer, args=[requests], daemon=True).start()
    workspace.close()
    session.close()
