"""Figures along λ, and the words that every penalised fit shares."""

from typing import TypeVar

import numpy as np
from markupsafe import Markup

from explorer.plots.colors import BLUE, GREEN, INK, ORANGE
from explorer.plots.figures import PENDING, Axis, Board, Figure
from explorer.plots.gestures import Picked
from explorer.plots.layers import Layer, Line, Points, Rules
from explorer.plots.registry import plots_of
from explorer.plots.text import rich
from explorer.stats.checks import Array
from explorer.stats.regularisation.fit import PenalisedFit
from explorer.stats.regularisation.spline import SplineFit
from explorer.stats.regularisation.surface_fit import SurfaceFit
from explorer.stats.regularisation.tuning import Tuning
from explorer.stats.words import count, number

AnyFit = TypeVar("AnyFit", bound=PenalisedFit)

CRITERIA = {"GML": "Marginal likelihood (GML)"}
WAITING_BOARD = Board([[Figure("waiting", "The fit", message=PENDING)]])


def _along_lam(
    name: str, title: str, tuned: PenalisedFit, lam: float, layers: list[Layer], y: Axis
) -> Figure:
    here = Rules([lam], color=ORANGE, dash="solid", width=2, framed=False)
    return Figure(name, title, [*layers, here], Axis("λ", tuned.lam_range, log=True), y, gesture="pick")


def _in_range(tuned: PenalisedFit, values: Array) -> tuple[Array, Array]:
    lams, (low, high) = tuned.tuning.lams, tuned.lam_range
    shown = (lams > low / 2.6) & (lams < high * 2.6)
    return lams[shown], values[shown]


def valley(label: str, values: Array, reach: float) -> Axis:
    """Shows the minimum's surroundings, however far the ends climb."""
    low = max(float(values.min()), 1e-200)
    ratio = float(np.clip(values.max() / low, 1.001, reach))
    return Axis(label, (low / ratio**0.08, low * ratio**1.05), log=True)


def _choice(tuning: Tuning) -> Points:
    label = f"chosen: {number(tuning.lam, 2)}" + ", kept from interpolating" * tuning.overruled
    return Points([tuning.lam], [tuning.score_at(tuning.lam)], color=BLUE, size=11, label=label)


def score_figure(tuned: PenalisedFit, lam: float) -> Figure:
    tuning = tuned.tuning
    lams, scores = _in_range(tuned, tuning.scores)
    layers: list[Layer] = [Line(lams, scores, color=BLUE), _choice(tuning)]
    return _along_lam("score", f"{tuning.criterion} score", tuned, lam, layers, valley("score", scores, 8))


@plots_of(Tuning)
def tuning_board(tuning: Tuning) -> Board:
    layers = [Line(tuning.lams, tuning.scores, color=BLUE), _choice(tuning)]
    y = valley("score", tuning.scores, 8)
    return Board([[Figure("score", f"{tuning.criterion} score", layers, Axis("λ", log=True), y)]])


def risk_figure(tuned: PenalisedFit, lam: float, risks: Array, title: str = "True error") -> Figure:
    lams, risks = _in_range(tuned, risks)
    best = risks.argmin()
    least = Points(
        [lams[best]],
        [risks[best]],
        color=GREEN,
        size=11,
        marker="diamond",
        label=f"best: {number(lams[best], 2)}",
    )
    return _along_lam(
        "risk",
        title,
        tuned,
        lam,
        [Line(lams, risks, color=INK), least],
        valley("mean squared error", risks, 1000),
    )


def df_figure(tuned: PenalisedFit, fit: PenalisedFit) -> Figure:
    lams, dfs = _in_range(tuned, tuned.tuning.dfs)
    now = Points([fit.lam], [fit.df], color=ORANGE, size=11, label=f"now: {fit.df:.1f}", framed=False)
    return _along_lam(
        "df",
        "Degrees of freedom",
        tuned,
        fit.lam,
        [Line(lams, dfs, color=BLUE), now],
        Axis("df = tr A(λ)", log=True),
    )


def lam_sentence(tuned: PenalisedFit, fit: PenalisedFit) -> Markup:
    short, guard = tuned.tuning.criterion, ", kept from interpolating," * tuned.tuning.overruled
    criterion = CRITERIA.get(short, f"Cross-validation ({short})") + guard
    df = f"{fit.df:,.1f}"
    if not fit.lam_given:
        return rich(
            "{} chooses λ = <b>{}</b>, with <b>{}</b> degrees of freedom.", criterion, number(fit.lam, 2), df
        )
    return rich(
        "λ = {} gives <b>{}</b> degrees of freedom; {} chooses {}, with {}.",
        number(fit.lam, 2),
        df,
        short + guard,
        number(tuned.lam, 2),
        f"{tuned.df:,.1f}",
    )


def noise_sentence(fit: PenalisedFit, size: bool = False) -> Markup:
    """What the noise was taken to be, with its standard deviation if `size` is asked for and the loss has one."""
    noise, sd = (
        fit.noise,
        rich(", with a standard deviation of about {}", fit.sigma) if size and fit.sigma else "",
    )
    if fit.loss.overdispersion > 1:
        sd = rich(", with {} times the variance of Poisson counts", number(fit.loss.overdispersion, 2))
    if not noise.correlated:
        return rich(" The noise is taken to be independent{}.", sd)
    where = "within subjects" if noise.subjects else "between neighbours"
    return rich(" The noise is taken to be <b>correlated</b> ({} {}){}.", f"{noise.rho:.2f}", where, sd)


def jump_sentence(fit: SplineFit | SurfaceFit) -> Markup:
    return rich(" The jump is <b>{}</b> ± {}.", fit.jump_sizes[0], number(1.96 * fit.jump_sds[0], 2))


def caveats(fit: PenalisedFit, weighted: bool = False) -> str:
    or_weight = " or a weight of 0" * weighted
    missing = f" Left out for a gap{or_weight}: {count(fit.n_missing, 'row')}." * bool(fit.n_missing)
    return missing + " A rougher fit would need more basis functions." * fit.limited


def picked_lam(pick: Picked) -> dict[str, object]:
    return {"lam": float(f"{pick.x:.3g}")}


def extremes(tuned: AnyFit) -> tuple[AnyFit, AnyFit]:
    """Fits with λ far too large and far too small."""
    tuning, free = tuned.tuning, tuned.search.problem.free
    dfs = [free + (tuned.df - free) / 12, 6 * tuned.df]
    large, small = np.exp(np.interp(dfs, tuning.dfs, np.log(tuning.lams))).clip(*tuned.lam_range).tolist()
    return tuned.at(large), tuned.at(small)


def lam_note(fit: PenalisedFit) -> str:
    return f"λ = {number(fit.lam, 2)}, df = {fit.df:,.1f}"
