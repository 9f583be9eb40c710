"""A file that is read again with other options: whether it is then other data, and which of its options still hold."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from explorer.sources.axis_names import NAMING_OPTIONS
from explorer.sources.contents import Contents
from explorer.sources.data_sets import CURVES, DataSet
from explorer.sources.workspace import Workspace
from explorer.stats.checks import InputError

# Another sheet or layout gives other columns, so the options that name columns start afresh.
_COLUMNS = ("ids", "labels", "times", "values", "channels")
DEPENDENTS = {
    "sheet": ("layout", "header", "grid", *_COLUMNS, *NAMING_OPTIONS),
    "times": ("t_name",),
    "origin": ("t_name",),
    "values": ("value_name", "channels"),
    "channels": ("value_name",),
    "join": ("join_ids", "join_labels"),
    **dict.fromkeys(("separator", "layout", "header"), _COLUMNS),
}


def part_read(contents: Contents) -> dict[str, str]:
    """Which of a file's several sheets or measured quantities these are. Empty if that cannot be told."""
    with suppress(InputError):
        if contents.is_file and contents.data_set.form != CURVES:
            return {"sheet": contents.outline().cells.known.get("sheet", "")}
        if contents.is_file:
            understood = contents.reading().understood
            quantity = {"values": understood["values"]} if understood["layout"] == "long" else {}
            return {"sheet": understood.get("sheet", ""), **quantity}
    return {}


def other_part(contents: Contents, earlier: DataSet) -> str:
    """Another sheet or quantity of a file is other data, and must not replace the `earlier`. This names it."""
    options = ("sheet", "values")
    if contents.data_set.among(options) == earlier.among(options):
        return ""
    old, new = part_read(replace(contents, data_set=earlier)), part_read(contents)
    changed = (new[name] for name in options if old.get(name) and new.get(name) not in (None, "", old[name]))
    return next(changed, "")


def beside(contents: Contents, part: str, workspace: Workspace) -> Contents:
    """As a data set of its own, unless the workspace has that one already."""
    data_set = contents.data_set.unprepared
    for known in (kept.data_set for kept in workspace.listing().values()):
        if known.file_digest == data_set.file_digest and known.unprepared.options == data_set.options:
            return replace(contents, data_set=known)
    name = f"{contents.origin.title}: {part}"
    return replace(contents, data_set=workspace.another_of(data_set, name))


def still_prepared(contents: Contents, earlier: DataSet, workspace: Workspace) -> tuple[Contents, str]:
    """Read in another way, the file may have other curves, for which a part of the preparation makes no sense."""
    data_set, stale = contents.data_set, dict[str, str]()
    if data_set.form != CURVES or not data_set.is_prepared or data_set.unprepared == earlier.unprepared:
        return contents, ""
    new, old = contents.unprepared(), None
    with suppress(InputError):
        old = Contents.fetch(earlier, workspace).unprepared()
    if old is None or old.n != new.n:
        stale |= dict.fromkeys(("exclude", "flagged"), "excluded curves")
    if old is None or not np.array_equal(old.grid, new.grid):
        stale |= dict.fromkeys(("start", "stop"), "crop")
    if old is None or old.classes != new.classes:
        stale["classes"] = "choice of classes"
    words = dict.fromkeys(stale[name] for name in data_set.among(stale))
    told = f" Read this way, it has lost its {' and its '.join(words)}." if words else ""
    return replace(contents, data_set=data_set.with_options(dict.fromkeys(stale, ""))), told
