"""A layer's numbers as the columns of a Bokeh data source, of which only the changed ones are sent."""

from dataclasses import replace
from typing import Any

import numpy as np
from bokeh.core.serialization import Serializer

from explorer.plots import layers as kinds
from explorer.plots.layers import Layer
from explorer.stats.grids import spread_indices

LONGEST_INLINE = 2000
SKETCH_VERTICES, FEWEST_SKETCH_POINTS = 24_000, 60


class _Inline(np.ndarray):
    """Travels inside the frame's text. A binary array costs two more messages, which a short one is not worth."""


Serializer.register(_Inline, lambda array, _: Serializer(deferred=False).encode(array.view(np.ndarray)))


def columns_of(layer: Layer) -> dict[str, Any]:
    words: dict[str, Any] = {
        name: list(texts) for name in ("names", "text") if (texts := getattr(layer, name, None)) is not None
    }
    numbers: dict[str, Any]
    match layer:
        case kinds.Bundle() | kinds.Mesh():
            shade = np.zeros(len(layer.y)) if layer.shade is None else layer.shade
            numbers = {"x": np.broadcast_to(layer.x, np.shape(layer.y)), "y": layer.y, "shade": shade}
        case kinds.Marks():
            numbers = {"x": layer.x, "y": layer.y}
            if isinstance(layer, kinds.Points) and layer.palette:
                numbers["shade"] = layer.shade
        case kinds.Band():
            numbers = {"x": layer.x, "low": layer.low, "high": layer.high}
        case kinds.Bars():
            numbers = {"left": layer.edges[:-1], "right": layer.edges[1:], "top": layer.heights}
        case kinds.Image():
            words["z"] = [np.ascontiguousarray(layer.z)]
            numbers = {"x": layer.x[:1], "y": layer.y[:1], "dw": np.diff(layer.x), "dh": np.diff(layer.y)}
        case kinds.Rules():
            numbers = {"at": layer.at}
    return words | {name: _packed(values) for name, values in numbers.items()}


def sketch_of(layer: Layer) -> Layer:
    """Every curve of a large crowd, through fewer of its points. Curves with gaps stay whole, or gaps would be bridged."""
    if not isinstance(layer, kinds.Bundle) or np.ndim(layer.x) > 1 or np.size(layer.y) <= SKETCH_VERTICES:
        return layer
    x, y = np.asarray(layer.x), np.asarray(layer.y)
    if np.isnan(y).any():
        return layer
    points = spread_indices(len(x), max(SKETCH_VERTICES // len(y), FEWEST_SKETCH_POINTS))
    return replace(layer, x=x[points], y=y[:, points])


def _packed(values: Any) -> Any:
    array = np.ascontiguousarray(values, float)
    return array.view(_Inline) if array.size <= LONGEST_INLINE else array


def changed_columns(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    return {name: values for name, values in new.items() if name not in old or not _same(old[name], values)}


def _same(old: Any, new: Any) -> bool:
    if old is new:
        return True
    if isinstance(new, list) and not (new and isinstance(new[0], np.ndarray)):
        return list(old) == new
    old, new = np.asarray(old), np.asarray(new)
    return old.shape == new.shape and old.tobytes() == new.tobytes()
