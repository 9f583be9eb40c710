"""What the page adds to a study: bounds, sharing between visitors, downloads and a click."""

import csv
import gc
import io
import time

import numpy as np
import pytest

from explorer.app.export import export
from explorer.pages.studies.model import BOUNDS
from explorer.reactive.jobs import Run
from explorer.stats.studies.experiments import EXPERIMENTS
from explorer.ui.requests import Export, Work
from tests.page_checks import assert_numbers_are_exported
from tests.sessions import assert_presentable, open_session
from tests.walk.checks import assert_no_nan


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_experiment_is_presentable_at_the_ends_of_its_grid(name):
    low, high = BOUNDS[name].values
    for values in (f"{low}", f"{low},{high}"):
        frame = open_session("studies", experiment=name, replicates=2, values=values).frame()
        assert_presentable(frame)
        assert not frame.failure
        assert len(frame.answer.striptags()) < 260


@pytest.mark.parametrize(
    "settings",
    [
        {"experiment": "os.system"},
        {"scheduler": "tcp://127.0.0.1:1"},
        {"workers": "99"},
        {"values": "1e9"},
        {"values": "20.5"},
        {"values": "(none)"},
        {"replicates": "1e6"},
    ],
)
def test_a_link_names_no_function_no_cluster_and_no_endless_work(settings):
    model = open_session("studies").model
    assert model.apply(settings)
    assert not model.changed()


def test_visitors_with_the_same_settings_share_their_replicates():
    first, second, other = (open_session("studies", replicates=2, seed=seed).model for seed in (8, 8, 9))
    first.results()
    assert (second.study.so_far().replicates, other.study.so_far().replicates) == (2, 0)


def test_going_back_to_an_experiment_finds_its_replicates():
    session = open_session("studies", replicates=2, seed=10)
    session.frame()
    session.frame([{"experiment": "components", "replicates": "2"}])
    gc.collect()
    session.model.apply({"experiment": "rate"})
    assert session.model.study.so_far().replicates == 2


def test_failures_are_in_the_answer_the_table_and_the_download():
    session = open_session(
        "studies", experiment="classifiers", values="10", methods="firth,mle", replicates=3
    )
    frame = session.frame()
    assert "3 fits failed" in frame.answer.striptags()
    assert [row[-1] for row in frame.board.figures[-1].table.rows] == ["0", "3"]
    text = export(session.model, "csv", "Every replicate").content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert list(rows[0])[:7] == ["n", "method", "measure", "replicate", "seed", "value", "failure"]
    assert [row["method in words"] for row in rows[:2]] == ["Firth logistic", "plain logistic"]
    assert [row["failure"].partition(":")[0] for row in rows] == ["", "SeparationError"] * 3


def test_a_finished_study_exports_its_tables():
    assert_numbers_are_exported(open_session("studies", replicates=2), ["Means", "Every replicate", "Slopes"])


def download(session, form, part=""):
    frame = session.frame([Export(form, part)])
    assert not frame.problems
    return frame.downloads[0].content.decode("utf-8-sig")


def test_after_stop_the_exports_hold_the_replicates_on_show():
    session = open_session("studies", live=True, replicates=1000, values="20,40", seed=11)
    while "of 1,000" not in session.frame().answer:
        time.sleep(0.02)
    assert "has not finished" in session.frame([Export("csv", "Means")]).problems[0]
    session.frame([Work(run=False)])
    session.model.replication.run.thread.join()
    frame = session.frame()
    shown = int(frame.answer.split()[1])
    assert 0 < shown < 1000
    session.model.study.run(replicates=shown + 40, workers=1)  # as another visitor might

    rows = list(csv.DictReader(io.StringIO(download(session, "csv", "Every replicate"))))
    assert len({row["replicate"] for row in rows}) == shown
    assert f"Over {shown} of 1,000 replicates" in download(session, "html")
    means = [float(row["mean"]) for row in csv.DictReader(io.StringIO(download(session, "csv", "Means")))]
    exec(download(session, "py"), variables := {})
    assert variables["results"]["replicates"] == shown
    np.testing.assert_allclose(variables["results"]["summary"]["mean"], means)
    assert session.frame().answer == frame.answer


def test_a_study_stopped_before_its_first_replicate_says_so(monkeypatch):
    monkeypatch.setattr(Run, "_work", lambda *_: None)
    session = open_session("studies", live=True, seed=12)
    session.frame()
    session.frame([Work(run=False)])
    for form in "csv", "html", "py":
        frame = session.frame([Export(form, "")])
        assert frame.problems == ["The study was stopped before its first replicate: press Run again."]
        assert not frame.downloads


@pytest.mark.integration
def test_a_click_picks_the_value_shown_in_detail(visitor):
    visitor.open("studies?replicates=4").finished()
    visitor.click("means", 52, 0.005)
    visitor.page.get_by_text("Each replicate at n = 50").wait_for()
    visitor.page.wait_for_url(lambda url: "focus=50" in url)


def test_a_study_too_short_to_frame_its_bands_draws_only_numbers():
    assert_no_nan(open_session("studies", replicates=9).frame())
