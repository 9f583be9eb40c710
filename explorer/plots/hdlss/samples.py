"""A first look at cases, before any method."""

import numpy as np

from explorer.plots.figures import Axis, Board, Figure, or_message
from explorer.plots.hdlss.cases import case_keys, case_points, drawn, palette_of
from explorer.plots.registry import plots_of
from explorer.plots.text import drawn_note
from explorer.stats.checks import Array
from explorer.stats.hdlss.case_tables import dimension_names
from explorer.stats.hdlss.cases import Cases
from explorer.stats.hdlss.expanding import TwoGaussians
from explorer.stats.hdlss.ica_examples import PlantedHumps


@plots_of(Cases)
def board(cases: Cases) -> Board:
    return Board([[or_message("cases", "The cases", lambda: _overview(cases))]])


@plots_of(TwoGaussians)
def gaussians_board(example: TwoGaussians) -> Board:
    return Board([[_first_columns(example.cases)]])


@plots_of(PlantedHumps)
def humps_board(planted: PlantedHumps) -> Board:
    cases = planted.cases
    along = (cases.values @ planted.direction)[:, None]
    truth = _scatter("planted", "Along the planted direction", cases, along, ["planted coordinate"])
    return Board([[_overview(cases), truth]])


def _overview(cases: Cases) -> Figure:
    if cases.d <= 2:
        return _first_columns(cases)
    title = "Principal components" + " of the standardised columns" * cases.standardise
    names = [f"score on component {j}" for j in (1, 2)]
    return _scatter("cases", title, cases, cases.span.coordinates, names)


def _first_columns(cases: Cases) -> Figure:
    return _scatter("cases", "The cases", cases, cases.values, dimension_names(cases, slice(2)))


def _scatter(name: str, title: str, cases: Cases, points: Array, names: list[str]) -> Figure:
    """The first two columns of `points`; or a single one, against the rows."""
    if points.shape[1] == 1:
        points, y_axis = np.c_[points, cases.rows], Axis("row", whole=True)
    else:
        y_axis = Axis(names[1])
    rows, palette = drawn(cases), palette_of(cases, None)
    dots = case_points(points[rows, 0], points[rows, 1], cases, rows, palette, size=6, alpha=0.8)
    return Figure(
        name,
        title,
        [*case_keys(cases, palette), *dots],
        Axis(names[0]),
        y_axis,
        note=drawn_note(len(rows), cases.n),
    )
