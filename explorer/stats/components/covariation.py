"""Whether two channels vary together, and where."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.stats.axis_words import point_texts
from explorer.stats.checks import Array, InputError, whole_number
from explorer.stats.curves import Curves, centre, require_curves
from explorer.stats.distances.correlation import DistanceCorrelation, distance_correlation
from explorer.stats.distances.products import MOST_HELD
from explorer.stats.grids import spread_indices
from explorer.stats.naming import CurveNaming
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.visits import predicted_paths
from explorer.stats.words import listing, p_value_text, paragraph

LEVEL = 0.05
MOST_POINTS = 120


@dataclass(frozen=True, eq=False)
class Covariation(Result):
    """How strongly two channels of the same curves vary together, with a permutation test.

    Attributes
    ----------
    channels : tuple of str
        The two that were compared.
    statistic : float
        Their distance correlation, from 0 to 1.
    chance : float
        Its median over the permutations. In a small sample it is far above 0.
    p_value : float
        The share of permutations, with the observed order among them, that give at least the `statistic`.
    grid : ndarray
        At most 120 of the curves' points.
    correlation : ndarray
        Pearson's correlation of the first channel at the row's point with the second at the column's. It is 0 where
        either does not vary.
    test : DistanceCorrelation
        The whole test, with its `null` values.
    """

    test: DistanceCorrelation
    grid: Array
    correlation: Array
    naming: CurveNaming
    other_channels: int
    sparse: bool

    @property
    def channels(self) -> tuple[str, str]:
        return self.test.names

    @property
    def statistic(self) -> float:
        return self.test.statistic

    @property
    def chance(self) -> float:
        return float(np.median(self.test.null))

    @property
    def p_value(self) -> float:
        assert self.test.p_value is not None
        return self.test.p_value

    def verdict(self) -> str:
        together = f"{listing(self.channels)} vary together"
        return (
            f"The channels {together}" if self.p_value <= LEVEL else f"There is no evidence that {together}"
        )

    def evidence(self) -> str:
        alone = ", for this pair alone" * bool(self.other_channels)
        return (
            f"their distance correlation is {self.statistic:.2f}, where chance gives {self.chance:.2f} "
            f"({p_value_text(self.p_value, len(self.test.null))}{alone})"
        )

    def conclusion(self) -> str:
        return f"{self.verdict()}: {self.evidence()}."

    def key_figures(self) -> dict[str, Any]:
        return {
            f"distance correlation of {listing(self.channels)}": self.statistic,
            "its median by chance": self.chance,
            "its p-value": self.p_value,
            "permutations": len(self.test.null),
        }

    def tables(self) -> list[ResultTable]:
        first, second = self.channels

        def summary() -> Columns:
            return {
                "channels": [listing(self.channels)],
                "distance correlation": [self.statistic],
                "its median by chance": [self.chance],
                f"p-value from {len(self.test.null):,} permutations": [self.p_value],
            }

        def surface() -> Columns:
            points = point_texts(self.naming.t_name, self.grid, self.grid)
            headers = [f"correlation of {first} with {second} at {point}" for point in points]
            return self.naming.per_point(self.grid, dict(zip(headers, self.correlation.T, strict=True)))

        return [
            ResultTable("Covariation", "Distance correlation responds to dependence of any kind.", summary),
            ResultTable(
                "Correlation point by point",
                f"Between {first} at the point of the row and {second} at that of the column. These are not tested.",
                surface,
            ),
        ]

    def method_description(self) -> str:
        return paragraph(
            self.test.method_description(),
            "Each sparse curve stood as a random draw given its own visits, so that shared times of visits could not "
            "pass for dependence. That makes the distance correlation lower than that of the true curves."
            * self.sparse,
            "Classes were pooled, so a difference between them in both channels counts as dependence."
            * (self.naming.labels is not None),
            "The p-value was not adjusted for the other pairs of channels." * bool(self.other_channels),
        )


def covariation(
    curves: Curves, *, channels: Sequence[str] | None = None, permutations: int = 999, seed: int = 0
) -> Covariation:
    """Measure and test whether two channels of the same curves, such as hip and knee, vary together.

    The measure is the distance correlation of the whole curves, on which neither channel's unit has any effect. The
    test pairs one channel of each subject with the other channel of another.

    Parameters
    ----------
    curves : Curves
        From 3 to 5,000 curves with several channels.
    channels : sequence of str, optional
        The two to compare; by default the first two.
    permutations : int
        How many shuffles the test takes.
    seed : int
        Fixes the shuffles.

    Returns
    -------
    Covariation

    Examples
    --------
    >>> ex.covariation(ex.load_curves("gait")).p_value < 0.01
    True
    """
    require_curves(curves)
    if len(curves.channels) < 2:
        raise InputError("These curves have one channel, and covariation needs two: see Curves.of_channels.")
    names = curves.channels[:2] if channels is None else channels
    if isinstance(names, str) or len(names) != 2 or names[0] == names[1]:
        raise InputError(
            f"channels must name two different ones of {listing(curves.channels)}, not {channels!r}."
        )
    if curves.n > MOST_HELD:
        raise InputError(
            f"The test of covariation takes at most {MOST_HELD:,} curves, and there are {curves.n:,}: "
            "use a random part of them."
        )
    first, second = map(curves.channel, names)
    permutations = whole_number("permutations", permutations, 1, 10**6)
    test = distance_correlation(first, second, permutations=permutations, seed=seed)
    columns = spread_indices(curves.m, MOST_POINTS)
    return Covariation(
        test=replace(test, names=(names[0], names[1])),
        grid=curves.grid[columns],
        correlation=(_standardised(first, columns).T @ _standardised(second, columns)).clip(-1, 1),
        naming=curves.naming,
        other_channels=len(curves.channels) - 2,
        sparse=first.sparse or second.sparse,
    )


def _standardised(curves: Curves, columns: Array) -> Array:
    centred = centre(predicted_paths(curves).values.take(columns, axis=1))
    sizes = np.linalg.norm(centred, axis=0)
    return centred / np.where(sizes > 0, sizes, 1)
