"""Puts new curves on the axis of the training curves, or refuses them if their t measures something else."""

from dataclasses import replace

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.column_names import name_words
from explorer.stats.curves import Curves
from explorer.stats.naming import Calendar, split_unit
from explorer.stats.own_start import counted_unit, since_first_visit
from explorer.stats.scattered import on_common_grid

UNNAMED_T = "t"
# These are recognised anywhere in a name, and the symbols only in its brackets.
UNIT_WORDS = {
    word: f"{unit}s"
    for unit in ("minute", "hour", "day", "week", "month", "year")
    for word in (unit, f"{unit}s")
} | {"seconds": "seconds"}
SPELLINGS_OF_UNITS = {
    "milliseconds": "ms msec",
    "seconds": "s sec",
    "minutes": "min mins",
    "hours": "h hr hrs",
    "days": "d",
    "weeks": "wk wks",
    "months": "mo",
    "years": "y yr yrs",
    "nm": "nm",
    "µm": "µm μm um",
    "mm": "mm",
    "cm": "cm",
    "m": "m",
    "km": "km",
    "cm⁻¹": "cm⁻¹ cm-1 cm^-1 1/cm",
    "Hz": "hz",
    "kHz": "khz",
}
UNIT_SYMBOLS = {symbol: unit for unit, symbols in SPELLINGS_OF_UNITS.items() for symbol in symbols.split()}
IN_A_DAY = {"days": 1, "hours": 24}


def on_training_axis(new: Curves, t_name: str) -> Curves:
    """`t_name` is that of the training curves. An unnamed axis is taken as it is."""
    own, wanted, unit = Calendar.of(new.t_name), Calendar.of(t_name), counted_unit(t_name)
    if new.t_name == t_name or t_name == UNNAMED_T or (new.t_name == UNNAMED_T != unit):
        return new
    if own and wanted:  # each file counts from its own first date
        return _moved(new, wanted.points(new.grid / own.steps_per_day + own.origin_in_days), t_name)
    if own and unit and (per_day := IN_A_DAY.get(_unit(t_name))):
        return _from_first_visits(_moved(new, new.grid / own.steps_per_day * per_day, t_name))
    _require_same_measure(new.t_name, t_name)
    if unit and not counted_unit(new.t_name):
        return _from_first_visits(_moved(new, new.grid, t_name))
    return new


def _require_same_measure(new: str, training: str) -> None:
    if Calendar.of(new):
        raise InputError(
            f"The new curves have dates for t, and the training curves have numbers ({training}): "
            "give the new times as such numbers too."
        )
    if Calendar.of(training):
        raise InputError(
            f"The new curves have numbers for t ({new}), and the training curves have dates: "
            "give the new times as dates too."
        )
    own, wanted = _unit(new), _unit(training)
    if own and wanted and own != wanted:
        raise InputError(
            f"The new curves have t in {own} ({new}), and the training curves in {wanted} ({training}): "
            f"convert the new t to {wanted}, and name it so."
        )
    if counted_unit(new) and not counted_unit(training) and not wanted:
        raise InputError(
            f"The new curves count t from their own first visits, and the training curves do not ({training}): "
            "read both with the same origin."
        )


def _unit(t_name: str) -> str:
    """Empty if none is recognised."""
    name, bracketed = split_unit(t_name)
    if symbol := UNIT_SYMBOLS.get((counted_unit(t_name) or bracketed).lower()):
        return symbol
    words = [*name_words(bracketed), *name_words(name)]
    return next((UNIT_WORDS[word] for word in words if word in UNIT_WORDS), "")


def _moved(curves: Curves, grid: Array, t_name: str) -> Curves:
    return curves.by_channel(lambda own: replace(own, grid=grid, t_name=t_name))


def _from_first_visits(curves: Curves) -> Curves:
    """The channels go below one another, so that they share their starts and their grid."""
    each, n = curves.each_channel, curves.n
    row, column = np.nonzero(np.vstack([own.observed for own in each]))
    y = np.vstack([own.values for own in each])[row, column]
    t = since_first_visit(row % n, curves.grid[column], np.ones(len(y), bool))
    if np.array_equal(t, curves.grid[column]):
        return curves
    if not t.any():  # single visits, and a grid takes two points
        row, t, y = np.r_[row, 0], np.r_[t, np.diff(curves.grid).min()], np.r_[y, np.nan]
    values, grid, filled = on_common_grid(row, t, y, n * len(each), check=lambda *_: None, most=len(t))
    gaps = np.isnan(values) if filled is None else filled
    layers = zip(curves.channels, each, np.split(values, len(each)), np.split(gaps, len(each)), strict=True)
    return Curves.of_channels(
        {name: replace(own, values=layer, grid=grid, filled=gap) for name, own, layer, gap in layers}
    )
