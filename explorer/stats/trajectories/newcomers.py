"""Brings new subjects' visits to the channel and the time axis of the curves that a model was fitted to."""

from dataclasses import replace
from typing import Any

import numpy as np

from explorer.stats.attributes import as_numbers
from explorer.stats.checks import InputError
from explorer.stats.curves import Curves, require_curves
from explorer.stats.design import Design, means_by
from explorer.stats.naming import Calendar, same_entries
from explorer.stats.words import count

MOST_CELLS = 20_000_000


def lists_visits(table: Any, training: Curves) -> bool:
    """Whether it is a DataFrame with a row for each visit, under the training curves' own names."""
    return {training.t_name, training.value_name} <= set(getattr(table, "columns", ()))


def like_training(new: Any, training: Curves) -> Curves:
    if lists_visits(new, training):
        return _from_rows(new, training)
    require_curves(new)
    if new.further_channels:
        alike = [own for own in new.each_channel if own.value_name == training.value_name]
        if not alike:
            raise InputError(f"The new curves have several channels, and none is {training.value_name}.")
        new = alike[0]
    own, wanted = Calendar.of(new.t_name), Calendar.of(training.t_name)
    if own is None or wanted is None:
        return new
    # Each file counts from its own first date.
    days = new.grid / own.steps_per_day + own.origin_in_days
    return replace(new, grid=wanted.points(days), t_name=training.t_name)


def _from_rows(table: Any, training: Curves) -> Curves:
    """The names settle the layout, which a few rows could not: they may all be first visits, at one time."""
    times, values = (as_numbers(table[name], name=name) for name in (training.t_name, training.value_name))
    if not (whole := np.isfinite(times + values)).any():
        raise InputError(f"No row has both a {training.t_name} and a {training.value_name}.")
    table, times, values = table[whole], times[whole], values[whole]
    id_name = next((name for name, own in training.info.items() if same_entries(own, training.ids)), "id")
    label_name = training.naming.label_name
    if id_name not in table and len(table) > 1:
        raise InputError(f"The new visits need the column {id_name}, which says whose each one is.")
    ids = table[id_name].to_numpy() if id_name in table else np.ones(1, int)
    classes = np.array(table[label_name].tolist(), str) if label_name in table else None
    rows = Design.of(len(ids), ids, classes)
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
