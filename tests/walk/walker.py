"""One seeded walk over a page. It raises at a traceback, NaN on screen, a stale plot or a hang."""

import signal
import threading
import time
import warnings
from contextlib import contextmanager
from functools import partial
from unittest.mock import patch
from urllib.parse import parse_qsl

import numpy as np

from explorer.app import session as sessions
from explorer.plots.gestures import Gesture
from explorer.reactive import jobs
from explorer.stats.progress import report
from tests.sessions import assert_presentable, open_session
from tests.walk.awkward import brought, contents
from tests.walk.checks import assert_exportable, assert_no_nan, assert_same_picture
from tests.walk.moves import random_move

HANG_SECONDS = 300


class Walk:
    """`data` is a sample, an awkward file, or empty for the page's own choice.

    Background jobs wait until the walk lets them run, so that its path does not depend on timing. It ends early at
    jobs that take more than `patience` seconds of CPU; with 0 they never start. With `watch`, it also checks
    their partial results.
    """

    def __init__(self, page, data, seed, *, patience, watch=False):
        self.page, self.data, self.patience, self.watch = page, data, patience, watch
        self.rng = np.random.default_rng([seed, *page.encode(), *data.encode()])
        self.moves, self.link, self.slowest = [], "", (0, "")
        self._go, self._news, self._sessions, self._workers = threading.Event(), threading.Event(), [], []

    def __str__(self):
        return f"/{self.page}?{self.link} on {self.data or 'the default data'!r}, after {self.moves}"

    def run(self, steps):
        with self._watched():
            session = self._open()
            data = brought(self.data)[1] if self.data in contents() else self.data
            start = {"data": data} if data else {}
            frame = self._draw(session, start)
            for _ in range(steps):
                if self.rng.random() < 0.4 and not (frame := self._finished(session, frame)):
                    return
                self.moves.append(random_move(frame, self.rng, keep_data=bool(self.data)))
                frame = self._draw(session, self.moves[-1])
            if (frame := self._finished(session, frame)) and steps:
                self._compare_with_its_link(frame)
                if frame.exports and not frame.work and self.patience:
                    assert_exportable(session.model)

    def _compare_with_its_link(self, frame):
        session = self._open()
        fresh = session.frame([dict(parse_qsl(frame.query))])
        assert not fresh.problems or frame.failure, f"the link is refused: {fresh.problems}"
        if not fresh.problems and (fresh := self._finished(session, fresh)):
            assert_same_picture(frame, fresh)

    def _open(self):
        session = open_session(
            self.page, live=True, workspace=brought(self.data)[0] if self.data in contents() else None
        )
        session.notify = self._news.set
        self._sessions.append(session)
        return session

    def _draw(self, session, move):
        started = time.thread_time()
        frame = session.frame([move])
        self.link = frame.query
        self.slowest = max(self.slowest, (time.thread_time() - started, frame.query))
        if isinstance(move, Gesture) or not move:
            frame.problems = []  # a gesture may be refused, with a sentence
        assert not frame.problems, f"a control's own value is refused: {frame.problems}"
        assert_presentable(frame)
        assert_no_nan(frame)
        return frame

    def _finished(self, session, frame):
        """The frame once its jobs are done, or None if they take too long."""
        end = time.process_time() + self.patience
        while frame.work and self.patience:
            self._go.set()
            while any(worker.is_alive() for worker in self._workers):
                if time.process_time() > end:
                    return None
                if self._news.wait(0.02):
                    self._news.clear()
                    if self.watch:
                        self._draw(session, {})
            self._go.clear()
            frame = self._draw(session, {})
        return frame

    def _held(self, work):
        self._go.wait()
        report(0)  # ends here if it was stopped while it waited
        return work()

    @contextmanager
    def _watched(self):
        def hang(*_):
            raise TimeoutError(f"hung for {HANG_SECONDS} seconds")

        def reraise(*_):
            raise

        def held_run(work, notify, **_):
            started = run(partial(self._held, work), notify, is_awaited=False)
            self._workers.append(started.thread)
            return started

        run, before = jobs.Run, signal.signal(signal.SIGALRM, hang)
        signal.alarm(HANG_SECONDS)
        with (
            patch.object(jobs, "Run", held_run),
            patch.object(sessions.log, "exception", reraise),
            warnings.catch_warnings(action="error", category=RuntimeWarning),
        ):
            try:
                yield
            except Exception as error:
                error.add_note(str(self))
                raise
            finally:
                try:
                    for session in self._sessions:
                        session.close()
                    self._go.set()
                    for worker in self._workers:  # one that cannot be stopped is a hang
                        worker.join()
                finally:
                    signal.alarm(0)
                    signal.signal(signal.SIGALRM, before)
