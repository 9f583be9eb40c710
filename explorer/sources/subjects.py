"""The choice of the column that says whose each curve or row is, and the sentence that tells the design."""

from typing import Any

import numpy as np

from explorer.data.cells import has_fractions
from explorer.reactive import NONE, plain
from explorer.stats.attributes import present
from explorer.stats.checks import Array
from explorer.stats.column_names import counts_trials
from explorer.stats.curves import Curves
from explorer.stats.design import Design
from explorer.stats.identifiers import FEWEST_SUBJECTS, named_column
from explorer.stats.memo import remembered
from explorer.stats.naming import Calendar

AS_GIVEN = "(given)"
WITHIN_CLASS = " within class"
MOST_COLUMNS_TRIED = 60
CALENDAR_HINT = (
    "Subjects are compared by the calendar. If they began on different dates, "
    "set a long table's reading option “Count t from” to “Each curve's first visit”."
)


def calendar_hint(curves: Curves) -> str:
    """For visits on an axis of dates."""
    curves = plain(curves)
    return CALENDAR_HINT if Calendar.of(curves.t_name) and curves.sparse else ""


def subject_options(curves: Curves) -> dict[str, str]:
    """The curves' own subjects first, then every other column whose entries repeat."""
    curves = plain(curves)
    return remembered(curves, "subject options", lambda: _options(curves))


def with_chosen_subjects(curves: Curves, choice: str | None) -> Curves:
    if choice is None:
        return curves
    if choice.endswith(WITHIN_CLASS) and choice not in plain(curves).info:
        return curves.with_subjects(choice.removesuffix(WITHIN_CLASS), within_class=True)
    return curves.with_subjects(None if choice == NONE else choice)


def told_design(design: Design, unit: str, sparse: bool = False) -> str:
    return f"Design: {design.describe(unit)}{', sparse visits' * sparse}."


def told_override(given: str, chosen: str) -> str:
    """Both are options of the setting: the one that the data came with, and the one in use."""
    if chosen == given:
        return ""
    came = {NONE: "no subjects", AS_GIVEN: "subjects"}.get(given, f"subjects in the column {given}")
    choice = "to ignore them" if chosen == NONE else f"to take the subjects from {chosen}"
    return f"The data came with {came}, but the analyst chose {choice}."


def column_subject_options(table: Any, likeliest: str | None) -> dict[str, str]:
    """For a table: the `likeliest` column first, then every other whose entries repeat."""
    counts, names = {}, list(map(str, table))
    at_either_end = [*names[:MOST_COLUMNS_TRIED], *names[-MOST_COLUMNS_TRIED:]]
    for name in dict.fromkeys([*filter(None, [likeliest]), *at_either_end]):
        entries = named_column(table, name)
        if name == likeliest or not has_fractions(entries):
            design = Design.of(len(entries), entries)
            if name == likeliest or FEWEST_SUBJECTS <= design.n_subjects < design.n:
                counts[name] = f"{name} ({design.n_subjects:,})"
    return ({likeliest: counts[likeliest]} if likeliest else {}) | {NONE: "None: independent rows"} | counts


def _options(curves: Curves) -> dict[str, str]:
    own: dict[str, str] = {}
    others: dict[str, str] = {}
    for name, entries in curves.info.items():
        if has_fractions(entries) or (counts_trials(name) and not np.array_equal(entries, curves.subjects)):
            continue
        if _repeats_subjects_with_gaps(entries, curves):
            continue
        design = Design.of(curves.n, entries, curves.labels)
        if not design.independent and np.array_equal(design.subject, curves.design.subject):
            own = own or {name: f"{name} ({design.n_subjects:,})"}
        elif len(curves.classes) < design.n_subjects < curves.n and design.n_subjects > 2:
            others[name] = f"{name} ({design.n_subjects:,})"
        if design.paired and design.repeated and (name in own or name in others):
            others[name + WITHIN_CLASS] = f"{name}{WITHIN_CLASS} ({design.cells.n:,})"
    if not own and not curves.design.independent:
        own[AS_GIVEN] = f"As given ({curves.design.n_subjects:,})"
    return own | {NONE: "None: independent curves"} | others


def _repeats_subjects_with_gaps(entries: Array, curves: Curves) -> bool:
    """As a joined table's ids do if it lacks a subject, each of whose curves would then count as a subject."""
    known = present(entries)
    if known.all() or not known.any():
        return False
    stated = Design.of(int(known.sum()), entries[known]).subject
    if not np.array_equal(stated, curves.design.select(known).subject):
        return False
    return not np.array_equal(Design.of(curves.n, entries).subject, curves.design.subject)
