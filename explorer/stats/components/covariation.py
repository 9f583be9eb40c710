"""Whether two channels vary together, and where."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.stats.axis_words import point_text, point_texts, tick_texts
from explorer.stats.checks import Array, InputError, whole_number
from explorer.stats.components.joint import channel_naming
from explorer.stats.components.pairing import Pairing
from explorer.stats.curves import Curves, require_curves
from explorer.stats.design import ClusterLabels, Design, means_by
from explorer.stats.distances.correlation import exchange_test
from explorer.stats.distances.exchanges import Exchanges
from explorer.stats.distances.products import MOST_HELD, Objects
from explorer.stats.grids import spread_indices
from explorer.stats.naming import CurveNaming
from explorer.stats.progress import part, report
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.schedules import without_schedule
from explorer.stats.words import count, listing, number, p_value_text, paragraph

LEVEL = 0.05
MOST_POINTS = 101
BATCH_CELLS = 1_000_000
ROUNDING = 1e-12  # of a channel's largest value: a smaller spread is no variation


@dataclass(frozen=True, eq=False)
class Covariation(Result):
    """How strongly two channels of the same curves vary together, with a permutation test.

    Attributes
    ----------
    channels : tuple of str
        The two that were compared.
    statistic : float
        Their distance correlation, from 0 to 1.
    null : ndarray
        The same under each permutation.
    chance : float
        The median of `null`. In a small sample it is far above 0.
    p_value : float
        The share of permutations, with the observed order among them, that give at least the `statistic`.
    grid : ndarray
        At most 101 of the curves' points.
    correlation : ndarray
        Pearson's correlation of the first channel at the row's point with the second at the column's. It is 0 where
        either does not vary.
    strongest : tuple of int
        The row and the column of the correlation that is largest in size.
    threshold : float
        The size that the strongest correlation passes in 5% of the permutations.
    rows : ndarray
        The curves that took part. Some trials may be left out, to give subjects equally many.
    """

    channels: tuple[str, str]
    statistic: float
    null: Array
    p_value: float
    grid: Array
    deviations: tuple[Array, Array]  # of each channel from its class means, at `rows` and `grid`
    correlation: Array
    threshold: float
    rows: Array
    design: Design  # of all the curves, with the classes if they were allowed for
    namings: tuple[CurveNaming, CurveNaming]
    other_channels: int
    sparse: bool

    @property
    def chance(self) -> float:
        return float(np.median(self.null))

    @property
    def found(self) -> bool:
        return self.p_value <= LEVEL

    @property
    def within_classes(self) -> bool:
        return len(self.design.sizes) > 1

    @property
    def pools_classes(self) -> bool:
        labels = self.namings[0].labels
        return not self.within_classes and labels is not None and len(np.unique(labels)) > 1

    @property
    def left_out(self) -> int:
        return self.design.n - len(self.rows)

    @property
    def strongest(self) -> tuple[int, int]:
        return divmod(int(np.abs(self.correlation).argmax()), len(self.grid))

    def places(self, row: int, column: int) -> str:
        """As in "hip at t = 0.2 and knee at t = 0.7"."""
        t_name, points = self.namings[0].t_name, self.grid[[row, column]]
        return listing(
            f"{name} at {point_text(t_name, self.grid, t)}"
            for name, t in zip(self.channels, points, strict=True)
        )

    def verdict(self) -> str:
        together = f"{listing(self.channels)} vary together" + " within classes" * self.within_classes
        return f"The channels {together}" if self.found else f"There is no evidence that {together}"

    def evidence(self) -> str:
        alone = ", for this pair alone" * bool(self.other_channels)
        return (
            f"their distance correlation is {self.statistic:.2f}, where chance gives {self.chance:.2f} "
            f"({p_value_text(self.p_value, len(self.null))}{alone})"
        )

    def details(self) -> str:
        """Points are named only once the whole curves have passed, so that chance gets one try."""
        r = self.correlation[self.strongest]
        where = (
            f"The strongest correlation, {number(r, 2)}, is between {self.places(*self.strongest)}."
            if abs(r) > self.threshold
            else "No single pair of points stands out."
        )
        return paragraph(
            where * self.found,
            "The classes are pooled, so a difference between them in both channels counts."
            * self.pools_classes,
            f"Left out, to give subjects equally many trials: {count(self.left_out, 'curve')}."
            * bool(self.left_out),
        )

    def conclusion(self) -> str:
        return paragraph(f"{self.verdict()}: {self.evidence()}.", self.details())

    def key_figures(self) -> dict[str, Any]:
        return {
            "curves compared": len(self.rows),
            f"distance correlation of {listing(self.channels)}": self.statistic,
            "its median by chance": self.chance,
            "its p-value": self.p_value,
            "strongest correlation of two points": self.correlation[self.strongest],
            "size that the strongest passes by chance 5% of the time": self.threshold,
            "permutations": len(self.null),
        }

    def tables(self) -> list[ResultTable]:
        (first, second), naming = self.channels, self.namings[0]

        def partners() -> Columns:
            best = np.abs(self.correlation).argmax(axis=1)
            strongest = self.correlation[np.arange(len(best)), best]
            columns = {
                f"correlation of {first} with {second} at the same point": self.correlation.diagonal(),
                f"strongest correlation of {first} with {second}": strongest,
                f"where {second} is taken for that": tick_texts(naming.t_name, self.grid, self.grid[best]),
                "beyond chance": self.found & (np.abs(strongest) > self.threshold),
            }
            return naming.per_point(self.grid, columns)

        def surface() -> Columns:
            points = point_texts(naming.t_name, self.grid, self.grid)
            headers = [f"correlation of {first} with {second} at {point}" for point in points]
            return naming.per_point(self.grid, dict(zip(headers, self.correlation.T, strict=True)))

        return [
            ResultTable("Strongest correlations", f"A row for each point of {first}.", partners),
            ResultTable(
                "All correlations",
                f"Between {first} at the point of the row and {second} at that of the column.",
                surface,
            ),
        ]

    def method_description(self) -> str:
        design = self.design
        shuffled = "whole curves" if design.independent else "whole subjects"
        alike = ["the same classes"] * self.within_classes + ["equally many trials"] * design.repeated
        return paragraph(
            f"The dependence between {listing(self.channels)} was measured by the distance correlation (Székely, Rizzo "
            f"and Bakirov, 2007) of their L² distances, in {design.describe()}.",
            "The mean of its class was first taken from each curve." * self.within_classes,
            f"The p-value came from {count(len(self.null), 'random permutation')} in which {shuffled}"
            f"{f' with {listing(alike)}' if alike else ''} traded one channel, and counted ties and the observed value.",
            f"Pearson's correlations between {len(self.grid)} points of each channel were compared with the 95th "
            "percentile of the largest in size under such permutations.",
            "Each sparse curve stood as a random draw given its own visits, so that shared times of visits could not "
            "pass for dependence. That makes the correlations weaker than those of the true curves."
            * self.sparse,
            "The p-value was not adjusted for the other pairs of channels." * bool(self.other_channels),
        )


def covariation(
    curves: Curves,
    *,
    channels: Sequence[str] | None = None,
    within_classes: bool = True,
    permutations: int = 999,
    seed: int = 0,
) -> Covariation:
    """Measure and test whether two channels of the same curves, such as hip and knee, vary together.

    The measure is the distance correlation of the whole curves, on which neither channel's unit has any effect. The
    test pairs one channel of each subject with the other channel of another.

    Parameters
    ----------
    curves : Curves
        Up to 5,000 curves with several channels.
    channels : sequence of str, optional
        The two to compare; by default the first two.
    within_classes : bool
        Compares each curve with its own class, so that a class that differs in both channels is no dependence.
    permutations : int
        How many shuffles the test takes, 19 or more.
    seed : int
        Fixes the shuffles.

    Returns
    -------
    Covariation

    Examples
    --------
    >>> together = ex.covariation(ex.load_curves("gait"))
    >>> round(together.statistic, 2), together.p_value < 0.01
    (0.63, True)
    """
    names = _two_channels(curves, channels)
    permutations = whole_number("permutations", permutations, 19, 10**6)
    rng = np.random.default_rng(whole_number("seed", seed, 0))
    # Within clusters that were found in them, even independent channels are linked.
    within_classes = within_classes and not isinstance(curves.labels, ClusterLabels)
    design = curves.design if within_classes else Design.of(curves.n, curves.design.subject)
    pairing = _checked_pairing(design)
    deviations = [_deviations(curves.channel(name), name, pairing) for name in names]
    first, second = (Objects(own * np.sqrt(curves.weights), "points") for own in deviations)
    with part(0, 2):
        test = exchange_test(Exchanges(first, second, pairing.orders, pairing.design), permutations, rng)
    assert test.p_value is not None
    columns = spread_indices(curves.m, MOST_POINTS)
    at_points = deviations[0][:, columns], deviations[1][:, columns]
    x, y = map(_standardised, at_points)
    with part(1, 2):
        largest = _largest_by_chance(x, y, pairing, permutations, rng)
    return Covariation(
        channels=names,
        statistic=test.statistic,
        null=test.null,
        p_value=test.p_value,
        grid=curves.grid[columns],
        deviations=at_points,
        correlation=(x.T @ y).clip(-1, 1),
        threshold=float(np.sort(largest)[-int(LEVEL * (permutations + 1))]),
        rows=pairing.rows,
        design=design,
        namings=(channel_naming(curves, names[0]), channel_naming(curves, names[1])),
        other_channels=len(curves.channels) - 2,
        sparse=any(curves.channel(name).sparse for name in names),
    )


def _two_channels(curves: Curves, asked: Sequence[str] | None) -> tuple[str, str]:
    require_curves(curves)
    if len(curves.channels) < 2:
        raise InputError("These curves have one channel, and covariation needs two: see Curves.of_channels.")
    names = curves.channels[:2] if asked is None else asked
    if not isinstance(names, list | tuple) or len(names) != 2 or names[0] == names[1]:
        raise InputError(
            f"channels must name two different ones of {listing(curves.channels)}, not {asked!r}."
        )
    return names[0], names[1]


def _checked_pairing(design: Design) -> Pairing:
    if design.n > MOST_HELD:
        raise InputError(
            f"The test of covariation takes at most {MOST_HELD:,} curves, and there are {design.n:,}: "
            "use a random part of them."
        )
    pairing = Pairing.of(design)
    if pairing.least_p_value > LEVEL:
        remedies = ["add more"] + ["pool the classes"] * (len(design.sizes) > 1)
        remedies += ["name no subjects if the curves are independent"] * (not design.independent)
        raise InputError(
            f"With {design.describe()}, too few are alike enough to trade a channel, so no test could reach the 5% "
            f"level: {', or '.join(remedies)}."
        )
    return pairing


def _deviations(channel: Curves, name: str, pairing: Pairing) -> Array:
    values, group = without_schedule(channel).values[pairing.rows], pairing.design.group
    deviations = values - means_by(group, values)[group]
    deviations[:, np.abs(deviations).max(axis=0) <= ROUNDING * np.abs(values).max()] = 0
    if not deviations.any():
        where = " within a class" * bool(group.any())
        raise InputError(
            f"The curves of {name} do not differ{where}, so it cannot vary with another channel."
        )
    return deviations


def _standardised(deviations: Array) -> Array:
    sizes = np.linalg.norm(deviations, axis=0)
    return deviations / np.where(sizes > 0, sizes, 1)


def _largest_by_chance(
    x: Array, y: Array, pairing: Pairing, permutations: int, rng: np.random.Generator
) -> Array:
    """The size of the strongest correlation under each permutation, for standardised columns."""
    x, y = x.astype(np.float32), y.astype(np.float32)
    batch, largest = max(BATCH_CELLS // (max(x.shape) * x.shape[1]), 1), []
    for start in range(0, permutations, batch):
        report(start / permutations)
        orders = pairing.orders(min(batch, permutations - start), rng)
        largest.append(np.abs(x.T @ y[orders]).max(axis=(1, 2)))
    return np.concatenate(largest)
