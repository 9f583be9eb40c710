"""A page that is given other data must redraw, and say all that it has to say about them."""

import numpy as np
import pytest

from tests.data.files import text, wide

pytestmark = pytest.mark.integration


@pytest.fixture
def visits(tmp_path):
    """More curves than the page's first sample has, in as many classes, so that its layers are kept and grow."""
    random = np.random.default_rng(0)
    lines = [
        f"S{person},{'AB'[person % 2]},{day},{random.normal(50 - day / 100, 3):.1f}"
        for person in range(160)
        for day in np.sort(random.choice(700, 4, replace=False))
    ]
    path = tmp_path / "visits.csv"
    path.write_text("\n".join(["id,group,day,value", *lines]))
    return path


def test_a_sparse_file_on_a_fresh_page_is_drawn_and_described(visitor, visits):
    visitor.open("data").upload(visits)
    assert "160 curves" in visitor.answer
    assert "girl" not in visitor.page.locator(".board").inner_text()


def test_a_layer_can_be_painted_in_the_moment_that_it_grows(visitor):
    """As happens when one frame brings both new curves and a new layout."""
    painted = visitor.open("data").page.evaluate(
        f"""() => {{
            const view = {visitor.PLOTS}.find(view => view.model.name == "curves")
            const source = view.model.renderers[0].data_source, count = 2 * source.get_length()
            const {{ ndarray }} = Bokeh.require("core/util/ndarray")
            const rows = () => ndarray(new Float64Array(2 * count), {{ dtype: "float64", shape: [count, 2] }})
            const data = {{ x: rows(), y: rows(), shade: Array(count).fill(0.5), names: Array(count).fill("") }}
            let painted = false
            view.repainted.connect(() => (painted = true))
            source.setv({{ data }}, {{ sync: false }})
            view.request_repaint()
            view.paint()
            return painted
        }}"""
    )
    assert painted


def test_each_sample_can_follow_another(visitor):
    visitor.open("data?data=growth&derivative=1")
    for sample in ["tecator", "cd4", "walking_force", "phoneme", "growth"]:
        before = visitor.answer
        visitor.choose("data", sample)
        assert visitor.answer != before


def answer_is_whole(visitor):
    visitor.page.evaluate(
        "async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame) }"
    )
    return not any(part.startswith("answer") for part in visitor.cut_off())


def test_a_long_answer_is_whole_on_opening_and_in_a_narrower_window(visitor, tmp_path):
    values = np.random.default_rng(0).normal(size=(175, 21)).cumsum(axis=1)
    rows = wide(range(21), values, range(175), [f"hospital {row // 5}" for row in range(175)])
    (path := tmp_path / "hospitals.csv").write_text(text(rows))
    visitor.open("data").upload(path)
    assert "Left out: 5 of 35 groups" in visitor.open("common-pca").answer
    assert answer_is_whole(visitor)
    usual = visitor.page.viewport_size
    try:
        visitor.page.set_viewport_size(usual | {"width": 700})
        assert answer_is_whole(visitor)
    finally:
        visitor.page.set_viewport_size(usual)


def test_refused_text_stays_in_its_box_to_be_corrected(visitor):
    box = visitor.open("trajectories?view=new").finished().control("visits")
    for typed, is_refused in ("0:800, 6 700", "true"), ("0:800, 6:700", "false"):
        box.fill(typed)
        with visitor.redrawing():
            box.press("Enter")
        assert (box.input_value(), box.get_attribute("aria-invalid")) == (typed, is_refused)
