"""Figures for the series prior and its two samplers."""

import numpy as np

from explorer.plots import colors
from explorer.plots.common import s_axis, t_axis
from explorer.plots.covariance.posterior import s_text, shared_limits, tile
from explorer.plots.figures import Axis, Board, ColorBar, Figure, Table
from explorer.plots.layers import Bundle, Layer, Line, Points, Rules
from explorer.plots.limits import padded
from explorer.plots.registry import plots_of
from explorer.plots.surfaces import heat_map
from explorer.stats.checks import Array
from explorer.stats.covariance.chains import CHAINS, SAMPLER_NAMES, Chains
from explorer.stats.covariance.series_posterior import SeriesPosterior
from explorer.stats.covariance.series_prior import SeriesPrior
from explorer.stats.grids import spread_indices
from explorer.stats.naming import with_unit
from explorer.stats.words import number

TRACE_POINTS = 350
DRAWS_SHOWN, TERMS_SHOWN = 4, 12


def state(chains: Chains) -> str:
    if not chains.finished:
        return "so far"
    return "mixed" if chains.converged else "too short" if chains.diagnostics.agree else "not mixed"


def sampler_board(posterior: SeriesPosterior, truth: Array | None, s: float, length: int) -> Board:
    """`length` is how many iterations the chains will have."""
    curves, runs = posterior.curves, posterior.runs
    known = ("sample", "Sample covariance", posterior.sample) if truth is None else ("truth", "Truth", truth)
    limits, row = shared_limits(known[2], posterior.sample), int(np.abs(curves.grid - s).argmin())
    tiles = [tile(curves, name, SAMPLER_NAMES[name], chains.mean, limits, s) for name, chains in runs.items()]
    height = padded(
        np.quantile(posterior.law.trace(row, row)[:, posterior.law.warmup :], [0.001, 0.999]), 0.15
    )
    x, y = (
        Axis("iteration", (0, length), whole=True),
        Axis(f"V(s, s) at {s_text(curves, curves.grid[row])}", height),
    )
    traces = [trace_figure(name, chains, row, length, x, y) for name, chains in runs.items()]
    return Board(
        [[*tiles, tile(curves, *known, limits, s), diagnostics_figure(runs)], traces], heights=(9, 10)
    )


def trace_figure(name: str, chains: Chains, row: int, length: int, x: Axis, y: Axis) -> Figure:
    trace = chains.trace(row, row)
    shown = spread_indices(length, TRACE_POINTS)
    shown = shown[shown < trace.shape[1]]
    layers = [
        Bundle(
            shown, trace[:, shown], (np.arange(CHAINS) + 0.5) / CHAINS, colors.CLASSES[:CHAINS], alpha=0.8
        ),
        Rules([chains.warmup], color=colors.GREY, label="end of warm-up"),
    ]
    title = f"{SAMPLER_NAMES[name]}: R̂ = {chains.r_hat:.3f}, {state(chains)}"
    return Figure(f"trace-{name}", title, layers, x, y, note=f"{CHAINS} chains")


def diagnostics_figure(runs: dict[str, Chains]) -> Figure:
    columns = [
        [
            f"{run.r_hat:.3f}",
            f"{run.folded_r_hat:.3f}",
            f"{run.ess:,.0f}",
            f"{run.tail_ess:,.0f}",
            f"{run.seconds:.1f}",
            number(run.ess_per_second),
            f"{run.acceptance:.0%}",
        ]
        for run in runs.values()
    ]
    names = ["R̂", "Folded R̂", "Bulk ESS", "Tail ESS", "Seconds", "ESS a second", "Accepted"]
    rows = list(zip(names, *columns, strict=True))
    header = ["", *({"hamiltonian": "HMC", "metropolis": "MH"}[name] for name in runs)]
    return Figure(
        "diagnostics", "The worst entry of V", table=Table(header, rows), note="ESS: effective sample size"
    )


@plots_of(SeriesPrior)
def prior_board(prior: SeriesPrior, seed: int = 0) -> Board:
    curves, axis = prior.curves, t_axis(prior.curves)
    terms = prior.terms(DRAWS_SHOWN, seed)
    tiles = []
    for place, surface in enumerate([prior.mean, *(terms.mT @ terms)]):
        limits, title = shared_limits(surface), f"Prior draw {place}" if place else "Prior mean B"
        layers: list[Layer] = [heat_map(surface, curves.grid, limits)]
        tiles.append(
            Figure(
                f"draw-{place}",
                title,
                layers,
                axis,
                s_axis(curves),
                color_bar=ColorBar(colors.HEAT, limits, with_unit("V", curves.value_name, 2)),
            )
        )
    order, first = np.arange(1, len(prior.weights) + 1), terms[0, :TERMS_SHOWN][::-1]
    weights = [
        Line(order, prior.weights[0] / order**2, 1.5, "dashed", label="∝ 1/i²"),
        Points(order, prior.weights, 6, color=colors.GREEN, label="wᵢ"),
    ]
    paths = [Bundle(curves.grid, first, np.linspace(0, 1, len(first)), colors.SEQUENCE, width=2)]
    below = [
        Figure(
            "series-weights",
            "The weights",
            weights,
            Axis("term i", log=True, whole=True),
            Axis("weight wᵢ", log=True),
        ),
        Figure(
            "terms",
            f"The first {len(first)} terms of draw 1",
            paths,
            axis,
            Axis("√(kwᵢ) Zᵢ(t)"),
            note="dark: early",
        ),
    ]
    return Board([tiles, below], heights=(7, 10))
