"""Writes depth.json: python -m tests.reference.depth. Needs scikit-fda, and Rscript with fda.

scikit-fda integrates by Simpson's rule, so its pointwise values are integrated here by the trapezoid rule.
"""

import json
import subprocess
from pathlib import Path

import numpy as np
from skfda import FDataGrid
from skfda.exploratory.depth.multivariate import SimplicialDepth
from skfda.exploratory.outliers import BoxplotOutlierDetector, directional_outlyingness_stats

import explorer as ex
from tests.rkhs.outlier_samples import without_ties

FBPLOT = """found <- fda::fbplot(t(as.matrix(read.table("stdin"))), method = "MBD", plot = FALSE)
cat(format(found$depth, digits = 15), "\\n", found$outpoint - 1, "\\n", found$medcurve - 1)"""


def by_scikit_fda(curves):
    data = FDataGrid(curves.values, curves.grid)

    def mean(pointwise):
        return np.trapezoid(pointwise, curves.grid) / np.ptp(curves.grid)

    outlyingness = directional_outlyingness_stats(data).directional_outlyingness[..., 0]
    return {
        "depth": mean(SimplicialDepth()(data.data_matrix)).round(10).tolist(),
        "outside": np.flatnonzero(BoxplotOutlierDetector().fit_predict(data) < 0).tolist(),
        "magnitude": mean(outlyingness).round(10).tolist(),
        "shape": mean((outlyingness - mean(outlyingness)[:, None]) ** 2).round(10).tolist(),
    }


def by_r(curves):
    rows = "\n".join(" ".join(map(repr, row)) for row in curves.values.tolist())
    printed = subprocess.check_output(["Rscript", "-e", FBPLOT], input=rows, text=True)
    depth, outside, median = (list(map(float, line.split())) for line in printed.splitlines())
    return {"depth": depth, "outside": list(map(int, outside)), "median": int(median[0])}


if __name__ == "__main__":
    numbers = {
        "scikit-fda": {
            name: by_scikit_fda(ex.load_curves(name)) for name in ("growth", "canadian_temperature")
        },
        "R": {"gasoline": by_r(without_ties(ex.load_curves("gasoline")))},
    }
    Path(__file__).with_suffix(".json").write_text(json.dumps(numbers) + "\n")
