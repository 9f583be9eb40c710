"""Which columns of a table name its rows or its subjects, and so measure nothing."""

from typing import Any

import numpy as np

from explorer.stats.attributes import holds_dates, is_table, present
from explorer.stats.checks import Array, InputError
from explorer.stats.column_names import counts_trials, name_words, role
from explorer.stats.design import Design

FEWEST_SUBJECTS = 3
FEWEST_UNNAMED = 8  # a shorter run of numbers may as well be a scale
ROWS_EACH = 1.8  # on average, for a column of codes to be a key
IN_STEP = 0.75  # serial numbers skip now and then, as between the arms of a study
LEADING = 3  # serial numbers are looked for in this many columns, and in the last
NAMED = 50  # of a wide table, only this many names at either end are read
COUNTS = ("subjects", "samples", "curves", "patients", "participants")


def id_columns(table: Any) -> tuple[str, ...]:
    """The columns of a DataFrame or a mapping that are ids, by their names or by their entries."""
    keys = table.columns.tolist() if hasattr(table, "columns") else list(table)
    texts = _text_columns(table)
    found = []
    for place, key in enumerate(keys):
        if NAMED <= place < len(keys) - NAMED and key not in texts:
            continue
        named, at_edge = _named_as_id(str(key)), place < LEADING or place == len(keys) - 1
        if not (named or at_edge or key in texts) or (entries := _codes(table[key])) is None:
            continue
        # Of two columns, one that merely counts is the x of the other.
        by_entries = len(keys) > 2 or role(str(key)) == "index"
        if (named and _bears_out_name(str(key), entries)) or (
            by_entries and _reads_as_id(str(key), entries, first=place == 0)
        ):
            found.append(str(key))
    return tuple(found)


def subject_column(table: Any, ids: tuple[str, ...] | None = None) -> str | None:
    """The id column whose entries repeat. Of samples within patients, the patients are the subjects."""
    designs = {name: column_design(table, name) for name in (id_columns(table) if ids is None else ids)}
    counts = {name: one.n_subjects for name, one in designs.items() if not one.independent}
    return min(
        (name for name in counts if counts[name] >= FEWEST_SUBJECTS), key=counts.__getitem__, default=None
    )


def column_design(table: Any, name: str) -> Design:
    entries = named_column(table, name)
    return Design.of(len(entries), entries)


def named_column(table: Any, name: str) -> Array:
    for key in [name] if name in table else table:
        if str(key) == name:
            return np.asarray(table[key])
    raise InputError(f"The table has no column {name!r}.")


def without_ids(data: Any, subjects: Any = None, *, keep_ids: bool = False) -> tuple[Any, Any]:
    """A table's predictors, and each row's subject or None. Anything but a table passes through.

    `subjects` is an entry for each row, the name of a column, or False; by default it is `subject_column`.
    """
    if not is_table(data):
        if isinstance(subjects, str):
            raise InputError("Only a table has columns to name: give subjects as an entry for each row.")
        return data, None if subjects is False else subjects
    ids = () if keep_ids else id_columns(data)
    subjects = subject_column(data, ids) if subjects is None else subjects
    if subjects is False:
        subjects = None
    elif isinstance(subjects, str):
        ids, subjects = (*ids, subjects), named_column(data, subjects)
    if not ids:
        return data, subjects
    if not (kept := [key for key in data if str(key) not in ids]):
        raise InputError("Every column of x is an id. To use one as a predictor, pass keep_ids=True.")
    return ({key: data[key] for key in kept} if isinstance(data, dict) else data[kept]), subjects


def _text_columns(table: Any) -> set:
    # A DataFrame tells its types without building thousands of columns.
    types = (
        zip(table.columns.tolist(), table.dtypes.tolist(), strict=True)
        if hasattr(table, "dtypes")
        else ((key, np.asarray(table[key]).dtype) for key in table)
    )
    return {key for key, kind in types if kind.kind in "OUS"}


def _codes(column: Any) -> Array | None:
    """The entries that are there, if they are text or whole numbers."""
    entries = np.asarray(column)
    if entries.ndim != 1 or holds_dates(column):
        return None
    entries = entries[present(entries)]
    if entries.dtype.kind == "O":
        entries = np.array(entries.tolist())
    if entries.dtype.kind in "OUS":
        return entries.astype(str)
    whole = entries.dtype.kind in "iuf" and np.isfinite(entries).all() and not (entries % 1).any()
    return entries if whole and len(entries) else None


def _named_as_id(name: str) -> bool:
    if name[:1].isdigit():
        return False
    words = name_words(name)
    if not words or words[-1] in COUNTS or "per" in words:
        return False
    return "ids" in (role(name), role(words[-1].removesuffix("id")))


def _bears_out_name(name: str, entries: Array) -> bool:
    """A `child` of 0 or 1 is a measurement, and an `animal` that is cat, dog or bird is a class."""
    if name_words(name)[-1].endswith("id"):
        return True
    kinds = np.unique(entries)
    if len(kinds) < FEWEST_SUBJECTS or entries.dtype.kind != "U":
        return len(kinds) >= FEWEST_SUBJECTS
    return len(kinds) ** 2 >= len(entries) or all(any(map(str.isdigit, kind)) for kind in kinds)


def _reads_as_id(name: str, entries: Array, first: bool) -> bool:
    """Text that hardly repeats, serial numbers, or a first column of many codes that each recur a few times."""
    if role(name) not in ("", "index", "ids") or counts_trials(name):
        return False
    kinds, n = np.unique(entries), len(entries)
    could_be_key = first and max(FEWEST_UNNAMED, np.sqrt(n)) <= len(kinds) <= n / ROWS_EACH
    if entries.dtype.kind == "U":
        return could_be_key or (len(kinds) > max(n / ROWS_EACH, 2) and (first or len(kinds) == n))
    if len(kinds) < (2 if role(name) else FEWEST_UNNAMED) or np.mean(np.diff(kinds) == 1) < IN_STEP:
        return False
    if len(kinds) == n:
        return first or bool(np.mean(np.diff(entries) == 1) >= IN_STEP)
    # A sorted measurement also comes in runs, but of uneven lengths.
    even = not np.ptp(np.unique(entries, return_counts=True)[1])
    in_runs = np.count_nonzero(np.diff(entries)) < len(kinds)
    return could_be_key and bool(even or (in_runs and role(name) == "index"))
