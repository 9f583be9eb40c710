"""Coordinates for objects of which only noisy, incomplete dissimilarities are known."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.stats.attributes import as_numbers
from explorer.stats.checks import Array, InputError, number_between, whole_number
from explorer.stats.distances import descriptions, tables
from explorer.stats.distances.dissimilarities import Dissimilarities
from explorer.stats.distances.splitting import Solved, TraceProgramme
from explorer.stats.memo import cached_property
from explorer.stats.progress import part
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.threads import one_thread
from explorer.stats.words import count, number

MOST_EMBEDDED = 300
GAP, TUNING_GAP = 1e-3, 5e-3
HELD_OUT, PATH_STEPS = 0.2, 15
# The values of λ tried, as shares of the mean number of pairs that an object is in.
LAM_SHARES = np.geomspace(0.8, 0.8 / 2**7, 8)
FEW_PAIRS = 50


@dataclass(frozen=True, eq=False)
class EmbeddingTuning(Result):
    """The choice of an embedding's λ on held-out pairs.

    Attributes
    ----------
    lams : ndarray
        The values tried, largest first.
    errors : ndarray
        The mean absolute error on the held-out pairs, at each.
    lam : float
        The one chosen.
    """

    lams: Array
    errors: Array
    lam: float
    has_few_pairs: bool

    def conclusion(self) -> str:
        error = self.errors[self.lams == self.lam][0]
        return (
            f"At the chosen λ = {number(self.lam)}, held-out pairs are missed by {number(error)} on average."
        )

    def tables(self) -> list[ResultTable]:
        columns = {
            "trace penalty λ": self.lams,
            "mean absolute error on held-out pairs": self.errors,
            "automatic choice": self.lams == self.lam,
        }
        return [
            ResultTable(
                "Choice of λ", "A row for each λ tried, with a fifth of the pairs held out.", lambda: columns
            )
        ]

    def method_description(self) -> str:
        return descriptions.of_tuning(self)


@dataclass(frozen=True, eq=False)
class Embedding(Result):
    """Coordinates whose squared distances fit some dissimilarities.

    Attributes
    ----------
    coordinates : ndarray
        Objects × dimensions, on principal axes.
    eigenvalues : ndarray
        The sum of squares along each axis.
    dimension : int
        How many coordinates hold 95% of the trace.
    kernel, fitted : ndarray
        The inner products and the squared distances of all pairs, measured or not.
    lam : float
        The penalty λ.
    gap : float
        Bounds how far the objective is above its minimum, as a share of it.
    dissimilarities : Dissimilarities
        The data.
    tuning : EmbeddingTuning or None
        How λ was chosen, unless it was given.

    Methods
    -------
    place
    error
    """

    dissimilarities: Dissimilarities
    coordinates: Array
    eigenvalues: Array
    lam: float
    gap: float
    tuning: EmbeddingTuning | None

    @property
    def kernel(self) -> Array:
        return self.coordinates @ self.coordinates.T

    @cached_property
    def fitted(self) -> Array:
        """The squared distances of all pairs, measured or not."""
        kernel = self.kernel
        return np.maximum(kernel.diagonal()[:, None] + kernel.diagonal() - 2 * kernel, 0)

    @property
    def dimension(self) -> int:
        """How many coordinates hold 95% of the trace."""
        return int((self.eigenvalues.cumsum() < 0.95 * self.eigenvalues.sum()).sum()) + 1

    def error(self, truth: Dissimilarities | None = None) -> float:
        """The mean absolute error over the pairs of `truth`, by default the measured ones."""
        i, j, d = (truth or self.dissimilarities).pairs()
        return float(np.abs(d - self.fitted[i, j]).mean())

    def place(self, dissimilarities: Any) -> Array:
        """Coordinates for a new object, from its dissimilarity to each old one (NaN if unknown), or from a dict by id.

        The old ones stay put: minimise Σ |dᵢ − (Kᵢᵢ + c − 2xᵀxᵢ)| + λc over c ≥ ‖x‖². An object with fewer
        measurements than the others gets a λ smaller in proportion.
        """
        import clarabel
        from scipy.sparse import csc_matrix

        n, size = self.coordinates.shape
        if isinstance(dissimilarities, dict):
            given, ids = {str(key): value for key, value in dissimilarities.items()}, self.dissimilarities.ids
            if strangers := sorted(given.keys() - set(map(str, ids))):
                raise InputError(f"There is no object called {strangers[0]!r}.")
            dissimilarities = [given.get(str(name), np.nan) for name in ids]
        d = as_numbers(dissimilarities, name="dissimilarities")
        if d.shape != (n,) or (d < 0).any() or np.isnan(d).all():
            raise InputError(f"A new object needs {n} dissimilarities, none negative and not all missing.")
        known, scale = ~np.isnan(d), self.eigenvalues.sum() / n
        old, m = self.coordinates[known] / np.sqrt(scale), int(known.sum())
        lam = self.lam * (m / n) / (self.dissimilarities.pair_count / (n * (n - 1) / 2))
        # The unknowns are x, c and a bound on each error; c ≥ ‖x‖² is ‖(c − 1, 2x)‖ ≤ c + 1.
        fit, rest = np.c_[-2 * old, np.ones(m)], d[known] / scale - (old**2).sum(axis=1)
        cone = -np.eye(size + 1, size + 1 + m)[[size, size, *range(size)]] * np.c_[[1, 1, *[2] * size]]
        settings = clarabel.DefaultSettings()
        settings.verbose = False
        solution = clarabel.DefaultSolver(
            csc_matrix((size + 1 + m,) * 2),
            np.r_[np.zeros(size), lam, np.ones(m)],
            csc_matrix(np.vstack([np.c_[fit, -np.eye(m)], np.c_[-fit, -np.eye(m)], cone])),
            np.r_[rest, -rest, 1, -1, np.zeros(size)],
            [clarabel.NonnegativeConeT(2 * m), clarabel.SecondOrderConeT(size + 2)],
            settings,
        ).solve()
        if str(solution.status) not in ("Solved", "AlmostSolved"):
            raise InputError("The new object could not be placed: check the scale of its dissimilarities.")
        return np.array(solution.x[:size]) * np.sqrt(scale)

    def conclusion(self) -> str:
        return (
            f"At λ = {number(self.lam)}, the {len(self.coordinates)} objects lie in {count(self.dimension, 'dimension')}. "
            f"Their squared distances miss the measured dissimilarities by {number(self.error())} on average."
        )

    def key_figures(self) -> dict[str, Any]:
        return {
            "objects": len(self.coordinates),
            "measured pairs": self.dissimilarities.pair_count,
            "trace penalty λ": self.lam,
            "dimensions that hold 95% of the trace": self.dimension,
            "mean absolute error on the measured pairs": self.error(),
            "relative duality gap": self.gap,
        }

    def tables(self) -> list[ResultTable]:
        data = self.dissimilarities
        return [
            tables.coordinates(self, data.naming, data.outcomes),
            tables.eigenvalues(self),
            tables.fitted_pairs(self, data.naming),
            *(self.tuning.tables() if self.tuning else ()),
        ]

    def method_description(self) -> str:
        return descriptions.of_embedding(self)


@dataclass(frozen=True, eq=False)
class EmbeddingPath(Result):
    """Embeddings along a range of λ, from which any λ between them is a few steps away.

    Attributes
    ----------
    dissimilarities : Dissimilarities
        The data.
    lams : ndarray
        The values solved, smallest first.
    traces, errors : ndarray
        At each, the trace of the kernel matrix and the mean absolute error on the measured pairs.

    Methods
    -------
    at
    """

    dissimilarities: Dissimilarities
    programme: TraceProgramme
    solutions: list[Solved]

    @property
    def lams(self) -> Array:
        return np.array([solved.lam for solved in self.solutions])

    @property
    def traces(self) -> Array:
        return np.array([solved.kernel.trace() for solved in self.solutions])

    @cached_property
    def errors(self) -> Array:
        pairs = self.dissimilarities.pairs()
        return np.array([_misses(solved.kernel, *pairs).mean() for solved in self.solutions])

    def at(self, lam: float) -> Embedding:
        """The embedding at this λ."""
        lam = number_between("lam", lam, 0)
        above = int(self.lams.searchsorted(lam))
        with one_thread():
            solved = self.programme.solve(lam, GAP, self.solutions[max(above - 1, 0) : above + 1])
        return _embedding(self.dissimilarities, solved)

    def conclusion(self) -> str:
        return (
            f"As λ grows from {number(self.lams[0])} to {number(self.lams[-1])}, the mean absolute error on the "
            f"measured pairs goes from {number(self.errors[0])} to {number(self.errors[-1])}."
        )

    def tables(self) -> list[ResultTable]:
        columns = {
            "trace penalty λ": self.lams,
            "trace of the kernel matrix": self.traces,
            "mean absolute error on the measured pairs": self.errors,
        }
        return [ResultTable("Path", "A row for each λ that was solved.", lambda: columns)]

    def method_description(self) -> str:
        return f"{descriptions.of_programme(self.dissimilarities)} It was solved at {len(self.lams)} values of λ."


@one_thread()
def embed(dissimilarities: Any, *, lam: float | None = None, seed: int = 0) -> Embedding:
    """Find coordinates for objects from their noisy, incomplete dissimilarities.

    Over K ⪰ 0, minimises Σ |dᵢⱼ − (Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ)| + λ tr K, so the dᵢⱼ act as squared distances.

    Parameters
    ----------
    dissimilarities : Dissimilarities, array or DataFrame
        Of at most 300 objects, all linked by measured pairs.
    lam : float, optional
        The penalty λ. By default, `tune_embedding` chooses it.
    seed : int
        Fixes the pairs that the tuning holds out.

    Returns
    -------
    Embedding

    Examples
    --------
    >>> points = np.random.default_rng(0).normal(size=(12, 2))
    >>> ex.embed(ex.squared_distances(points), lam=0.1).dimension
    2
    """
    data, tuning = _embeddable(dissimilarities), None
    if lam is None:
        with part(0, 2):
            tuning = tune_embedding(data, seed=seed)
        lam = tuning.lam
    lam = number_between("lam", lam, 0)
    with part(int(tuning is not None), 1 + (tuning is not None)):
        solved = TraceProgramme(len(data), *data.pairs()).solve(lam, GAP)
    return _embedding(data, solved, tuning)


@one_thread()
def embedding_path(dissimilarities: Any) -> EmbeddingPath:
    """Solve the embedding along a range of λ, so that `.at(lam)` gives any one of them quickly.

    Parameters
    ----------
    dissimilarities : Dissimilarities, array or DataFrame
        As for `embed`.

    Returns
    -------
    EmbeddingPath

    Examples
    --------
    >>> points = np.random.default_rng(0).normal(size=(12, 2))
    >>> ex.embedding_path(ex.squared_distances(points)).at(0.5).dimension
    2
    """
    data = _embeddable(dissimilarities)
    programme = TraceProgramme(len(data), *data.pairs())
    lams = np.geomspace(LAM_SHARES[0], LAM_SHARES[-1], PATH_STEPS) * data.degree
    return EmbeddingPath(data, programme, programme.path(lams, GAP)[::-1])


def _misses(kernel: Array, i: Array, j: Array, dissimilarities: Array) -> Array:
    return np.abs(dissimilarities - (kernel.diagonal()[i] + kernel.diagonal()[j] - 2 * kernel[i, j]))


def _embedding(data: Dissimilarities, solved: Solved, tuning: EmbeddingTuning | None = None) -> Embedding:
    lam, gap = solved.lam, solved.gap
    if not gap <= GAP:
        raise InputError(f"The embedding did not converge at λ = {lam:.3g}: try a larger λ.")
    kernel = solved.kernel - solved.kernel.mean(axis=0)
    values, vectors = np.linalg.eigh(kernel - kernel.mean(axis=1, keepdims=True))
    kept = np.flatnonzero(values > 1e-6 * max(values[-1], data.pairs()[2].mean()))[::-1]
    if not kept.size:
        raise InputError(f"At λ = {lam:.3g} all the objects fall on one point: choose a smaller λ.")
    coordinates = vectors[:, kept] * np.sqrt(values[kept])
    coordinates *= np.where((coordinates**3).sum(axis=0) < 0, -1, 1)
    return Embedding(data, coordinates, values[kept], lam, gap, tuning)


@one_thread()
def tune_embedding(dissimilarities: Any, *, seed: int = 0) -> EmbeddingTuning:
    """Choose the embedding's λ by holding out a fifth of the pairs.

    It is the largest λ that predicts them about as well as any.

    Parameters
    ----------
    dissimilarities : Dissimilarities, array or DataFrame
        As for `embed`.
    seed : int
        Fixes which pairs are held out.

    Returns
    -------
    EmbeddingTuning

    Examples
    --------
    >>> points = np.random.default_rng(0).normal(size=(12, 2))
    >>> len(ex.tune_embedding(ex.squared_distances(points)).errors)
    8
    """
    data = _embeddable(dissimilarities)
    i, j, d = data.pairs()
    held = np.random.default_rng(whole_number("seed", seed, 0)).permutation(len(d)) < HELD_OUT * len(d)
    programme = TraceProgramme(len(data), i[~held], j[~held], d[~held])
    lams = LAM_SHARES * data.degree
    path = programme.path(lams * (~held).mean(), TUNING_GAP)
    errors = np.array([_misses(solved.kernel, i, j, d)[held].mean() for solved in path])
    good = errors <= 1.01 * errors.min() + 1e-4 * d.mean()
    # With few pairs the held-out ones say little, and a λ that collapses everything must not win.
    has_few_pairs = len(d) < FEW_PAIRS
    return EmbeddingTuning(lams, errors, float(lams[max(good.argmax(), 3 * has_few_pairs)]), has_few_pairs)


def _embeddable(dissimilarities: Any) -> Dissimilarities:
    from scipy.sparse.csgraph import connected_components

    data = (
        dissimilarities if isinstance(dissimilarities, Dissimilarities) else Dissimilarities(dissimilarities)
    )
    if len(data) > MOST_EMBEDDED:
        raise InputError(
            f"At most {MOST_EMBEDDED} objects can be embedded, and there are {len(data):,}: "
            "embed some of them and place the rest."
        )
    groups, group = connected_components(~np.isnan(data.values))
    if groups > 1:
        raise InputError(
            f"No chain of measured pairs links {data.ids[0]} to {data.ids[(group != group[0]).argmax()]}, "
            "so nothing says how far apart they are."
        )
    if not data.pairs()[2].any():
        raise InputError("Every dissimilarity is 0, so there is nothing to embed.")
    return data
