"""Elastic warps: γ minimises ‖q(x∘γ) − μ‖² + λ‖log γ′‖²_K, where q is the root of the slope and μ the template.

A warp is a cubic spline, a weighted mean of fixed ramps from 0 to 1. So it increases and keeps both ends, whatever
the logarithms θ of its weights are. K is a Matérn kernel, and θ stands for log γ′ in its norm.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from explorer.stats.alignment.search import coarse_warps
from explorer.stats.alignment.slopes import FINER, Slopes
from explorer.stats.alignment.warps import centred
from explorer.stats.checks import Array
from explorer.stats.kernels import Matern
from explorer.stats.progress import report
from explorer.stats.regularisation.spline_basis import SplineBasis

RAMPS = 16
WARP_KERNEL = Matern(0.6, 1.5)
STIFFNESS_RANGE = (1e-4, 10.0)
FIRST_STIFFNESS = 0.01
ROUNDS = 6
ROUGH_TOLERANCE, FINAL_TOLERANCE = 1e-3, 2e-5  # of the misfit, for curves whose typical slope is 1
LARGEST_STEP = 1  # in θ
LEAST_STARTING_SLOPE = 0.15
STARTING_RIDGE = 1e-5
NOISE_INFLATION = 1.5  # since fitted warps have taken up some of the noise


@dataclass(frozen=True, eq=False)
class WarpBasis:
    """The ramps at the `ends` and the `middles` of the cells, and their `slopes` in the middles."""

    ends: Array
    middles: Array
    slopes: Array
    even: Array  # the weights of the identity
    penalty: Array
    products: Array  # of the ramps and their slopes in pairs, from which one product makes every curve's JᵀJ

    def weights(self, theta: Array) -> Array:
        weights = self.even * np.exp(theta - theta.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    def warps(self, theta: Array) -> Array:
        return self.weights(theta) @ self.ends

    def roughness(self, theta: Array) -> Array:
        return (theta @ self.penalty * theta).sum(axis=1)

    def nearest(self, warps: Array) -> Array:
        """θ of smooth warps that are close to these."""
        ramps = self.ends * self.even[:, None]
        gram = ramps @ ramps.T + STARTING_RIDGE * ramps.shape[1] * self.penalty
        excess = np.linalg.solve(gram, ramps @ (warps - self.even @ self.ends).T).T
        return np.log(np.maximum(1 + excess, LEAST_STARTING_SLOPE))


@cache
def warp_basis(cells: int) -> WarpBasis:
    splines, edges = SplineBasis(np.linspace(0, 1, RAMPS - 1)), np.linspace(0, 1, cells + 1)
    tails = np.tri(splines.size, RAMPS, -1)  # a ramp is the sum of the B-splines from some one on
    centres = (edges[1:] + edges[:-1]) / 2
    ends, middles, slopes = (
        splines.rows(points, derivative).times(tails).T
        for points, derivative in ((edges, 0), (centres, 0), (centres, 1))
    )
    greville = splines.nearest(lambda t: t)
    places = (greville[1:] + greville[:-1]) / 2

    def outer(one: Array, other: Array) -> Array:
        return np.einsum("jt,kt->tjk", one, other).reshape(cells, -1)

    products = [
        outer(middles, middles),
        outer(middles, slopes) + outer(slopes, middles),
        outer(slopes, slopes),
    ]
    penalty = np.linalg.inv(WARP_KERNEL(places, places))
    return WarpBasis(ends, middles, slopes, np.diff(greville), penalty, np.vstack(products))


def elastic_warps(slopes: Slopes, template: Array, stiffness: float) -> Array:
    """Each curve's warp depends on that curve alone."""
    basis = warp_basis(slopes.cells)
    start = basis.nearest(coarse_warps(slopes.roots(), template, stiffness))
    return basis.warps(_descend(slopes, start, template, stiffness, FINAL_TOLERANCE))


@dataclass(frozen=True, eq=False)
class Template:
    """The mean of the aligned `roots`, and the `stiffness` that the curves call for.

    `unlikeness` is a typical curve's misfit against the template's own size, and `information` grows with the
    precision of a warp.
    """

    roots: Array
    stiffness: float
    unlikeness: float = np.inf
    information: float = 0


def learn_template(slopes: Slopes, noise: Array) -> Template:
    """The first template is the most typical curve, since the mean of unaligned curves is blurred."""
    basis, roots = warp_basis(slopes.cells), slopes.roots()
    likeness = (roots * roots.mean(axis=0)).sum(axis=(1, 2)) / np.sqrt((roots**2).sum(axis=(1, 2)))
    warps = centred(coarse_warps(roots, roots[likeness.argmax()], FIRST_STIFFNESS))
    theta, template = basis.nearest(warps), Template(slopes.roots(warps).mean(axis=0), FIRST_STIFFNESS)
    steepness = slopes.root_derivative(slopes.table[..., FINER // 2 :: FINER]).mean(axis=0)
    noise_density = _density(noise * steepness[:, None]).sum(axis=1)
    for _ in range(ROUNDS):
        theta = _descend(slopes, theta, template.roots, template.stiffness, ROUGH_TOLERANCE)
        warps = centred(basis.warps(theta))
        template = replace(
            _judged(slopes, theta, template, noise_density), roots=slopes.roots(warps).mean(axis=0)
        )
    return template


def _residuals(slopes: Slopes, theta: Array, template: Array) -> Array:
    basis = warp_basis(slopes.cells)
    weights = basis.weights(theta)
    return slopes.root(slopes.at(weights @ basis.middles)[0] * (weights @ basis.slopes)[:, None]) - template


def _normal_equations(slopes: Slopes, theta: Array, template: Array) -> tuple[Array, Array]:
    """JᵀJ and Jᵀr for each curve, where r is its residual and J the derivative of that in θ."""
    basis = warp_basis(slopes.cells)
    weights = basis.weights(theta)
    (slope, bend), pace = slopes.at(weights @ basis.middles), (weights @ basis.slopes)[:, None]
    residuals, steepness = slopes.root(slope * pace) - template, slopes.root_derivative(slope * pace)
    by_place, by_pace = steepness * bend * pace, steepness * slope
    squares = np.concatenate([by_place**2, by_place * by_pace, by_pace**2], axis=2).sum(axis=1)
    gram = (squares @ basis.products).reshape(-1, RAMPS, RAMPS)
    gradient = (by_place * residuals).sum(axis=1) @ basis.middles.T + (by_pace * residuals).sum(
        axis=1
    ) @ basis.slopes.T
    chain = weights[:, :, None] * (np.eye(RAMPS) - weights[:, None])
    return chain @ gram @ chain / slopes.cells, (chain @ gradient[..., None])[..., 0] / slopes.cells


def _descend(slopes: Slopes, theta: Array, template: Array, stiffness: float, tolerance: float) -> Array:
    """Damped Gauss–Newton steps for all curves at once. A curve stops when a step promises less than `tolerance`."""
    basis = warp_basis(slopes.cells)

    def misfit(own: Slopes, theta: Array) -> Array:
        return (_residuals(own, theta, template) ** 2).sum(
            axis=(1, 2)
        ) / own.cells + stiffness * basis.roughness(theta)

    theta, active = theta.copy(), np.arange(len(theta))
    least, reach = misfit(slopes, theta), np.ones(len(theta))
    while active.size:
        report()
        own = slopes[active]
        gram, gradient = _normal_equations(own, theta[active], template)
        gradient += stiffness * theta[active] @ basis.penalty
        step = -np.linalg.solve(gram + stiffness * basis.penalty, gradient[..., None])[..., 0]
        step *= (reach[active] / np.maximum(np.abs(step).max(axis=1) / LARGEST_STEP, 1))[:, None]
        tried = misfit(own, theta[active] + step)
        promised, gained = -(gradient * step).sum(axis=1), least[active] - tried
        better = gained > 0
        theta[active[better]] += step[better]
        least[active[better]] = tried[better]
        reach[active] = np.minimum(reach[active] * np.where(gained > promised / 4, 2, 0.25), 1)
        active = active[promised > tolerance]
    return theta


def _density(rows: Array) -> Array:
    return np.abs(np.fft.rfft(rows) / rows.shape[-1]) ** 2


def _judged(slopes: Slopes, theta: Array, template: Template, noise_density: Array) -> Template:
    """One step towards the marginal likelihood's λ = σ²/τ², with warps as random effects of variance τ².

    The residuals are correlated, so σ² is their spectral density at the frequencies at which a warp acts. It is at
    least that of the measurements' noise, which supple warps could otherwise take up entirely.
    λ is raised further if the curves have little in common, or the warps would invent a shape for them.
    """
    basis, roots = warp_basis(slopes.cells), template.roots
    acting, roughness = _density(np.gradient(roots, axis=1)), basis.roughness(theta).mean()
    if not acting.sum() * roughness > 0:
        return Template(roots, STIFFNESS_RANGE[1])
    gram = _normal_equations(slopes, theta, roots)[0].mean(axis=0)
    freedom = np.trace(np.linalg.solve(gram + template.stiffness * basis.penalty, gram))
    residuals = _residuals(slopes, theta, roots)
    misfit = max(np.median((_density(residuals) * acting).sum(axis=(1, 2))), (noise_density * acting).sum())
    unlikeness = np.median((residuals**2).sum(axis=(1, 2))) / (roots**2).sum()
    variance = NOISE_INFLATION * (1 + unlikeness) ** 2 * misfit / acting.sum()
    stiffness = float(np.clip(variance * freedom / roughness, *STIFFNESS_RANGE))
    return Template(roots, stiffness, unlikeness, acting.sum() / variance if variance else np.inf)
