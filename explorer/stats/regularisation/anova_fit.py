"""A fitted ANOVA model: its components, what each adds, and views of it over one or two variables."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.dates import even_points
from explorer.stats.design import Design
from explorer.stats.memo import cached_property, remembered
from explorer.stats.naming import Variable
from explorer.stats.regularisation.anova_effect import AnovaEffect
from explorer.stats.regularisation.anova_tables import (
    anova_tables,
    coefficient_figures,
    effect_quantity,
    slope_name,
)
from explorer.stats.regularisation.anova_words import anova_conclusion, anova_method
from explorer.stats.regularisation.fit import PenalisedFit, Probe, frozen
from explorer.stats.regularisation.fit_tables import fitted_quantity
from explorer.stats.regularisation.margins import Margin
from explorer.stats.regularisation.regions import Region, region_of
from explorer.stats.regularisation.rows import DenseRows
from explorer.stats.regularisation.several_lams import Scorer
from explorer.stats.regularisation.subject_folds import Jackknife, SubjectFolds, SubjectScorer
from explorer.stats.regularisation.terms import Layout, Term, encode, term_name
from explorer.stats.result_tables import ResultTable
from explorer.stats.threads import one_thread
from explorer.stats.words import listing

CURVE_POINTS, MAP_SIDE = 100, 32
# The λ were tuned on the same folds, which flatters a term when subjects are few. Set by simulation.
AMPLE_SUBJECTS = 25


@dataclass(frozen=True, eq=False)
class Component:
    """One term of f, which for Bernoulli data is the log odds. `lams` has a λ for each of its penalised parts."""

    term: Term
    df: float
    lams: tuple[float, ...]
    fit: "AnovaFit" = field(repr=False)

    @cached_property
    def values(self) -> Array:
        """At every row given."""
        return frozen(self.fit._where_known(self.fit.data.x, self._mean))

    @cached_property
    def sd(self) -> Array:
        variance = self.fit._where_known(self.fit.data.x, lambda x: self.fit._variance_of(self._rows(x)))
        return frozen(np.sqrt(variance))

    @property
    def gain(self) -> float:
        """By what share the cross-validation score rises without this term, at the chosen λ."""
        return self.fit.gains[self.term]

    def predict(self, table: Any) -> Array:
        """`table` needs only this term's columns."""
        margins = [self.fit.layout.margins[name] for name in self.term]
        points = np.zeros(
            (len(known := encode(table, [each.variable for each in margins])), self.fit.data.x.shape[1])
        )
        points[:, [index for each in margins for index in each.variable.columns]] = known
        return self.fit._where_known(points, self._mean)

    def _rows(self, points: Array) -> Array:
        return self.fit._rows(self.fit.layout.features(points, self.term), self.term)

    def _mean(self, points: Array) -> Array:
        return self.fit._split(self._rows(points))[0] @ self.fit.solution.coef


@dataclass(frozen=True, eq=False)
class AnovaFit(PenalisedFit):
    """A smoothing-spline ANOVA model. Its `lam` is the least of its terms' λ, and `predict` takes a table.

    It has all that a `PenalisedFit` has.

    Attributes
    ----------
    criterion : str
        The name of the score.
    event : str or None
        The value of a two-valued response whose log odds are modelled.
    components : dict
        Each term's `df`, `lams`, `gain` and `values`, by its name or its tuple of names.
    summary : dict
        Columns with a row for each term: its name, df, least λ and gain.
    slopes : dict
        The coefficient of each linear main effect.
    evidence : dict
        Each term's gain on the scale of a χ² statistic, less twice its degrees of freedom.

    Methods
    -------
    effect
    section
    trend
    """

    has_one_lam = False

    layout: Layout
    terms: tuple[Term, ...]
    ratios: Array  # each column's λ, in units of `lam`
    chosen_lam: float
    folds: SubjectFolds | None = None  # None if the rows are independent

    @property
    def design(self) -> Design:
        """Of the rows used."""
        return Design.of(self.n) if self.folds is None else self.folds.design

    @property
    def criterion(self) -> str:
        return self.loss.criterion if self.folds is None else "CV by subject"

    @cached_property
    def score(self) -> float:
        if self.folds is None:
            return super().score
        scorer = SubjectScorer(self.search.problem.rows.dense, self.search.y, self.loss, self.folds)
        with one_thread():
            return float(scorer.subject_costs(self.n * self.lam * self.ratios).sum() / self.n)

    @cached_property
    def fitted(self) -> Array:
        return super().fitted if self.folds is None else frozen(self._mean(self._links))

    @cached_property
    def sd(self) -> Array:
        if self.folds is None:
            return super().sd
        return frozen(self.loss.spread(self._links, np.sqrt(self._where_known(self.data.x, self._variance))))

    @property
    def event(self) -> str | None:
        """The value of a two-valued response whose log odds are modelled."""
        return self.data.event

    @property
    def constant(self) -> float:
        return float(self.solution.coef[0])

    @property
    def components(self) -> dict[str | Term, Component]:
        """By the variable's name for a main effect, and by the tuple of names for an interaction."""
        found: dict[str | Term, Component] = {}
        for term in self.terms:
            columns = self.layout.columns_of(term)
            firsts = np.unique(self.layout.owners[columns], return_index=True)[1]
            lams = tuple(self.lam * ratio for ratio in self.ratios[columns][firsts].tolist() if ratio)
            found[term if term[1:] else term[0]] = Component(
                term, float(self._dfs[columns].sum()), lams, self
            )
        return found

    @property
    def summary(self) -> dict[str, Array]:
        """Columns with a row for each term: its name, df, least λ (0 if it has no penalty) and gain."""
        parts = self.components.values()
        rows = [(term_name(part.term), part.df, min(part.lams, default=0.0), part.gain) for part in parts]
        return dict(zip(("term", "df", "lam", "gain"), map(np.array, zip(*rows, strict=True)), strict=True))

    @property
    def slopes(self) -> dict[str, float]:
        """The coefficient of each linear main effect, per unit of its column or of that column's logarithm."""
        margins = (self.layout.margins[term[0]] for term in self.terms if not term[1:])
        return {
            each.variable.name: float(
                self.solution.coef[self.layout.columns_of((each.variable.name,))][0] * _slope(each)
            )
            for each in margins
            if each.variable.kind == "linear"
        }

    @property
    def gains(self) -> dict[Term, float]:
        return {term: gain for term, (gain, _) in self._without_each.items()}

    @property
    def evidence(self) -> dict[Term, float]:
        """Each term's gain on the scale of a χ² statistic, less twice its degrees of freedom."""
        return {term: evidence for term, (_, evidence) in self._without_each.items()}

    def effect(self, term: str | Term) -> AnovaEffect:
        """A component over a grid of its variables."""
        names = (term,) if isinstance(term, str) else tuple(term)
        if names not in self.terms:
            raise InputError(f"The model has no term {term!r}.")
        return self._over(names, "effect", lambda grid: self._rows(grid, names), effect_quantity(self))

    def section(self, *names: str, average: bool = False) -> AnovaEffect:
        """The fit, on the scale of y, over these variables. The others are at their medians, or are averaged over."""

        def rows(grid: dict[str, Array]) -> Array:
            middle = np.quantile(self.data.x[self.data.used], 0.5, axis=0, method="lower", keepdims=True)
            return self._rows(({} if average else self.layout.features(middle)) | grid)

        quantity, others = fitted_quantity(self), [name for name in self.layout.margins if name not in names]
        held = f" with {listing(others)} {'averaged over' if average else 'at the median'}" if others else ""
        return self._over(
            names, ("section", average), rows, replace(quantity, name=quantity.name + held), as_y=True
        )

    def trend(self, name: str, *, over: str) -> AnovaEffect:
        """The slope of f's least-squares line in `name`, as it varies with `over`."""
        along = self._margin(name)
        if along.variable.kind not in ("smooth", "linear"):
            raise InputError(f"{name} is not a number, so there is no trend in it.")
        line = _slope(along) * np.eye(1, along.vectors.shape[1])
        return self._over(
            (over,),
            ("trend", name),
            lambda grid: self._rows(grid | {name: line}) - self._rows(grid),
            Variable(slope_name(self, along.variable)),
        )

    def trend_of(self, term: Term) -> tuple[str, str] | None:
        """The number and the place, if the term joins one of each."""
        kinds = {self.layout.margins[name].variable.kind: name for name in term}
        along = kinds.get("smooth") or kinds.get("linear")
        return (along, kinds["place"]) if len(term) == 2 and along and "place" in kinds else None

    def conclusion(self) -> str:
        return anova_conclusion(self)

    def key_figures(self) -> dict[str, Any]:
        subjects = {} if self.folds is None else {"subjects": self.design.n_subjects}
        return subjects | super().key_figures() | coefficient_figures(self)

    def tables(self) -> list[ResultTable]:
        return anova_tables(self)

    def method_description(self) -> str:
        return self._method

    @cached_property
    def _method(self) -> str:
        return anova_method(self)

    @cached_property
    def _dfs(self) -> Array:
        solution, vectors = self.solution, np.asarray(self.search.problem.vectors)
        if solution.inverse.ndim == 1:
            diagonal = remembered(self.search, "squares", lambda: vectors**2) @ solution.inverse
        else:
            diagonal = solution.coef_inverse.diagonal()
        return 1 - self.n * self.lam * self.ratios * diagonal

    @cached_property
    def _links(self) -> Array:
        return self._where_known(self.data.x, self._link)

    @property
    def _without_each(self) -> dict[Term, tuple[float, float]]:
        """What is lost without each term: its gain and its evidence."""
        return remembered(self.search, "gains", self._drop_each)

    @one_thread()
    def _drop_each(self) -> dict[Term, tuple[float, float]]:
        design, ridge = self.search.problem.rows.dense, self.n * self.chosen_lam * self.ratios
        gram, y = design.T @ design, self.search.y

        def costs(kept: Array) -> Array:
            if self.folds is not None:
                return SubjectScorer(design[:, kept], y, self.loss, self.folds).subject_costs(ridge[kept])
            return np.array([Scorer(design[:, kept], y, self.loss, gram[kept][:, kept])(ridge[kept]).score])

        whole, found = costs(np.ones(len(ridge), bool)), {}
        for term in self.terms:
            rises = costs(~self.layout.columns_of(term)) - whole
            gain = float(rises.sum() / max(whole.sum(), 1e-300))
            found[term] = gain, self.n * gain if self.folds is None else _evidence(rises)
        return found

    def _margin(self, name: str) -> Margin:
        if name not in self.layout.margins:
            raise InputError(f"The model has no variable {name!r}; it has {', '.join(self.layout.margins)}.")
        return self.layout.margins[name]

    def _over(
        self,
        names: Term,
        key: Hashable,
        rows: Callable[[dict[str, Array]], Array],
        quantity: Variable,
        as_y: bool = False,
    ) -> AnovaEffect:
        return remembered(self, (key, names), lambda: self._evaluate(names, key, rows, quantity, as_y))

    def _evaluate(
        self,
        names: Term,
        key: Hashable,
        rows: Callable[[dict[str, Array]], Array],
        quantity: Variable,
        as_y: bool,
    ) -> AnovaEffect:
        margins = [self._margin(name) for name in names]
        columns = [index for each in margins for index in each.variable.columns]
        if len(columns) not in (1, 2):
            raise InputError(f"{' × '.join(names)} has {len(columns)} dimensions, and a grid can have two.")

        def prepare() -> tuple[tuple[Array, ...], Probe, Array, Array | float]:
            side = CURVE_POINTS if len(columns) == 1 else MAP_SIDE
            axes = tuple(axis for each in margins for axis in self._axes(each, side))
            points = np.zeros((np.prod([len(axis) for axis in axes]), self.data.x.shape[1]))
            points[:, columns] = np.stack(np.meshgrid(*axes), axis=-1).reshape(len(points), -1)
            seen, rest = self._split(rows(self.layout.features(points, names)))
            return axes, Probe(self.search.problem, seen), rest, self._excess(seen)

        axes, probe, rest, excess = remembered(self.search, (key, names), prepare)
        shape = [len(axis) for axis in reversed(axes)]
        link = probe.mean(self.solution).reshape(shape)
        variance = probe.variance(self.solution) + rest * self.solution.prior_scale
        sd = np.sqrt(variance + excess).reshape(shape)
        ends = np.array([link, link - 1.96 * sd, link + 1.96 * sd])
        mean, low, high = self.loss.mean(ends) if as_y else ends
        sd = self.loss.spread(link, sd) if as_y else sd
        variables, region = tuple(each.variable for each in margins), self._region(margins[0])
        return AnovaEffect(variables, axes, mean, sd, low, high, quantity, self.data, region, self._method)

    def _region(self, margin: Margin) -> Region | None:
        if not margin.on_sphere:
            return None
        data, columns = self.data, margin.variable.columns
        return remembered(margin, "region", lambda: region_of(data.x[data.used][:, columns], padded=False))

    def _axes(self, margin: Margin, side: int) -> list[Array]:
        variable = margin.variable
        if (region := self._region(margin)) is not None:
            return list(region.axes(side, side))
        seen = np.unique(self.data.x[self.data.used, variable.columns[0]])
        if variable.kind == "factor" or len(seen) == 2:
            return [seen]
        if variable.dates and not variable.log:
            return [even_points(self.data.predictors[variable.columns[0]], seen[0], seen[-1], side)]
        space: Any = np.geomspace if variable.log else np.linspace
        return [space(low, high, side) for low, high in zip(margin.low, margin.high, strict=True)]

    def _points(self, x: Any) -> Array:
        return encode(x, [each.variable for each in self.layout.margins.values()])

    def _link(self, points: Array) -> Array:
        return self.layout.design(self.layout.features(points)) @ self.solution.coef

    def _variance(self, points: Array) -> Array:
        return self._variance_of(self._rows(self.layout.features(points)))

    def _rows(self, features: dict[str, Array], term: Term | None = None) -> Array:
        rows = self.layout.design(features, unseen=True)
        return rows if term is None else rows * self.layout.columns_of(term, unseen=True)

    def _split(self, rows: Array) -> tuple[Array, Array]:
        """The columns that have coefficients, and the prior variance of the others."""
        seen, unseen = np.hsplit(rows, [len(self.ratios)])
        return seen, unseen**2 @ (1 / self.ratios[self.layout.owners.searchsorted(list(self.layout.unseen))])

    def _variance_of(self, rows: Array) -> Array:
        seen, rest = self._split(rows)
        return self.solution.variance(DenseRows(seen)) + rest * self.solution.prior_scale + self._excess(seen)

    def _excess(self, rows: Array) -> Array | float:
        """From the fit at the chosen λ, so that another λ needs no refitting."""
        if (folds := self.folds) is None:
            return 0
        ridge = self.n * self.chosen_lam * self.ratios
        jackknife = remembered(
            self.search, "jackknife", lambda: Jackknife.of(self.at(self.chosen_lam).solution, ridge, folds)
        )
        return jackknife.excess(rows)


def _slope(margin: Margin) -> float:
    """Of the margin's linear feature."""
    ends = np.array([margin.low, margin.high])
    return float(
        np.diff(margin.features(ends)[:, 0])[0] / np.ptp(np.log(ends) if margin.variable.log else ends)
    )


def _evidence(rises: Array) -> float:
    """From each subject's rise in cost. An effect with a large χ² gives their mean a z of half its root."""
    z = rises.mean() / (rises.std(ddof=1) or np.inf) * np.sqrt(len(rises))
    return float(4 * z * abs(z) * min(len(rises) / AMPLE_SUBJECTS, 1))
