"""A file of new curves to predict. A row of it with no values gets no prediction, and keeps its place in the list."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from explorer.reactive import plain
from explorer.reactive.tracing import tracing
from explorer.sources.contents import Contents
from explorer.stats.checks import InputError
from explorer.stats.result_tables import Columns
from explorer.stats.words import paragraph


def refusal_of_new(done: str, attempt: Callable[[], object]) -> str:
    """Why the new curves were not `done`, such as "classified", if the attempt fails. A script does not repeat it."""
    try:
        with tracing(on=False):
            attempt()
    except InputError as error:
        return f"The new curves were not {done}. {error}"
    return ""


def with_notes_on_new(caption: str, notes: Sequence[str], noun: str = "curves") -> str:
    return paragraph(caption, f"Of the new {noun}:", *notes) if notes else caption


def caution_of(predictions: Any) -> dict[str, str]:
    """The entry of a tab's results that says why its predictions are too sure, if they are."""
    return {"caution": predictions.caution} if plain(predictions).caution else {}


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
