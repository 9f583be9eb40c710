"""Functional common principal components, after Boente, Rodriguez and Sued."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError, number_between, one_of, whole_number
from explorer.stats.classes import within_class_residuals
from explorer.stats.covariance.common_axes import common_axes, diagonals
from explorer.stats.covariance.common_tables import common_description, common_tables
from explorer.stats.covariance.grouping import group_index
from explorer.stats.covariance.ladder import FluryLadder, excess_kurtosis, ladder
from explorer.stats.covariance.tails import some_columns, variance_inflation
from explorer.stats.curves import Curves, centre
from explorer.stats.design import Design
from explorer.stats.memo import cached_property, remembered
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.spectrum import PrincipalComponents, plain_fpca

METHODS = ("efficient", "pooled", "flury")
MOST_COMPONENTS = 20
# Later pooled components count as having no eigenvalue, next to those being estimated.
RESOLVED_TAIL = 60
MOST_TESTED_IN_PRINT = 6  # components; with more, the ladder can take seconds
TIE_LEVEL = 0.01
FEWEST_FREEDOM = 3
FREEDOM_PER_COMPONENT = 10  # with less, the ladder cannot rest on large-sample theory alone
AMPLE_FREEDOM = 200  # beyond this, a sample is more and more trusted for its own fourth moments
GAUSSIAN_CURVES = 10  # the weight of the Gaussian value in an estimated kurtosis


@dataclass(frozen=True, eq=False)
class CommonComponents(Result):
    """Eigenfunctions that several groups share, with each group's own eigenvalues.

    Attributes
    ----------
    curves : Curves
        The curves that were fitted.
    method, moments : str
        As they were chosen.
    components, component_se : ndarray
        The common eigenfunctions as rows, and their pointwise standard errors.
    eigenvalues, eigenvalue_se : ndarray
        Groups × components, in the order of `curves.classes`, and their standard errors.
    eigenvalue_covariances : ndarray
        Groups × components × components: the covariance of each group's estimates.
    scores : ndarray
        Curves × components, for the residuals from the group means.
    ladder : FluryLadder
        The tests of equal covariances, proportional ones and common components.
    too_close : ndarray
        Pairs of components, counted from 1, whose eigenvalues may be equal, so that any turn of them fits as well.
    inflation : float
        How many of these subjects say as much about a variance as one with Gaussian curves.

    Methods
    -------
    bands
    eigenvalue_intervals
    """

    curves: Curves
    method: str
    moments: str
    components: Array
    eigenvalues: Array
    scores: Array
    index: Array  # each curve's group
    residuals: Array  # from the group means
    pooled: PrincipalComponents

    @property
    def sizes(self) -> Array:
        """The number of subjects in each group."""
        return self.curves.design.sizes

    @cached_property
    def freedom(self) -> Array:
        return _freedom(self.curves.design)

    @cached_property
    def inflation(self) -> float:
        if self.moments == "gaussian":
            return 1.0
        # Groups that merely differ in their spread must not pass for heavy tails.
        rows = some_columns(self.residuals)
        spreads = np.sqrt(np.bincount(self.index, np.vecdot(rows, rows)) / np.bincount(self.index))
        return variance_inflation(
            rows / np.where(spreads > 0, spreads, 1)[self.index, None], self.curves.design.subject
        )

    @cached_property
    def covariances(self) -> Array:
        """Of the scores, in each group."""
        return _covariances(self.scores, self.index, self.freedom)

    @cached_property
    def ladder(self) -> FluryLadder:
        """The tests, on the leading pooled components; `method` does not affect them."""
        leading = self.pooled.scores[:, : len(self.components)]
        one_each = self.curves.design.first_rows
        groups = [centre(own) for own in _split(leading[one_each], self.index[one_each])]
        kurtosis = excess_kurtosis(groups) if self.moments == "estimated" else 0.0
        doubtful = self.inflation > 1 or self.freedom.min() < FREEDOM_PER_COMPONENT * len(self.components)
        shuffled = groups if doubtful and self.moments == "estimated" else None
        return ladder(_covariances(leading, self.index, self.freedom), self.freedom, kurtosis, shuffled)

    @cached_property
    def own_components(self) -> Array:
        """Groups × components × points: each group's own eigenfunctions, matched to the common ones."""
        from scipy.optimize import linear_sum_assignment

        matched = []
        common = self.pooled.coefficients(self.components)
        for own in remembered(self.pooled, "own axes", self._own_axes, version=self.index.tobytes()):
            cosines = common @ own.T
            rows, columns = linear_sum_assignment(np.abs(cosines), maximize=True)
            matched.append(own[columns] * np.copysign(1, cosines[rows, columns])[:, None])
        return np.array(matched) @ self.pooled.components

    def _own_axes(self) -> list[Array]:
        """In terms of the pooled components, which span every group's and are often far fewer than the points."""
        return [
            np.linalg.eigh(scores.T @ scores)[1].T
            if len(scores) > scores.shape[1]
            else np.linalg.svd(scores, False)[2][:-1]
            for scores in _split(self.pooled.scores, self.index)
        ]

    @cached_property
    def eigenvalue_covariances(self) -> Array:
        """Groups × components × components: λᵢⱼλᵢₛ(E fⱼ²fₛ² − 1)/nᵢ, the f being standardised scores.

        The estimates of different groups are independent in the limit.
        """
        spread, sizes = 2 * np.eye(len(self.components)), self.freedom[:, None, None] + 1
        if self.moments == "estimated":
            squares = [own**2 / (own**2).mean(axis=0) for own in _split(self.scores, self.index)]
            excess = np.array([own.T @ own / len(own) - 1 for own in squares])
            # Alone, a few curves nearly always understate it.
            spread = (excess * sizes + spread * GAUSSIAN_CURVES) / (sizes + GAUSSIAN_CURVES)
            # The whole curves show heavy tails that the few scores of one group can hide.
            raised = np.sqrt(np.maximum(2 * self.inflation / diagonals(spread), 1))
            spread = spread * raised[:, :, None] * raised[:, None]
        return self.eigenvalues[:, :, None] * self.eigenvalues[:, None] * spread / (sizes - 1)

    @property
    def eigenvalue_se(self) -> Array:
        return np.sqrt(diagonals(self.eigenvalue_covariances))

    def eigenvalue_intervals(self, level: float = 0.95) -> Array:
        """Lower and upper limits, from the multiple of χ² that has each estimate's variance."""
        from scipy.special import chdtri

        freedom = 2 * (self.eigenvalues / self.eigenvalue_se) ** 2
        freedom = np.maximum(freedom, np.minimum(self.freedom[:, None], FEWEST_FREEDOM))
        ends = (1 + np.array([-1, 1]) * number_between("level", level, 0, 1)) / 2
        return self.eigenvalues * freedom / chdtri(freedom, ends[:, None, None])

    @property
    def component_se(self) -> Array:
        return self._errors[0]

    def bands(self, level: float = 0.95) -> Array:
        """Lower and upper pointwise limits for each eigenfunction."""
        return self.components + self._two_sided(level, self._errors[2]) * self.component_se

    def conclusion(self) -> str:
        count = len(self.components)
        opening = f"The {len(self.sizes)} groups were given {count} common component{'s' * (count > 1)}."
        if (tests := self._quick_ladder()) is None:
            return opening
        ties = "".join(
            f" Eigenvalues {j} and {m} are too close to identify a direction." for j, m in self.too_close[:1]
        )
        return f"{opening} {tests.conclusion()}{ties}"

    def key_figures(self) -> dict[str, Any]:
        figures = {
            "groups": len(self.sizes),
            "subjects": self.curves.design.n_subjects,
            "components": len(self.components),
        }
        if (tests := self._quick_ladder()) is None:
            return figures
        ties = "; ".join(f"{j} and {m}" for j, m in self.too_close)
        return figures | tests.key_figures() | ({"eigenvalues that may be equal": ties} if ties else {})

    def tables(self) -> list[ResultTable]:
        return common_tables(self)

    def method_description(self) -> str:
        return common_description(self)

    def _quick_ladder(self) -> FluryLadder | None:
        with suppress(InputError):  # a model did not settle, which its table says
            return self.ladder if len(self.components) <= MOST_TESTED_IN_PRINT else None
        return None

    def _two_sided(self, level: float, freedom: Array) -> Array:
        """Student's quantiles, since a standard error from fourth moments rests on a few large curves."""
        from scipy.special import stdtrit

        design = self.curves.design
        freedom = np.maximum(freedom * design.effective_size / design.n, FEWEST_FREEDOM).round()
        distinct, places = np.unique(freedom, return_inverse=True)
        return np.multiply.outer(
            [-1, 1], stdtrit(distinct, (1 + number_between("level", level, 0, 1)) / 2)[places]
        )

    @cached_property
    def too_close(self) -> Array:
        """Pairs of components, counted from 1, whose eigenvalues may be equal: any turn of them fits as well.

        Under a tie, 1/(4 Var angle) is at most χ² with two degrees of freedom for each covariance used.
        """
        from scipy.special import chdtri

        variances = self._errors[1]
        df = np.full(variances.shape, 2)
        if self.method != "pooled":
            df[:, : len(self.components)] *= len(self.sizes)
        return np.argwhere(np.triu(4 * variances * chdtri(df, TIE_LEVEL) > 1, 1)) + 1

    @cached_property
    def _errors(self) -> tuple[Array, Array, Array]:
        """The standard error of each φ̂ⱼ(t), the variance of each ⟨φ̂ⱼ, φₘ⟩, and the former's degrees of freedom.

        To first order φ̂ⱼ − φⱼ = Σᵢ τᵢ Σₘ Wᵢⱼₘ ⟨φₘ, Γ̂ᵢφⱼ⟩φₘ: a mean over the curves of each group.
        """
        count, freedom, design = len(self.components), self.freedom, self.curves.design
        basis = np.r_[self.components, self.pooled.components[count:RESOLVED_TAIL]]
        groups = _split(np.c_[self.scores, self.pooled.scores[:, count:RESOLVED_TAIL]], self.index)
        variances = np.array([(own**2).mean(axis=0) for own in groups]) * (1 + 1 / freedom[:, None])
        shares = freedom / freedom.sum()
        # Along the first axis: with the curves' own fourth moments, and with the Gaussian ones.
        pointwise, angles = np.zeros((2, *self.components.shape)), np.zeros((2, count, len(basis)))
        fourth, pooled = np.zeros(self.components.shape), (shares @ variances)[:count, None]
        for own, residuals, weights, share, df in zip(
            groups, _split(self.residuals, self.index), self._weights(variances), shares, freedom, strict=True
        ):
            both = np.empty((2, count, len(own)))
            both[0] = own.T[:count] ** 2 * (share**2 * (df + 1) ** 2 / len(own) / df**3)
            both[1] = both[0].sum(axis=1, keepdims=True) / len(own)
            angles += both @ own**2 * weights**2
            both /= pooled**2
            # Beyond the basis W is 1/λⱼ, so each curve is its residual, reweighted within the basis, over λⱼ.
            for j, change in enumerate(weights * pooled - 1):
                terms = own @ (change[:, None] * basis)
                terms += residuals
                pointwise[:, j] += both[:, j] @ np.square(terms, out=terms)
                fourth[j] += both[0, j] ** 2 @ np.square(terms, out=terms)
        # Groups that share their subjects may repeat each other's errors.
        repeats = design.cells.n / design.cells.effective_size
        if self.moments == "gaussian":
            return np.sqrt(repeats * pointwise[1]), repeats * angles[1], np.full(fourth.shape, np.inf)
        # A small sample's own moments are least when it errs most, so it is raised to an elliptical law's.
        elliptical = (2 * self.inflation + 1) / 3
        doubt = min(AMPLE_FREEDOM * self.inflation / freedom.sum(), 1)
        at_points, of_angles = (
            repeats * (own + doubt * (elliptical * gaussian - own).clip(0))
            for own, gaussian in (pointwise, angles)
        )
        # To second order, a turn by θ also shortens φⱼ's own part by θ²/2, and E θ⁴ = 3 (Var θ)².
        at_points += 3 / 4 * (of_angles.sum(axis=1, keepdims=True).clip(max=1) * self.components) ** 2
        return np.sqrt(at_points), of_angles, _satterthwaite(pointwise[0], fourth)

    def _weights(self, variances: Array) -> Array:
        """W, as groups × estimated components × all components."""
        count = len(self.components)
        gaps = variances[:, :count, None] - variances[:, None]
        emphasis = np.ones(gaps.shape)
        if self.method != "pooled":
            emphasis[..., :count] = 1 / variances[:, None, :count] - 1 / variances[:, :count, None]
        slope = np.einsum("i,ijm->jm", self.freedom / self.freedom.sum(), emphasis * gaps)
        return np.divide(emphasis, slope, out=np.zeros(gaps.shape), where=slope != 0)


@takes_one_channel
def common_pca(
    curves: Curves, *, n_components: int = 3, method: str = "efficient", moments: str = "estimated"
) -> CommonComponents:
    """Estimate eigenfunctions that the groups share, each group with eigenvalues of its own.

    Parameters
    ----------
    curves : Curves
        In 2 to 30 labelled groups, and not sparse. Degrees of freedom count subjects.
    n_components : int
        At most 20, and fewer than the subjects of any group.
    method : {"efficient", "pooled", "flury"}
        "pooled" is Proposal 1, the eigenfunctions of the pooled covariance. "efficient" (Proposal 2) and "flury"
        turn those within their span.
    moments : {"estimated", "gaussian"}
        The fourth moments on which errors and tests rest.

    Returns
    -------
    CommonComponents

    Examples
    --------
    >>> fit = ex.common_pca(ex.load_curves("growth"), n_components=2)
    >>> fit.eigenvalues.shape
    (2, 2)
    """
    index = group_index(curves)
    if curves.sparse:
        raise InputError(
            "Much of these curves is filled in from one covariance for all groups, so their own covariances "
            "cannot be compared: use fpca, on each group or on all."
        )
    count = whole_number("n_components", n_components, 1, MOST_COMPONENTS)
    one_of("method", method, METHODS)
    one_of("moments", moments, ("estimated", "gaussian"))
    residuals, pooled = remembered(curves, "pooled components", lambda: _pooled(curves, index))
    if count > len(pooled.eigenvalues):
        rank = len(pooled.eigenvalues)
        raise InputError(f"These curves vary in only {rank} directions: ask for at most {rank} components.")
    leading, freedom = pooled.scores[:, :count], _freedom(curves.design)
    _require_spread(curves, leading / np.sqrt(pooled.eigenvalues[:count]), freedom)
    covariances, axes = _covariances(leading, index, freedom), np.eye(count)
    if method != "pooled":
        axes = common_axes(covariances, freedom / freedom.sum(), update=method == "flury")
        axes = axes[:, np.argsort(-pooled.eigenvalues[:count] @ axes**2)]
        axes *= np.copysign(1, axes[np.abs(axes).argmax(axis=0), np.arange(count)])
    return CommonComponents(
        curves=curves,
        method=method,
        moments=moments,
        components=axes.T @ pooled.components[:count],
        eigenvalues=diagonals(axes.T @ covariances @ axes),
        scores=leading @ axes,
        index=index,
        residuals=residuals,
        pooled=pooled,
    )


def _pooled(curves: Curves, index: Array) -> tuple[Array, PrincipalComponents]:
    pooling = np.sqrt((curves.n - 1) / (curves.n - len(curves.classes)))
    residuals = within_class_residuals(curves.values, index) / pooling
    if not residuals.any():
        raise InputError("Within each group the curves are identical, so they have no components.")
    return residuals, plain_fpca(Curves(residuals, curves.grid))


def _freedom(design: Design) -> Array:
    """For each group, one less than its number of subjects, or fewer if their numbers of trials differ."""
    trials = np.bincount(design.cell)
    return np.bincount(design.group) ** 2 / np.bincount(design.cells.group, trials**2) - 1


def _require_spread(curves: Curves, standardised: Array, freedom: Array) -> None:
    count, design = standardised.shape[1], curves.design
    ranks = (np.linalg.eigvalsh(_covariances(standardised, design.group, freedom)) > 1e-10).sum(axis=1)
    ranks = np.minimum(ranks, freedom.astype(int))
    if (rank := ranks.min()) < count:
        size, unit = design.sizes[ranks.argmin()], "subjects" if design.repeated else "curves"
        few = freedom[ranks.argmin()] < count
        fault = f"has {size} {unit}" if few else f"varies in only {rank} directions"
        fewer = f"ask for at most {rank}, or " if rank else ""
        raise InputError(
            f"The group {curves.classes[ranks.argmin()]!r} {fault}, too few for {count} components: "
            f"{fewer}leave that group out."
        )


def _split(rows: Array, index: Array) -> list[Array]:
    return [rows[index == group] for group in range(index.max() + 1)]


def _covariances(scores: Array, index: Array, freedom: Array) -> Array:
    return np.array([own.T @ own / len(own) for own in _split(scores, index)]) * (
        1 + 1 / freedom[:, None, None]
    )


def _satterthwaite(total: Array, squares: Array) -> Array:
    """The degrees of freedom of a variance that is a `total` of terms, given the sum of their `squares`."""
    return 2 * total**2 / np.maximum(squares, 1e-300)
