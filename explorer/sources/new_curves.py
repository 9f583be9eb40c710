"""A file of new curves to predict. A row of it with no values gets no prediction, and keeps its place in the list."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from explorer.sources.contents import Contents
from explorer.stats.result_tables import Columns


def empty_ids(contents: Contents | None) -> list[Any]:
    return list(contents.reading().empty_ids) if contents is not None and contents.is_file else []


def with_empty_rows(columns: Columns, ids: Sequence[Any]) -> Columns:
    """They come last, with only their ids."""
    if not ids:
        return columns
    return {
        header: np.array([*np.asarray(entries), *([None] * len(ids) if place else ids)], object)
        for place, (header, entries) in enumerate(columns.items())
    }


def with_empty_results(
    results: dict[str, Any], ids: Sequence[Any], blanks: Mapping[str, Any]
) -> dict[str, Any]:
    """The same for a tab's results. A column that is not among the `blanks` gets NaN."""
    if not ids:
        return results
    return {
        name: None
        if column is None
        else np.append(column, ids if name == "ids" else [blanks.get(name, np.nan)] * len(ids))
        for name, column in results.items()
    }
