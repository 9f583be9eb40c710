"""One Bokeh plot that follows a figure from frame to frame."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

from bokeh import events, models as bk

from explorer.plots.figures import Figure, Spans
from explorer.plots.gestures import Gesture
from explorer.plots.layers import Image, Layer, LegendKey, Points
from explorer.plots.look import Look
from explorer.ui.glyphs import LiveLayer, style_key
from explorer.ui.grips import LiveGrips
from explorer.ui.live_axis import LiveAxis
from explorer.ui.pointer import Pointer
from explorer.ui.shared_parts import NO_BOX, SharedParts

SMALL_FRAME = 170  # pixels, for judging whether a marker reaches over the edge


def _plot_key(figure: Figure) -> Hashable:
    """What cannot be changed in a plot once it is drawn."""
    return (
        figure.gesture,
        figure.equal_scales,
        figure.crop is None,
        *(
            (axis.log, axis.percent, axis.whole, axis.hidden, axis.dated, axis.ticks is None)
            for axis in (figure.x, figure.y)
        ),
    )


class LiveFigure:
    def __init__(
        self,
        figure: Figure,
        look: Look,
        shared: SharedParts,
        on_gesture: Callable[[Gesture], None],
        replaces: "LiveFigure | None" = None,
    ) -> None:
        """It takes over the axes and the zoom of the plot that it `replaces`, which had another look."""
        x, y = LiveAxis(figure.x, 0, look, shared), LiveAxis(figure.y, 1, look, shared)
        self.axes: tuple[LiveAxis, LiveAxis] = x, y
        self.look, self._shared, self._key = look, shared, _plot_key(figure)
        self._layers: dict[Hashable, LiveLayer] = {}
        # From the bottom up: the layers of the present figure, and all that the plot holds.
        self._drawn: list[LiveLayer] = []
        self._held: list[LiveLayer] = []
        self._spans: dict[Layer, Spans] = {}
        self._restackings = 0
        self._is_sketching = False
        self._hovers: dict[bool, Any] = {}
        wheel = bk.WheelZoomTool(modifiers={"ctrl": True})
        drag: Any = None
        if figure.gesture == "lasso":
            drag = bk.LassoSelectTool(renderers=[], continuous=False)
        elif figure.gesture in (None, "pick") and figure.crop is None:
            drag = bk.BoxZoomTool(match_aspect=figure.equal_scales)
        self.plot = bk.Plot(
            name=figure.name,
            x_range=x.range,
            y_range=y.range,
            x_scale=shared.scales[figure.x.log],
            y_scale=shared.scales[figure.y.log],
            below=[x.axis],
            left=[y.axis],
            center=[
                bk.Grid(
                    ticker=y.axis.ticker,
                    dimension=1,
                    styles=NO_BOX,
                    grid_line_color=look.color("#eef0f4"),
                    visible=not figure.y.hidden,
                )
            ],
            toolbar=bk.Toolbar(
                tools=[wheel, *([drag] if drag else [])], active_scroll=wheel, active_drag=drag
            ),
            toolbar_location=None,
            title=None,
            context_menu=None,
            lod_threshold=None,
            outline_line_color=None,
            background_fill_color=None,
            border_fill_color=None,
            min_border_top=6,
            min_border_right=17,  # for half of a four-digit label
            min_border_left=14 if figure.y.hidden else round(50 * look.scale),
            sizing_mode="stretch_both",
            styles={
                "cursor": {"edit": "crosshair", "lasso": "crosshair", "turn": "grab"}.get(
                    figure.gesture or "", "default"
                )
            },
        )
        self.plot.js_on_event(events.DoubleTap, shared.zoom_out)
        self.plot.on_event(events.RangesUpdate, lambda _: self._stack())
        self.pointer = Pointer(self.plot, figure, on_gesture)
        self._grips = None if figure.crop is None else LiveGrips(self.plot, look)
        self._frame: dict[str, float] = {
            "inner_width": 400.0,
            "inner_height": 240.0,
        }  # until the browser tells
        if replaces is not None:
            self._frame = replaces._frame.copy()
            for axis, earlier in zip(self.axes, replaces.axes, strict=True):
                axis.take_over(earlier)
        if figure.equal_scales:
            for side in self._frame:
                self.plot.on_change(side, self._resize)

    @property
    def name(self) -> str:
        return self.pointer.figure.name

    def can_show(self, figure: Figure) -> bool:
        return _plot_key(figure) == self._key

    def _resize(self, side: str, old: object, pixels: int) -> None:
        self._frame[side] = max(pixels, 1)
        self._equalise()

    def _equalise(self) -> None:
        spans = [axis.limits[1] - axis.limits[0] if axis.limits else 1 for axis in self.axes]
        per_pixel = [span / pixels for span, pixels in zip(spans, self._frame.values(), strict=True)]
        for axis, own in zip(self.axes, per_pixel, strict=True):
            axis.show(round(max(per_pixel) / own, 2))

    def update(self, figure: Figure, afresh: bool, is_dragging: bool = False) -> None:
        """`afresh` forgets the zoom and the present axis limits.

        Once a drag has repainted the lower canvas, its crowds are sketched until the drag ends.
        """
        self._is_sketching &= is_dragging and not self.axes[0].is_zoomed
        if figure.name != self.name:
            self.plot.name, afresh = figure.name, True
        self.pointer.figure = figure
        if self._grips is not None and figure.crop is not None:
            self._grips.update(figure.crop)
            figure = replace(figure, x=replace(figure.x, limits=figure.crop.axis_limits))
        seen: Counter[Hashable] = Counter()
        self._drawn, self._spans = [], figure.spans
        for layer in figure.layers:
            if isinstance(layer, LegendKey):
                continue
            style = style_key(layer)
            seen[style] += 1
            if (live := self._layers.get((style, seen[style]))) is not None:
                live.update(layer, self._is_sketching)
            else:
                live = self._layers[style, seen[style]] = LiveLayer(layer, self.look, self._shared)
                if isinstance(layer, Image) or getattr(layer, "names", None) is not None:
                    self._add_hover(live, isinstance(layer, Image))
            self._drawn.append(live)
        self._hold(drop_hidden=afresh)
        for axis in self.axes:
            axis.update(figure, afresh)
        if figure.equal_scales:
            self._equalise()
        self._stack()
        self._is_sketching |= is_dragging and any(live.repaints_lower_canvas for live in self._drawn)

    def _hold(self, *, drop_hidden: bool) -> None:
        """A layer that has gone is only hidden: a renderer that comes or goes makes Bokeh build the plot again."""
        held = list(self._drawn)
        for index, live in enumerate([] if drop_hidden else self._held):
            if live not in held:
                held.insert(held.index(self._held[index - 1]) + 1 if index else 0, live)
                live.hide()
        if held != self._held:
            renderers: list[Any] = [live.renderer for live in held]
            self._shared.put_off_recount(self.plot)
            self._held, self.plot.renderers = held, renderers

    def _stack(self) -> None:
        """Lifts the top layers to the axes' canvas, to spare a backdrop or keep a marker on the edge whole.

        Nothing there is clipped, so only layers that lie inside the frame can go.
        """
        across, up = (
            axis.clearances([self._spans[live.layer][axis.dimension] for live in self._drawn])
            for axis in self.axes
        )
        lifted_from = len(self._drawn)
        for index, live in reversed(list(enumerate(self._drawn))):
            if live.is_backdrop:
                lifted_from = index + 1
                break
            if (clearance := min(across[index], up[index])) < 0:
                break
            if isinstance(live.layer, Points) and clearance * SMALL_FRAME < live.layer.size / 2:
                lifted_from = index
        moved = [live.lift(index >= lifted_from) for index, live in enumerate(self._drawn)]
        if any(moved):
            # A change of the plot itself repaints both canvases. A layer's would leave its picture on the one it left.
            self._restackings += 1
            self.plot.tags = [self._restackings]

    def _add_hover(self, layer: LiveLayer, of_image: bool) -> None:
        self._shared.put_off_recount(self.plot)
        if of_image not in self._hovers:
            self._hovers[of_image] = (
                bk.HoverTool(renderers=[], tooltips=[("value", "@z{%.3g}")], formatters={"@z": "printf"})
                if of_image
                else bk.HoverTool(renderers=[], tooltips=[("", "@names")], line_policy="interp", limit=1)
            )
            self.plot.add_tools(self._hovers[of_image])
        self._hovers[of_image].renderers = [*self._hovers[of_image].renderers, layer.renderer]
