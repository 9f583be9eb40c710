"""The public functions that no page's opening script calls, for `benchmarks.scaling`."""

from functools import partial
from itertools import count

import numpy as np
import pandas as pd

import explorer as ex

SEED = 4711
LENGTHS = count(0.2, 1e-6)  # equal kernels would share their spectra


def other_calls(n, folder):
    """Each is made afresh for every timing, so that nothing is remembered."""
    rng, kernel = np.random.default_rng(SEED), ex.kernels.Matern(next(LENGTHS), 1.5)
    curves = ex.simulate(kernel, n=n, m=100, seed=SEED, shift=np.sin(np.linspace(0, 9, 100)) / 2)
    x = rng.standard_normal((n, 20))
    y = x[:, :3].sum(axis=1) + rng.standard_normal(n)
    table = pd.DataFrame(x).add_prefix("x")
    lat, lon = np.degrees(np.arcsin(rng.uniform(-1, 1, n))), rng.uniform(-180, 180, n)
    grid = np.arange(1, n // 2 + 1) / (n // 2)
    pair = ex.Curves({"position": curves.values, "drift": curves.values.cumsum(axis=1)}, info={"dose": y})
    doses = pd.DataFrame({"id": curves.ids, "dose": y}).sample(frac=1, random_state=SEED)
    if not (path := folder / f"{n}.csv").exists():
        pd.DataFrame(curves.values, columns=curves.grid).to_csv(path, index=False)
    return [
        partial(ex.as_cases, curves),
        partial(ex.as_numbers, y.astype(str)),
        partial(ex.basis_fit, x[:, 0], y),
        partial(ex.bayes_error, kernel, np.sin(grid), grid),
        partial(ex.centroid_rule, curves, n_components=5),
        partial(ex.classify, curves),
        partial(ex.covariation, pair),
        partial(ex.cross_validated_discriminant, curves),
        partial(ex.curve_splines, curves),
        partial(ex.direction_variances, 1 / np.outer([1, 2], np.arange(1, n // 20 + 1))),
        partial(ex.embedding_path, ex.squared_distances(curves, most=n // 20)),
        partial(ex.join, curves, doses),
        partial(ex.lasso, x, y),
        partial(ex.load_curves, "phoneme"),
        partial(ex.load_table, "electricity"),
        partial(ex.minimise_kurtosis, curves),
        partial(ex.planted_humps, n=n),
        partial(ex.prepare, curves, smooth=True, derivative=1),
        partial(ex.read_curves, path),
        partial(ex.read_table, path),
        partial(ex.regress, curves, y),
        partial(ex.rename_columns, pair, {"dose": "dose (mg)"}),
        partial(ex.select_points, curves, n_points=5),
        partial(ex.series_prior, curves),
        partial(ex.smooth_curves, curves),
        partial(ex.spectrum, kernel, grid),
        partial(ex.sphere_spline, lat, lon, np.sin(np.radians(lat)) + y / 10),
        partial(ex.split_x, n=n),
        partial(ex.squared_distances, curves),
        partial(ex.stored_as, curves, m=20, storage="bspline"),
        partial(ex.subsample, curves, n=n // 2),
        partial(ex.table_cases, table),
        partial(ex.table_of, pair),
    ]
