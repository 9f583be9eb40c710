"""Points of the curves' axis in words: as dates if it was made from dates, or else as numbers with their unit."""

from collections.abc import Callable, Sequence

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.naming import UNNAMED_VALUES, Calendar, split_unit
from explorer.stats.own_start import counted_unit
from explorer.stats.result_tables import column_texts
from explorer.stats.words import listing, t_text

Points = Sequence[float] | Array
TIME_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")


def points_text(t_name: str, grid: Array, points: Points, join: Callable[[list[str]], str] = listing) -> str:
    """As in "30 and 135 min", "2023-03-06 and 2023-06-12" or, with no unit, "t = 0.2 and 0.7"."""
    return _measured(t_name, join(tick_texts(t_name, grid, points)))


def point_text(t_name: str, grid: Array, t: float) -> str:
    return points_text(t_name, grid, [t])


def stretch_text(t_name: str, grid: Array, start: float, stop: float) -> str:
    """As in "from 15 to 60 min", "from hour 6 to 19" or "from t = 0.2 to 0.7"; or "at 15 min" if it is one point."""
    first, last = tick_texts(t_name, grid, [start, stop])
    if start == stop:
        return f"at {_measured(t_name, first)}"
    return f"from {_measured(t_name, f'{first} to {last}')}"


def range_text(t_name: str, grid: Array) -> str:
    return stretch_text(t_name, grid, grid[0], grid[-1])


def point_texts(t_name: str, grid: Array, points: Points) -> list[str]:
    """Each point by itself, as for a header."""
    return [_measured(t_name, text) for text in tick_texts(t_name, grid, points)]


def value_texts(value_name: str, t_name: str, grid: Array, points: Points) -> list[str]:
    """As in "height (cm) at 18 years", or "x(0.3)" if nothing has a name."""
    if (value_name, t_name) == (UNNAMED_VALUES, "t"):
        return [f"x({text})" for text in tick_texts(t_name, grid, points)]
    return [value_at(value_name, text) for text in point_texts(t_name, grid, points)]


def value_at(value_name: str, place: str) -> str:
    return f"{'value' if value_name == UNNAMED_VALUES else value_name} at {place}"


def tick_texts(t_name: str, grid: Array, points: Points) -> list[str]:
    """Bare dates or numbers, as finely as tells the points of the increasing `grid` apart."""
    if (calendar := Calendar.of(t_name)) is None:
        places = np.searchsorted(grid, points)
        return [t_text(t, grid[max(at - 2, 0) : at + 2]) for t, at in zip(points, places, strict=True)]
    spacings = np.diff(calendar.dates(grid))
    unit = next((unit for unit in "Dms" if (spacings >= np.timedelta64(1, unit)).all()), "ms")  # type: ignore[call-overload]
    texts = column_texts(calendar.dates(points).astype(f"datetime64[{unit}]"))
    return [text.removesuffix(":00") for text in texts] if unit == "m" else texts


def axis_title(t_name: str) -> str:
    """What to call the axis where its points are given as dates, if they are."""
    calendar = Calendar.of(t_name)
    return t_name if calendar is None else calendar.name


def _measured(t_name: str, numbers: str) -> str:
    """A number without a unit needs the name of its axis."""
    if Calendar.of(t_name):
        return numbers
    if (counted := counted_unit(t_name)).lower().removesuffix("s") in TIME_UNITS:
        t_name = counted
    if unit := split_unit(t_name)[1]:
        return numbers + " " * (unit[0] not in "%°") + unit
    if (name := t_name.lower()).removesuffix("s") in TIME_UNITS:
        return f"{numbers} {name}" if name.endswith("s") else f"{name} {numbers}"
    return f"{t_name} = {numbers}"
