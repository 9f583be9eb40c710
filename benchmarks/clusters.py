"""Clustering against scikit-fda's k-means, and how often the automatic number is right: python -m benchmarks.clusters"""

import argparse
from functools import partial

import numpy as np

import explorer as ex
from benchmarks.timing import seconds, show
from tests.clusters.populations import ONE, SEVERAL

SIZES = (25, 100)


def within_squares(curves, labels):
    parts = [curves.values[labels == label] for label in np.unique(labels)]
    return sum(((part - part.mean(axis=0)) ** 2 @ curves.weights).sum() for part in parts)


def speed():
    from skfda import FDataGrid
    from skfda.ml.clustering import KMeans

    for name, planted in ("three clusters", 3), ("one population", 1):
        curves = ex.simulate_clusters(ex.kernels.Brownian(), n_clusters=planted, n=1000, m=200)

        def fresh(curves=curves):
            return (ex.Curves(curves.values, curves.grid),)

        peer, data = KMeans(n_clusters=3, n_init=10, random_state=0), FDataGrid(curves.values, curves.grid)
        ours, theirs = seconds(lambda own: ex.cluster(own, 3).labels, fresh), seconds(partial(peer.fit, data))
        show(f"k-means, k = 3, ten starts, 1,000 × 200, {name}", ours, "scikit-fda", theirs)
        show(f"The automatic choice, {name}", seconds(ex.cluster, fresh))
        ratio = within_squares(curves, ex.cluster(curves, 3).labels) / within_squares(curves, peer.labels_)
        print(f"Our sum of squares within clusters is {ratio:.5f} times scikit-fda's.")


def rates(samples, sizes, **options):
    print("| Curves | " + " | ".join(f"n = {n}" for n in sizes) + " |\n|---" + "|---" * len(sizes) + "|")
    for name, make in (ONE | SEVERAL).items():
        shares = []
        for n in sizes:
            rng = np.random.default_rng([2, n])
            drawn = (make(rng, n) for _ in range(samples))
            right = [
                ex.cluster(one, **options).n_clusters == len(set(one.info.get("truth", [0]))) for one in drawn
            ]
            shares.append(f"{np.mean(right):.0%}")
        print(f"| {name} | {' | '.join(shares)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["speed", "rates"], default="speed")
    parser.add_argument("--samples", type=int, default=50)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--method", default="auto")
    parser.add_argument("--metric", default="l2")
    asked = parser.parse_args()
    if asked.part == "speed":
        speed()
    else:
        rates(asked.samples, asked.sizes, method=asked.method, metric=asked.metric)


if __name__ == "__main__":
    main()
