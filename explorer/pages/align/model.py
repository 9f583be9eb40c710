from functools import partial
from typing import Any

from explorer.pages import PageModel, tab_choice
from explorer.pages.align.source import UnalignedSource
from explorer.reactive import Choice, Job, Number, Toggle, background, ex, plain, stage
from explorer.sources.alignment import (
    alignment_steps,
    by_hand_box,
    landmarks_box,
    monotone_toggle,
    shared_warp_toggle,
    stiffness_slider,
)
from explorer.stats.alignment.align import Alignment
from explorer.stats.alignment.simulation import WarpedSample
from explorer.stats.alignment.step import ELASTIC, METHODS, require_dense
from explorer.stats.curves import Curves
from explorer.stats.regularisation.monotone import look_monotone

MOST_CURVES_AT_ONCE, MOST_VALUES_AT_ONCE = 120, 100_000  # more are aligned in the background


class AlignModel(PageModel):
    question = "Do the curves differ in timing, or in size?"
    title = "Align"
    chapter = "Analyse your curves"
    position = 8

    source = UnalignedSource(simulation=lambda model: model.truth.curves)
    view = tab_choice(
        "The warps and what they do; when each curve has a peak, by class; or new curves, aligned to these."
    )
    derivative = Choice(
        lambda model: "1" if model.look_monotone and not model.source.given("align") else "0",
        {"0": "The curves", "1": "Their slopes"},
        buttons=True,
        reset_by=("data",),
        label="Align",
        doc="Curves that only rise, such as heights, have their peaks in their slopes: a spurt is a peak of velocity.",
    )
    monotone = monotone_toggle(lambda model: model.look_monotone)
    method = Choice(
        lambda model: model.source.preset("align", "method") or ELASTIC,
        METHODS,
        label="Method",
        doc="Elastic warps match the whole curve, a shift moves it rigidly, and landmarks pin a few of its points.",
    )
    stiffness = stiffness_slider(
        lambda model: 1 if model.fit is None else model.fit.stiffness,
        lambda model: model.source.preset("warp_stiffness", "stiffness"),
    )
    landmarks = landmarks_box(lambda model: model.source.preset("landmarks", "landmarks"))
    by_hand = by_hand_box(
        lambda model: None if model.is_chosen("landmarks") else model.source.preset("by_hand", "by_hand"),
        reset_by=("landmarks", "derivative", "channel", "n", "seed"),
    )
    shared_warp = shared_warp_toggle(lambda model: model.shares_by_default)
    pass_on = Toggle(
        lambda model: bool(model.source.given("align")),
        reset_by=("data",),
        label="Use on the other pages",
        doc="Makes this alignment a step of the data's preparation, and adds each curve's timing to its columns.",
    )
    timing = Number(
        0.3,
        (0, 0.8),
        step=0.01,
        label="Spread of timing",
        doc="How much each curve's pace varies. At 0, none does.",
    )
    amplitude = Number(
        0.15,
        (0, 0.6),
        step=0.01,
        label="Spread of heights",
        doc="The standard deviation of each peak's height, which is about 1.",
    )
    noise = Number(
        0.03, (0, 0.5), step=0.01, label="Noise σ", doc="At each point. The peaks are about 1 high."
    )

    @stage
    def truth(self) -> WarpedSample:
        source = self.source
        return ex.simulate_warped(
            n=source.n,
            m=source.m,
            timing=self.timing,
            amplitude=self.amplitude,
            noise=self.noise,
            seed=source.seed,
        )

    @property
    def shares_by_default(self) -> bool:
        """Other pages compare groups, so they get separate warps, unless landmarks were set for the shared one."""
        if self.pass_on and self.source.given("align"):
            return bool(self.source.preset("shared_warp", "shared_warp"))
        return not self.pass_on or self.is_chosen("landmarks") or self.is_chosen("by_hand")

    @stage
    def look_monotone(self) -> bool:
        if self.source.simulated:
            return False
        curves = plain(self.source.curves)
        return all(look_monotone(curves.channel(name).values) for name in curves.channels)

    @stage
    def slope_steps(self) -> dict[str, Any]:
        if self.source.simulated or self.derivative == "0":
            return {}
        return {"derivative": 1} | ({"monotone": True} if self.monotone else {})

    @stage
    def steps(self) -> dict[str, Any]:
        """The options of `prepare` that do what this page does."""
        source = self.source
        steps = alignment_steps(
            self, self.method, "stiffness", plain(source.curves if source.simulated else source.loaded)
        )
        return self.slope_steps | {name: value for name, value in steps.items() if value is not None}

    @stage
    def curves(self) -> Curves:
        """Those that are aligned."""
        require_dense(plain(self.source.curves))
        return ex.prepare(self.source.curves, **self.slope_steps) if self.slope_steps else self.source.curves

    @stage
    def fitting(self) -> Job[Alignment]:
        curves = plain(self.curves)
        names = {"warp_stiffness": "stiffness", "landmarks": "landmarks", "by_hand": "by_hand"}
        options = {names[name]: value for name, value in self.steps.items() if name in names}
        if curves.further_channels and not self.shared_warp:
            options["shared_warp"] = False
        aligned = curves.n * len(curves.channels)
        return background(
            partial(ex.align, self.curves, method=self.method, **options),
            when=aligned > MOST_CURVES_AT_ONCE or aligned * curves.m > MOST_VALUES_AT_ONCE,
        )

    @property
    def fit(self) -> Alignment | None:
        return self.fitting.value
