"""Profile-likelihood intervals for logistic coefficients, penalised if the estimate is Firth's."""

from collections.abc import Callable

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.progress import report
from explorer.stats.rkhs.firth import DesignMatrix, objectives

EDGE_TOLERANCE = 1e-5  # of the log-likelihood
TILT_TOLERANCE = 1e-3  # radians; an end errs by about its square


def profile_intervals(design: DesignMatrix, coef: Array, *, firth: bool, confidence: float) -> Array:
    """A row (low, high) for the intercept and each coefficient.

    Each end is the extreme of that coefficient over the region whose likelihood is not rejected.
    """
    from scipy.optimize import minimize
    from scipy.special import expit, ndtri

    best, z = design.in_basis(coef), ndtri((1 + confidence) / 2)
    fitted = expit(design.basis @ best)
    # In these coordinates the region is nearly the unit ball.
    information = design.basis.T * (fitted * (1 - fitted)) @ design.basis
    to_basis = z * np.linalg.inv(np.linalg.cholesky(information))

    def objective(at: Array) -> tuple[float, Array]:
        trial = best + at @ to_basis
        plain, penalised, gradient = objectives(design, trial[None])
        if firth:
            return penalised[0], to_basis @ gradient[0]
        return plain[0], to_basis @ (expit(-design.basis @ trial) @ design.basis)

    def linear(slope: Array) -> Callable[[Array], tuple[float, Array]]:
        return lambda at: (-float(slope @ at), -slope)

    floor = objective(np.zeros(len(best)))[0] - z**2 / 2
    inside = {"type": "ineq", "fun": lambda at: objective(at)[0] - floor, "jac": lambda at: objective(at)[1]}

    def is_extreme(at: Array, unit: Array) -> bool:
        """On the region's edge, where that faces along `unit`. Rounding can make the search report a failure there."""
        value, gradient = objective(at)
        tilt = np.linalg.norm(gradient + unit * np.linalg.norm(gradient))
        return bool(abs(value - floor) < EDGE_TOLERANCE and tilt < TILT_TOLERANCE * np.linalg.norm(gradient))

    ends = np.empty((len(best), 2))
    for row, slope in enumerate(design.in_data_units(to_basis).T):
        for column, side in enumerate((-1, 1)):
            report((2 * row + column) / ends.size)
            unit = side * slope / np.linalg.norm(slope)
            options = {"ftol": 1e-8, "maxiter": 500}
            found = minimize(
                linear(unit), unit / 2, jac=True, method="SLSQP", constraints=inside, options=options
            )
            if not (found.success or is_extreme(found.x, unit)):
                raise InputError("The profile likelihood is too flat to give intervals: use fewer points.")
            ends[row, column] = coef[row] + slope @ found.x
    return ends
