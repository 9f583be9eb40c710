from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

from explorer.pages import Tab
from explorer.pages.groups.model import FIRST_PERMUTATIONS, LARGEST_EFFECT, GroupsModel
from explorer.plots.colors import class_colors
from explorer.plots.covariance import groups
from explorer.plots.figures import Board
from explorer.plots.text import rich
from explorer.reactive import Job, background, ex, plain, stage
from explorer.sources.subjects import calendar_hint
from explorer.stats.checks import InputError
from explorer.stats.covariance.mean_distance import MeanTest
from explorer.stats.covariance.pointwise_tables import REGIONS
from explorer.stats.covariance.pointwise_words import caution
from explorer.stats.covariance.simulation import bump_means
from explorer.stats.effects.inference import Effects
from explorer.stats.effects.model import linear_model
from explorer.stats.effects.tables import EFFECT_CURVES
from explorer.stats.effects.words import band_description, trend_sentence
from explorer.stats.headers import level_text
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.words import p_value, p_value_text, paragraph, some_listed

BY_CHANNEL = (
    "Each channel was then tested alone in the same way, with Bonferroni's adjustment for their number."
)


class MeanTestsTab(Tab[GroupsModel]):
    name, title, position = "tests", "Tests", 1
    random_parts = "the shuffles and bootstrap samples"

    @property
    def controls(self) -> tuple[str, ...]:
        own = ("m", "n", "seed") if self.source.simulated else ("by", "groups", "subjects")
        return "effect", "level", "view", "data", *own

    @property
    def available(self) -> bool:
        """Curves with columns but no classes open on their effects. Any other trouble is told here."""
        try:
            return self.model.class_term is not None or not self.model.term_options
        except InputError:
            return True

    @stage
    def truth(self) -> groups.Simulation | None:
        if not self.source.simulated:
            return None
        paths, sizes = self.source.paths, (self.model.effect, LARGEST_EFFECT)
        means, largest = (bump_means(paths, size, self.source.k, self.model.width) for size in sizes)
        return groups.simulation(means, paths.values, largest)

    @stage
    def overall(self) -> Job[MeanTest]:
        source = self.source
        return background(
            partial(ex.mean_test, source.curves, permutations=self.model.permutations, seed=source.seed)
        )

    @stage
    def by_channel(self) -> Job[dict[str, float]]:
        return background(partial(attrgetter("channel_p_values"), plain(self.overall.result)))

    @property
    def channel_p_values(self) -> dict[str, float]:
        """Empty until the groups are known to differ over several channels together."""
        overall = self.overall.value
        is_asked = self.over_channels and overall is not None and overall.p_value <= self.model.level
        return (self.by_channel.value or {}) if is_asked else {}

    def channels_sentence(self) -> str:
        p_values = self.channel_p_values
        differing = [
            name for name in sorted(p_values, key=p_values.__getitem__) if p_values[name] <= self.model.level
        ]
        if differing:
            return f"Channel by channel, they differ in {some_listed(differing)}."
        return "No channel shows it by itself." * bool(p_values)

    @stage
    def differences(self) -> Job[Effects]:
        source = self.source
        return background(partial(ex.effects, source.curves, draws=self.model.permutations, seed=source.seed))

    @stage
    def refusal_of_bands(self) -> str:
        """The tests take some data that the bands cannot."""
        if self.source.simulated:
            return ""
        curves = plain(self.source.curves)
        try:
            linear_model(curves)
        except InputError as error:
            return f"There are no bands. {error}"
        return ""

    @property
    def bands(self) -> Effects | None:
        """In a simulation a first look stands in for them, so that they follow the slider."""
        bands = None if self.refusal_of_bands else self.differences.value
        return self.model.test(True).result.differences if bands is None and self.source.simulated else bands

    def hint(self) -> str:
        several = bool(plain(self.source.curves).further_channels)
        return paragraph(
            self.refusal_of_bands,
            "To see where another differs, pick it under Channel." * several,
            calendar_hint(self.source.curves),
        )

    def caption(self) -> str:
        first, *further = plain(self.source.curves).channels
        told = f"The test on whole curves uses all {1 + len(further)} channels, and the rest is for {first}."
        return paragraph(super().caption(), told * bool(further))

    def formula(self) -> str:
        return r"\tilde p(t)=\max_{u:\,F(u)\ge F(t)}\Pr\Big(\max_{s:\,F(s)\le F(u)}F^*(s)\ge F(u)\Big)"

    def answer(self) -> str:
        test, overall, level = self.model.test(False).value, self.overall.value, self.model.level
        if test is None:
            return f"This is a first look from {FIRST_PERMUTATIONS} shuffles of the labels; the tests have not finished."
        if test.least_possible > level:
            return rich(
                "<b>There are too few subjects to find any difference</b> at the {} level: however large it is, "
                "no p-value can be below {}.",
                level_text(level),
                p_value(test.least_possible),
            )
        if overall is not None and overall.p_value <= level and not (test.p_values <= level).any():
            return self._only_as_wholes(overall, caution(test, level))
        text = rich(
            "At the {} level <b>{}</b>: Westfall–Young marks {} of {} points, Bonferroni {}, and unadjusted tests {}. ",
            level_text(level),
            test.where(level),
            int((test.p_values <= level).sum()),
            test.curves.m,
            int((test.bonferroni <= level).sum()),
            int((test.unadjusted <= level).sum()),
        )
        if warning := caution(test, level):
            text += rich("{} ", warning)
        if overall is None:
            return text
        return text + rich(
            "As whole curves{}, the means are {} apart in Mahalanobis distance (<b>{}</b>).{}",
            self.over_channels,
            overall.distance,
            p_value_text(overall.p_value, len(overall.permuted)),
            f" {self.channels_sentence()}".rstrip(),
        )

    @property
    def over_channels(self) -> str:
        channels = len(plain(self.source.curves).channels)
        return f", over {'both' if channels == 2 else f'all {channels}'} channels" * (channels > 1)

    def _only_as_wholes(self, overall: MeanTest, warning: str) -> str:
        bands, confidence = self.bands, self.model.confidence
        trend = "" if bands is None else trend_sentence(bands, bands.model.terms[0], confidence)
        return rich(
            "<b>The groups differ as whole curves{}</b> ({}), although at the {} level no single point{} shows it. {}",
            self.over_channels,
            p_value_text(overall.p_value, len(overall.permuted)),
            level_text(self.model.level),
            f" of {plain(self.source.curves).channels[0]}" * bool(self.over_channels),
            paragraph(self.channels_sentence(), trend, warning),
        )

    def board(self) -> Board:
        palette = class_colors(self.source.all_classes, self.source.curves.classes)
        return groups.board(
            self.model.fit, self.bands, self.overall.value, self.model.level, palette, self.truth
        )

    def findings(self) -> list[Result | None]:
        return [self.model.fit, self.overall.value]

    def tables(self) -> list[ResultTable]:
        overall, bands = self.overall.value, self.bands
        of_bands = [] if bands is None else bands.tables(self.model.confidence)
        return [
            *self.model.fit.tables(self.model.level),
            *(replace(table, title="Differences") for table in of_bands if table.title == EFFECT_CURVES),
            *([] if overall is None else overall.tables()),
        ]

    def reported_tables(self) -> list[ResultTable]:
        return sorted(self.tables(), key=lambda table: table.title != REGIONS)

    def key_figures(self) -> dict[str, Any]:
        overall = self.overall.value
        return self.model.fit.key_figures(self.model.level) | (
            {} if overall is None else overall.key_figures()
        )

    def method_description(self) -> str:
        pointwise, overall = self.model.fit.method_description(), self.overall.value
        return paragraph(
            pointwise,
            "" if (bands := self.bands) is None else band_description(bands),
            "" if overall is None else overall.method_description(after=pointwise),
            BY_CHANNEL * bool(self.channel_p_values),
        )

    def results(self) -> dict[str, Any]:
        test, overall, level = self.model.test(False).result, self.overall.result, self.model.level
        return {
            "groups": test.curves.classes,
            "regions": test.regions(level),
            "threshold": test.threshold(level),
            "overall": {"distance": overall.distance, "p_value": overall.p_value, "alpha": overall.alpha},
            "grid": test.curves.grid,
            "statistic": test.statistic,
            "p_values": test.p_values,
            "bonferroni": test.bonferroni,
            "unadjusted": test.unadjusted,
            "differences": None if (bands := self.bands) is None else self.model.effect_results(bands),
        }
