"""A table's columns on a plot: axes that may hold dates, and scatters that may be too long to draw."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from explorer.plots.colors import GREY
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Interval, Points
from explorer.stats.checks import Array
from explorer.stats.dates import round_dates
from explorer.stats.grids import spread_indices
from explorer.stats.naming import Calendar, Variable

MOST_ROWS_DRAWN = 2000
EARLIEST_DAY, LATEST_DAY = -350_000, 1_100_000  # since 1970; well within the years that Matplotlib can write


@lru_cache(maxsize=64)
def date_ticks(ends: Interval) -> Mapping[float, str]:
    """At most four round dates, each written no finer than they differ."""
    from matplotlib import dates

    with warnings.catch_warnings(action="ignore"):  # for some ranges no round step gives so few
        places = dates.AutoDateLocator(minticks=2, maxticks=5).tick_values(*dates.num2date(ends))
    places = places[(places >= ends[0]) & (places <= ends[1])]
    places = places[:: (len(places) + 3) // 4] if len(places) else np.array(ends)
    moments = np.round(places * 86400).astype("M8[s]")
    unit: Any = next(unit for unit in "YMDms" if (moments.astype(f"M8[{unit}]") == moments).all())
    names = [name.replace("T", " ") for name in np.datetime_as_string(moments, unit).tolist()]
    if unit in "ms":  # the day is said once
        names = [name if name[:10] != last[:10] else name[11:] for last, name in pairwise(["", *names])]
    return dict(zip(places.tolist(), names, strict=True))


def column_axis(name: str, ends: Interval, dates: bool = False, margin: float = 0.02) -> Axis:
    """With `dates`, the values are days since 1970, as `as_numbers` gives them."""
    room = margin * (ends[1] - ends[0])
    return Axis(
        name, (ends[0] - room, ends[1] + room), ticks=date_ticks(ends) if dates else None, dated=dates
    )


def points_axis(t_name: str, limits: Interval) -> Axis:
    """For the points of curves. If they were made from dates, so are its ticks."""
    if (calendar := Calendar.of(t_name)) is None:
        return Axis(t_name, limits)
    origin, steps = calendar.origin_in_days, calendar.steps_per_day
    first, last = (origin + end / steps for end in limits)
    if not EARLIEST_DAY < first < last < LATEST_DAY:
        return Axis(t_name, limits)
    ticks = {(day - origin) * steps: name for day, name in date_ticks((first, last)).items()}
    return Axis(calendar.name, limits, ticks=ticks, dated=True)


def variable_axis(variable: Variable, ends: Interval, margin: float = 0.02) -> Axis:
    return column_axis(variable.name, ends, variable.is_date, margin)


def value_axis(variable: Variable, values: Array) -> Axis:
    """It follows what is drawn, unless its ticks are the dates among the `values`."""
    return variable_axis(variable, ends_of(values), 0.1) if variable.is_date else Axis(variable.name)


def scale_label(variable: Variable) -> str:
    """For a colour bar, which can show only numbers."""
    return variable.name + " (days since 1970)" * variable.is_date


def relabelled(board: Board, labels: Mapping[str, str]) -> Board:
    """With words and units in place of the columns' names on axes and colour bars."""

    def named(figure: Figure) -> Figure:
        parts: dict[str, Any] = {"x": figure.x, "y": figure.y, "color_bar": figure.color_bar}
        known = {key: part for key, part in parts.items() if part is not None and part.label in labels}
        return replace(
            figure, **{key: replace(part, label=labels[part.label]) for key, part in known.items()}
        )

    return replace(board, rows=[[named(figure) for figure in row] for row in board.rows])


def ends_of(values: Array) -> Interval:
    """Never of zero length, so that it can scale colours."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    return (low, high) if high - low > 1e-12 * abs(high) else (low - (abs(low) or 1), high + (abs(low) or 1))


def rounded(value: float, span: float) -> float:
    """To the digits that a pointer can tell apart on an axis this long, and so short enough for a link."""
    return round(float(value), 3 - int(np.floor(np.log10(span or 1))))


def rounded_on(variable: Variable, value: float, span: float) -> float:
    return float(round_dates(value, span)) if variable.is_date else rounded(value, span)


def drawn(n: int) -> Array:
    return spread_indices(n, MOST_ROWS_DRAWN)


def data_points(x: Array, y: Array, **style: Any) -> Points:
    rows, n = drawn(len(x)), len(x)
    label = "data" if len(rows) == n else f"{len(rows):,} of {n:,} rows"
    usual: dict[str, Any] = {
        "color": GREY,
        "size": 7 if n <= 400 else 4,
        "alpha": 1 if n <= 400 else 0.6,
        "label": label,
    }
    return Points(x[rows], y[rows], **(usual | style))
