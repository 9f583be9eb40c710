"""Methods compared by their errors, with a row for each."""

from collections.abc import Mapping, Sequence

import numpy as np

from explorer.plots import colors
from explorer.plots.figures import Axis
from explorer.plots.layers import Bundle, Layer, Points
from explorer.stats.checks import Array


def interval_rows(
    titles: Mapping[str, str],
    methods: Sequence[str],
    errors: Array,
    ends: Array,
    chosen: str,
    details: Sequence[str],
) -> list[Layer]:
    """A row for each of the `titles`, from the top. The `methods` have their errors and intervals drawn."""
    y = np.array([-float(list(titles).index(method)) for method in methods])
    picked = np.array([method == chosen for method in methods], bool)
    return [
        Bundle(ends, np.c_[y, y], color=colors.GREY, width=3, label="95% interval"),
        Points(errors, y, size=10, names=details),
        Points(errors[picked], y[picked], color=colors.GREEN, size=15),
    ]


def row_axis(titles: Mapping[str, str], errors: Mapping[str, str]) -> Axis:
    """The errors follow the names, since at the end of its interval one would be read as that limit."""
    names = [f"{title}: {errors[method]}" if method in errors else title for method, title in titles.items()]
    return Axis(
        limits=(0.5 - len(titles), 0.5), ticks={-float(place): name for place, name in enumerate(names)}
    )


def row_at(titles: Mapping[str, str], height: float) -> str:
    return list(titles)[int(np.clip(round(-height), 0, len(titles) - 1))]
