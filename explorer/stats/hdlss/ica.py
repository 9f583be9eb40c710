"""Independent components, and directions of least kurtosis, as ways to find classes without their labels."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import Array, InputError, one_of, whole_number
from explorer.stats.classes import has_class
from explorer.stats.curves import centre
from explorer.stats.hdlss import descriptions, ica_tables, pursuit
from explorer.stats.hdlss.balls import heading
from explorer.stats.hdlss.cases import Cases
from explorer.stats.hdlss.direction_errors import DirectionErrors, direction_errors
from explorer.stats.hdlss.sphering import Sphered, sphered
from explorer.stats.hdlss.to_cases import as_cases
from explorer.stats.memo import cached_property
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.words import count, listing, number

SEARCHES = {"sequential": pursuit.sequential, "simultaneous": pursuit.simultaneous}
# A case drives a direction when it is this many deviations out, and holds over half of the fourth moment.
FAR_OUT = 3
# Past this many scores, the search of pure noise is too slow for a printed summary.
MOST_SCORES_FOR_NOISE = 5000


@dataclass(frozen=True)
class FastIcaSettings:
    contrast: str
    search: str
    start: str
    stabilise: bool


@dataclass(frozen=True, eq=False)
class IndependentComponents(Result):
    """Directions in which the data are far from Gaussian.

    Attributes
    ----------
    cases : Cases
        The data.
    converged : ndarray
        Where it is False, a direction is only the last iterate.
    scores : ndarray
        Cases × directions, with variance 1 over the cases searched.
    directions : ndarray
        What a case is projected on, as rows of length 1. For curves they are functions on the grid, and for
        standardised columns they are in standard deviations.
    components : ndarray
        A row for each direction: how a case changes, in its own units, when that score rises by 1.
    kurtosis : ndarray
        E z⁴ − 3 of each direction: −2 for two equal piles, and 0 for a Gaussian.
    noise_kurtosis : float
        How low `minimise_kurtosis` gets on pure noise, with as many subjects and components.
    outliers : ndarray
        For each direction, the id of the case that drives it, or empty text.
    set_aside : ndarray
        True for the outliers that took no part in the search.
    agreement : ndarray
        For each direction, the share of the other starts that found it too.
    errors : DirectionErrors
        How well the directions tell the classes apart.
    angles : ndarray
        Of the directions in the sphered plane of the first two principal components, from 0° to 180°.

    Methods
    -------
    transform
    """

    cases: Cases
    sphered: Sphered
    seed: int
    rotation: Array  # the directions in the sphered scale, as rows
    converged: Array
    steps: tuple[Array, ...]
    matches: Array  # directions × other starts
    settings: FastIcaSettings | None  # None for the least kurtosis

    @cached_property
    def scores(self) -> Array:
        return self.sphered.z @ self.rotation.T

    def transform(self, X: Any) -> Array:
        """The `scores` of new cases."""
        cases = self.cases
        return self.sphered.scaling(cases.span.project(cases.alike(X) * cases.scale)) @ self.rotation.T

    @property
    def set_aside(self) -> Array:
        """True for the outliers that took no part in the search."""
        return ~self.sphered.kept

    @cached_property
    def kurtosis(self) -> Array:
        """E z⁴ − 3 over the cases searched: −2 for two equal piles, 0 for a Gaussian."""
        return excess_kurtosis(self.scores[self.sphered.kept])

    @property
    def noise_kurtosis(self) -> float:
        """How low `minimise_kurtosis` gets on pure noise, with as many subjects and components."""
        return pursuit.kurtosis_in_noise(
            self.cases.design.select(self.sphered.kept).n_subjects, len(self.rotation)
        )

    @cached_property
    def directions(self) -> Array:
        """What a case is projected on, as rows of length 1; for curves, functions on the grid."""
        unit = self.rotation @ self.sphered.filters @ self.cases.span.basis
        unit /= np.linalg.norm(unit, axis=1, keepdims=True)
        return unit if self.cases.curves is None else unit / self.cases.scale

    @cached_property
    def components(self) -> Array:
        """How a case changes, in its own units, when one score rises by 1 and the others stay."""
        kept = self.sphered.kept
        return self.scores[kept].T @ centre(self.cases.values[kept]) / kept.sum()

    @property
    def farthest_rows(self) -> Array:
        """For each direction, the row of the case farthest along it, among those searched."""
        return (np.abs(self.scores) * self.sphered.kept[:, None]).argmax(axis=0)

    @cached_property
    def outlier_rows(self) -> Array:
        """For each direction, the row of the one case that drives it, or −1."""
        fourth = (self.scores**2) ** 2 * self.sphered.kept[:, None]
        largest = fourth.max(axis=0)
        copies = (fourth > (1 - 1e-9) * largest).sum(axis=0)  # a repeated row is still one case
        driven = (largest > FAR_OUT**4) & (copies * largest > fourth.sum(axis=0) / 2)
        return np.where(driven & self.converged, self.farthest_rows, -1)

    @property
    def outliers(self) -> Array:
        """For each direction, the id of the case that drives it, or empty text."""
        return np.where(self.outlier_rows >= 0, self.cases.ids[self.outlier_rows].astype(str), "")

    @property
    def agreement(self) -> Array:
        """For each direction, the share of the other starts that found it too."""
        return (self.matches >= pursuit.SAME).sum(axis=1) / max(self.matches.shape[1], 1)

    @cached_property
    def errors(self) -> DirectionErrors:
        """Cross-validated, for the directions that converged."""
        if not self.converged.any():
            raise InputError("No direction converged, so there is no error to estimate.")
        return self._errors(self.scores, self.converged)

    @cached_property
    def known_errors(self) -> DirectionErrors | None:
        """The `errors`, or None where they cannot be estimated."""
        try:
            return self.errors
        except InputError:
            return None

    @cached_property
    def pca_errors(self) -> DirectionErrors:
        """The same for the principal components."""
        kept = len(self.rotation)
        return self._errors(self.cases.span.coordinates[:, :kept], np.ones(kept, bool))

    def along(self, degrees: ArrayLike) -> Array:
        """Scores in the sphered plane of the first two principal components, at angles from the first."""
        if len(self.rotation) < 2:
            raise InputError("An angle needs at least two components.")
        return self.sphered.z[:, :2] @ heading(degrees)

    def kurtosis_along(self, degrees: ArrayLike) -> Array:
        return excess_kurtosis(self.along(degrees)[self.sphered.kept])

    @property
    def angles(self) -> Array:
        """Of the directions in that plane, from 0° to 180°."""
        return np.degrees(np.arctan2(self.rotation[:, 1], self.rotation[:, 0])) % 180

    def conclusion(self) -> str:
        good = self.converged
        if not good.any():
            return "The search did not converge, so there is no direction to report."
        lowest = int(np.where(good, self.kurtosis, np.inf).argmin())
        return (
            f"Of {count(len(good), 'direction')}, {self.tally()}. Direction {lowest + 1} has the lowest kurtosis, "
            f"{number(self.kurtosis[lowest])}: a Gaussian's is 0, and two sharp humps have −2."
        )

    def tally(self) -> str:
        """How many directions are not to be trusted, and why."""
        good = self.converged
        driven, unsteady = int((self.outlier_rows >= 0).sum()), int((good & (self.agreement < 1)).sum())
        found = [
            f"{driven or 'none'} merely single{'s' * (driven <= 1)} out one outlier",
            f"{unsteady or 'none'} change{'s' * (unsteady <= 1)} with the search's start"
            * bool(self.matches.shape[1]),
            f"{(~good).sum()} did not converge" * (not good.all()),
        ]
        return listing(filter(None, found))

    def key_figures(self, *, even_if_slow: bool = False) -> dict[str, Any]:
        figures = self.cases.key_figures() | {
            "principal components searched": len(self.converged),
            "directions that converged": self.converged.sum(),
        }
        if self.settings is None:
            figures["outliers left out of the search"] = self.set_aside.sum()
            if even_if_slow or self.scores.size <= MOST_SCORES_FOR_NOISE:
                figures["least kurtosis found in pure noise"] = self.noise_kurtosis
        if self.known_errors is not None:
            figures["error of always naming the largest class"] = self.errors.guessing
        return figures

    def tables(self) -> list[ResultTable]:
        return ica_tables.tables(self)

    def method_description(self) -> str:
        return descriptions.of_components(self)

    def _errors(self, scores: Array, usable: Array) -> DirectionErrors:
        if len(self.cases.classes) < 2:
            raise InputError("An error rate needs at least two classes.")
        known = has_class(np.asarray(self.cases.labels))
        class_index = np.unique(self.cases.class_index[known], return_inverse=True)[1]
        return direction_errors(scores[known], class_index, self.cases.folds(self.seed)[known], usable)


@takes_one_channel
def ica(
    X: Any,
    y: ArrayLike | None = None,
    *,
    n_components: int | None = None,
    contrast: str = "tanh",
    search: str = "sequential",
    start: str = "random",
    sphere: bool = False,
    sort: bool = False,
    stabilise: bool = True,
    restarts: int = 4,
    subjects: Any = None,
    seed: int = 0,
) -> IndependentComponents:
    """Find the least Gaussian directions of the data, by FastICA.

    Parameters
    ----------
    X : Curves, Cases, DataFrame or array_like
        A row for each case.
    y : array_like, optional
        The labels, unless `X` has them. They serve only to judge the result.
    n_components : int, optional
        The search is among this many principal components. By default 20, or n/3 or the rank if that is less.
    contrast : {"tanh", "kurtosis", "gauss"}
        The measure of non-Gaussianity.
    search : {"sequential", "simultaneous"}
        One direction after another, or all at once.
    start : {"random", "pca"}
        Where the search begins.
    sphere : bool
        Whether every case is first moved to the same distance from the centre.
    sort : bool
        Whether the lowest kurtosis comes first.
    stabilise : bool
        Without it, this is the plain fixed-point iteration, which on small samples often cycles.
    restarts : int
        The search is repeated from this many random starts, to see which directions depend on the start.
    subjects : array_like, str or False, optional
        Whose each case is, as for `as_cases`. A subject's cases share a fold.
    seed : int
        Fixes the starts and the folds.

    Returns
    -------
    IndependentComponents

    Examples
    --------
    >>> found = ex.ica(ex.slanted_clouds(), sort=True)
    >>> print(found.kurtosis[0] < -1.5, found.errors.each[0])
    True 0.0
    """
    run = SEARCHES[one_of("search", search, SEARCHES)]
    nonlinearity = pursuit.CONTRASTS[one_of("contrast", contrast, pursuit.CONTRASTS)]
    rng, cases = np.random.default_rng(whole_number("seed", seed, 0)), as_cases(X, y, subjects=subjects)
    data = sphered(cases, n_components, sphere)
    k = data.z.shape[1]
    starts = rng.standard_normal((1 + whole_number("restarts", restarts, 0, 100), k, k))
    if one_of("start", start, ("random", "pca")) == "pca":
        starts[0] = np.eye(k)
    found = run(data.z, starts, nonlinearity, stabilise)
    return _result(cases, data, found, sort, seed, FastIcaSettings(contrast, search, start, stabilise))


@takes_one_channel
def minimise_kurtosis(
    X: Any,
    y: ArrayLike | None = None,
    *,
    n_components: int | None = None,
    starts: int = 50,
    trim: bool = True,
    sphere: bool = False,
    subjects: Any = None,
    seed: int = 0,
) -> IndependentComponents:
    """Find the uncorrelated directions of least kurtosis, which are the most like two equal humps.

    Parameters
    ----------
    X, y, n_components, sphere, subjects, seed : see `ica`
        The data, and how they are reduced and judged.
    starts : int
        Each direction is the best from this many random starts.
    trim : bool
        Whether far outliers are left out of the search, since one of them hides any humps from the kurtosis.

    Returns
    -------
    IndependentComponents

    Examples
    --------
    >>> found = ex.minimise_kurtosis(ex.planted_humps().cases)
    >>> print(found.kurtosis[0] < found.noise_kurtosis)
    True
    """
    rng, cases = np.random.default_rng(whole_number("seed", seed, 0)), as_cases(X, y, subjects=subjects)
    data = sphered(cases, n_components, sphere, trim)
    found = pursuit.least_kurtosis(data.z[data.kept], whole_number("starts", starts, 1, 10_000), rng)
    return _result(cases, data, found, True, seed, None)


def excess_kurtosis(scores: Array) -> Array:
    """Of each column, which must have mean 0 and variance 1."""
    return ((scores**2) ** 2).mean(axis=0) - 3


def _result(
    cases: Cases,
    data: Sphered,
    found: pursuit.Search,
    sort: bool,
    seed: int,
    settings: FastIcaSettings | None,
) -> IndependentComponents:
    scores = data.z[data.kept] @ found.rotation.T
    order = np.lexsort((excess_kurtosis(scores), ~found.converged)) if sort else np.arange(scores.shape[1])
    # The longer tail points to the right.
    rotation = found.rotation * np.where((scores**2 * scores).sum(axis=0) < 0, -1, 1)[:, None]
    steps = tuple(found.steps[index] for index in order)
    return IndependentComponents(
        cases, data, seed, rotation[order], found.converged[order], steps, found.matches[order], settings
    )
