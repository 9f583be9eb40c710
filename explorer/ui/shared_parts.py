"""The Bokeh models that never change, made once for a whole page: it opens in time proportional to its models."""

from contextlib import ExitStack
from functools import cache
from typing import Any

from bokeh import models as bk

from explorer.plots.ticks import tick_formatter, ticker

# Every renderer has an empty box in the page, which Bokeh restyles at each paint. A hidden one needs no layout.
NO_BOX: dict[str, Any] = {"display": "none"}


class SharedParts:
    def __init__(self) -> None:
        self.selection: dict[str, Any] = {"selected": bk.Selection(), "selection_policy": bk.UnionRenderers()}
        self.filter = bk.AllIndices()
        # By whether the ticks are numbers or dates, of which some may go if they are crowded. Names must all stay.
        self.label_policies = {False: bk.AllLabels(), True: bk.NoOverlap(min_distance=2)}
        self.zoom_out = bk.CustomJS(code="cb_obj.origin.reset.emit()")
        # By whether the axis is logarithmic.
        self.scales = {False: bk.LinearScale(), True: bk.LogScale()}
        self.ticker = cache(ticker)
        self.formatters = {percent: tick_formatter(percent) for percent in (False, True)}
        self.batch = ExitStack()  # held while a frame is drawn

    def put_off_recount(self, plot: Any) -> None:
        """Bokeh walks the whole document whenever a model joins or leaves it. Once at the batch's end will do."""
        if plot.document is not None:
            self.batch.enter_context(plot.document.models.freeze())
