"""Chooses a λ for each block of a design, by descending GCV or GACV along its exact gradient."""

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.progress import report
from explorer.stats.regularisation.losses import Loss, Squared
from explorer.stats.regularisation.rows import DenseRows
from explorer.stats.regularisation.solver import NotConverged, newton


@dataclass(frozen=True, eq=False)
class Scored:
    score: float
    gradient: Array  # by the log of each column's ridge
    dfs: Array  # of each column


class Scorer:
    """The score of a design whose penalty is Σ ridgeⱼβⱼ²/n. `caution` is the price of a degree of freedom."""

    def __init__(self, design: Array, y: Array, loss: Loss, gram: Array | None = None) -> None:
        self.rows, self.loss = DenseRows(design), loss
        self.y = y - y.mean() if isinstance(loss, Squared) else y
        self.gram = self.rows.gram() if gram is None else gram
        self.moments = self.rows.transposed_times(self.y)
        self.coef = np.zeros(design.shape[1])

    def __call__(self, ridge: Array, caution: float = 1) -> Scored:
        return self._gcv(ridge, caution) if isinstance(self.loss, Squared) else self._gacv(ridge, caution)

    def _gcv(self, ridge: Array, caution: float) -> Scored:
        from scipy.linalg import lapack

        root, failure = lapack.dpotrf((self.gram + np.diag(ridge)).T, overwrite_a=True)
        if failure:
            raise NotConverged
        coef, upper = lapack.dpotrs(root, self.moments)[0], lapack.dpotri(root)[0]
        inverse = upper + upper.T
        np.fill_diagonal(inverse, upper.diagonal())
        n, total, penalty_gradient = len(self.y), self.y @ self.y, ridge * coef
        rss = max(total - coef @ self.moments - coef @ penalty_gradient, 1e-13 * total, 1e-300)
        dfs = 1 - ridge * inverse.diagonal()
        left = max(n - caution * dfs.sum(), 1e-3)
        df_slope = inverse**2 @ ridge - inverse.diagonal()
        score = n * rss / left**2
        return Scored(
            score,
            score * ridge * 2 * (coef * (inverse @ penalty_gradient) / rss + caution * df_slope / left),
            dfs,
        )

    def _gacv(self, ridge: Array, caution: float) -> Scored:
        """Mean cost + tr(AW⁻¹)/(n − tr A) × mean y(y − p), for Bernoulli data."""
        n, y = len(self.y), self.y
        self.coef, inverse, df = newton(self.rows, y, self.loss, ridge, self.coef)
        cost, slope, curvature = self.loss.terms(y, self.rows.times(self.coef))
        left, reach, misfit = max(n - df, 1e-3), np.vdot(inverse, self.gram) / 2, -np.mean(y * slope)
        factor = caution * misfit / left
        # How the score changes with the matrix XᵀWX + diag(ridge), and so with each weight and each ridge.
        by_matrix = factor * inverse @ (np.diag(reach / left * ridge) - self.gram / 2) @ inverse
        by_weight = self.rows.quadratic(by_matrix) * curvature * (0.5 - slope - y)
        by_value = (slope - caution * reach / left * y * curvature) / n + by_weight
        by_ridge = by_matrix.diagonal() - factor * reach / left * inverse.diagonal()
        by_ridge = by_ridge - (inverse @ self.rows.transposed_times(by_value)) * self.coef
        return Scored(float(cost.mean() + factor * reach), ridge * by_ridge, 1 - ridge * inverse.diagonal())


def choose_lams(
    scorer: Scorer, owners: Array, start: Array, bounds: Array, caution: float = 1
) -> tuple[Array, Scored]:
    """`owners` gives the index of each column's λ, or −1 if it has none. `bounds` has a row for each λ."""
    from scipy.optimize import minimize

    n = len(scorer.y)
    best: list[tuple[float, Array, Scored]] = []

    def objective(logs: Array) -> tuple[float, Array]:
        report(1 - 0.95 ** len(best))
        found = scorer(np.append(n * np.exp(logs), 0)[owners], caution)
        best.append((found.score, np.exp(logs), found))
        # On this scale a degree of freedom is worth about 1, whatever n and the units.
        slopes = np.bincount(owners + 1, found.gradient)[1:]
        return n / 2 * np.log(found.score / best[0][0]), n / 2 * slopes / found.score

    try:
        options = {"gtol": 5e-3, "ftol": 1e-6, "maxfun": 150}
        minimize(
            objective, np.log(start), jac=True, method="L-BFGS-B", bounds=np.log(bounds), options=options
        )
    except NotConverged:
        if not best:
            raise
    return min(best, key=lambda entry: entry[0])[1:]
