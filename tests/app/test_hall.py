"""On a shared server the light pages are computed in one further process. `benchmarks.classroom` has the times."""

import threading
import time
from types import SimpleNamespace

import pytest

from explorer.app.catalogue import find_page
from explorer.app.light_session import Opening
from explorer.app.whereabouts import Whereabouts
from explorer.app.workers import LOST, Workers
from explorer.data.files import DataFile
from explorer.reactive import jobs
from explorer.sources.workspace import Workspace
from explorer.stats.progress import report
from explorer.ui.requests import Export, Uploaded
from tests.app.test_room import Counted, two_classes
from tests.sessions import open_session


@pytest.fixture(scope="module")
def pool():
    yield (workers := Counted(has_hall=True))
    workers.close()


def test_a_light_page_is_the_same_in_the_hall_and_costs_the_server_nothing(hosted, pool, monkeypatch):
    requests = [{"alpha": "0.5"}, {"view": "outliers"}, {"alpha": "banana"}, Export("csv", "")]
    alone = open_session("mahalanobis", data="growth")
    expected = [alone.frame([request]) for request in requests]
    monkeypatch.setattr("explorer.app.session.Session.frame", lambda *_: pytest.fail("It was computed here."))
    for session in (hosted("mahalanobis", data="growth") for _ in range(2)):
        for request, here in zip(requests, expected, strict=True):
            there = session.frame([request])
            there.board = here.board
            assert there == here
    assert pool.opened == 0


def test_a_small_file_is_read_in_the_hall_and_a_large_one_in_a_worker(hosted, pool):
    session = hosted("data", workspace := Workspace())
    assert "9 curves" in session.frame([Uploaded("data", DataFile("small.csv", two_classes(9, 9)))]).answer
    assert pool.opened == 0
    assert (workspace.visits()[-1].page, workspace.visits()[-1].data_set.name) == ("data", "small.csv")
    frame = session.frame([Uploaded("data", DataFile("large.csv", two_classes(400, 100)))])
    assert "400 curves" in frame.answer
    assert [entry["title"] for entry in frame.workspace["entries"]] == ["small.csv", "large.csv"]
    assert pool.opened == 1


def test_a_file_that_another_tab_loads_during_a_frame_is_not_missed(hosted, monkeypatch):
    workspace, told = Workspace(), threading.Event()
    session, loading = hosted("fpca", workspace), open_session("data", workspace=workspace)
    session.notify = told.set

    def note(visit):
        monkeypatch.undo()
        loading.frame([Uploaded("data", DataFile("late.csv", two_classes(9, 9)))])

    monkeypatch.setattr(workspace, "note", note)
    assert session.frame().workspace["entries"] == []
    assert told.is_set()
    assert [entry["title"] for entry in session.frame().workspace["entries"]] == ["late.csv"]


def test_a_hall_that_dies_is_told_of_and_replaced(hosted, pool):
    (session := hosted("fpca")).frame()
    pool.close()
    assert session.frame([{"k": "3"}]).failure == LOST
    assert "3 components" in hosted("fpca", k=3).frame().answer


@pytest.mark.parametrize("has_hall", [True, False])
def test_only_a_room_sends_heavy_pages_with_the_same_settings_to_one_worker(has_hall):
    workers, page = Workers(has_hall=has_hall), find_page("covariance")
    try:
        for seed in (1, 1, 2, 1):
            workers.open(Opening(page, {"seed": seed}, Whereabouts()), Workspace(), print)
        loads = [worker.pages for worker in workers._workers if worker.pages]
    finally:
        workers.close()
    assert loads == ([3, 1] if has_hall else [1, 1, 1, 1])


def updates_in_ten_seconds(followers, monkeypatch):
    clock, told, followed = SimpleNamespace(now=0.0), [], threading.Event()
    monkeypatch.setattr(jobs, "time", SimpleNamespace(**vars(time) | {"monotonic": lambda: clock.now}))

    def work():
        followed.wait()
        for tenth in range(1, 101):
            clock.now = tenth / 10
            report(tenth / 100)

    run = jobs.Run(work, lambda: told.append(clock.now), is_awaited=False)
    for _ in range(followers - 1):
        run.follow(lambda: None)
    followed.set()
    run.thread.join()
    return told[:-1]  # the last tells of the end


def test_a_job_that_a_room_follows_shows_its_progress_less_often(monkeypatch):
    assert len(updates_in_ten_seconds(1, monkeypatch)) == 33
    assert updates_in_ten_seconds(100, monkeypatch) == [5.1]
