"""The coverage of `effects`, and its bands beside spm1d's tests: python -m benchmarks.effects [peer large bands]

`peer` needs spm1d.
"""

import sys
from itertools import combinations

import numpy as np

import explorer as ex
from benchmarks.timing import peak_megabytes, seconds, show
from explorer.stats.threads import keep_to_one_thread
from tests.effects.coverage import GAPPED_STUDIES, STUDIES, coverage

DRAWS = 999


def bands():
    print("| Design | Samples in which a term's bands hold the whole truth |")
    for name, study in (STUDIES | GAPPED_STUDIES).items():
        shares = coverage(study, 2000 if name in STUDIES else 500)
        cells = [f"{term} " * (len(shares) > 1) + f"{share:.1%}" for term, share in shares.items()]
        print(f"| {name} | {', '.join(cells)} |", flush=True)


def peer():
    """spm1d gets each subject's mean curve at each speed."""
    from spm1d.stats import nonparam

    walking = ex.load_curves("walking_force")
    cells, means = walking.design.cells, walking.design.average(walking.values)
    by_speed = means[np.lexsort((cells.subject, cells.group))].reshape(3, -1, walking.m)

    def compare(title, curves, theirs):
        by_peer = np.abs(theirs.z) > theirs.zstar
        ours = ex.pointwise_test(curves).p_values <= 0.05, ex.effects(curves).p_values["speed"] <= 0.05
        counts = [f"{marked.sum()} ({(marked & by_peer).sum()})" for marked in ours]
        print(f"| {title} | {by_peer.sum()} | {' | '.join(counts)} |")

    def anova():
        return nonparam.anova1rm(means, cells.group, cells.subject).inference(0.05, iterations=DRAWS + 1)

    print("| Speeds | Points marked by spm1d | `pointwise_test` (shared with spm1d) | `effects` (shared) |")
    for pair in combinations(range(3), 2):
        speeds = [walking.classes[at] for at in pair]
        paired = nonparam.ttest_paired(*by_speed[list(pair)]).inference(0.05, two_tailed=True, iterations=-1)
        compare(" and ".join(speeds), walking.of_classes(*speeds), paired)
    np.random.seed(0)  # noqa: NPY002
    compare("all three", walking, anova())
    ours = seconds(lambda curves: ex.effects(curves, draws=DRAWS).p_values, lambda: [walking.select()])
    show("`effects` on walking_force, 999 draws", ours, "spm1d's anova1rm", seconds(anova))


def large():
    scans = ex.load_curves("dti_visits")
    show(
        "`effects` of pasat, visit and sex on dti_visits",
        seconds(lambda: ex.effects(scans, ["pasat", "visit", "sex"])),
    )
    trial = ex.with_effects(ex.simulate(ex.kernels.Brownian(), n=20_000, m=200))

    def fit():
        return ex.effects(trial, ["visit:group", "age"], draws=DRAWS).p_values

    show(f"`effects`, four terms, 20,000 × 200, 999 draws ({peak_megabytes(fit):.0f} MB)", seconds(fit))


if __name__ == "__main__":
    keep_to_one_thread()
    parts = {part.__name__: part for part in (peer, large, bands)}
    for name in sys.argv[1:] or parts:
        parts[name]()
