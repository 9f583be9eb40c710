"""What a test of equal group means at every point did, and why it may have found little."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from explorer.stats.axis_words import stretch_text
from explorer.stats.covariance.design_words import groups_in_words, resampling_sentences
from explorer.stats.covariance.group_moments import FEWEST_SEEN
from explorer.stats.curves import Curves
from explorer.stats.headers import class_texts, classed_by
from explorer.stats.naming import split_unit
from explorer.stats.stretches import Stretch, runs, size_text
from explorer.stats.words import count, listing, paragraph, some_listed

if TYPE_CHECKING:
    from explorer.stats.covariance.permutation import PointwiseTest

MOST_GROUPS_NAMED = 3
MOST_REGIONS_NAMED = 4
MOST_THIN_NAMED = 2


def where_words(test: PointwiseTest, level: float) -> str:
    """Such as "the means differ from 14 to 18 years (boy above girl by up to 13.9 cm)"."""
    curves = test.curves
    channel = split_unit(curves.picked.name)[0] if curves.picked and curves.picked.others else ""
    means = f"the means{f' of {channel}' * bool(channel)} differ"
    if not (found := test.stretches(level)):
        return f"no point shows a difference{f' in {channel}' * bool(channel)}{classed_by(curves)}"
    if len(found) <= MOST_REGIONS_NAMED:
        return f"{means} " + listing(_sized(test, stretch) for stretch in found)
    largest = max(found, key=lambda stretch: test.widest_gaps[stretch.peak])
    return f"{means} on {len(found)} stretches, and most {_sized(test, largest)}"


def _sized(test: PointwiseTest, stretch: Stretch) -> str:
    curves = test.curves
    names, (higher, lower) = class_texts(curves.naming, curves.classes), test.furthest_apart(stretch.peak)
    where = stretch_text(curves.t_name, curves.grid, *curves.grid[[stretch.first, stretch.last]])
    size = "up to " * (stretch.first < stretch.last) + size_text(
        test.widest_gaps[stretch.peak], curves.value_name
    )
    return f"{where} ({names[higher]} above {names[lower]} by {size})"


def pointwise_description(test: PointwiseTest) -> str:
    curves = test.curves
    resampling = resampling_sentences(
        curves, len(test.maxima), test.seed, permuted=not curves.sparse, bootstrapped=test.bootstrapped
    )
    points = "each" if test.tested.all() else f"{test.tested.sum():,}"
    return paragraph(
        f"The means of {groups_in_words(curves)} were compared at {points} of {curves.m:,} points by {_statistic(curves)}.",
        "The p-values were adjusted for testing every point by the step-down method of Westfall and Young (1993), "
        "as in Cox and Lee (2008), which bounds the chance of any false alarm along the curve.",
        _gaps(test),
        f"A group took part only where at least {FEWEST_SEEN} of its subjects were measured, or all of a smaller group."
        * (not test.compared.all()),
        *resampling,
        _f_law(test),
    )


def _statistic(curves: Curves) -> str:
    design = curves.design
    if not design.paired or curves.sparse:
        return "the F statistic of Brown and Forsythe (1974), which lets their variances differ"
    within = "the F statistic of a repeated-measures analysis of variance"
    if design.cells.n < design.n_subjects * len(design.sizes):
        return f"{within}, in FDA Explorer's own form for subjects who missed a group"
    return within + ", which is the square of the paired t" * (len(design.sizes) == 2)


def _gaps(test: PointwiseTest) -> str:
    if test.curves.sparse:
        pooled = f", pooled over windows of {test.window} neighbouring points" * (test.window > 1)
        return f"The visits were sparse, so only observed values were used{pooled}."
    long_gaps = (
        "Values filled into long gaps entered the permutations, but not the reported F or the bootstrap."
    )
    return long_gaps * bool(test.curves.completed.any())


def _f_law(test: PointwiseTest) -> str:
    curves, design = test.curves, test.curves.design
    if not test.bootstrapped and not np.ptp(design.sizes):
        return "Unadjusted p-values came from the F law."
    within = design.paired and not curves.sparse and len(design.sizes) > 2
    return (
        "Unadjusted p-values came from the F law, with Box's degrees of freedom"
        + " and Greenhouse and Geisser's correction" * within
        + ", and no adjusted one was put below them."
    )


def caution(test: PointwiseTest, level: float) -> str:
    return paragraph(thin_stretches(test), _lost_power(test, level))


def thin_stretches(test: PointwiseTest) -> str:
    """Without it, a stretch where a group was hardly seen would pass for one where the groups agree."""
    curves, is_thin = test.curves, test.compared.sum(axis=0) < len(test.compared)
    if not is_thin.any():
        return ""
    names = class_texts(curves.naming, curves.classes)
    lacking = some_listed([name for name, own in zip(names, test.compared, strict=True) if not own.all()])
    found = runs(is_thin, curves.grid)
    where = listing(stretch_text(curves.t_name, curves.grid, *ends) for ends in found)
    if len(found) > MOST_THIN_NAMED:
        where = f"at {is_thin.sum():,} of the {curves.m:,} points"
    outcome = "the test lacks a group" if test.tested[is_thin].any() else "nothing could be tested"
    return f"Too few subjects of {lacking} were measured {where}, so {outcome} there."


def _lost_power(test: PointwiseTest, level: float) -> str:
    """Empty unless the test marks under half as many points as a rule with more assumptions does."""
    marked, by_bonferroni, by_permutations = (
        int((p_values <= level).sum()) for p_values in (test.p_values, test.bonferroni, test.permuted)
    )
    causes = _causes(test)
    if by_bonferroni > 2 * marked:
        rival = f"Bonferroni's rule, trusting the F law, marks {count(by_bonferroni, 'point')}"
    elif by_permutations > 2 * marked and causes:
        rival = f"permutations alone, which assume equal spreads, mark {count(by_permutations, 'point')}"
    else:
        return ""
    because = f", because {listing(causes)}" if causes else ""
    return f"The test is cautious here and may miss real differences{because}: {rival}."


def _causes(test: PointwiseTest) -> list[str]:
    curves, design, causes = test.curves, test.curves.design, []
    small = np.flatnonzero(design.sizes < FEWEST_SEEN)
    unit = "curve" if design.independent else "subject"
    if len(small) > MOST_GROUPS_NAMED or len(small) == len(design.sizes):
        causes.append(f"{len(small)} groups have fewer than {FEWEST_SEEN} {unit}s")
    else:
        names = class_texts(curves.naming, curves.classes)
        causes += [f"group {names[group]} has only {count(design.sizes[group], unit)}" for group in small]
    if test.outlier is not None and design.group[test.outlier] not in small:
        name = (curves.ids if design.independent else curves.subjects)[test.outlier]
        causes.append(f"{unit} {name} lies far from its group")
    if test.skewed:
        causes.append("the curves look skewed")
    return causes
