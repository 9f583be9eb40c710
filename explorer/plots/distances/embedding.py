"""Figures for the embedding of dissimilarities."""

from typing import Any

import numpy as np

from explorer.plots import colors
from explorer.plots.distances.objects import Colouring, matrix_figure
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Bars, Bundle, Layer, Line, Points, Rules, Text
from explorer.plots.limits import stepped
from explorer.plots.registry import plots_of
from explorer.plots.text import joined_notes
from explorer.stats.checks import Array
from explorer.stats.distances.dissimilarities import Dissimilarities
from explorer.stats.distances.embedding import Embedding, EmbeddingPath, EmbeddingTuning
from explorer.stats.distances.examples import Pedigree
from explorer.stats.grids import spread_indices
from explorer.stats.lasso.regression import Lasso
from explorer.stats.svm.classifier import Svm
from explorer.stats.words import class_name

MOST_PAIRS_DRAWN, MOST_NAMED, MOST_EIGENVALUES = 800, 40, 20
MOST_OBJECTS_DRAWN = 300


@plots_of(Embedding)
def board(result: Embedding) -> Board:
    data = result.dissimilarities
    lower = [agreement(result), eigenvalues(result)]
    if result.tuning is not None:
        lower.append(validation(result.tuning, result.lam))
    return Board([[measured(data), plane(result, Colouring(len(data)))], lower], heights=(10, 8))


@plots_of(EmbeddingTuning)
def tuning_board(tuning: EmbeddingTuning) -> Board:
    return Board([[validation(tuning, tuning.lam)]])


@plots_of(EmbeddingPath)
def path_board(path: EmbeddingPath) -> Board:
    def along(name: str, title: str, values: Array, quantity: str) -> Figure:
        layers = [Line(path.lams, values, color=colors.BLUE)]
        return Figure(name, title, layers, Axis("λ", log=True), Axis(quantity))

    trace = along("trace", "The objects draw together", path.traces, "trace of K")
    return Board([[trace, along("error", "Error on the measured pairs", path.errors, "mean absolute error")]])


@plots_of(Dissimilarities)
def dissimilarities_board(data: Dissimilarities) -> Board:
    return Board([[measured(data)]])


def measured(data: Dissimilarities) -> Figure:
    values = data.values[:MOST_OBJECTS_DRAWN, :MOST_OBJECTS_DRAWN]
    notes = [
        "blank: unknown" * np.isnan(values).any().item(),
        f"the first {len(values)} of {len(data):,} objects" * (len(values) < len(data)),
    ]
    return matrix_figure("matrix", "What was measured", values, joined_notes(*notes))


def first_two(coordinates: Array) -> Array:
    return np.c_[coordinates[:, :2], np.zeros(len(coordinates))][:, :2]


def facing(result: Embedding, reference: Array) -> Array:
    """The turn of the first two axes that comes closest to `reference`, so that the picture does not spin."""
    left, _, right = np.linalg.svd(first_two(result.coordinates).T @ reference)
    return left @ right


def classical_plane(data: Dissimilarities) -> Array:
    """Classical scaling, with missing pairs filled in at a low rank: rough, but the same for every λ."""
    gaps = np.isnan(data.values)
    filled = np.where(gaps, np.nanmean(data.values), data.values)
    for _ in range(5 * int(gaps.any())):
        left, sizes, right = np.linalg.svd(filled, hermitian=True)
        filled = np.where(gaps, left[:, :3] * sizes[:3] @ right[:3], filled)
    filled = filled - filled.mean(axis=0)
    values, vectors = np.linalg.eigh((filled.mean(axis=1, keepdims=True) - filled) / 2)
    plane = vectors[:, :-3:-1] * np.sqrt(np.abs(values[:-3:-1]))
    return plane * np.where(plane[0] < 0, -1, 1)


def plane(
    result: Embedding,
    colouring: Colouring,
    reference: Array | None = None,
    pedigree: Pedigree | None = None,
    new: tuple[Array, int | None] | None = None,
) -> Figure:
    """`new` is a placed object's coordinates, and its row among all the objects if it was one of them."""
    position, left_out = new or (None, None)
    everyone, ids = np.arange(len(colouring.shade)), result.dissimilarities.ids
    rows = everyone[everyone != left_out]
    turn = np.eye(2) if reference is None else facing(result, reference[rows])
    places = np.zeros((len(everyone), 2))
    places[rows] = first_two(result.coordinates) @ turn
    placed = first_two(np.zeros((0, 2)) if position is None else position[None]) @ turn
    places[everyone == left_out] = placed[: left_out is not None]
    layers: list[Layer] = []
    if pedigree is not None:
        child = np.flatnonzero(pedigree.parents[:, 0] >= 0)
        ends = places[np.c_[pedigree.parents[child, 0], child, pedigree.parents[child, 1]]]
        layers.append(
            Bundle(ends[..., 0], ends[..., 1], color=colors.GREY, alpha=0.6, label="parent to child")
        )
    across, up = _room(places, reference, 0), _room(places, reference, 1)
    named = len(ids) <= MOST_NAMED
    layers += [*colouring.points(places[rows], rows, ids, size=13 if named else 9), *colouring.keys]
    if named:
        layers.append(_names(places[rows], ids, max(np.ptp(across) / 2, np.ptp(up))))
    if position is not None:
        layers.append(Points(placed[:, 0], placed[:, 1], size=22, marker="diamond", label="the new object"))
    share = result.eigenvalues[:2].sum() / result.eigenvalues.sum()
    return Figure(
        "embedding",
        f"The embedding: this plane holds {share:.0%} of its variance",
        layers,
        Axis("first direction", across),
        Axis("second direction", up),
        color_bar=None if pedigree else colouring.bar,
        equal_scales=True,
    )


def _room(places: Array, reference: Array | None, axis: int) -> tuple[float, float]:
    """A little more than `reference` takes, unless the objects need more."""
    reference = places if reference is None else reference
    extra = 0.15 * np.abs(reference).max() or 1
    low, high = (
        1.06 * stepped((side * places[:, axis]).max(), (side * reference[:, axis]).max() + extra, 1.3)
        for side in (-1, 1)
    )
    return -low, high


def _names(places: Array, ids: Array, height: float) -> Text:
    """Beside each object that has room to its right in a plot of this height; the pointer shows the others."""
    names = [f"   {str(name)[:14]}" for name in ids]
    across, up = (places - places[:, None]).T / height
    crowded = ((across > 0) & (across < 0.03 * np.array([*map(len, names)])) & (np.abs(up) < 0.055)).any(
        axis=0
    )
    shown = [name * (not hidden) for name, hidden in zip(names, crowded, strict=True)]
    return Text(places[:, 0], places[:, 1], shown, align="left")


def agreement(result: Embedding, truth: Dissimilarities | None = None) -> Figure:
    i, j = np.triu_indices(len(result.coordinates), 1)
    drawn = spread_indices(len(i), MOST_PAIRS_DRAWN)
    i, j = i[drawn], j[drawn]
    seen, fitted = result.dissimilarities.values[i, j], result.fitted[i, j]
    known, top = ~np.isnan(seen), float(np.nanmax(result.dissimilarities.values))
    layers: list[Layer] = [
        Line([0, top], [0, top], width=1.5, dash="dashed"),
        Points(seen[known], fitted[known], color=colors.BLUE, alpha=0.4, size=5, label="measured"),
    ]
    if truth is not None and not known.all():
        lost = truth.values[i, j][~known], fitted[~known]
        layers.append(Points(*lost, color=colors.ORANGE, alpha=0.5, size=5, label="lost, at its true value"))
    y_axis = Axis("squared distance", (0, stepped(fitted.max(), 1.25 * top, 1.5)))
    return Figure("agreement", "Each pair's fit", layers, Axis("dissimilarity"), y_axis)


def eigenvalues(result: Embedding, reference: Array | None = None) -> Figure:
    size = min(len(result.coordinates) - 1, MOST_EIGENVALUES)
    heights = np.r_[result.eigenvalues, np.zeros(size)][:size]
    layers = [
        Bars(np.arange(size + 1) + 0.5, heights, color=colors.SKY),
        Rules([min(result.dimension, size) + 0.5], label="95% of the trace"),
    ]
    usual = heights[0] if reference is None else (reference[:, 0] ** 2).sum()
    y_axis = Axis("eigenvalue", (0, stepped(heights[0], 1.25 * usual, 1.5)))
    return Figure("eigenvalues", "Eigenvalues of K", layers, Axis("dimension", whole=True), y_axis)


def validation(tuning: EmbeddingTuning, lam: float) -> Figure:
    layers = [
        Line(tuning.lams, tuning.errors, color=colors.BLUE),
        Points([tuning.lam], tuning.errors[tuning.lams == tuning.lam], size=10, label="automatic"),
        Rules([lam], color=colors.ORANGE, dash="solid", label="this λ", framed=False),
    ]
    return Figure(
        "validation", "Error on held-out pairs", layers, Axis("λ", log=True), Axis("mean absolute error")
    )


def placement(result: Embedding, position: Array, dissimilarities: Array) -> Figure:
    known = ~np.isnan(dissimilarities)
    reached = ((result.coordinates - position) ** 2).sum(axis=1)
    top, names = float(np.nanmax(dissimilarities)), result.dissimilarities.ids[known].astype(str).tolist()
    layers = [
        Line([0, top], [0, top], width=1.5, dash="dashed"),
        Points(dissimilarities[known], reached[known], color=colors.BLUE, size=8, names=names),
    ]
    title = f"The {known.sum()} dissimilarities that place it"
    return Figure("placement", title, layers, Axis("measured dissimilarity"), Axis("squared distance"))


def prediction(model: Lasso | Svm, position: Array, name: str, actual: Any = None) -> Figure:
    """`position` is one row of the coordinates that the model uses."""
    if isinstance(model, Svm):
        chances, layers = model.predict_proba(position)[0], []
        for index, color in enumerate(colors.class_colors(list(model.classes)).values()):
            layers.append(Bars(np.array([index - 0.35, index + 0.35]), chances[[index]], color=color))
        ticks = {float(index): class_name(label) for index, label in enumerate(model.classes.tolist())}
        axes = Axis(name, ticks=ticks), Axis("probability", (0, 1), percent=True)
        return Figure("prediction", "Its class, by kernel logistic regression", layers, *axes)
    y, guess = model.path.y, model.predict(position)
    marks: list[Layer] = [
        Line([y.min(), y.max()], [y.min(), y.max()], width=1.5, dash="dashed"),
        Points(model.fitted, y, color=colors.BLUE, label="training objects"),
        Rules(guess, color=colors.ORANGE, dash="solid", label="prediction for the new one"),
    ]
    if actual is not None:
        marks.append(Points(guess, [actual], size=18, marker="diamond", label="its actual value"))
    return Figure(
        "prediction", "Ridge regression on the coordinates", marks, Axis(f"fitted {name}"), Axis(name)
    )
