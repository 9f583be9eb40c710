"""Shares of curves flagged at the 1% level, and where they are odd: python -m benchmarks.outliers [PART ...]

The part `peers` needs scikit-fda, and is run only if it is named.
"""

import sys

import numpy as np

import explorer as ex
from benchmarks.timing import seconds, show
from explorer.data.samples import CURVE_SAMPLES
from tests.rkhs.outlier_samples import (
    SKEWED,
    UNSEEN,
    T,
    at_visits,
    gaussian,
    in_channels,
    load_profiles,
    repeated,
    strides,
    tied_channels,
    with_faults,
)

CURVES_PER_CELL = 2000
FAULTY_SAMPLES = 20
FAULTY_KINDS = "log-normal", "shifted peak", "warped waves", "logistic growth", "drug levels"
kernels = ex.kernels
CLEAN_KERNELS = [
    kernels.Brownian(),
    kernels.BrownianBridge(),
    kernels.FractionalBrownian(0.2),
    kernels.IntegratedBrownian(),
    kernels.OrnsteinUhlenbeck(0.05),
    kernels.Matern(0.2),
    kernels.Gaussian(0.2),
    kernels.Periodic(),
    kernels.OrnsteinUhlenbeck(0.001),  # white noise, on these grids
]


def shares(samples):
    found = [ex.outliers(curves) for curves in samples]
    gaussian_share = np.concatenate([own.gaussian_p_values < own.level for own in found]).mean()
    return f"{np.concatenate([own.flagged for own in found]).mean():.1%} ({gaussian_share:.0%})"


def clean():
    print("Clean curves at n = 15, 30, 100 and 1,000; in brackets, by the Gaussian law")
    for name, draw in ({"Gaussian": gaussian} | SKEWED | UNSEEN).items():
        rng = np.random.default_rng(100)
        cells = [
            shares(ex.Curves(draw(rng, n)) for _ in range(CURVES_PER_CELL // n)) for n in (15, 30, 100, 1000)
        ]
        print(name, *cells, sep=" | ", flush=True)


def gaussian_kernels():
    for seed, kernel in enumerate(CLEAN_KERNELS, 100):
        pool, rates = ex.simulate(kernel, n=4000, m=150, seed=seed).values, []
        for n in 30, 100, 2000:
            samples = pool[: 4000 // n * n].reshape(-1, n, 150)
            rates.append(
                f"{np.mean([ex.outliers(ex.Curves(sample)).flagged for sample in samples]):.2%} at n = {n}"
            )
        print(f"False alarms, {type(kernel).__name__}: {', '.join(rates)}")


def planted():
    print("Planted outliers found, and false alarms, at n = 30, 50, 100 and 400")
    for model in 1, 2, 3:
        for share in 0.05, 0.2:
            cells = []
            for n in 30, 50, 100, 400:
                samples = [
                    ex.contaminated(model, n=n, share=share, seed=100 + seed) for seed in range(4000 // n)
                ]
                flagged = np.concatenate([ex.outliers(sample.curves).flagged for sample in samples])
                odd = np.concatenate([sample.planted for sample in samples])
                cells.append(f"{flagged[odd].mean():.1%}, {flagged[~odd].mean():.1%}")
            print(f"Model {model}, {share:.0%}", *cells, sep=" | ", flush=True)
    rng = np.random.default_rng(100)
    flagged = np.array([ex.outliers(load_profiles(rng)).flagged for _ in range(40)])
    print(f"Load profiles: {flagged[:, :3].mean():.1%}, {flagged[:, 3:].mean():.1%}")


def designs():
    rng = np.random.default_rng(100)
    print("Repeated trials that correlate by 0, 0.5, 0.9 and 0.99")
    for name, trials in {"10 × 6": [6] * 10, "16 × 3": [3] * 16, "40 × 1 to 8": [*range(1, 9)] * 5}.items():
        cells = [shares(repeated(rng, trials, own) for _ in range(60)) for own in (0, 0.5, 0.9, 0.99)]
        print(name, *cells, sep=" | ", flush=True)
    print("Simulated strides of 12, 20 and 40 subjects, with six trials each")
    own = np.random.default_rng(100)
    print(*(shares(strides(own, n, 6) for _ in range(200)) for n in (12, 20, 40)), sep=" | ", flush=True)
    print("Sparse visits of 40, 120 and 366 subjects")
    for skewed in False, True:
        cells = [
            shares(ex.Curves(*at_visits(rng, n, skewed)) for _ in range(1100 // n)) for n in (40, 120, 366)
        ]
        print("Log-normal" if skewed else "Gaussian", *cells, sep=" | ", flush=True)


def samples():
    for name in CURVE_SAMPLES:
        found = ex.outliers(ex.load_curves(name))
        print(f"{name}: {found.flagged.sum()} ({(found.gaussian_p_values < 0.01).sum()}) of {found.curves.n}")


def channels():
    print("Clean curves in several channels, at n = 30, 100 and 1,000")
    mixtures = {
        "Two Gaussian": [gaussian] * 2,
        "Six Gaussian": [gaussian] * 6,
        "Gaussian and log-normal": [gaussian, SKEWED["log-normal"]],
        "Counts, a shifted peak and drug levels": [
            SKEWED["counts"],
            SKEWED["shifted peak"],
            UNSEEN["drug levels"],
        ],
    }
    rng = np.random.default_rng(100)
    for name, draws in mixtures.items():
        cells = [
            shares(in_channels(*(draw(rng, n) for draw in draws)) for _ in range(CURVES_PER_CELL // n))
            for n in (30, 100, 1000)
        ]
        print(name, *cells, sep=" | ", flush=True)
    tied = [in_channels(*tied_channels(rng, 100)) for _ in range(40)]
    jointly = np.mean([ex.outliers(curves).flagged[:3] for curves in tied])
    alone = np.mean([ex.outliers(curves.channel("b")).flagged[:3] for curves in tied])
    print(f"Channels that go against each other: {jointly:.0%} found jointly, and {alone:.0%} in one channel")


def stretches():
    print(
        "Faults of 1, 6 and 20 points: the share flagged, and the mean overlap of stretch and fault (Jaccard)"
    )
    kinds = {"Gaussian": gaussian} | {name: (SKEWED | UNSEEN)[name] for name in FAULTY_KINDS}
    rng = np.random.default_rng(100)
    for name, draw in kinds.items():
        cells = []
        for width in 1, 6, 20:
            overlaps = []
            for _ in range(FAULTY_SAMPLES):
                values, faults = with_faults(rng, draw(rng, 100), 6, width)
                found = ex.outliers(ex.Curves(values, T))
                for row in np.flatnonzero(found.flagged[:3]):
                    named = found.odd_stretch(row).covers(T)
                    overlaps.append((named & faults[row]).sum() / (named | faults[row]).sum())
            cells.append(f"{len(overlaps) / (3 * FAULTY_SAMPLES):.0%}, {np.mean(overlaps or np.nan):.2f}")
        print(name, *cells, sep=" | ", flush=True)


def fences():
    print("Sun and Genton's fences at n = 100: planted outliers found, and clean curves outside")
    for model in 1, 2, 3:
        drawn = [ex.contaminated(model, share=0.05, seed=100 + seed) for seed in range(40)]
        outside = np.concatenate([ex.sun_genton_boxplot(sample.curves).outside for sample in drawn])
        odd = np.concatenate([sample.planted for sample in drawn])
        print(f"Model {model}: {outside[odd].mean():.0%}, {outside[~odd].mean():.1%}")
    rng = np.random.default_rng(100)
    for name, draw in SKEWED.items():
        outside = [ex.sun_genton_boxplot(ex.Curves(draw(rng, 100))).outside for _ in range(20)]
        print(f"Clean, {name}: {np.mean(outside):.1%}")


def peers():
    from skfda import FDataGrid
    from skfda.exploratory.outliers import directional_outlyingness_stats
    from skfda.exploratory.visualization import Boxplot

    for n, m in (200, 100), (2000, 200):
        curves = ex.contaminated(2, n=n, m=m).curves
        for ours, theirs in (
            (ex.sun_genton_boxplot, Boxplot),
            (ex.directional_outlyingness, directional_outlyingness_stats),
        ):
            show(
                f"`{ours.__name__}`, {n:,} × {m}",
                seconds(ours, lambda curves=curves: [ex.Curves(curves.values, curves.grid)]),
                "scikit-fda",
                seconds(theirs, lambda curves=curves: [FDataGrid(curves.values, curves.grid)]),
            )


if __name__ == "__main__":
    usual = clean, gaussian_kernels, planted, designs, samples, channels, stretches, fences
    parts = {part.__name__: part for part in (*usual, peers)}
    for part in [parts[name] for name in sys.argv[1:]] or usual:
        part()
