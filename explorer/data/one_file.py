"""The curves of one file. Their channels may lie in its sheets, the layers of an array or the dimensions of a .ts file."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from explorer.data.cells import factorize, require_cells
from explorer.data.channel_names import are_quantities, is_quantity, result_among
from explorer.data.common_grid import on_one_grid
from explorer.data.described import as_texts
from explorer.data.files import naming_file
from explorer.data.names import some_of
from explorer.data.options import NONE, SHEETS, Choices, Unclear, WhichChannel, list_text
from explorer.data.outline import Outline
from explorer.data.pairing import paired_rows, require_channels
from explorer.data.reading import Reading, understand
from explorer.data.variables import TOGETHER
from explorer.stats.checks import InputError
from explorer.stats.curves import Curves

OutlineFor = Callable[[Choices], Outline]


def first_outline(outline_for: OutlineFor, choices: Choices) -> tuple[Outline, dict[str, str]]:
    """The outline, and the channel in each sheet if several are read. It is then that of the first."""
    try:
        outline = outline_for(choices)
    except Unclear as question:
        if not (sheets := _channels_in_question(question, choices)):
            raise
        return outline_for(replace(choices, sheet=next(iter(sheets)))), sheets
    return outline, _chosen({name: name for name in outline.cells.sheets}, choices)


def _channels_in_question(question: Unclear, choices: Choices) -> dict[str, str]:
    if question.option != "sheet" or choices.sheet:
        return {}
    if isinstance(question, WhichChannel):
        return _chosen(question.answers, replace(choices, channels=choices.channels or SHEETS))
    return _chosen({name: name for name in question.answers}, choices)


def _chosen(sheets: Mapping[str, str], choices: Choices) -> dict[str, str]:
    if choices.channels == SHEETS:
        if len(sheets) < 2:
            raise Unclear("It has no sheets that could be channels.", "channels")
        parts = {name: set(name.split(TOGETHER)) for name in sheets}
        return {name: sheets[name] for name in sheets if len(parts[name]) < 2 or parts[name] - set(sheets)}
    listed = choices.listed_channels
    return {name: sheets[name] for name in listed} if listed and set(listed) <= set(sheets) else {}


def single_reading(outline: Outline, choices: Choices) -> Reading:
    """An instrument's result is read without the raw signals beside it."""
    reading = understand(outline, choices)
    if reading.understood["layout"] != "columns" or choices.values or reading.curves.further_channels:
        return reading
    headings = [outline.titles[at] for at in reading.places["values"]]
    if not (result := result_among(headings)):
        return reading
    others = [heading for heading in headings if heading != result]
    reading = understand(outline, replace(choices, values=result))
    note = f"Only {result} was read, and not the other quantities: {some_of(others)}."
    return reading.with_notes([note], value_name=result)


def whole_reading(
    outline_for: OutlineFor, choices: Choices, read: Callable[[Outline, Choices], Reading] = single_reading
) -> Reading:
    """Of one file, with all its channels."""
    outline, sheets = first_outline(outline_for, choices)
    if not sheets:
        reading = read(outline, choices)
        named = [name for name in outline.cells.sheets if is_quantity(name)]
        is_open = not (choices.sheet or choices.channels or reading.curves.further_channels)
        return (
            replace(reading, possible_channels=list_text(named))
            if is_open and are_quantities(named)
            else reading
        )
    require_channels(len(sheets))
    readings, notes, size = {}, [], 0
    for sheet, channel in sheets.items():
        own = replace(choices, sheet=sheet, channels=NONE)
        try:
            with naming_file(channel):
                readings[channel] = read(outline_for(own), own)
        except InputError as error:
            if choices.channels != SHEETS or isinstance(error, Unclear):
                raise
            notes.append(f"Not read as a channel: {error}")
        else:
            require_cells(size := size + readings[channel].curves.values.size, 1)
    if not readings:
        raise InputError(" ".join(notes[:3]))
    first = next(iter(readings.values()))
    understood = {name: text for name, text in first.understood.items() if name != "sheet"}
    curves = _as_channels({name: reading.curves for name, reading in readings.items()})
    understood["channels"] = choices.channels or SHEETS
    return replace(first, curves=curves, sheets=list(sheets), understood=understood).with_notes(notes)


def _as_channels(sheets: Mapping[str, Curves]) -> Curves:
    """Matched by their ids and descriptions, and put on one grid."""
    each, first = list(sheets.values()), next(iter(sheets.values()))
    sizes = [curves.n for curves in each]
    titles = [title for title in first.info if all(title in curves.info for curves in each)]
    columns = [
        [curves.ids for curves in each],
        *([curves.info[title] for curves in each] for title in titles),
    ]
    entries = [np.concatenate(list(map(as_texts, column))) for column in columns]
    pairing = paired_rows(np.repeat(np.arange(len(each)), sizes), [factorize(own)[0] for own in entries])
    notes = [f"{name}: {note}" for name, curves in sheets.items() for note in curves.notes][:10]
    if len(lone := pairing.unpaired(sum(sizes))):
        notes.append(f"Left out for lacking a channel: {some_of(list(dict.fromkeys(entries[0][lone])))}.")
    if pairing.by_order:
        notes.append("No column names each curve, so its channels were matched in the sheets' order.")
    values, grid, changes = on_one_grid(sheets)
    rows = pairing.rows[0]
    described = replace(first.select(rows), notes=(*notes, *changes))
    return Curves.of_channels(
        {
            name: replace(described, values=values[own], grid=grid, filled=None, value_name=name)  # type: ignore[arg-type]
            for name, own in zip(sheets, pairing.rows, strict=True)
        }
    )
