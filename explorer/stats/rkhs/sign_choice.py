"""The sign-choice property: near t = 0, Brownian paths take every pattern of signs, so one instant separates."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from explorer.stats.checks import Array, whole_number
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.words import number

STEPS_PER_DECADE = 50
DECADES = 40
MOST_PATHS = 16
SAMPLES = 200


@dataclass(frozen=True, eq=False)
class SignChoice(Result):
    """Brownian paths near t = 0, with labels that have nothing to do with them.

    Attributes
    ----------
    times, depths : ndarray
        The instants t, from 1 down, and −log₁₀ t.
    scaled : ndarray
        X(t)/√t, with a row for each path.
    separating_depth : float or None
        The depth of the latest instant that separates the classes, if one was found.
    chance : ndarray
        For each depth, the share of other samples of as many paths that an instant so far separates.
    """

    depths: Array
    scaled: Array
    positive: Array
    gaps: Array  # between the classes at each instant: positive where a threshold separates them
    signs_match: Array  # where the paths' signs are the labels, or their opposites

    @property
    def times(self) -> Array:
        return 10.0**-self.depths

    @property
    def separating_depth(self) -> float | None:
        return _first(self.depths, self.gaps > 0)

    @property
    def sign_depth(self) -> float | None:
        return _first(self.depths, self.signs_match)

    @property
    def chance(self) -> Array:
        return _chance(len(self.positive))

    def conclusion(self) -> str:
        paths = f"{len(self.positive)} arbitrarily labelled paths"
        if self.separating_depth is None:
            return f"No instant down to t = {number(self.times[-1])} separates the {paths}, but an earlier one will."
        return f"The values at t = {number(10**-self.separating_depth, 2)} separate the {paths}."

    def key_figures(self) -> dict[str, Any]:
        depths = {
            "latest instant that separates the classes": self.separating_depth,
            "latest instant whose signs separate them": self.sign_depth,
        }
        found = {name: 10**-depth for name, depth in depths.items() if depth is not None}
        return {
            "paths": len(self.positive),
            "instants that separate the classes": int((self.gaps > 0).sum()),
        } | found

    def tables(self) -> list[ResultTable]:
        def instants() -> Columns:
            return {
                "instant t": self.times,
                "gap between the classes ÷ √t": self.gaps,
                "separated": self.gaps > 0,
                "separated by sign alone": self.signs_match,
            }

        def paths() -> Columns:
            labelled = enumerate(zip(self.positive, self.scaled, strict=True), 1)
            return {"instant t": self.times} | {
                f"path {j} (class {own:d}) ÷ √t": row for j, (own, row) in labelled
            }

        def chance() -> Columns:
            return {"instant t": self.times, "share of samples separated between t and 1": self.chance}

        return [
            ResultTable(
                "Instants", "The gap is positive where one class lies wholly above the other.", instants
            ),
            ResultTable("Paths", "Each path is divided by its standard deviation at that instant.", paths),
            ResultTable("Chance", f"From {SAMPLES} other samples of as many paths.", chance),
        ]

    def method_description(self) -> str:
        return (
            f"To illustrate the sign-choice property (Berrendero, Bueno-Larraz and Cuevas, 2023), {len(self.positive)} "
            f"Brownian paths were simulated exactly at {STEPS_PER_DECADE} instants in each of {DECADES} decades below "
            "t = 1, and put into two classes in turn. An instant separated the classes if one lay wholly above the other."
        )


def sign_choice(*, n: int = 8, seed: int = 0) -> SignChoice:
    """Find the instants near t = 0 at which arbitrarily labelled Brownian paths are separated.

    The paths are labelled in turn, and seen on a grid that is even in log t.

    Parameters
    ----------
    n : int
        The number of paths, from 2 to 16.
    seed : int
        Draws the paths.

    Returns
    -------
    SignChoice

    Examples
    --------
    >>> ex.sign_choice(n=6).separating_depth is not None
    True
    """
    n, seed = whole_number("n", n, 2, MOST_PATHS), whole_number("seed", seed, 0)
    scaled, positive = _scaled_paths(np.random.default_rng(seed), n), np.arange(n) % 2 == 1
    agreement = ((scaled > 0) == positive[:, None]).sum(axis=0)
    depths = np.arange(scaled.shape[1]) / STEPS_PER_DECADE
    return SignChoice(depths, scaled, positive, class_gaps(scaled, positive), agreement % n == 0)


def class_gaps(values: Array, positive: Array) -> Array:
    """For each column, how far one class lies wholly above the other; negative if they overlap."""
    first, second = values[~positive], values[positive]
    return np.maximum(first.min(axis=0) - second.max(axis=0), second.min(axis=0) - first.max(axis=0))


def _scaled_paths(rng: np.random.Generator, n: int) -> Array:
    """X(t)/√t is a stationary Ornstein–Uhlenbeck process in log t, which an autoregression samples exactly."""
    from scipy.linalg import solve_banded

    steps, kept = DECADES * STEPS_PER_DECADE + 1, 10 ** (-0.5 / STEPS_PER_DECADE)
    shocks = rng.standard_normal((n, steps))
    shocks[:, 1:] *= np.sqrt(1 - kept**2)
    return solve_banded((1, 0), np.outer([1, -kept], np.ones(steps)), shocks.T, check_finite=False).T


@lru_cache(MOST_PATHS)
def _chance(n: int) -> Array:
    # Any n paths of one pool make a sample, which saves drawing fresh paths for each.
    rng, positive = np.random.default_rng(n), np.arange(n) % 2 == 1
    pool = np.ascontiguousarray(_scaled_paths(rng, 2 * SAMPLES))
    separated = [
        class_gaps(pool[rng.choice(len(pool), n, replace=False)], positive) > 0 for _ in range(SAMPLES)
    ]
    chance = np.logical_or.accumulate(separated, axis=1).mean(axis=0)
    chance.flags.writeable = False
    return chance


def _first(depths: Array, found: Array) -> float | None:
    return float(depths[found.argmax()]) if found.any() else None
