from functools import partial
from typing import Any

from explorer.pages import PageModel, tab_choice
from explorer.pages.groups.source import OptionalGroupSource
from explorer.reactive import Integer, Job, Number, background, ex, plain, stage
from explorer.sources.columns import SeveralColumns
from explorer.stats.covariance.permutation import PointwiseTest
from explorer.stats.curves import Curves
from explorer.stats.effects.inference import Effects
from explorer.stats.effects.simulation import TERMS
from explorer.stats.effects.terms import class_column
from explorer.stats.prediction.variables import covariate_columns, response_columns

LARGEST_EFFECT = 2.5
FIRST_PERMUTATIONS = 99
EFFECTS = "effects"


class GroupsModel(PageModel):
    question = "Where do the groups differ?"
    title = "Groups"
    chapter = "Analyse your curves"
    position = 4

    source = OptionalGroupSource(
        simulation=lambda model: model.simulation(),
        compares_classes=lambda model: model.view != EFFECTS or model.class_term in model.terms,
        joins_channels=lambda model: model.view != EFFECTS,
        default_kernel="matern",
        default_n=lambda model: 80 if model.view == EFFECTS else 40,
        fewest_curves=10,
        finest_real=5000,
    )
    view = tab_choice(
        "Tests between the groups; the effects of any columns; or how often the tests err on groups that do not differ.",
        label="View",
    )
    effect = Number(
        1.3,
        (0, LARGEST_EFFECT),
        step=0.05,
        label="True difference",
        doc="The height of a bump, in standard deviations.",
    )
    width = Number(
        0.4,
        (0.05, 0.8),
        step=0.01,
        share_of="the range of t",
        label="Width of the bump",
        doc="As a share of the range.",
    )
    level = Number(
        0.05,
        (0.005, 0.25),
        log=True,
        label="Level",
        doc="The accepted chance of any false alarm along the curve, and of a band missing the truth anywhere.",
    )
    permutations = Integer(
        999,
        (199, 99_999),
        log=True,
        label="Permutations",
        doc="How often the labels are shuffled, or the bootstrap is drawn.",
    )
    terms = SeveralColumns(
        lambda model: TERMS if model.source.simulated else list(model.term_options)[:1],
        lambda model: model.term_options,
        reset_by=("data",),
        label="Terms",
        doc="The factors and numbers whose effects are estimated, each adjusted for the others.",
    )

    @property
    def confidence(self) -> float:
        return round(1 - self.level, 12)

    @stage
    def class_term(self) -> str | None:
        """The name of the classes as a term, if there are several."""
        if self.source.simulated:
            return "group"
        curves = plain(self.source.with_subjects)
        return class_column(curves) if len(curves.classes) > 1 else None

    @stage
    def term_options(self) -> dict[str, str]:
        """The classes first, and then the columns that look like measurements."""
        if self.source.simulated:
            return {name: name for name in TERMS}
        curves = plain(self.source.with_subjects)
        usable = covariate_columns(curves)
        measured = [name for name in response_columns(curves) if name in usable]
        return {name: name for name in [self.class_term, *measured, *usable] if name is not None}

    @stage
    def simulated_trial(self) -> Curves:
        return ex.with_effects(self.source.paths, effect=self.effect, width=self.width, seed=self.source.seed)

    def simulation(self) -> Curves:
        if self.view == EFFECTS:
            return self.simulated_trial
        return ex.with_bump(self.source.paths, effect=self.effect, groups=self.source.k, width=self.width)

    @stage
    def test(self, first_look: bool) -> Job[PointwiseTest]:
        permutations = FIRST_PERMUTATIONS if first_look else self.permutations
        work = partial(
            ex.pointwise_test, self.source.curves, permutations=permutations, seed=self.source.seed
        )
        return background(work, when=not first_look)

    @property
    def fit(self) -> PointwiseTest:
        """While the test runs, a first look stands in for it, so that the plots follow a slider."""
        return self.test(False).value or self.test(True).result

    def effect_results(self, fit: Effects) -> dict[str, dict[str, Any]]:
        """By the name of each term and comparison."""
        found = {
            name: {"regions": fit.regions(name, self.confidence), "p_values": fit.p_values[name]}
            for name in plain(fit).p_values
        }
        for name in plain(fit).estimates:
            low, high = fit.band(name, self.confidence)
            found[name] |= {"estimate": fit.estimates[name], "low": low, "high": high}
        return found
