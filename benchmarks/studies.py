"""Studies on one core and on two, the page's slider, and each experiment against its theory.

python -m benchmarks.studies. It needs two idle cores, and no peer.
"""

import os
import subprocess
import sys
import time
from functools import partial
from itertools import cycle

import numpy as np
from joblib import Parallel, delayed

import explorer as ex
from benchmarks.timing import peak_megabytes, seconds, show
from explorer.stats.studies.experiments import spline_errors
from tests.sessions import open_session

SEED = 4711
IN_FULL = {"gcv": 150, "coverage": 300, "classifiers": 40, "outliers": 60, "priors": 500, "components": 600}


def timed(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def command(cores, *settings):
    """The seconds that `run studies` takes, start-up included, and what it prints."""
    line = [sys.executable, "-m", "explorer", "run", "studies", "--set", f"seed={SEED}", *settings]
    limited = os.environ | {"LOKY_MAX_CPU_COUNT": str(cores)}
    return timed(lambda: subprocess.run(line, env=limited, capture_output=True, check=True).stdout)


def cores():
    for name, replicates in (("rate", 200), ("classifiers", 30)):
        (one, alone), (two, pooled) = (
            timed(
                lambda name=name, replicates=replicates, workers=workers: ex.study(name, seed=SEED).run(
                    replicates=replicates, workers=workers
                )
            )
            for workers in (1, 2)
        )
        assert np.array_equal(alone.values, pooled.values, equal_nan=True)
        show(f"Study `{name}`, {replicates} replicates, two workers", two, "one worker", one)
    (one, alone), (two, pooled) = (command(count, "replicates=600") for count in (1, 2))
    assert alone == pooled
    show("`run studies`, 600 replicates, two cores, start-up included", two, "one core", one)


def overhead():
    def trivial(seed):
        return seed % 7

    for name, function, count in (("splines", spline_errors, 2000), ("trivial replicates", trivial, 100_000)):
        run = partial(ex.study(function).run, workers=2)
        run(replicates=20)  # each is timed with its workers running
        ours, _ = timed(partial(run, replicates=count))
        calls = [delayed(function)(seed=seed) for seed in range(count)]
        Parallel(2)(calls[:20])
        show(
            f"{count:,} {name}, two workers",
            ours,
            "joblib alone",
            timed(lambda calls=calls: Parallel(2)(calls))[0],
        )


def page():
    session = open_session("studies", seed=SEED)
    show("The opening study, with workers to start", timed(session.frame)[0])
    show("The opening study, with workers running", timed(open_session("studies", seed=SEED + 1).frame)[0])
    session.frame([{"replicates": "300"}])
    counts = cycle(range(100, 300, 7))
    show("A move among kept replicates", seconds(lambda: session.frame([{"replicates": str(next(counts))}])))
    held = peak_megabytes(lambda: open_session("studies", seed=SEED + 2, replicates=100).frame())
    print(f"Peak memory of a visitor's study of 100 replicates: {held:.1f} MB")


def accuracy():
    result = ex.study("rate", seed=SEED).run(replicates=200)
    print(f"rate: slopes {result.slope.round(3)} ± {result.slope_se.round(3)}; theory {result.design.rate}")
    for name, replicates in IN_FULL.items():
        result = ex.study(name, seed=SEED).run(replicates=replicates)
        summary = result.summary
        setting = next(iter(summary))
        for row in np.flatnonzero(summary[setting] == summary[setting][-1]):
            series = summary.get("method", summary["measure"])[row]
            mean, se, theory = (summary[key][row] for key in ("mean", "se", "theory"))
            print(
                f"{name}, {setting} = {summary[setting][row]}, {series}: {mean:.4g} ± {se:.2g}; theory {theory:.4g}"
            )


if __name__ == "__main__":
    page()
    cores()
    overhead()
    accuracy()
