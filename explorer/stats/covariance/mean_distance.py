"""A test of equal group means for whole curves, by their Mahalanobis distance."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.covariance.comparison import Comparison
from explorer.stats.covariance.design_words import groups_in_words, resampling_sentences
from explorer.stats.covariance.group_moments import GroupMoments, ratio
from explorer.stats.covariance.relabelling import (
    checked_count,
    freedom,
    least_tie,
    observed_sums,
    shuffled_sums,
    unit_columns,
)
from explorer.stats.curves import Curves
from explorer.stats.design import Design, means_by
from explorer.stats.grids import trapezoid_weights
from explorer.stats.memo import cached_property
from explorer.stats.progress import part
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs.mahalanobis import DEFAULT_DIMENSION, Mahalanobis, mahalanobis
from explorer.stats.visits import needs_visit_model, predicted_paths
from explorer.stats.words import number, p_value_text, some_listed

# Subjects in a group: fewer have too few patterns of signs, unless their mean is taken out.
FEWEST_TO_FLIP = 8
USUAL_LEVELS = np.array([0.1, 0.05, 0.01])


@dataclass(frozen=True, eq=False)
class MeanTest(Result):
    """A test of equal group means for whole curves.

    Attributes
    ----------
    distance : float
        The regularised Mahalanobis distance between the means; with more than two, its root mean square over pairs.
    p_value : float
        The share of the draws, counting the observed labels as one, that reach `distance`.
    alpha : float
        The regularisation of the metric.
    permuted : ndarray
        The distance under each draw, rescaled to the observed spread.
    ceiling : float
        No groups of these sizes can be further apart.
    channel_p_values : dict
        The same test on each channel alone, adjusted for the number of channels by Bonferroni's method.
    """

    distance: float
    p_value: float
    alpha: float
    permuted: Array
    ceiling: float
    curves: Curves
    alpha_was_given: bool
    bootstrapped: bool
    seed: int

    @cached_property
    def channel_p_values(self) -> dict[str, float]:
        if not self.curves.further_channels:
            return {self.curves.channels[0]: self.p_value}
        p_values = dict.fromkeys(self.curves.channels, 1.0)
        for at, (name, own) in enumerate(zip(p_values, self.curves.each_channel, strict=True)):
            with suppress(InputError), part(at, len(p_values)):  # a channel that does not vary has no test
                alone = mean_test(own, permutations=len(self.permuted), seed=self.seed)
                p_values[name] = min(len(p_values) * alone.p_value, 1.0)
        return p_values

    def conclusion(self) -> str:
        channels = f" of {some_listed(self.curves.channels)} together" * bool(self.curves.further_channels)
        return (
            f"As whole curves{channels}, the means of the {len(self.curves.classes)} groups are "
            f"{number(self.distance)} apart in Mahalanobis distance ({p_value_text(self.p_value, len(self.permuted))})."
        )

    def key_figures(self) -> dict[str, Any]:
        return {
            "Mahalanobis distance between the mean curves": self.distance,
            "p-value for whole curves": self.p_value,
            "regularisation α of the distance": self.alpha,
            "permutations": len(self.permuted),
        }

    def tables(self) -> list[ResultTable]:
        def critical() -> Columns:
            return {
                "level of the test": USUAL_LEVELS,
                "critical Mahalanobis distance": np.quantile(self.permuted, 1 - USUAL_LEVELS),
                "observed Mahalanobis distance": np.full(len(USUAL_LEVELS), self.distance),
            }

        def draws() -> Columns:
            return {
                "draw": np.arange(1, len(self.permuted) + 1),
                "Mahalanobis distance between means that do not differ": self.permuted,
            }

        return [
            ResultTable(
                "Critical distances",
                "If the mean curves were equal, their distance would pass the critical one with the chance of the level.",
                critical,
            ),
            ResultTable(
                "Shuffled distances", "A row for each draw behind the p-value for whole curves.", draws
            ),
        ]

    def method_description(self, after: str = "") -> str:
        """It does not repeat what the description of another test, which it comes `after`, has said."""
        curves = self.curves
        pairs = ", as a root mean square over pairs of groups" * (len(curves.classes) > 2)
        choice = f", chosen to leave at most {DEFAULT_DIMENSION} effective dimensions" * (
            not self.alpha_was_given
        )
        variation = " from the variation within subjects" * curves.design.paired
        visits = " Sparse curves were first predicted from their visits." * any(
            map(needs_visit_model, curves.each_channel)
        )
        channels = (
            f" The {curves.channels_text} were taken together, each scaled to a total variance of 1."
        ) * bool(curves.further_channels)
        resampling = resampling_sentences(
            curves, len(self.permuted), self.seed, permuted=True, bootstrapped=self.bootstrapped
        )
        if (own := [sentence for sentence in resampling if sentence not in after]) != resampling:
            rest = "Otherwise the design was" if own else "The design and the resampling were"
            resampling = [*own, f"{rest} handled as in the test above."]
        groups = "the same groups" if after else groups_in_words(curves)
        return (
            f"The mean curves of {groups} were compared as a whole by a test of FDA Explorer's own. "
            f"Its statistic was their regularised Mahalanobis distance (Bueno-Larraz, 2019){pairs}. The metric was "
            f"estimated{variation} without the labels, with α = {number(self.alpha)}{choice}."
            f"{channels}{visits} {' '.join(resampling)}"
        )


def mean_test(
    curves: Curves, *, alpha: float | None = None, permutations: int = 9999, seed: int = 0
) -> MeanTest:
    """Test whether the groups' mean curves differ, taken as a whole.

    The statistic is the Mahalanobis distance between the means; with more groups, its root mean square over pairs.
    The metric ignores the labels, so the test is exact if the groups have one law. In a paired design, the metric
    is that of the variation within subjects. Several channels are tested together, each scaled to a total variance
    of 1, so that their units do not matter.

    Parameters
    ----------
    curves : Curves
        In 2 to 30 labelled groups.
    alpha : float, optional
        The regularisation of the distance, as in `mahalanobis`. With several channels it has no unit.
    permutations : int
        How often the labels are shuffled.
    seed : int
        Fixes the shuffles.

    Returns
    -------
    MeanTest

    Examples
    --------
    >>> ex.mean_test(ex.load_curves("growth"), permutations=999).p_value
    0.001
    """
    comparison, draws = Comparison.of(curves, seed), checked_count(permutations)
    design, each = comparison.design, curves.each_channel
    channels = [
        comparison.centred((predicted_paths(own) if needs_visit_model(own) else own).values) for own in each
    ]
    centred, rows = np.hstack(channels), np.arange(design.n)
    if curves.further_channels:
        metric = mahalanobis(_end_to_end(channels, curves.weights), alpha=alpha)
    elif curves.design.independent and not curves.sparse:
        metric, rows = mahalanobis(curves, alpha=alpha), comparison.order
    else:
        metric = mahalanobis(Curves(np.nan_to_num(centred), curves.grid), alpha=alpha)
    scores = metric.basis.scores[rows]
    whitened = scores * metric.shrinkage / np.sqrt(metric.basis.eigenvalues)
    observed, total = (sums.sum() for sums in observed_sums(whitened, design))
    moments = GroupMoments.of(unit_columns(centred), design)
    doubtful = any(own.completed.any() for own in each) or moments.permutations_may_fail()
    with part(0, 1 + doubtful):
        shuffled = shuffled_sums(whitened, design, draws, seed)
        found = [np.concatenate([between.sum(axis=0) / own.sum(axis=0) for between, own in shuffled])]
    if doubtful:
        with part(1, 2):
            recentred = whitened if design.paired else _about_null_mean(scores, metric, design)
            relative = _bootstrapped(recentred, design, draws, seed, moments.skewed())
        found.append(observed / total * relative)
    exceeded = [np.count_nonzero(shares >= least_tie(observed / total)) for shares in found]
    pairs = design.n * (1 - ((design.sizes / design.n) ** 2).sum()) / 2
    return MeanTest(
        distance=float(np.sqrt(observed / pairs)),
        p_value=float((1 + max(exceeded)) / (1 + draws)),
        alpha=metric.alpha,
        permuted=np.sqrt(total * found[np.argmax(exceeded)].clip(0) / pairs),
        ceiling=float(np.sqrt((len(design.sizes) - 1) * (design.n - 1) / pairs)),
        curves=curves,
        alpha_was_given=alpha is not None,
        bootstrapped=doubtful,
        seed=seed,
    )


def _end_to_end(channels: list[Array], weights: Array) -> Curves:
    """Curves whose L² norm is the sum over the channels, each of total variance 1. No relabelling changes the scales."""
    weighted = [np.nan_to_num(values) * np.sqrt(weights) for values in channels]
    joined = np.hstack([values / (np.linalg.norm(values) or 1) for values in weighted])
    grid = np.arange(joined.shape[1], dtype=float)
    return Curves(joined * np.sqrt((len(joined) - 1) / trapezoid_weights(grid)), grid)


def _about_null_mean(scores: Array, metric: Mahalanobis, design: Design) -> Array:
    """Whitened afresh about the best estimate of a common mean, so that random signs leave the metric as it is."""
    residuals = scores - means_by(design.group, scores)[design.group]
    spreads = means_by(design.group, (residuals**2).sum(axis=1) + metric.alpha)
    scores = scores - np.average(scores, axis=0, weights=1 / spreads[design.group])
    variances, axes = np.linalg.eigh(scores.T @ scores / (design.n - 1))
    return scores @ axes * (np.sqrt(variances.clip(0)) / (variances + metric.alpha))


def _bootstrapped(whitened: Array, design: Design, draws: int, seed: int, skewed: bool) -> Array:
    """The groups' share of the variance in each draw, as a multiple of the observed share."""
    between_freedom, within_freedom = freedom(design)

    def overall_share(between: Array, within: Array) -> Array:
        explained = between.sum(axis=0) * between_freedom
        return ratio(explained, explained + within.sum(axis=0) * within_freedom)

    moments = drawn_from = GroupMoments.of(whitened, design)
    if not (resample := skewed and not design.paired):
        offsets = moments.means * (design.sizes >= FEWEST_TO_FLIP)[:, None]
        drawn_from = replace(moments, residuals=moments.residuals + offsets[design.group])
    batches = drawn_from.bootstrapped_sums(np.arange(whitened.shape[1]), draws, seed, resample=resample)
    return ratio(np.concatenate([overall_share(*sums) for sums in batches]), overall_share(*moments.sums))
