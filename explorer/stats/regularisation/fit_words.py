"""The sentences that the conclusions and the methods of all penalised fits share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from explorer.stats.regularisation.losses import Bernoulli, Huber, Poisson, Quantile
from explorer.stats.words import count, number, paragraph

if TYPE_CHECKING:
    from explorer.stats.design import Design
    from explorer.stats.regularisation.fit import PenalisedFit
    from explorer.stats.regularisation.observations import Observations
    from explorer.stats.regularisation.whitening import Noise

DEGREES = {1: "linear", 2: "cubic", 3: "quintic"}
ORDINALS = {1: "first", 2: "second", 3: "third"}
CRITERIA = {
    "GCV": "generalised cross-validation (Craven and Wahba, 1979)",
    "GML": "marginal likelihood (Wahba, 1985)",
    "GACV": "generalised approximate cross-validation (Xiang and Wahba, 1996)",
    "ACV": "an approximation to leave-one-out cross-validation",
}
GUARD = ", with FDA Explorer's own guard against fits that all but interpolate"


def smoothness(fit: PenalisedFit, subject: str) -> str:
    how = "as given" if fit.lam_given else f"chosen by {fit.criterion}"
    return paragraph(
        f"{subject} has {fit.df:,.1f} degrees of freedom, with λ = {number(fit.lam, 2)} {how}.",
        "The noise is taken to be correlated." * fit.noise.correlated,
        "A rougher fit would need more basis functions." * fit.limited,
    )


def rows_used(data: Observations) -> str:
    """To follow "was fitted to"."""
    used, missing = len(data.used), len(data.y) - len(data.used)
    if data.averaged:
        return f"the means of {count(used, 'subject')}, each measured at one site"
    why = "a gap" if data.weights is None else "a gap or a weight of 0"
    return count(used, "row") + f", leaving out {missing:,} with {why}" * bool(missing)


def loss_sentence(fit: PenalisedFit) -> str:
    loss, data = fit.loss.unadjusted, fit.data
    if isinstance(loss, Bernoulli):
        cost = f"the Bernoulli likelihood, as a model of the log odds of {data.modelled}"
    elif isinstance(loss, Poisson):
        cost = "the Poisson likelihood, as a model of the log of the mean count"
    elif isinstance(loss, Huber):
        cost = (
            f"a loss that is squared up to a residual of {number(loss.corner)} and then linear (Huber, 1964)"
        )
    elif isinstance(loss, Quantile):
        cost = (
            f"the slightly rounded check loss of the {100 * loss.q:g}% quantile (Koenker and Bassett, 1978)"
        )
    else:
        cost = "squared error"
    weighted = f", with each row weighted by {data.weights_name}" * (data.weights is not None)
    return f"Misfit was measured by {cost}{weighted}."


def lam_sentence(fit: PenalisedFit) -> str:
    lam, df = f"The smoothing parameter, λ = {number(fit.lam)},", f"{fit.df:,.1f} degrees of freedom"
    if fit.lam_given:
        return f"{lam} was set by the analyst, and gave {df}."
    guard = GUARD * (fit.search.guarded and fit.criterion != "GML")
    return f"{lam} was chosen by {CRITERIA[fit.criterion]}{guard}, and gave {df}."


def noise_sentence(fit: PenalisedFit) -> str:
    return noise_words(fit.noise, fit.data.design, least_squares=fit.sigma is not None)


def noise_words(noise: Noise, design: Design, *, least_squares: bool) -> str:
    subjects = "" if design.independent else f"The rows came from {design.describe('row')}. "
    if not noise.correlated:
        return f"{subjects}The errors were taken to be independent."
    allowance = (
        "the fit allowed for that by generalised least squares (Wang, 1998)"
        if least_squares
        else "the score and the band were scaled by its design effect"
    )
    return (
        f"{subjects}The errors were taken to be correlated{' within each subject' * bool(noise.subjects)}, with a "
        f"correlation of {noise.rho:.2f} between neighbours that decays exponentially with distance, and {allowance}."
    )


def band_sentence(fit: PenalisedFit) -> str:
    robust = isinstance(fit.loss.unadjusted, Huber | Quantile)
    excess = fit.loss.overdispersion
    return paragraph(
        f"Bands are 95% Bayesian intervals (Wahba, 1983){' with a sandwich variance' * robust}, "
        "whose coverage holds on average over the points and not at each one.",
        f"They allow for {number(excess, 2)} times the variance of Poisson counts." * (excess > 1),
        "The reduced basis limited how rough the fit could be." * fit.limited,
    )
