"""Fits that compete by their held-out errors, and their weighted average."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.result_tables import ResultTable

MOST_MEMBERS = 5
LEAST_WEIGHT = 0.05  # of the largest
LEAST_FREEDOM = 0.5
Z_90 = 1.281552
EXACT = 1e-14  # of the targets' variance: smaller errors are rounding


class Predictor(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def covariate_coef(self) -> Array: ...

    def predict(self, values: Array, covariates: Array) -> Array:
        """Curves × targets."""


P = TypeVar("P", bound=Predictor, covariant=True)


@dataclass(frozen=True, eq=False)
class Candidate(Generic[P]):
    """Its `residuals` come from fits without the curve's subject. It is `finish`ed only if it gets a weight."""

    residuals: Array
    risk: float
    finish: Callable[[], P]


@dataclass(frozen=True, eq=False)
class Average(Generic[P]):
    """The heaviest member comes first."""

    members: tuple[P, ...]
    weights: Array
    residuals: Array

    @classmethod
    def of(cls, candidates: Sequence[Candidate[P]], n_subjects: int) -> Average[P]:
        chosen, weights = weigh_candidates(candidates, n_subjects)
        residuals = np.tensordot(weights, [candidates[at].residuals for at in chosen], 1)
        return cls(tuple(candidates[at].finish() for at in chosen), weights, residuals)

    @property
    def title(self) -> str:
        return "average"

    @property
    def covariate_coef(self) -> Array:
        return np.tensordot(self.weights, [member.covariate_coef for member in self.members], 1)

    @property
    def shares(self) -> dict[str, float]:
        """The weights, by the members' titles."""
        return {
            member.title: float(weight) for member, weight in zip(self.members, self.weights, strict=True)
        }

    def predict(self, values: Array, covariates: Array) -> Array:
        return np.tensordot(self.weights, [member.predict(values, covariates) for member in self.members], 1)


def weigh_candidates(candidates: Sequence[Candidate[P]], n_subjects: int) -> tuple[Array, Array]:
    """With k classes, a subject has k − 1 free residuals."""
    free_targets = max(candidates[0].residuals.shape[1] - 1, 1)
    return weigh(np.array([candidate.risk for candidate in candidates]), n_subjects * free_targets)


def weigh(risks: Array, n: float) -> tuple[Array, Array]:
    """The places of those that get a weight, heaviest first, and their weights, which go as risk^−√n.

    An error from n residuals is known to a share of about 1/√n, so rivals that close to the best count too.
    """
    relative = np.round((risks.min() / risks) ** np.sqrt(n), 6)  # rounding must not order equals
    chosen = np.argsort(-relative, kind="stable")[
        : min(np.count_nonzero(relative >= LEAST_WEIGHT), MOST_MEMBERS)
    ]
    return chosen, relative[chosen] / relative[chosen].sum()


def risks(residuals: Array, freedom: Array | float, targets: Array) -> Array:
    """For each setting, an upper 90% limit of its mean squared error, which has so many degrees of `freedom`.

    A fit that all but interpolates has about one, and its error can be tiny by luck.
    """
    ninth = 2 / (9 * np.maximum(freedom, LEAST_FREEDOM))
    # The lower 10% quantile of χ²/ν, by Wilson and Hilferty.
    lower_quantile = np.maximum(1 - ninth - Z_90 * np.sqrt(ninth), 0.01) ** 3
    squares = np.einsum("snk,snk->s", residuals, residuals) / len(targets)
    return (squares + EXACT * (np.square(targets - targets[0]).mean() or 1)) / lower_quantile


def first_least(risks: Array, tolerance: float = 0) -> int:
    """Settings come simplest first, and a tie goes to the simplest, whatever the rounding."""
    return int((risks <= risks.min() * (1 + 1e-6 + tolerance)).argmax())


def weights_table(weights: Mapping[str, float]) -> ResultTable:
    about = "The prediction is the weighted average of these. The smaller a held-out error, the larger the weight."
    return ResultTable(
        "Weights in the average", about, lambda: {"model": list(weights), "weight": list(weights.values())}
    )
