"""Effects in sentences: how large each one is and where, and how they were estimated."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from explorer.stats.axis_words import point_text, range_text, stretch_text
from explorer.stats.effects.bootstrap import exchanges_subjects
from explorer.stats.effects.model import LinearModel
from explorer.stats.effects.terms import Contrast, Step, Term
from explorer.stats.effects.trends import SHORTEST_SPAN
from explorer.stats.headers import level_text
from explorer.stats.naming import UNNAMED_VALUES, split_unit
from explorer.stats.stretches import Stretch, size_text
from explorer.stats.words import count, listing, number, p_value_text, paragraph

if TYPE_CHECKING:
    from explorer.stats.effects.inference import Effects

MOST_STRETCHES_NAMED = 4
MOST_LEVELS_NAMED = 6
FEW_DEGREES = 4  # of freedom
SLIGHT_SHARE = 0.05
BOTH_WAYS = "between and within subjects"


def conclusion(fit: Effects, level: float) -> str:
    """A term of several comparisons is told by its largest."""
    sentences = [trend_sentence(fit, term, level) for term in fit.model.terms]
    for term in fit.model.terms:
        largest = fit.model.largest(term.name, among=marked_comparisons(fit, term.name, level))
        sentences += [term_sentence(fit, term, level), comparison_sentences(fit, largest, level)]
    return paragraph(*sentences, remarks(fit.model))


def trend_sentence(fit: Effects, term: Term, level: float) -> str:
    """Of the term's largest comparison that changes the subjects' own trends, if any does."""
    if (trends := fit.trends) is None or not (marked := marked_comparisons(trends, term.name, level)):
        return ""
    contrast, curves = trends.model.largest(term.name, among=marked), fit.curves
    size, (low, high) = trends.estimates[contrast.name][0], trends.band(contrast.name, level)
    return (
        f"{_condition(contrast.steps[0])}, {_outcome(contrast.steps[1:], curves.value_name)} "
        f"{'rises more or falls less' if size > 0 else 'falls more or rises less'} "
        f"{range_text(curves.t_name, curves.grid)}, by {size_text(abs(size), curves.value_name)} "
        f"({level_text(level)} interval: "
        f"{' to '.join(map(number, sorted(np.abs([low[0], high[0]]))))}; "
        f"{p_value_text(trends.p_values[contrast.name][0], trends.draws)})."
    )


def marked_comparisons(fit: Effects, term: str, level: float) -> list[str]:
    return [name for name in fit.comparisons[term] if fit.marked(name, level).any()]


def term_sentence(fit: Effects, term: Term, level: float) -> str:
    """Empty for a term of one comparison, which speaks for it."""
    if (comparisons := len(fit.comparisons[term.name])) == 1:
        return ""
    if not (points := int(fit.marked(term.name, level).sum())):
        return f"No effect of {term.title} shows in any of its {comparisons} comparisons."
    return (
        f"An effect of {term.title} shows at {points:,} of {fit.curves.m:,} points, in "
        f"{len(marked_comparisons(fit, term.name, level))} of its {comparisons} comparisons."
    )


def comparison_sentences(fit: Effects, contrast: Contrast, level: float) -> str:
    condition, finding, band = comparison_parts(fit, contrast, level)
    return f"{condition}, {finding}. {band}"


def comparison_parts(fit: Effects, contrast: Contrast, level: float) -> tuple[str, str, str]:
    """What is changed, what that does on each stretch, and a sentence on the band."""
    curves, values = fit.curves, fit.model.estimates[contrast.name].values
    condition, outcome = _condition(contrast.steps[0]), _outcome(contrast.steps[1:], curves.value_name)
    low, high = fit.band(contrast.name, level)
    band = f"simultaneous {level_text(level)} band"
    if not (found := sorted(fit.stretches(contrast.name, level), key=lambda own: -abs(values[own.peak]))):
        reach = f"The {band} lies between {number(low.min())} and {size_text(high.max(), curves.value_name)}."
        return condition, f"no point shows a change in {outcome}", reach

    def change(stretch: Stretch) -> str:
        size, (start, stop) = values[stretch.peak], curves.grid[[stretch.first, stretch.last]]
        return (
            f"{'higher' if size > 0 else 'lower'} by {'up to ' * int(start < stop)}"
            f"{size_text(abs(size), curves.value_name)} {stretch_text(curves.t_name, curves.grid, start, stop)}"
        )

    changes = [change(stretch) for stretch in sorted(found[:MOST_STRETCHES_NAMED])]
    if (unnamed := len(found) - len(changes)) > 0:
        changes.append(f"changed by less on {unnamed} more stretch{'es' * (unnamed > 1)}")
    if len(found) > MOST_STRETCHES_NAMED and (values * values[found[0].peak] > 0).all():
        # The band only grazes 0, so a list of stretches would tell of an effect that comes and goes.
        changes = [
            f"estimated {'higher' if values[0] > 0 else 'lower'} throughout, by {number(np.abs(values).min())} to "
            f"{size_text(np.abs(values).max(), curves.value_name)}, and clearly so at "
            f"{fit.marked(contrast.name, level).sum():,} of {curves.m:,} points"
        ]
    peak = found[0].peak
    largest = (
        f"At {point_text(curves.t_name, curves.grid, curves.grid[peak])} the estimate is "
        f"{size_text(values[peak], curves.value_name)} ({band}: {number(low[peak])} to {number(high[peak])})."
    )
    return condition, f"{outcome} is {listing(changes)}", largest


def _condition(step: Step) -> str:
    name = step.predictor.name
    if step.to:
        return f"When {name} is {step.to} rather than {step.base}"
    return f"For each further {'day' if step.predictor.is_date else 'unit'} of {name}"


def _outcome(steps: tuple[Step, ...], value_name: str) -> str:
    if not steps:
        return "the mean curve" if value_name == UNNAMED_VALUES else split_unit(value_name)[0]
    if len(steps) > 1:
        return "the interaction " + " × ".join(f"({step.title})" for step in steps)
    return f"the difference {steps[0].title}" if steps[0].to else f"the {steps[0].title}"


def left_out_sentence(model: LinearModel) -> str:
    if not model.lacking:
        return ""
    lacking = listing(f"{gaps.sum():,} with no {name}" for name, gaps in model.lacking.items())
    return f"The model used {model.curves.n:,} of {count(model.given.n, 'curve')}, and left out {lacking}."


def remarks(model: LinearModel) -> str:
    return paragraph(
        left_out_sentence(model), _blend_sentence(model), windows_sentence(model), _caution(model)
    )


def _blend_sentence(model: LinearModel) -> str:
    blended = [
        term.title
        for term in model.terms
        if len(term.names) == 1
        and not term.predictors[0].levels
        and where_it_varies(model, term.name) == BOTH_WAYS
    ]
    if not blended:
        return ""
    return f"Differences between subjects and changes within them share one slope on {listing(blended)}."


def windows_sentence(model: LinearModel) -> str:
    usual, widest = model.windows.min(), model.windows.max()
    if widest == 1:
        return ""
    wider = f", or up to {widest} where few {model.unit}s were seen" * int(widest > usual)
    return f"The visits are sparse, so an effect is an average over {count(int(usual), 'point')} of the grid{wider}."


def _caution(model: LinearModel) -> str:
    if not (weak := [term.title for term in model.terms if model.least_freedom(term.name) < FEW_DEGREES]):
        return ""
    return f"So few {model.unit}s inform {listing(weak)} that the bands are wide, and their level is only approximate."


def where_it_varies(model: LinearModel, term: str) -> str:
    if not model.design.paired:
        return f"between {model.unit}s"
    share = model.between_share(term)
    if SLIGHT_SHARE < share < 1 - SLIGHT_SHARE:
        return BOTH_WAYS
    return f"{'between' if share > SLIGHT_SHARE else 'within'} subjects"


def description(fit: Effects) -> str:
    model, curves = fit.model, fit.curves
    terms = listing(_term_in_words(model, term) for term in model.terms)
    sample = count(curves.n, "curve") + f" of {model.design.n_subjects:,} subjects" * (
        model.unit == "subject"
    )
    several = len(model.contrasts) > len(model.terms)
    return paragraph(
        f"At each of {curves.m:,} points, a linear model in {terms} was fitted to {sample}.",
        left_out_sentence(model),
        "Each term was adjusted for the others." * (len(model.terms) > 1),
        "The effect of a term that takes part in an interaction was averaged over the other factor's levels with equal "
        "weights, or taken at the other covariate's mean." * any(len(term.names) > 1 for term in model.terms),
        "Curves of one subject that agreed in every term were averaged first." * model.design.repeated,
        "The fit was by generalised least squares, with a random level for each subject, whose share of the residual "
        f"variance was estimated as {number(model.correlation, 2)}." * model.design.paired,
        "Values filled into long gaps were not used." * bool(curves.completed.any()),
        windows_sentence(model),
        f"Standard errors allowed for unequal spreads{', and for any correlation within a subject' * model.design.paired}"
        " (Bell and McCaffrey, 2002).",
        _resampling(fit),
        "Bands and p-values were simultaneous over all points"
        + " and all comparisons of a term" * several
        + ", by the single-step method of Westfall and Young (1993), and never less cautious than Student's t at one "
        "point.",
        "A term showed an effect wherever one of its comparisons did." * several,
        ""
        if fit.trends is None
        else f"Separately, the same model was fitted to the least-squares slopes of the {fit.trends.curves.n:,} curves "
        f"whose visits spanned at least {SHORTEST_SPAN:.0%} of the range, after the common mean was taken out.",
        "No adjustment was made for the number of terms." * (len(model.terms) > 1),
    )


def band_description(fit: Effects) -> str:
    """For the differences between groups, beside the description of a test that has told of the design."""
    return paragraph(
        "The bands of the differences were simultaneous over all points and pairs of groups, with the standard errors "
        "of Bell and McCaffrey (2002).",
        _band_windows_sentence(fit.model),
        _resampling(fit),
        "A step-down test is a little more powerful than a band, so it may mark a point at which the band holds 0.",
    )


def _band_windows_sentence(model: LinearModel) -> str:
    """The test beside it may have windows of an even width, which have no middle."""
    if not (sentence := windows_sentence(model)):
        return ""
    return (
        f"The bands have windows of their own, each centred on its point and so of an odd width. {sentence}"
    )


def _term_in_words(model: LinearModel, term: Term) -> str:
    levels = term.predictors[0].levels
    kind = ", ".join(levels) if len(levels) <= MOST_LEVELS_NAMED else f"{len(levels)} levels"
    kind = "an interaction" if len(term.names) > 1 else kind or "a number"
    where = where_it_varies(model, term.name)
    return f"{term.title} ({kind}{f'; {where}' * (model.design.paired and where not in term.title)})"


def _resampling(fit: Effects) -> str:
    model = fit.model
    wild = (
        f"The reference was {fit.draws:,} draws of a studentised wild bootstrap, which gave each {model.unit}'s "
        f"residuals a random sign (Cameron, Gelbach and Miller, 2008; seed {fit.seed})."
    )
    if not (exchanged := [term.title for term in model.terms if exchanges_subjects(model, term.name)]):
        return wild
    return (
        f"{wild} To allow for skewness, the residuals were also permuted among the {model.unit}s for "
        f"{listing(exchanged)}, and the more cautious result was kept; that combination is FDA Explorer's own."
    )
