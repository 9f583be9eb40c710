"""Minimises Σ (1 − (Xθ)ᵢ)₊ + ½ Σ ridgeⱼθⱼ² by Mehrotra's interior-point method.

A general conic solver factorises a matrix with a row for each hinge; these Newton equations have one for each
coefficient. It takes a dozen or two steps however much the classes overlap.
"""

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.progress import report
from explorer.stats.regularisation.rows import Products

MOST_STEPS = 100
# Mehrotra's steps can cycle. Those after this many follow the central path, which is slower but sure.
MOST_BOLD_STEPS = 30
CAUTIOUS_GAP_SHARE = 0.3
SIGNS = np.array([[1.0], [-1.0]])


def least_hinges(rows: Products, ridge: Array, tolerance: float) -> Array:
    from scipy.linalg import lapack

    def newton(root: Array, weights: Array, change: Array) -> tuple[Array, Array, Array, float]:
        """The steps that move dual × slack by dual × `change`, and how far along them both stay positive."""
        drift = mismatch + change[0] - change[1]
        step = lapack.dpotrs(root, rows.transposed_times(weights * drift) - gradient)[0]
        dual_step = weights * (drift - rows.times(step)) * SIGNS
        growth = dual_step / dual
        slack_step = change - slack * growth
        return step, dual_step, slack_step, -1 / min(growth.min(), (slack_step / slack).min(), -1e-9)

    # Each hinge's argument is slack[1] − slack[0]; dual holds its multiplier α and 1 − α.
    n = rows.n
    coef: Array = np.zeros(len(ridge))
    dual: Array = np.full((2, n), 0.5)
    slack: Array = np.ones((2, n))
    for count in range(MOST_STEPS):
        mismatch: Array = 1 - rows.times(coef) - slack[1] + slack[0]
        gradient: Array = ridge * coef - rows.transposed_times(dual[0])
        gap = float(np.vdot(dual, slack)) / 2
        if (
            gap < tolerance * min(slack[1].sum() + ridge @ coef**2, n)
            and np.abs(mismatch).max() < 10 * tolerance
            and np.abs(gradient).max() < max(10 * tolerance, 1e-6) * n
        ):
            return coef
        report(min(count / 20, 1))
        weights = 1 / (slack / dual).sum(axis=0)
        normal = rows.gram(weights)
        normal.flat[:: len(coef) + 1] += ridge + 1e-13 * normal.diagonal()
        root, failure = lapack.dpotrf(normal.T, overwrite_a=True, clean=False)
        if failure:
            break
        aim = CAUTIOUS_GAP_SHARE * gap / n
        if count < MOST_BOLD_STEPS:
            _, dual_step, slack_step, reach = newton(root, weights, -slack)
            hoped = np.vdot(dual + min(reach, 1) * dual_step, slack + min(reach, 1) * slack_step) / 2
            aim = hoped**3 / gap**2 / n - dual_step * slack_step
        step, dual_step, slack_step, reach = newton(root, weights, aim / dual - slack)
        length = min(0.995 * reach, 1)
        coef, dual, slack = coef + length * step, dual + length * dual_step, slack + length * slack_step
    raise InputError("The support vector machine did not converge: raise the penalty.")
