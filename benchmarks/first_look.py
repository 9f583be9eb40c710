"""How often a first look finds something in pure noise, and how long it takes: python -m benchmarks.first_look [FILES]"""

import sys
from collections import Counter

import numpy as np

import explorer as ex
from benchmarks.timing import seconds, show
from explorer.stats.threads import keep_to_one_thread
from tests.overview.noise import KINDS, noise_file, with_idle_columns

FILES = 100
SIZES = (100, 100), (2000, 200), (20_000, 200), (200, 5000)


def rates(files, seed=1):
    print("| Noise | Files with a finding | By topic |\n|---|---|---|")
    for kind in KINDS:
        rng = np.random.default_rng(seed)
        found = [ex.first_look(noise_file(kind, rng)).found for _ in range(files)]
        topics = Counter(topic for own in found for topic in own if own[topic])
        by_topic = ", ".join(f"{topic} {times}" for topic, times in topics.most_common())
        print(f"| {kind} | {np.mean([any(own.values()) for own in found]):.0%} | {by_topic} |", flush=True)


def speed():
    for n, m in SIZES:
        curves = ex.simulate(ex.kernels.Brownian(), n=n, m=m, seed=3, shift=np.sin)
        curves = with_idle_columns(np.random.default_rng(3), curves)
        show(f"{n:,} × {m:,}", seconds(ex.first_look, lambda curves=curves: [curves.select()]))


if __name__ == "__main__":
    keep_to_one_thread()
    rates(int(sys.argv[1]) if sys.argv[1:] else FILES)
    speed()
