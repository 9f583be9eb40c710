"""Large files such as a user might bring, for timing the pages on data that nothing was tuned to."""

import numpy as np
import pandas as pd

from explorer.app.catalogue import all_pages
from explorer.app.opening import opening_settings
from explorer.sources.data_sets import CURVES, TABLE
from explorer.sources.loading import load
from explorer.sources.workspace import Workspace
from tests.sessions import open_session, tabs_of

SPECTRA, WAVELENGTHS, ROWS = 2000, 500, 20_000


def spectra(random):
    """Three bands whose heights and places vary, on a sloping baseline."""
    grid, batch = np.linspace(1100, 2098, WAVELENGTHS), random.integers(2, size=SPECTRA)
    heights = (
        random.lognormal(sigma=0.2, size=(3, SPECTRA, 1))
        + 0.15 * batch[:, None] * np.eye(3)[1, :, None, None]
    )
    places = np.reshape([1300, 1650, 1930], (3, 1, 1)) + random.normal(scale=8, size=(SPECTRA, 1))
    values = (heights * np.exp(-(((grid - places) / 60) ** 2))).sum(axis=0)
    values += random.normal(scale=1e-4, size=(SPECTRA, 1)) * (grid - 1100) + random.normal(
        0, 0.01, values.shape
    )
    about = {
        "id": [f"sample {number}" for number in range(SPECTRA)],
        "class": np.array(["old", "new"])[batch],
        "protein": 10 * heights[0, :, 0] + random.normal(scale=0.2, size=SPECTRA),
    }
    return pd.concat([pd.DataFrame(about), pd.DataFrame(values, columns=grid.astype(int))], axis=1)


def survey(random):
    east, north, depth, age = random.random((4, ROWS))
    level = np.sin(5 * east) + north * depth + random.normal(scale=0.3, size=ROWS)
    kind = np.where(level + random.normal(scale=0.3, size=ROWS) > 0.4, "clay", "sand")
    return pd.DataFrame(
        {"east": east, "north": north, "depth": depth, "age": age, "class": kind, "level": level}
    )


def write_files(folder):
    """By the form of data that each holds."""
    random, paths = (
        np.random.default_rng(4711),
        {CURVES: folder / "spectra.csv", TABLE: folder / "survey.csv"},
    )
    for table, path in zip((spectra(random), survey(random)), paths.values(), strict=True):
        table.to_csv(path, index=False, float_format="%.5g")
    return paths


def file_for(name, paths):
    return next((paths[form] for form in all_pages()[name].source.forms if form in paths), None)


def own_tabs(name, path):
    """Each tab, with the settings that open it on this file."""
    page, workspace = all_pages()[name], Workspace()
    load(workspace, str(path), page.source.forms)
    opening = opening_settings(page, workspace, {})
    session = open_session(name, live=True, workspace=workspace)
    session.model.apply(opening)
    tabs = tabs_of(session)
    session.close()
    return workspace, [(tab, opening | tab) for tab in tabs]
