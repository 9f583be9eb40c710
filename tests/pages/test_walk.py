"""Short seeded walks over each page. `python -m tests.walk SECONDS` takes longer ones."""

import math
from dataclasses import replace

import numpy as np
import pytest

import explorer as ex
from explorer.app.catalogue import all_pages
from explorer.pages.fpca.components import ComponentsTab
from explorer.plots.layers import Points
from explorer.plots.regularisation.tuning import lam_sentence
from explorer.plots.studies.study import Series, dots_figure, means_figure
from explorer.sources.curves import CurveSource
from tests.sessions import open_session
from tests.walk.awkward import contents
from tests.walk.walker import Walk

PAGES = all_pages()
# Jobs run to their end or not at all, so that no check depends on the machine's speed.
ALWAYS, NEVER = math.inf, 0


@pytest.mark.parametrize("name", PAGES)
def test_a_walk_on_the_default_data(name):
    Walk(name, "", 0, patience=NEVER).run(10)


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if page.source.built_in()])
@pytest.mark.sweep
def test_awkward_files_give_figures_or_a_sentence(name):
    takes_tables = not isinstance(PAGES[name].source, CurveSource)
    for file, (_, is_table) in contents().items():
        if is_table == takes_tables:
            Walk(name, file, 0, patience=NEVER).run(0)


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if page.source.built_in()])
@pytest.mark.sweep
def test_a_walk_whose_jobs_finish(name):
    file = "gaps" if isinstance(PAGES[name].source, CurveSource) else "empty cells"
    Walk(name, file, 0, patience=ALWAYS).run(4)


def spoiled(board, spoil):
    first, *rest = board.figures
    return replace(board, rows=[[replace(first, layers=[*first.layers, spoil]), *rest]])


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda model: Points([1 / 0], [0]), "division by zero"),
        (lambda model: Points([np.nan], [0]), "NaN in rebuilt"),
        (lambda model: Points([vars(model).setdefault("first_k", model.k)], [0]), "stale numbers in rebuilt"),
    ],
)
def test_the_walk_finds_a_planted_fault(spoil, complaint, monkeypatch):
    draw = ComponentsTab.board
    monkeypatch.setattr(ComponentsTab, "board", lambda tab: spoiled(draw(tab), spoil(tab.model)))
    monkeypatch.setattr("tests.walk.walker.random_move", lambda *_, **__: {"k": "5"})
    with pytest.raises((AssertionError, ZeroDivisionError), match=complaint):
        Walk("fpca", "", 0, patience=0).run(1)


def test_a_page_has_no_empty_list_of_boxes_to_tick():
    session = open_session("groups", ex.load_curves("pinch"), view="effects")
    assert all(control["options"] for control in session.frame().controls if control["kind"] == "several")


def test_an_automatic_lam_is_told_as_such_when_its_fit_was_made_again():
    x = np.linspace(0, 1, 30)
    first, again = (ex.smoothing_spline(x, np.sin(9 * x) + np.cos(99 * x) / 5) for _ in range(2))
    assert "chooses λ" in lam_sentence(first, again)
    assert "chooses λ" not in lam_sentence(first, again.at(first.lam))


def test_a_step_at_which_every_replicate_fails_has_no_mean_drawn():
    def error(n, seed):
        if n == 2:
            raise ex.InputError("Too few.")
        return seed % 7 / n

    result = ex.study(error, grid={"n": [2, 4]}).run(replicates=5, workers=1)
    for figure in (means_figure(Series(result), 0), dots_figure(Series(result), 0)):
        assert all(
            np.isfinite(layer.vertices()).all() for layer in figure.layers if isinstance(layer, Points)
        )
