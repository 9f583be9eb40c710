"""Chooses λ: by GCV under squared loss, and by approximate leave-one-out scores under the others."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.memo import cached_property
from explorer.stats.progress import report
from explorer.stats.regularisation.averaging import (
    likely_weights,
    log_weight,
    log_weights,
    mixture,
    penalised_cost,
)
from explorer.stats.regularisation.losses import SQUARED, Loss, Squared
from explorer.stats.regularisation.problem import Problem
from explorer.stats.regularisation.solver import (
    NotConverged,
    Solution,
    beyond_null_space,
    least_squares,
    solve,
    solve_from,
)
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.words import count, number

SCORES = "Scores along λ"
# The cautious score, which only guards the plain one, charges this much for a degree of freedom.
CAUTION = 1.4
# Past this share of n degrees of freedom GCV tends to 0/0, and is not searched.
NEAR_INTERPOLATION = 0.95
# Chance does not make a score this many times lower, with this many degrees of freedom left.
FAR_LOWER, FEWEST_LEFT = 3, 30
GCV_STEP, NEWTON_STEP = 0.125, 0.4  # between the λ that are tried, in decades


@dataclass(frozen=True, eq=False)
class Tuning(Result):
    """The search for a smoothing parameter λ.

    Attributes
    ----------
    criterion : str
        "GCV", "GML", "GACV" or "ACV".
    lams, scores, dfs : ndarray
        The λ that were tried, from the largest, with the score and the degrees of freedom of each.
    lam : float
        The choice.
    """

    criterion: str
    lams: Array
    scores: Array
    dfs: Array
    lam: float

    @property
    def overruled(self) -> bool:
        """Whether the guard kept the choice from a lower score at a rougher fit."""
        searched = self.dfs <= max(NEAR_INTERPOLATION * self.dfs[-1], self.dfs[0])
        lowest = self.lams[searched][self.scores[searched].argmin()]
        return bool(lowest < self.lam / 3 and self.score_at(lowest) < 0.998 * self.score_at(self.lam))

    def score_at(self, lam: float) -> float:
        return float(np.interp(-np.log(lam), -np.log(self.lams), self.scores))

    def conclusion(self) -> str:
        guard = ", kept from interpolating," * self.overruled
        return f"After trying {count(len(self.lams), 'value')}, {self.criterion}{guard} chooses λ = {number(self.lam)}."

    def key_figures(self) -> dict[str, Any]:
        return {"chosen λ": self.lam, f"its {self.criterion} score": self.score_at(self.lam)}

    def tables(self) -> list[ResultTable]:
        return [scores_table(lambda: self)]


def scores_table(search: Callable[[], Tuning]) -> ResultTable:
    """A fit at a given λ makes its search only when this table is asked for."""

    def make() -> Columns:
        tuning = search()
        return {
            "smoothing parameter λ": tuning.lams,
            f"{tuning.criterion} score": tuning.scores,
            "degrees of freedom": tuning.dfs,
        }

    return ResultTable(SCORES, "A row for each λ that was tried. A lower score is better.", make)


class ScoredLams(NamedTuple):
    """The λ that were tried and their degrees of freedom; and for each response a column of `scores` and a choice."""

    lams: Array
    scores: Array
    dfs: Array
    chosen: Array


class NewtonPath(NamedTuple):
    """For each of the tuning's λ, the solution's coordinates and its log posterior weight."""

    tuning: Tuning
    coordinates: Array
    log_weights: Array


@dataclass(frozen=True, eq=False)
class Search:
    """The choice of λ for one data set, made when first asked for. `criterion` may be GML under squared loss."""

    problem: Problem
    y: Array
    loss: Loss = SQUARED
    guarded: bool = True
    criterion: str = ""

    @cached_property
    def tuning(self) -> Tuning:
        if not isinstance(self.loss, Squared):
            return self._newton_path.tuning
        residuals = beyond_null_space(self.problem, self.y)[1]
        lams, scores, dfs, chosen = search_spectrum(
            self.problem, residuals, self.guarded, self.criterion == "GML"
        )
        return Tuning(self.criterion or "GCV", lams, scores[:, 0], dfs, float(chosen[0]))

    @cached_property
    def path(self) -> Array:
        """The solution's coordinates for each of the tuning's λ, a row each."""
        if not isinstance(self.loss, Squared):
            return self._newton_path.coordinates
        return least_squares(self.problem, self.y, self.problem.precision(self.tuning.lams))

    def chosen(self) -> Solution:
        """The solution at the tuned λ, reached from the nearest on the path."""
        tuning = self.tuning
        return self._from_path(int(np.abs(np.log(tuning.lams / tuning.lam)).argmin()), tuning.lam)

    @cached_property
    def averaged(self) -> Solution:
        """Under a likelihood or GML, the posterior with λ integrated out."""
        problem, tuning, squared = self.problem, self.tuning, isinstance(self.loss, Squared)
        logs = (
            log_weights(tuning.lams, tuning.scores, problem.n - problem.free)
            if squared
            else self._newton_path.log_weights
        )
        chosen_df = float(np.interp(-np.log(tuning.lam), -np.log(tuning.lams), tuning.dfs))
        weights = likely_weights(logs, tuning.dfs, chosen_df, problem.n)
        likely = np.flatnonzero(weights)
        return mixture([self._from_path(at, tuning.lams[at]) for at in likely.tolist()], weights[likely])

    def _from_path(self, start: int, lam: float) -> Solution:
        if isinstance(self.loss, Squared):
            return solve(self.problem, self.y, lam)
        return solve_from(self.problem, self.y, lam, self.loss, self.path[start])

    @cached_property
    def _newton_path(self) -> NewtonPath:
        return _follow_path(self.problem, self.y, self.loss, self.guarded)


def is_guarded(tuning: str) -> bool:
    if tuning not in ("guarded", "plain"):
        raise InputError(f"tuning must be 'guarded' or 'plain', not {tuning!r}.")
    return tuning == "guarded"


def most_df(cautious_df: Array, n: int) -> Array:
    """A plain choice beyond this has run away from the cautious one, towards interpolation."""
    return np.minimum(2 * cautious_df + n / 8, (cautious_df + 0.9 * n) / 2)


def tune(problem: Problem, y: Array, loss: Loss = SQUARED) -> Tuning:
    """By the loss's own score, guarded against interpolation."""
    return Search(problem, y, loss).tuning


def search_spectrum(
    problem: Problem, residuals: Array, guarded: bool, likelihood: bool = False
) -> ScoredLams:
    """Under squared loss, for each column of residuals from the null space.

    The score is GCV, or with `likelihood` it is GML: yᵀ(I − A)y over the geometric mean of I − A's eigenvalues.
    """
    n, seen = problem.n, problem.information > 0
    energy = (
        problem.transposed_times(residuals).reshape(len(seen), -1)[seen] ** 2
        / problem.information[seen, None]
    )
    total = np.einsum("i...,i...->...", residuals, residuals)
    outside = np.maximum(total - energy.sum(axis=0), 1e-13 * total) * (seen.sum() < n)
    lams = _lams(problem, GCV_STEP)
    ridge = np.multiply.outer(n * lams, problem.roughness[seen])
    removed = ridge / (ridge + problem.information[seen])
    left = n - seen.sum() + removed.sum(axis=1)  # tr(I − A), without cancellation
    dfs = n - left
    if likelihood:
        log_mean = np.log(removed[:, problem.free :]).sum(axis=1, keepdims=True) / max(n - problem.free, 1)
        scores = (outside + removed @ energy) / n / np.exp(log_mean)
        return ScoredLams(lams, scores, dfs, _choose(lams, scores, None, dfs, n))
    misfit = n * (outside + removed**2 @ energy)
    scores = misfit / np.maximum(left, 1e-30)[:, None] ** 2
    cautious = None
    if guarded:
        room = left - (CAUTION - 1) * (dfs - problem.free)
        cautious = np.where(room[:, None] > 0, misfit / np.maximum(room, 1e-9)[:, None] ** 2, np.inf)
    return ScoredLams(lams, scores, dfs, _choose(lams, scores, cautious, dfs, n))


def score(solution: Solution) -> float:
    """An estimate of the mean cost on new responses."""
    (cost, slope, _), y, problem = solution.terms, solution.y, solution.problem
    left = max(len(y) - solution.df, 1e-9)
    if solution.loss.criterion == "GCV":
        return float(len(y) * cost.sum() / left**2)
    if solution.loss.criterion == "GACV":
        optimism = -problem.information @ solution.inverse.diagonal() / 2 / left * np.mean(y * slope)
    else:
        optimism = solution.loss.terms(y, solution.left_out).cost.mean() - cost.mean()
    return float(cost.mean() + solution.inflation * optimism)


def _lams(problem: Problem, step: float) -> Array:
    """From nearly the null space to nearly no penalty."""
    strengths = problem.strengths if problem.strengths.size else np.ones(1)
    top, bottom = np.log10([strengths.max() * 1e3, strengths.min() / 1e2]) / step
    return 10 ** (step * np.arange(np.ceil(top), np.floor(bottom) - 1, -1))


def _follow_path(problem: Problem, y: Array, loss: Loss, guarded: bool) -> NewtonPath:
    """From smooth to rough, each fit starting from the one before."""
    lams, solution = _lams(problem, NEWTON_STEP), None
    figures = []
    path: list[Array] = []
    for index, lam in enumerate(lams):
        report(index / len(lams))
        try:
            solution = solve(problem, y, lam, loss, start=solution)
        except NotConverged:
            if not path:
                raise
            break
        weight = (log_weight(solution), penalised_cost(solution)) if loss.likelihood else (0, 0)
        figures.append(
            (
                score(solution),
                solution.terms.cost.mean(),
                solution.df,
                solution.inflation * loss.overdispersion,
                *weight,
            )
        )
        path.append(solution.coordinates)
        if solution.df > 0.6 * min(problem.n, len(problem.information)) and len(path) > 10:
            break
    scores, costs, dfs, inflations, weights, misfits = np.array(figures).T
    lams = lams[: len(path)]
    cautious = (costs + CAUTION * (scores - costs))[:, None] if guarded else None
    chosen = float(_choose(lams, scores[:, None], cautious, dfs, len(y))[0])
    # Correlated or overdispersed rows hold less evidence, so their cost counts for less.
    weights = weights + misfits * (1 - 1 / np.interp(-np.log(chosen), -np.log(lams), inflations))
    return NewtonPath(Tuning(loss.criterion, lams, scores, dfs, chosen), np.array(path), weights)


def _choose(lams: Array, scores: Array, cautious: Array | None, dfs: Array, n: int) -> Array:
    """The global minimum of each column; if guarded, the least one that stays near the cautious score's."""
    if cautious is None:
        best = np.where(dfs[:, None] <= max(NEAR_INTERPOLATION * n, dfs[0]), scores, np.inf).argmin(axis=0)
    else:
        safe = cautious.argmin(axis=0)
        allowed = dfs[:, None] <= np.maximum(most_df(dfs[safe], n), dfs[safe])
        columns = np.arange(len(safe))
        best = np.where(allowed, scores, np.inf).argmin(axis=0)
        ran_away = ~allowed[np.minimum(best + 1, len(lams) - 1), columns]
        best, plain, scores = np.where(ran_away, safe, best), scores, np.where(ran_away, cautious, scores)
        # Fast waves can cost so many degrees of freedom that the cautious score sees no curve at all.
        rough = plain[: max(dfs.searchsorted(n - max(FEWEST_LEFT, n / 4)), 1)]
        missed = FAR_LOWER * np.abs(rough.min(axis=0)) < plain[best, columns]
        if missed.any():
            best = np.where(missed & (dfs[best] < n / 10), rough.argmin(axis=0), best)
    return lams[best] * (lams[min(1, len(lams) - 1)] / lams[0]) ** _offset(scores, best)


def _offset(scores: Array, best: Array) -> Array:
    """Where, in steps from `best`, the quartic through its five nearest scores is least."""
    near = scores[np.clip(best + np.arange(-2, 3)[:, None], 0, len(scores) - 1), np.arange(len(best))]
    usable = (best >= 2) & (best < len(scores) - 2) & np.isfinite(near).all(axis=0)
    first, second, third = _DERIVATIVES @ np.where(usable, near, 0)
    second = np.where(second > 0, second, np.inf)
    guess = np.clip(-first / second, -1, 1)
    return np.clip(guess - third * guess**2 / (2 * second), -1, 1)


_DERIVATIVES = np.array([[1, -8, 0, 8, -1], [-1, 16, -30, 16, -1], [-6, 12, 0, -12, 6]]) / 12
