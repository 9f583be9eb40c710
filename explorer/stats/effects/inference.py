"""Effect curves with simultaneous bands, and the p-values that go with them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError, number_between, whole_number
from explorer.stats.curves import Curves
from explorer.stats.effects import words
from explorer.stats.effects.bootstrap import least_p_values, two_sided
from explorer.stats.effects.model import LinearModel, linear_model
from explorer.stats.effects.tables import effect_tables
from explorer.stats.effects.trends import own_trends
from explorer.stats.memo import cached_property
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.stretches import Stretch, runs, stretches
from explorer.stats.words import listing

FEWEST_DRAWS, MOST_DRAWS = 199, 1_000_000
MOST_NAMES_LISTED = 10


@dataclass(frozen=True, eq=False)
class Effects(Result):
    """What factors and covariates do to the mean curve.

    A comparison is one effect curve. A number makes one, its slope per unit, and so does a factor of two levels: the
    later level in sorted order less the earlier. It then has the term's own name. A factor of more levels makes one for
    each pair, named as in "speed: slow - fast", and an interaction makes differences of such differences.

    Attributes
    ----------
    curves : Curves
        The curves that were used.
    left_out : ndarray
        The ids of those with a gap in some term's column.
    comparisons : dict
        For each term, the names of its comparisons.
    estimates, standard_errors : dict
        For each comparison, over the grid, in the curves' own units.
    p_values : dict
        For each comparison and each term, over the grid. They are adjusted for all the points and all the comparisons
        of the term. A term's is the least of its comparisons'.
    draws : int
        The size of the bootstrap.
    trends : Effects or None
        For sparse visits, the same model of each curve's own rise from the first point to the last. Its curves are
        level, so any point gives its estimates, limits and p-values.

    Methods
    -------
    band
    regions
    fitted_means
    """

    model: LinearModel
    # For each term, the least unadjusted p-value of each draw, in increasing order.
    chance: Mapping[str, Array]
    draws: int
    seed: int
    trends: Effects | None = None

    @property
    def curves(self) -> Curves:
        return self.model.curves

    @property
    def left_out(self) -> Array:
        return self.model.given.ids[~self.model.complete]

    @property
    def comparisons(self) -> dict[str, tuple[str, ...]]:
        model = self.model
        return {term.name: tuple(own.name for own in model.contrasts_of(term.name)) for term in model.terms}

    @property
    def estimates(self) -> dict[str, Array]:
        return {name: estimate.values for name, estimate in self.model.estimates.items()}

    @property
    def standard_errors(self) -> dict[str, Array]:
        return {name: estimate.standard_errors for name, estimate in self.model.estimates.items()}

    @cached_property
    def p_values(self) -> dict[str, Array]:
        found: dict[str, Array] = {}
        for term, names in self.comparisons.items():
            estimates = [self.model.estimates[name] for name in names]
            unadjusted = np.array([two_sided(own.statistic, own.freedom) for own in estimates])
            exceeded = np.searchsorted(self.chance[term], unadjusted, side="right")
            # Resampling hides how little a tiny group says about its own spread; Student's law does not.
            adjusted = np.maximum((1 + exceeded) / (1 + self.draws), unadjusted)
            found |= {term: adjusted.min(axis=0)} | dict(zip(names, adjusted, strict=True))
        for p_values in found.values():
            p_values.flags.writeable = False
        return found

    def band(self, name: str, level: float = 0.95) -> tuple[Array, Array]:
        """The lower and upper limits of a comparison, which leave out 0 just where its p-value is at most 1 − `level`.

        With the chance `level`, the bands of all the term's comparisons hold their true curves at every point.
        """
        from scipy.special import stdtrit

        if name in self.p_values and name not in self.model.contrasts:
            raise InputError(
                f"{name} has several comparisons: name one, such as {self.comparisons[name][0]!r}."
            )
        estimate, risk = self.model.estimates[self._known(name, self.model.contrasts)], self.risk(level)
        allowed = int(risk * (1 + self.draws) + 1e-9)
        threshold = min(self.chance[self.model.contrasts[name].term][allowed - 1], risk)
        freedom, places = np.unique(estimate.freedom, return_inverse=True)
        margin = -stdtrit(freedom, threshold / 2)[places] * estimate.standard_errors
        return estimate.values - margin, estimate.values + margin

    def regions(self, name: str, level: float = 0.95) -> Array:
        """The first and last point of each stretch on which a term or a comparison shows an effect, a row for each."""
        if name not in self.model.contrasts:
            return runs(self.marked(name, level), self.curves.grid)
        ends = [(stretch.first, stretch.last) for stretch in self.stretches(name, level)]
        return self.curves.grid[np.array(ends, int).reshape(-1, 2)]

    def fitted_means(self, term: str) -> dict[str, Array]:
        """The mean curve at each level of a term, or at a low and a high value of a number, averaged over the others."""
        return self.model.fitted_means(self._known(term, self.comparisons))

    def marked(self, name: str, level: float) -> Array:
        return self.p_values[self._known(name, self.p_values)] <= self.risk(level)

    def stretches(self, name: str, level: float) -> list[Stretch]:
        """A comparison keeps its sign along each."""
        marked, values = self.marked(name, level), self.model.estimates[name].values
        return sorted(stretches(marked & (values > 0), values) + stretches(marked & (values < 0), -values))

    def risk(self, level: float) -> float:
        """The accepted chance of a miss. A level such as 0.05 is surely meant as that chance, so it is refused."""
        risk = round(1 - number_between("level, the band's confidence,", level, 0.5 - 1e-9, 1), 12)
        if risk * (1 + self.draws) < 1 - 1e-9:
            raise InputError(
                f"{self.draws:,} draws are too few for a band at the level {level}: ask for more."
            )
        return risk

    def _known(self, name: str, names: Mapping[str, Any]) -> str:
        if name not in names:
            listed = [*map(repr, names)][:MOST_NAMES_LISTED] + ["more"] * (len(names) > MOST_NAMES_LISTED)
            raise InputError(f"There is no effect {str(name)[:40]!r}: this fit has {listing(listed)}.")
        return name

    def conclusion(self, level: float = 0.95) -> str:
        return words.conclusion(self, level)

    def key_figures(self, level: float = 0.95) -> dict[str, Any]:
        model = self.model
        figures: dict[str, Any] = {"curves used": self.curves.n, "subjects": model.design.n_subjects}
        if model.lacking:
            figures["curves left out for a gap"] = len(self.left_out)
        if model.design.paired:
            figures["correlation within subjects"] = model.correlation
        figures["confidence of the bands"] = level
        if (trends := self.trends) is not None:
            for name, (size, *_) in trends.estimates.items():
                (low, *_), (high, *_) = trends.band(name, level)
                what = f"difference in change over the range, for {name}"
                figures |= {what: size, f"{what}: lower limit": low, f"{what}: upper limit": high}
        return figures | {
            f"least adjusted p-value of {term.title}": self.p_values[term.name].min() for term in model.terms
        }

    def tables(self, level: float = 0.95) -> list[ResultTable]:
        """With the bands of this `level`."""
        return effect_tables(self, level)

    def method_description(self) -> str:
        return words.description(self)


@takes_one_channel
def effects(
    curves: Curves,
    terms: str | Sequence[str | Sequence[str]] | None = None,
    *,
    factors: Sequence[str] | None = None,
    split: Sequence[str] = (),
    draws: int = 9999,
    seed: int = 0,
) -> Effects:
    """Estimate by how much factors and covariates change the curves, and where, with simultaneous bands.

    A linear model is fitted at every point. The subject is the unit of evidence, a term may vary between or within
    subjects, and spreads may differ. Each term is adjusted for the others.

    Parameters
    ----------
    curves : Curves
        Those with a gap in a term's column are left out. Sparse visits are pooled in a window around each point.
    terms : str or list, optional
        Names in `info`, and interactions such as "sex:age" or ("sex", "age"), which bring their parts along. The labels
        go by their column's name, or else by "label", and are the default.
    factors : list of str, optional
        The columns of numbers whose values are levels, and not amounts. By default, only that of the labels.
    split : list of str
        The numbers that get two slopes in place of one: "age between subjects" compares the subjects' means, and
        "age within subjects" follows each subject's own changes.
    draws : int
        The size of the bootstrap, at least 199.
    seed : int
        Fixes the draws.

    Returns
    -------
    Effects

    Examples
    --------
    >>> fit = ex.effects(ex.load_curves("walking_force"), ["speed"])
    >>> fit.comparisons["speed"]
    ('speed: normal - fast', 'speed: slow - fast', 'speed: slow - normal')
    >>> low, high = fit.band("speed: slow - fast")
    >>> print(high[20] < 0 < low[50])
    True
    """
    draws, seed = whole_number("draws", draws, FEWEST_DRAWS, MOST_DRAWS), whole_number("seed", seed, 0)
    model = linear_model(curves, terms, factors, split)
    fit = Effects(model, least_p_values(model, draws, seed), draws, seed)
    if (rises := own_trends(model.curves)) is not None:
        with suppress(InputError):  # the curves that have a trend may be too few for these terms
            of_rises = linear_model(rises, terms, factors, split)
            if of_rises.contrasts.keys() == model.contrasts.keys():
                return replace(
                    fit, trends=Effects(of_rises, least_p_values(of_rises, draws, seed), draws, seed)
                )
    return fit
