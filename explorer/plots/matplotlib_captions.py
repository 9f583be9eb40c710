"""A picture's title, legend and note, wrapped to its width. They get their room first, and the plot has the rest."""

from collections.abc import Sequence
from typing import Any

from matplotlib import rcParams
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure as Canvas
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from explorer.plots.figures import Figure
from explorer.plots.text import joined_notes, plain_text
from explorer.plots.wrapping import MOST_KEYS, Measure, footnote, legend_columns, wrapped

POINTS_PER_INCH = 72
MARGIN = 4  # points
LINE_SPACING = 1.25
LEAST_PLOT_SHARE = 2 / 3  # of the height asked for
SLACK = 0.98  # each format sets text a little differently
MEASURING_DPI = 300
# In ems.
LEGEND_SPACING: dict[str, Any] = {"handlelength": 2, "handletextpad": 0.6, "columnspacing": 1.4}
TITLE: dict[str, Any] = {"size": "large", "weight": "bold"}
NOTE: dict[str, Any] = {"size": "small"}


def text_width(**font: Any) -> Measure:
    """In points."""
    properties = FontProperties(**font)
    return lambda text: text_to_path.get_text_width_height_descent(text, properties, False)[0] / SLACK


def add_captions(canvas: Canvas, figure: Figure, keys: Sequence[Any], remark: str) -> tuple[float, float]:
    """Gives the width and the height that are left, in points. The canvas grows if that would be too little."""
    width, asked = (float(side) for side in canvas.get_size_inches() * POINTS_PER_INCH)
    room, left = width - 2 * MARGIN, MARGIN / width
    labels = [plain_text(layer.label) for layer in figure.layers if layer.label]
    notes = joined_notes(footnote(plain_text(figure.note), len(labels)), remark)

    heading = wrapped(plain_text(figure.title), room, text_width(**TITLE))
    title = canvas.text(left, 1, heading, va="top", gid="title", **TITLE)
    note = canvas.text(
        left, 0, wrapped(notes, room, text_width(**NOTE)), va="bottom", color="#4a5468", gid="note", **NOTE
    )
    legend = _legend(canvas, keys[:MOST_KEYS], labels[:MOST_KEYS], room) if labels else None

    renderer = RendererAgg(1, 1, MEASURING_DPI)
    canvas.set_dpi(MEASURING_DPI)

    def room_for(artist: Any) -> float:
        pixels = artist.get_window_extent(renderer).height if artist else 0
        return pixels and pixels * POINTS_PER_INCH / MEASURING_DPI + MARGIN

    above, under_legend = room_for(title), room_for(note)
    below = under_legend + room_for(legend)
    height = max(asked, above + below + LEAST_PLOT_SHARE * asked)
    canvas.set_figheight(height / POINTS_PER_INCH)
    title.set_y(1 - MARGIN / height)
    note.set_y(MARGIN / height)
    if legend:
        legend.set_bbox_to_anchor((0.5, (under_legend + MARGIN) / height))
    canvas.set_layout_engine("constrained", rect=(0, below / height, 1, 1 - (above + below) / height))
    return width, height - above - below


def _legend(canvas: Canvas, keys: Sequence[Any], labels: Sequence[str], room: float) -> Any:
    measure, key_width = text_width(), sum(LEGEND_SPACING.values()) * rcParams["font.size"]
    labels = [wrapped(label, room - key_width, measure, most_lines=6) for label in labels]
    columns = legend_columns(labels, room, measure, key_width)
    bare: dict[str, Any] = {"frameon": False, "borderpad": 0, "borderaxespad": 0}
    return canvas.legend(keys, labels, loc="lower center", ncols=columns, **bare, **LEGEND_SPACING)
