"""What a page shows at the stops of its headline slider, for the handout and the static site."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, is_dataclass
from hashlib import sha256
from typing import Any, Generic, TypeVar

import numpy as np

from explorer.pages import PageModel
from explorer.plots.figures import Axis, Figure
from explorer.plots.text import rich
from explorer.reactive.numbers import Number, Seed
from explorer.reactive.reads import recording
from explorer.stats.checks import InputError

Drawing = TypeVar("Drawing")


@dataclass(frozen=True)
class Still:
    """If the method refuses the settings, there are no figures and the answer says why."""

    answer: str
    caption: str
    formula: str
    figures: list[Figure]


class Drawings(Generic[Drawing]):
    """Numbers the figures, and draws only once those that the slider leaves alone."""

    def __init__(self, draw: Callable[[Figure], Drawing]) -> None:
        self.drawn: list[Drawing] = []
        self._draw = draw
        self._numbers: dict[bytes, int] = {}

    def number_of(self, figure: Figure) -> int:
        key = sha256(b"|".join(_contents(figure))).digest()
        if key not in self._numbers:
            self.drawn.append(self._draw(figure))
            self._numbers[key] = len(self.drawn) - 1
        return self._numbers[key]


def headline_slider(model: PageModel, preferred: Iterable[str] = ()) -> str | None:
    """The name of the first slider that matters with these settings: a `preferred` one, or else one in view."""
    with recording() as read:
        model.tab.board(), model.answer(), model.tab.caption()
    for name in (*preferred, *model.tab.controls):
        setting = model.settings().get(name)
        applies = name in read or name in model.tab.always_shown
        if applies and isinstance(setting, Number) and not isinstance(setting, Seed):
            return name
    return None


def stops(control: dict[str, Any], count: int) -> list[float]:
    """The present value, and then `count` others: the ends, and ever finer steps between them."""
    low, high, step = control["low"], control["high"], control["step"]
    values = np.geomspace(low, high, count) if control["log"] else np.linspace(low, high, count)
    rounded = [float(f"{value:.3g}" if control["log"] else f"{value:.6g}") for value in values]
    if step:
        rounded = [round(round(value / step) * step, 10) for value in rounded]
    coarse_first = sorted(range(count), key=lambda index: -np.gcd(index, count - 1))
    return list(
        dict.fromkeys([control["value"], *(min(max(rounded[index], low), high) for index in coarse_first)])
    )


def still_of(model: PageModel, changes: dict[str, float]) -> Still:
    """The model keeps the `changes`."""
    try:
        model.configure(changes)
        with recording():
            tab = model.tab
            # Not the page's answer, which may speak of controls that the reader does not have.
            answer = rich("{} {}", tab.conclusion(), tab.design_sentence()).strip()
            return Still(answer, tab.caption(), tab.formula(), tab.board().figures)
    except InputError as error:
        return Still(str(error), "", "", [])


def _contents(value: Any) -> Iterator[bytes]:
    """The same for figures that look the same."""
    if is_dataclass(value) and not isinstance(value, Axis):
        for field in fields(value):
            yield from _contents(getattr(value, field.name))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _contents(item)
    else:
        yield value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode()
