"""One visitor's page without its widgets: requests go in, and frames come out."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from explorer.app.control_list import Control, data_control, list_controls, with_own_files
from explorer.app.export import PICTURES, PROJECT, export, menu, project_download
from explorer.app.loader import Loader, received
from explorer.app.report_desk import ReportDesk, add_to_report
from explorer.app.shared_results import SharedResults
from explorer.app.table_view import table_view
from explorer.app.whereabouts import Whereabouts
from explorer.pages import PageModel
from explorer.plots.gestures import Gesture
from explorer.reactive.jobs import Jobs
from explorer.reactive.reads import recording
from explorer.reactive.turns import turn
from explorer.stats.checks import InputError
from explorer.ui.frame import Download, Frame, nothing_to_show
from explorer.ui.requests import (
    AddToReport,
    Export,
    Load,
    ReportAction,
    Request,
    Restore,
    ShowTable,
    Uploaded,
    Work,
)

log = logging.getLogger(__name__)

# A text box has a value if it stands for too long a list.
PICKING = ("choice", "several", "data", "text")
OUR_FAULT = "This is a fault in FDA Explorer; the terminal has the details. Other settings may work."


class Session:
    """Without `background`, a frame waits for all the work that it shows. Sessions may have results `shared`."""

    def __init__(
        self, model: PageModel, *, background: bool = True, shared: SharedResults | None = None
    ) -> None:
        self.model, self.closed = model, False
        self._shared, self._is_borrowed = shared, False
        self.notify: Callable[[], None] = lambda: None
        self.jobs = Jobs(lambda: self.notify())
        self._drawing: Any = self.jobs.drawing if background else nullcontext
        self._controls: list[Control] = []
        self._problems: list[str] = []
        self.whereabouts, self._loader = Whereabouts(), Loader(model)
        self._desk = ReportDesk(model.workspace, type(model))
        self._drawn: object = None  # the choices that the last frame showed; None while one is being made
        model.param.watch(self._notify_if_stale, "revision")
        if shared is not None:
            shared.join(model)

    def frame(self, requests: Sequence[Request] = ()) -> Frame:
        model, self._drawn = self.model, None
        before = model.chosen
        replies = Frame()
        if any(request != {} for request in requests):  # progress alone leaves a notice standing
            self._problems = []
        for request in requests:
            self._problems.append(self._guarded(self._serve, request, replies))
        self._problems += [download.notice for download in replies.downloads]
        frame = self._draw()
        if frame.failure and requests and isinstance(requests[-1], Gesture):
            # The figure must not vanish from under the pointer, so the gesture is refused instead.
            model.choose(dict.fromkeys(model.chosen) | before)
            self._problems = [frame.failure]
            frame = self._draw()
        frame.downloads, frame.loader, frame.dialogs = replies.downloads, replies.loader, replies.dialogs
        if self.closed:  # the tab went while this frame was starting a job
            self.jobs.stop()
        self._notify_if_stale()
        return frame

    def close(self) -> None:
        self.closed = True
        self._desk.stop()
        self.jobs.stop()

    def _notify_if_stale(self, *_: object) -> None:
        """A program may change the model at any time."""
        if self._drawn is not None and self._drawn is not self.model.chosen:
            self.notify()

    def _guarded(self, action: Callable[..., None], *arguments: Any) -> str:
        """What went wrong, if anything."""
        try:
            with recording():
                action(*arguments)
        except InputError as error:
            return str(error)
        except Exception:
            log.exception("The page %s failed with %s", self.model.page_name(), self.model.chosen)
            return OUR_FAULT
        return ""

    def _serve(self, request: Request, replies: Frame) -> None:
        model = self.model
        match request:
            case Export():
                return replies.downloads.append(self._export(request))
            case ShowTable():
                self._require_numbers()
                with self._on_show():
                    return replies.dialogs.append({"tables": table_view(model, request.title)})
            case AddToReport():
                return replies.dialogs.append({"added": self._add_to_report(request.figure)})
            case ReportAction():
                return self._desk.serve(request, replies)
            case Uploaded():
                request = received(model.workspace, request)
            case Gesture():
                # A borrowed frame shows finished work, which this model may not have done yet.
                with nullcontext() if self._is_borrowed else self._drawing():
                    return self._problems.extend(model.apply(model.tab.on_gesture(request)))
        with self._drawing():
            match request:
                case InputError():
                    raise request
                case Restore():
                    self._problems += self.whereabouts.go(model, request.settings, afresh=True)
                case Load() | Uploaded():
                    replies.loader.append(self._loader.serve(request))
                case Work(run=True):
                    self.jobs.run_again()
                case Work():
                    self.jobs.stop()
                case Mapping():
                    self._problems += self.whereabouts.go(model, request)

    def _export(self, request: Export) -> Download:
        if request.form == PROJECT:
            return project_download(self.model.workspace)
        if request.form not in PICTURES:
            self._require_numbers(will_compute_again=request.part == "handout")
        with self._on_show():
            return export(self.model, request.form, request.part, request.size)

    @contextmanager
    def _on_show(self) -> Iterator[None]:
        """Inside the block, unfinished work is as the page shows it."""
        with self.model.pinned(), self._drawing() if self.jobs.unfinished() else nullcontext():
            yield

    def _require_numbers(self, *, will_compute_again: bool = False) -> None:
        """Unfinished work has figures, but only some tabs have numbers for it."""
        if work := self.jobs.unfinished():
            if work["running"]:
                raise InputError("The computation has not finished, so there are no numbers to export yet.")
            if will_compute_again or not self.model.tab.exports_when_stopped:
                raise InputError("The computation was stopped before it had this: press Run again.")

    def _add_to_report(self, figure: str) -> str:
        """A report finishes all work, so it would not show the figures of unfinished work."""
        if work := self.jobs.unfinished():
            advice = "wait for it" if work["running"] else "press Run again"
            raise InputError(f"Only finished work can be added to the report: {advice}.")
        with self.model.pinned():
            return add_to_report(self.model, figure)

    def _draw(self) -> Frame:
        model = self.model
        with turn(), self._drawing():
            self._guarded(self._follow_workspace)
            with model.pinned():
                frame = self._borrowed() or self._computed()
                drawn = model.chosen
            model.announce()
        self.jobs.drop_unused()
        frame.work = self.jobs.unfinished()
        frame.problems = [text for text in dict.fromkeys(self._problems) if text not in ("", frame.failure)]
        choices = [control for control in frame.controls if control["kind"] in PICKING and "value" in control]
        frame.subject = [control["value"] for control in choices]
        self._controls, self._drawn = frame.controls, drawn
        return frame

    def _follow_workspace(self) -> None:
        self._problems += self.whereabouts.follow_workspace(self.model)

    def _borrowed(self) -> Frame | None:
        """The frame that was computed for these settings before, perhaps for another visitor."""
        frame = self._shared.frame_for(self.model) if self._shared else None
        self._is_borrowed = frame is not None and not self._guarded(self._make_own, frame)
        return frame if self._is_borrowed else None

    def _make_own(self, frame: Frame) -> None:
        self.whereabouts.record(self.model, frame)
        frame.controls = with_own_files(self.model, frame.controls)

    def _computed(self) -> Frame:
        model, frame = self.model, Frame(controls=self._controls)
        is_away = self.whereabouts.lacks_data(model)
        with recording() as read:
            frame.failure = self._guarded(self._fill, frame)
        shown = set(read)
        if frame.failure:
            title = "The data are not here" if is_away else "Nothing to show with these settings"
            frame.board = nothing_to_show(title, frame.failure)
            shown |= {*(control["name"] for control in self._controls), *model.chosen}  # every way back
        faults = [
            self._guarded(self.whereabouts.record, model, frame),
            self._guarded(self._list_controls, frame, shown),
            frame.failure or self._guarded(self._list_exports, frame),
        ]
        if self._shared and not (any(faults) or self.jobs.unfinished()):
            self._shared.offer(model, frame)
        return frame

    def _fill(self, frame: Frame) -> None:
        if self.whereabouts.lacks_data(self.model):
            self.model.contents_of("data")  # raises, in words that ask for the file
        tab = self.model.tab
        frame.question = tab.question
        frame.formula, frame.caption = tab.formula(), f"{tab.caption()} {tab.hint()}".strip()
        frame.board, frame.answer = tab.board(), self.model.answer()

    def _list_controls(self, frame: Frame, shown: set[str]) -> None:
        is_away = self.whereabouts.lacks_data(self.model)
        frame.controls = (
            data_control(self.model) if is_away else list_controls(self.model, shown, self._controls)
        )

    def _list_exports(self, frame: Frame) -> None:
        in_view = [control["kind"] for control in frame.controls if not control["folded"]]
        frame.exports = menu(self.model, has_slider="slider" in in_view)
