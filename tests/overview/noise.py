"""Files in which there is nothing to find: curves of one population, with columns that have nothing to do with them."""

from dataclasses import replace

import numpy as np

import explorer as ex
from tests.calibration.designs import DESIGNS

T = np.linspace(0, 1, 50)
PEAKS = 4 * np.exp(-(((T - 0.3) / 0.1) ** 2)) + 3 * np.exp(-(((T - 0.7) / 0.08) ** 2))


def with_idle_columns(rng, curves):
    """A site and two measurements, each of which belongs to the subject."""
    subject = curves.design.subject
    info = {
        "site": rng.choice(["north", "south", "east"], curves.n)[subject],
        "age": rng.uniform(20, 80, curves.n).round(1)[subject],
        "dose": rng.exponential(size=curves.n)[subject],
    }
    return replace(curves, info=info)


def in_two_classes(values):
    return ex.Curves(values, T, np.arange(len(values)) % 2)


def smooth(rng, n, length=0.2):
    return ex.simulate(ex.kernels.Gaussian(length), n=n, m=len(T), seed=int(rng.integers(2**31))).values


KINDS = {
    "White noise, 40 curves": lambda rng: in_two_classes(rng.normal(size=(40, 50))),
    "White noise, 15 curves": lambda rng: in_two_classes(rng.normal(size=(15, 50))),
    "Random walks, 200 curves": lambda rng: in_two_classes(rng.normal(size=(200, 50)).cumsum(axis=1)),
    "Very smooth curves": lambda rng: in_two_classes(smooth(rng, 50, 0.8)),
    "Peaks of varying height": lambda rng: in_two_classes(
        PEAKS * rng.normal(1, 0.15, (50, 1)) + 0.2 * smooth(rng, 50) + rng.normal(0, 0.05, (50, 50))
    ),
    "Poisson counts": lambda rng: in_two_classes(rng.poisson(1 + PEAKS, (50, 50))),
    "Rising totals": lambda rng: in_two_classes(rng.gamma(4, size=(50, 50)).cumsum(axis=1)),
    "Two channels": lambda rng: ex.Curves.of_channels(
        {name: in_two_classes(PEAKS + smooth(rng, 40)) for name in ("hip", "knee")}
    ),
} | {name.capitalize(): lambda rng, design=design: design(rng).curves for name, design in DESIGNS.items()}


def noise_file(kind, rng):
    return with_idle_columns(rng, KINDS[kind](rng))
