from functools import partial
from typing import Any, Literal

from explorer.pages.covariance.model import CovarianceTab
from explorer.plots.covariance.pieces import WAITING, waiting_board
from explorer.plots.covariance.summaries import ESTIMATORS, errors_board
from explorer.plots.figures import Board
from explorer.plots.text import rich
from explorer.reactive import Integer, Job, background, ex, plain, stage
from explorer.stats.covariance.error_table import CovarianceErrors
from explorer.stats.kernels import Kernel

PREVIEW_SAMPLES, PREVIEW_CURVES = 3, 1000


class ErrorsTab(CovarianceTab):
    name, title, position = "errors", "Errors", 5
    question = "Which prior errs least over many samples?"
    random_parts = "the simulated samples"
    strength = "delta"  # the table has its own grids, and both kinds of degrees
    shows_posterior = False

    samples = Integer(
        lambda tab: 20 if tab.model.is_series else 100,
        lambda tab: (10, 100 if tab.model.is_series else 1000),
        log=True,
        label="Samples",
        doc="How many are simulated for the table.",
    )

    @property
    def controls(self) -> tuple[str, ...]:
        """The grid size is folded away, or it would pass for that of the table."""
        return tuple(name for name in super().controls if name != "m")

    @property
    def sample_size(self) -> int:
        return self.source.n if self.source.simulated else plain(self.source.curves).design.n_subjects

    @stage
    def true_kernel(self) -> Kernel:
        """On [0, 1]. For real curves, their sample covariance stands in for the truth."""
        if self.source.simulated:
            return self.source.process
        start, stop = self.source.t_range
        length = stop - start
        return ex.kernels.Empirical(self.source.curves).on(-start / length, (1 - start) / length)

    @stage
    def table(self, size: Literal["preview", "full"]) -> Job[CovarianceErrors]:
        """The preview stands in while the work starts, so that the plots follow a slider."""
        model, base = self.model, self.model.base_kernel
        options = {"base": base.kernel, "match_variance": base.match_variance}
        if model.is_series:
            options |= {"decay": model.series.decay, "offset": model.series.offset}
            options["estimators"] = ("fixed", "2m", "mixture", "series")
        else:
            options["delta"] = model.delta
        if size == "preview":
            options["samples"] = min(max(PREVIEW_CURVES // self.sample_size, 1), PREVIEW_SAMPLES)
        else:
            options["samples"] = self.samples
        work = partial(
            ex.covariance_errors, self.true_kernel, n=self.sample_size, seed=self.source.seed, **options
        )
        return background(work, when=size == "full")

    @property
    def so_far(self) -> CovarianceErrors | None:
        """With the series prior, even a preview would be slow."""
        return self.table("full").value or (None if self.model.is_series else self.table("preview").value)

    def caption(self) -> str:
        origin = "" if self.source.simulated else ", with these data's covariance"
        return " ".join(
            [f"{self.sample_size:,} Gaussian curves in each sample{origin}.", *self.source.remarks()]
        )

    def answer(self) -> str:
        if (table := self.so_far) is None:
            return WAITING
        ratios = table.ratio[-1, 1:]
        best, worst = (ESTIMATORS[table.estimators[1 + end]][0] for end in ratios.argsort()[[0, -1]])
        return rich(
            "Over {} samples of {} curves at m = {}, <b>the best prior is “{}”</b>, with {} times the sample "
            "covariance's error. The worst is “{}”, with {} times.",
            len(table.errors),
            self.sample_size,
            table.sizes[-1],
            best,
            ratios.min(),
            worst,
            ratios.max(),
        )

    def board(self) -> Board:
        return waiting_board("Table of errors") if (table := self.so_far) is None else errors_board(table)

    def findings(self) -> list[CovarianceErrors | None]:
        return [self.so_far]

    def results(self) -> dict[str, Any]:
        table = self.table("full").result
        return {
            "m": table.sizes,
            "estimators": table.estimators,
            "errors": table.mean.T,
            "ratios": table.ratio.T,
        }
