"""A Bokeh renderer for each layer. It is made once; after that only changes are sent."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np
from bokeh import models as bk
from bokeh.core.property.vectorization import Expr, Field
from bokeh.models.glyphs import Patches
from bokeh.models.renderers.glyph_renderer import GlyphRenderer

from explorer.plots import layers as kinds
from explorer.plots.colors import INK
from explorer.plots.layers import Layer
from explorer.plots.look import Look
from explorer.ui.columns import changed_columns, columns_of, sketch_of
from explorer.ui.shared_parts import NO_BOX, SharedParts

# Many small arrays are slow to send, so lines and polygons travel as one matrix and are cut up in the browser.
SPLIT_ROWS = """
const flat = this.data[column], [count, size] = flat.shape
return Array.from({length: count}, (_, i) => new Float64Array(flat.buffer, flat.byteOffset + 8 * i * size, size))
"""
# A renderer is tied to the first kind of style, and can follow changes of the second.
FIXED_STYLE = ("marker", "hollow", "vertical", "align", "outlined")
LIVE_STYLE = ("color", "alpha", "width", "dash", "size")
LEAST_CROWD: dict[type, int] = {kinds.Bundle: 3000, kinds.Points: 800}  # vertices or markers
DASHES: dict[str, Any] = {"solid": [], "dashed": [6, 4], "dotted": [2, 3]}


def style_key(layer: Layer) -> Hashable:
    """Layers with equal keys can share a renderer from frame to frame."""
    is_named, is_shaded = getattr(layer, "names", None) is not None, bool(getattr(layer, "palette", None))
    return type(layer), is_named, is_shaded, *_style(layer, FIXED_STYLE)


def _style(layer: Layer, names: tuple[str, ...]) -> tuple[Any, ...]:
    return tuple(getattr(layer, name, None) for name in names)


class LiveLayer:
    def __init__(self, layer: Layer, look: Look, shared: SharedParts) -> None:
        self.source = bk.ColumnDataSource(**shared.selection)
        self._look, self._style = look, _style(layer, LIVE_STYLE)
        self._is_hidden = self._is_lifted = False
        self._columns: dict[str, Any] = {}
        self.mapper: Any = None
        self._palette = getattr(layer, "palette", ())
        if self._palette:
            self.mapper = bk.LinearColorMapper(
                palette=list(self._palette), low=0, high=1, nan_color="#00000000"
            )
        plain: dict[str, Any] = dict.fromkeys(("selection_glyph", "nonselection_glyph", "muted_glyph"))
        self.renderer = GlyphRenderer(
            data_source=self.source,
            styles=NO_BOX,
            view=bk.CDSView(filter=shared.filter),
            glyph=self._glyph(layer)(),
            **plain,
        )
        self.update(layer)

    def hide(self) -> None:
        if not self._is_hidden:
            self._is_hidden, self.renderer.visible = True, False

    def lift(self, is_lifted: bool) -> bool:
        """Puts the layer on the upper canvas or the lower. True if it has changed canvas."""
        if moves := is_lifted != self._is_lifted:
            self._is_lifted, self.renderer.level = is_lifted, "overlay" if is_lifted else "glyph"
        return moves

    def update(self, layer: Layer, as_sketch: bool = False) -> None:
        if self._is_hidden:
            self._is_hidden, self.renderer.visible = False, True
        if (palette := getattr(layer, "palette", ())) != self._palette:
            self._palette, self.mapper.palette = palette, list(palette)
        if isinstance(layer, kinds.Image):
            self.mapper.update(low=layer.limits[0], high=layer.limits[1])
        if (style := _style(layer, LIVE_STYLE)) != self._style:
            self._style, wanted = style, self._glyph(layer).keywords
            self.renderer.glyph.update(**{name: wanted[name] for name in wanted.keys() - {"xs", "ys"}})
        if isinstance(layer, kinds.Handles):  # so that the browser can tell a finger's drag from a swipe
            self.renderer.name = "upright handles" if layer.upright else "handles"
        columns = columns_of(sketch_of(layer) if as_sketch else layer)
        if changed := changed_columns(self._columns, columns):
            self.source.data.update(changed)
        self.layer, self._columns, self._has_changed = layer, columns, bool(changed)

    @property
    def is_backdrop(self) -> bool:
        """A crowd that stands still, and should not be painted again for what moves over it."""
        least = LEAST_CROWD.get(type(self.layer))
        return not self._has_changed and least is not None and np.size(self._columns["y"]) > least

    @property
    def repaints_lower_canvas(self) -> bool:
        return self._has_changed and not self._is_lifted

    def _glyph(self, layer: Layer) -> partial[Any]:
        look, palette = self._look, self.mapper is not None
        stroke: dict[str, Any] = {"line_color": layer.color, "line_alpha": layer.alpha}
        fill: dict[str, Any] = {"fill_color": layer.color, "fill_alpha": layer.alpha}
        shaded: Any = Field("shade", self.mapper) if palette else None
        match layer:
            case kinds.Line():
                dash = DASHES[layer.dash]
                return partial(
                    bk.Line, x="x", y="y", line_width=layer.width, line_dash=dash, line_join="round", **stroke
                )
            case kinds.Points():
                if isinstance(layer, kinds.Handles):
                    stroke = {"line_color": look.color(INK), "line_width": 2}
                elif layer.hollow:
                    stroke["line_width"], fill = 2, {"fill_color": None}
                else:
                    stroke = {"line_color": None}
                fill |= {"fill_color": shaded} if palette else {}
                return partial(
                    bk.Scatter, x="x", y="y", size=layer.size, marker=layer.marker, **stroke, **fill
                )
            case kinds.Text():
                centred: dict[str, Any] = {"text_align": layer.align, "text_baseline": "middle"}
                return partial(
                    bk.Text,
                    x="x",
                    y="y",
                    text="text",
                    text_color=layer.color,
                    text_font_size="17px" if look.large else "13px",
                    **centred,
                )
            case kinds.Bundle():
                stroke |= {"line_color": shaded} if palette else {}
                return partial(
                    bk.MultiLine, line_width=layer.width, line_dash=DASHES[layer.dash], **_rows(), **stroke
                )
            case kinds.Mesh():
                stroke = (
                    {"line_color": look.color(INK), "line_alpha": 0.25}
                    if layer.outlined
                    else {"line_color": shaded}
                )
                return partial(Patches, fill_color=shaded, fill_alpha=layer.alpha, **stroke, **_rows())
            case kinds.Band():
                return partial(bk.VArea, x="x", y1="low", y2="high", **fill)
            case kinds.Bars():
                return partial(
                    bk.Quad, left="left", right="right", bottom=0, top="top", line_color=None, **fill
                )
            case kinds.Image():
                return partial(
                    bk.Image,
                    image="z",
                    x="x",
                    y="y",
                    dw="dw",
                    dh="dh",
                    color_mapper=self.mapper,
                    global_alpha=layer.alpha,
                )
            case kinds.Rules():
                stroke |= {"line_width": layer.width, "line_dash": DASHES[layer.dash]}
                return (
                    partial(bk.VSpan, x="at", **stroke)
                    if layer.vertical
                    else partial(bk.HSpan, y="at", **stroke)
                )
        raise TypeError(f"No glyph for {type(layer).__name__}")


def _rows() -> dict[str, Any]:
    return {f"{name}s": Expr(bk.CustomJSExpr(args={"column": name}, code=SPLIT_ROWS)) for name in "xy"}
