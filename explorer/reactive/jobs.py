"""Work that takes seconds. While a page is drawn it runs in the background, shows progress and can be stopped."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from explorer.reactive.reads import note_reads
from explorer.reactive.tracing import called, named
from explorer.reactive.turns import let_frames_pass
from explorer.stats.progress import Cancelled, SoFar, listening, report

T = TypeVar("T")

SECONDS_BETWEEN_UPDATES = 0.25
# Each page that follows a job draws every update, so a room gets fewer, or the job itself would starve.
SECONDS_PER_FOLLOWER = 0.05
# Work this short is waited for, so that the page does not flash a progress bar.
GRACE_SECONDS = 0.025
# Slow work starts after a rest as long as itself, up to this. A dragged slider has moved on by then.
LONGEST_REST_SECONDS = 0.1

_drawing: ContextVar["Jobs | None"] = ContextVar("drawing", default=None)


@dataclass(frozen=True, eq=False)
class Progress:
    """Until the work is done, `value` is its latest partial result, or None."""

    share: float = 0
    value: Any = None
    done: bool = False
    error: Exception | None = None


def background(work: partial[T], when: bool = True) -> "Job[T]":
    """What a stage returns for slow work. Where `when` is false, the work is small enough to be done at once."""
    return Job(work, when)


class Job(Generic[T]):
    """It starts when it is first read. Only a page that is being drawn sees it unfinished; other readers wait."""

    def __init__(self, work: partial[T], in_background: bool) -> None:
        self.work, self._in_background = work, in_background
        self.run: Run | None = None
        self._outcome: Progress | None = None

    @property
    def progress(self) -> Progress:
        if (jobs := _drawing.get()) is not None and self._in_background and self._outcome is None:
            progress = jobs.progress_of(self)
        else:
            progress = self._outcome or self._finish()
        if progress.done:
            self._outcome = progress
        else:
            note_reads({self: progress})
        return progress

    def _finish(self) -> Progress:
        if (run := self.run) is not None:
            run.thread.join()
            if run.progress.done:
                return run.progress
        return Progress(1, self.work(), done=True)

    @property
    def value(self) -> T | None:
        if (progress := self.progress).error is not None:
            raise progress.error
        return progress.value

    @property
    def result(self) -> T:
        """For a page's `results`, which are asked for only when the work is done."""
        value = self.value
        assert value is not None
        return value

    @property
    def done(self) -> bool:
        return self.progress.done

    @property
    def stopped(self) -> bool:
        """On the page that is being drawn. It may go on for other visitors."""
        return not self.done and (jobs := _drawing.get()) is not None and jobs.has_stopped(self)

    def standing_for(self, real: "Job[T]", name: str) -> "Job[T]":
        """In a script, this job's call with the value that the real one has found."""
        work: Any = self.work
        value = named(called(work.func, work.args, work.keywords, real.value), name)
        self._outcome = Progress(real.progress.share, value, real.done)
        return self


class Run:
    """One attempt at a job, in a thread. Only that thread sets `progress`, and only others set `stopped`.

    Several pages may follow it, and it stops when the last has left.
    """

    def __init__(
        self, work: Callable[[], Any], notify: Callable[[], None], is_awaited: bool, rest: float = 0
    ) -> None:
        self.progress, self.stopped = Progress(), False
        self.seconds = 0.0  # of processor time
        self._followers, self._lock = [notify], threading.Lock()
        self._waiting = notify if is_awaited else None  # the page that waits for it needs no telling
        self._so_far: SoFar = None
        self._updated = self._paused = time.monotonic()
        self.thread = threading.Thread(target=self._work, args=[work, rest], daemon=True)
        self.thread.start()
        if is_awaited:
            self.thread.join(GRACE_SECONDS)
            self._waiting = None

    def follow(self, notify: Callable[[], None]) -> bool:
        """False if it has stopped."""
        with self._lock:
            self._followers.append(notify)
            return not self.stopped

    def leave(self, notify: Callable[[], None]) -> None:
        with self._lock:
            self._followers = [other for other in self._followers if other is not notify]
            self.stopped |= not self._followers

    def _notify(self) -> None:
        for notify in self._followers:
            if notify is not self._waiting:
                notify()

    def _work(self, work: Callable[[], Any], rest: float) -> None:
        try:
            if self._waiting is None:
                time.sleep(rest)
                self._pause()
            with listening(self._hear):
                outcome = Progress(1, work(), done=True)
        except Cancelled:
            return
        except Exception as error:
            outcome = Progress(1, done=True, error=error)
        self.seconds, self.progress = time.thread_time(), outcome
        self._notify()

    def _pause(self) -> None:
        let_frames_pass()
        self._paused = time.monotonic()
        if self.stopped:
            raise Cancelled

    def _hear(self, share: float, so_far: SoFar) -> None:
        self.seconds, self._so_far = time.thread_time(), so_far or self._so_far
        if self.stopped or time.monotonic() - self._paused > GRACE_SECONDS:
            self._pause()
        interval = max(SECONDS_BETWEEN_UPDATES, SECONDS_PER_FOLLOWER * len(self._followers))
        if time.monotonic() - self._updated > interval:
            value, self._so_far = self._so_far() if self._so_far else self.progress.value, None
            self.progress, self._updated = Progress(share, value), time.monotonic()
            self._notify()


class Jobs:
    """The background work of one page. `notify` is called, from a job's thread, when there is more to show."""

    def __init__(self, notify: Callable[[], None]) -> None:
        self._notify = notify
        self._runs: dict[Job, Run] = {}
        self._stopped: dict[Job, Progress] = {}
        self._shown: dict[Job, Progress] = {}
        self._rests: dict[object, float] = {}  # of the functions that outlasted the grace when they last ran

    @contextmanager
    def drawing(self) -> Iterator[None]:
        """Inside the block no job is waited for, and each keeps the progress that it had when first read."""
        self._shown = {}
        token = _drawing.set(self)
        try:
            yield
        finally:
            _drawing.reset(token)

    def progress_of(self, job: Job) -> Progress:
        if job not in self._runs:
            if (run := job.run) is None or not run.follow(self._notify):
                rest = self._rests.get(_kind(job), 0)
                run = job.run = Run(job.work, self._notify, is_awaited=not rest, rest=rest)
            self._runs[job] = run
        progress = self._runs[job].progress
        return self._shown.setdefault(job, progress if progress.done else self._stopped.get(job, progress))

    def has_stopped(self, job: Job) -> bool:
        return job in self._stopped

    def drop_unused(self) -> None:
        """Ends the jobs that the last drawing had no use for."""
        self._forget(lambda job: job not in self._shown or self._shown[job].done)

    def _forget(self, unwanted: Callable[[Job], bool]) -> None:
        for job in list(filter(unwanted, self._runs)):
            run = self._runs.pop(job)
            run.leave(self._notify)
            self._stopped.pop(job, None)
            self._note_length(_kind(job), run)

    def _note_length(self, kind: object, run: Run) -> None:
        if run.progress.done:
            self._rests[kind] = min(run.seconds, LONGEST_REST_SECONDS) if run.seconds >= GRACE_SECONDS else 0
        elif not self._rests.get(kind):
            self._rests[kind] = LONGEST_REST_SECONDS

    def stop(self) -> None:
        for job, run in list(self._runs.items()):
            run.leave(self._notify)
            self._stopped.setdefault(job, run.progress)

    def run_again(self) -> None:
        self._forget(self.has_stopped)

    @property
    def longest_seconds(self) -> float:
        """The most processor time that a job which is still running has taken."""
        running = [run for job, run in self._runs.items() if not (self.has_stopped(job) or run.progress.done)]
        return max((run.seconds for run in running), default=0)

    def unfinished(self) -> dict[str, Any] | None:
        """What the last drawing was still waiting for, if anything."""
        shown = {job: self._shown[job] for job in self._runs if job in self._shown}
        if not (shares := {job: progress.share for job, progress in shown.items() if not progress.done}):
            return None
        return {"running": not all(map(self.has_stopped, shares)), "share": min(shares.values())}


def allow_interruption() -> None:
    """While a page is drawn, lets whoever listens to progress cancel the frame."""
    if _drawing.get() is not None:
        report(0)


def _kind(job: Job) -> object:
    """The same for the jobs that a stage makes as its settings change."""
    return getattr(job.work.func, "__func__", job.work.func)
