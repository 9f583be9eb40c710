"""The tables of a model of effects."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.effects.words import where_it_varies
from explorer.stats.headers import level_text, limit_columns, valued
from explorer.stats.result_tables import Columns, ResultTable, side_by_side
from explorer.stats.stretches import Stretch

if TYPE_CHECKING:
    from explorer.stats.effects.inference import Effects

EFFECT_CURVES = "Effect curves"


def effect_tables(fit: Effects, level: float) -> list[ResultTable]:
    bands = f"simultaneous {level_text(level)} band"
    found = ResultTable(
        "Where and by how much",
        f"A row for each stretch on which a {bands} leaves out 0. The limits are those of the largest effect, and a "
        "slope is per unit of its covariate.",
        lambda: _stretches(fit, level),
    )
    terms = ResultTable(
        "Terms",
        "A row for each term. Its p-value is adjusted for all its points and comparisons.",
        lambda: _terms(fit, level),
    )
    curves = ResultTable(
        EFFECT_CURVES,
        f"A row for each point, with every comparison and its {bands}. The p-values are adjusted for all the points "
        "and comparisons of a term.",
        lambda: _effect_curves(fit, level),
    )
    means = ResultTable(
        "Fitted means",
        "A row for each point. Other factors' levels weigh alike, and other covariates are at their means.",
        lambda: _fitted_means(fit),
    )
    gaps = ResultTable(
        "Curves left out", "A row for each curve that lacks a term's value.", lambda: _left_out(fit)
    )
    shows_any = any(fit.marked(term, level).any() for term in fit.comparisons)
    trends = [] if fit.trends is None else [_trends(fit.trends, fit.curves, level)]
    return [*[found] * shows_any, *trends, terms, curves, means, *[gaps] * bool(fit.model.lacking)]


def _trends(trends: Effects, curves: Curves, level: float) -> ResultTable:
    def columns() -> Columns:
        contrasts = trends.model.contrasts
        limits = np.array([trends.band(name, level) for name in contrasts])[:, :, 0].T
        return side_by_side(
            {"comparison": [contrast.title for contrast in contrasts.values()]},
            {valued("further rise", curves.naming): [trends.estimates[name][0] for name in contrasts]},
            limit_columns("the rise", (limits[0], limits[1]), level),
            {"adjusted p-value": [trends.p_values[name][0] for name in contrasts]},
        )

    about = "A row for each comparison, with its effect on the subjects' own rise from the first point to the last."
    return ResultTable("Trends", about, columns)


def point_columns(curves: Curves, word: str, places: list[int] | Array) -> dict[str, Array]:
    """As in "from age (years)", with the dates too if the axis was made from dates."""
    columns = curves.naming.per_point(curves.grid[np.array(places, int)], {})
    return {f"{word} {name}": np.asarray(entries) for name, entries in columns.items()}


def _stretches(fit: Effects, level: float) -> Columns:
    curves, model = fit.curves, fit.model
    found: list[Stretch] = []
    titles, sizes = [], []
    for name, contrast in model.contrasts.items():
        values, (low, high) = model.estimates[name].values, fit.band(name, level)
        for stretch in fit.stretches(name, level):
            mean = np.average(values[stretch.points], weights=curves.weights[stretch.points])
            least = fit.p_values[name][stretch.points].min()
            found.append(stretch)
            titles.append(contrast.title)
            sizes.append((values[stretch.peak], low[stretch.peak], high[stretch.peak], mean, least))
    largest, lower, upper, means, p_values = np.transpose(sizes)
    return side_by_side(
        {"comparison": titles},
        point_columns(curves, "from", [stretch.first for stretch in found]),
        point_columns(curves, "to", [stretch.last for stretch in found]),
        {valued("mean effect", curves.naming): means, valued("largest effect", curves.naming): largest},
        point_columns(curves, "largest at", [stretch.peak for stretch in found]),
        limit_columns("the largest", (lower, upper), level),
        {"least adjusted p-value": p_values},
    )


def _terms(fit: Effects, level: float) -> Columns:
    model, comparisons = fit.model, fit.comparisons
    return {
        "term": [term.title for term in model.terms],
        "compared": [where_it_varies(model, term) for term in comparisons],
        "comparisons": [len(names) for names in comparisons.values()],
        "points with an effect": [int(fit.marked(term, level).sum()) for term in comparisons],
        "least adjusted p-value": [fit.p_values[term].min() for term in comparisons],
        "least degrees of freedom": [model.least_freedom(term) for term in comparisons],
    }


def _effect_curves(fit: Effects, level: float) -> Columns:
    model, parts = fit.model, []
    for term in model.terms:
        if len(contrasts := model.contrasts_of(term.name)) > 1:
            parts.append({f"adjusted p-value of {term.title}": fit.p_values[term.name]})
        parts += [
            {valued(own.title, fit.curves.naming): model.estimates[own.name].values}
            | limit_columns(own.title, fit.band(own.name, level), level)
            | {f"adjusted p-value of {own.title}": fit.p_values[own.name]}
            for own in contrasts
        ]
    return fit.curves.naming.per_point(fit.curves.grid, side_by_side(*parts))


def _fitted_means(fit: Effects) -> Columns:
    naming = fit.curves.naming
    parts = (
        {valued(f"mean for {setting}", naming): mean}
        for term in fit.comparisons
        for setting, mean in fit.fitted_means(term).items()
    )
    return naming.per_point(fit.curves.grid, side_by_side(*parts))


def _left_out(fit: Effects) -> Columns:
    model = fit.model
    rows = np.flatnonzero(~model.complete)
    lacking = [", ".join(name for name, gaps in model.lacking.items() if gaps[row]) for row in rows]
    return model.given.naming.per_curve({"has no value for": lacking}, rows)
