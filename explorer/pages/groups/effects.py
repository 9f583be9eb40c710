from functools import partial
from itertools import combinations
from typing import Any

from explorer.pages import Tab
from explorer.pages.groups.model import EFFECTS, LARGEST_EFFECT, GroupsModel
from explorer.pages.waiting import status
from explorer.plots.covariance import effects as plots
from explorer.plots.figures import Board
from explorer.plots.gestures import CellPicked, Picked
from explorer.plots.text import rich
from explorer.reactive import Choice, Job, Several, background, ex, plain, stage
from explorer.sources.columns import SeveralColumns
from explorer.sources.subjects import calendar_hint, told_design
from explorer.stats.checks import InputError
from explorer.stats.effects import words
from explorer.stats.effects.inference import Effects
from explorer.stats.effects.model import LinearModel, linear_model
from explorer.stats.effects.simulation import INTERACTION, true_effects
from explorer.stats.effects.terms import Contrast, factor_columns, holds_numbers, splittable
from explorer.stats.result_tables import ResultTable
from explorer.stats.words import listing, paragraph

MOST_WORK_AT_ONCE = 60_000_000  # values × comparisons × draws; more is done in the background
MOST_CROSSED = 12  # of the chosen terms, whose pairs are offered


class EffectsTab(Tab[GroupsModel]):
    name, title, position = EFFECTS, "Effects", 2
    question = "What changes the curves, and where?"
    random_parts = "the bootstrap samples"
    controls = ("effect", "level", "view", "data", "terms", "interactions", "split", "comparison")

    interactions = Several(
        lambda tab: [name for name in tab.pairs if tab.source.simulated and name == INTERACTION],
        lambda tab: {name: " × ".join(pair) for name, pair in tab.pairs.items()},
        may_be_empty=True,
        reset_by=("data",),
        label="Interactions",
        doc="Pairs of terms of which each may change the other's effect.",
    )
    factors = SeveralColumns(
        lambda tab: [name for name in tab.factor_options if name == tab.model.class_term],
        lambda tab: tab.factor_options,
        may_be_empty=True,
        reset_by=("data",),
        label="Numbers as factors",
        doc="The columns whose numbers name levels. Any other column of numbers gets a slope.",
    )
    split = Several(
        lambda tab: [name for name, advised in tab.split_options.items() if advised],
        lambda tab: {name: name for name in tab.split_options},
        may_be_empty=True,
        reset_by=("data",),
        label="Between and within",
        doc="The numbers that get two slopes: one between the subjects' means, and one for changes within a subject.",
    )
    comparison = Choice(
        lambda tab: tab.outline.leading_contrast.name,
        lambda tab: {name: contrast.title for name, contrast in tab.outline.contrasts.items()},
        reset_by=("data",),
        label="Comparison",
        doc="The effect that is put into words, and drawn with its neighbours.",
    )

    @property
    def pairs(self) -> dict[str, tuple[str, ...]]:
        return {":".join(pair): pair for pair in combinations(self.model.terms[:MOST_CROSSED], 2)}

    @stage
    def factor_options(self) -> dict[str, str]:
        if self.source.simulated:
            return {}
        curves = plain(self.source.real_curves)
        factors = [self.model.class_term, *factor_columns(curves)]
        numbers = [
            name for name in self.model.terms if name in curves.info and holds_numbers(curves.info[name])
        ]
        return {name: name for name in numbers if name in factors}

    @property
    def chosen_factors(self) -> list[str] | None:
        return list(self.factors) if self.factor_options else None

    @stage
    def split_options(self) -> dict[str, bool]:
        if self.source.simulated or not self.model.term_options:
            return {}
        return splittable(plain(self.source.curves), self.model.terms, self.chosen_factors)

    @property
    def request(self) -> dict[str, Any]:
        """A setting with nothing to choose from is not read, which hides its control."""
        if not self.model.term_options:
            raise InputError(
                "These curves come with no classes and no descriptive columns. Load a file that has some beside the "
                "curves, join a table to them on the page Data, or try the sample 'walking_force'."
            )
        crossed = [self.pairs[name] for name in self.interactions] if self.pairs else []
        request = {"terms": [*self.model.terms, *crossed], "factors": self.chosen_factors}
        request["split"] = list(self.split) if self.split_options and self.split else None
        return {option: value for option, value in request.items() if value is not None}

    @stage
    def outline(self) -> LinearModel:
        """The estimates, which the plots show while the bootstrap runs."""
        # A link may name a comparison while another tab, with another simulation, is in view.
        curves = self.model.simulated_trial if self.source.simulated else self.source.curves
        return linear_model(plain(curves), **self.request)

    @stage
    def fitting(self) -> Job[Effects]:
        draws, outline = self.model.permutations, self.outline
        work = partial(ex.effects, self.source.curves, **self.request, draws=draws, seed=self.source.seed)
        size = outline.curves.values.size * len(outline.contrasts) * draws
        return background(work, when=size > MOST_WORK_AT_ONCE or len(outline.fits) > 1)

    @stage
    def truths(self) -> plots.Truths | None:
        if not self.source.simulated:
            return None
        paths, sizes = plain(self.source.paths), (self.model.effect, LARGEST_EFFECT)
        return plots.Truths(*(true_effects(paths, size, self.model.width) for size in sizes))

    @property
    def chosen(self) -> Contrast:
        contrasts = self.outline.contrasts
        return contrasts[self.comparison] if len(contrasts) > 1 else next(iter(contrasts.values()))

    def hint(self) -> str:
        return calendar_hint(self.source.curves)

    def formula(self) -> str:
        return (
            r"x_i(t)=\mu(t)+\sum_jz_{ij}\,\beta_j(t)+\varepsilon_i(t),\qquad"
            r"\Pr\big(|\hat\beta(t)-\beta(t)|\le c\;\mathrm{se}(t)\ \text{for all }t\big)=1-\text{level}"
        )

    def answer(self) -> str:
        if (fit := self.fitting.value) is None:
            return f"These are the estimates; the bootstrap for their bands {status(self.fitting)}."
        chosen, confidence = self.chosen, self.model.confidence
        condition, finding, band = words.comparison_parts(fit, chosen, confidence)
        remarks = paragraph(
            band,
            words.term_sentence(fit, fit.model.term(chosen.term), confidence),
            self.other_terms(fit),
            words.remarks(fit.model),
        )
        if trends := paragraph(*(words.trend_sentence(fit, term, confidence) for term in fit.model.terms)):
            return rich(
                "<b>{}</b> Point by point: {}, {}. {}",
                trends,
                condition[0].lower() + condition[1:],
                finding,
                remarks,
            )
        return rich("{}, <b>{}</b>. {}", condition, finding, remarks)

    def other_terms(self, fit: Effects) -> str:
        others = [term for term in fit.model.terms if term.name != self.chosen.term]
        showing = [term.title for term in others if fit.marked(term.name, self.model.confidence).any()]
        silent = [term.title for term in others if term.title not in showing]
        return paragraph(
            f"Among the other terms, an effect shows for {listing(showing)}." if showing else "",
            f"No point shows an effect of {listing(silent)}." if silent else "",
        )

    def conclusion(self) -> str:
        return self.fitting.result.conclusion(self.model.confidence)

    def design_sentence(self) -> str:
        """Of the curves in the model. Its own design would count each value of a covariate as a condition."""
        if self.source.simulated:
            return ""
        curves = self.outline.curves
        return paragraph(
            told_design(curves.design, "curve"),
            self.source.override_sentence(),
            self.source.alignment_sentences(),
        )

    def board(self) -> Board:
        return plots.board(self.outline, self.fitting.value, self.model.confidence, self.chosen, self.truths)

    def on_gesture(self, gesture: CellPicked | Picked) -> dict[str, object]:
        if isinstance(gesture, CellPicked):
            picked = dict(enumerate(self.outline.contrasts.values())).get(gesture.row)
        else:
            picked = plots.panels(self.outline, self.chosen).get(gesture.figure)
        return {} if picked is None else {"comparison": picked.name}

    def findings(self) -> list[Effects | None]:
        return [self.fitting.value]

    def tables(self) -> list[ResultTable]:
        return [] if (fit := self.fitting.value) is None else fit.tables(self.model.confidence)

    def key_figures(self) -> dict[str, Any]:
        return {} if (fit := self.fitting.value) is None else fit.key_figures(self.model.confidence)

    def results(self) -> dict[str, Any]:
        fit = self.fitting.result
        results = {
            "grid": fit.curves.grid,
            "left_out": fit.left_out,
            "effects": self.model.effect_results(fit),
        }
        return results if fit.trends is None else results | {"trends": self.trend_results(fit.trends)}

    def trend_results(self, trends: Effects) -> dict[str, Any]:
        found = {}
        for name in plain(trends).estimates:
            low, high = trends.band(name, self.model.confidence)
            numbers = {
                "estimate": trends.estimates[name],
                "low": low,
                "high": high,
                "p_value": trends.p_values[name],
            }
            found[name] = {key: values[0] for key, values in numbers.items()}
        return found
