"""States in which a figure could be empty, flattened or at odds with the words beside it."""

import re

import numpy as np

from explorer.plots.layers import Points
from tests.sessions import open_session


def figure_of(page, name, **settings):
    figures = open_session(page, **settings).frame().board.figures
    return next(figure for figure in figures if figure.name == name)


def test_an_exploding_loss_does_not_flatten_the_valleys_of_the_others():
    figure = figure_of("svm", "validation", view="losses", n=60)
    least_costs = [layer.y[0] for layer in figure.layers if isinstance(layer, Points)]
    low, high = figure.padded_limits(1)
    assert figure.data_limits(1)[1] > 1000
    assert low < min(least_costs) <= max(least_costs) < high < 10 * min(least_costs)


def test_a_single_draw_leaves_a_mark():
    figure = figure_of("spline", "average", view="bayes", draws=1)
    assert [list(layer.x) for layer in figure.layers if isinstance(layer, Points)] == [[1]]


def test_a_choice_away_from_the_lowest_score_says_why():
    def is_explained(**settings):
        return any(
            "interpolating" in layer.label for layer in figure_of("spline", "score", **settings).layers
        )

    assert is_explained(curve="seasons", rho=0.7, noise_is="independent")
    assert not is_explained()


def test_a_search_that_found_nothing_gets_a_sentence_for_its_starts():
    settings = {"data": "cortical_outline", "n_components": 8, "view": "search", "stabilise": False}
    assert "No direction converged" in figure_of("ica", "agreement", **settings).message


def test_one_error_among_hundreds_is_not_shown_as_none():
    assert "IC2: 0.50%" in figure_of("ica", "strips", example="split-x").y.ticks.values()


def test_the_clusters_table_has_a_row_for_each_level():
    session = open_session("clusters", "mayonnaise")
    table = next(figure for figure in session.frame().board.figures if figure.name == "composition").table
    counts = np.array([[int(cell or 0) for cell in row[1:]] for row in table.rows])
    assert table.rows[0][0] == "canola"
    assert table.header[1:] == ["1", "2"]
    assert counts.sum(axis=0).tolist() == list(session.model.results()["sizes"])


def test_a_first_look_draws_the_pair_of_groups_that_it_names():
    figure = figure_of("overview", "groups", data="mayonnaise", subjects="(none)")
    named = re.search(r"where (\w+) lies up to .* above (\w+)", figure.sentence).groups()
    assert [set(layer.label.split(" − ")) for layer in figure.layers if layer.label] == [set(named)]
