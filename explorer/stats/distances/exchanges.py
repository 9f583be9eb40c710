"""What a test of independence may compare and shuffle, when rows come several to a subject."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.design import Design, means_by
from explorer.stats.distances.products import Objects
from explorer.stats.resampling import (
    FEWEST_SUBJECTS,
    first_rows_of_each,
    relabellings,
    subject_exchanges,
    value_ranks,
)

CROSSED = 0.8  # a number is a condition if the subjects have, on average, this share of its values
FEWEST_TRADING = 6  # subjects with one number of rows, so that they have enough others to trade places with


@dataclass(frozen=True, eq=False)
class Exchanges:
    """The two sides as they are compared, and `orders(count, rng)`, which gives count × rows of shuffles.

    `design` is that of the rows given, and `trimmed` counts those left out to give subjects equally many.
    """

    x: Objects
    y: Objects
    orders: Callable[[int, np.random.Generator], Array]
    design: Design
    trimmed: int = 0


def exchanges(x: Objects, y: Objects, subjects: Design, dependent: Callable[[Exchanges], bool]) -> Exchanges:
    """`dependent` tests a pair of sides. It is asked whether the number of trials goes with the condition."""
    if subjects.independent:
        return Exchanges(x, y, partial(relabellings, subjects), subjects)
    if subjects.n_subjects < FEWEST_SUBJECTS:
        raise InputError(
            f"Distance correlation needs at least {FEWEST_SUBJECTS} subjects, and there are "
            f"{subjects.n_subjects}. If the rows are independent, name no subjects."
        )
    candidates = [(side, Design.of(subjects.n, subjects.subject, _codes(side))) for side in (y, x)]
    for is_condition in _is_constant, _is_crossed, _is_text:
        for side, design in candidates:
            if is_condition(side, design):
                return _between_cells(x, y, side, design, dependent)
    return _between_subjects(x, y, subjects)


def _codes(side: Objects) -> Array:
    return side.values if side.kind == "labels" else value_ranks(side.values)


def _is_constant(side: Objects, design: Design) -> bool:
    return not design.paired


def _is_crossed(side: Objects, design: Design) -> bool:
    return design.cells.n >= CROSSED * design.n_subjects * len(design.sizes)


def _is_text(side: Objects, design: Design) -> bool:
    return side.kind == "labels"


def _between_cells(
    x: Objects, y: Objects, condition: Objects, design: Design, dependent: Callable[[Exchanges], bool]
) -> Exchanges:
    """A subject's trials in one condition are averaged, and the conditions shuffled as the design allows."""
    orders, trials = partial(relabellings, design.cells), np.bincount(design.cell)
    kept = np.ones(design.n, bool)
    # A mean of more trials varies less, which would pass for dependence if one condition had more of them.
    noisiness = Objects(1 / trials[:, None], "points")
    if np.ptp(trials) and dependent(
        Exchanges(noisiness, condition.select(design.first_rows), orders, design)
    ):
        kept = first_rows_of_each(design.cell, trials.min())
    x, y = (_cell_means(side.select(kept), design.select(kept)) for side in (x, y))
    return Exchanges(x, y, orders, design, int((~kept).sum()))


def _cell_means(side: Objects, design: Design) -> Objects:
    codes = _codes(side)
    if (codes == codes[design.first_rows][design.cell]).all():
        return side.select(design.first_rows)
    if side.kind == "matrix":  # half the energy distance between the cells
        between = means_by(design.cell, means_by(design.cell, side.values).T)
        return Objects((between - np.add.outer(*[between.diagonal()] * 2) / 2).clip(0), "matrix")
    points = side.values if side.kind == "points" else (codes[:, None] == np.unique(codes)) / np.sqrt(2)
    return Objects(design.average(points), "points")


def _between_subjects(x: Objects, y: Objects, subjects: Design) -> Exchanges:
    """Whole subjects trade places, forwards or backwards, which keeps any serial correlation within them."""
    kept = first_rows_of_each(subjects.subject, shared_sizes(np.bincount(subjects.subject)))
    orders = partial(subject_exchanges, subjects.select(kept), reversing=True)
    return Exchanges(x.select(kept), y.select(kept), orders, subjects, int((~kept).sum()))


def shared_sizes(sizes: Array) -> Array:
    """Each size, lowered as little as it takes for `FEWEST_TRADING` subjects to share it."""
    shared, waiting = np.full(len(sizes), sizes.min()), np.zeros(len(sizes), bool)
    for size in np.unique(sizes)[::-1]:
        waiting |= sizes == size
        if waiting.sum() >= FEWEST_TRADING:
            shared[waiting], waiting[:] = size, False
    return shared
