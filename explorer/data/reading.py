"""Turns cells into curves, and records how they were understood."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.data.cells import number_text
from explorer.data.channel_headings import with_line_of_points
from explorer.data.draft import Draft
from explorer.data.edges import Edges
from explorer.data.layouts import find_layout
from explorer.data.long import curves_in_long_table
from explorer.data.names import some_of
from explorer.data.notation import Notation
from explorer.data.options import (
    FIRST_VISIT,
    HEADINGS,
    LAYOUTS,
    NONE,
    ORIGINS,
    OWN_GRID,
    RANGE,
    Choices,
    Unclear,
    pick,
)
from explorer.data.outline import Outline
from explorer.data.pairing import part_into_channels
from explorer.data.possible_channels import evident_channels, possible_channels
from explorer.data.roles import Descriptor, as_ids, as_labels, assign
from explorer.data.subjects import find_subjects
from explorer.data.table_trials import stretch_ragged_ends
from explorer.data.trials import stretched_name, stretching_note
from explorer.data.wide import curves_in_columns, curves_in_rows
from explorer.stats.checks import Array
from explorer.stats.curves import LARGEST, Curves
from explorer.stats.naming import UNNAMED_VALUES

QUESTIONS_OF_CHANNELS = ("layout", "values", "grid", "ids", "times")
ARRANGERS = {"rows": curves_in_rows, "columns": curves_in_columns, "long": curves_in_long_table}


@dataclass(frozen=True, eq=False)
class Reading:
    """`understood` has the value that each reading option took. `places` has the columns, from 0, of the
    ids, labels, times and values; with curves in columns, the ids and labels are in rows, as the grid is otherwise.
    `reasons` are the sentences of the rules that decided. A grid that only numbers the points is not given."""

    curves: Curves
    understood: Mapping[str, str]
    places: Mapping[str, Sequence[int]]
    descriptors: Sequence[str]
    notes: Sequence[str]
    reasons: Sequence[str] = ()
    grid_is_given: bool = True
    empty_ids: Sequence[object] = ()  # of the curves that were left out for having no values
    declined: Sequence[str] = ()  # the columns that the option `values` leaves out
    sheets: Sequence[str] = ()  # those that were read as channels
    possible_channels: str = ""  # the value of the option `channels` that the file's words suggest
    has_own_grid: bool = (
        True  # or else its points were only renumbered, evenly over a range that is not the file's
    )

    def with_notes(self, notes: Sequence[str], **changes: Any) -> "Reading":
        """`notes` go before the curves' own, and `changes` are to their other fields."""
        if not notes and not changes:
            return self
        return replace(self, curves=replace(self.curves, notes=(*notes, *self.curves.notes), **changes))


def understand(outline: Outline, choices: Choices) -> Reading:
    """A file that makes no sense as one quantity is tried as the channels that its words speak of."""
    try:
        return _understood(outline, choices)
    except Unclear as question:
        if choices.channels or choices.values or question.option not in QUESTIONS_OF_CHANNELS:
            raise
        if choice := evident_channels(outline):
            with suppress(Unclear):
                return _understood(outline, replace(choices, channels=choice))
        raise


def _understood(outline: Outline, choices: Choices) -> Reading:
    if (wanted_grid := choices.grid) == OWN_GRID:
        choices = replace(choices, grid="")
    outline = with_line_of_points(outline) if choices.channels == HEADINGS else outline
    known, edges, titles = outline.cells.known, Edges(outline), outline.titles
    settled = {name: text for name, text in known.items() if not getattr(choices, name)}
    as_formatted = choices.layout in ("", known.get("layout"))
    draft = Draft(edges, replace(choices, **settled) if as_formatted else choices, wanted_grid)
    layout, reasons = find_layout(edges, draft.choices)
    if choices.origin == FIRST_VISIT and layout != "long":
        cause = "Only in a long table, with a value in each row, can t count from each curve's first visit."
        raise Unclear(cause, "origin", {"shared": ORIGINS["shared"]})
    ARRANGERS[layout](draft)
    if layout != "long" and len(draft.times) < 2:
        stretch_ragged_ends(draft)
    used = [*draft.columns, *draft.times, *(one.place for one in draft.descriptors if layout != "columns")]
    naming = _channel_column(draft, layout)
    if naming is not None:
        part_into_channels(draft, naming)
    ids, labels = assign(draft.descriptors, draft.choices, layout)
    roles = {"ids": ids, "labels": labels, "subjects": find_subjects(draft.descriptors, ids, labels)}
    if unused := [titles[at] for at in np.setdiff1d(outline.columns, used)]:
        (draft.notes if choices.values else draft.left_out).append(f"Columns not read: {some_of(unused)}.")
    curves, described = _curves(draft, roles), [one.title for one in draft.descriptors]
    understood = dict(known) | {name: one.title if one else NONE for name, one in roles.items()}
    if spare := [title for title in curves.info if title not in map(understood.get, roles)]:
        draft.notes.append(f"Kept beside the curves: {some_of(spare)}.")
    understood |= {
        "layout": layout,
        "header": str(outline.header[-1] + 1) if outline.header else NONE,
        "times": titles[draft.times[0]] if draft.times else NONE,
        "values": RANGE.join(titles[at] for at in np.unique(draft.columns[[0, -1]])),
        "channels": naming.title if naming else choices.channels or (HEADINGS if draft.channels else NONE),
        "grid": RANGE.join(map(number_text, curves.grid[[0, -1]])),
    }
    places = {"times": draft.times, "values": draft.columns.tolist(), "grid": draft.grid_lines}
    places |= {"ids": [ids.place] if ids else [], "labels": [labels.place] if labels else []}
    places |= {"channels": [naming.place] if naming else []}
    given = bool(choices.grid) or (draft.grid_is_given and not draft.choices.grid)
    return Reading(
        curves,
        understood,
        places,
        described,
        draft.notes,
        [*outline.reasons, *reasons],
        given,
        draft.empty_ids,
        unused if choices.values else (),
        possible_channels=possible_channels(draft, layout),
        has_own_grid=bool(draft.stretched_from) or (draft.scale is not None and not choices.grid),
    )


def _channel_column(draft: Draft, layout: str) -> Descriptor | None:
    if draft.choices.listed_channels and layout != "long":
        raise Unclear("Only sheets, and the columns of a long table, can be listed as channels.", "channels")
    if not (choice := draft.choices.channel_column):
        return None
    place = pick("channels", choice, {one.title: one.place for one in draft.descriptors})
    return next(one for one in draft.descriptors if one.place == place)


def _curves(draft: Draft, roles: Mapping[str, Descriptor | None]) -> Curves:
    key, classes, subjects = roles["ids"], roles["labels"], roles["subjects"]
    layers = _by_channel(draft, draft.values)
    (_, n, m), missing, choices = layers.shape, np.isnan(layers), draft.choices
    if m < 2 or missing.all():
        cause = f"Read this way it has {n:,} × {m:,} cells, and no curve of two or more values."
        raise Unclear(cause, "values") if choices.values else Unclear(cause, "layout", LAYOUTS)
    ids, points = as_ids(key) if key else np.arange(1, n + 1), _points(draft, m)
    empty = missing.all(axis=2).any(axis=0)
    if empty.all():
        raise Unclear("No curve has values in all the channels.", "channels")
    seen = [points[~own.all(axis=0)] for own in missing]
    outside = (points < max(map(np.min, seen))) | (points > min(map(np.max, seen)))
    outside &= bool(draft.scale or choices.grid)
    somewhere = " in some channel" * bool(draft.channels)
    if empty.any():
        draft.empty_ids = ids[empty].tolist()
        counted = f"{empty.sum():,} of {n:,} curves ({some_of(list(dict.fromkeys(ids[empty].tolist())))})"
        draft.left_out.append(f"Left out for having no values{somewhere}: {counted}.")
    if outside.any():
        counted = f"{outside.sum():,} of {m:,} grid points"
        draft.left_out.append(f"Left out at the ends for having no values{somewhere}: {counted}.")
    t_name = draft.scale.name if draft.scale and not choices.grid else "t"
    if draft.stretched_from:
        t_name = stretched_name(choices.grid)
        draft.left_out.append(stretching_note("curve", draft.stretched_from, points))
    rows, columns = (np.flatnonzero(~gone) if gone.any() else slice(None) for gone in (empty, outside))
    whose = None if len(set(ids)) == n else np.arange(1, len(ids[rows]) + 1)  # None stands for the ids
    labels, notes = as_labels(classes, choices.spelling) if classes else (None, [])
    draft.notes += [note for note in notes if note not in draft.notes]
    described = [one for one in [*draft.descriptors, subjects] if one and any(one.texts)]
    filled = (
        [None] * len(layers)
        if draft.filled is None
        else _by_channel(draft, draft.filled)[:, :, columns][:, rows]
    )
    channels = {
        name: Curves(
            values[:, columns][rows],
            points[columns],
            None if labels is None else labels[rows],
            ids[rows],
            info={one.title: one.entries[rows] for one in described},
            subjects=subjects.title if subjects else whose,
            t_name=t_name,
            value_name=_value_name(name, draft.value_name),
            filled=made_up,
            notes=draft.left_out,
        )
        for name, values, made_up in zip(draft.channels or [""], layers, filled, strict=True)
    }
    return Curves.of_channels(channels)


def _by_channel(draft: Draft, stacked: Array) -> Array:
    """Channels × curves × points."""
    count = len(draft.channels) or 1
    return stacked.reshape(count, len(stacked) // count, stacked.shape[1])


def _value_name(channel: str, heading: str) -> str:
    """Such as "hip angle", for the channel hip of a column headed angle."""
    return channel if channel and heading == UNNAMED_VALUES else f"{channel} {heading}".strip()


def _points(draft: Draft, m: int) -> Array:
    if choice := draft.choices.grid:
        ends = np.array([Notation().number(end) for end in choice.split(RANGE)], float)
        if len(ends) != 2 or not (abs(ends) < LARGEST).all() or ends[0] == ends[1]:
            raise Unclear(f"{choice[:40]!r} is not two different numbers, as in 850{RANGE}1050.", "grid")
        return np.linspace(ends[0], ends[1], m)
    if draft.scale is None:
        draft.notes.append("The file has no grid, so t runs evenly from 0 to 1.")
        return np.linspace(0, 1, m)
    points, counts = np.unique(draft.scale.points, return_counts=True)
    if counts.max() > 1:
        cause = f"The grid holds the point {points[counts.argmax()]:g} more than once."
        raise Unclear(cause, "grid", {f"1{RANGE}{m}": f"Number the points from 1 to {m:,}"})
    return draft.scale.points
