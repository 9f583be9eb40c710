"""Two ways to sample the series posterior. Each moves all its chains at once, and tunes itself in a warm-up."""

import math

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.covariance.series_prior import K_SCALE, SeriesDensity

TRAJECTORY = 1.5  # in units of a coordinate's spread given the others
MOST_LEAPFROG_STEPS = 48


class Hamiltonian:
    """Leapfrog steps on all of z.

    The masses are mean squared gradients, which is the curvature. Sample variances would mislead:
    z can turn freely without changing V.
    """

    acceptance = 0.85

    def __init__(self, density: SeriesDensity, z: Array, rng: np.random.Generator, warmup: int) -> None:
        self.density, self.z, self.rng, self.warmup = density, z, rng, warmup
        self.gradient, inverse = density.gradient(z)
        self.log_density, self.rate = density.log_density(z, inverse), density.rate(inverse)
        self.mass = np.broadcast_to(density.row_scales() ** -2, z.shape[1:])
        self.step = np.full(len(z), 0.05)
        self.curvature, self.seen = np.zeros(z.shape[1:]), 0
        self.mass_updates = {int(share * warmup) for share in (0.1, 0.2, 0.4, 0.7)}
        self._set_stride()

    def advance(self, iteration: int) -> Array:
        """Moves each chain, and says which accepted."""
        rng, density, stride = self.rng, self.density, self.stride
        start = rng.standard_normal(self.z.shape)
        with np.errstate(all="ignore"):
            kick = stride * stride
            step = stride * start + kick * self.gradient / 2
            try:
                z = self.z.copy()
                # A random length breaks any resonance with the posterior's own periods.
                for _ in range(math.ceil(self.leapfrog_steps * rng.uniform(0.7, 1.3))):
                    z += step
                    gradient, inverse = density.gradient(z)
                    step += kick * gradient
                momentum = step / stride - stride * gradient / 2
                log_density, rate = density.log_density(z, inverse), density.rate(inverse)
                gain = (
                    log_density
                    - self.log_density
                    + (start * start - momentum * momentum).sum(axis=(1, 2)) / 2
                )
            except np.linalg.LinAlgError:  # a trajectory flew off to a singular V
                gain = np.full(len(z), -np.inf)
        moved = gain > -rng.standard_exponential(len(z))
        if moved.any():
            chains = moved[:, None, None]
            self.z, self.gradient = np.where(chains, z, self.z), np.where(chains, gradient, self.gradient)
            self.log_density, self.rate = np.where(moved, [log_density, rate], [self.log_density, self.rate])
        if iteration < self.warmup:
            self._tune(iteration, np.exp(np.nan_to_num(gain, nan=-np.inf).clip(max=0)))
            self._set_stride()
        return moved

    def _set_stride(self) -> None:
        self.stride = self.step[:, None, None] / np.sqrt(self.mass)
        self.leapfrog_steps = min(TRAJECTORY / self.step.mean(), MOST_LEAPFROG_STEPS)

    def _tune(self, iteration: int, chance: Array) -> None:
        self.step *= np.exp((chance - self.acceptance) * (0.7 if iteration < 0.8 * self.warmup else 0.15))
        self.curvature += (self.gradient**2).mean(axis=0)
        self.seen += 1
        if iteration in self.mass_updates:
            # A row's factor times a column's: far fewer numbers to estimate than one for each entry.
            rows = self.curvature.mean(axis=1, keepdims=True)
            self.mass = np.maximum(rows / self.seen * (self.curvature / rows).mean(axis=0), 1)
            self.curvature[:], self.seen = 0, 0


class Metropolis:
    """Cox's sampler: a random step for one Zᵢ at a time, each a rank-two change to A⁻¹."""

    acceptance = 0.25

    def __init__(self, density: SeriesDensity, z: Array, rng: np.random.Generator, warmup: int) -> None:
        self.density, self.z, self.rng, self.warmup = density, z, rng, warmup
        self.step = np.full(z.shape[2], 1 / np.sqrt(z.shape[1]))

    def advance(self, iteration: int) -> Array:
        """One sweep over the terms; gives each chain's share of accepted steps."""
        density, z = self.density, self.z
        inverse = np.linalg.inv(density.gram(z))
        rate = density.rate(inverse)
        proposed = z + self.step * self.rng.standard_normal(z.shape)
        thresholds = 2 * np.log(self.rng.random(z[:, 0].shape)) + (proposed**2 - z**2).sum(axis=1)
        changes = np.moveaxis(np.stack([proposed, z], axis=-1) * np.sqrt(density.weights)[:, None], 2, 0)
        signs, moved = np.diag([1.0, -1.0]), np.empty(thresholds.shape, bool)
        for term, change in enumerate(changes):
            solved = inverse @ change
            core = change.mT @ solved + signs
            volume = core[:, 0, 1] ** 2 - core[:, 0, 0] * core[:, 1, 1]
            lost = solved @ np.linalg.inv(core)
            new_rate = np.maximum(rate - (lost * solved).sum(axis=2) @ density.squares / 2, K_SCALE)
            gain = -density.freedom * np.log(np.abs(volume)) - 2 * density.shape * np.log(new_rate / rate)
            moved[:, term] = accepted = gain > thresholds[:, term]
            inverse -= (lost * accepted[:, None, None]) @ solved.mT
            rate = np.where(accepted, new_rate, rate)
        self.z, self.rate = np.where(moved[:, None], proposed, z), rate
        if iteration < self.warmup:
            self.step *= np.exp((moved.mean(axis=0) - self.acceptance) * 3 / np.sqrt(iteration + 9))
        return moved.mean(axis=1)
