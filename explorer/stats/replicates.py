"""Averages the replicates among new curves, if the training curves are means of replicates."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace

import numpy as np

from explorer.stats.alignment.step import Align
from explorer.stats.channels import Stacking
from explorer.stats.checks import Array
from explorer.stats.curves import Curves, require_curves
from explorer.stats.design import UNLABELLED
from explorer.stats.memo import remembered
from explorer.stats.preparation.averaging import Average, averaging_of
from explorer.stats.preparation.operations import after
from explorer.stats.words import count, some_listed

COLUMN = "replicates averaged"
TOO_NARROW = "the prediction intervals are too narrow"
TOO_SURE = "the probabilities are too sure"


@dataclass(frozen=True, eq=False)
class Replicates:
    """The `means` of new curves, with the number of curves in each, and each given curve's row among them.

    A training curve is typically the mean of `wanted` curves. If none was averaged, that and `sizes` are None, and the
    `means` are the curves as they were given.
    """

    means: Curves
    rows: Array
    sizes: Array | None = None
    wanted: int | None = None

    @classmethod
    def of(cls, stacking: Stacking, new: Curves) -> Replicates:
        require_curves(new)
        step, rows = stacking.intakes[0].averaging, np.arange(new.n)
        if step is None:
            return cls(new, rows)
        if (own := averaging_of(new)) is not None:
            return cls(new, rows, np.full(new.n, own.replicates), step.replicates)

        def average() -> Replicates:
            grouped = _grouped_as_in(step, new)
            cell = grouped.design.cell
            return cls(_means(stacking, step, grouped), cell, np.bincount(cell), step.replicates)

        return remembered(new, "replicates", average, version=stacking)

    def columns(self) -> dict[str, Array]:
        return {} if self.sizes is None else {COLUMN: self.sizes}

    def sentence(self) -> str:
        if len(self.rows) == self.means.n:
            return ""
        return (
            f"The replicates among the {len(self.rows):,} new curves were averaged as the training curves were, "
            f"which left {count(self.means.n, 'mean')}."
        )

    def caution(self, consequence: str) -> str:
        """For means of fewer replicates than the training curves had."""
        if self.sizes is None or self.wanted is None or not (short := self.sizes < self.wanted).any():
            return ""
        opening = f"A typical training curve is the mean of {self.wanted:,} replicates"
        if self.sizes.max() == 1:
            return (
                f"{opening}, but nothing says which of the new curves belong together, so each was taken alone. "
                f"A single curve is noisier than a mean, so {consequence}, unless the new curves are such means already."
            )
        names = some_listed(list(dict.fromkeys(self.means.ids[short].tolist())))
        have, them = ("has", "it") if short.sum() == 1 else ("have", "them")
        return (
            f"{opening}, but {int(short.sum()):,} of the new means ({names}) {have} fewer. "
            f"A mean of fewer curves is noisier, so for {them} {consequence}."
        )

    def warn(self, consequence: str) -> None:
        """For a method that returns a bare array, which has no room for the caution."""
        if caution := self.caution(consequence):
            warnings.warn(caution, stacklevel=3)


def _grouped_as_in(step: Average, new: Curves) -> Curves:
    """New curves whose design says which of them to average."""
    if step.paired and (new.labels is None or UNLABELLED in new.classes):
        return new.with_subjects(None)  # a subject's mean would mix its conditions
    return new.with_subjects(step.column) if step.column in new.info else new


def _means(stacking: Stacking, step: Average, new: Curves) -> Curves:
    joint = stacking.intakes[0].joint_step if new.further_channels else None
    if isinstance(joint, Align) and joint.aligner.stacking.intakes[0].averaging is not None:
        return _means(joint.aligner.stacking, step, new)  # the alignment will need every channel's means

    means = {}
    for name, intake, channel in zip(
        stacking.names, stacking.intakes, stacking.channels_of(new), strict=True
    ):
        aligned_first = intake.joint_step if joint else None
        ready = intake.before_averaging(aligned_first.own_channel(new) if aligned_first else channel)
        if new.design.repeated:
            means[name] = replace(step.apply(ready), notes=new.notes)
        else:
            means[name] = after(replace(step, replicates=1), ready)
    return Curves.of_channels(means) if len(means) > 1 else means[stacking.names[0]]
