"""The RKHS chapter's speed against its peers, and its accuracy: python -m benchmarks.rkhs [PART ...]

The part `speed` needs scikit-fda, fdatools, fdars and gx2.
"""

import sys
import warnings

import numpy as np
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import explorer as ex
from benchmarks.timing import peak_megabytes, seconds, show
from explorer.estimators import AutoClassifier

kernels = ex.kernels
# Kernel, difference, classes, training curves, and the sd of added white noise.
UNSEEN = [
    (kernels.Brownian(), "points", 2, 100, 0),
    (kernels.Matern(0.2), "smooth", 2, 60, 0.3),
    (kernels.OrnsteinUhlenbeck(0.1), "smooth", 3, 120, 0),
    (kernels.IntegratedBrownian(), "points", 2, 80, 0.001),
    (kernels.Gaussian(0.1), "clusters", 2, 120, 0.1),
    (kernels.BrownianBridge(), "covariance", 2, 100, 0),
    (kernels.FractionalBrownian(0.2), "smooth", 2, 40, 0.5),
]


def two_classes(n, m):
    return ex.simulate(kernels.Brownian(), n=n, m=m, seed=7, shift=lambda t: np.sin(7 * t) / 2)


def afresh(work, curves):
    """A copy has none of the original's remembered results."""
    return seconds(work, lambda: [curves.select()], budget=0.7)


def with_boxplot(curves):
    return ex.outliers(curves).boxplot()


def speed():
    import fdars
    import fdatools
    import gx2
    from skfda import FDataGrid
    from skfda.exploratory.visualization import Boxplot
    from skfda.ml.classification import LogisticRegression
    from skfda.preprocessing.dim_reduction.variable_selection import RKHSVariableSelection

    for n, m in (200, 100), (2000, 500):
        curves = two_classes(n, m)
        data = FDataGrid(curves.values, curves.grid)
        theirs = seconds(lambda: RKHSVariableSelection(5).fit(data, curves.labels), budget=0.7)  # noqa: B023
        show(
            f"RKVS, five points, {n} × {m}",
            afresh(lambda own: ex.select_points(own, n_points=5), curves),
            "scikit-fda",
            theirs,
        )

    small = two_classes(200, 100)
    theirs = seconds(
        lambda: LogisticRegression(max_features=5).fit(FDataGrid(small.values, small.grid), small.labels)
    )
    show(
        "Five logistic points, 200 × 100",
        afresh(lambda own: ex.logistic(own, n_points=5), small),
        "scikit-fda",
        theirs,
    )

    values = np.random.default_rng(0).standard_normal((5000, 1000)).cumsum(axis=1)
    large = ex.Curves(values)
    ours = afresh(with_boxplot, large)
    for peer, work in {
        "scikit-fda": lambda: Boxplot(FDataGrid(values)),
        "fdatools": lambda: fdatools.stats.boxplot(values.T),
        "fdars": lambda: fdars.depth.functional_boxplot(values),
    }.items():
        show("Outliers and boxplot, 5000 × 1000", ours, peer, seconds(work, budget=0.5))
    copy = large.select()
    print(
        f"Outliers and boxplot on {values.nbytes / 1e6:.0f} MB: peak {peak_megabytes(lambda: with_boxplot(copy)):.0f} MB"
    )

    eigenvalues = ((np.arange(1, 101) - 0.5) * np.pi) ** -2
    weights, x = (eigenvalues / (eigenvalues + 0.001)) ** 2, np.linspace(3, 30, 200)

    def by_gx2():
        return gx2.cdf(x, weights, np.ones(100), np.zeros(100), 0, 0, side="upper")

    np.testing.assert_allclose(ex.WeightedChiSquare(weights).sf(x), by_gx2(), atol=1e-5)
    show(
        "200 weighted chi-square p-values",
        seconds(lambda: ex.WeightedChiSquare(weights).sf(x)),
        "gx2",
        seconds(by_gx2),
    )
    show("The whole comparison on tecator", afresh(ex.compare_classifiers, ex.load_curves("tecator")))


def accuracy(train, curves):
    splits = StratifiedShuffleSplit(10, train_size=2 / 3, random_state=0).split(curves.values, curves.labels)
    return np.mean(
        [
            (train(curves.select(old)).predict(curves.select(new)) == curves.labels[new]).mean()
            for old, new in splits
        ]
    )


def classifiers():
    growth, tecator = ex.load_curves("growth"), ex.load_curves("tecator")
    print(f"Accuracy of RKHS logistic on growth: {accuracy(ex.logistic, growth):.3f}")
    print(
        f"Accuracy of auto on growth: {accuracy(ex.classify, growth):.3f}, on tecator: {accuracy(ex.classify, tecator):.3f}"
    )
    errors = []
    for seed in range(3):
        labels = np.random.default_rng(seed).permutation(np.arange(growth.n) % 2)
        errors.append(
            ex.compare_classifiers(ex.Curves(growth.values, growth.grid, labels)).column("cv_error")
        )
    print("Errors with shuffled labels, auto first:", np.mean(errors, axis=0).round(2))


def unseen():
    ridge = make_pipeline(StandardScaler(), LogisticRegressionCV(max_iter=300))
    for kernel, difference, classes, n, noise in UNSEEN:
        scores = []
        for seed in range(3):
            curves = ex.simulate_classes(
                kernel, difference=difference, n_classes=classes, signal=3, n=n + 1000, m=40, seed=seed
            )
            x, y = (
                curves.values + noise * np.random.default_rng(seed).standard_normal(curves.values.shape),
                curves.labels,
            )
            rivals = AutoClassifier(), KNeighborsClassifier(1), ridge
            scores.append([rival.fit(x[:n], y[:n]).score(x[n:], y[n:]) for rival in rivals])
        auto, nearest, linear = np.mean(scores, axis=0)
        name = f"{type(kernel).__name__}, {difference}, n = {n}"
        print(f"{name}: auto {auto:.3f}, 1-nearest-neighbour {nearest:.3f}, ridge logistic {linear:.3f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # the peers' own
    parts = {part.__name__: part for part in (speed, classifiers, unseen)}
    for name in sys.argv[1:] or parts:
        parts[name]()
