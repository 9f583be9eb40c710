"""The curves before any alignment, and what the other pages get of them."""

from dataclasses import replace
from typing import Any

from explorer.reactive import ex, stage
from explorer.sources.curves import CurveSource
from explorer.sources.data_sets import DataSet
from explorer.stats.curves import Curves
from explorer.stats.preparation.steps import ALIGNMENT_OPTIONS

SLOPE_OPTIONS = ("derivative", "monotone")
# Slopes that are taken on this page would come after these, and in a preparation they cannot.
LATER_OPTIONS = ("smooth", "lam", "periodic", "noise", "m", "normalise", *SLOPE_OPTIONS)


class UnalignedSource(CurveSource):
    """If the data's preparation has an alignment, the page shows that one, and changes it."""

    default_data = "pinch"
    default_n = 30
    joins_channels = True
    decides = ("subjects", *SLOPE_OPTIONS, *ALIGNMENT_OPTIONS)

    def given(self, option: str) -> str:
        """The text of an option that the data came with."""
        return "" if self.data_set is None else self.data_set.option(option)

    def preset(self, option: str, setting: str) -> Any:
        """The default of a setting that stands for this option."""
        setting_type = self.model.param[setting]
        text = self.given(option)
        return setting_type.checked(self.model, setting_type.parse(text)) if text else None

    def _unaligned(self, data_set: DataSet) -> DataSet:
        undone = dict.fromkeys(ALIGNMENT_OPTIONS, "")
        if self.given("align") and self.given("normalise") == "centre":  # it follows the alignment
            undone["normalise"] = ""
        return data_set.with_options(undone)

    @stage
    def loaded(self) -> Curves:
        if self.data_set is None:
            return ex.load_curves(self.data)
        return replace(self.contents, data_set=self._unaligned(self.data_set)).curves()

    @property
    def analysed(self) -> DataSet | None:
        data_set = super().shown
        return data_set and self._unaligned(data_set)

    @property
    def is_whole(self) -> bool:
        return self.is_unthinned and self.picked_channel is None

    @stage
    def obstacle(self) -> str:
        """Why no preparation can align all the real curves as the page does, if none can."""
        if self.model.slope_steps and any(map(self.given, LATER_OPTIONS)):
            return "take the slopes on the page Data, with the rest of the preparation"
        if not self.is_whole and self.model.steps.keys() & {"landmarks", "by_hand"}:
            return "its landmarks were set on a part of the curves, points or channels"
        return ""

    @stage
    def shown(self) -> DataSet | None:  # type: ignore[override]
        model, data_set = self.model, super().shown
        if self.simulated or self.obstacle:
            return data_set
        texts = dict.fromkeys(ALIGNMENT_OPTIONS, "")
        if not model.pass_on:
            return data_set and data_set.with_options(texts)
        settings = model.settings() | {"align": model.param.method, "warp_stiffness": model.param.stiffness}
        texts |= {name: settings[name].format(value) for name, value in model.steps.items()}
        return (data_set or DataSet(self.data)).with_options(texts)
