"""Plays every step of every lesson, and checks what it says against the computed results.

`12.3%<!-- = expression -->` checks a number to the digits shown, and `<!-- check: expression -->` a claim.
An expression sees the keys of `results()` (a.b if nested), `before` (those of the step's question),
`model` and `np`. Only this test evaluates them.
"""

import re
from types import SimpleNamespace

import numpy as np
import pytest

from explorer.app.catalogue import all_pages
from explorer.app.lessons import lesson_file, read_lesson
from explorer.ui.requests import Restore
from tests.sessions import assert_presentable, open_session

NUMBER = r"(?<![\w.])([−-]?\d(?:[\d,]*\d)?(?:\.\d+)?)(%?)"
MARKED = re.compile(NUMBER + r"[*°]*<!-- = (.*?) -->")
CLAIM = re.compile(r"<!-- check: (.*?) -->")


def as_names(results):
    return {
        key: SimpleNamespace(**as_names(item)) if isinstance(item, dict) else item
        for key, item in results.items()
    }


def value_of(text):
    return float(text.replace("−", "-").replace(",", ""))


@pytest.mark.parametrize("name", all_pages())
@pytest.mark.sweep
def test_the_lesson_says_what_the_page_shows(name):
    scenes = read_lesson(lesson_file(all_pages()[name]))
    assert 4 <= scenes[-1].step <= 7
    assert [scene.reveals for scene in scenes] == [False, True] * scenes[-1].step
    session, before = open_session(name), None
    for question, answer in zip(scenes[::2], scenes[1::2], strict=True):
        assert "?" in question.text, question.title
        assert MARKED.search(answer.text) or CLAIM.search(answer.text), f"{answer.title}: nothing is checked"
        set_here = {
            abs(value_of(found)) for found, _ in re.findall(NUMBER, str([question.settings, answer.settings]))
        }
        for scene in (question, answer):
            frame = session.frame([Restore(scene.settings)])
            assert_presentable(frame)
            assert scene.look in [figure.name for figure in frame.board.figures], scene.title
            results = as_names(session.model.results())
            names = results | {"before": before, "model": session.model, "np": np}
            for shown, percent, expression in MARKED.findall(scene.text):
                computed = float(eval(expression, names)) * (100 if percent else 1)
                half_digit = 0.51 * 10.0 ** -len(shown.partition(".")[2])
                assert value_of(shown) == pytest.approx(computed, abs=half_digit), (
                    f"{scene.title}: {expression}"
                )
            for expression in CLAIM.findall(scene.text):
                assert eval(expression, names), f"{scene.title}: {expression}"
            unmarked = re.findall(NUMBER, CLAIM.sub("", MARKED.sub("", scene.text)))
            loose = {abs(value_of(found)) / (100 if percent else 1) for found, percent in unmarked}
            assert loose <= {0, 1, 2} | set_here, f"{scene.title}: these numbers are neither checked nor set"
            before = SimpleNamespace(**results)


@pytest.mark.parametrize(
    ("name", "sweeps", "decided_by"),
    [
        ("grip", {"functional", "naive", "moments"}, ("statistic", "storage")),
        ("fisher", {"errors", "angles"}, ()),
    ],
)
def test_an_answer_is_not_read_from_a_figure_that_its_question_already_shows(name, sweeps, decided_by):
    """These figures cover the slider's whole range, so moving it reveals nothing in them."""
    scenes = read_lesson(lesson_file(all_pages()[name]))
    for question, answer in zip(scenes[::2], scenes[1::2], strict=True):
        is_redrawn = any(question.settings.get(key) != answer.settings.get(key) for key in decided_by)
        assert answer.look not in sweeps or is_redrawn, answer.title
