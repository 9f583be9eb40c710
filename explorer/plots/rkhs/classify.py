"""Figures for classifiers and their comparison."""

from collections.abc import Sequence

import numpy as np

from explorer.plots import colors
from explorer.plots.common import class_layers, curve_names, t_axis
from explorer.plots.figures import Axis, Board, Figure, Table
from explorer.plots.layers import Bundle, Layer, Line, Points, Rules, Text
from explorer.plots.registry import plots_of
from explorer.plots.rkhs.marks import some_curves
from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.memo import remembered
from explorer.stats.preparation.operations import derivative_name
from explorer.stats.rkhs.classify import Classifier, ClassifierComparison, Rule
from explorer.stats.rkhs.classify_tables import describe, what_is_read
from explorer.stats.rkhs.methods import AUTO, TITLES
from explorer.stats.grids import differentiate
from explorer.stats.words import class_name, count, percent

Cell = tuple[int, int]  # a true class and a predicted one
ROWS_LISTED = 200
_RIGHT, _WRONG = colors.gradient("#f3faf7", "#8fd3bd"), colors.gradient("#fdf0e6", "#f0a470")


@plots_of(ClassifierComparison)
def comparison_board(result: ClassifierComparison) -> Board:
    return Board([[errors(result, AUTO)], classifier_board(result[AUTO]).figures])


@plots_of(Classifier)
def classifier_board(result: Classifier) -> Board:
    return Board([[confusion(result, None), *linked_curves(result, None)]])


def method_at(height: float) -> str:
    return list(TITLES)[int(np.clip(round(-height), 0, len(TITLES) - 1))]


def errors(result: ClassifierComparison, chosen: str) -> Figure:
    heights = {method: -float(place) for place, method in enumerate(TITLES)}
    y, x = np.array([heights[method] for method in result.methods]), result.column("cv_error")
    ends, picked = result.column("cv_interval").reshape(-1, 2), y == heights[chosen]
    right = 1.1 * float(ends.max()) if ends.size else 1.1 * result.chance
    refused = [heights[method] for method in result.refused]
    # At the end of its interval, an error would be read as that limit.
    names = TITLES | {
        method: f"{TITLES[method]}: {percent(error)}" for method, error in zip(result.methods, x, strict=True)
    }
    guessing = f"guessing: {percent(result.chance)}"
    return Figure(
        "errors",
        "Held-out error on the same five folds",
        [
            Rules([result.chance], color=colors.GREY, label=guessing * (result.chance < right)),
            Bundle(ends, np.c_[y, y], color=colors.GREY, width=3, label="95% interval"),
            Points(x, y, size=10, names=[describe(own) for own in result.classifiers.values()]),
            Points(x[picked], y[picked], color=colors.GREEN, size=15),
            Text(np.zeros(len(refused)), refused, ["cannot take these curves"] * len(refused), align="left"),
        ],
        Axis("held-out error", (-0.02 * right, right), percent=True),
        Axis(limits=(0.5 - len(TITLES), 0.5), ticks={heights[method]: names[method] for method in TITLES}),
        width=4,
        note=guessing * (result.chance >= right),
        hint="click a method",
        gesture="pick",
    )


def confusion(result: Classifier, cell: Cell | None) -> Figure:
    names, counts = [class_name(label) for label in result.curves.classes], result.confusion
    depth = (np.sqrt(counts / counts.sum(axis=1, keepdims=True)) * (len(_RIGHT) - 1)).astype(int)
    rows, tints = [], []
    for true, name in enumerate(names):
        rows.append(
            [
                name,
                *(
                    f"▸ {amount}" if cell == (true, at) else str(amount)
                    for at, amount in enumerate(counts[true])
                ),
            ]
        )
        tints.append(
            [
                "",
                *(
                    (_RIGHT if at == true else _WRONG)[deep] if deep else ""
                    for at, deep in enumerate(depth[true])
                ),
            ]
        )
    table = Table(["true ↓ called →", *names], rows, tints=tints)
    return Figure(
        "confusion",
        "Confusion matrix",
        table=table,
        width=3 if len(names) <= 4 else 5,
        hint="click a count",
        gesture="pick",
    )


def deciding(result: Classifier | None, certainty: float) -> Figure:
    """Until there is a `result`, the axes stand empty."""
    levels, decided, wrong = np.empty((3, 0))
    if result is not None:
        levels = np.linspace(1 / len(result.curves.classes), 0.99, 50)
        decided, wrong = remembered(
            result, "deciding", lambda: np.array([result.deciding(at) for at in levels]).T
        )
    return Figure(
        "deciding",
        "Leaving doubtful curves undecided",
        [
            Line(levels, 1 - decided, color=colors.GREY, label="undecided"),
            Line(levels, wrong, color=colors.GREEN, label="error among the rest"),
            Rules([max([certainty, *levels[:1]])]),
        ],
        Axis("certainty asked for", percent=True),
        Axis("share of curves", percent=True),
        width=3,
    )


def plain_curves(curves: Curves) -> Figure:
    """Shown while a slider is dragged and the comparison starts again and again."""
    layers = class_layers(curves)
    return Figure("curves", "Meanwhile, the curves", layers, t_axis(curves), Axis(curves.value_name), width=3)


def linked_curves(result: Classifier, cell: Cell | None) -> list[Figure]:
    """The curves, and the derivative if the classifier reads one, with a cell's curves or all the mistakes in bold."""
    curves, called = result.curves, result.cv_probabilities.argmax(axis=1)
    if cell is None:
        rows = np.flatnonzero(result.cv_mistakes)
        title = (
            f"In bold: {count(len(rows), 'misclassified curve')}"
            if len(rows)
            else "No curve is misclassified"
        )
    else:
        rows = np.flatnonzero((result.true_index == cell[0]) & (called == cell[1]))
        title = "In bold: {} of {} called {}".format(
            count(len(rows), "curve"), *(class_name(curves.classes[at]) for at in cell)
        )
    palette = tuple(colors.class_colors(curves.classes).values())
    shade = (result.true_index + 0.5) / len(palette)

    def figure(name: str, title: str, shown: Curves) -> Figure:
        bold = some_curves(shown, rows, shade, palette=palette, width=2.2 if len(rows) <= 20 else 1.2)
        layers: list[Layer] = [*class_layers(shown, alpha=0.13), bold]
        return Figure(name, title, layers, t_axis(curves), Axis(shown.value_name), width=3)

    figures = [figure("curves", title, curves)]
    if order := result.derivative:
        derived = remembered(curves, ("derivative", order), lambda: _derivative(curves, order))
        figures.append(figure("derivative", f"What it reads: {what_is_read(result)}", derived))
    return figures


def predictions(
    rule: Rule, new: Curves, probabilities: Array, certainty: float, empty_ids: Sequence[object] = ()
) -> Figure:
    listed, sure = np.arange(min(new.n, ROWS_LISTED)), probabilities.max(axis=1)
    filled = new.mostly_filled
    rows = [
        [
            name,
            class_name(rule.curves.classes[probabilities[at].argmax()]),
            percent(sure[at]),
            ", ".join(["undecided"] * int(sure[at] < certainty) + ["mostly filled in"] * int(filled[at])),
        ]
        for at, name in zip(listed, curve_names(new, listed), strict=True)
    ]
    note = f"the first {len(rows)} of {new.n:,}" * (len(rows) < new.n)
    rows = [[str(name), "", "", "no values"] for name in empty_ids[:ROWS_LISTED]] + rows
    table = Table(["Curve", "Class", "Probability", ""], rows)
    return Figure("new", "The new curves", table=table, width=3, note=note, hint="Export has them as CSV")


def _derivative(curves: Curves, order: int) -> Curves:
    values, grid = differentiate(curves.values, curves.grid, order)
    return Curves(values, grid, curves.labels, curves.ids, value_name=derivative_name(curves, order))
