"""A figure's title and legend as HTML above the plot, where they can never cover the data."""

from itertools import repeat
from urllib.parse import urlencode

from markupsafe import Markup, escape

from explorer.plots import layers as kinds
from explorer.plots.figures import ColorBar, Figure, Table
from explorer.plots.layers import Layer
from explorer.stats.words import number


def caption(figure: Figure, *, on_page: bool = False, by_finger: bool = False) -> Markup:
    """Only a page takes gestures, so only there does it have the hint, and buttons in a table."""
    if figure.message:
        return Markup('<h2>{}</h2><p class="message" role="alert">{}</p>').format(
            figure.title, figure.message
        )
    keys = [_color_bar(figure.color_bar)] if figure.color_bar else []
    keys += [_key(layer) for layer in figure.layers if layer.label]
    if figure.note:
        keys.append(Markup('<span class="note">{}</span>').format(figure.note))
    if figure.hint and on_page:
        hint = figure.hint.replace("click", "tap") if by_finger else figure.hint
        keys.append(Markup('<span class="note gesture">{}</span>').format(hint))
    heading = Markup('<h2>{}</h2>{}<p class="legend">{}</p>').format(
        figure.title, _sentence(figure), Markup(" ").join(keys)
    )
    if figure.link and on_page:
        heading += Markup('<a class="opens" href="{}?{}" aria-label="Open: {}"></a>').format(
            figure.link.page, urlencode(figure.link.settings, safe=",:@;="), figure.title
        )
    if figure.table is None:
        return heading
    return heading + _table(figure.table, clickable=on_page and figure.gesture == "pick")


def _sentence(figure: Figure) -> Markup:
    template = Markup('<p class="sentence{}">{}</p>')
    return template.format(" found" * figure.stands_out, figure.sentence) if figure.sentence else Markup()


def _table(table: Table, clickable: bool) -> Markup:
    """Markup's own `format` is too slow for hundreds of cells."""
    opening, closing = ("<button>", "</button>") if clickable else ("", "")
    rows = []
    for row, texts in enumerate(table.rows):
        tints = map(escape, table.tints[row]) if table.tints else repeat("")
        cells = [
            f'<td style="background:{tint}">{opening}{escape(text)}{closing}</td>'
            for tint, text in zip(tints, texts, strict=False)
        ]
        rows.append(f'<tr class="{"chosen" * (row == table.chosen)}">{"".join(cells)}</tr>')
    header = "".join(f"<th>{escape(text)}</th>" for text in table.header)
    return Markup(
        f'<div class="rows" tabindex="0"><table><thead><tr>{header}</tr></thead><tbody>{"".join(rows)}</tbody></table></div>'
    )


def _key(layer: Layer) -> Markup:
    if isinstance(layer, kinds.Points):
        shape = f"{layer.marker} {'hollow' * layer.hollow}"
    elif isinstance(layer, kinds.Band | kinds.Bars):
        shape = "area"
    else:
        shape = f"line {getattr(layer, 'dash', '')}"
    return Markup(
        f'<span><i class="{shape}" style="color:{escape(layer.color)}"></i>{escape(layer.label)}</span>'
    )


def _color_bar(bar: ColorBar) -> Markup:
    stops = ",".join([*bar.palette[::8], bar.palette[-1]])
    return Markup(
        '<span>{} {}<i class="bar" style="background:linear-gradient(90deg,{})"></i>{}</span>'
    ).format(bar.label and bar.label + ":", number(bar.limits[0]), stops, number(bar.limits[1]))
