"""Figures for the posterior of a covariance function."""

import numpy as np

from explorer.plots import colors
from explorer.plots.common import curve_layers, s_axis, t_axis
from explorer.plots.figures import Axis, Board, ColorBar, Figure
from explorer.plots.layers import Band, Bundle, Image, Interval, Layer, Line, Points, Rules
from explorer.plots.limits import padded
from explorer.plots.registry import plots_of
from explorer.plots.surfaces import SURFACE_AXES, heat_map, surface_layers
from explorer.stats.axis_words import point_text, range_text
from explorer.stats.checks import Array
from explorer.stats.covariance.conjugate import ConjugatePosterior
from explorer.stats.covariance.inverse_wishart import prior_weight
from explorer.stats.covariance.mixture import MixturePosterior
from explorer.stats.covariance.posterior_base import CovariancePosterior, CovarianceSlice
from explorer.stats.curves import Curves
from explorer.stats.headers import level_text
from explorer.stats.naming import Calendar, with_unit

SURFACES = {
    "posterior": "Posterior mean",
    "draw": "A posterior draw",
    "sample": "Sample covariance V̂",
    "prior": "Prior mean B",
    "truth": "Truth",
}
STRONGEST_PRIOR = 2000
DELTAS_DRAWN = np.geomspace(2.1, STRONGEST_PRIOR, 80)
AZIMUTH, ELEVATION = 340, 28


@plots_of(CovariancePosterior)
def board(
    posterior: CovariancePosterior,
    truth: Array | None = None,
    section: CovarianceSlice | None = None,
    surface: str = "posterior",
    azimuth: float = AZIMUTH,
    elevation: float = ELEVATION,
) -> Board:
    curves = posterior.curves
    section = section or posterior.slice(float(np.median(curves.grid)))
    known = {"truth": truth, "prior": posterior.prior_mean, "sample": posterior.sample}
    fixed = {name: values for name, values in known.items() if values is not None}
    surfaces = fixed | {"posterior": posterior.mean}
    # A blend lies between the others, and leaving it out keeps this scale still as δ moves.
    limits = shared_limits(*(fixed if isinstance(posterior, ConjugatePosterior) else surfaces).values())
    tiles = [
        tile(curves, name, SURFACES[name], values, limits, section.s) for name, values in surfaces.items()
    ]
    if truth is None:
        layers = curve_layers(curves, color=colors.BLUE, alpha=0.3)
        tiles.insert(0, Figure("curves", "The curves", layers, t_axis(curves), Axis(curves.value_name)))
    sd_limits = 0.0, float(max(limits[1] * np.sqrt(2 / posterior.freedom), posterior.sd.max()))
    tiles.append(tile(curves, "sd", "Posterior sd", posterior.sd, sd_limits, section.s, colors.SPREAD))
    dated = Calendar.of(curves.t_name) is not None
    turning = Figure(
        "surface",
        SURFACES[surface],
        surface_layers(
            posterior.draw() if surface == "draw" else surfaces[surface],
            curves.grid,
            limits,
            azimuth,
            elevation,
            dated,
        ),
        *SURFACE_AXES,
        note=f"s and t: {range_text(curves.t_name, curves.grid) if dated else curves.t_name}"
        * (curves.t_name != "t"),
        hint="drag to turn",
        gesture="turn",
    )
    below = [turning, slice_figure(posterior, section, truth)]
    if isinstance(posterior, ConjugatePosterior):
        below.append(errors(posterior, truth))
    elif isinstance(posterior, MixturePosterior):
        below.append(weights_figure(posterior))
    return Board([tiles, below], heights=(7, 10))


def shared_limits(*surfaces: Array) -> Interval:
    low, high = min(float(v.min()) for v in surfaces), max(float(v.max()) for v in surfaces)
    # From 0, unless that would leave every surface in one colour.
    return low if low < -high / 100 or high / 2 < low < 0.99 * high else 0.0, high


def tile(
    curves: Curves,
    name: str,
    title: str,
    values: Array,
    limits: Interval,
    s: float,
    palette: colors.Palette = colors.HEAT,
) -> Figure:
    layers = [
        heat_map(values, curves.grid, limits, palette),
        Rules([s], vertical=False, color=colors.ORANGE),
    ]
    bar = ColorBar(palette, limits, with_unit("V", curves.value_name, 2))
    return Figure(name, title, layers, t_axis(curves), s_axis(curves), color_bar=bar, gesture="pick")


@plots_of(CovarianceSlice)
def slice_board(section: CovarianceSlice) -> Board:
    return Board([[slice_figure(section.posterior, section, None)]])


def slice_figure(posterior: CovariancePosterior, section: CovarianceSlice, truth: Array | None) -> Figure:
    grid = posterior.curves.grid
    layers: list[Layer] = [
        Band(grid, section.lower, section.upper, color=colors.BLUE, alpha=0.16),
        Bundle(grid, section.draws, color=colors.BLUE, alpha=0.4, framed=False),
        Line(grid, posterior.prior_mean[section.row], color=colors.GREEN, width=2, label="prior"),
        Line(grid, posterior.sample[section.row], color=colors.ORANGE, width=2, label="sample"),
        Line(grid, section.mean, color=colors.BLUE, width=3.5, label="posterior"),
    ]
    if truth is not None:
        layers.append(Line(grid, truth[section.row], width=2, dash="dashed", label="truth"))
    title = f"Slice at {s_text(posterior.curves, section.s)}: {level_text(section.level)} band and draws"
    return Figure(
        "slice",
        title,
        layers,
        t_axis(posterior.curves),
        Axis(with_unit("V(s, t)", posterior.curves.value_name, 2), _slice_limits(posterior, section, truth)),
    )


def s_text(curves: Curves, s: float) -> str:
    """On an axis without a name, the first point of a pair is called s."""
    return point_text("s" if curves.t_name == "t" else curves.t_name, curves.grid, s)


def _slice_limits(posterior: CovariancePosterior, section: CovarianceSlice, truth: Array | None) -> Interval:
    """Room for the band of any blend, roughly, so that the axis holds still as δ moves."""
    row, weights = section.row, np.linspace(0, 0.95, 8)[:, None]
    across, own = (
        weights * part(posterior.prior_mean) + (1 - weights) * part(posterior.sample)
        for part in (lambda surface: surface[row], np.diagonal)
    )
    reach = 2.2 * np.sqrt((across**2 + own[:, [row]] * own) / (posterior.freedom / (1 - weights) - 2))
    reach *= np.sqrt(posterior.inflation)
    low, high = padded(
        np.vstack([across - reach, across + reach, *([] if truth is None else [truth[row]])]), 0.04
    )
    return min(low, float(section.lower.min())), max(high, float(section.upper.max()))


def errors(posterior: ConjugatePosterior, truth: Array | None) -> Figure:
    error, n = posterior.error(truth), posterior.curves.design.n_subjects
    deltas, growing = DELTAS_DRAWN, posterior.curves.m + 1
    weights = prior_weight(deltas, n)
    layers: list[Layer] = [
        Rules([error.prior], vertical=False, color=colors.GREEN, width=2, dash="solid", label="prior"),
        Rules([error.sample], vertical=False, color=colors.ORANGE, width=2, dash="solid", label="sample"),
        Line(deltas, np.asarray(error(weights)), color=colors.BLUE, width=2, label="blend"),
    ]
    if truth is not None:
        layers.append(
            Line(deltas, np.asarray(posterior.expected_error(truth)(weights)), 2, "dashed", label="expected")
        )
    layers += [
        Points([posterior.delta], [float(error(posterior.prior_weight))], color=colors.BLUE, size=13),
        Points(
            [growing],
            [float(error(prior_weight(growing, n)))],
            13,
            "diamond",
            True,
            label="dₘ = 2m",
        ),
    ]
    title = "Error of each blend" if truth is not None else "Estimated error of each blend"
    x = Axis("prior strength δ", (2, STRONGEST_PRIOR * 1.1), log=True)
    note = "the prior's is too small to estimate" * (truth is None and not error.prior)
    return Figure("errors", title, layers, x, Axis("mean squared error", log=True), note=note)


def weights_figure(posterior: MixturePosterior) -> Figure:
    names = [
        name.replace("Ornstein–Uhlenbeck", "OU").replace("Integrated", "Int.")
        for name in posterior.base_names
    ]
    across, up = (-0.5, len(posterior.deltas) - 0.5), (-0.5, len(names) - 0.5)
    limits = 0.0, float(posterior.weights.max())
    deltas = {
        float(place): f"{delta:g}" if delta < 1000 else f"{delta / 1000:g}k"
        for place, delta in enumerate(posterior.deltas)
    }
    return Figure(
        "weights",
        "Posterior weights of the mixture",
        [Image(posterior.weights[::-1], across, up, limits, colors.SPREAD)],
        Axis("prior strength δ", across, ticks=deltas),
        Axis("", up, ticks={float(place): name for place, name in enumerate(names[::-1])}),
        color_bar=ColorBar(colors.SPREAD, limits),
    )
