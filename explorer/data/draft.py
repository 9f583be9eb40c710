"""What a layout makes of the cells, before it becomes curves."""

from collections.abc import Sequence
from math import nan

import numpy as np

from explorer.data.cells import MOST_POINTS, require_dimensions
from explorer.data.edges import Edges
from explorer.data.headings import is_monotone
from explorer.data.moments import Scale
from explorer.data.options import Choices
from explorer.data.roles import Descriptor
from explorer.stats.checks import Array
from explorer.stats.gaps import FEWEST_CURVES
from explorer.stats.naming import UNNAMED_VALUES
from explorer.stats.scattered import moved_visits_sentence, on_common_grid


class Draft:
    """`columns` are those of the values, and `times` those of t. Every page shows `left_out`, and the preview `notes`.

    With `channels`, the rows of `values` are all the curves of the first, then those of the second, and so on.
    """

    values: Array
    columns: Array
    scale: Scale | None = None
    grid_is_given = False
    grid_lines: Sequence[int] = ()
    channels: Sequence[str] = ()
    times: Sequence[int] = ()
    empty_ids: Sequence[object] = ()
    filled: Array | None = None
    stretched_from: Sequence[int] = ()  # the trials' numbers of points, if they were stretched
    value_name = UNNAMED_VALUES

    def __init__(self, edges: Edges, choices: Choices, wanted_grid: str) -> None:
        self.wanted_grid = wanted_grid  # as the user set it; `choices` may have the grid of the file's format
        self.edges, self.outline, self.choices = edges, edges.outline, choices
        self.notes, self.left_out = list(self.outline.notes), list(self.outline.left_out)
        self.descriptors: list[Descriptor] = []

    def describe(self, rows: Array, column: int) -> None:
        codes, texts = self.outline.cells.coded(rows, column)
        numbers = np.full(len(texts), np.nan)
        numbers[codes] = self.outline.cells.numbers[rows, column]
        numeric, title = bool(self.outline.numeric[column]), self.outline.titles[column]
        self.descriptors.append(
            Descriptor(title, column, codes, texts, numeric, numbers if numeric else None)
        )

    def gather(self, curve: Array, t: Scale, y: Array, n: int) -> None:
        """Puts values that each have their own t on one grid."""
        m = len(y) // max(n, 1)
        in_blocks = m > 1 and m * n == len(y) and (curve.reshape(n, m) == np.arange(n)[:, None]).all()
        if in_blocks and (t.points.reshape(n, m) == t.points[:m]).all() and is_monotone(t.points[:m]):
            require_dimensions(n, m)
            self.values, points = y.reshape(n, m), t.points[:m]
        else:
            self.values, points, self.filled = on_common_grid(
                curve, t.points, y, n, check=require_dimensions, most=MOST_POINTS
            )
            if self.filled is not None and (moved := moved_visits_sentence(curve, t.points, y, points)):
                self.left_out.append(moved)
        self.scale = Scale(points, t.name)
        # Too few to learn from are each interpolated on their own axis.
        if len(self.times) > 1 and n < FEWEST_CURVES:
            known = ~np.isnan(self.values)
            self.filled = ~known if self.filled is None else self.filled
            for at in np.flatnonzero(known.any(axis=1)):
                self.values[at] = np.interp(points, points[known[at]], self.values[at, known[at]], nan, nan)
