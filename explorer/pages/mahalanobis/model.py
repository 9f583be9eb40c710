from typing import Any

from explorer.pages import PageModel, Tab, tab_choice
from explorer.plots.gestures import Picked
from explorer.plots.rkhs.outliers import row_under
from explorer.reactive import POSITIVE, Integer, Number, ex, stage
from explorer.sources.curves import CurveSource, filled_marks
from explorer.stats.curves import Curves
from explorer.stats.kernels import Kernel
from explorer.stats.rkhs.mahalanobis import Mahalanobis
from explorer.stats.rkhs.outliers import Outliers


class MahalanobisModel(PageModel):
    question = "How far is a curve from the rest?"
    title = "Mahalanobis"
    chapter = "RKHS methods"
    position = 2

    source = CurveSource(simulation=lambda model: model.tab.simulation())
    view = tab_choice("The distance itself, the outliers that it finds, or the maps that leave it unchanged.")
    alpha = Number(
        None,
        POSITIVE,
        softbounds=lambda model: model.alpha_range,
        log=True,
        automatic=lambda model: model.automatic.alpha,
        reset_by=("data", "kernel"),
        label="Regularisation α",
        doc="Components with eigenvalues well below α are ignored. Automatic: 12 effective dimensions.",
    )
    curve = Integer(
        lambda model: model.tab.farthest + 1,
        lambda model: (1, model.source.curves.n),
        reset_by=("data",),
        label="Curve to follow",
        doc="Its row number. At first, the farthest curve.",
    )

    @stage
    def automatic(self) -> Mahalanobis:
        return ex.mahalanobis(self.source.curves, kernel=self.tab.metric)

    @stage
    def fit(self) -> Mahalanobis:
        return ex.mahalanobis(self.source.curves, alpha=self.alpha, kernel=self.tab.metric)

    @property
    def alpha_range(self) -> tuple[float, float]:
        alpha = self.automatic.alpha
        return alpha / 1000, 10 * max(self.automatic.basis.eigenvalues[0], alpha)


class MahalanobisTab(Tab[MahalanobisModel]):
    """What the page's model asks of the tab on show."""

    def simulation(self) -> Curves:
        return self.source.paths

    @property
    def metric(self) -> Kernel | None:
        """The kernel to measure with, in place of the sample's covariance."""
        return None

    @property
    def farthest(self) -> int:
        return int(self.model.automatic.distances.argmax())

    def distance_table(self, result: Mahalanobis | Outliers) -> dict[str, Any]:
        return {
            "ids": result.curves.ids,
            "distances": result.distances,
            "depth": result.depth,
            "mostly_filled": filled_marks(self.source.curves),
        }

    def on_gesture(self, click: Picked) -> dict[str, object]:
        return {"curve": row_under(self.source.curves, click) + 1}
