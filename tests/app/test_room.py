"""Whatever one visitor does, the others go on. `benchmarks.neighbours` has the times."""

import asyncio
import socket
import sys
from contextlib import ExitStack
from urllib.parse import urlsplit
from urllib.request import urlopen

import numpy as np
import psutil
import pytest

from explorer.app.catalogue import find_page
from explorer.app.light_session import MOST_BYTES, Opening
from explorer.app.opening import opening_settings
from explorer.app.whereabouts import Whereabouts
from explorer.app.workers import LOST, Workers
from explorer.data.files import DataFile
from explorer.sources.workspace import Workspace
from explorer.ui.requests import Export, Uploaded
from tests.browser import Visitor, run_async, serving
from tests.data.files import saved, text, wide
from tests.sessions import open_session
from tests.student import Student

HEAVY = "logistic?n=2000&m=1000&n_points=25&refine=true"


def two_classes(n, m, seed=0):
    labels = np.arange(n) % 2
    values = np.random.default_rng(seed).normal(size=(n, m)).cumsum(axis=1) + labels[:, None]
    return text(wide(range(m), values, range(n), ["ab"[label] for label in labels])).encode()


class Counted(Workers):
    opened = 0

    def open(self, *arguments):
        self.opened += 1
        return super().open(*arguments)


@pytest.fixture(scope="module")
def pool():
    yield (workers := Counted())
    workers.close()


def test_a_light_page_stays_in_the_server(hosted, pool):
    assert "12.0 components" in hosted("mahalanobis").frame().answer
    assert pool.opened == 0


def test_a_page_that_moves_to_a_worker_keeps_its_settings_and_the_request_in_hand(hosted, pool, monkeypatch):
    moving, staying = (
        hosted("mahalanobis", data="growth", curve=5),
        open_session("mahalanobis", data="growth", curve=5),
    )
    monkeypatch.setattr("explorer.app.light_session.MOST_SECONDS", 0)
    for request in [{"alpha": "0.5"}, {"view": "outliers"}, {"alpha": "banana"}, Export("csv", "")]:
        there, here = moving.frame([request]), staying.frame([request])
        assert (there.answer, there.query, there.problems) == (here.answer, here.query, here.problems)
        assert (there.controls, there.downloads) == (here.controls, here.downloads)
    assert pool.opened == 1


def test_a_large_file_is_read_in_a_worker_and_follows_its_visitor(hosted, pool):
    content = two_classes(400, 100)
    assert len(content) > MOST_BYTES
    workspace = Workspace()
    frame = hosted("data", workspace).frame([Uploaded("data", DataFile("large.csv", content))])
    assert "400 curves" in frame.answer
    assert pool.opened == 1
    following = hosted("fpca", workspace).frame([opening_settings(find_page("fpca"), workspace, {})])
    assert following.caption.startswith("400 curves")


def test_a_change_that_sends_the_page_to_a_worker_is_kept(hosted, pool, monkeypatch):
    (session := hosted("data", workspace := Workspace())).frame(
        [Uploaded("data", DataFile("a.csv", two_classes(9, 9)))]
    )
    assert pool.opened == 0
    monkeypatch.setattr("explorer.app.light_session.MOST_SECONDS", 0)
    session.frame([{"derivative": "1"}])
    assert pool.opened == 1
    assert [kept.data_set.title for kept in workspace.listing().values()] == ["a.csv, prepared"]
    [project] = session.frame([Export("project", "")]).downloads
    assert project.content.startswith(b"PK")


@pytest.mark.parametrize("page", ["fpca", "studies"])
def test_a_small_packed_file_is_not_unpacked_in_the_server(page, hosted, pool, monkeypatch):
    monkeypatch.setattr("explorer.data.reader.file_cells", lambda *_: pytest.fail("It was read here."))
    packed = DataFile("small.npz", saved(np.savez_compressed, np.random.default_rng(0).normal(size=(9, 20))))
    [reply] = hosted(page, workspace := Workspace()).frame([Uploaded("data", packed)]).loader
    assert reply["told"].startswith("Read small.npz as")
    assert (pool.opened, len(workspace.listing())) == (1, 1)


@pytest.mark.sweep
def test_a_worker_that_dies_is_told_of_and_replaced(hosted, pool, monkeypatch):
    monkeypatch.setattr("explorer.app.light_session.MOST_SECONDS", 0)
    (session := hosted("fpca")).frame()
    pool.close()
    assert session.frame([{"k": "3"}]).failure == LOST
    assert "3 components" in hosted("fpca", k=3).frame().answer


def test_a_worker_that_dies_while_it_starts_is_told_of():
    session = (workers := Workers()).open(
        Opening(find_page("fpca"), {}, Whereabouts()), Workspace(), lambda: None
    )
    workers.close()
    assert session.frame().failure == LOST


def processor_seconds(process):
    return sum(process.cpu_times()[:2])


@pytest.mark.sweep
def test_a_heavy_link_is_computed_outside_the_server_and_ends_with_its_tab():
    async def visit(link):
        server, neighbour, heavy = (
            psutil.Process(link.pid),
            Student(link, "mahalanobis"),
            Student(link, HEAVY),
        )
        await neighbour.join()
        await heavy.connect()
        async with asyncio.timeout(120):
            while not (busy := [child for child in server.children() if child.memory_info().rss > 2.5e8]):
                await asyncio.sleep(0.1)
        before = [processor_seconds(process) for process in (server, *busy)]
        for _ in range(5):
            neighbour.move()
            await neighbour.answered()
            await asyncio.sleep(0.3)
        assert heavy.sent or heavy.working, "the heavy page should still be computing"
        in_server, in_worker = np.subtract(
            [processor_seconds(process) for process in (server, *busy)], before
        )
        assert in_server < in_worker / 2
        heavy.leave()
        async with asyncio.timeout(60):
            while busy[0].is_running() and busy[0].status() != psutil.STATUS_ZOMBIE:
                await asyncio.sleep(0.1)
        neighbour.leave()
        return server.children()

    with serving() as link:
        children = run_async(visit(link))
    assert not psutil.wait_procs(children, timeout=20)[1], "workers outlive the server"


def test_visitors_who_upload_at_once_each_get_their_own_answer(server):
    async def visit(size):
        await (student := Student(server[0], "fisher")).join()
        await together.wait()
        student.upload(f"{size}.csv", two_classes(size, 30, seed=size))
        await student.answered()
        await student.until(lambda: not student.working)
        student.leave()
        return student.state["caption"]

    async def room():
        return await asyncio.gather(*map(visit, sizes))

    sizes, together = (40, 50, 60), asyncio.Barrier(3)
    for size, caption in zip(sizes, run_async(room()), strict=True):
        assert caption.startswith(f"{size} cases in 30 dimensions")


@pytest.mark.skipif(sys.platform == "win32", reason="has no such limit")
@pytest.mark.sweep
def test_a_low_limit_on_open_files_is_raised():
    as_on_macos = "from resource import *; setrlimit(RLIMIT_NOFILE, (256, getrlimit(RLIMIT_NOFILE)[1]))"
    with serving(after=as_on_macos) as link, ExitStack() as connections:
        for _ in range(400):
            connections.enter_context(
                socket.create_connection(("127.0.0.1", urlsplit(link).port), timeout=30)
            )
        assert b"FDA Explorer" in urlopen(link, timeout=30).read()


@pytest.mark.sweep
def test_a_page_that_is_slow_to_connect_asks_no_other_host(chromium):
    impatient = (
        "import functools, panel\n"
        "panel.serve = functools.partial(panel.serve, unused_session_lifetime_milliseconds=1)"
    )

    def arrive_late(route):
        visitor.page.wait_for_timeout(7000)  # until the server has dropped the page
        route.continue_()

    with serving(after=impatient) as link:
        visitor = Visitor(chromium, link)
        visitor.page.route("**/bokeh.min.js*", arrive_late)
        assert "the other 92" in visitor.open("mahalanobis?data=growth").answer
        visitor.slide("alpha", 0.9)
        assert not visitor.faults
        visitor.close()
