"""Walks in Chromium from state to state of every page, while a second visitor opens each address afresh."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from explorer.app.catalogue import all_pages
from tests.browser import PLOTS, Visitor

pytestmark = [pytest.mark.transitions, pytest.mark.parametrize("name", all_pages())]

WORDS = """(page) => {
  const texts = (selector) => [...page.querySelectorAll(selector)].map((element) => element.textContent)
  const inputs = [...page.querySelectorAll(".control :is(input:not([type=range]), select, .tabs button)")]
  return {
    answer: texts(".answer"), problems: texts(".problems"), captions: texts("figcaption"),
    caption: texts(".footer p:not(.help)"), exports: texts(".menu button"), labels: texts(".control > label"),
    inputs: inputs.map((input) => [input.textContent, input.value, input.checked, input.ariaPressed]),
  }
}"""
# For each plot: its axes' names, whether it has room, and the size and the total of each column of numbers.
NUMBERS = f"""() => Object.fromEntries({PLOTS}.flatMap(({{ model, frame }}) => [
  [[model.name, ...[...model.below, ...model.left].map((axis) => axis.axis_label)].join().replaceAll("\\n", " "),
    +(frame.bbox.width > 40)],
  ...model.renderers.filter((layer) => layer.visible).map((layer) => layer.data_source.data)
  .flatMap((data, layer) => Object.entries(data).flatMap(([key, column]) => {{
    const items = Array.from(column).flatMap((item) => (ArrayBuffer.isView(item) ? Array.from(item) : item))
    const numbers = items.filter(Number.isFinite)
    const where = `${{model.name}} ${{layer}} ${{key}}`
    return [[`${{where}} size`, numbers.length], [`${{where}} total`, numbers.reduce((sum, x) => sum + Math.abs(x), 0)]]
  }})),
]))"""
# Each control that makes a choice, with its options from the next one round to the present one.
CHOICES = """(panel) => Object.fromEntries([
  ...panel.querySelectorAll("select, .tabs, .several, .control > [type=checkbox]"),
].map((control) => {
  const options = [...control.querySelectorAll("option, button")], values = options.map((option) => option.value)
  const next = 1 + options.findIndex((option) => option.selected || option.ariaPressed == "true")
  return [control.id, options.length ? [...values.slice(next), ...values.slice(0, next)] : ["tick", "tick"]]
}))"""
# They list a data set's columns or classes, which may be hundreds. Of these, the first few are taken.
LONGEST_LIST, TAKEN_OF_A_LONG_LIST = 12, 3


@pytest.fixture
def second(chromium, server):
    yield (visitor := Visitor(chromium, server[0]))
    visitor.close()
    assert not visitor.faults


def shown(visitor):
    visitor.finished().page.wait_for_function(
        f"(count) => {PLOTS}.filter(view => view.frame.bbox.width > 40).length == count",
        arg=visitor.page.locator(".plot").count(),
    )
    return visitor.page.locator(".page").evaluate(WORDS), visitor.page.evaluate(NUMBERS)


def choices(visitor):
    return visitor.page.locator("aside").evaluate(CHOICES)


def take(visitor, setting, value):
    control = visitor.control(setting)
    with visitor.redrawing():
        if control.locator("option").count():
            control.select_option(value)
        elif control.locator("button").count():
            control.locator(f"[value='{value}']").click()
        else:
            (control.locator("input").last if control.locator("input").count() else control).click()


def transitions(visitor, claimed):
    """Takes every option of every control, and those of the controls that it reveals, and comes back."""
    ours = [setting for setting in choices(visitor) if setting not in claimed]
    claimed.update(ours)
    for setting in ours:
        values = choices(visitor).get(setting, [])
        if len(values) > LONGEST_LIST and setting != "data":
            values = [*values[:TAKEN_OF_A_LONG_LIST], values[-1]]
        for value in values if len(values) > 1 else ():
            if value in choices(visitor).get(setting, ()):
                take(visitor, setting, value)
                yield f"{setting}={value}"
                yield from transitions(visitor, claimed)


def address(visitor):
    visitor.page.evaluate(
        "new Promise((done) => setTimeout(done, 510))"
    )  # it is written after half a second's rest
    parts = urlsplit(visitor.page.url)
    return f"{parts.path[1:]}?{parts.query}"


def test_every_choice_tab_and_sample_shows_what_its_address_shows(name, visitor, second):
    earlier = name
    for move in transitions(visitor.open(name), set()):
        link = address(visitor)
        second.open(link)  # while the first visitor's jobs are still running
        (words, numbers), (fresh_words, fresh_numbers) = shown(visitor), shown(second)
        where = f"{move} on /{earlier}"
        assert "fault in FDA Explorer" not in str(words), where
        if words.pop("problems") != [""]:  # only the last tick of a list may be refused
            assert move.endswith("=tick"), where
        assert fresh_words.pop("problems") == [""], where
        if (
            "All numbers (CSV)" not in words["exports"]
        ):  # a refusal also keeps the last controls, as ways back
            assert set(fresh_words["labels"]) <= set(words["labels"]), where
            fresh_words |= {"labels": words["labels"], "inputs": words["inputs"]}
        if "ESS a second" in str(words):  # the samplers' speeds are measured
            words, fresh_words = (re.sub(r"\d[\d.,]*", "#", str(one)) for one in (words, fresh_words))
            numbers, fresh_numbers = (
                {k: v for k, v in one.items() if "total" not in k} for one in (numbers, fresh_numbers)
            )
        assert words == fresh_words, where
        # A fit that starts from the last one may differ, by less than the eye can see.
        assert numbers == pytest.approx(fresh_numbers, rel=1e-3, abs=1e-9), where
        assert not visitor.faults, where
        earlier = link


def each_tab(visitor):
    yield
    for setting, values in choices(visitor).items():
        if visitor.page.locator(f".tabs#{setting}").count():
            for value in values:
                take(visitor, setting, value)
                if value != values[-1]:
                    yield


def test_every_export_of_every_tab_arrives(name, visitor):
    page = visitor.open(name).page
    for _ in each_tab(visitor):
        visitor.finished()
        entries = page.locator(".menu button").all_text_contents()
        assert {"All numbers (CSV)", "Report (HTML)", "Copy as Python"} <= set(entries)
        for entry in entries:
            page.get_by_text("Export ▾").click()
            if entry == "Copy as Python":
                page.get_by_text(entry).click()
                assert "results = {" in page.locator("dialog pre").inner_text()
                page.get_by_role("button", name="Close", exact=True).click()
            elif entry == "Tables…":
                page.get_by_text(entry).click()
                page.locator("dialog.tables[open] tbody tr").first.wait_for()
                page.get_by_role("button", name="Close", exact=True).click()
            elif entry == "Add all figures to the report":
                with visitor.redrawing():
                    page.get_by_text(entry).click()
                assert "the report" in page.locator(".toast.added span").inner_text()
                assert not page.locator(".problems").inner_text()
            else:
                content = downloaded(visitor, page.locator(".menu").get_by_text(entry, exact=True))
                assert content.startswith(b"PK") if entry == "Save project" else b"\n" in content.strip()
        for button in page.locator(".save button:not(.add)").all()[:2]:
            assert downloaded(visitor, button).startswith((b"\x89PNG", b"<?xml"))


def downloaded(visitor, button):
    with visitor.page.expect_download(timeout=180_000) as download:
        with visitor.redrawing():
            button.click()
        assert not visitor.page.locator(".problems").inner_text(), f"{button} on {visitor.page.url}"
    visitor.finished()
    return Path(download.value.path()).read_bytes()


def test_one_press_of_an_arrow_key_moves_every_slider(name, visitor):
    pressed = set()
    for _ in each_tab(visitor.open(name)):
        for setting in visitor.page.locator("aside [type=range]").evaluate_all(
            "(all) => all.map(({ id }) => id)"
        ):
            if setting in pressed or not visitor.page.locator(f"aside #{setting}").count():
                continue
            pressed.add(setting)
            slider = visitor.control(setting)
            before, at_top = (
                slider.get_attribute("aria-valuetext"),
                slider.evaluate("(range) => range.value == range.max"),
            )
            if slider.get_attribute("max") != "0":
                with visitor.redrawing():
                    slider.press("ArrowLeft" if at_top else "ArrowRight")
                assert slider.get_attribute("aria-valuetext") != before, setting
    assert pressed
