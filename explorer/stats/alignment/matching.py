"""Matches curves to a template, by shifts or by elastic warps. Labels play no part in it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from explorer.stats.alignment.elastic import STIFFNESS_RANGE, Template, elastic_warps, learn_template
from explorer.stats.alignment.peaks import Turn, turns_of
from explorer.stats.alignment.search import best_shifts, shifted_mean
from explorer.stats.alignment.slopes import SlopeReader, Slopes, spread_rows
from explorer.stats.alignment.warps import centring, identity, rows_at
from explorer.stats.channels import Stacking
from explorer.stats.checks import Array, ReadOnlyArrays
from explorer.stats.curves import Curves
from explorer.stats.memo import remembered
from explorer.stats.progress import part, report, uncounted

MOST_LEARNED_FROM = 300  # curves
BLOCK = 200  # curves that are matched at once
SHIFT_ROUNDS = 3
FAIRLY_ALIKE, BARELY_ALIKE = 0.3, 1  # a template's unlikeness
WIDTHS = (0.01, 0.02, 0.04)  # of the range


@dataclass(frozen=True, eq=False)
class Matched(ReadOnlyArrays):
    """Some curves' `warps` and their `smooth` values (curves × channels × points), on even points of [0, 1]."""

    warps: Array
    smooth: Array

    @property
    def varying(self) -> Array:
        return np.asarray(self.smooth.any(axis=(1, 2)))

    def aligned(self) -> Array:
        places = self.warps.clip(0, 1)
        return np.stack([rows_at(values, places) for values in self.smooth.swapaxes(0, 1)], axis=1)


@dataclass(frozen=True, eq=False)
class Matcher(ReadOnlyArrays):
    """All that was learned from the training curves. Their warps average to the identity when read at `centre`."""

    reader: SlopeReader
    template: Array
    stiffness: float
    by_shifts: bool = False
    centre: Array | None = None
    turns: tuple[Turn, ...] = ()

    def match(self, channels: list[Array]) -> Matched:
        starts, warps, smooth = range(0, len(channels[0]), BLOCK), [], []
        for index, start in enumerate(starts):
            report(index / len(starts))
            slopes = self.reader.slopes([values[start : start + BLOCK] for values in channels])
            smooth.append(slopes.integrals())
            if self.by_shifts:
                warps.append(
                    identity(smooth[0]) + best_shifts(slopes.roots(), self.template, self.stiffness)[:, None]
                )
            else:
                warps.append(elastic_warps(slopes, self.template, self.stiffness))
        return self.centred(Matched(np.vstack(warps), np.vstack(smooth)))

    def centred(self, matched: Matched) -> Matched:
        """A flat curve has no timing, and keeps the identity."""
        warps = matched.warps if self.centre is None else rows_at(matched.warps, self.centre)
        return Matched(np.where(matched.varying[:, None], warps, identity(warps)), matched.smooth)


def matched_to_own_template(
    curves: Curves, by_shifts: bool, stiffness: float | None
) -> tuple[Matcher, Matched]:
    """The template does not depend on `stiffness`, so a change of that repeats only the last matching."""
    channels = [own.values for own in curves.each_channel]

    def match() -> tuple[Matcher, Matched]:
        with part(0, 2), uncounted():
            matcher = remembered(
                curves, ("template", by_shifts), lambda: _learned(curves, channels, by_shifts)
            )
        matcher = replace(matcher, stiffness=stiffness or matcher.stiffness)
        with part(1, 2):
            matched = matcher.match(channels)
        if not matched.varying.any():
            return matcher, matched
        warps = matched.warps[matched.varying]
        matcher = replace(
            matcher, centre=2 * identity(warps) - warps.mean(axis=0) if by_shifts else centring(warps)
        )
        matched = matcher.centred(matched)
        return replace(matcher, turns=turns_of(matched.aligned()[matched.varying])), matched

    return remembered(curves, "matched", match, version=(by_shifts, stiffness))


def _learned(curves: Curves, channels: list[Array], by_shifts: bool) -> Matcher:
    rows = spread_rows(np.hstack(channels), MOST_LEARNED_FROM)
    some = [values[rows] for values in channels]
    spreads = Stacking.of(curves).spreads

    def attempt(width: float | None) -> tuple[SlopeReader, Slopes, Template]:
        reader = SlopeReader.of(some, curves.grid, spreads, width)
        slopes = reader.slopes(some)
        if not slopes.varying.any():
            return reader, slopes, Template(slopes.roots()[0], STIFFNESS_RANGE[1])
        slopes = slopes[slopes.varying]
        return reader, slopes, learn_template(slopes, reader.noise)

    reader, slopes, learned = attempt(None)
    if learned.unlikeness > FAIRLY_ALIKE:
        # What the curves share may be at another scale than the one at which each is best smoothed.
        others = [tried for tried in map(attempt, WIDTHS) if tried[2].unlikeness < BARELY_ALIKE]
        reader, slopes, learned = max(
            [(reader, slopes, learned), *others], key=lambda tried: tried[2].information
        )
    template, stiffness = learned.roots, learned.stiffness
    for _ in range(SHIFT_ROUNDS * by_shifts):
        template, unlikeness = shifted_mean(slopes.roots(), best_shifts(slopes.roots(), template, stiffness))
        # Shifts fit better when features run off the ends, which no elastic warp can follow.
        if unlikeness < learned.unlikeness:
            stiffness = learned.stiffness * unlikeness / learned.unlikeness
    return Matcher(reader, template, stiffness, by_shifts)
