"""Brings new subjects' visits to the channel and the time axis of the curves that a model was fitted to."""

from typing import Any

import numpy as np

from explorer.stats.attributes import as_numbers
from explorer.stats.checks import InputError
from explorer.stats.curves import Curves, require_curves
from explorer.stats.design import Design, means_by
from explorer.stats.naming import Calendar, own_start_name, same_entries
from explorer.stats.new_axis import IN_A_DAY, on_training_axis
from explorer.stats.own_start import counted_unit, since_first_visit
from explorer.stats.words import count

MOST_CELLS = 20_000_000


def time_column(table: Any, training: Curves) -> str:
    """The column of t, if this is a DataFrame with a row for each visit, under the training curves' own names.

    An axis that the reader made from dates has lost its heading, so any one new column of dates stands for it.
    """
    columns, t_name = list(getattr(table, "columns", ())), training.t_name
    if training.value_name not in columns:
        return ""
    if t_name in columns:
        return t_name
    fitting = [name for name in columns if counted_unit(t_name) and own_start_name(str(name)) == t_name]
    if not fitting and (Calendar.of(t_name) or counted_unit(t_name) in IN_A_DAY):
        fitting = [name for name in columns if table[name].dtype.kind == "M" and name not in training.info]
    return fitting[0] if len(fitting) == 1 else ""


def like_training(new: Any, training: Curves) -> Curves:
    if column := time_column(new, training):
        return _from_rows(new, column, training)
    require_curves(new)
    if new.further_channels:
        alike = [own for own in new.each_channel if own.value_name == training.value_name]
        if not alike:
            raise InputError(f"The new curves have several channels, and none is {training.value_name}.")
        new = alike[0]
    return on_training_axis(new, training.t_name)


def _from_rows(table: Any, column: str, training: Curves) -> Curves:
    """The names settle the layout, which a few rows could not: they may all be first visits, at one time."""
    times, values = (as_numbers(table[name], name=name) for name in (column, training.value_name))
    if not (whole := np.isfinite(times + values)).any():
        raise InputError(f"No row has both a {column} and a {training.value_name}.")
    table, times, values = table[whole], times[whole], values[whole]
    id_name = next((name for name, own in training.info.items() if same_entries(own, training.ids)), "id")
    label_name = training.naming.label_name
    if id_name not in table and len(table) > 1:
        raise InputError(f"The new visits need the column {id_name}, which says whose each one is.")
    ids = table[id_name].to_numpy() if id_name in table else np.ones(1, int)
    classes = np.array(table[label_name].tolist(), str) if label_name in table else None
    rows = Design.of(len(ids), ids, classes)
    is_dated, unit = table[column].dtype.kind == "M", counted_unit(training.t_name)
    if calendar := Calendar.of(training.t_name):
        times = calendar.points(times) if is_dated else times
    elif unit and column != training.t_name:
        times = since_first_visit(rows.cell, times * (IN_A_DAY.get(unit, 1) if is_dated else 1), whole[whole])
    elif is_dated:
        raise InputError(f"The new visits have dates for {column}, and the training curves have numbers.")
    grid, first = np.union1d(times, training.grid[[0, -1]]), rows.first_rows
    if len(first) * len(grid) > MOST_CELLS:
        raise InputError(
            f"These {len(first):,} new subjects were seen at {len(grid):,} different times: round the times."
        )
    cells, cell = np.unique(rows.cell * len(grid) + np.searchsorted(grid, times), return_inverse=True)
    visits = np.full((len(first), len(grid)), np.nan)
    visits.ravel()[cells] = means_by(cell, values)
    labels = None if classes is None else classes[first]
    notes = [
        f"Left out, for want of a time or a value: {count(int((~whole).sum()), 'row')}." * (not whole.all()),
        f"Averaged with another at the same time: {count(len(cell) - len(cells), 'visit')}."
        * (len(cells) < len(cell)),
    ]
    return Curves(
        # The gaps' values are never read, and so need no model of their own.
        np.where(np.isnan(visits), np.nanmean(visits, axis=1, keepdims=True), visits),
        grid,
        labels,
        ids[first],
        filled=np.isnan(visits),
        info={id_name: ids[first]} | ({} if labels is None else {label_name: labels}),
        t_name=training.t_name,
        value_name=training.value_name,
        notes=list(filter(None, notes)),
    )
