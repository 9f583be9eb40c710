"""Two channels of six curves, and the ways in which people save them."""

from itertools import product

import numpy as np

from explorer.data.files import DataFile
from tests.data.files import GRID, IDS, LABELS, VALUES, file, saved, text, turned, wide, workbook

HIP, KNEE = VALUES, (40 + 9 * VALUES[::-1, ::-1]).round(3)
BOTH = {"hip": HIP, "knee": KNEE}
POINTS = [f"{t:g}" for t in GRID]
CURVES = range(len(IDS))


def value_columns():
    cells = product(CURVES, range(len(GRID)))
    return [
        ["id", "label", "t", "hip", "knee"],
        *([IDS[i], LABELS[i], GRID[j], HIP[i, j], KNEE[i, j]] for i, j in cells),
    ]


def long_with_column(heading="joint"):
    cells = product(CURVES, range(len(GRID)), BOTH)
    body = [[IDS[i], LABELS[i], GRID[j], name, BOTH[name][i, j]] for i, j, name in cells]
    return [["id", "label", "t", heading, "value"], *body]


def rows_with_column():
    """The knees come in another order, and a unit stands beside each."""
    hips = [[IDS[i], LABELS[i], "hip", "deg", *HIP[i]] for i in CURVES]
    knees = [[IDS[i], LABELS[i], "knee", "rad", *KNEE[i]] for i in reversed(CURVES)]
    return [["id", "label", "channel", "units", *POINTS], *hips, *knees]


def blocks(pattern="{name}_{t}"):
    return wide([pattern.format(name=name, t=t) for name in BOTH for t in POINTS], np.hstack([HIP, KNEE]))


def interleaved():
    return wide([f"{name}{t}" for t in POINTS for name in BOTH], np.dstack([HIP, KNEE]).reshape(len(IDS), -1))


def blocks_under_merged_cells():
    above = ["", "", *(name * (t == POINTS[0]) for name in BOTH for t in POINTS)]
    return [above, *blocks("{t}")]


def columns(pattern="{id}_{name}"):
    curves = [[pattern.format(id=IDS[i], name=name), *BOTH[name][i]] for i in CURVES for name in BOTH]
    return turned([["t", *GRID], *curves])


def columns_under_two_lines():
    curves = [[IDS[i] * (name == "hip"), name, *BOTH[name][i]] for i in CURVES for name in BOTH]
    return turned([["", "t", *GRID], *curves])


def sheets():
    header, *knees = wide(values=KNEE)
    return workbook(About=[["Walking study"]], hip=wide(), knee=[header, *knees[::-1]])


def ts():
    series = [[",".join(map(str, row)) for row in values] for values in BOTH.values()]
    head = "@problemName walk\n@univariate false\n@classLabel true fat lean\n@data\n"
    return head + text(zip(*series, LABELS, strict=True), ":")


def npz():
    arrays = {"grid": GRID, "ids": IDS, "labels": LABELS, "channels": list(BOTH)}
    return saved(np.savez, values=np.dstack([HIP, KNEE]), **arrays)


def folder(contents):
    return DataFile("study", parts=tuple(file(content, name) for name, content in contents.items()))


def file_for_each_curve():
    return folder(
        {f"{IDS[i]}.csv": turned([["time", *GRID], ["hip", *HIP[i]], ["knee", *KNEE[i]]]) for i in CURVES}
    )


def file_for_each_channel():
    return folder({f"{name}.csv": wide(values=values) for name, values in BOTH.items()})


def assert_both(curves, ids=IDS, labels=LABELS, names=("hip", "knee"), grid=GRID):
    assert curves.channels == names
    for name, values in zip(names, BOTH.values(), strict=True):
        np.testing.assert_allclose(curves.channel(name).values, values, rtol=1e-14)
    np.testing.assert_allclose(curves.grid, grid, rtol=1e-12)
    assert curves.ids.tolist() == (ids or list(range(1, len(IDS) + 1)))
    assert (None if curves.labels is None else curves.labels.tolist()) == labels
    assert curves.design.independent
