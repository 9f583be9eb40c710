"""A file that can be read as one quantity is read so. This tells whether its words speak of several."""

from explorer.data.channel_headings import channels_and_curves, column_blocks, with_line_of_points
from explorer.data.channel_names import are_quantities, heads_channels, is_uncertainty
from explorer.data.draft import Draft
from explorer.data.layouts import repeated_times
from explorer.data.options import HEADINGS, list_text
from explorer.data.outline import Outline
from explorer.data.pairing import MOST_CHANNELS
from explorer.data.roles import Descriptor


def possible_channels(draft: Draft, layout: str) -> str:
    """The value of the option `channels` that would read them, or empty text."""
    outline, choices = draft.outline, draft.choices
    if draft.channels or choices.channels or (choices.values and "values" not in outline.cells.known):
        return ""
    for one in draft.descriptors:
        if choices.labels != one.title and _names_channels(one, draft):
            return one.title
    if layout == "long":
        described = {*draft.times, *(one.place for one in draft.descriptors)}
        changing = [at for at in outline.columns.tolist() if outline.numeric[at] and at not in described]
        names = [outline.titles[at] for at in changing]
        return list_text(names) if are_quantities(names) else ""
    if len(draft.columns) > MOST_CHANNELS and layout == "rows":
        return ""
    names = [outline.names[at] for at in draft.columns]
    if layout == "rows":
        return HEADINGS if are_quantities(names) and repeated_times(outline) > len(names) else ""
    channels, curves = channels_and_curves(names)
    return HEADINGS if any(curves) and are_quantities(sorted(set(channels))) else ""


def evident_channels(outline: Outline) -> str:
    """The same from the cells alone: blocks of columns, or a column of a few words that name quantities."""
    if blocks := column_blocks(with_line_of_points(outline)):
        return "" if any(map(is_uncertainty, blocks.columns)) else HEADINGS
    for at in outline.columns[:MOST_CHANNELS].tolist():
        texts = [] if outline.numeric[at] else outline.cells.coded(outline.body, at)[1]
        if 1 < len(texts) <= MOST_CHANNELS and (heads_channels(outline.names[at]) or are_quantities(texts)):
            return outline.titles[at]
    return ""


def _names_channels(column: Descriptor, draft: Draft) -> bool:
    """Its heading or its entries say so, and another column has an entry for each of its own."""
    if not 1 < column.kinds <= min(MOST_CHANNELS, len(column.codes) / 2):
        return False
    if not (heads_channels(column.title) or are_quantities(column.texts)):
        return False
    return any(one is not column and _is_crossed(one, column) for one in draft.descriptors)


def _is_crossed(curves: Descriptor, channels: Descriptor) -> bool:
    cells = len(set(zip(curves.codes.tolist(), channels.codes.tolist(), strict=True)))
    return curves.could_be_key and curves.kinds > 1 and cells >= 0.8 * curves.kinds * channels.kinds
