"""A plot that is kept from frame to frame must end up as a new one would, with its layers inside the frame."""

import base64
import gzip
import io

import numpy as np
import pytest
from bokeh.core.serialization import Serializer
from PIL import Image

from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Band, Bundle, Line, Points, Rules
from explorer.plots.look import Look
from explorer.ui.columns import columns_of
from explorer.ui.glyphs import LiveLayer, style_key
from explorer.ui.live_board import MOST_SPARE, LiveBoard
from explorer.ui.live_figure import LiveFigure
from explorer.ui.shared_parts import SharedParts

X = np.arange(3.0)
CROWD = Bundle(X, np.ones((2000, 3)))
ON_EDGE, INSIDE, BEYOND = (Points([x], [1]) for x in (0, 1, 3))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (Line(X, X, alpha=0.5, dash="dashed", width=3), Line(X, -X, width=1, color="#000000")),
        (Points(X, X, size=9, alpha=0.2), Points(X[:2], X[:2], size=4, color="#ff0000")),
        (Bundle(X, np.eye(3), width=2, dash="dotted"), Bundle(X, np.eye(3)[:1])),
        (Band(X, X, 2 * X, alpha=0.3), Band(X, -X, X)),
        (Rules([1]), Rules([1, 2], dash="solid", width=1)),
    ],
)
def test_a_kept_layer_takes_on_the_new_style_and_numbers(first, second):
    def described(live):
        style = live.renderer.glyph.properties_with_values()
        data = {name: values.tolist() for name, values in live.source.data.items()}
        return {name: style[name] for name in style.keys() - {"xs", "ys"}}, data

    assert style_key(first) == style_key(second)
    kept, new = (LiveLayer(layer, Look(), SharedParts()) for layer in (first, second))
    kept.update(second)
    assert described(kept) == described(new)


def test_short_arrays_travel_in_the_text_and_long_ones_as_buffers():
    serializer, values = Serializer(), np.array([1.5, np.nan, -np.inf])
    sent = serializer.encode(columns_of(Line(values, values))["y"])
    assert not serializer.buffers
    np.testing.assert_array_equal(
        np.frombuffer(gzip.decompress(base64.b64decode(sent["array"]["data"]))), values
    )
    serializer.encode(columns_of(Line(*np.zeros((2, 5000)))))
    assert len(serializer.buffers) == 2


def unclipped(*frames, x=Axis(limits=(0, 2))):  # noqa: B008
    figures = [Figure("a", "A", layers, x=x, y=Axis(limits=(-1, 3))) for layers in frames]
    live = LiveFigure(figures[0], Look(), SharedParts(), print)
    for figure in figures:
        live.update(figure, afresh=False)
    return [renderer.level == "overlay" for renderer in live.plot.renderers]


@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        ([Line(X, X), INSIDE], [False, False]),
        ([Line(X, 9 * X), ON_EDGE], [False, True]),
        ([ON_EDGE, Line(X, [0, np.nan, 1])], [True, True]),
        ([ON_EDGE, Line(X, 9 * X)], [False, False]),
        ([ON_EDGE, BEYOND], [False, False]),
    ],
)
def test_a_marker_on_the_edge_is_whole_unless_something_would_spill_or_change_places(layers, expected):
    assert unclipped(layers) == expected


def test_the_edge_of_a_log_axis_is_judged_on_its_own_scale():
    axis = Axis(limits=(0.01, 100), log=True)
    assert unclipped([INSIDE], x=axis) == [False]
    assert unclipped([Points([90], [1])], x=axis) == [True]


def test_what_moves_over_a_still_crowd_has_another_canvas():
    first = [CROWD, Rules([1])]
    assert unclipped(first, [CROWD, Rules([1.5])]) == [False, True]
    assert unclipped(first, [CROWD, Rules([5])]) == [False, False]
    assert unclipped(first, [Bundle(X, 2 * CROWD.y), Rules([1.5])]) == [False, False]


def coloured_pixels(visitor, name):
    """How many there are inside a plot's frame, and around it, where the axes are grey."""
    visitor.painted()
    box, (left, top, right, bottom) = visitor.page.evaluate(
        f"""(name) => {{
            const view = {visitor.PLOTS}.find(view => view.model.name == name), frame = view.frame.bbox
            return [view.el.getBoundingClientRect().toJSON(), [frame.left, frame.top, frame.right, frame.bottom]]
        }}""",
        name,
    )
    picture = Image.open(io.BytesIO(visitor.page.screenshot(clip=box))).convert("RGB")
    coloured = np.ptp(np.asarray(picture), axis=2) > 40
    inside = coloured[top - 1 : bottom + 2, left - 1 : right + 2].sum()
    return inside, coloured[2:-2, 2:-2].sum() - inside  # without the ring that shows the focus


def test_layers_stay_inside_the_frame(visitor):
    visitor.open("logistic").finished()  # the boundary is drawn far beyond the data
    inside, around = coloured_pixels(visitor, "plane")
    assert inside > 0
    assert around == 0


def test_markers_reach_over_the_edge_until_the_plot_is_zoomed(visitor):
    visitor.open("surfaces?view=compare").finished()
    assert coloured_pixels(visitor, "data")[1] > 0
    card = visitor.page.locator("[data-name=data] .plot").bounding_box()
    middle = card["x"] + card["width"] / 2, card["y"] + card["height"] / 2
    visitor.drag_only(middle, (middle[0] + 60, middle[1] + 60))
    levels = (
        f"{visitor.PLOTS}.find(view => view.model.name == 'data').model.renderers.map(layer => layer.level)"
    )
    visitor.page.wait_for_function(f"!{levels}.includes('overlay')")
    assert coloured_pixels(visitor, "data")[1] == 0
    visitor.page.mouse.dblclick(*middle)
    visitor.page.wait_for_function(f"{levels}.includes('overlay')")


def test_a_layer_that_changes_canvas_leaves_nothing_stale(visitor):
    visitor.open("logistic").finished()
    for setting, share in [("n_points", 0.3), ("n_points", 0.5), ("signal", 0.6)]:
        visitor.slide(setting, share)
        visitor.finished().page.wait_for_timeout(200)
        in_parts = visitor.drawn()
        visitor.page.evaluate(f"{visitor.PLOTS}.forEach(view => view.request_repaint())")
        assert visitor.painted().drawn() == in_parts


def test_plots_follow_their_cards_when_a_lesson_opens_and_closes(visitor):
    def wait_for_fit(height):
        visitor.page.wait_for_function(
            f"""{visitor.PLOTS}[0].el.clientHeight {height} && {visitor.PLOTS}.every(({{ el, canvas_view }}) =>
                Math.abs(el.clientHeight - canvas_view.primary.canvas.height) < 2)""",
            timeout=15_000,
        )

    lower = visitor.open("mahalanobis").page.locator(".plot").first.bounding_box()["height"] - 20
    visitor.page.get_by_role("button", name="Lesson").click()
    wait_for_fit(f"< {lower}")
    visitor.page.get_by_role("button", name="Close the lesson").click()
    wait_for_fit(f"> {lower}")


def test_a_lasso_selects_curves(visitor):
    card = visitor.open("fpca").page.locator("[data-name=scores] .plot").bounding_box()
    corners = [(0.3, 0.1), (0.9, 0.1), (0.9, 0.7), (0.3, 0.7)]
    first, *others = [(card["x"] + x * card["width"], card["y"] + y * card["height"]) for x, y in corners]
    mouse = visitor.page.mouse
    with visitor.redrawing():
        mouse.move(*first)
        mouse.down()
        for corner in others:
            mouse.move(*corner, steps=4)
        mouse.up()
    visitor.page.wait_for_url(lambda url: "selected=" in url)


def test_a_lesson_step_that_brings_other_data_and_plots_is_drawn_and_described(visitor):
    before = (
        visitor.open("fisher?d=39&method=dwd&lesson=4a").finished().page.locator(".answer").text_content()
    )
    with visitor.redrawing():
        visitor.page.get_by_role("button", name="Next").click()
    after = visitor.finished().page.locator(".answer").text_content()  # the question holds it back
    assert after
    assert after != before
    visitor.page.wait_for_url(lambda url: "lesson=5" in url and "d=39" not in url)
    visitor.page.reload()
    assert visitor.ready().finished().page.locator(".answer").text_content() == after


def drawn(board, *figures, afresh=False):
    cards = board.draw(Board([figures]), Look(), afresh)["cards"]
    return [board.panes[card["plot"]].object for card in cards]


def test_a_layer_that_goes_and_comes_back_keeps_its_renderer_and_its_place():
    board, whole = LiveBoard(print), [Line(X, X), Band(X, X, X), INSIDE]
    [plot] = drawn(board, Figure("a", "A", whole))
    renderers = list(plot.renderers)
    drawn(board, Figure("a", "A", whole[::2]))
    assert [renderer.visible for renderer in plot.renderers] == [True, False, True]
    drawn(board, Figure("a", "A", whole))
    assert plot.renderers == renderers
    assert all(renderer.visible for renderer in renderers)


def test_a_new_figure_takes_a_spare_plot_and_none_of_its_past():
    board, first, second = (
        LiveBoard(print),
        Figure("a", "A", [Line(X, X)]),
        Figure("b", "B", [Points(X, 1.5 * X)]),
    )
    [plot] = drawn(board, first)
    plot.x_range.update(start=0.5, end=0.6)
    [taken], [new] = drawn(board, second), drawn(LiveBoard(print), second)
    assert taken is plot
    assert taken.name == "b"
    assert [type(renderer.glyph) for renderer in taken.renderers] == [type(new.renderers[0].glyph)]
    for name in ("x_range", "y_range"):
        ranges = [getattr(one, name) for one in (taken, new)]
        assert len({(one.start, one.end) for one in ranges}) == 1


def test_spare_plots_are_bounded():
    board = LiveBoard(print)
    drawn(board, *(Figure(str(number), "", [INSIDE]) for number in range(MOST_SPARE + 3)))
    [plot] = drawn(board, Figure("1", "", [INSIDE]))
    assert (plot.name, len(board.panes)) == ("1", MOST_SPARE + 1)


GRID = np.linspace(0, 1, 500)
SPECTRA = np.sin(np.arange(200)[:, None] + GRID)


def points_drawn(live, layers, is_dragging):
    live.update(Figure("a", "A", layers), afresh=False, is_dragging=is_dragging)
    return live.plot.renderers[0].data_source.data["y"].shape


def still_plot(layers):
    live = LiveFigure(Figure("a", "A", layers), Look(), SharedParts(), print)
    points_drawn(live, layers, False)
    return live


def test_a_crowd_that_a_drag_moves_keeps_every_curve_and_is_whole_again_afterwards():
    live = still_plot([Bundle(GRID, SPECTRA)])
    drawn = [points_drawn(live, [Bundle(GRID, scale * SPECTRA)], True) for scale in (0.9, 0.8, 0.8)]
    assert drawn == [(200, 500), (200, 120), (200, 120)]
    sketch = live.plot.renderers[0].data_source.data
    np.testing.assert_allclose(sketch["y"], 0.8 * np.sin(np.arange(200)[:, None] + sketch["x"]))
    assert sketch["x"][0, [0, -1]].tolist() == [0, 1]
    assert points_drawn(live, [Bundle(GRID, 0.8 * SPECTRA)], False) == (200, 500)


@pytest.mark.parametrize("case", ["backdrop", "zoomed", "gaps", "small"])
def test_a_drag_sketches_no_crowd_that_it_need_not_or_must_not(case):
    values = {"gaps": np.where(GRID[7] == GRID, np.nan, SPECTRA), "small": SPECTRA[:40]}.get(case, SPECTRA)
    live = still_plot([Bundle(GRID, values), Rules([0.1])])
    if case == "zoomed":
        live.plot.x_range.end = 0.5
    for step in (0.9, 0.8, 0.7):
        layers = [Bundle(GRID, values * (1 if case == "backdrop" else step)), Rules([step])]
        assert points_drawn(live, layers, True) == values.shape


def test_a_dragged_slider_leaves_the_picture_that_its_value_gives(visitor):
    widths = f"""{visitor.PLOTS}.find(view => view.model.name == 'curves').model.renderers
        .map(layer => layer.data_source.data.y?.shape?.[1])"""
    visitor.open("mahalanobis?n=200&m=400").finished()
    box = visitor.control("alpha").bounding_box()
    visitor.page.mouse.move(box["x"] + 0.2 * box["width"], height := box["y"] + box["height"] / 2)
    with visitor.redrawing():
        visitor.page.mouse.down()
    for share in (0.4, 0.5, 0.6):
        with visitor.redrawing():
            visitor.page.mouse.move(box["x"] + share * box["width"], height)
    assert 120 in visitor.page.evaluate(widths)
    visitor.page.mouse.move(box["x"] + 0.6 * box["width"], height + 200)  # a hand strays from the slider
    with visitor.redrawing():
        visitor.page.mouse.up()
    assert 400 in visitor.page.evaluate(widths)
    assert 120 not in visitor.page.evaluate(widths)
