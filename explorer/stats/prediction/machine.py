"""The kernel machine: Wahba's ridge problem with a curve as the input, averaged over kernels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.prediction.averaging import Candidate, first_least, risks, weigh_candidates
from explorer.stats.prediction.cases import Cases
from explorer.stats.prediction.filters import ChannelFilters
from explorer.stats.prediction.ridge import RidgePath, resolved_eigenpairs
from explorer.stats.prediction.views import FLAT, View, views_for
from explorer.stats.progress import report

# As multiples of the kernel matrix's mean eigenvalue, strongest first.
RIDGES = np.geomspace(100, 1e-8, 21)
# A Gaussian kernel is exp(−rate·d²/mean d²).
RATES = {"wide Gaussian": 0.1, "Gaussian": 0.5}
LINEAR, FILTERS = "linear", "filter"
# A number often bends only slightly away from a linear law, which the wide kernel follows.
FOR_NUMBERS, FOR_CLASSES = (LINEAR, *RATES), (LINEAR, "Gaussian")
MOST_SCREENED, MOST_REFITTED = 400, 3  # curves, and kernels
MOST_EXACT, LANDMARKS = 1500, 700
FAINT = 0.3  # points of the grid: a filter's count that varies by less is mostly rounding
EXAMPLES = 100  # curves that give the filters their thresholds
FEATURES_PER_BLOCK, FEWEST_PER_BLOCK = 500_000, 50  # numbers, and curves
ROUNDING = 1e-22  # of the mean square: curves that vary less are all alike


@dataclass(frozen=True)
class CurveKernel:
    kind: str
    view: View

    @property
    def title(self) -> str:
        return f"{self.kind} kernel on {self.view.title}"


@dataclass(frozen=True, eq=False)
class Landmarks:
    """The training curves that a kernel compares a curve with: all of them, or some of a large sample.

    Their `rows` are features, centred and scaled to a mean squared distance of 1.
    """

    grid: Array
    view: View
    bank: ChannelFilters | None
    centre: Array
    scale: Array
    rows: Array

    @classmethod
    def of(cls, cases: Cases, kernel: CurveKernel) -> Landmarks:
        values = cases.values if cases.n <= MOST_EXACT else cases.values[cases.some_rows(LANDMARKS)]
        bank = None
        if kernel.kind == FILTERS:
            examples = cases.values[cases.some_rows(EXAMPLES)]
            bank = ChannelFilters.of(*kernel.view.curves(examples, cases.grid))
        features = _features(values, cases.grid, kernel.view, bank)
        centre = features.mean(axis=0, dtype=float)
        rows = features - centre
        variances = np.einsum("nf,nf->f", rows, rows) / len(rows)
        if bank is None:
            scale = _levelling_channels(variances, cases.n_channels)
        else:  # each filter counts alike, unless it hardly varies
            scale = 1 / (np.sqrt(variances) + FAINT / len(cases.grid))
        rows *= scale
        spread = 2 * np.vdot(rows, rows) / len(rows)
        alike = spread <= ROUNDING * np.square(centre * scale).sum()
        factor = 0 if alike else 1 / np.sqrt(spread)
        rows *= factor
        return cls(cases.grid, kernel.view, bank, centre, scale * factor, rows)

    def kernel_matrix(self, kind: str, values: Array | None = None) -> Array:
        """Curves × landmarks; without `values`, among the landmarks."""
        if values is None:
            return self._against(kind, self.rows)
        return self._by_block(
            values, lambda features: self._against(kind, (features - self.centre) * self.scale)
        )

    def expansion(self, kind: str, values: Array, coef: Array) -> Array:
        """The kernel matrix times `coef`. A linear kernel need not form that matrix."""
        if kind in RATES:
            return self.kernel_matrix(kind, values) @ coef
        slopes = (coef.T @ self.rows * self.scale).T
        return self._by_block(values, lambda features: (features - self.centre) @ slopes)

    def _by_block(self, values: Array, read: Callable[[Array], Array]) -> Array:
        size = max(FEATURES_PER_BLOCK // max(values.shape[1], len(self.centre)), FEWEST_PER_BLOCK)
        blocks = (values[start : start + size] for start in range(0, len(values), size))
        return np.vstack([read(_features(block, self.grid, self.view, self.bank)) for block in blocks])

    def _against(self, kind: str, rows: Array) -> Array:
        report()
        products = rows @ self.rows.T
        if kind not in RATES:
            return products
        squares = np.vecdot(rows, rows)[:, None] + np.vecdot(self.rows, self.rows) - 2 * products
        return np.exp(-RATES[kind] * squares.clip(0, 1000))


@dataclass(frozen=True, eq=False)
class KernelFit:
    """f(x) = Σ coefᵢ K(x, landmarkᵢ), plus the covariates' part."""

    kernel: CurveKernel
    ridge: float
    held_out_rmse: Array  # at each ridge that was tried
    landmarks: Landmarks
    coef: Array
    covariate_coef: Array

    @property
    def title(self) -> str:
        return self.kernel.title

    def predict(self, values: Array, covariates: Array) -> Array:
        return (
            self.landmarks.expansion(self.kernel.kind, values, self.coef) + covariates @ self.covariate_coef
        )


def curve_kernels(m: int, kinds: Sequence[str], derivative: int | None = None) -> list[CurveKernel]:
    """For curves of m points. With a `derivative`, all of them read that one."""
    views = [view for view in views_for(m) if derivative in (None, view.derivative)]
    kernels = [CurveKernel(kind, view) for view in views for kind in kinds]
    # Filters see little of a noisy curve's fine pattern, and more of its smoothed derivative's.
    filtered = [view for view in views if not view.standardised][:2]
    return [*kernels, *(CurveKernel(FILTERS, view) for view in filtered)]


def kernel_candidates(
    cases: Cases, kernels: Sequence[CurveKernel], ridges: Array = RIDGES
) -> list[Candidate[KernelFit]]:
    """In a large sample, only the few kernels that do best on a part of it are fitted to the whole."""
    if cases.n > MOST_SCREENED:
        some = cases.select(cases.some_rows(MOST_SCREENED))
        best = weigh_candidates(kernel_candidates(some, kernels, ridges), some.n_subjects)[0]
        kernels = [kernels[at] for at in sorted(best[:MOST_REFITTED])]
    candidates = []
    for _, alike in groupby(kernels, lambda kernel: (kernel.view, kernel.kind == FILTERS)):
        sharing = list(alike)
        landmarks = Landmarks.of(cases, sharing[0])
        candidates += [_candidate(cases, kernel, landmarks, ridges) for kernel in sharing]
    return candidates


def _candidate(
    cases: Cases, kernel: CurveKernel, landmarks: Landmarks, ridges: Array
) -> Candidate[KernelFit]:
    among = landmarks.kernel_matrix(kernel.kind)
    if exact := len(among) == cases.n:
        matrix, path = among, RidgePath.of_kernel(cases, among)
    else:
        # Nyström's approximation: the kernel is projected on the landmarks' span.
        eigenvalues, vectors = resolved_eigenpairs(among)
        whitening = vectors / np.sqrt(eigenvalues)
        matrix = landmarks.kernel_matrix(kernel.kind, cases.values) @ whitening
        path = RidgePath.of_features(cases, matrix)
    kept = path.shrinkage(ridges * path.eigenvalues.sum() / cases.n)
    residuals = path.held_out_residuals(kept)
    by_ridge = risks(residuals, path.error_freedom(kept), cases.targets)
    best = first_least(by_ridge)
    coef = path.coef(kept[best])
    covariate_coef = cases.covariate_coef(cases.targets - matrix @ coef)
    rmse = np.sqrt(np.einsum("snk,snk->s", residuals, residuals) / cases.n)
    fit = KernelFit(
        kernel, float(ridges[best]), rmse, landmarks, coef if exact else whitening @ coef, covariate_coef
    )
    return Candidate(residuals[best].copy(), float(by_ridge[best]), lambda: fit)


def _levelling_channels(variances: Array, n_channels: int) -> Array:
    """Factors that make each channel count alike, or the noisiest would rule every view of a derivative."""
    totals = variances.reshape(n_channels, -1).sum(axis=1)
    shares = totals / (totals.max() or 1)
    return np.repeat(1 / np.sqrt(np.where(shares > FLAT**2, shares, 1)), len(variances) // n_channels)


def _features(values: Array, grid: Array, view: View, bank: ChannelFilters | None) -> Array:
    return view(values, grid) if bank is None else bank(*view.curves(values, grid))
