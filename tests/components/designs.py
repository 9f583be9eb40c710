"""Studies in which two channels are independent, but share something that a careless test would take for a link."""

import numpy as np

from tests.calibration.designs import GRID, cd4_like, gaussian
from tests.components.waves import two_channels


def _twice(draw, grid=GRID, **described):
    return two_channels(draw(), draw(), grid, **described)


def classes(rng):
    """Two classes that differ in mean and spread in both channels"""
    labels = np.arange(60) % 2
    return _twice(lambda: (1 + 2 * labels[:, None]) * gaussian(rng, 60) + 3 * labels[:, None], labels=labels)


def trials(rng):
    """15 subjects with 2 to 8 similar trials, and a drift over the trials"""
    sizes = rng.integers(2, 9, 15)
    subjects, drift = np.repeat(np.arange(15), sizes), np.concatenate([np.arange(size) for size in sizes]) / 3
    return _twice(
        lambda: gaussian(rng, 15)[subjects] + gaussian(rng, len(subjects)) / 3 + drift[:, None],
        subjects=subjects,
    )


def conditions(rng):
    """20 subjects in up to three conditions, with unequal trials in random order"""
    subjects = rng.permutation(np.repeat(np.arange(20), rng.integers(3, 12, 20)))
    labels = rng.integers(3, size=len(subjects))
    return _twice(
        lambda: gaussian(rng, 20)[subjects] + gaussian(rng, len(subjects)) / 2 + 2 * labels[:, None],
        labels=labels,
        subjects=subjects,
    )


def skewed(rng):
    """12 log-normal curves"""
    return _twice(lambda: np.exp(gaussian(rng, 12)))


def sparse(rng):
    """150 subjects seen at the same few visits in both channels, in two arms that differ in both"""
    study = cd4_like(rng, uneven=True)
    seen, labels = study.curves.observed, study.curves.labels

    def draw():
        values = 800 * labels[:, None] + gaussian(rng, 150, study.covariance) + rng.normal(0, 170, seen.shape)
        return np.where(seen, values, np.nan)

    return _twice(draw, study.curves.grid, labels=labels)


NULL_DESIGNS = {design.__name__: design for design in (classes, trials, conditions, skewed, sparse)}
