"""Takes a page through its settings, and keeps what it shows as data for assets/static_page.js."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from markupsafe import escape

from explorer.app.export.report_section import mathml
from explorer.app.export.slider_frames import Still, headline_slider, still_of, stops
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


class Recorder:
    """A sweep is the page at some settings, with a frame for each stop of one slider."""

    def __init__(self, page: type[PageModel]) -> None:
        self.sweeps: list[dict[str, Any]] = []
        self.cards = Cards(f"figures/{page.page_name()}")
        self._model = page()
        self._formulas: dict[str, int] = {}
        self._recorded: dict[object, tuple[Allowance, int]] = {}

    def sweep(self, settings: Settings, allowance: Allowance, moved: Settings | None = None) -> int:
        """Its number. A slider among the `moved` settings replaces the headline one, and stops at that value too."""
        model, moved = self._model, moved or {}
        restore(model, settings)
        first = still_of(model, {})
        slider = headline_slider(model, moved) if first.figures else None
        state = slider, frozenset(model.address().items())
        if state not in self._recorded or self._recorded[state][0].stops < allowance.stops:
            sweep = {"question": model.question, "label": "", "start": 0, "frames": [self._frame(first)]}
            if first.figures:
                sweep |= {"question": model.tab.question, "tab": model.tab.name}
            if slider is not None:
                sweep |= self._along(slider, first, allowance, moved.get(slider, ""))
            self._recorded[state] = allowance, len(self.sweeps)
            self.sweeps.append(sweep)
        return self._recorded[state][1]

    def tabs(self) -> dict[str, str]:
        """The titles of those among which the opening example offers a choice."""
        self._model.restore({})
        titles = {name: tab.title for name, tab in self._model.tabs.items() if tab.available}
        return titles if len(titles) > 1 else {}

    def formulas(self) -> list[str]:
        return [mathml(formula) for formula in self._formulas]

    def _along(self, name: str, first: Still, allowance: Allowance, also: str) -> dict[str, Any]:
        model = self._model
        setting, label = model.settings()[name], model.wording(name).label
        control = setting.control(model)
        values = stops(control, allowance.stops) if allowance.stops else []
        if isinstance(earlier := setting.parse(also), float):
            values.insert(0, earlier)
        frames = {control["value"]: self._frame(first, control["text"])}
        deadline = time.process_time() + allowance.seconds
        for value in values:
            if value not in frames and time.process_time() < deadline:
                # One end may take minutes, and must leave time for the stops between.
                with suppress(Cancelled), _within(allowance.seconds / 3):
                    still = still_of(model, {name: value})
                    text = setting.control(model)["text"] if still.figures else short_number(value)
                    frames[value] = self._frame(still, text)
        order = sorted(frames)
        return {
            "label": label,
            "start": order.index(control["value"]),
            "frames": [frames[at] for at in order],
        }

    def _frame(self, still: Still, text: str = "") -> dict[str, Any]:
        return {
            "text": text,
            "answer": escape(still.answer),
            "caption": escape(still.caption),
            "formula": self._formulas.setdefault(still.formula, len(self._formulas)),
            "cards": [self.cards.number_of(figure) for figure in still.figures],
        }


def restore(model: PageModel, settings: Settings) -> None:
    """As a link does, which cannot name a path."""
    problems = model.restore(settings)
    if any(part.digest for data_set in model.data_sets().values() for part in data_set.files):
        raise InputError("It uses a file of your own, and a site holds only samples and simulations.")
    if problems:
        raise InputError(problems[0])


@contextmanager
def _within(seconds: float) -> Iterator[None]:
    """Work that reports its progress is cancelled after this much processor time."""
    deadline = time.process_time() + seconds

    def stop_if_late(*_: object) -> None:
        if time.process_time() > deadline:
            raise Cancelled

    with listening(stop_if_late):
        yield
