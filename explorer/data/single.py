"""Reads the cells of one file, whether it came alone or among others."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from explorer.data.cells import Cells
from explorer.data.names import some_of
from explorer.data.options import Choices
from explorer.data.outline import Outline
from explorer.data.quantities import result_among
from explorer.data.reading import Reading, outline_of, understand
from explorer.data.tables import as_table


def single_reading(outline: Outline, choices: Choices) -> Reading:
    reading = understand(outline, choices)
    if reading.understood["layout"] != "columns" or choices.values or reading.curves.further_channels:
        return reading
    headings = [outline.titles[at] for at in reading.places["values"]]
    if not (result := result_among(headings)):
        return reading
    others = [heading for heading in headings if heading != result]
    reading = understand(outline, replace(choices, values=result))
    return with_notes(
        reading,
        [f"Only {result} was read, and not the other quantities: {some_of(others)}."],
        value_name=result,
    )


def with_notes(reading: Reading, notes: Sequence[str], **changes: Any) -> Reading:
    """`notes` go before the curves' own, and `changes` are to their other fields."""
    if not notes and not changes:
        return reading
    return replace(reading, curves=replace(reading.curves, notes=(*notes, *reading.curves.notes), **changes))


def single_table(cells: Cells, choices: Choices) -> tuple[Any, Sequence[str]]:
    """A DataFrame, and what was left out of it."""
    outline = outline_of(cells, choices, of_curves=False)
    table = as_table(outline, choices)
    return table, table.attrs.get("notes", outline.left_out)
