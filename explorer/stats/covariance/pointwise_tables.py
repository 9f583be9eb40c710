"""The tables of a test of equal group means at every point."""

from __future__ import annotations

from contextlib import suppress
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import InputError
from explorer.stats.effects.tables import point_columns
from explorer.stats.headers import class_texts, level_text, limit_columns, valued
from explorer.stats.result_tables import Columns, ResultTable, side_by_side

if TYPE_CHECKING:
    from explorer.stats.covariance.permutation import PointwiseTest

REGIONS = "Where the means differ"
ADJUSTED = "p-value adjusted for all points"


def pointwise_tables(test: PointwiseTest, level: float) -> list[ResultTable]:
    curves, naming = test.curves, test.curves.naming
    significant = f"at the family-wise level {level_text(level)}"

    def p_values() -> Columns:
        columns = {
            "F statistic for equal means": test.statistic,
            f"{ADJUSTED} (Westfall–Young)": test.p_values,
            f"{ADJUSTED} (Bonferroni)": test.bonferroni,
            "unadjusted p-value": test.unadjusted,
        }
        columns = {name: np.where(test.tested, own, np.nan) for name, own in columns.items()}
        columns[f"significant {significant}"] = test.p_values <= level
        return naming.per_point(curves.grid, columns)

    def regions() -> Columns:
        found = test.stretches(level)
        return side_by_side(
            point_columns(curves, "from", [stretch.first for stretch in found]),
            point_columns(curves, "to", [stretch.last for stretch in found]),
            {
                f"points significant {significant}": [stretch.last - stretch.first + 1 for stretch in found],
                f"least {ADJUSTED} (Westfall–Young)": [
                    test.p_values[stretch.points].min() for stretch in found
                ],
            },
            _sizes(test, [stretch.peak for stretch in found], level),
        )

    def means() -> Columns:
        named = zip(class_texts(naming, curves.classes), test.means, strict=True)
        columns = {valued(f"mean of {name}", naming): mean for name, mean in named}
        return naming.per_point(curves.grid, columns)

    where = ResultTable(
        REGIONS,
        f"A row for each run of points that are significant {significant}, with the largest difference in it. Any "
        "limits are those of a band that is simultaneous over all points and pairs of groups.",
        regions,
    )
    return [
        ResultTable(
            "p-values",
            "A row for each point. Significance is judged by Westfall and Young's p-value, which cannot be below "
            f"1 in {len(test.maxima) + 1:,}."
            + " A point at which too few subjects were measured has no p-value."
            * (not test.tested.all()),
            p_values,
        ),
        *([where] if (test.p_values <= level).any() else []),
        ResultTable("Group means", "A row for each point. Each subject weighs the same in a mean.", means),
    ]


def _sizes(test: PointwiseTest, peaks: list[int], level: float) -> Columns:
    curves, pairs = test.curves, [test.furthest_apart(peak) for peak in peaks]
    names = class_texts(curves.naming, curves.classes)
    columns: dict[str, ArrayLike] = {
        "groups furthest apart": [f"{names[higher]} − {names[lower]}" for higher, lower in pairs],
        valued("largest difference", curves.naming): test.widest_gaps[peaks],
        **point_columns(curves, "largest at", peaks),
    }
    if (fit := test.differences) is None:
        return columns
    named = dict(zip(combinations(range(len(names)), 2), fit.estimates, strict=True))

    def limits(peak: int, higher: int, lower: int) -> tuple[float, float]:
        low, high = fit.band(named[min(higher, lower), max(higher, lower)], 1 - level)
        return (low[peak], high[peak]) if higher > lower else (-high[peak], -low[peak])

    with suppress(InputError):  # a level that the bootstrap cannot resolve has no band
        ends = np.transpose([limits(peak, *pair) for peak, pair in zip(peaks, pairs, strict=True)])
        columns |= limit_columns("the largest", ends, 1 - level)
    return columns
