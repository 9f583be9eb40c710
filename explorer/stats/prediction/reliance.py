"""Where on t a model looks, found by the same experiment for any model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from explorer.stats.axis_words import stretch_text
from explorer.stats.checks import Array
from explorer.stats.curves import Curves, centre
from explorer.stats.grids import spread_indices, trapezoid_weights, unit_positions
from explorer.stats.prediction.blanking import local_detail, signal_and_rest
from explorer.stats.prediction.cases import Cases
from explorer.stats.progress import report
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.stretches import runs
from explorer.stats.words import listing, paragraph

STRETCHES, CURVES_TRIED = 20, 100
FEWEST_STRETCHES, MOST_IN_ALL_CHANNELS = 4, 60
CHANNELS_NAMED = 3
MOST_VALUES = 2_000_000
NARROW = 0.25  # of the stretches: if it takes more to hold half of the reliance, it has no main ones
SAME_PEAK = 2 / 3  # of a main stretch's share: a neighbour with as much is named with it
DESCRIPTION = (
    f"To see where the model looks, each of up to {STRETCHES} stretches of the curves in turn lost the part that goes "
    "with the predictions, less a baseline, and whatever else its neighbouring points do not predict. The covariance "
    "between the predictions and their change was measured, and a negative one was set against its neighbours. "
    "This device is FDA Explorer's own."
)


@dataclass(frozen=True, eq=False)
class Reliance(Result):
    """How much a model's predictions change when one stretch of each curve is blanked out.

    Attributes
    ----------
    edges : ndarray
        The values of t between which the stretches lie.
    shares : ndarray
        Each stretch's share of the change, counting only what goes with the predictions themselves.
    channel_shares : dict
        Each channel's share, the largest first.
    main_stretches : list of (float, float)
        The first and last points of the few stretches that hold half of the change, with any neighbour that holds
        nearly as much; none, if it is spread widely.
    """

    t_name: str
    grid: Array
    cuts: Array  # where each stretch starts in the grid, and where the last one ends
    channels: tuple[str, ...]
    by_channel: Array  # channels × stretches

    @property
    def shares(self) -> Array:
        return self.by_channel.sum(axis=0)

    @property
    def channel_shares(self) -> dict[str, float]:
        totals = self.by_channel.sum(axis=1)
        return {self.channels[at]: float(totals[at]) for at in np.argsort(-totals, kind="stable")}

    @property
    def main_channel(self) -> str:
        return next(iter(self.channel_shares))

    @property
    def edges(self) -> Array:
        return np.interp(self.cuts - 0.5, np.arange(len(self.grid)), self.grid)

    @property
    def is_main(self) -> Array:
        order = np.argsort(-self.shares, kind="stable")
        needed = np.count_nonzero(np.cumsum(self.shares[order]) < 0.5) + 1
        largest = np.isin(np.arange(len(order)), order[:needed]) & (needed <= max(NARROW * len(order), 1))
        # A peak may straddle two stretches, and naming only one of them would misplace it.
        beside = np.pad(np.where(largest, self.shares, np.inf), 1, constant_values=np.inf)
        return largest | (self.shares >= SAME_PEAK * np.minimum(beside[:-2], beside[2:]))

    @property
    def main_stretches(self) -> list[tuple[float, float]]:
        marked = np.repeat(self.is_main, np.diff(self.cuts))
        return [(first, last) for first, last in runs(marked, self.grid).tolist()]

    def conclusion(self) -> str:
        places = [stretch_text(self.t_name, self.grid, *ends) for ends in self.main_stretches]
        leading = list(self.channel_shares.items())[:CHANNELS_NAMED]
        return paragraph(
            f"The model relies most on the curves {listing(places)}."
            if places
            else "The model relies on no particular stretch of the curves.",
            f"Of its reliance, {listing(f'{share:.0%} is on {name}' for name, share in leading)}."
            * (len(self.channels) > 1),
        )

    def key_figures(self) -> dict[str, Any]:
        return {"stretches": len(self.shares), "largest share": float(self.shares.max())}

    def tables(self) -> list[ResultTable]:
        return [reliance_table(lambda: self)]

    def method_description(self) -> str:
        return DESCRIPTION


def reliance_table(reliance: Callable[[], Reliance]) -> ResultTable:
    def shares() -> Columns:
        found = reliance()
        return {
            f"from {found.t_name}": found.edges[:-1],
            f"to {found.t_name}": found.edges[1:],
            "share of the reliance": found.shares,
        } | {
            f"share in {name}": own
            for name, own in zip(found.channels, found.by_channel, strict=True)
            if len(found.channels) > 1
        }

    about = (
        "A row for each stretch. Its share measures how much of the predictions' variation is lost when the curves are "
        "blanked out there. It describes the model: another stretch may hold the same information."
    )
    return ResultTable("Reliance on each stretch", about, shares)


def measure_reliance(
    predict: Callable[[Array], Array], cases: Cases, curves: Curves, is_linear: bool = False
) -> Reliance:
    """`predict` maps curves' values to a row of numbers for each. The `curves` give only their names."""
    m, width = len(cases.grid), cases.values.shape[1]
    stretches = np.clip(MOST_IN_ALL_CHANNELS // cases.n_channels, FEWEST_STRETCHES, STRETCHES)
    cuts = spread_indices(m + 1, stretches + 1)
    size = max(MOST_VALUES // (stretches * width), 5)
    values = cases.values[cases.some_rows(min(CURVES_TRIED, size))]
    untouched, changes = predict(values), []
    weights = np.tile(trapezoid_weights(unit_positions(cases.grid)), cases.n_channels)
    signal, rest = signal_and_rest(centre(values), centre(untouched), weights)
    for channel in range(cases.n_channels):
        own = slice(channel * m, (channel + 1) * m)
        blanked = np.repeat(values[None], len(cuts) - 1, axis=0)
        for changed, (start, stop) in zip(blanked[..., own], pairwise(cuts), strict=True):
            changed[:, start:stop] -= signal[:, own][:, start:stop]
            if not is_linear:
                changed[:, start:stop] -= local_detail(rest[:, own], start, stop)
        report()
        predictions = predict(blanked.reshape(-1, width)).reshape(len(blanked), *untouched.shape)
        # A stretch that only corrects for a baseline changes the predictions too, but not in step with them.
        changes.append(_netted(((untouched - predictions) * centre(untouched)).sum(axis=(1, 2))))
    return Reliance(
        curves.t_name, cases.grid, cuts, curves.channels, np.array(changes) / (np.sum(changes) or 1)
    )


def _netted(changes: Array) -> Array:
    """Each negative change is set against its neighbours, since a slope that oscillates makes pairs that cancel."""
    from scipy.optimize import isotonic_regression

    running = np.r_[0, changes.cumsum()]
    return np.diff(isotonic_regression(running).x.clip(0, max(running[-1], 0)))
