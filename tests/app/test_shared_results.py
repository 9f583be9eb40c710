"""A room's pages share their results, and no visitor can tell but by the speed."""

import gc
import pickle
import threading
from functools import partial
from types import FunctionType, ModuleType

import numpy as np
import pytest

from explorer.app.catalogue import all_pages, find_page
from explorer.app.session import Session
from explorer.app.shared_results import SharedResults
from explorer.data.files import DataFile
from explorer.pages import PageModel, Tab
from explorer.plots.figures import Board, Figure
from explorer.plots.gestures import Picked
from explorer.plots.layers import Line
from explorer.reactive import Integer, background, stage
from explorer.reactive.jobs import Run
from explorer.reactive.model import Model, Part
from explorer.sources.workspace import Workspace
from explorer.stats.progress import report
from explorer.ui.frame import Frame
from explorer.ui.requests import Export, Uploaded, Work
from tests.data.files import text, wide
from tests.sessions import tabs_of

GO = threading.Event()
STARTED = []


def slow_square(size):
    STARTED.append(size)
    while not GO.wait(0.005):
        report(0.5)
    return size**2


class SquareModel(PageModel):
    title = "Square"
    size = Integer(3, (1, 99), label="Size", doc="What is squared.")

    @stage
    def squaring(self):
        return background(partial(slow_square, self.size))


class SquareTab(Tab[SquareModel]):
    def formula(self):
        return ""

    def answer(self):
        return "stopped" if self.model.squaring.stopped else str(self.model.squaring.value)

    def board(self):
        return Board([])

    def results(self):
        return {"square": self.model.squaring.result}

    def on_gesture(self, gesture):
        return {"size": self.model.squaring.value}


@pytest.fixture
def visit():
    def opened(page, workspace=None, **settings):
        page = find_page(page) if isinstance(page, str) else page
        sessions.append(Session(page(workspace, **settings), shared=shared))
        return sessions[-1]

    shared, sessions = SharedResults(), []
    GO.clear()
    STARTED.clear()
    yield opened
    for session in sessions:
        session.close()


def finished(session, *requests):
    news = threading.Event()
    session.notify = news.set
    frame = session.frame(requests)
    while frame.work:
        assert news.wait(120)
        news.clear()
        frame = session.frame()
    return frame


def upload(name, seed=0):
    values = np.random.default_rng(seed).normal(size=(12, 20)).cumsum(axis=1)
    return Uploaded("data", DataFile(name, text(wide(range(20), values, range(12), ["a", "b"] * 6)).encode()))


def visitors_things(model):
    """The models and workspaces that can be reached from its stages. A job's run has the pages that follow it."""
    seen, found, waiting = {}, [], [result for _, result in model.stages.values()]
    while waiting:
        if id(thing := waiting.pop()) in seen or isinstance(thing, type | ModuleType | Run):
            continue
        seen[id(thing)] = thing
        if isinstance(thing, Model | Part | Workspace):
            found.append(thing)
        elif isinstance(thing, FunctionType):
            waiting += [thing.__closure__, thing.__defaults__]
        else:
            waiting += gc.get_referents(thing)
    return found


def test_a_second_visitor_computes_nothing_that_the_first_has(visit, monkeypatch):
    first = visit("mahalanobis", data="growth").frame([{"alpha": "0.5"}])
    monkeypatch.setattr(
        "explorer.plots.rkhs.mahalanobis.board", lambda *_: pytest.fail("It was drawn again.")
    )
    second = visit("mahalanobis", data="growth").frame([{"alpha": "0.5"}])
    assert (second.answer, second.controls, second.query) == (first.answer, first.controls, first.query)


def test_each_visitor_is_offered_only_their_own_files(visit):
    for session, name in (visit("fpca"), "first.csv"), (visit("fpca"), "second.csv"):
        session.frame([upload(name)])
        frame = session.frame([{"data": "growth"}])
        assert [other for other in ("first.csv", "second.csv") if other.encode() in pickle.dumps(frame)] == [
            name
        ]


def test_the_address_of_a_visitors_file_shows_another_visitor_nothing(visit):
    owner, other = visit("fpca"), visit("fpca")
    owner.frame([upload("mine.csv")])
    frame = other.frame([owner.model.address()])
    assert "The server does not have it" in frame.failure
    assert not {id(kept) for _, kept in owner.model.stages.values()} & {
        id(kept) for _, kept in other.model.stages.values() if kept is not None
    }


def test_the_file_that_the_server_was_started_with_is_shared(visit):
    loading, rooms = Session(find_page("fpca")()), [Workspace(), Workspace()]
    loading.frame([upload("common.csv")])
    for room in rooms:
        room.start_with(loading.model.workspace)
    first, second = (visit("fpca", room) for room in rooms)
    first.frame([loading.model.address()])
    second.frame([loading.model.address() | {"k": "1"}])
    assert second.model.source.curves is first.model.source.curves
    assert not visitors_things(first.model)


def test_one_job_serves_all_who_wait_for_it_and_stop_is_each_visitors_own(visit):
    leader, follower = visit(SquareModel), visit(SquareModel)
    assert leader.frame().work["running"]
    assert follower.frame().work["running"]
    assert leader.frame([Work(run=False)]).answer == "stopped"
    assert follower.frame().work["running"]
    GO.set()
    assert finished(follower).answer == "9"
    assert STARTED == [3]


def test_a_job_ends_with_its_last_follower_and_can_be_run_again(visit):
    sessions = [visit(SquareModel), visit(SquareModel)]
    for session in sessions:
        session.frame()
    run = sessions[0].model.squaring.run
    sessions[0].close()
    assert not run.stopped
    sessions[1].frame([Work(run=False)])
    run.thread.join()
    GO.set()
    assert finished(sessions[1], Work(run=True)).answer == "9"


@pytest.mark.parametrize("request_", [Picked("", 0, 0), Export("csv", "")])
def test_a_borrowed_frame_can_be_clicked_and_exported(visit, request_):
    GO.set()
    finished(first := visit(SquareModel))
    finished(first, {"size": "5"})  # so that nobody holds the stage
    second = visit(SquareModel)
    assert second.frame().answer == "9"
    frame = finished(second, request_)
    assert not frame.problems
    assert frame.answer == "81" if isinstance(request_, Picked) else b"9" in frame.downloads[0].content


def test_the_frames_that_were_longest_unused_make_room():
    shared, models = SharedResults(most_bytes=40_000), [SquareModel(size=size) for size in (4, 5, 6)]
    frame = Frame(board=Board([[Figure("line", "Line", [Line(np.arange(1000.0), np.ones(1000))])]]))
    for model in models:
        shared.frame_for(models[0])
        shared.offer(model, frame)
    assert [shared.frame_for(model) is not None for model in models] == [True, False, True]


@pytest.mark.sweep
@pytest.mark.parametrize("name", [name for name, page in all_pages().items() if not page.has_own_workers])
def test_what_is_shared_belongs_to_no_visitor(visit, name):
    """A stage that kept its model would follow the lender's settings."""
    lender = visit(name)
    for tab in tabs_of(lender):
        own, borrowed = finished(lender, tab), visit(name).frame([lender.model.changed()])
        assert pickle.dumps(borrowed.board) == pickle.dumps(pickle.loads(pickle.dumps(own.board)))
        borrowed.board = own.board
        assert borrowed == own
        assert not visitors_things(lender.model)
