"""A classifier's decision functions over its data: curves along one column, or regions in the plane of two."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.plots import colors
from explorer.plots.columns import column_axis
from explorer.plots.common import class_keys
from explorer.plots.figures import Axis, Figure
from explorer.plots.layers import Band, Bundle, Handles, Image, Interval, Layer, Line, Points
from explorer.plots.marks import FILLED_KEY, ZERO_LINE, marked_points
from explorer.stats.checks import Array
from explorer.stats.memo import cached_property
from explorer.stats.svm.classifier import Svm
from explorer.stats.svm.examples import SimulatedClasses
from explorer.stats.svm.sample import LabelledRows

ACROSS, UP, ALONG = 96, 56, 200
SIDES = colors.gradient(colors.BLUE, colors.FAINT, colors.ORANGE)
LOSS_COLORS = {"hinge": colors.GREEN, "logistic": colors.PURPLE, "exponential": colors.AMBER}
TARGETS = {"hinge": "sign(2p − 1)", "logistic": "log(p/(1 − p))", "exponential": "½ log(p/(1 − p))"}


@dataclass(frozen=True, eq=False)
class Scene:
    """What stays the same as the fit changes: the first rows, a grid over them, and the truth if it is known."""

    rows: LabelledRows
    truth: SimulatedClasses | None = None
    editable: bool = False

    @property
    def flat(self) -> bool:
        return len(self.rows.names) == 1

    @cached_property
    def limits(self) -> list[Interval]:
        x = self.rows.x[:, :2]
        margin = np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0) * (0.001 if self.flat else 0.07), 1)
        return list(zip((x.min(axis=0) - margin).tolist(), (x.max(axis=0) + margin).tolist(), strict=True))

    @cached_property
    def axes(self) -> list[Axis]:
        curves = self.rows.source
        names = self.rows.names if curves is None else curves.value_names(curves.grid[:2])
        return [
            column_axis(name, limits, name in self.rows.dated, margin=0)
            for name, limits in zip(names, self.limits, strict=False)
        ]

    @cached_property
    def sides(self) -> list[Array]:
        """The centres of the cells, along each axis."""
        counts = zip(self.limits, [ALONG] if self.flat else [ACROSS, UP], strict=True)
        return [low + (np.arange(count) + 0.5) * (high - low) / count for (low, high), count in counts]

    @cached_property
    def grid(self) -> Array:
        if self.flat:
            return self.sides[0][:, None]
        return self.rows.on_slice(np.stack(np.meshgrid(*self.sides), axis=-1))

    @cached_property
    def chances(self) -> Array | None:
        return None if self.truth is None else self.truth.probabilities(self.grid)

    @cached_property
    def bayes_boundary(self) -> list[Layer]:
        if self.chances is None:
            return []
        return [self.contours(_leads(self.chances), [0], color=colors.PURPLE, width=2, label="Bayes rule")]

    def contours(self, fields: Array, levels: list[float], **style: Any) -> Line:
        """Of each column of `fields`, as one line broken by NaN."""
        from contourpy import contour_generator

        found: list[Any] = [np.zeros((0, 2))]
        for field in fields.T:
            tracer = contour_generator(
                self.sides[0], self.sides[1], field.reshape(UP, ACROSS), line_type="Separate"
            )
            found += [
                piece for level in levels for line in tracer.lines(level) for piece in (line, [[np.nan] * 2])
            ]
        x, y = np.vstack(found).T
        return Line(x, y, **style)


def decision(name: str, title: str, fit: Svm, scene: Scene) -> Figure:
    if scene.flat:
        (layers, top), k = _curves(fit, scene, fit.scores(scene.grid)), len(fit.classes)
        strips = np.array([-0.93, 0.93]) if k == 2 else -0.95 + 0.07 * np.arange(k)
        heights, y_axis = top * strips[fit.sample.index], Axis("score f(x)", (-top, top))
    else:
        layers = _regions(fit, scene, fit.scores_on_grid(*scene.sides))
        heights, y_axis = fit.sample.x[:, 1], scene.axes[1]
    return Figure(
        name,
        title,
        [*layers, *_data(fit, scene, heights)],
        scene.axes[0],
        y_axis,
        note="a slice: other columns at their medians" * (len(scene.rows.names) > 2),
        gesture="edit" if scene.editable else None,
    )


def row_keys(sample: LabelledRows) -> list[Layer]:
    keyed = colors.class_colors(sample.classes.tolist())
    keys = class_keys(list(keyed), list(keyed.values()))
    return [*keys, FILLED_KEY] if sample.mostly_filled.any() else keys


def _leads(scores: Array) -> Array:
    """How far each class but the first is ahead of the best of the others."""
    others = (np.delete(scores, j, axis=1).max(axis=1) for j in range(1, scores.shape[1]))
    return scores[:, 1:] - np.column_stack(list(others))


def _data(fit: Svm, scene: Scene, y: Array) -> list[Layer]:
    k, n, x = len(fit.classes), len(scene.rows.x), fit.sample.x[:, 0]
    shade, palette = (fit.sample.index + 0.5) / k, colors.CLASSES[:k]
    size = 8 if n <= 400 and not scene.flat else 5
    filled = fit.sample.mostly_filled if fit.sample.mostly_filled.any() else None
    layers = marked_points(x[:n], y[:n], fit.sample.index[:n], filled, palette, size=size)
    if k == 2 and fit.loss == "hinge" and not scene.flat:
        rings, strength = fit.support, 0.8 if n <= 400 else 0.2
        layers.append(
            Points(x[rings], y[rings], size + 5, hollow=True, alpha=strength, label="support vector")
        )
    if scene.editable:
        layers.append(Handles(x[n:], y[n:], shade=shade[n:], palette=palette))
    return layers


def _regions(fit: Svm, scene: Scene, scores: Array) -> list[Layer]:
    k, (across, up) = len(fit.classes), scene.limits
    if k == 2:
        f = scores[:, 1]
        layers: list[Layer] = [Image(f.reshape(UP, ACROSS), across, up, (-2, 2), SIDES, alpha=0.3)]
        if fit.loss == "hinge":
            layers.append(
                scene.contours(f[:, None], [-1, 1], width=1.5, dash="dashed", label="margins f = ±1")
            )
    else:
        winner = np.where(scores.max(axis=1) < 0, np.nan, scores.argmax(axis=1) + 1).reshape(UP, ACROSS)
        layers = [Image(winner, across, up, (0.5, k + 0.5), colors.CLASSES[:k], alpha=0.22)]
    return [*layers, *scene.bayes_boundary, scene.contours(_leads(scores), [0], label="boundary")]


def _curves(fit: Svm, scene: Scene, scores: Array) -> tuple[list[Layer], float]:
    x, k, chances = scene.sides[0], len(fit.classes), scene.chances
    layers: list[Layer] = [ZERO_LINE]
    if k == 2:
        if chances is not None:
            odds = np.log(chances[:, 1] / chances[:, 0])
            target = {"hinge": np.sign(odds), "logistic": odds, "exponential": odds / 2}[fit.loss]
            layers.append(Line(x, target, width=2, dash="dashed", label=TARGETS[fit.loss]))
        return [*layers, Line(x, scores[:, 1], color=LOSS_COLORS[fit.loss], width=3, label="fitted f")], 3.0
    shading: dict[str, Any] = {"shade": (np.arange(k) + 0.5) / k, "palette": colors.CLASSES[:k]}
    if not fit.together:
        edge = np.where(scores.max(axis=1) < 0, 1.8, 0)
        layers.append(Band(x, -edge, edge, color=colors.FAINT, alpha=0.6, label="no class claims it"))
    if chances is not None:
        likeliest = chances == chances.max(axis=1, keepdims=True)
        target = np.where(likeliest, 1, -1 / (k - 1)) if fit.together else np.sign(chances - 0.5)
        layers.append(Bundle(x, target.T, width=1.5, dash="dashed", label="what it estimates", **shading))
    return [*layers, Bundle(x, scores.T, width=3, label="fⱼ", **shading)], 1.8
