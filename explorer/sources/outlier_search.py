"""The settings of a search for outliers, and its simulation, for the pages that show one."""

from typing import Any

import numpy as np

from explorer.reactive import Choice, Number, Toggle, ex, plain, stage
from explorer.reactive.model import Part
from explorer.stats.curves import Curves
from explorer.stats.rkhs.contamination import MODELS, ContaminatedCurves
from explorer.stats.rkhs.outlier_groups import FEWEST_CURVES, MOST_DIMENSIONS, default_dimension, trial_counts
from explorer.stats.rkhs.outliers import Outliers
from explorer.stats.words import class_name

COLUMNS = "ranks", "p_values", "flagged", "distances", "depth", "gaussian_p_values", "mostly_filled"
USUAL_TRIALS = 3  # of two that differ, nothing tells which is the bad one
SECOND_SEARCH_LEVEL = 0.05  # for all the curves together, so that it seldom speaks up by chance


class OutlierSearch(Part):
    """The page's source is a CurveSource, which takes its simulated curves from `simulation`."""

    contamination = Choice(
        "2",
        {str(model): title for model, title in MODELS.items()} | {"none": "None: clean Gaussian curves"},
        label="Planted outliers",
        doc="One of three standard models, or clean curves from a kernel of your choice.",
    )
    share = Number(
        0.1, (0, 0.4), step=0.01, label="Share planted", doc="The method is built for up to a quarter."
    )
    within_classes = Toggle(
        lambda search: not search.lone_class,
        label="Judge within classes",
        doc="Compare each curve only with those that have its label.",
    )
    within_subjects = Toggle(
        False,
        reset_by=("data",),
        label="Judge within subjects",
        doc="Compare each trial only with its own subject's. That finds a bad trial more surely, but no odd subject.",
    )
    level = Number(
        0.01,
        (1e-12, 0.5),
        softbounds=(1e-5, 0.2),
        log=True,
        label="Level",
        doc="A curve is flagged if its p-value is below this, as about this share of clean curves will be.",
    )
    law = Choice(
        lambda search: "gaussian" if search.source.simulated else "auto",
        {"auto": "Suited to the curves", "gaussian": "Gaussian"},
        reset_by=("data",),
        label="Law of D²",
        doc="Where the p-values come from. The Gaussian law flags far too many curves that are skewed or shifted.",
    )
    dimension = Number(
        None,
        (1, MOST_DIMENSIONS),
        step=0.5,
        automatic=lambda search: default_dimension(search.source.curves.design.n_subjects),
        label="Effective dimension",
        doc="Sets α. More dimensions see finer shapes; at most a fifth of the number of subjects is used.",
    )

    @property
    def source(self) -> Any:
        return self.model.source

    @stage
    def contaminated(self) -> ContaminatedCurves | None:
        source = self.source
        if not source.simulated or self.contamination == "none":
            return None
        return ex.contaminated(
            int(self.contamination), n=source.n, m=source.m, share=self.share, seed=source.seed
        )

    def simulation(self) -> Curves:
        return self.source.paths if self.contaminated is None else self.contaminated.curves

    @property
    def lone_class(self) -> str:
        """The name of a class of a single subject, which has no classmates to be judged by; or else nothing."""
        curves = plain(self.source.curves)
        design = curves.design
        has_one = design.n_subjects >= FEWEST_CURVES and design.sizes.min() < 2
        return class_name(curves.classes[design.sizes.argmin()]) if has_one else ""

    @property
    def by_class(self) -> bool:
        """The setting is read only if there are classes, so that its control is hidden otherwise."""
        return len(self.source.curves.classes) < 2 or self.within_classes

    @stage
    def has_trials(self) -> bool:
        """Whether the curves can be judged both between subjects and within them."""
        curves = plain(self.source.curves)
        if curves.sparse or curves.design.n_subjects < FEWEST_CURVES:
            return False
        counts = trial_counts(curves, self.by_class)
        return bool(counts.min() > 1 and np.median(counts) >= USUAL_TRIALS)

    def _judged(self, within_subjects: bool) -> Outliers:
        curves = self.source.curves
        return ex.outliers(
            curves,
            level=self.level,
            dimension=None if curves.sparse else self.dimension,
            within_classes=self.by_class,
            within_subjects=within_subjects,
            law=self.law,
        )

    @stage
    def outliers(self) -> Outliers:
        return self._judged(self.has_trials and self.within_subjects)

    @stage
    def odd_trials(self) -> list[str]:
        """The names of the curves that pass among all the subjects, but clearly not among their own subject's."""
        if not self.has_trials or self.within_subjects:
            return []
        own, flagged = self._judged(True), self.outliers.flagged
        level = min(self.level, SECOND_SEARCH_LEVEL / own.curves.n)
        rows = [row for row in own.ranking if own.p_values[row] < level and not flagged[row]]
        return [own.curves.naming.short_text(row) for row in rows]

    def verdict_results(self) -> dict[str, Any]:
        found = self.outliers
        columns = {name: getattr(found, name) for name in COLUMNS}
        results = {"n_flagged": found.flagged.sum(), "outliers": {"ids": found.curves.ids} | columns}
        if (sample := self.contaminated) is not None:
            results |= {"n_planted": sample.planted.sum(), "n_found": (found.flagged & sample.planted).sum()}
        return results

    def further_key_figures(self) -> dict[str, Any]:
        found, figures = self.outliers, {}
        if (sample := self.contaminated) is not None:
            figures["planted outliers flagged"] = int(found.flagged[sample.planted].sum())
        if not found.gaussian:
            figures["curves that the Gaussian law would flag"] = int(
                (found.gaussian_p_values < found.level).sum()
            )
        return figures
