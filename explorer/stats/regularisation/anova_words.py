"""What a fitted ANOVA model concludes, and how it was made."""

from __future__ import annotations

from typing import TYPE_CHECKING

from explorer.stats.regularisation import fit_words
from explorer.stats.regularisation.margins import Margin
from explorer.stats.regularisation.terms import term_name
from explorer.stats.words import listing, number, paragraph, percent

if TYPE_CHECKING:
    from explorer.stats.regularisation.anova_fit import AnovaFit

# For a term's evidence. An interaction that is pure noise passes the first once in 5, and the second once in 50.
SOME_EVIDENCE = 5
CLEAR_EVIDENCE = 10


def verdict(fit: AnovaFit) -> tuple[str, str]:
    """Whether the variables act alone or together, in a word or two, and the rest of that sentence."""
    joint = {term: evidence for term, evidence in fit.evidence.items() if len(term) > 1}
    if not joint:
        return "", "With no interaction in the model, each variable acts alone."
    term = max(joint, key=joint.__getitem__)
    if joint[term] < SOME_EVIDENCE:
        return (
            "The variables act alone",
            f", as far as these data tell: {term_name(term)} adds next to nothing.",
        )
    return (
        f"The variables {'act' if joint[term] > CLEAR_EVIDENCE else 'may act'} together",
        f": without {term_name(term)}, the cross-validation score ({fit.criterion.removeprefix('CV ')}) is "
        f"{percent(fit.gains[term])} worse.",
    )


def leading_effect(fit: AnovaFit) -> str | None:
    """Of several main effects, the one that adds most, if it adds anything."""
    mains = {term[0]: gain for term, gain in fit.gains.items() if len(term) == 1}
    first = max(mains, key=mains.__getitem__) if len(mains) > 1 else None
    return None if first in idle_effects(fit) else first


def idle_effects(fit: AnovaFit) -> list[str]:
    return [term[0] for term, evidence in fit.evidence.items() if len(term) == 1 and evidence < SOME_EVIDENCE]


def anova_conclusion(fit: AnovaFit) -> str:
    (word, rest), first, idle = verdict(fit), leading_effect(fit), idle_effects(fit)
    return paragraph(
        f"Effects are on {'the log odds of ' * (fit.event is not None)}{fit.data.modelled}.",
        f"The variables act {word.lower()}{rest}" if word else "The model has no interaction.",
        f"Of the main effects, {first} adds most." * (first is not None),
        f"Little is added by {listing(idle)} alone." if idle else "",
    )


def anova_method(fit: AnovaFit) -> str:
    forms = "; ".join(f"{name} as {_form(margin)}" for name, margin in fit.layout.margins.items())
    return paragraph(
        f"A smoothing-spline ANOVA model (Wahba, 1990; Gu, 2013) of {fit.data.response.name} was fitted to "
        f"{fit_words.rows_used(fit.data)}, with the term{'s' * (len(fit.terms) > 1)} "
        f"{listing(list(map(term_name, fit.terms)))}.",
        f"The variables entered as follows: {forms}.",
        fit_words.loss_sentence(fit),
        _tuning_sentences(fit),
        f"The fit has {fit.df:,.1f} degrees of freedom.",
        "Each term was judged by the rise in the cross-validation score when it was dropped, which is this "
        "program's own rule of thumb and not a test.",
        fit_words.band_sentence(fit),
    )


def _form(margin: Margin) -> str:
    variable = margin.variable
    if variable.kind == "place":
        return (
            f"a {'spline on the sphere' if margin.on_sphere else 'thin plate'} in {listing(variable.labels)}"
        )
    if variable.kind == "factor":
        return f"a factor with {len(variable.levels)} levels"
    return (
        "a cubic spline" if variable.kind == "smooth" else "a straight line"
    ) + " in its logarithm" * variable.log


def _tuning_sentences(fit: AnovaFit) -> str:
    if fit.folds is None:
        design = "The rows were taken to be independent."
        score = fit_words.CRITERIA[fit.criterion] + fit_words.GUARD * fit.search.guarded
    else:
        design = (
            f"The rows came from {fit.design.describe('row')}. "
            + "The fit allowed for a random level of each subject. " * (fit.event is None)
            + "Bands were widened wherever fits without some of the subjects varied more than the model expects."
        )
        score = "cross-validation that held out whole subjects"
    if not fit.ratios.any():
        return f"{design} No term was penalised."
    multiplied = (
        f" The analyst then multiplied them all by {number(fit.lam / fit.chosen_lam)}." * fit.lam_given
    )
    return f"{design} The smoothing parameters, one for each smooth part, were chosen together by {score}.{multiplied}"
