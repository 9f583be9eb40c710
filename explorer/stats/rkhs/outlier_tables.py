"""The tables and the words of a search for outliers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.headers import level_text, valued
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.rkhs.outlier_groups import FEWEST_CURVES, Group
from explorer.stats.rkhs.robust import CORE_SHARE, Measure
from explorer.stats.words import count, listing, paragraph

if TYPE_CHECKING:
    from explorer.stats.rkhs.outliers import FunctionalBoxplot, Outliers

MOST_GROUPS_NAMED = 4
BOXPLOT_ABOUT = (
    "A row for each point. The box is the envelope of the half of the curves with the least robust distance, and the "
    "whiskers are that of all the curves that were not flagged."
)


def conclusion(result: Outliers) -> str:
    flagged, judged = int(result.flagged.sum()), int(result.judged.sum())
    return (
        f"{flagged:,} of {judged:,} curves {'is an outlier' if flagged == 1 else 'are outliers'} at the "
        f"{level_text(result.level)} level{f' within {result.within}' * bool(result.within)}; "
        f"{by_chance(result)}."
    )


def by_chance(result: Outliers) -> str:
    are_linked = result.curves.design.repeated and result.within != "subjects"
    together = " on average, but a subject's curves are often flagged together" * are_linked
    return f"chance would flag about {result.level * result.judged.sum():.1f}{together}"


def ranked_table(result: Outliers) -> ResultTable:
    def ranked() -> Columns:
        columns = {
            "rank": result.ranks,
            "p-value (not adjusted)": result.p_values,
            f"flagged at the {level_text(result.level)} level": result.flagged,
            **_distances(result),
        }
        if not result.gaussian:
            columns["p-value if Gaussian (not adjusted)"] = result.gaussian_p_values
        # A subject's trials may share an id.
        columns["curve number"] = np.arange(1, result.curves.n + 1)
        rows = result.ranking
        return result.curves.naming.per_curve({header: own[rows] for header, own in columns.items()}, rows)

    about = (
        "A row for each curve, the most outlying (rank 1) first. A p-value is the chance that an ordinary curve lies as "
        "far out, and is not adjusted for the number of curves. The curve number is its place in the data."
    )
    unjudged = "A curve with no observed value has empty cells." * (not result.judged.all())
    return ResultTable("Outliers", paragraph(about, unjudged), ranked)


def distances_table(result: Outliers) -> ResultTable:
    about = "A row for each curve, in the order of the data. The depth is 1/(1 + distance)."
    return ResultTable("Distances", about, lambda: result.curves.naming.per_curve(_distances(result)))


def _distances(result: Outliers) -> dict[str, Array]:
    return {"robust distance": result.distances, "depth": result.depth}


def boxplots_table(result: Outliers) -> ResultTable:
    def stacked() -> Columns:
        curves, labels = result.curves, [group.label for group in result.groups]
        parts = [boxplot_columns(result.boxplot(label)) for label in labels]
        columns = {header: np.concatenate([part[header] for part in parts]) for header in parts[0]}
        name = curves.naming.label_name if result.within == "classes" else "judged within"
        keys = {name: np.repeat(np.array(labels), curves.m)} if result.within else {}
        return curves.naming.per_point(np.tile(curves.grid, len(labels)), keys | columns)

    each = "Each set of curves that was judged together has its own." * bool(result.within)
    first = f"It is of the channel {result.curves.channels[0]}." * bool(result.curves.further_channels)
    return ResultTable("Boxplot", paragraph(BOXPLOT_ABOUT, each, first), stacked)


def boxplot_columns(boxplot: FunctionalBoxplot) -> dict[str, Array]:
    parts = {
        "lower whisker": boxplot.whiskers[0],
        "bottom of the box": boxplot.box[0],
        "deepest curve": boxplot.paths.values[boxplot.deepest],
        "top of the box": boxplot.box[1],
        "upper whisker": boxplot.whiskers[1],
    }
    return {valued(header, boxplot.curves.naming): values for header, values in parts.items()}


def method_description(result: Outliers) -> str:
    def where(applies: Callable[[Group], bool], sentence: str) -> str:
        groups = [group for group in result.groups if applies(group)]
        return sentence.format(_which(groups, result)) if groups else ""

    gaussian_law = "an F law" if result.curves.sparse else "a weighted chi-square law"
    return paragraph(
        _visits_sentence() if result.curves.sparse else _distance_sentence(result),
        f"The channels {listing(result.curves.channels)} were laid end to end, each divided by a robust measure of "
        "its spread." * bool(result.curves.further_channels),
        _design_sentence(result),
        where(
            lambda group: group.pooled,
            "The covariance of all the curves was used for {}, which were too few for one of their own.",
        ),
        where(
            lambda group: group.logarithmic,
            "A logarithmic scale, chosen by the likelihood of Box and Cox (1964), was used for {}.",
        ),
        where(
            lambda group: group.gaussian,
            f"For {{}}, p-values came from {gaussian_law}, which assumes normality.",
        ),
        where(
            lambda group: not group.gaussian,
            "For {}, which did not look Gaussian, p-values came from the sample's own distances with a Pareto tail.",
        ),
        f"A curve was flagged if its p-value was below {result.level:.4g}, with no adjustment for the number of curves.",
        f"With no observed value, {count(int((~result.judged).sum()), 'curve')} could not be judged."
        * (not result.judged.all()),
    )


def _which(groups: Sequence[Group], result: Outliers) -> str:
    if len(groups) == len(result.groups):
        return "all the curves"
    if len(groups) > MOST_GROUPS_NAMED:
        return f"the curves of {len(groups)} of the {len(result.groups)} {result.within}"
    return f"the curves labelled {listing([str(group.label) for group in groups])}"


def _distance_sentence(result: Outliers) -> str:
    measures = [group.measure for group in result.groups if isinstance(group.measure, Measure)]
    dimensions = [measure.scatter.kept.sum() for measure in measures]
    span = " to ".join(dict.fromkeys(f"{end(dimensions):.1f}" for end in (min, max)))
    return (
        "Outliers were sought by a method of FDA Explorer's own, which extends the regularised Mahalanobis distance "
        "(Berrendero, Bueno-Larraz and Cuevas, 2020) to shapes that the other curves never take. "
        f"The mean and covariance were estimated from the tightest {CORE_SHARE:.0%} of the curves and all that fitted "
        f"with those, and regularised to {span} effective dimensions. No curve was judged by a covariance that included it."
    )


def _visits_sentence() -> str:
    return (
        "Outliers were sought by a method of FDA Explorer's own. Each curve was judged by the Mahalanobis distance "
        "of its observed values alone, under a smooth mean and covariance with noise, as in Yao, Müller and Wang "
        "(2005). That model was fitted without the most extreme curves."
    )


def _design_sentence(result: Outliers) -> str:
    if result.within == "subjects":
        if result.curves.design.n_subjects >= FEWEST_CURVES:
            return "Each curve was compared with its own subject's other trials."
        return "The subjects were too few to compare with each other, so a curve was compared with its subject's trials."
    others = "the curves of its own class" if result.within else "all the curves"
    repeated = not result.curves.design.independent and not result.curves.sparse
    return f"Each curve was compared with {others}{', leaving out those of its own subject' * repeated}."
