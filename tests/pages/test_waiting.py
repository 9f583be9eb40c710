"""What a page says while its work is unfinished."""

import pytest

from explorer.reactive.jobs import Run
from explorer.ui.requests import Work
from tests.sessions import assert_presentable, open_session


@pytest.mark.parametrize(
    ("page", "settings"),
    [
        ("align", {"data": "simulated", "n": 150}),
        ("anova", {}),
        ("classify", {}),
        ("distances", {"data": "iris", "objects": 80}),
        ("distances", {"data": "iris", "objects": 80, "lam": 1}),
        ("fpca", {"data": "simulated", "view": "together", "n": 150}),
        ("groups", {"view": "effects", "permutations": 9999}),
        ("inverse", {"n": 600}),
        ("lasso", {"data": "mcycle"}),
        ("logistic", {"n_points": "auto"}),
        ("overview", {}),
        ("regression", {"view": "compare"}),
        ("separation", {"view": "existence"}),
        ("spline", {"n": 500, "rho": 0.5}),
        ("spline", {"n": 2000}),
        ("spline", {"n": 2000, "view": "bases"}),
        ("surfaces", {"n": 400}),
        ("svm", {"view": "losses"}),
        ("trajectories", {"view": "check"}),
    ],
)
def test_the_answer_says_whether_work_is_under_way_or_was_stopped(page, settings, monkeypatch):
    monkeypatch.setattr(Run, "_work", lambda *_: None)
    session = open_session(page, live=True, **settings)
    running, stopped = session.frame(), session.frame([Work(run=False)])
    assert_presentable(stopped)
    assert "is under way" in running.answer
    assert stopped.answer == running.answer.replace("is under way", "was stopped")
    assert not stopped.work["running"]
    assert session.frame([Work(run=True)]).answer == running.answer
