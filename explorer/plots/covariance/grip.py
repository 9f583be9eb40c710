"""Figures for a statistic followed as the grid is refined."""

from dataclasses import dataclass

import numpy as np

from explorer.plots import colors
from explorer.plots.common import drawn_points, t_axis
from explorer.plots.figures import Axis, Board, Figure
from explorer.plots.layers import Bundle, Layer, Line, Points, Rules
from explorer.plots.limits import padded
from explorer.plots.registry import plots_of
from explorer.stats.covariance.grip import GridRefinement, Track
from explorer.stats.covariance.storage import SMALLEST_ORDER, StoredCurves
from explorer.stats.grids import spread_indices

CURVES_DRAWN = 4


@dataclass(frozen=True)
class Wording:
    functional: str
    naive: str
    quantity: str
    others: str = ""


WORDING = {
    "eigenvalues": Wording(
        "Weighted eigenvalues", "Unweighted eigenvalues", "eigenvalue", "thick: λ₁; thin: λ₂ and λ₃"
    ),
    "mahalanobis": Wording("α-Mahalanobis", "Naive Mahalanobis", "median distance", "thin: quartiles"),
    "prior": Wording("δ fixed", "dₘ = 2m", "posterior mean of ⟨f, Vf⟩"),
    "tests": Wording("Westfall–Young", "Bonferroni", "p-value needed at a point"),
}


@plots_of(GridRefinement)
def board(path: GridRefinement) -> Board:
    return Board([track_figures(path, None, path.sizes[-1])])


def track_figures(path: GridRefinement, now: GridRefinement | None, largest: int) -> list[Figure]:
    """`now` is the same statistic at the one size that is marked."""
    words = WORDING[path.statistic]
    references = [path.extras[name][-1] for name in ("sample", "prior") if name in path.extras]
    everything = np.r_[path.functional.values.ravel(), path.naive.values.ravel(), references]
    everything = everything[everything > 1e-9 * everything.max()] if everything.any() else np.ones(1)
    low, high = np.exp(padded(np.log(everything), 0.1))
    y = Axis(words.quantity, (low, high), log=True)
    x = Axis("numbers per curve m", (SMALLEST_ORDER / 1.15, largest * 1.15), log=True, whole=True)
    figures = []
    for name, color in (("functional", colors.BLUE), ("naive", colors.ORANGE)):
        track = getattr(path, name)
        layers = track_layers(track, getattr(now, name, None), color)
        for value, label, tint in zip(
            references, ("sample", "prior"), (colors.INK, colors.GREEN), strict=False
        ):
            layers.append(Rules([value], vertical=False, color=tint, label=label))
        figures.append(Figure(name, getattr(words, name), layers, x, y, note=words.others))
    if references:
        figures.append(moments_figure(path, x))
    return figures


def track_layers(track: Track, now: Track | None, color: str) -> list[Layer]:
    values = np.where(track.values > 0, track.values, np.nan)
    layers: list[Layer] = [
        Bundle(track.sizes, values.T[1:], color=color, width=1.5, alpha=0.6),
        Line(track.sizes, values[:, 0], color=color, width=3.5),
    ]
    if not track.defined.all():
        singular = ~track.defined
        layers.append(Points(track.sizes[singular], values[singular, 0], 9, hollow=True, label="no inverse"))
    if now is not None:
        layers.append(Points(now.sizes, now.values[:, 0], 15, color=color))
    return layers


def moments_figure(path: GridRefinement, x: Axis) -> Figure:
    fixed, growing = path.extras["functional_moments"], path.extras["naive_moments"]
    layers = [
        Rules([1], vertical=False, color=colors.GREY),
        Line(path.sizes, fixed[:, 0], label="first"),
        Line(path.sizes, fixed[:, 1], color=colors.BLUE, label="second, δ fixed"),
        Line(path.sizes, growing[:, 1], color=colors.ORANGE, label="second, 2m"),
    ]
    return Figure("moments", "Prior moments of ⟨f, Vf⟩/⟨f, Bf⟩", layers, x, Axis("moment"))


@plots_of(StoredCurves)
def storage_board(stored: StoredCurves) -> Board:
    return Board([storage_figures(stored)])


def storage_figures(stored: StoredCurves) -> list[Figure]:
    whole = stored.original
    rows, m = spread_indices(whole.n, CURVES_DRAWN), stored.numbers.shape[1]
    kept, fine = (
        drawn_points(stored.curves.grid),
        drawn_points(whole.grid),
    )
    values = stored.curves.values[np.ix_(rows, kept)]
    drawn = [
        Bundle(
            whole.grid[fine], whole.values[np.ix_(rows, fine)], color=colors.FAINT, width=3.5, label="in full"
        ),
        Bundle(stored.curves.grid[kept], values[1:], width=1.5, label="as stored", framed=False),
        Line(stored.curves.grid[kept], values[0], color=colors.PURPLE, framed=False),
    ]
    kind = "values" if stored.basis is None else "coefficients"
    numbers = [Points(np.linspace(0, 1, m), stored.numbers[0], 6, color=colors.PURPLE)]
    # In shares of the list, so that the axis holds still as m moves.
    places = Axis("place in the list", (-0.04, 1.04), ticks={0.0: "first", 1.0: "last"})
    return [
        Figure(
            "stored",
            f"{len(rows)} of the curves, as {m} {kind}",
            drawn,
            t_axis(whole),
            Axis(whole.value_name),
            2,
        ),
        Figure(
            "numbers",
            f"The purple curve's {m} numbers",
            numbers,
            places,
            Axis(whole.value_name if stored.basis is None else kind),
        ),
    ]
