"""The principal components of several channels at once."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from explorer.stats.channels import Stacking
from explorer.stats.checks import Array
from explorer.stats.components.adjustment import Adjustment
from explorer.stats.components.scores import Decomposition, Expansion, ScoredCurves
from explorer.stats.curves import Curves
from explorer.stats.headers import valued
from explorer.stats.memo import remembered
from explorer.stats.naming import UNNAMED_VALUES, CurveNaming
from explorer.stats.result_tables import Columns, ResultTable, side_by_side
from explorer.stats.spectrum import MOST_TABULATED
from explorer.stats.visits import needs_visit_model, predicted_paths
from explorer.stats.words import listing, number, paragraph, percent


@dataclass(frozen=True, eq=False)
class JointFPCA(ScoredCurves):
    """The functional principal components of several channels, each scaled so that its unit does not matter.

    Attributes
    ----------
    channels : tuple of str
        Their names, in the order of the arrays below.
    grid, ids, labels : ndarray
        Those of the curves.
    mean : ndarray
        Channels × points.
    components : ndarray
        Components × channels × points, in each channel's own unit. A score times its component is added to the mean.
    scores : ndarray
        Curves × components. A curve has one score on a component, for all its channels.
    eigenvalues : ndarray
        The variance of the scores on each component.
    explained, cumulative : ndarray
        Each component's share of `total_variance`, to which every channel gives equally, and the running total.
    channel_shares : ndarray
        Components × channels: how much of each component lies in each channel. A row adds up to 1.
    total_variance : float
        That of all the scaled channels.
    lam : float or None
        The λ with which the components were smoothed.

    Methods
    -------
    transform
    reconstruct
    reconstruction_error
    """

    grid: Array
    eigenvalues: Array
    components: Array
    mean: Array
    scores: Array
    total_variance: float
    naming: CurveNaming
    namings: tuple[CurveNaming, ...]  # of each channel
    stacking: Stacking
    from_visits: bool
    adjustment: Adjustment

    @classmethod
    def of(cls, curves: Curves, found: Decomposition, adjustment: Adjustment) -> JointFPCA:
        stacking, each = joint_stacking(curves), curves.each_channel
        mostly_filled = np.any([own.mostly_filled for own in each], axis=0)
        return cls(
            grid=curves.grid,
            eigenvalues=found.variances,
            components=stacking.split(found.components),
            mean=stacking.split(found.mean),
            scores=found.scores,
            total_variance=found.total_variance,
            naming=replace(curves.naming, mostly_filled=mostly_filled),
            namings=tuple(channel_naming(curves, name) for name in curves.channels),
            stacking=stacking,
            from_visits=any(map(needs_visit_model, each)),
            adjustment=adjustment,
        )

    @property
    def channels(self) -> tuple[str, ...]:
        return self.stacking.names

    @property
    def channel_shares(self) -> Array:
        return np.column_stack([part.shares for part in self.expansions])

    @property
    def expansions(self) -> tuple[Expansion, ...]:
        return tuple(
            Expansion(self.grid, self.mean[at], self.components[:, at], self.scores, *own)
            for at, own in enumerate(zip(self.namings, self.channels, self.stacking.spreads, strict=True))
        )

    def transform(self, curves: Curves) -> Array:
        """The scores of other curves with these channels, which are prepared as these were."""
        centred = self.stacking.take(curves) - self._scaled(self.mean).ravel()
        return (centred * self.stacking.weights) @ self._scaled(self.components).reshape(-1, self.mean.size).T

    def reconstruct(self, k: int, *, rows: int | slice = slice(None)) -> Array:
        """Curves × channels × points, rebuilt from k components."""
        return np.stack([part.reconstruct(k, rows) for part in self.expansions], axis=-2)

    def reconstruction_error(self, curves: Curves, k: int, *, rows: int | slice = slice(None)) -> Array:
        """Curves × channels: the root mean square over t of what k components miss, in each channel's unit."""
        each = zip(self.expansions, self.stacking.channels_of(curves), strict=True)
        return np.stack([part.error(own, k, rows) for part, own in each], axis=-1)

    def conclusion(self) -> str:
        return f"{super().conclusion()} {self.share_sentence(0)}"

    def share_sentence(self, j: int) -> str:
        """How component `j`, from 0, is divided among the channels. Of many, it names the three largest."""
        shares = self.channel_shares[j]
        largest = np.sort(np.argsort(-shares)[:3])
        parts = listing(f"{shares[at]:.0%} in {self.channels[at]}" for at in largest)
        return f"{self.component_name(j).capitalize()}, with {percent(self.explained[j])} of the variance, lies {parts}."

    def variance_columns(self) -> Columns:
        shares = zip(self.channels, self.channel_shares.T, strict=True)
        return {**super().variance_columns(), **{f"share that lies in {name}": own for name, own in shares}}

    def tables(self, kept: int = MOST_TABULATED) -> list[ResultTable]:
        """With the scores and the curves of `kept` components."""

        def components() -> Columns:
            parts = self.expansions
            columns = [{valued("mean", part.naming): part.mean} for part in parts]
            for j, sd in enumerate(np.sqrt(self.eigenvalues[:kept])):
                name = self.component_name(j)
                columns += [{valued(name, part.naming): sd * part.components[j]} for part in parts]
            return self.naming.per_point(self.grid, side_by_side(*columns))

        about = (
            "A row for each point. A component is given as what a score of one standard deviation adds to the mean, "
            "in each channel's own unit."
        )
        return [
            self.variance_table(),
            self.scores_table("Scores", kept),
            ResultTable("Mean and components", about, components),
            *self.tuning_tables(),
        ]

    def method_description(self) -> str:
        spreads = zip(self.channels, self.stacking.spreads, strict=True)
        return paragraph(
            self.sample_description(),
            "The channels were analysed jointly (Happ and Greven, 2018), each divided by the root of its average "
            f"variance: {listing(f'{name} by {number(spread)}' for name, spread in spreads)}.",
            "Sparse curves were first replaced, in each channel by itself, by their conditional expectations given "
            "their own values (Yao, Müller and Wang, 2005). Those vary less than the true curves."
            * self.from_visits,
            self.adjustment.description(),
        )

    def _scaled(self, by_channel: Array) -> Array:
        return by_channel / self.stacking.spreads[:, None]


def without_visit_noise(curves: Curves) -> Curves:
    """With the predicted paths in place of any channel of sparse visits."""
    if not any(map(needs_visit_model, curves.each_channel)):
        return curves
    return remembered(curves, "joint paths", lambda: curves.by_channel(predicted_paths))


def joint_stacking(curves: Curves) -> Stacking:
    """It takes new curves as `curves` were taken, and scales them by the spread of what is decomposed."""
    return replace(Stacking.of(curves), spreads=Stacking.of(without_visit_noise(curves)).spreads)


def channel_naming(curves: Curves, name: str) -> CurveNaming:
    """Channels whose values have one name, such as "angle (degrees)", are told apart by their own."""
    naming = curves.channel(name).naming
    names = [own.value_name for own in curves.each_channel]
    if naming.value_name == UNNAMED_VALUES:
        return replace(naming, value_name=name)
    return (
        naming
        if names.count(naming.value_name) == 1
        else replace(naming, value_name=f"{name} {naming.value_name}")
    )
