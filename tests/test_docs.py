"""The manual's Python runs, its links lead somewhere, and its pictures can be made again."""

import re
import shutil
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

from explorer.app.catalogue import find_page, page_names
from explorer.app.lessons import lesson_file, read_lesson
from explorer.ui.requests import Restore
from tests.manual.links import APP, DOCS, MANUAL, ROOT, all_pictures, anchors, targets
from tests.sessions import assert_presentable, open_session

APP_LINKS = sorted({link for path in MANUAL for link in targets(path) if link.startswith(APP)} - {APP})
LARGEST_BYTES = {".png": 120_000, ".gif": 1_000_000}


def name_of(path):
    return path.relative_to(ROOT).as_posix()


def python_blocks(path):
    return re.findall(r"^```python\n(.*?)^```", path.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


# The reference's examples are docstrings, and have tests of their own.
WITH_CODE = [path for path in MANUAL if path.parent.name != "reference" and python_blocks(path)]


@pytest.mark.parametrize("path", WITH_CODE, ids=name_of)
def test_the_code_runs(path, tmp_path, monkeypatch):
    """A file's blocks run in order, in one namespace."""
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    variables = {}
    for block in python_blocks(path):
        exec(block, variables)
    assert len(variables) > 1


def leads_somewhere(path, target):
    link = urlsplit(target)
    if link.scheme:
        # The served manual can rewrite only one spelling of the app's address.
        return target.startswith(APP) or link.hostname not in ("127.0.0.1", "localhost")
    file = path.parent / unquote(link.path) if link.path else path
    return file.exists() and (not link.fragment or unquote(link.fragment) in anchors(file))


@pytest.mark.parametrize("path", [*MANUAL, ROOT / "CHANGELOG.md"], ids=name_of)
def test_links_lead_somewhere(path):
    assert [target for target in targets(path) if not leads_somewhere(path, target)] == []


@pytest.mark.sweep
@pytest.mark.parametrize("link", APP_LINKS, ids=lambda link: link.removeprefix(APP))
def test_a_link_to_the_app_opens_without_a_problem(link):
    parts = urlsplit(link)
    name, settings = parts.path.removeprefix("/"), dict(parse_qsl(parts.query))
    assert settings.pop("mode", "present") in ("present", "embed")
    assert settings.pop("theme", "light") in ("light", "dark")
    if step := settings.pop("lesson", None):
        scenes = read_lesson(lesson_file(find_page(name)))
        steps = {f"{scene.step}{'a' * scene.reveals}": scene.settings for scene in scenes}
        assert step in steps
        settings = settings or steps[step]
    frame = open_session(name).frame([Restore(settings)])
    assert not frame.failure
    assert_presentable(frame)


def test_every_page_has_a_guide():
    assert {path.stem for path in DOCS.glob("guides/*.md")} == set(page_names())


def test_the_index_lists_the_whole_manual():
    """The Python reference has an index of its own."""
    index = DOCS / "README.md"
    chapters = {path for path in DOCS.rglob("*.md") if path.parent.name != "reference"} - {index}
    assert chapters - {DOCS / target for target in targets(index)} == set()


def test_the_pictures_are_those_that_the_manual_shows():
    assert set(DOCS.glob("pictures/*")) == {picture.file for picture in all_pictures()}


def test_each_picture_is_small_described_and_of_one_state_of_a_page():
    links = {}
    for file, description, link in all_pictures():
        assert link.startswith(APP), file.name
        assert links.setdefault(file, link) == link, file.name
        assert description, file.name
        assert file.stat().st_size <= LARGEST_BYTES[file.suffix], file.name
