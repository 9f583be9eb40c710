"""Smoothing-spline ANOVA: f = μ + Σ main effects + Σ interactions, each with its own smoothing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.stats.attributes import holds_dates
from explorer.stats.checks import Array, InputError
from explorer.stats.identifiers import id_columns, named_column, subject_column
from explorer.stats.naming import Variable
from explorer.stats.progress import part
from explorer.stats.regularisation.anova_fit import AnovaFit
from explorer.stats.regularisation.fit import checked_lam
from explorer.stats.regularisation.losses import Loss
from explorer.stats.regularisation.margins import ModelVariable, margin
from explorer.stats.regularisation.observations import Coded, Observations, has_two_values, make_loss, observe
from explorer.stats.regularisation.problem import factorise
from explorer.stats.regularisation.rows import DenseRows
from explorer.stats.regularisation.several_lams import Scored, Scorer, choose_lams
from explorer.stats.regularisation.solver import solve
from explorer.stats.regularisation.subject_folds import SubjectFolds, SubjectScorer
from explorer.stats.regularisation.terms import (
    Block,
    Layout,
    column,
    encode,
    lay_out,
    read_terms,
    read_variables,
)
from explorer.stats.regularisation.tuning import CAUTION, Search, is_guarded, most_df
from explorer.stats.threads import one_thread

ROUNDS = 4  # after each but the last, a block that limits the fit is made three times as large
USABLE_SHARE = 0.4
MOST_COLUMNS, MOST_CELLS = 1200, 40_000_000


@one_thread()
def ss_anova(
    table: Any,
    response: str,
    terms: Sequence[str | Sequence[str]],
    *,
    linear: Sequence[str] = (),
    log: Sequence[str] = (),
    places: Mapping[str, Sequence[str]] | None = None,
    sphere: bool = False,
    loss: str | None = None,
    event: object = None,
    subjects: Any = None,
    lam: float | None = None,
    tuning: str = "guarded",
) -> AnovaFit:
    """Split a response into smooth main effects and interactions, each with its own λ.

    Parameters
    ----------
    table : DataFrame or dict
        The columns, by name.
    response : str
        The column to explain.
    terms : sequence
        Each is a variable's name, or a tuple of names for an interaction. A variable is a column (text makes a
        factor) or one of the `places`.
    linear, log : sequence of str
        The columns that get a straight line, and those that enter by their logarithm.
    places : dict, optional
        For each place's name, its east and north columns.
    sphere : bool
        Whether those are longitude and latitude.
    loss : str, optional
        By default "bernoulli" for a response with two values, and otherwise "squared".
    event : object, optional
        Under Bernoulli loss f is the log odds of this value, by default the one that sorts last.
    subjects : str, array_like or False, optional
        Whose each row is, by a column's name or by entries; False for independent rows. By default, an id column
        that repeats and is in no term. The λ, gains and bands then come from held-out subjects.
    lam : float, optional
        Sets the least λ. The others keep their chosen ratios to it.
    tuning : str
        "plain" drops the guard against interpolating.

    Returns
    -------
    AnovaFit

    Examples
    --------
    >>> table = ex.simulate_anova(n=150).table
    >>> fit = ex.ss_anova(table, "y", ["x1", "x2", "x3", ("x1", "x2")])
    >>> [term for term, evidence in fit.evidence.items() if evidence > 10]
    [('x1',), ('x2',), ('x1', 'x2')]
    """
    wanted, guarded, lam = read_terms(terms), is_guarded(tuning), checked_lam(lam)
    variables = read_variables(table, wanted, linear, log, places or {})
    labels = tuple(label for variable in variables for label in variable.labels)
    if response in labels:
        raise InputError(f"{response} is the response, so it cannot be in a term too.")
    y = column(table, response)
    if loss not in (None, "squared", "bernoulli"):
        raise InputError(f"loss must be 'squared' or 'bernoulli', not {loss!r}.")
    loss = loss or ("bernoulli" if has_two_values(y) else "squared")
    data = observe(
        encode(table, variables), y, _predictors(table, variables), loss, event=event, y_name=response
    )
    data = _with_keys(data, table, subjects, (response, *labels))
    points, y = data.x[data.used], data.y[data.used]
    cost = make_loss(loss, y)
    subject_design = data.design
    folds = None if subject_design.independent else SubjectFolds.of(subject_design, np.c_[points, y])

    sizes: dict[tuple, int] = {}
    known: dict[tuple, float] = {}
    fineness = dict.fromkeys((variable.name for variable in variables), 1)
    most = min(MOST_COLUMNS, MOST_CELLS // len(y))
    for attempt in range(ROUNDS):
        margins = {
            variable.name: margin(variable, points[:, variable.columns], sphere, fineness[variable.name])
            for variable in variables
        }
        layout = lay_out(margins, wanted, sizes)
        if len(layout.owners) > most or layout.free >= len(y):
            raise InputError(f"This model is too large for {len(y):,} complete rows: drop some terms.")
        design = layout.design(layout.features(points))
        with part(attempt, ROUNDS):
            lams, scored, folds = _tune(layout, design, y, cost, known, guarded, folds)
        dfs = np.bincount(layout.owners + 1, scored.dfs)[1:]
        tight = [block for block, df in zip(layout.blocks, dfs, strict=True) if _is_tight(block, df)]
        if not tight or len(layout.owners) + 2 * sum(block.size for block in tight) > most:
            break
        known = {(block.term, block.smooth): value for block, value in zip(layout.blocks, lams, strict=True)}
        for block in tight:
            sizes[block.term, block.smooth] = 3 * block.size
            if len(block.term) == 1:
                fineness[block.term[0]] *= 3

    least = float(lams[lams > 0].min()) if lams.any() else 1.0
    ratios = np.append(lams / least, 0)[layout.owners]
    if folds is not None:
        design, y = folds.whitened(design), folds.whitened(y)
    problem = factorise(DenseRows(design), np.diag(ratios), np.eye(len(ratios), layout.free))
    solution = solve(problem, y, lam or least, cost)
    search = Search(problem, y, cost, guarded)
    return AnovaFit(
        data,
        search,
        solution,
        0 if tight else np.inf,
        None,
        layout,
        tuple(wanted),
        ratios,
        least,
        folds,
        lam_given=lam is not None,
    )


def _predictors(table: Any, variables: list[ModelVariable]) -> tuple[Variable, ...]:
    return tuple(
        Coded(label, levels=each.levels) if each.levels else Variable(label, holds_dates(table[label]))
        for each in variables
        for label in each.labels
    )


def _with_keys(data: Observations, table: Any, subjects: Any, modelled: tuple[str, ...]) -> Observations:
    """With the table's ids, and its subjects."""
    ids = id_columns(table)
    data = replace(data, keys={name: named_column(table, name).copy() for name in ids})
    if subjects is None:
        subjects = subject_column(table, ids)
        subjects = False if subjects in modelled else subjects
    if isinstance(subjects, str):
        return data.with_subjects(column(table, subjects), subjects)
    return data.with_subjects(subjects)


def _is_tight(block: Block, df: float) -> bool:
    return block.penalised and not block.complete and df > USABLE_SHARE * block.size


def _tune(
    layout: Layout,
    design: Array,
    y: Array,
    loss: Loss,
    known: dict[tuple, float],
    guarded: bool,
    folds: SubjectFolds | None,
) -> tuple[Array, Scored, SubjectFolds | None]:
    """A λ for each block, and 0 for one that is not penalised. The folds come back with their working correlation."""
    # It refuses unpenalised columns that are dependent.
    factorise(DenseRows(design[:, : layout.free]), np.zeros((layout.free,) * 2), np.eye(layout.free))
    blocks = [block for block in layout.blocks if block.penalised]
    unpenalised = np.zeros(len(layout.blocks) - len(blocks))
    owners = np.maximum(layout.owners - len(unpenalised), -1)
    weights = np.full(len(blocks), loss.terms(y, np.zeros(len(y))).curvature.mean() / 2)
    gentle = np.array([block.variances[:2][-1] for block in blocks])
    if folds is not None and not loss.likelihood:
        pilot = SubjectScorer(design, y, loss, folds).residuals(np.append(len(y) * gentle, 0)[owners])
        folds, leading = folds.correlated_as(pilot), design[:, owners.searchsorted(np.arange(len(blocks)))]
        # Whitening shrinks the columns that vary between subjects, and with them the λ that matter.
        weights *= (folds.whitened(leading) ** 2).sum(axis=0) / (leading**2).sum(axis=0)
        design, y = folds.whitened(design), folds.whitened(y)
    scorer = Scorer(design, y, loss) if folds is None else SubjectScorer(design, y, loss, folds)
    if not blocks:
        return unpenalised, scorer(np.zeros(layout.free)), folds
    bounds = weights[:, None] * [[block.variances[-1] / 100, block.variances[0] * 1e4] for block in blocks]
    defaults = zip(blocks, weights * gentle, strict=True)
    start = np.clip([known.get((block.term, block.smooth), lam) for block, lam in defaults], *bounds.T)
    lams, scored = choose_lams(scorer, owners, start, bounds)
    if guarded and folds is None and scored.dfs.sum() > most_df(np.array(layout.free), len(y)):
        safe_lams, safe = choose_lams(scorer, owners, start, bounds, CAUTION)
        if scored.dfs.sum() > most_df(safe.dfs.sum(), len(y)):
            lams, scored = safe_lams, safe
    return np.r_[unpenalised, lams], scored, folds
