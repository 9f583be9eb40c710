"""Figures for classifiers and their comparison."""

from collections.abc import Sequence

import numpy as np

from explorer.plots import colors
from explorer.plots.common import class_layers, curve_names, some_curves, t_axis
from explorer.plots.figures import EXPORT_HINT, MOST_ROWS_LISTED, Axis, Board, Figure, Table
from explorer.plots.layers import Bars, Layer, Line, Rules, Text
from explorer.plots.method_rows import interval_rows, row_axis
from explorer.plots.prediction.reliance import stretches
from explorer.plots.registry import plots_of
from explorer.stats.curves import Curves
from explorer.stats.design import means_by
from explorer.stats.grids import differentiate
from explorer.stats.memo import remembered
from explorer.stats.preparation.operations import derivative_name
from explorer.stats.rkhs.class_predictions import ClassPredictions
from explorer.stats.rkhs.classify import Classifier, ClassifierComparison
from explorer.stats.rkhs.classify_tables import describe, what_is_read
from explorer.stats.rkhs.methods import AUTO, TITLES
from explorer.stats.words import class_name, count, percent

Cell = tuple[int, int]  # a true class and a predicted one
_RIGHT, _WRONG = colors.gradient("#f3faf7", "#8fd3bd"), colors.gradient("#fdf0e6", "#f0a470")


@plots_of(ClassifierComparison)
def comparison_board(result: ClassifierComparison) -> Board:
    return Board([[errors(result, AUTO)], classifier_board(result[AUTO]).figures])


@plots_of(Classifier)
def classifier_board(result: Classifier) -> Board:
    return Board(
        [
            [
                confusion(result, None),
                *linked_curves(result, None),
                stretches(result.reliance, result.beats_guessing, width=3),
            ]
        ]
    )


def errors(result: ClassifierComparison, chosen: str) -> Figure:
    x, ends = result.column("cv_error"), result.column("cv_interval").reshape(-1, 2)
    right = 1.1 * float(ends.max()) if ends.size else 1.1 * result.chance
    refused = [-list(TITLES).index(method) for method in result.refused]
    guessing = f"guessing: {percent(result.chance)}"
    return Figure(
        "errors",
        "Held-out error on the same five folds",
        [
            Rules([result.chance], color=colors.GREY, label=guessing * (result.chance < right)),
            *interval_rows(
                TITLES,
                result.methods,
                x,
                ends,
                chosen,
                [describe(own) for own in result.classifiers.values()],
            ),
            Text(np.zeros(len(refused)), refused, ["cannot take these curves"] * len(refused), align="left"),
        ],
        Axis("held-out error", (-0.02 * right, right), percent=True),
        row_axis(TITLES, dict(zip(result.methods, map(percent, x), strict=True))),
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
        note=f"balanced accuracy: {percent(result.cv_balanced_accuracy)}",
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
            Line(
                levels, np.where(decided > 0, wrong, np.nan), color=colors.GREEN, label="error among the rest"
            ),
            Rules([max([certainty, *levels[:1]])]),
        ],
        Axis("certainty asked for", percent=True),
        Axis("share of curves", percent=True),
        width=3,
    )


def by_subject(result: Classifier) -> Figure:
    """Whether the mistakes are spread over the subjects, or belong to a few."""
    subject = result.curves.design.subject
    shares = np.sort(means_by(subject, 1.0 * result.cv_mistakes))[::-1]
    return Figure(
        "subjects",
        "Mistakes by subject",
        [
            Bars(
                np.arange(min(len(shares), MOST_ROWS_LISTED) + 1) + 0.5,
                shares[:MOST_ROWS_LISTED],
                color=colors.ORANGE,
            )
        ],
        Axis("subjects, worst first", whole=True),
        Axis("share misclassified", (0, 1.05), percent=True),
        width=3,
        note=f"{np.count_nonzero(shares):,} of {len(shares):,} have any",
    )


def plain_curves(curves: Curves) -> Figure:
    """Shown while a slider is dragged and the comparison starts again and again."""
    layers = class_layers(curves)
    return Figure("curves", "Meanwhile, the curves", layers, t_axis(curves), Axis(curves.value_name), width=3)


def linked_curves(result: Classifier, cell: Cell | None) -> list[Figure]:
    """The curves, and the derivative if the classifier reads one, with a cell's curves or all the mistakes in bold.

    Of several channels, the one that it relies on most is drawn.
    """
    channel, called = result.reliance.main_channel, result.cv_probabilities.argmax(axis=1)
    curves = result.curves.channel(channel)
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
        if result.points is not None and len(result.blend) == 1:
            own = result.points[result.point_channels == channel]
            layers.append(Rules(own, color=colors.GREEN, dash="solid", label="points read"))
        return Figure(name, title, layers, t_axis(curves), Axis(shown.value_name), width=3)

    figures = [figure("curves", title, curves)]
    if (order := result.derivative) and result.leading_kernel is None and len(result.blend) == 1:
        derived = remembered(curves, ("derivative", order), lambda: _derivative(curves, order))
        figures.append(figure("derivative", f"What it reads: {what_is_read(result)}", derived))
    return figures


@plots_of(ClassPredictions)
def predictions_board(found: ClassPredictions) -> Board:
    return Board([[predictions(found, certainty=0)]])


def predictions(found: ClassPredictions, certainty: float, empty_ids: Sequence[object] = ()) -> Figure:
    new, probabilities, unusual = found.curves, found.probabilities, found.unusual
    sure, marked = probabilities.max(axis=1), np.zeros(new.n, bool) if unusual is None else unusual
    listed = np.argsort(~marked, kind="stable")[:MOST_ROWS_LISTED]
    marks = {"unusual": marked, "undecided": sure < certainty, "mostly filled in": new.mostly_filled}
    rows = [
        [
            name,
            class_name(found.classes.tolist()[probabilities[at].argmax()]),
            percent(sure[at]),
            ", ".join(mark for mark, rows in marks.items() if rows[at]),
        ]
        for at, name in zip(listed, curve_names(new, listed), strict=True)
    ]
    note = f"{len(rows)} of {new.n:,}" * (len(rows) < new.n)
    rows = [[str(name), "", "", "no values"] for name in empty_ids[:MOST_ROWS_LISTED]] + rows
    table = Table(["Curve", "Class", "Chance", ""], rows)
    return Figure("new", "The new curves", table=table, width=3, note=note, hint=EXPORT_HINT)


def _derivative(curves: Curves, order: int) -> Curves:
    values, grid = differentiate(curves.values, curves.grid, order)
    return Curves(values, grid, curves.labels, curves.ids, value_name=derivative_name(curves, order))
