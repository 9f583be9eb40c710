"""What a tab shows while its background work is unfinished."""

from abc import abstractmethod
from typing import Any

from explorer.pages import ModelType, Tab
from explorer.plots.common import curves_board
from explorer.plots.figures import PENDING, Board, Figure
from explorer.reactive import Job


def status(*jobs: Job[Any]) -> str:
    """The words that follow the name of unfinished work: "The alignment was stopped".

    Jobs are given in the order in which they run, since reading one starts it.
    """
    awaited = next((job for job in jobs if not job.done), None)
    return "was stopped" if awaited is not None and awaited.stopped else "is under way"


def pending_figure(name: str, title: str) -> Figure:
    return Figure(name, title, message=PENDING)


class WaitingTab(Tab[ModelType]):
    """A tab that shows only the curves until its work is done."""

    @abstractmethod
    def waiting_sentence(self) -> str:
        """Empty once the work is done."""

    @abstractmethod
    def ready_answer(self) -> str: ...

    @abstractmethod
    def ready_board(self) -> Board: ...

    @abstractmethod
    def ready_findings(self) -> list[Any]: ...

    def waiting_board(self) -> Board:
        return curves_board(self.source.curves)

    def answer(self) -> str:
        return self.waiting_sentence() or self.ready_answer()

    def board(self) -> Board:
        return self.waiting_board() if self.waiting_sentence() else self.ready_board()

    def findings(self) -> list[Any]:
        return [] if self.waiting_sentence() else self.ready_findings()
