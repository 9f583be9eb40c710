"""Logistic regression on whole curves, with a penalty on the slope's L² norm."""

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.spectrum import PrincipalComponents

# As shares of the curves' total variance, so that they have no units.
RIDGES = np.geomspace(1, 1e-8, 13)
MOST_COMPONENTS = 100
MOST_ITERATIONS = 100
# Newton's last step starts within this many standard errors of the maximum, and squares the distance.
NEAR = 0.03


def ridge_path(pairs: PrincipalComponents, positive: Array, ridges: Array) -> tuple[Array, Array]:
    """Minimises the mean log loss + ½·ridge·(Σλⱼ)·‖b‖² for each ridge, starting each from the last.

    Returns the log-odds at the mean curve, and the slopes b(t) as rows.
    """
    n, total = len(positive), pairs.eigenvalues.sum()
    scores = pairs.scores[:, :MOST_COMPONENTS] / np.sqrt(total)
    design = np.column_stack([np.ones(n), scores]) * np.where(positive, 1, -1)[:, None]
    path = [np.zeros(design.shape[1])]
    for ridge in ridges:
        path.append(_minimise(design, np.r_[0, np.full(scores.shape[1], n * ridge)], path[-1]))
    coef = np.array(path[1:])
    return coef[:, 0], coef[:, 1:] @ pairs.components[:MOST_COMPONENTS] / np.sqrt(total)


def _minimise(design: Array, penalty: Array, coef: Array) -> Array:
    from scipy.linalg.lapack import dposv
    from scipy.special import expit

    def loss(at: Array) -> float:
        return np.logaddexp(0, -(design @ at)).sum() + penalty @ at**2 / 2

    value = loss(coef)
    for _ in range(MOST_ITERATIONS):
        wrong = expit(-(design @ coef))
        rooted = design * np.sqrt(wrong * (1 - wrong) + 1e-30)[:, None]
        gradient = wrong @ design - penalty * coef
        _, step, failed = dposv(rooted.T @ rooted + np.diag(penalty), gradient)
        if failed:
            break
        # On separated classes the whole loss is small, and the standard must shrink with it.
        if step @ gradient < NEAR**2 * min(value, 1):
            return coef + step
        while (trial := loss(coef + step)) > value:
            step /= 2
        coef, value = coef + step, trial
    raise InputError("The ridge fit did not converge: use a larger ridge.")
