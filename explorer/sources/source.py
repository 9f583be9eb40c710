"""The choice among a simulation, the samples and a visitor's own data sets."""

from typing import Any

from explorer.data.described import free_title
from explorer.data.samples import CURVE_SAMPLES, TABLE_SAMPLES
from explorer.reactive import Choice, Seed, Wording, ex, plain, stage
from explorer.reactive.model import Part
from explorer.sources.contents import Contents
from explorer.sources.data_choice import SIMULATED, DataChoice
from explorer.sources.data_sets import CURVES, DataSet
from explorer.sources.omissions import SELECTING_STEPS, Omission, omitted_in_preparation, sentences
from explorer.sources.subjects import AS_GIVEN, subject_options, told_override, with_chosen_subjects
from explorer.stats.curves import Curves
from explorer.stats.words import as_sentences

SAMPLES = CURVE_SAMPLES | TABLE_SAMPLES
ALL_CHANNELS = "all"


class Source(Part):
    """For a page that makes all its data itself."""

    forms: tuple[str, ...] = ()  # of the data sets that it takes, the one that it expects first
    by_case = False  # whether it takes curves as a table with a row for each
    default_data = SIMULATED
    decides: tuple[str, ...] = ()  # the options of a data set that the page's own settings change
    simulated: Any = True
    is_own: Any = False  # whether the data are the visitor's, and neither a simulation nor a sample

    @property
    def source(self) -> "Source":
        """So that a rule finds the source in the same way from a model, a tab or the source itself."""
        return self

    def option(self, name: str) -> Any:
        """A keyword that the page gave its source may be a function of the page's model."""
        value = getattr(self, name)
        return value(self.model) if callable(value) else value

    def built_in(self) -> dict[str, str]:
        """The values of the setting `data`, apart from the visitor's own, with their titles."""
        return {}

    def describe(self) -> dict[str, Any]:
        return {"name": SIMULATED}

    def caption(self) -> str:
        return ""

    def design_sentence(self) -> str:
        """What the page took the study's design to be. It follows the page's answer."""
        return ""

    def override_sentence(self) -> str:
        """It follows the design's, if that is not the design that the data came with."""
        return ""

    @property
    def shown(self) -> DataSet | None:
        """The data set with what this page's settings add to it, as other pages should get it. None if built in."""
        return None

    @property
    def analysed(self) -> DataSet | None:
        """What this page's own results rest on. It differs from `shown` if the page hands on something that it found."""
        return self.shown


def subjects_choice(unit: str) -> Choice:
    return Choice(
        lambda source: source.opening_subjects(),
        lambda source: source.subject_options,
        reset_by=("data",),
        label="Subjects",
        doc=f"The column that says whose each {unit} is. A subject's {unit}s count as one piece of evidence.",
    )


class DataSource(Source):
    """`simulation` is a function of the page's model, which gives the simulated data."""

    data = DataChoice(
        lambda source: source.default_data,
        lambda source: source.built_in(),
        forms=lambda source: source.forms,
        label="Data",
        doc="A simulation, a real data set, or your own. Files can be dropped anywhere on the page.",
    )
    seed = Seed(
        label="New sample",
        doc="Simulates other data. The same seed always gives the same data, subsets and folds.",
        on_real_data=Wording("Draw again", lambda source: source.redrawing_help()),
    )
    channel = Choice(
        None,
        lambda source: source.channel_options(),
        reset_by=("data",),
        label="Channel",
        doc="Which of the measured quantities is analysed. Together, each is scaled so that its unit does not matter.",
    )

    joins_channels: Any = False  # whether the page uses several at once; it may be a function of the model
    forms: tuple[str, ...] = (CURVES,)
    decides: tuple[str, ...] = ("subjects",)
    simulation: Any = None
    subjects: Any
    subject_options: Any

    @property
    def simulated(self) -> bool:
        return self.data == SIMULATED

    @property
    def is_own(self) -> bool:
        return self.data_set is not None and bool(self.data_set.digest)

    def redrawing_help(self) -> str:
        is_subset = any(omission.reason == "random" for omission in self.left_out)
        parts = ["the random subset that is used" * is_subset, self.model.tab.random_parts]
        drawn = ", and ".join(filter(None, parts)) or "whatever is random here"
        return f"Changes {drawn}, to show how much is due to chance. The data stay as they are."

    @stage
    def data_set(self) -> DataSet | None:
        """The visitor's own, or a sample that they have prepared."""
        return self.model.param.data.data_set(self.model)

    @stage
    def contents(self) -> Contents:
        assert self.data_set is not None
        return Contents.fetch(self.data_set, self.model.workspace)

    @property
    def data_name(self) -> str:
        return self.data if self.data_set is None else self.data_set.title

    @property
    def credit(self) -> str:
        data_set = self.data_set or DataSet(self.data)
        return SAMPLES[data_set.name].credit if data_set.name in SAMPLES and not data_set.digest else ""

    @stage
    def loaded(self) -> Curves:
        """The real data as curves, with the subjects that they came with."""
        return ex.load_curves(self.data) if self.data_set is None else self.contents.curves()

    @stage
    def with_subjects(self) -> Curves:
        """With the subjects that the page's settings choose."""
        return with_chosen_subjects(self.loaded, self.chosen_subjects)

    @stage
    def real_curves(self) -> Curves:
        """The same, in the channel that they choose."""
        curves, channel = self.with_subjects, self.picked_channel
        return curves if channel is None else curves.channel(channel)

    @property
    def channel_names(self) -> tuple[str, ...]:
        """Those among which the page chooses. It is empty for a single one."""
        return () if self.simulated else plain(self.loaded).channel_names

    def channel_options(self) -> dict[str, str]:
        if not (names := self.channel_names):
            return {ALL_CHANNELS: "The only one"}
        together = {self.all_channels: "All together"} if self.option("joins_channels") else {}
        return together | {name: name for name in names}

    @property
    def all_channels(self) -> str:
        """The value of `channel` that stands for all, even beside a channel called "all"."""
        return free_title(ALL_CHANNELS, self.channel_names)

    @property
    def picked_channel(self) -> str | None:
        """None if there is only one, or if all are used."""
        return self.channel if self.channel_names and self.channel != self.all_channels else None

    def unpicked_channels(self) -> list[Omission]:
        picked, names = self.picked_channel, self.channel_names
        others = [] if picked is None else [name for name in names if name != picked]
        return [Omission.of("not chosen", "channel", others, len(names))]

    @property
    def chosen_subjects(self) -> str | None:
        """None if the curves keep their own, which are the first option."""
        options = list(self.subject_options)
        return None if len(options) < 2 or self.subjects == options[0] else self.subjects

    def override_sentence(self) -> str:
        if self.simulated:
            return ""
        options, carried = self.subject_options, self.data_set and self.data_set.option("subjects")
        chosen = self.subjects if len(options) > 1 else AS_GIVEN
        if self.data_set and self.data_set.form == CURVES and carried not in ("", AS_GIVEN):
            # A choice made on another page is already part of the loaded curves.
            options = self.unprepared_subject_options
        given = next(iter(options))
        if chosen == AS_GIVEN:
            chosen = str(carried) if carried in options else given
        return told_override(given, chosen)

    @stage
    def unprepared_subject_options(self) -> dict[str, str]:
        return subject_options(self.contents.unprepared())

    def summary(self) -> str:
        """The caption's first words, on the data that are used."""
        raise NotImplementedError

    def details(self) -> dict[str, Any]:
        """The same for a report."""
        raise NotImplementedError

    def reading_notes(self) -> list[str]:
        """What the reader left out or changed, such as a row of totals."""
        raise NotImplementedError

    def omissions(self) -> list[Omission]:
        """What the page does not use of the real data that it is given. A count may be 0."""
        return []

    @stage
    def preparation_omissions(self) -> list[Omission]:
        steps = self.data_set and self.data_set.among(SELECTING_STEPS)
        return omitted_in_preparation(self.contents.unprepared(), steps) if steps else []

    @stage
    def declined_columns(self) -> list[Omission]:
        if not (self.data_set and self.data_set.form == CURVES and self.data_set.option("values")):
            return []
        names, columns = self.contents.reading().declined, self.contents.outline().columns
        return [Omission.of("not read", "column", names, len(columns))]

    @property
    def left_out(self) -> list[Omission]:
        if self.simulated:
            return []
        every = [
            *self.declined_columns,
            *self.preparation_omissions,
            *self.unpicked_channels(),
            *self.omissions(),
        ]
        return [omission for omission in every if omission.count]

    def remarks(self) -> list[str]:
        """A sentence on each difference between the data as they came and as they are used."""
        return [*sentences(self.left_out), *as_sentences(self.reading_notes())]

    def caption(self) -> str:
        credit = [f"Data: {self.credit}."] if self.credit else []
        return " ".join([self.summary(), *self.remarks(), *credit]).strip()

    def describe(self) -> dict[str, Any]:
        left_out = [omission.describe() for omission in self.left_out]
        return {"name": self.data_name, **self.details(), "left_out": left_out, "notes": self.reading_notes()}

    def opening_subjects(self) -> str:
        """A choice that the visitor made for their own data, on any page, holds on this one too."""
        carried = "" if self.data_set is None else self.data_set.option("subjects")
        return carried if carried in self.subject_options else next(iter(self.subject_options))

    @property
    def shown(self) -> DataSet | None:
        data_set, subjects = self.data_set, self.model.chosen.get("subjects", AS_GIVEN)
        # Other subjects would change which curves are averaged, and so the data themselves.
        if data_set is None or subjects == AS_GIVEN or data_set.option("average"):
            return data_set
        return data_set.with_options({"subjects": subjects})
