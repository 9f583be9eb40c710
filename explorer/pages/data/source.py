"""The curves before and after their preparation, and what the other pages get of them."""

from explorer.data.outline import Outline
from explorer.data.reading import Reading
from explorer.reactive import ex, stage
from explorer.sources.curves import CurveSource
from explorer.sources.data_sets import CURVES, OPTIONS, DataSet
from explorer.sources.kept_clusters import with_kept_clusters
from explorer.sources.kernels import build_kernel
from explorer.sources.loading import in_form
from explorer.sources.omissions import SELECTING_STEPS, Omission, omitted_in_preparation
from explorer.sources.preparation import SIMULATION_OPTIONS, simulated_paths
from explorer.sources.subjects import with_chosen_subjects
from explorer.stats.curves import Curves


class PreparedSource(CurveSource):
    default_data = "growth"
    decides = OPTIONS  # row numbers and crops belong to one way of reading

    @property
    def is_file(self) -> bool:
        return self.data_set is not None and self.contents.is_file

    @stage
    def outline(self) -> Outline:
        return in_form(self.contents, CURVES).outline()

    @stage
    def reading(self) -> Reading:
        return self.contents.reading()

    @stage
    def simulation_texts(self) -> dict[str, str]:
        values = {"kernel": self.kernel, "n": self.n, "m": self.m or self.default_m, "seed": self.seed}
        build_kernel(self.kernel, lambda name: values.setdefault(name, getattr(self, name)))
        return {name: str(value) for name, value in values.items()}

    @stage
    def loaded(self) -> Curves:
        return simulated_paths(self.simulation_texts) if self.simulated else super().loaded

    @stage
    def real_curves(self) -> Curves:
        """Every channel is prepared, whichever is in view."""
        return with_chosen_subjects(self.loaded, self.chosen_subjects)

    def unpicked_channels(self) -> list[Omission]:
        return []

    @stage
    def curves(self) -> Curves:
        steps = self.model.steps
        curves = ex.prepare(self.real_curves, **steps) if steps else self.real_curves
        return with_kept_clusters(curves, self.model.kept_clusters)

    def omissions(self) -> list[Omission]:
        steps = self.shown and self.shown.among(SELECTING_STEPS)
        return omitted_in_preparation(self.real_curves, steps) if steps else []

    @stage
    def shown(self) -> DataSet | None:  # type: ignore[override]
        model, settings = self.model, self.model.settings()
        texts = {name: settings[name].format(value) for name, value in model.steps.items()}
        texts["subjects"] = self.chosen_subjects or ""
        texts["clusters"] = model.kept_clusters
        if self.data_set is not None:
            return self.data_set.with_options(texts | {"form": CURVES if model.steps else self.data_set.form})
        if self.simulated and (
            model.steps or any(map(model.is_chosen, [*SIMULATION_OPTIONS, "m", "clusters"]))
        ):
            return DataSet(self.data).with_options(texts | self.simulation_texts)
        return DataSet(self.data).with_options(texts) if any(texts.values()) else None
