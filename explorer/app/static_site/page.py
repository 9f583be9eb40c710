"""One page of the static site: its opening example, its tabs and its lesson, drawn in advance."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path

from explorer.app import site
from explorer.app.catalogue import find_page
from explorer.app.export.slider_frames import still_of
from explorer.app.lessons import Scene, read_lesson
from explorer.app.static_site.recorder import Allowance, Recorder, Settings, restore
from explorer.stats.checks import InputError

OPENING, STEP, NO_SLIDER = Allowance(stops=17, seconds=25), Allowance(stops=5, seconds=5), Allowance(0, 0)


def page_files(name: str, lesson: Path, linked: Sequence[Settings]) -> dict[str, bytes]:
    """The page and its pictures, by their addresses. `linked` has the settings that the manual links to."""
    page = find_page(name)
    recorder = Recorder(page)
    scenes = list(_scenes(recorder, lesson))
    views = [{"settings": {}, "sweep": recorder.sweep({}, OPENING)}]
    tabs = recorder.tabs()
    for settings in [*({"view": tab} for tab in tabs), *linked]:
        with suppress(InputError):  # a link to a file of the reader's own: the page will say what it lacks
            views.append({"settings": dict(settings), "sweep": recorder.sweep(settings, NO_SLIDER)})
    recorded = {"scenes": scenes, "views": views, "sweeps": recorder.sweeps, "cards": recorder.cards.drawn}
    html = site.render(
        "static_page.html",
        page,
        static=True,
        tabs=tabs,
        recorded=recorded | {"formulas": recorder.formulas()},
    )
    return recorder.cards.files | {site.page_address(name, static=True): html.encode()}


def check_lesson(name: str, lesson: Path) -> None:
    """Plays a lecturer's own lesson, before minutes are spent on drawing."""
    model = find_page(name)()
    for scene in read_lesson(lesson):
        with _blaming(lesson, scene):
            restore(model, scene.settings)
            names = [figure.name for figure in still_of(model, {}).figures]
            if names and scene.look and scene.look not in names:
                raise InputError(
                    f"There is no figure {scene.look[:40]!r}; the figures are {', '.join(names)}."
                )


def _scenes(recorder: Recorder, lesson: Path) -> Iterator[dict[str, object]]:
    """A step's slider is the one that its answer moves, if any. Until then it stands still, or it would tell."""
    for _, step in groupby(read_lesson(lesson), lambda scene: scene.step):
        scenes = list(step)
        before, after = scenes[0].settings, scenes[-1].settings
        moved = {name: before.get(name, "") for name in after if before.get(name) != after[name]}
        for scene in scenes:
            with _blaming(lesson, scene):
                number = recorder.sweep(scene.settings, STEP if scene is scenes[-1] else NO_SLIDER, moved)
            yield scene.for_browser() | {"sweep": number}


@contextmanager
def _blaming(lesson: Path, scene: Scene) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Step {scene.step} of {lesson.name}: {error}") from None
