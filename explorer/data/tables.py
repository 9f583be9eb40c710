"""Cells as a DataFrame with a header of text, and columns of numbers, dates or words."""

from typing import Any

import numpy as np

from explorer.data.cells import Cells, as_slice, has_fractions
from explorer.data.moments import compact_dates, dates, kind_of_moment
from explorer.data.notation import MISSING, NO_NUMBER, are_codes
from explorer.data.options import Choices
from explorer.data.outline import Outline, lines_text, outline_of
from explorer.data.roles import merge_spellings, whole_if_possible
from explorer.stats.column_names import role


def single_table(cells: Cells, choices: Choices) -> tuple[Any, list[str]]:
    """A DataFrame, and notes on what was left out or changed."""
    import pandas as pd

    outline = outline_of(cells, choices, of_curves=False)
    body, columns = outline.body, outline.columns.tolist()
    entries, first, notes = {}, columns[0], [*outline.notes, *outline.left_out]
    if len(outline.header) > 1:
        notes.append(f"The header takes {lines_text(outline.header)}, of which one names the columns.")
    unnamed = bool(outline.header) and not outline.names[first]
    if outline.header and len(columns) > 1:
        numbers, square = cells.numbers[body, first], len(body) == len(columns) - 1
        if square and cells.column(body, first) == [outline.names[at] for at in columns[1:]]:
            entries[outline.names[first] or "name"] = np.array(cells.column(body, columns.pop(0)), object)
        elif unnamed and not has_fractions(numbers) and (numbers[1:] > numbers[:-1]).all():
            notes.append(f"Left out as the row numbers that R and pandas write: column {columns.pop(0) + 1}.")
    rows, top = as_slice(body), cells.numbers[body[:20]]
    # Columns of measurements are most of a table, and need no closer look.
    measured = outline.numeric & (np.floor(top) < top).any(axis=0) & ~cells.is_word[rows].any(axis=0)
    for at in columns:
        title = "name" if at == first and unnamed and "name" not in outline.names else outline.titles[at]
        entries[title] = cells.numbers[rows, at] if measured[at] else _column(outline, at, choices, notes)
    return pd.DataFrame(entries), notes


def _column(outline: Outline, column: int, choices: Choices, notes: list[str]) -> Any:
    import pandas as pd

    cells, body, keyed = outline.cells, outline.body, role(outline.names[column]) in ("ids", "labels")
    rows = as_slice(body)
    numbers, words = cells.numbers[rows, column], cells.is_word[rows, column]
    whole = not np.isinf(numbers).any() and not has_fractions(numbers)
    coded = whole and are_codes(cells.text(row, column) for row in body[:200])
    mixed = words.any() and (keyed or (whole and words.mean() > 0.2))
    if outline.numeric[column] and not coded and not mixed:
        numbers = cells.measurements(body, np.array([column]))[:, 0]
        days = compact_dates(numbers) if whole and not keyed else None
        return whole_if_possible(numbers) if days is None else days
    codes, texts = cells.coded(body, column)
    if all(text.casefold() in NO_NUMBER or kind_of_moment(text) == "date" for text in texts):
        written = {at: text for at, text in enumerate(texts) if text.casefold() not in NO_NUMBER}
        if written:
            found = np.full(len(texts), "NaT", "datetime64[us]")
            found[list(written)] = dates(list(written.values()), choices.dates)
            return found[codes]
    if choices.spelling or 2 * len(texts) <= len(body):
        texts = merge_spellings(codes, texts, choices.spelling, notes)
    distinct = np.array([None if text.casefold() in MISSING else text for text in texts], object)
    return pd.Series(distinct).array.take(codes)  # pandas then checks each text once, and not each row
