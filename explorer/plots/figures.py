"""A figure is layers with their axes and title; a board is rows of figures."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from explorer.plots.colors import Palette
from explorer.plots.layers import Interval, Layer, Values
from explorer.stats.checks import Array, InputError
from explorer.stats.grids import nearest_indices
from explorer.stats.memo import cached_property

GRIP_ROOM = 0.02  # of the range
MOST_ROWS_LISTED = 200
EXPORT_HINT = "Export saves this table as CSV"
# True whether the work is running or has been stopped.
PENDING = "This appears when the computation has finished."

Spans = tuple[Interval | None, Interval | None]


@dataclass(frozen=True)
class Axis:
    label: str = ""
    limits: Interval | None = None  # None follows the data
    log: bool = False
    percent: bool = False
    hidden: bool = False
    whole: bool = False  # it counts something, so its ticks are whole numbers
    ticks: Mapping[float, str] | None = None  # named places, instead of numbers
    dated: bool = False  # its `ticks` are dates

    @property
    def may_skip_ticks(self) -> bool:
        """Crowded numbers or dates can be told from their neighbours, and names cannot."""
        return self.ticks is None or self.dated


@dataclass(frozen=True)
class ColorBar:
    palette: Palette
    limits: Interval
    label: str = ""


@dataclass(frozen=True)
class Table:
    """Cells are plain text or Markup. `tints` gives each a background colour, or "" for none."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    chosen: int | None = None  # the row to highlight
    tints: Sequence[Sequence[str]] | None = None


@dataclass(frozen=True, eq=False)
class KeptRange:
    """The part from `start` to `stop` of the uncropped `grid`."""

    start: float
    stop: float
    grid: Array

    @property
    def axis_limits(self) -> Interval:
        """The whole grid, with room for a grip at each end."""
        margin = GRIP_ROOM * np.ptp(self.grid)
        return float(self.grid[0] - margin), float(self.grid[-1] + margin)

    def dragged(self, end: int, to: float) -> Interval:
        """With the start (0) or the stop (1) at the grid point nearest `to` that leaves two points."""
        grid = self.grid
        place = int(nearest_indices(grid, np.array(to)))
        if end == 0:
            last = int(np.searchsorted(grid, self.stop, "right")) - 1
            return float(grid[min(place, max(last - 1, 0))]), self.stop
        first = int(np.searchsorted(grid, self.start))
        return self.start, float(grid[max(place, min(first + 1, len(grid) - 1))])


@dataclass(frozen=True)
class Link:
    """Another page of the app, in the state that these settings give."""

    page: str
    settings: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Figure:
    """`name` identifies it from frame to frame. A `message` or a `table` stands in place of the plot.

    A `crop` gives it two grips to drag, on an x axis that spans the whole grid. Only a page shows these.
    """

    name: str
    title: str
    layers: Sequence[Layer] = ()
    x: Axis = Axis()
    y: Axis = Axis()
    width: int = 1  # relative to the others in its row
    color_bar: ColorBar | None = None
    note: str = ""
    gesture: Literal["edit", "turn", "pick", "lasso"] | None = None
    message: str = ""
    table: Table | None = None
    equal_scales: bool = False  # a unit is as long across as up
    crop: KeptRange | None = None
    hint: str = ""  # what a click or a drag does; only a page shows it
    sentence: str = ""  # what the figure shows, under its title
    stands_out: bool = False  # among figures that each have a sentence
    link: Link | None = None  # a click on the figure follows it; only a served page shows it

    @property
    def is_plot(self) -> bool:
        return not self.message and self.table is None

    @cached_property
    def spans(self) -> dict[Layer, Spans]:
        """What each layer covers along x and along y."""
        extents = ((layer, *layer.extent()) for layer in self.layers)
        return {layer: (_span(x, self.x.log), _span(y, self.y.log)) for layer, x, y in extents}

    def data_limits(self, dimension: int) -> Interval:
        """What the layers cover along x (0) or y (1)."""
        log = (self.x, self.y)[dimension].log
        ends = [end for layer, spans in self.spans.items() if layer.framed for end in spans[dimension] or ()]
        low, high = min(ends, default=1.0), max(ends, default=1.0)
        if high - low > 1e-12 * abs(high):
            return low, high
        return (low / 2, high * 2) if log else (low - (abs(low) or 1), high + (abs(low) or 1))

    def padded_limits(self, dimension: int, margin: float = 0.06) -> Interval:
        """The axis's own limits, or else the data's with a margin."""
        axis = (self.x, self.y)[dimension]
        if axis.limits is not None:
            return axis.limits
        low, high = self.data_limits(dimension)
        if axis.log:
            return low / (high / low) ** margin, high * (high / low) ** margin
        # Bars and densities stand on the axis.
        return low - (margin * (high - low) if low else 0), high + margin * (high - low)


@dataclass(frozen=True)
class Board:
    """Rows of figures."""

    rows: Sequence[Sequence[Figure]]
    heights: Sequence[int] | None = None

    @property
    def figures(self) -> list[Figure]:
        return [figure for row in self.rows for figure in row]


def _span(values: Values, log: bool) -> Interval | None:
    """None if no value has a place on the axis."""
    numbers = np.asarray(values, float)
    if not numbers.size:
        return None
    low, high = float(numbers.min()), float(numbers.max())
    if math.isfinite(high - low) and (low > 0 or not log):
        return low, high
    placed = numbers[np.isfinite(numbers) & (numbers > 0 if log else True)]
    return (float(placed.min()), float(placed.max())) if placed.size else None


def or_message(name: str, title: str, draw: Callable[[], Figure]) -> Figure:
    """For a figure that needs more of the data than the rest of its page does."""
    try:
        return draw()
    except InputError as error:
        return Figure(name, title, message=str(error))
