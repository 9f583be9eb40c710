"""The one penalised solver: a problem, data, a loss and a λ give a solution."""

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.memo import cached_property
from explorer.stats.regularisation.losses import SQUARED, Loss, Squared, Terms
from explorer.stats.regularisation.problem import Problem
from explorer.stats.regularisation.rows import Products, Rows

MOST_STEPS = 200
STEP_LENGTHS = [0.5**halving for halving in range(40)]

UNSETTLED = (
    "The fit does not settle: the classes may be perfectly separated, or a stretch may hold only zeros. "
    "Raise λ, lower the order or choose another loss."
)


class NotConverged(InputError):
    def __init__(self, message: str = UNSETTLED) -> None:
        super().__init__(message)


@dataclass(frozen=True, eq=False)
class Solution:
    """`coordinates` and `inverse` are in the problem's diagonal form.

    `inverse` is (XᵀWX + nλS)⁻¹ with W = C″/2, or its diagonal if that is all there is. `inflation` is how many times
    more the fit varies than it would if the noise were independent, where the problem is not whitened.
    """

    problem: Problem
    y: Array
    loss: Loss
    lam: float
    coordinates: Array
    inverse: Array
    df: float
    inflation: float = 1.0

    @cached_property
    def coef(self) -> Array:
        return self.problem.expand(self.coordinates)

    @cached_property
    def values(self) -> Array:
        """Lᵢf for each observation."""
        return self.problem.rows.times(self.coef)

    @cached_property
    def terms(self) -> Terms:
        return self.loss.terms(self.y, self.values)

    @cached_property
    def dispersion(self) -> float:
        """The posterior covariance is this times `inverse`. Under squared loss it is σ̂² = RSS/tr(I − A)."""
        if self.loss.likelihood:
            return 0.5 * self.inflation * self.loss.overdispersion
        _, slope, curvature = self.terms
        if isinstance(self.loss, Squared):
            return float(slope @ slope / 4 / max(len(slope) - self.df, 1e-9))
        # Huber's sandwich. The fit draws residuals to 0, so it is taken at the left-out ones.
        _, slope, honest = self.loss.terms(self.y, self.left_out)
        return self.inflation * float(np.mean(slope**2) * curvature.mean() / (2 * honest.mean() ** 2))

    @property
    def prior_scale(self) -> float:
        """The fit is the posterior mode when f is a Gaussian process whose covariance is this times the kernel."""
        return self.dispersion / (self.problem.n * self.lam)

    @cached_property
    def left_out(self) -> Array:
        """Each Lᵢf after one Newton step towards the fit without observation i."""
        _, slope, curvature = self.terms
        reach = self.problem.rows.quadratic(self.coef_inverse) / 2
        return self.values + slope * reach / np.maximum(1 - curvature * reach, 1e-6)

    @cached_property
    def coef_inverse(self) -> Array:
        if self.inverse.ndim == 1:
            vectors = self.problem.vectors
            if vectors is None:
                return np.diag(self.inverse)
            root = vectors * np.sqrt(self.inverse)
            return root @ root.T
        return self.problem.expand(self.problem.expand(self.inverse).T)

    def variance(self, rows: Rows) -> Array:
        """The posterior variance of each functional in `rows`."""
        if self.problem.vectors is None and self.inverse.ndim == 1:
            return self.dispersion * np.einsum("ij,ij,j->i", rows.dense, rows.dense, self.inverse)
        return self.dispersion * np.maximum(rows.quadratic(self.coef_inverse), 0)

    def draws(self, noise: Array) -> Array:
        """Posterior coefficients, a column for each column of standard normal `noise`."""
        diagonal = self.inverse.ndim == 1
        spread = (
            np.sqrt(self.inverse)[:, None] * noise if diagonal else np.linalg.cholesky(self.inverse) @ noise
        )
        return self.coef[:, None] + np.sqrt(self.dispersion) * self.problem.expand(spread)


def solve(
    problem: Problem,
    y: Array,
    lam: float,
    loss: Loss = SQUARED,
    *,
    start: Solution | None = None,
    constraints: Array | None = None,
) -> Solution:
    """Minimise (1/n) Σ C(yᵢ, Lᵢf) + λJ(f), subject to `constraints` @ β ≥ 0. `start` solves the same problem."""
    precision = problem.precision(lam)
    if start is None or isinstance(loss, Squared):
        coordinates = least_squares(problem, loss.guess(y), precision)
    else:
        coordinates = start.coordinates
    if isinstance(loss, Squared) and constraints is None:
        return Solution(problem, y, loss, lam, coordinates, 1 / precision, float(problem.df(lam)))
    return solve_from(problem, y, lam, loss, coordinates, constraints)


def solve_from(
    problem: Problem, y: Array, lam: float, loss: Loss, coordinates: Array, constraints: Array | None = None
) -> Solution:
    """By Newton's method."""
    bounds = None if constraints is None else problem.reduce(constraints.T)
    ridge = problem.n * lam * problem.roughness
    coordinates, inverse, df = newton(problem, y, loss, ridge, coordinates, bounds)
    inflation = 1.0
    if loss.design_effects is not None:
        inflation = float(np.average(loss.design_effects, weights=(1 - ridge * inverse.diagonal()).clip(0)))
    return Solution(problem, y, loss, lam, coordinates, inverse, df, inflation)


def beyond_null_space(problem: Problem, y: Array) -> tuple[Array, Array]:
    """The coordinates of the unpenalised fit, and its residuals. Taking it out first spares the other digits."""
    flat = problem.transposed_times(y)
    flat[problem.free :] = 0
    return flat, y - problem.times(flat)


def least_squares(problem: Problem, y: Array, precision: Array) -> Array:
    flat, residuals = beyond_null_space(problem, y)
    return flat + problem.transposed_times(residuals) * (problem.information > 0) / precision


def newton(
    rows: Products, y: Array, loss: Loss, ridge: Array, at: Array, bounds: Array | None = None
) -> tuple[Array, Array, float]:
    """Minimise Σ C(yᵢ, (Xa)ᵢ) + Σ ridgeⱼaⱼ² from `at`, subject to `bounds`.T @ a ≥ 0.

    Returns a, the inverse of half the Hessian, and the degrees of freedom.
    """
    from scipy.linalg import lapack

    def evaluate(coordinates: Array) -> tuple[float, Terms]:
        terms = loss.terms(y, rows.times(coordinates))
        return float(terms.cost.sum() + ridge @ coordinates**2) / 2, terms

    objective, terms = evaluate(at)
    floor = 1e-24 * float(y @ y) + 1e-300
    feasible = bounds is None
    for _ in range(MOST_STEPS):
        root, failure = lapack.dpotrf(rows.gram(terms.curvature / 2) + np.diag(ridge))
        if failure:
            break
        gradient = rows.transposed_times(terms.slope / 2) + ridge * at
        whitened_step = -lapack.dtrtrs(root, gradient, trans=1)[0]
        held = None
        if bounds is not None:
            whitened_step, held = _within(bounds, root, at, whitened_step)
        step = lapack.dtrtrs(root, whitened_step)[0]
        settled = feasible and whitened_step @ whitened_step <= 1e-11 * abs(objective) + floor
        # On separated data the likelihood levels off while f still runs away.
        if settled and not (loss.likelihood and np.abs(rows.times(step)).max() > 0.1):
            half = lapack.dtrtri(root)[0]
            inverse = half @ half.T
            if held is not None:
                half = half - half @ held @ held.T
            df = len(at) - (0 if held is None else held.shape[1]) - ridge @ (half**2).sum(axis=1)
            return at + step, inverse, float(df)
        for length in STEP_LENGTHS:
            trial, terms = evaluate(at + length * step)
            if not feasible or trial <= objective - 0.1 * length * (
                whitened_step @ whitened_step
            ) + 1e-14 * abs(objective):
                break
        else:
            break
        at, objective, feasible = at + length * step, trial, True
    raise NotConverged


def _within(bounds: Array, root: Array, at: Array, whitened_step: Array) -> tuple[Array, Array]:
    """The whitened step that keeps the constraints, found through its dual, and a basis of those that bind."""
    from scipy.linalg import orth, solve_triangular
    from scipy.optimize import nnls

    normals = solve_triangular(root, bounds, trans="T")
    normals /= np.linalg.norm(normals, axis=0)
    target = root @ at + whitened_step
    size = np.linalg.norm(target) or 1.0
    multipliers = size * nnls(normals, -target / size, maxiter=50 * normals.shape[1])[0]
    binding = normals[:, multipliers > 0]
    return whitened_step + normals @ multipliers, orth(binding) if binding.size else binding
