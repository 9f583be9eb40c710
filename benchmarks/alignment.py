"""`align` against scikit-fda and fdasrsf, on curves whose warps are known: python -m benchmarks.alignment [CASE ...]

Each peer has its default settings, and is tried on the curves as they are and on their smoothing splines.
"""

import contextlib
import io
import sys
import time

import numpy as np

import explorer as ex
from explorer.stats.threads import keep_to_one_thread
from tests.alignment.known_warps import CASES, spread_left, warped

NOISES = (0.03, 0.1)
SEED = 100


def by_align(curves):
    return ex.align(curves).warps


def by_scikit_fda(curves):
    from skfda import FDataGrid
    from skfda.preprocessing.registration import FisherRaoElasticRegistration

    registration = FisherRaoElasticRegistration()
    registration.fit_transform(FDataGrid(curves.values, curves.grid))
    return registration.warping_(curves.grid)[..., 0]


def by_fdasrsf(curves):
    from fdasrsf import fdawarp

    registration = fdawarp(curves.values.T.copy(), curves.grid.copy())
    with contextlib.redirect_stdout(io.StringIO()):
        registration.srsf_align(parallel=False)
    return registration.gam.T


def judged(method, curves, clocks):
    """The share of the timing's spread that is left, and the seconds of processor time."""
    started = time.process_time()
    warps = method(curves)
    seconds = time.process_time() - started
    return spread_left(warps, clocks), seconds


def main():
    keep_to_one_thread()
    for method in by_align, by_scikit_fda, by_fdasrsf:
        method(warped("two peaks", 0.03, 0, n=4, m=20)[0])
    by_align(warped("two peaks", 0.03, 0)[0])
    print(
        "| Curves | Noise | `align` | scikit-fda: raw, smoothed | fdasrsf: raw, smoothed | ms | Fastest peer, ms | |"
    )
    for case in sys.argv[1:] or CASES:
        for noise in NOISES:
            curves, clocks = warped(case, noise, SEED)
            left, seconds = judged(by_align, curves, clocks)
            given = curves, ex.smooth_curves(curves)
            peers = np.array(
                [[judged(peer, own, clocks) for own in given] for peer in (by_scikit_fda, by_fdasrsf)]
            )
            theirs = " | ".join(f"{raw:.1%}, {smoothed:.1%}" for raw, smoothed in peers[..., 0])
            fastest = peers[..., 1].min()
            times = f"{1000 * seconds:.0f} | {1000 * fastest:,.0f} | {fastest / seconds:.0f}×"
            print(f"| {case} | {noise} | {left:.1%} | {theirs} | {times} |", flush=True)


if __name__ == "__main__":
    main()
