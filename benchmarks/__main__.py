"""Runs every benchmark in turn: python -m benchmarks. docs/performance.md says what they need."""

import subprocess
import sys

RUNS = [
    "pages",
    "pages --large",
    "scaling",
    "classroom",
    "neighbours",
    "limits",
    "calibration",
    "heavy_tails",
    "spline_noise",
    "clusters",
    "clusters rates",
    "first_look",
    *(
        "first_methods",
        "data",
        "components",
        "rkhs",
        "prediction",
        "covariance",
        "effects",
        "trajectories",
        "alignment",
        "splines",
        "distances",
        "hdlss",
        "studies",
    ),
]

failed = []
for run in RUNS:
    print(f"\n## {run}\n", flush=True)
    name, *options = run.split()
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *options]).returncode:
        failed.append(run)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
