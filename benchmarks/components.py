"""Smoothed, rotated and joint components, and fits in a basis, against R's fda: python -m benchmarks.components

Needs Rscript with fda. It also counts the false alarms of `covariation` on awkward designs.
"""

import subprocess
from pathlib import Path

import numpy as np

import explorer as ex
from benchmarks.timing import seconds, show
from explorer.stats.threads import keep_to_one_thread
from tests.components.designs import NULL_DESIGNS
from tests.components.waves import COMPARED

TASKS = {
    "smoothed": ("`fpca`, smoothed, 30 × 201", "`pca.fd`"),
    "varimax": ("`fpca`, varimax, 30 × 201", "`varmx.pca.fd`"),
    "joint": ("`fpca`, two channels, 30 × 201", "`pca.fd`"),
    "bspline": ("`basis_fit`, 13 B-splines, 201 rows", "`smooth.basis`"),
    "fourier": ("`basis_fit`, 9 Fourier functions, 201 rows", "`smooth.basis`"),
}
STUDIES, SPARSE_STUDIES = 2000, 200


def against_r():
    script = Path(__file__).with_suffix(".R")
    lines = subprocess.run(["Rscript", script], capture_output=True, text=True, check=True).stdout
    for name, theirs, *numbers in map(str.split, lines.splitlines()):
        task, peer = TASKS[name]
        show(task, seconds(COMPARED[name]), f"R's {peer}", float(theirs))
        print(f"    largest difference: {np.abs(COMPARED[name]() - np.array(numbers, float)).max():.1e}")


def false_alarms():
    for name, design in NULL_DESIGNS.items():
        rng, studies = np.random.default_rng(0), SPARSE_STUDIES if name == "sparse" else STUDIES
        found = [ex.covariation(design(rng), permutations=99, seed=seed).found for seed in range(studies)]
        print(f"| {design.__doc__} | {np.mean(found):.1%} of {studies:,} |", flush=True)


if __name__ == "__main__":
    keep_to_one_thread()
    against_r()
    false_alarms()
