"""What lets a table of results be joined back to the rows of the user's own table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.stats.attributes import is_table
from explorer.stats.checks import Array, InputError
from explorer.stats.curves import Curves
from explorer.stats.identifiers import named_column
from explorer.stats.result_tables import Columns, side_by_side

ROW_NUMBER = "row"


@dataclass(frozen=True, eq=False)
class RowNaming:
    """`keys` are columns with an entry for every row of the user's data, and `rows` are those that a result has."""

    keys: Mapping[str, Array]
    rows: Array

    @classmethod
    def of(cls, data: Any, n: int, measured: Any = None) -> RowNaming:
        """For the `n` rows of curves, a table or an array. A table's ids are the columns that `measured` lacks."""
        if isinstance(data, Curves):
            keys = data.naming.per_curve({})
            return cls(
                _arrays(keys) if len(set(data.ids.tolist())) == n else _numbered(keys, n), np.arange(n)
            )
        has_ids = is_table(data) and measured is not None and measured is not data
        ids = [str(key) for key in data if key not in measured] if has_ids else []
        return cls(_numbered(side_by_side(_index(data), _columns(data, ids)), n), np.arange(n))

    def with_ids(self, table: Any, ids: Iterable[str]) -> RowNaming:
        """With these columns of the whole table, of which the result was given only some."""
        columns = _columns(table, ids)
        return replace(self, keys=_numbered(columns, len(table))) if columns else self

    def select(self, chosen: Any) -> RowNaming:
        return replace(self, rows=self.rows[chosen])

    def per_row(self, *parts: Columns) -> Columns:
        """The columns of `parts`, which have an entry for each of the `rows`, after the keys."""
        return side_by_side({header: entries[self.rows] for header, entries in self.keys.items()}, *parts)

    def per_pair(self, first: Array, second: Array) -> Columns:
        """The keys of both ends of some pairs of the `rows`."""
        ends = {"first": self.select(first), "second": self.select(second)}
        return {
            f"{end} {header}": one for end, naming in ends.items() for header, one in naming.per_row().items()
        }


def require_ids(ids: Any, n: int) -> None:
    if not hasattr(ids, "columns") or len(ids) != n:
        raise InputError(f"ids must be a DataFrame with a row for each of the {n:,} rows of the data.")


def _columns(table: Any, names: Iterable[str]) -> Columns:
    return {name: named_column(table, name) for name in names}


def _index(data: Any) -> Columns:
    """A pandas index, unless it merely counts the rows."""
    if not hasattr(data, "iloc") or data.index.nlevels > 1:
        return {}
    counts = data.index.name is None and np.array_equal(data.index, np.arange(len(data)))
    return {} if counts else {str(data.index.name or "index"): np.asarray(data.index)}


def _numbered(keys: Columns, n: int) -> dict[str, Array]:
    return _arrays(side_by_side(keys, {ROW_NUMBER: np.arange(1, n + 1)}))


def _arrays(columns: Columns) -> dict[str, Array]:
    """Copies, so that the caller's later edits cannot reach a result."""
    return {header: np.array(entries) for header, entries in columns.items()}
