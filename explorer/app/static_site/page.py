"""One page of the static site: its opening example, its tabs and its lesson, drawn in advance."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from markupsafe import escape

from explorer.app import site
from explorer.app.catalogue import find_page
from explorer.app.export.report_section import mathml
from explorer.app.export.slider_frames import Still, headline_slider, still_of, stops
from explorer.app.lessons import Scene, read_lesson
from explorer.app.static_site.cards import Cards
from explorer.pages import PageModel
from explorer.reactive.numbers import short_number
from explorer.stats.checks import InputError
from explorer.stats.progress import Cancelled, listening

Settings = Mapping[str, str]


@dataclass(frozen=True)
class Allowance:
    """A slider gets this many stops besides its own value, or as many as the processor time allows."""

    stops: int
    seconds: float


OPENING, STEP, NO_SLIDER = Allowance(17, 25), Allowance(5, 5), Allowance(0, 0)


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
            _restore(model, scene.settings)
            names = [figure.name for figure in still_of(model, {}).figures]
            if names and scene.look and scene.look not in names:
                raise InputError(
                    f"There is no figure {scene.look[:40]!r}; the figures are {', '.join(names)}."
                )


class Recorder:
    """A sweep is the page at some settings, with a frame for each stop of its headline slider."""

    def __init__(self, page: type[PageModel]) -> None:
        self.sweeps: list[dict[str, Any]] = []
        self.cards = Cards(f"figures/{page.page_name()}")
        self._model = page()
        self._formulas: dict[str, int] = {}
        self._known: dict[frozenset[tuple[str, str]], list[tuple[Allowance, int]]] = {}

    def sweep(self, settings: Settings, allowance: Allowance, passing: Settings | None = None) -> int:
        """Its number. The slider also stops at its value in `passing`."""
        _restore(self._model, settings)
        known = self._known.setdefault(frozenset(self._model.address().items()), [])
        for earlier, number in known:
            if earlier.stops >= allowance.stops:
                return number
        self.sweeps.append(self._record(allowance, passing or {}))
        known.append((allowance, len(self.sweeps) - 1))
        return len(self.sweeps) - 1

    def tabs(self) -> dict[str, str]:
        """The titles of those that the opening example has."""
        self._model.restore({})
        return (
            {name: tab.title for name, tab in self._model.tabs.items() if tab.available}
            if len(self._model.tabs) > 1
            else {}
        )

    def formulas(self) -> list[str]:
        return [mathml(formula) for formula in self._formulas]

    def _record(self, allowance: Allowance, passing: Settings) -> dict[str, Any]:
        model = self._model
        first = still_of(model, {})
        sweep = {
            "label": "",
            "start": 0,
            "frames": [self._frame(first, "")],
            "tab": first.figures and model.tab.name,
        }
        if not first.figures or (name := headline_slider(model)) is None:
            return sweep
        setting = model.settings()[name]
        control = setting.control(model)
        frames = {control["value"]: self._frame(first, control["text"])}
        values = stops(control, allowance.stops) if allowance.stops else []
        if isinstance(asked := setting.parse(passing.get(name, "")), float):
            values.insert(0, asked)
        deadline = time.process_time() + allowance.seconds
        for value in values:
            if value not in frames and time.process_time() < deadline:
                # One end may take minutes, and must leave time for the stops between.
                with suppress(Cancelled), _within(allowance.seconds / 3):
                    still = still_of(model, {name: value})
                    text = setting.control(model)["text"] if still.figures else short_number(value)
                    frames[value] = self._frame(still, text)
        order = sorted(frames)
        ordered = [frames[value] for value in order]
        return sweep | {"label": setting.label, "start": order.index(control["value"]), "frames": ordered}

    def _frame(self, still: Still, text: str) -> dict[str, Any]:
        return {
            "text": text,
            "answer": escape(still.answer),
            "caption": escape(still.caption),
            "formula": self._formulas.setdefault(still.formula, len(self._formulas)),
            "cards": [self.cards.number_of(figure) for figure in still.figures],
        }


def _scenes(recorder: Recorder, lesson: Path) -> Iterator[dict[str, object]]:
    """A question has one frame, since its slider would give the answer away."""
    for _, step in groupby(read_lesson(lesson), lambda scene: scene.step):
        scenes = list(step)
        for scene in scenes:
            with _blaming(lesson, scene):
                if scene is scenes[-1]:
                    number = recorder.sweep(scene.settings, STEP, passing=scenes[0].settings)
                else:
                    number = recorder.sweep(scene.settings, NO_SLIDER)
            yield scene.for_browser() | {"sweep": number}


def _restore(model: PageModel, settings: Settings) -> None:
    problems = model.restore(settings)
    if any(part.digest for data_set in model.data_sets().values() for part in data_set.files):
        raise InputError("It uses a file of your own, and a site holds only samples and simulations.")
    if problems:
        raise InputError(problems[0])


@contextmanager
def _blaming(lesson: Path, scene: Scene) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Step {scene.step} of {lesson.name}: {error}") from None


@contextmanager
def _within(seconds: float) -> Iterator[None]:
    """Work that reports its progress is cancelled after this much processor time."""
    deadline = time.process_time() + seconds

    def stop_if_late(*_: object) -> None:
        if time.process_time() > deadline:
            raise Cancelled

    with listening(stop_if_late):
        yield
