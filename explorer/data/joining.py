"""Joins a table of responses or groups to curves, by id."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.data.cells import factorize
from explorer.data.described import Columns, as_texts, free_title, roles_among
from explorer.data.matching import Match, best_match, curve_keys, matches
from explorer.data.names import some_of
from explorer.data.notation import tidy
from explorer.data.options import NONE, Choices, Unclear
from explorer.stats.checks import Array, InputError
from explorer.stats.column_names import role
from explorer.stats.curves import Curves
from explorer.stats.design import Design

FEWEST_SUBJECTS = 3


@dataclass(frozen=True, eq=False)
class Joined:
    """The curves' `info` and `subjects` after the join. `labels` is the title of the table's evident classes, if any.

    `titles` has the title in `info` of each of the table's columns, and `column` is the one of ids.
    """

    info: Columns
    subjects: Array
    labels: str
    titles: dict[str, str]
    column: str
    notes: Sequence[str]


def joined_curves(curves: Curves, frame: Any, choices: Choices, notes: Sequence[str]) -> Curves:
    found = joined(curves.ids, curves.subjects, curves.info, frame, choices)
    title = found.titles.get(choices.labels, choices.labels) or (
        found.labels if curves.labels is None else ""
    )
    labels = None if title == NONE else curves.labels
    if title not in ("", NONE):
        if title not in found.info:
            answers = {own: own for own in found.titles if own != found.column} | {NONE: NONE}
            raise Unclear(f"The table has no column {title[:40]!r}.", "labels", answers)
        labels = roles_among({title: found.info[title]}, labels=title).curves.labels
    return replace(
        curves,
        labels=labels,
        info=found.info,
        subjects=found.subjects,
        notes=(*curves.notes, *notes, *found.notes),
    )


def joined(ids: Array, subjects: Array, info: Columns, frame: Any, choices: Choices) -> Joined:
    """`choices` may name the DataFrame's columns of ids and of labels."""
    table = table_columns(frame)
    match = best_match(curve_keys(ids, subjects, info), table, choices.ids)
    names, found = as_texts(table[match.column]), match.rows >= 0
    used = np.unique(match.rows[found])
    _require_one_row_each(table, names, set(names[used]))
    merged, titles = dict(info), {}
    for title, entries in table.items():
        column = _taken(entries, match.rows)
        if title in info and (
            (title, title) == (match.column, match.key.title)
            or np.array_equal(as_texts(info[title])[found], as_texts(column)[found])
        ):
            titles[title] = title
        else:
            titles[title] = free_title(title, {**table, **merged}) if title in merged else title
            merged[titles[title]] = column
    classes, whose = _roles(
        {title: entries[used] for title, entries in table.items()}, match.column, choices.labels
    )
    if (whose := _subject_column(whose, match, subjects)) in table:
        subjects = _united(subjects, as_texts(_taken(table[whose], match.rows)))
    notes = _unmatched(match, ids, names, set(names[used]))
    notes += [
        f"The table's {title} differs from the curves', and is kept as {own}."
        for title, own in titles.items()
        if own != title
    ]
    return Joined(merged, subjects, titles.get(classes, ""), titles, match.column, notes)


def names_curves(frame: Any, curves: Curves) -> bool:
    """Whether a column of the table matches the curves, even if the join then needs an answer or a correction."""
    return bool(matches(curve_keys(curves.ids, curves.subjects, curves.info), table_columns(frame)))


def table_columns(frame: Any) -> dict[str, Array]:
    """Numbers with NaN for a gap, or else text. An index counts as a column unless it is an unnamed counter."""
    import pandas as pd

    if not len(frame) or not frame.shape[1]:
        raise InputError("The table is empty.")
    named = [(name, frame.iloc[:, at]) for at, name in enumerate(frame.columns)]
    if any(frame.index.names) or not frame.index.equals(pd.RangeIndex(len(frame))):
        levels = [(name, frame.index.get_level_values(at)) for at, name in enumerate(frame.index.names)]
        left_by_filtering = frame.index.dtype.kind in "iu" and any(role(str(name)) == "ids" for name in frame)
        named = [(name or "name", level) for name, level in levels if name or not left_by_filtering] + named
    table: dict[str, Array] = {}
    for name, column in named:
        if column.dtype.kind in "iuf":
            entries = column.to_numpy(float, na_value=np.nan) if column.hasnans else np.array(column.tolist())
        else:
            entries = as_texts(column)
        table[free_title(tidy(str(name)) or "name", table)] = entries
    return table


def _taken(entries: Array, rows: Array) -> Array:
    if (rows >= 0).all():
        return entries[rows]
    return np.where(rows >= 0, entries[rows], "" if entries.dtype == object else np.nan)


def _require_one_row_each(table: Columns, names: Array, used: set[str]) -> None:
    codes, distinct = factorize(names)
    if len(distinct) == len(names):
        return
    first = np.unique(codes, return_index=True)[1][codes]
    for title, entries in table.items():
        texts = as_texts(entries)
        for row in np.flatnonzero(texts != texts[first]):
            if names[row] in used:
                raise InputError(
                    f"The table has the id {names[row]!r} more than once, with different entries for {title} "
                    f"({texts[first[row]]!r} and {texts[row]!r}): keep one row for each id."
                )


def _roles(table: Columns, ids: str, labels: str) -> tuple[str, str]:
    """The columns of classes and of subjects. A few patients are subjects, though they could pass for classes."""
    unnamed = {title: entries for title, entries in table.items() if title == ids or role(title) != "ids"}
    classes = labels if labels in table else roles_among(unnamed, ids=ids).understood["labels"]
    return classes, roles_among(table, ids=ids, labels=classes).understood["subjects"]


def _subject_column(evident: str, match: Match, subjects: Array) -> str:
    """Curves that have a design keep it, unless a column is named as one of subjects."""
    independent = Design.of(len(subjects), subjects).independent
    if evident != NONE:
        return evident if independent or role(evident) == "ids" else NONE
    shared = FEWEST_SUBJECTS <= match.size < np.count_nonzero(match.rows >= 0)
    return match.column if shared and role(match.column) == "ids" else NONE


def _united(subjects: Array, stated: Array) -> Array:
    """Curves belong to one subject if either says so. They take the table's name for it, where there is one."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n = len(subjects)
    own, theirs = Design.of(n, subjects).subject, Design.of(n, stated).subject
    links = coo_array((np.ones(n), (own, n + theirs)), shape=(2 * n, 2 * n))
    group = connected_components(links, directed=False)[1][own]
    names = dict(zip(group[stated != ""], stated[stated != ""], strict=True))
    taken = set(stated)
    for number, text in zip(group, as_texts(subjects), strict=True):
        names.setdefault(number, f"{text} (not in the table)" if text in taken and text else text)
    return np.array([names[number] for number in group], object)


def _unmatched(match: Match, ids: Array, names: Array, used: set[str]) -> list[str]:
    notes = []
    if not (match.key.names_them or match.key.title == match.column):
        own = "order" if match.key.counter else match.key.title
        notes.append(f"The table's {match.column} was matched with the curves' {own}.")
    if lacking := ids[match.rows < 0].tolist():
        notes.append(f"Curves with no row in the table: {_share(lacking, len(ids))}.")
    if spare := [name or f"row {row + 1}" for row, name in enumerate(names) if name not in used]:
        notes.append(f"Rows of the table with no curve: {_share(spare, len(names))}.")
    return notes


def _share(names: list[Any], total: int) -> str:
    """Replicates share a name, which is given once."""
    return f"{len(names):,} of {total:,} ({some_of(list(dict.fromkeys(names)))})"
