"""Several channels as one long curve, each scaled so that its unit does not matter."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array, InputError, ReadOnlyArrays
from explorer.stats.curves import Curves, require_curves
from explorer.stats.intake import Intake
from explorer.stats.memo import remembered
from explorer.stats.new_axis import on_training_axis
from explorer.stats.words import listing


@dataclass(frozen=True, eq=False)
class Stacking(ReadOnlyArrays):
    """Lays the channels end to end, each divided by its `spread`: its standard deviation, averaged over t.

    A single channel is left as it is, so a method can use this for any curves.
    """

    names: tuple[str, ...]
    spreads: Array
    weights: Array  # of the stacked columns, for integrals
    intakes: tuple[Intake, ...]

    @classmethod
    def of(cls, curves: Curves) -> Stacking:
        def measure() -> Stacking:
            each = curves.each_channel
            spreads = [np.sqrt(own.mean_variance) or 1 for own in each] if len(each) > 1 else [1]
            weights = np.tile(curves.weights, len(each))
            return cls(curves.channels, np.array(spreads, float), weights, tuple(map(Intake.of, each)))

        return remembered(curves, "stacking", measure)

    def stacked(self, channels: list[Array]) -> Array:
        """From each channel's values, in the order of `names`."""
        if len(channels) == 1:
            return channels[0]
        return np.hstack([values / spread for values, spread in zip(channels, self.spreads, strict=True)])

    def values(self, curves: Curves) -> Array:
        """Curves × (channels · points), of the training curves or a part of them."""
        return self.stacked([own.values for own in curves.each_channel])

    def channels_of(self, new: Curves) -> list[Curves]:
        """Those of new curves, in the order of `names`."""
        require_curves(new)
        new = on_training_axis(new, self.intakes[0].t_name)
        if len(self.names) == 1:
            return [self.intakes[0].channel.of(new)]
        if missing := [name for name in self.names if name not in new.channels]:
            raise InputError(
                f"The new curves lack {listing(missing)}: the training curves have {listing(self.names)}."
            )
        return [new.channel(name) for name in self.names]

    def take(self, new: Curves) -> Array:
        """The same for new curves, which are first prepared as the training curves were."""
        return self.stacked([curves.values for curves in self.prepared_channels(new)])

    def prepared_channels(self, new: Curves) -> list[Curves]:
        channels = zip(self.intakes, self.channels_of(new), strict=True)
        return [intake.take(new if intake.joint_step else curves) for intake, curves in channels]

    def split(self, stacked: Array) -> Array:
        """… × channels × points, back in each channel's own unit."""
        return stacked.reshape(*stacked.shape[:-1], len(self.names), -1) * self.spreads[:, None]
