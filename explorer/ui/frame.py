"""Everything that a page shows at one moment, as plain data that can come from another process."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from explorer.plots.figures import Board, Figure
from explorer.ui.requests import Request


@dataclass(frozen=True)
class Download:
    name: str
    type: str
    content: bytes
    notice: str = ""  # a flaw that the user should know of


@dataclass
class Frame:
    question: str = ""  # the tab's; if empty, the page's
    formula: str = ""
    answer: str = ""
    board: Board = Board([])  # noqa: RUF009 (it is frozen)
    caption: str = ""
    controls: list[dict[str, Any]] = field(default_factory=list)
    exports: list[tuple[str, str, str]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # with requests that were refused
    failure: str = ""  # why there are no results
    query: str = ""
    subject: object = None  # when this changes, the old axes and zoom mean nothing
    carry: dict[str, str] | None = None  # the `query` for links to the pages that take these `data`
    workspace: dict[str, Any] = field(default_factory=dict)  # the visitor's data sets, for the loader's list
    work: dict[str, Any] | None = None  # unfinished background work
    downloads: list[Download] = field(default_factory=list)
    loader: list[dict[str, Any]] = field(default_factory=list)  # its replies to the requests
    dialogs: list[dict[str, Any]] = field(default_factory=list)  # replies about the report and the tables


def nothing_to_show(title: str, reason: str) -> Board:
    return Board([[Figure("failure", title, message=reason)]])


class FrameMaker(Protocol):
    """It calls `notify`, from any thread, when a new frame would differ although nothing was asked."""

    notify: Callable[[], None]

    def frame(self, requests: Sequence[Request] = ()) -> Frame: ...

    def close(self) -> None: ...
