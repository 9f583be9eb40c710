"""A lesson in the lecturer's hands, in Chromium: what it holds back, its keys, and the text that must fit."""

from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser import PLOTS, Visitor, serving

pytestmark = pytest.mark.integration

CASES = Path(__file__).parents[1] / "cases"
LESSON = f"""
## Small
- set: alpha=0.001
- look: weights

What happens?
### Answer
- set: alpha=0.01

{"A long answer, which takes several lines. " * 12}

## A remark
- set: alpha=0.1

This step asks nothing.

## Large
- set: alpha=0.5

And now?
### Answer
That.
"""


@pytest.fixture(scope="module")
def lecturer(chromium, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lessons")
    (folder / "mahalanobis.md").write_text(LESSON, encoding="utf-8")
    with serving("--lessons", str(folder)) as address:
        yield (visitor := Visitor(chromium, address))
        visitor.close()
    assert not visitor.faults


def button(visitor, name):
    return visitor.page.get_by_role("button", name=name, exact=True)


def playing(visitor):
    return visitor.page.locator(".play[aria-pressed=true]")


def title(visitor):
    return visitor.page.locator(".lesson h2")


def test_the_answer_is_held_back_until_reveal_and_nothing_moves(lecturer):
    page = lecturer.open("mahalanobis?lesson=1").painted().page
    answer, board = page.locator(".answer"), page.locator(".board").bounding_box()
    expect(answer).to_be_hidden()
    answer.evaluate(
        """(answer) => new MutationObserver(() => answer.checkVisibility({ visibilityProperty: true }) &&
            (window.seen ??= answer.textContent)).observe(answer.parentNode, { attributes: true })"""
    )
    button(lecturer, "Reveal").click()
    expect(answer).to_be_visible()
    assert "α = 0.0100" in page.evaluate("window.seen")
    assert lecturer.painted().page.locator(".board").bounding_box() == board
    assert not lecturer.cut_off()
    for name, is_shown in (("Next", True), ("Next", False), ("Close the lesson", True)):
        button(lecturer, name).click()
        expect(answer).to_be_visible(visible=is_shown)


@pytest.mark.parametrize("ending", ["step", "undo", "typing", "tab"])
def test_a_sweep_ends_when_something_else_takes_the_slider(lecturer, ending):
    page = lecturer.open("mahalanobis?lesson=1").page
    page.get_by_label("Play Regularisation").click()
    expect(page.locator(".headline .value")).not_to_have_value("0.001")
    if ending == "step":
        page.keyboard.press("PageDown")
    elif ending == "undo":
        button(lecturer, "Undo").click()
    elif ending == "typing":
        page.locator(".headline .value").evaluate("(box) => { box.value = 0.01; box.onchange() }")
    else:
        for tab in ("Outliers", "Distance"):
            button(lecturer, tab).click()
            expect(button(lecturer, tab)).to_have_attribute("aria-pressed", "true")
    assert playing(lecturer.ready()).count() == 0
    if ending in ("step", "typing"):
        assert "alpha=0.01&" in lecturer.settled_url()


@pytest.mark.parametrize("mode", ["", "&mode=present"])
def test_space_sweeps_after_a_click_and_presses_a_button_reached_by_tab(lecturer, mode):
    page = lecturer.open(f"mahalanobis?lesson=1{mode}").page
    button(lecturer, "Reveal").click()
    lecturer.ready()
    for count in (1, 0):
        page.keyboard.press("Space")
        expect(playing(lecturer)).to_have_count(count)
    expect(page.locator(".lesson.revealed h2")).to_contain_text("1 of 3")
    for key in ("Shift+Tab", "Tab", "Space"):
        page.keyboard.press(key)
    expect(title(lecturer)).to_contain_text("2 of 3")
    assert playing(lecturer).count() == 0


def test_space_is_typed_into_a_box_during_a_lesson(lecturer):
    box = lecturer.open("logistic?lesson=1").control("points")
    box.press_sequentially("0.3, 0.7")
    expect(box).to_have_value("0.3, 0.7")


def test_keys_stop_at_the_end_and_a_closed_lesson_comes_back(lecturer):
    page = lecturer.open("mahalanobis?lesson=3&mode=present").page
    for _ in range(3):
        page.keyboard.press("PageDown")
    button(lecturer, "Finish").click()
    expect(title(lecturer)).to_be_hidden()
    for _ in range(3):
        page.keyboard.press("PageUp")
    expect(title(lecturer)).to_have_text("2 of 3: A remark")
    page.keyboard.press("Escape")
    for name in ("Close the lesson", "Lesson"):
        button(lecturer, name).click()
    expect(title(lecturer)).to_have_text("2 of 3: A remark")
    for name in ("Next", "Reveal", "Finish", "Lesson"):
        button(lecturer, name).click()
    expect(title(lecturer)).to_have_text("1 of 3: Small")


@pytest.mark.parametrize("name", ["Dark", "Present"])
def test_another_look_keeps_a_zoom_and_the_way_out_of_it(visitor, name):
    def ranges():
        return visitor.painted().ranges("projection")

    visitor.open("mahalanobis")
    whole = ranges()
    visitor.drag_only(visitor.pixel("projection", 0.2, 0.1), visitor.pixel("projection", 0.6, -0.4))
    zoomed = ranges()
    assert zoomed == pytest.approx([0.2, 0.6, -0.4, 0.1], abs=0.02)
    with visitor.redrawing():
        button(visitor, name).click()
    assert ranges() == zoomed
    visitor.page.mouse.dblclick(*visitor.pixel("projection", 0.4, -0.1))
    assert ranges() == whole


def test_a_long_axis_title_is_wrapped_and_follows_its_room(visitor):
    words = "the force under the left foot while that foot is on the ground, walking (N)"
    titles = f"{PLOTS}.find(({{ model }}) => model.name == 'curves').model.left[0].axis_label"
    page = visitor.open("data").upload(CASES / "label_cjk.csv").ready().page
    page.get_by_role("button", name="Your data…").click()
    page.get_by_role("textbox", name="Name of the values (unit)").fill(words)
    visitor.dialog.get_by_role("button", name="Use", exact=True).click()
    page.wait_for_function(f"{titles}.includes('\\n')")
    assert page.evaluate(titles).replace("\n", " ") == words
    assert not [part for part in visitor.painted().cut_off() if part.startswith("axis of curves")]
    page.get_by_label("Enlarge the figure curves").click()
    page.wait_for_function(f"(words) => {titles} == words", arg=words)


def test_a_formula_is_typeset_in_its_own_fonts(visitor):
    page = visitor.open("mahalanobis").page
    expect(page.locator(".katex-html")).to_be_visible()
    page.wait_for_function(
        "[...document.fonts].some((font) => font.family.includes('KaTeX_Math') && font.status == 'loaded')"
    )


def test_the_preview_of_a_file_is_dark_on_a_dark_page(visitor):
    page = visitor.open("data?theme=dark").upload(CASES / "label_cjk.csv").ready().page
    page.get_by_role("button", name="Your data…").click()
    cells = page.locator(".preview :is(th, td)")
    expect(cells.first).to_be_visible()
    colours = np.array(
        cells.evaluate_all(
            "(all) => all.map((cell) => getComputedStyle(cell).backgroundColor.match(/\\d+/g).slice(0, 3))"
        ),
        int,
    )
    assert len(np.unique(colours, axis=0)) > 3
    assert colours.max() < 110
