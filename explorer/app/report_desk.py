"""Serves the Report dialog: it edits the workspace's report, and makes its file while the page stays usable."""

from collections.abc import Callable
from functools import partial
from typing import Any

from explorer.app.export.remaking import missing_data, report_download
from explorer.app.export.report_section import reportable
from explorer.app.whereabouts import as_query
from explorer.pages import PageModel
from explorer.plots.text import plain_text
from explorer.reactive.jobs import Run
from explorer.sources.data_sets import DataSet
from explorer.sources.report import LONGEST_COMMENT, LONGEST_TITLE, MOST_ENTRIES, Entry, Report
from explorer.sources.source import SAMPLES
from explorer.sources.workspace import Workspace
from explorer.stats.checks import InputError
from explorer.stats.words import count
from explorer.ui.frame import Frame
from explorer.ui.requests import ReportAction

Task = Callable[[Workspace], Any]


def add_to_report(model: PageModel, figure: str) -> str:
    """Adds the figure of this name, or else all the tab's, and says what came of it."""
    if not model.tab.has_results:
        raise InputError("With these settings the page has no result to add to the report.")
    names = tuple(one.name for one in reportable(model.tab.board()) if figure in ("", one.name))
    if not names:
        raise InputError("The page no longer shows that figure, so it was not added to the report.")
    sentence = plain_text(model.tab.conclusion())
    entry = Entry(model.page_name(), model.address(), names, model.tab.heading, str(sentence))
    before = {one.key: one.figures for one in model.workspace.report().entries}
    after = model.workspace.edit_report(partial(Report.extended_by, other=Report(entries=(entry,))))
    number = [one.key for one in after.entries].index(entry.key) + 1
    if not (new := set(names) - set(before.get(entry.key, ()))):
        return f"That is in the report already, in analysis {number}."
    where = "to" if entry.key in before else "as"
    return f"Added to the report: {count(len(new), 'figure')}, {where} analysis {number}."


class ReportDesk:
    """`perform` runs a task on the workspace, perhaps in another process. The browser asks for its progress."""

    def __init__(
        self,
        workspace: Workspace,
        page: type[PageModel],
        perform: Callable[[Task, Workspace], Any] | None = None,
    ) -> None:
        self._workspace, self._page = workspace, page
        self._perform = perform or (lambda task, workspace: task(workspace))
        self._making: Run | None = None

    def serve(self, request: ReportAction, replies: Frame) -> None:
        try:
            problems = self._act(request)
            if self._making is not None and self._making.progress.done:
                problems = self._deliver(self._making, replies)
        except InputError as error:
            problems = [str(error)]
        report = self._workspace.report()
        view = {
            "title": report.title,
            "entries": list(map(self._entry_view, report.entries)),
            "limits": {"entries": MOST_ENTRIES, "title": LONGEST_TITLE, "comment": LONGEST_COMMENT},
            "making": None if self._making is None else self._making.progress.share,
            "problems": problems,
            "opens": request.action == "open",
        }
        replies.dialogs.append({"report": view})

    def stop(self) -> None:
        making, self._making = self._making, None
        if making is not None:
            making.stopped = True

    def _act(self, request: ReportAction) -> list[str] | None:
        """None leaves standing the problems that the dialog shows."""
        key, text = request.key, request.text
        edits: dict[str, Callable[[Report], Report]] = {
            "title": lambda report: report.with_title(text),
            "heading": lambda report: report.with_heading(key, text),
            "comment": lambda report: report.with_comment(key, text),
            "up": lambda report: report.with_entry_moved(key, -1),
            "down": lambda report: report.with_entry_moved(key, 1),
            "remove": lambda report: report.without(key),
        }
        if request.action in edits:
            self._workspace.edit_report(edits[request.action])
        elif request.action == "make":
            self.stop()
            task = partial(report_download, form=text, own_page=self._page)
            self._making = Run(partial(self._perform, task, self._workspace), lambda: None, is_awaited=False)
        elif request.action == "stop":
            self.stop()
        return None if request.action == "refresh" else []

    def _deliver(self, making: Run, replies: Frame) -> list[str]:
        self._making = None
        if making.progress.error is not None:
            raise making.progress.error
        download, problems = making.progress.value
        replies.downloads.append(download)
        return [*problems, "The file says so in its place: do not send it as it is."] if problems else []

    def _entry_view(self, entry: Entry) -> dict[str, Any]:
        return {
            "key": entry.key,
            "heading": entry.heading,
            "about": ", ".join([*_data_title(entry), count(len(entry.figures), "figure")]),
            "sentence": entry.sentence,
            "comment": entry.comment,
            "missing": missing_data(entry, self._workspace),
            "page": entry.page,
            "query": as_query(entry.settings),
            "isThisPage": entry.page == self._page.page_name(),
        }


def _data_title(entry: Entry) -> list[str]:
    text = entry.settings.get("data", "")
    try:
        return [SAMPLES[text].title if text in SAMPLES else DataSet.parse(text).title] if text else []
    except InputError:
        return []
