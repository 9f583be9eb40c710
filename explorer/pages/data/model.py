from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from explorer.pages import PageModel, tab_choice
from explorer.pages.data.source import PreparedSource
from explorer.pages.smoothing import noise_choice
from explorer.reactive import NONE, POSITIVE, Choice, Integer, Number, Rows, Several, Toggle, ex, plain, stage
from explorer.sources.alignment import (
    alignment_steps,
    by_hand_box,
    landmarks_box,
    monotone_toggle,
    shared_warp_toggle,
    stiffness_slider,
)
from explorer.sources.data_sets import PREPARATION, DataSet
from explorer.sources.kept_clusters import KeptClustersChoice
from explorer.stats.alignment.step import stiffness_used
from explorer.stats.checks import InputError
from explorer.stats.curves import Curves
from explorer.stats.preparation.steps import (
    ALIGNMENTS,
    BASELINES,
    DEFAULT_STIFFNESS,
    NORMALISATIONS,
    STIFFNESS_RANGE,
    TRANSFORMS,
    before_smoothing,
    cropped,
    typical_lam,
)
from explorer.stats.preparation.summary import CurveSummary
from explorer.stats.regularisation.cycles import ends_meet


def crop_slider(end: int, label: str, doc: str) -> Number:
    def ends(model: "DataModel") -> tuple[float, float]:
        grid = model.source.real_curves.grid
        return float(grid[0]), float(grid[-1])

    return Number(lambda model: ends(model)[end], ends, reset_by=("data",), label=label, doc=doc)


class DataModel(PageModel):
    question = "What do your curves look like?"
    title = "Data"
    chapter = "Analyse your curves"
    position = 1

    source = PreparedSource()
    view = tab_choice(
        "Work on the curves, check how the file was understood, or see how two channels vary together.",
        reset_by=("data",),
    )
    against = Choice(
        None,
        lambda model: (
            {name: name for name in model.source.channel_names if name != model.source.channel}
            or {NONE: "None"}
        ),
        reset_by=("data",),
        label="Against",
        doc="The second channel, which is drawn against the first.",
    )
    m = Integer(
        None,
        lambda model: (
            (5, model.source.finest_grid) if model.source.simulated else (2, model.source.finest_real)
        ),
        softbounds=lambda model: (
            5,
            model.source.finest_grid if model.source.simulated else max(200, model.source.real_curves.m),
        ),
        log=True,
        automatic=lambda model: model.source.curves.m,
        reset_by=("data",),
        label="Points m",
        doc="Resample to this many evenly spaced points. Automatic: the data's own grid.",
    )
    start = crop_slider(0, "From t", "Leave out the grid points before this one.")
    stop = crop_slider(1, "To t", "Leave out the grid points after this one.")
    transform = Choice(
        "none",
        TRANSFORMS,
        reset_by=("data",),
        label="Transform",
        doc="For skewed values, such as counts or concentrations.",
    )
    baseline = Choice(
        "none",
        BASELINES,
        reset_by=("data",),
        label="Remove a baseline",
        doc="Takes from each curve its own trend, or a smooth curve that runs under its peaks.",
    )
    stiffness = Number(
        DEFAULT_STIFFNESS,
        STIFFNESS_RANGE,
        log=True,
        reset_by=("data",),
        share_of="the range of t",
        label="Baseline's stiffness",
        doc="About the shortest wave that the baseline follows, as a share of the range.",
    )
    average = Toggle(
        False,
        reset_by=("data",),
        label="Average each subject's curves",
        doc="Gives one curve for each subject in each class.",
    )
    derivative = Choice(
        "0",
        {"0": "None", "1": "First", "2": "Second"},
        buttons=True,
        reset_by=("data",),
        label="Derivative",
        doc="The first removes each curve's level, and the second its tilt too.",
    )
    smooth = Toggle(
        lambda model: model.derivative != "0",
        reset_by=("data",),
        label="Smooth",
        doc="Fit a smoothing spline to each curve. Without it, a derivative is made of differences.",
    )
    periodic = Toggle(
        False,
        reset_by=("data",),
        label="Cycles: join the ends",
        doc="For a stride, a day or a year. Without it, a cycle's derivatives are wrong near both ends.",
    )
    lam = Number(
        None,
        POSITIVE,
        softbounds=lambda model: (model.automatic_lam / 1e3, model.automatic_lam * 1e5),
        log=True,
        automatic=lambda model: model.automatic_lam,
        reset_by=("data", "derivative"),
        label="Smoothing λ",
        doc="Larger is smoother. Automatic: each curve gets its own, allowing for correlated noise; the median is shown.",
    )
    noise = noise_choice()
    monotone = monotone_toggle(False)
    normalise = Choice(
        "none",
        NORMALISATIONS,
        reset_by=("data",),
        label="Centre or normalise",
        doc="It comes after smoothing, but for the correction of scatter, which comes before.",
    )
    align = Choice(
        "none",
        ALIGNMENTS,
        reset_by=("data",),
        label="Align",
        doc="Warps each curve's t so that the peaks coincide, and adds its timing to the columns. The page Align shows how.",
    )
    warp_stiffness = stiffness_slider(lambda model: stiffness_used(plain(model.source.curves)))
    landmarks = landmarks_box()
    by_hand = by_hand_box(reset_by=("landmarks", "classes", "exclude", "average"))
    shared_warp = shared_warp_toggle()
    classes = Several(
        lambda model: tuple(model.class_options),
        lambda model: model.class_options,
        reset_by=("data",),
        label="Classes",
        doc="The classes to keep.",
    )
    exclude = Rows(
        lambda model: model.source.real_curves.n,
        hint="click a curve, or type 3,7-9",
        reset_by=("data", "seed"),
        label="Excluded curves",
        doc="Their numbers in the data, from 1. Click a curve to exclude it; Undo brings it back.",
    )
    clusters = KeptClustersChoice(
        reset_by=("data",),
        label="Labels",
        doc="Clusters that were kept on their page are found again after any change of preparation.",
    )

    def apply(self, changes: Mapping[str, Any]) -> list[str]:
        """The preparation that a data set comes with is spread over the settings here."""
        with suppress(InputError):  # the setting refuses it in its own words
            data_set = DataSet.parse(str(changes.get("data", "")))
            if preparation := data_set.among(PREPARATION):
                given = {
                    name: value for name, value in changes.items() if value != "" or name not in preparation
                }
                changes = (
                    dict.fromkeys(PREPARATION, "") | preparation | given | {"data": str(data_set.unprepared)}
                )
        return super().apply(changes)

    @property
    def kept_clusters(self) -> str:
        """The setting is read only if it is set, so that its control is hidden otherwise."""
        return self.clusters if self.is_chosen("clusters") and self.clusters != NONE else ""

    @stage
    def class_options(self) -> dict[str, str]:
        return {str(label): str(label) for label in plain(self.source.real_curves).classes}

    @stage
    def look_like_cycles(self) -> bool:
        try:
            return not self.source.simulated and ends_meet(
                cropped(self.source.real_curves, self.start, self.stop)
            )
        except InputError:  # the board says why there are no curves
            return False

    @stage
    def automatic_lam(self) -> float:
        curves = before_smoothing(self.source.real_curves, **self.early_steps)
        return typical_lam(curves, int(self.derivative), self.periodic, self.noise)

    @stage
    def early_steps(self) -> dict[str, Any]:
        """The options of `prepare` that do something, and that smoothing may depend on."""
        given = plain(self.source.real_curves)
        kept = set(self.classes) if len(given.classes) > 1 else self.class_options.keys()
        classes = [label for label in given.classes if str(label) in kept]
        has_repeats = given.design.repeated
        steps = {
            "start": self.start if self.start > given.grid[0] else None,
            "stop": self.stop if self.stop < given.grid[-1] else None,
            "transform": self.transform,
            "baseline": self.baseline,
            "stiffness": self.stiffness if self.baseline == "asymmetric" else None,
            "average": self.average or None if has_repeats else None,
            "classes": classes if len(classes) < len(given.classes) else None,
            "exclude": self.exclude or None,
            "normalise": self.normalise,
        }
        return {name: value for name, value in steps.items() if value not in (None, "none")}

    @stage
    def steps(self) -> dict[str, Any]:
        """All the options of `prepare` that do something."""
        derivative = int(self.derivative)
        steps = {
            "smooth": None if self.smooth == bool(derivative) else self.smooth,
            "lam": self.lam if self.smooth else None,
            "derivative": derivative or None,
            "periodic": self.periodic or None if self.smooth or derivative else None,
            "noise": self.noise if self.smooth and self.noise != "auto" else None,
            "monotone": self.monotone or None if self.smooth else None,
            "m": None if self.source.simulated else self.m,
        } | alignment_steps(self, self.align, "warp_stiffness", plain(self.source.real_curves))
        return self.early_steps | {name: value for name, value in steps.items() if value is not None}

    @stage
    def summary(self) -> CurveSummary:
        return ex.summarise(self.in_view)

    @property
    def in_view(self) -> Curves:
        """The prepared curves of the chosen channel."""
        curves, channel = self.source.curves, self.source.picked_channel
        return curves if channel is None else curves.channel(channel)

    @property
    def pair(self) -> tuple[str, str]:
        """Of two channels, the second needs no choosing."""
        first, names = self.source.channel, self.source.channel_names
        return first, self.against if len(names) > 2 else names[names[0] == first]
