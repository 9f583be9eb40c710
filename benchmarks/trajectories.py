"""`trajectories` against refund::fpca.sc: python -m benchmarks.trajectories [peer coverage large]

The part `peer` needs Rscript with refund.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import explorer as ex
from benchmarks.timing import seconds, show
from explorer.stats.threads import keep_to_one_thread
from explorer.stats.visits import visits
from tests.trajectories.studies import cd4_with_one_visit_hidden, simulated_at_cd4_visits

SEEDS = range(100, 130)
KERNELS = {
    "Matérn, ℓ = 0.3": ex.kernels.Matern(0.3),
    "Gaussian, ℓ = 0.2": ex.kernels.Gaussian(0.2),
    "Periodic": ex.kernels.Periodic(1),
    "Brownian": ex.kernels.Brownian(),
    "Ornstein–Uhlenbeck, ℓ = 0.5": ex.kernels.OrnsteinUhlenbeck(0.5),
    "Integrated Brownian": ex.kernels.IntegratedBrownian(),
}
SIZES = (20, 5), (100, 2), (100, 5), (100, 15), (1000, 5)  # subjects, and their mean number of visits


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors)))


def refund_fits(tables, cd4):
    """The paths and their standard errors for each table, and the seconds for `cd4` itself."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.savetxt(folder / "grid.txt", cd4.grid)
        np.savetxt(folder / "whole.txt", visits(cd4))
        for number, table in enumerate(tables):
            np.savetxt(folder / f"visits{number}.txt", table)
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), folder], check=True)
        fits = [np.split(np.loadtxt(folder / f"paths{number}.txt"), 2) for number in range(len(tables))]
        return fits, float((folder / "seconds.txt").read_text())


def peer():
    cd4 = ex.load_curves("cd4")
    hidden, simulated = (
        [make(seed) for seed in SEEDS] for make in (cd4_with_one_visit_hidden, simulated_at_cd4_visits)
    )
    theirs, their_seconds = refund_fits([table for table, _ in hidden + simulated], cd4)
    ours = [ex.trajectories(ex.Curves(table, cd4.grid)) for table, _ in hidden + simulated]
    rows = []
    for (_, held_out), fit, (paths, _) in zip(hidden, ours, theirs, strict=False):
        rows.append([rmse((own - cd4.values)[held_out]) for own in (fit.fitted, paths)])
    print("| Held-out RMSE on cd4 | {:.1f} | {:.1f} |".format(*np.mean(rows, axis=0)))
    print("Split by split:", np.round(rows, 1).tolist())
    rows = []
    for (_, truth), fit, (paths, errors) in zip(
        simulated, ours[len(SEEDS) :], theirs[len(SEEDS) :], strict=True
    ):
        low, high = fit.band()
        covered = (low <= truth) & (truth <= high), np.abs(paths - truth) <= 1.96 * errors
        rows.append([rmse(fit.fitted - truth), rmse(paths - truth), *map(np.mean, covered)])
    print(
        "| RMSE of simulated paths | {:.1f} | {:.1f} |\n| Their coverage | {:.1%} | {:.1%} |".format(
            *np.mean(rows, axis=0)
        )
    )

    def with_bands(curves):
        fit = ex.trajectories(curves)
        return fit.fitted, fit.band()

    show(
        "`trajectories` with bands, `cd4`",
        seconds(with_bands, lambda: [cd4.select()]),
        "refund::fpca.sc",
        their_seconds,
    )


def coverage():
    print("| Paths |", " | ".join(f"{n:,} × {each}" for n, each in SIZES), "|")
    for name, kernel in KERNELS.items():
        shares = []
        for n, each in SIZES:
            truths = (
                ex.simulate_visits(kernel, n=n, visits=each, seed=seed) for seed in range(min(2000 // n, 30))
            )
            shares.append(np.mean([truth.coverage(ex.trajectories(truth.curves)) for truth in truths]))
        print(f"| {name} |", " | ".join(f"{share:.1%}" for share in shares), "|", flush=True)


def large():
    truth = ex.simulate_visits(ex.kernels.Matern(0.3), n=20_000, m=60)
    started = time.process_time()
    share = truth.coverage(ex.trajectories(truth.curves))
    show(f"`trajectories` with bands, 20,000 subjects; they cover {share:.1%}", time.process_time() - started)


if __name__ == "__main__":
    keep_to_one_thread()
    for part in sys.argv[1:] or ("peer", "coverage", "large"):
        {"peer": peer, "coverage": coverage, "large": large}[part]()
