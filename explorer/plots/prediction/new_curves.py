"""Figures for the predictions of new curves."""

from collections.abc import Sequence

import numpy as np

from explorer.plots import colors
from explorer.plots.common import curve_layers, curve_names, some_curves, t_axis
from explorer.plots.figures import EXPORT_HINT, MOST_ROWS_LISTED, Axis, Board, Figure, Table
from explorer.plots.layers import Band, Bundle, Layer, Line, Points
from explorer.plots.prediction.regression import drawn_dots, response_limits
from explorer.plots.registry import plots_of
from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.headers import level_text
from explorer.stats.prediction.novelty import UNUSUAL
from explorer.stats.prediction.predictions import Predictions
from explorer.stats.prediction.validation import RegressionValidation


@plots_of(Predictions)
def predictions_board(found: Predictions) -> Board:
    return Board([[intervals(found), listed(found)]])


def _marks(found: Predictions) -> Array:
    return np.zeros(found.curves.n, bool) if found.unusual is None else found.unusual


def among_training(training: Curves, new: Curves, unusual: Array | None) -> Figure:
    """`new` are on the training curves' grid, and prepared alike."""
    marked = np.zeros(new.n, bool) if unusual is None else unusual
    layers = [
        *curve_layers(training, color=colors.GREY, alpha=0.25),
        some_curves(new, np.flatnonzero(~marked), color=colors.BLUE, width=1.5, label="new"),
        some_curves(
            new, np.flatnonzero(marked), color=colors.ORANGE, width=2, label=UNUSUAL * bool(marked.any())
        ),
    ]
    return Figure(
        "among",
        "The new curves over the training curves",
        layers,
        t_axis(training),
        Axis(training.value_name),
    )


def intervals(found: Predictions) -> Figure:
    rows = np.arange(min(found.curves.n, MOST_ROWS_LISTED))
    shade, palette = 0.25 + 0.5 * _marks(found)[rows], (colors.BLUE, colors.ORANGE)
    layers: list[Layer] = [
        Bundle(np.c_[rows, rows] + 1, np.c_[found.low, found.high][rows], shade, palette, width=2),
        Points(
            rows + 1,
            found.predicted[rows],
            shade=shade,
            palette=palette,
            names=curve_names(found.curves, rows),
        ),
    ]
    return Figure(
        "intervals",
        f"Predictions with {level_text(found.level)} intervals",
        layers,
        Axis("curve number", (0.5, len(rows) + 0.5), whole=True),
        Axis(found.response_name),
        note=f"the first {len(rows)} of {found.curves.n:,}"
        if len(rows) < found.curves.n
        else f"orange: {UNUSUAL}" * bool(_marks(found).any()),
    )


def listed(found: Predictions, empty_ids: Sequence[object] = ()) -> Figure:
    curves, marked = found.curves, _marks(found)
    shown, filled = np.argsort(~marked, kind="stable")[:MOST_ROWS_LISTED], curves.mostly_filled
    decimals = int(np.clip(1 - np.floor(np.log10(found.margin or 1)), 0, 12))

    def text(value: float) -> str:
        return f"{value:,.{decimals}f}".replace("-", "−")

    rows = [
        [
            name,
            text(found.predicted[at]),
            f"{text(found.low[at])} to {text(found.high[at])}",
            ", ".join([UNUSUAL] * int(marked[at]) + ["mostly filled in"] * int(filled[at])),
        ]
        for at, name in zip(shown, curve_names(curves, shown), strict=True)
    ]
    note = f"{len(rows)} of {curves.n:,}" * (len(rows) < curves.n)
    rows = [[str(name), "", "", "no values"] for name in empty_ids[:MOST_ROWS_LISTED]] + rows
    table = Table(["Curve", found.response_name, f"{level_text(found.level)} interval", ""], rows)
    return Figure("new", "The predictions", table=table, note=note, hint=EXPORT_HINT)


def coverage(held_out: RegressionValidation, margin: float, level: float) -> Figure:
    name, limits, drawn = held_out.response_name, np.array(response_limits(held_out)), drawn_dots(held_out)
    outside = np.abs(held_out.accuracy.errors) > margin
    span = float(limits[0]), float(limits[1])
    return Figure(
        "coverage",
        "The interval's width comes from held-out curves",
        [
            Band(
                limits,
                limits - margin,
                limits + margin,
                color=colors.GREEN,
                alpha=0.18,
                label=f"{level_text(level)} interval",
            ),
            Line(limits, limits, width=1.5, dash="dashed"),
            Points(
                held_out.predicted[drawn],
                held_out.measured[drawn],
                shade=0.25 + 0.5 * outside[drawn],
                palette=(colors.BLUE, colors.PURPLE),
                alpha=0.7,
                size=6,
            ),
        ],
        Axis(f"predicted {name}", span),
        Axis(f"measured {name}", span),
        note=f"{outside.sum():,} of {len(outside):,} lie outside",
    )
