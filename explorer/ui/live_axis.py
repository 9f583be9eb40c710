"""An axis that holds still while it can, and keeps the user's zoom."""

import math
from collections.abc import Sequence
from typing import Any

from bokeh import models as bk

from explorer.plots.figures import Axis, Figure
from explorer.plots.layers import Interval
from explorer.plots.look import Look
from explorer.plots.ticks import inert, tick_formatter
from explorer.ui.shared_parts import NO_BOX, SharedParts

FONT = "Helvetica Neue, Helvetica, Arial, Liberation Sans, sans-serif"
# An axis stays put until the data leave it or shrink below this share of it.
LEAST_FILL = 0.45


class LiveAxis:
    def __init__(self, spec: Axis, dimension: int, look: Look, shared: SharedParts) -> None:
        self.dimension, self._is_log = dimension, spec.log
        self._spec: Axis | None = None
        self.range = bk.Range1d()
        self.limits: Interval | None = None
        self._shown: Interval | None = None  # the limits, widened if the two scales must be equal
        kind: Any = bk.LogAxis if spec.log else bk.LinearAxis
        self.axis = kind(
            visible=not spec.hidden,
            level="overlay",  # the second canvas, which a change of the layers leaves alone
            styles=NO_BOX,
            ticker=shared.ticker(spec.log, spec.whole) if spec.ticks is None else bk.FixedTicker(ticks=[]),
            formatter=shared.formatters[spec.percent] if spec.ticks is None else tick_formatter(False),
            major_label_policy=shared.label_policies[spec.may_skip_ticks],
            axis_line_color=look.color("#aab2bf"),
            major_tick_line_color=look.color("#aab2bf"),
            major_tick_in=0,
            major_tick_out=4,
            minor_tick_line_color=None,
            major_label_text_font=FONT,
            major_label_text_font_size="16px" if look.large else "12px",
            major_label_text_color=look.color("#4a5468"),
            major_label_standoff=3,
            axis_label_text_font=FONT,
            axis_label_text_font_size="17px" if look.large else "12.5px",
            axis_label_text_font_style="normal",
            axis_label_text_color=look.color("#1c2333"),
            axis_label_standoff=3,
        )

    def take_over(self, other: "LiveAxis") -> None:
        self.limits, self._shown = other.limits, other._shown
        ends = ("start", "end", "reset_start", "reset_end")
        self.range.update(**{end: getattr(other.range, end) for end in ends})

    def update(self, figure: Figure, afresh: bool) -> None:
        spec = (figure.x, figure.y)[self.dimension]
        afresh = afresh or self.limits is None
        if spec != self._spec:
            self._spec = spec
            self._label(spec)
        if not afresh and spec.limits is None and self._still_fits(figure.data_limits(self.dimension)):
            return
        self.limits = figure.padded_limits(self.dimension, 0.06 if afresh else 0.12)
        if afresh:
            self._shown = None
        if not figure.equal_scales:
            self.show()

    def _label(self, spec: Axis) -> None:
        self.axis.axis_label = inert(spec.label)
        if spec.ticks is not None:
            self.axis.ticker.ticks = [float(place) for place in spec.ticks]
            names = [[float(place), inert(name)] for place, name in spec.ticks.items()]
            if names != self.axis.formatter.args["names"]:
                self.axis.formatter.args = {"percent": False, "names": names}

    @property
    def is_zoomed(self) -> bool:
        return self._shown is not None and (self.range.start, self.range.end) != self._shown

    def show(self, widened: float = 1) -> None:
        start, end = self.limits or (0, 1)
        extra = (widened - 1) * (end - start) / 2
        shown = start - extra, end + extra
        if shown != self._shown:
            zoomed, self._shown = self.is_zoomed, shown
            self.range.update(reset_start=shown[0], reset_end=shown[1])
            if not zoomed:
                self.range.update(start=shown[0], end=shown[1])

    def clearances(self, spans: Sequence[Interval | None]) -> list[float]:
        """Each span's least distance from an end of the axis, as a share of it. Negative if it reaches beyond."""
        place: Any = math.log if self._is_log else float
        start, end = place(self.range.start), place(self.range.end)

        def clearance(span: Interval) -> float:
            shares = [(place(value) - start) / (end - start) for value in span]
            return min(min(shares), 1 - max(shares))

        return [clearance(span) if span and start != end else 0.5 for span in spans]

    def _still_fits(self, data: Interval) -> bool:
        low, high, start, end = map(math.log if self._is_log else float, (*data, *(self.limits or ())))
        return start <= low and high <= end and high - low >= LEAST_FILL * (end - start)
