"""Two bars at the ends of a figure's kept range, with shade beyond them."""

from typing import Any

from bokeh.models.annotations.geometry import BoxAnnotation, Span
from bokeh.models.annotations.labels import Label
from bokeh.models.nodes import Node

from explorer.plots.colors import GREY, INK
from explorer.plots.figures import KeptRange
from explorer.plots.look import Look

KNOB_SHAPE: dict[str, Any] = {"anchor": "center", "padding": (8, 3), "border_radius": 4}


class LiveGrips:
    def __init__(self, plot: Any, look: Look) -> None:
        ink = look.color(INK)
        self._shades = [
            BoxAnnotation(fill_color=look.color(GREY), fill_alpha=0.25, line_color=None) for _ in range(2)
        ]
        self._bars = [
            Span(name="grip", dimension="height", line_color=ink, line_width=2 * look.scale) for _ in range(2)
        ]
        self._knobs = [
            Label(
                x=0,
                y=Node(target="frame", symbol="center"),
                text="||",
                background_fill_color=ink,
                text_color=look.color("#ffffff"),
                text_font_size=f"{11 * look.scale:.0f}px",
                **KNOB_SHAPE,
            )
            for _ in range(2)
        ]
        plot.center = [*plot.center, *self._shades, *self._bars, *self._knobs]

    def update(self, kept: KeptRange) -> None:
        self._shades[0].right, self._shades[1].left = kept.start, kept.stop
        for bar, knob, place in zip(self._bars, self._knobs, (kept.start, kept.stop), strict=True):
            bar.location = knob.x = place
