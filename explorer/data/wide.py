"""Curves that lie in the rows of a table, or in its columns."""

import numpy as np

from explorer.data.cells import factorize, has_fractions, require_dimensions
from explorer.data.channel_headings import channels_and_curves, column_blocks, spread
from explorer.data.channel_names import are_quantities
from explorer.data.draft import Draft
from explorer.data.edges import Edges, axes_like, header_series, times_in
from explorer.data.moments import Scale
from explorer.data.names import is_unit
from explorer.data.options import HEADINGS, NONE, RANGE, Choices, Unclear
from explorer.data.outline import TITLE_NOTE, Outline, lines_text, stands_apart
from explorer.data.pairing import part_into_channels, require_channels
from explorer.data.roles import Descriptor, carried_down
from explorer.data.table_trials import stretch_if_trials
from explorer.stats.checks import Array
from explorer.stats.column_names import role


def curves_in_rows(draft: Draft) -> None:
    outline, choices, line, series = draft.outline, draft.choices, draft.edges.line, draft.edges.series
    require_dimensions(len(outline.body), 0)
    taken = set(outline.chosen(choices, "ids", "labels").values())
    if choices.channels == HEADINGS:
        return _channels_in_blocks(draft)
    if choices.channel_column:
        taken.add(outline.find("channels", choices.channel_column))
    if choices.values:
        columns = outline.span(choices.values)
    else:
        columns = _one_series(draft.edges, taken) if series else _unnamed_points(outline, choices, taken)
    draft.columns = np.array([at for at in columns if at not in taken], int)
    require_dimensions(len(outline.body), len(draft.columns))
    if series and not np.array_equal(series[0].columns, draft.columns):
        line, series = header_series(outline, draft.columns)
    if series and len(series[0].columns) == len(draft.columns):
        draft.scale, draft.grid_is_given = series[0].scale(choices.dates), not series[0].only_numbers_columns
        draft.grid_lines = [line]
    if len(outline.header) > 1 and (spare := [row for row in outline.header if row not in draft.grid_lines]):
        draft.notes.append(f"In the header, but not used as the grid: {lines_text(spare)}.")
    _describe_rows(draft, taken)
    draft.values = outline.cells.measurements(outline.body, draft.columns)


def _describe_rows(draft: Draft, taken: set[int]) -> None:
    outline = draft.outline
    for at in sorted({*np.setdiff1d(outline.columns, draft.columns)[:200].tolist(), *taken}):
        draft.describe(outline.body, at)
    draft.descriptors = carried_down(draft.descriptors, draft.notes)


def _channels_in_blocks(draft: Draft) -> None:
    outline = draft.outline
    if (blocks := column_blocks(outline)) is None:
        raise Unclear("The headings do not give the same points for several channels.", "channels")
    require_channels(len(blocks.columns))
    require_dimensions(len(outline.body), len(blocks.grid.columns))
    draft.channels, draft.columns = list(blocks.columns), np.sort(np.ravel(list(blocks.columns.values())))
    draft.scale, draft.grid_lines = blocks.grid.scale(draft.choices.dates), [blocks.line]
    draft.grid_is_given = not blocks.grid.only_numbers_columns
    # What passed for a title may name the channels.
    draft.notes[:] = [note for note in draft.notes if not note.startswith(TITLE_NOTE)]
    _describe_rows(draft, set())
    draft.values = np.vstack(
        [outline.cells.measurements(outline.body, np.array(own)) for own in blocks.columns.values()]
    )


def _one_series(edges: Edges, taken: set[int]) -> list[int]:
    """The columns under the grid. A column of measurements must never be passed over as a description."""
    outline, members, like = edges.outline, edges.series[0].columns, edges.series[0].texts[0]

    def question(cause: str, *others: Array) -> Unclear:
        ends = [(outline.titles[span.min()], outline.titles[span.max()]) for span in (members, *others)]
        return Unclear(cause, "values", {RANGE.join(pair): " to ".join(pair) for pair in ends})

    large = max(2, len(members) / 3)
    if rivals := [one for one in edges.series[1:] if len(np.setdiff1d(one.columns, members)) >= large]:
        raise question(f"{like} and {rivals[0].texts[0]} begin two series.", *(one.columns for one in rivals))
    for at in np.setdiff1d(outline.columns, [*members, *taken]):
        rows = outline.body[~np.isnan(outline.cells.numbers[outline.body, at])]
        if not outline.numeric[at] or not len(rows) or outline.role(at):
            continue
        if at > members[0] and not outline.names[at]:
            raise question(f"Column {at + 1} has numbers but no heading ({lines_text(rows)}).")
        heading, inner = outline.headings[edges.line][at], members if at < members[0] else members[::-1]
        alike = heading[:1].isdigit() or _continues(outline.sample([at, *inner[:4]]))
        if members[0] < at < members[-1] or (alike and abs(at - inner[0]) == 1):
            cause = f"The heading {heading[:40]!r} is not a grid point like {like!r}."
            raise question(cause, np.append(members, at))
    return members.tolist()


def _continues(block: Array) -> bool:
    """Whether the first of these columns looks like one more point of the curves in the others."""
    block = block[np.isfinite(block).all(axis=1)]
    if len(block) < 2 or (has_fractions(block[:, 1:]) and not has_fractions(block[:, 0])):
        return False
    steps = np.diff(block)
    spread, size = steps.std(axis=0), np.abs(steps).mean(axis=0)
    return size[0] <= 4 * size[1:].max() and spread[0] <= 3 * spread[1:].max()


def _unnamed_points(outline: Outline, choices: Choices, taken: set[int]) -> list[int]:
    """The numeric columns, less any at either end that hold ids or classes."""
    columns = [at for at in outline.columns.tolist() if outline.numeric[at] and at not in taken]
    if outline.header:
        columns = [at for at in columns if outline.role(at) not in ("ids", "labels", "index")]
        return columns[1:] if columns and outline.is_index(columns[0]) else columns
    for end in () if choices.ids and choices.labels else (0, 0, -1):
        if len(columns) > 2 and _describes(outline, columns if end == 0 else columns[::-1], choices):
            columns.pop(end)
    # A column with no value at all is a gap, and keeps its place.
    return [at for at in range(columns[0], columns[-1] + 1) if outline.numeric[at]] if columns else []


def _describes(outline: Outline, columns: list[int], choices: Choices) -> bool:
    """Whether the first of these columns holds whole numbers that do not continue the curves."""
    block = outline.sample(columns[:12], slice(5000))
    first, rest = block[:, 0], block[:, 1:]
    kinds, n = len(np.unique(first)), len(first)
    steps = np.nan_to_num(np.abs(np.diff(block))).mean(axis=0)
    jumps, ids_last = steps[0] > 3 * np.median(steps[1:]), columns[0] > columns[1] and kinds > n / 2
    if (first % 1).any() or ids_last or (kinds == 1 and not (jumps and first[0])):
        return False
    apart = min(rest.shape) > 3 and (jumps or stands_apart(first, rest.T))
    if kinds > 1 and (apart or (rest % 1 > 0).mean() > 0.2 or (n > 3 and outline.is_index(columns[0]))):
        return choices.labels != NONE or kinds > n / 2
    if not choices.labels and (kinds == 1 or 3 * kinds <= len(np.unique(rest[:, 0]))) and n > 1:
        answers = {str(columns[0] + 1): "It holds classes", NONE: "It holds values"}
        raise Unclear(f"Column {columns[0] + 1} may hold classes or values.", "labels", answers)
    return False


def curves_in_columns(draft: Draft) -> None:
    outline, choices, body = draft.outline, draft.choices, draft.outline.body
    require_dimensions(0, len(body))
    bare = len(outline.columns) == 1 or (outline.cells.known.get("header") == NONE and not outline.header)
    if choices.times != NONE and (choices.times or not bare):
        times = outline.find("times", choices.times) if choices.times else draft.edges.column
        draft.times = axes_like(outline, times)
        draft.grid_is_given = not outline.is_index(times)
    columns = outline.span(choices.values) if choices.values else _curve_columns(draft)
    draft.columns = np.setdiff1d(columns, draft.times).astype(int)
    require_dimensions(len(draft.columns), len(body))
    draft.values = outline.cells.measurements(body, draft.columns).T
    scales = [times_in(outline, at, choices.dates, in_sequence=True) for at in draft.times]
    if scales and all(np.array_equal(one.points, scales[0].points) for one in scales):
        draft.scale = scales[0]
    elif scales:
        curve, row = np.nonzero(~np.isnan(draft.values))
        own = np.maximum(np.searchsorted(draft.times, draft.columns) - 1, 0)
        t = np.array([one.points for one in scales])[own[curve], row]
        if len(lost := np.unique(row[~np.isfinite(t)])):
            raise outline.question(f"There are values but no t in {lines_text(body[lost])}.", "times")
        if len(blank := np.delete(body, row)):
            draft.left_out.append(f"Left out for having no values: {lines_text(blank)}.")
        readings = curve, Scale(t, scales[0].name), draft.values[curve, row], len(draft.columns)
        if not stretch_if_trials(draft, *readings):
            draft.gather(*readings)
    for line, texts in outline.headings.items():
        if len(outline.header) == 1 or not all(is_unit(texts[at]) for at in draft.columns):
            draft.descriptors.append(_describe_row(draft, line))
    if choices.channels == HEADINGS:
        _channels_in_headings(draft)


def _channels_in_headings(draft: Draft) -> None:
    """With several lines in the header, the channels are in the one that names quantities, or else in the last."""
    if not draft.descriptors:
        raise Unclear("It has no headings that could name channels.", "channels")
    if len(draft.descriptors) > 1:
        named = (one for one in draft.descriptors if are_quantities(one.texts))
        return part_into_channels(draft, next(named, draft.descriptors[-1]))
    line = draft.descriptors[0]
    parts = channels_and_curves([line.texts[code] for code in line.codes])
    channels, curves = (
        Descriptor(line.title, line.place, codes, texts.tolist())
        for codes, texts in (factorize(np.array(part, object)) for part in parts)
    )
    draft.descriptors = [curves] if any(curves.texts) else []
    part_into_channels(draft, channels)


def _curve_columns(draft: Draft) -> list[int]:
    outline, times = draft.outline, set(draft.times)
    numeric = [at for at in outline.columns.tolist() if outline.numeric[at] and at not in times]
    columns = [at for at in numeric if not (at < 3 and outline.is_index(at))]
    return [at for at in columns if len(columns) < 3 or outline.role(at) != "summary"]


def _describe_row(draft: Draft, row: int) -> Descriptor:
    headings = draft.outline.headings[row]
    corner = headings[draft.times[0]] if len(draft.times) == 1 else ""
    if row != draft.outline.header[-1]:
        headings = ["" if corner and at in draft.times else text for at, text in enumerate(headings)]
        headings = spread(headings)
    codes, texts = factorize(np.array(headings, object)[draft.columns])
    title = corner if corner and role(corner) != "times" else f"line {row + 1}"
    numbers = np.array([draft.outline.cells.notation.number(text) for text in texts])
    numeric = None not in numbers
    return Descriptor(title, row, codes, texts.tolist(), numeric, numbers.astype(float) if numeric else None)
