"""Clean curves that are not Gaussian, and designs other than independent curves. The benchmarks use these too."""

from functools import cache
from string import ascii_lowercase

import numpy as np

import explorer as ex

T = np.linspace(0, 1, 60)


@cache
def _root(rough):
    lag = np.abs(T[:, None] - T)
    spreads, vectors = np.linalg.eigh(np.exp(-lag / 0.3) if rough else np.exp(-((lag / 0.3) ** 2)))
    return (vectors * np.sqrt(spreads.clip(0))) @ vectors.T


def gaussian(rng, n, rough=True):
    return rng.standard_normal((n, len(T))) @ _root(rough)


def bump(t, centre, width):
    return np.exp(-(((t - centre) / width) ** 2) / 2)


def shifted_peak(rng, n, noise):
    height, centre = rng.normal(1, 0.1, (n, 1)), rng.normal(0.5, 0.05, (n, 1))
    return height * bump(T, centre, 0.08) + rng.normal(0, noise, (n, len(T)))


def warped_waves(rng, n):
    t = T ** rng.lognormal(0, 0.15, (n, 1))
    return np.sin(4 * np.pi * t) + 0.05 * gaussian(rng, n)


def logistic_growth(rng, n):
    size, rate, middle = rng.lognormal(np.log([1, 15, 0.45]), [0.2, 0.25, 0.15], (n, 3)).T[..., None]
    return size / (1 + np.exp(-rate * (T - middle))) + rng.normal(0, 0.01, (n, len(T)))


def drug_levels(rng, n):
    dose, uptake, loss = rng.lognormal(np.log([1, 20, 3]), 0.3, (n, 3)).T[..., None]
    return dose * (np.exp(-loss * T) - np.exp(-uptake * T)) * rng.lognormal(0, 0.08, (n, len(T)))


# The method was developed on the first set. The second checks that it carries over.
SKEWED = {
    "log-normal": lambda rng, n: np.exp(gaussian(rng, n)),
    "t5": lambda rng, n: gaussian(rng, n) / np.sqrt(rng.chisquare(5, (n, 1)) / 5),
    "counts": lambda rng, n: rng.poisson(np.exp(1 + 0.7 * gaussian(rng, n, False))).astype(float),
    "shifted peak": lambda rng, n: shifted_peak(rng, n, 0.03),
    "shifted peak, no noise": lambda rng, n: shifted_peak(rng, n, 0),
}
UNSEEN = {
    "warped waves": warped_waves,
    "logistic growth": logistic_growth,
    "drug levels": drug_levels,
    "cumulative events": lambda rng, n: rng.poisson(0.15, (n, len(T))).cumsum(axis=1).astype(float),
    "t5 steps": lambda rng, n: rng.standard_t(5, (n, len(T))).cumsum(axis=1),
    "rainfall": lambda rng, n: rng.gamma(0.6, 1, (n, len(T))) * (gaussian(rng, n) > 0),
    "left-skewed": lambda rng, n: -np.exp(0.6 * gaussian(rng, n, False)) + rng.normal(0, 0.05, (n, len(T))),
    "phase of a wave": lambda rng, n: (
        np.sin(6 * T + rng.normal(0, 0.5, (n, 1))) + rng.normal(0, 0.05, (n, 60))
    ),
}


def load_profiles(rng, n=120):
    """Half-hourly, with weekends. The first three days have an outage, a load at night and a wrong clock."""
    hours, weekend = np.arange(48) / 2, (np.arange(n) % 7 > 4)[:, None]
    overall, morning, evening = rng.lognormal(0, [0.15, 0.2, 0.2], (n, 3)).T[..., None]
    rising, returning = rng.normal([7.5, 19], 0.5, (n, 2)).T[..., None]
    peaks = 0.8 * morning * bump(hours, rising + 2 * weekend, 1.2) + 1.3 * evening * bump(
        hours, returning, 1.8
    )
    load = overall * (0.4 + peaks + 0.3 * weekend * bump(hours, 13, 3)) * rng.lognormal(0, 0.04, (n, 48))
    load[0, 20:28] = 0
    load[1] += bump(hours, 3, 1)
    load[2] = np.roll(load[2], 10)
    return ex.Curves(load, hours)


def repeated(rng, trials, agreement, conditions=1):
    """`trials` has a count for each subject, and `agreement` is the correlation of two of its curves."""
    subjects = np.repeat(np.arange(len(trials)), trials)
    values = gaussian(rng, len(trials))[subjects] * agreement**0.5
    values += gaussian(rng, len(subjects)) * (1 - agreement) ** 0.5
    labels = np.arange(len(subjects)) % conditions if conditions > 1 else None
    return ex.Curves(values, T, labels, subjects=subjects)


def strides(rng, subjects, trials):
    """Two peaks of force. Their heights, places and widths are mostly the subject's own, and the noise is each trial's."""
    subject = np.repeat(np.arange(subjects), trials)
    traits = rng.standard_normal((subjects, 6))[subject] + rng.normal(0, 0.35, (len(subject), 6))
    heights, places, widths = traits.T.reshape(3, 2, -1, 1)
    peaks = (1.1 + 0.08 * heights) * bump(
        T, np.reshape([0.25, 0.75], (2, 1, 1)) + 0.02 * places, 0.1 + 0.006 * widths
    )
    return ex.Curves(peaks.sum(axis=0) + rng.normal(0, 0.05, peaks.shape[1:]), T, subjects=subject)


@cache
def _cd4():
    return ex.load_curves("cd4")


def at_visits(rng, n, skewed=False):
    """Noisy values on the schedules of `n` of the `cd4` subjects, NaN elsewhere; and the grid."""
    values = gaussian(rng, n, False) + rng.normal(0, 0.5, (n, len(T)))
    values = 800 + 250 * (np.exp(0.7 * values) if skewed else values) - 400 * T
    return np.where(_cd4().observed[rng.permutation(_cd4().n)[:n]], values, np.nan), _cd4().grid


def in_channels(*values, **described):
    """From an array for each of the channels a, b, …"""
    named = zip(ascii_lowercase, values, strict=False)
    return ex.Curves.of_channels({name: ex.Curves(own, T, **described) for name, own in named})


def tied_channels(rng, n):
    """Two that correlate by 0.95. In the first three curves they go against each other, though each is ordinary."""
    first, noise = gaussian(rng, n), gaussian(rng, n)
    return first, np.where(np.arange(n) < 3, -0.95, 0.95)[:, None] * first + np.sqrt(1 - 0.95**2) * noise


def with_faults(rng, values, size, width):
    """Raises `width` neighbouring points of the first three curves by `size` pointwise deviations; and says which."""
    starts = rng.integers(0, len(T) - width + 1, (3, 1))
    faults = (np.arange(len(T)) >= starts) & (np.arange(len(T)) < starts + width)
    return np.vstack([values[:3] + size * values.std(axis=0).mean() * faults, values[3:]]), faults


def without_ties(curves):
    """The points at which no two curves agree, evenly spaced."""
    return ex.Curves(curves.values[:, np.diff(np.sort(curves.values, axis=0), axis=0).all(axis=0)])
