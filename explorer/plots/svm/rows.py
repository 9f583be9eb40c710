"""Labelled rows before any fit."""

from explorer.plots import colors
from explorer.plots.columns import drawn
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.marks import marked_points
from explorer.plots.registry import plots_of
from explorer.plots.svm.decisions import Scene, row_keys
from explorer.plots.text import joined_notes
from explorer.stats.svm.examples import SimulatedClasses
from explorer.stats.svm.sample import LabelledRows, labelled_rows
from explorer.stats.words import class_name


@plots_of(LabelledRows)
def board(sample: LabelledRows) -> Board:
    scene, k, n = Scene(sample), len(sample.classes), sample.design.n
    rows = drawn(n)
    if scene.flat:
        ticks = {float(j): class_name(label) for j, label in enumerate(sample.classes.tolist())}
        heights, y_axis = 1.0 * sample.index[rows], Axis(sample.label_name, (-0.5, k - 0.5), ticks=ticks)
    else:
        heights, y_axis = sample.x[rows, 1], scene.axes[1]
    filled = sample.mostly_filled[rows] if sample.mostly_filled.any() else None
    points = marked_points(sample.x[rows, 0], heights, sample.index[rows], filled, colors.CLASSES[:k])
    notes = [
        f"the first 2 of {len(sample.names):,} columns" * (len(sample.names) > 2),
        f"{len(rows):,} of {n:,} rows" * (len(rows) < n),
    ]
    layers, note = [*row_keys(sample), *points], joined_notes(*notes)
    return Board([[Figure("rows", "The classes", layers, scene.axes[0], y_axis, note=note)]])


@plots_of(SimulatedClasses)
def simulated_board(sample: SimulatedClasses) -> Board:
    return board(labelled_rows(sample.x, sample.y))
