"""The curves that are clustered, and what the other pages get of them."""

from explorer.sources.curves import CurveSource
from explorer.sources.data_sets import CURVES, DataSet


class ClusterSource(CurveSource):
    default_data = "phoneme"
    default_n = 150
    joins_channels = True
    decides = (*CurveSource.decides, "clusters")

    @property
    def analysed(self) -> DataSet | None:
        return super().shown

    @property
    def shown(self) -> DataSet | None:
        if (kept := self.model.kept) is None:
            return self.analysed
        data_set = self.analysed or DataSet(self.data).with_options({"subjects": self.chosen_subjects or ""})
        return data_set.with_options({"clusters": str(kept), "form": CURVES})
