from abc import abstractmethod
from typing import Any

from explorer.pages import PageModel, Tab, tab_choice
from explorer.pages.waiting import pending_figure, status
from explorer.plots.columns import relabelled
from explorer.plots.figures import Board
from explorer.reactive import Integer, Number, stage
from explorer.sources.columns import column_picker
from explorer.sources.spectra import numbered_columns, spread_columns
from explorer.sources.tables import TableSource
from explorer.stats.row_naming import RowNaming
from explorer.stats.words import count

# For each sample, x and y.
DEFAULT_COLUMNS = {
    "mcycle": ("times", "accel"),
    "electricity": ("temperature", "demand"),
    "lake_acidity": ("cal", "ph"),
    "tecator_contents": ("water", "fat"),
    "gasoline": ("1208", "octane"),
}
NEW_PROBLEM = ("data", "view", "signal", "basis", "x", "y", "predictors", "subjects")
NO_RESPONSE = " The curves have no response, so one of their points stands in."


class LassoModel(PageModel):
    question = "Why does an ℓ₁ penalty choose?"
    title = "Lasso"
    chapter = "Regularisation"
    position = 6

    source = TableSource(
        by_case=True,
        samples=tuple(DEFAULT_COLUMNS),
        simulation=lambda model: model.tab.simulation,
        study=lambda model: model.tab.study,
        used=lambda model: model.tab.used_columns,
    )
    view = tab_choice(
        "Two penalties on a basis, the choice among many columns, or an RKHS and an ℓ₁ penalty together.",
        default=lambda model: (
            "variables" if not model.source.simulated and model.source.spectrum else "basis"
        ),
        label="View",
    )
    n = Integer(
        lambda model: model.tab.default_n,
        (20, 1000),
        log=True,
        reset_by=("view",),
        label="Rows n",
        doc="How many observations to simulate.",
    )
    noise = Number(
        lambda model: model.tab.default_noise,
        (0.01, 3),
        log=True,
        reset_by=("view",),
        label="Noise σ",
        doc="The standard deviation of the errors.",
    )
    y = column_picker(lambda model: model.default_response, label="Response y", doc="What to predict.")
    x = column_picker(lambda model: model.default_argument, label="x", doc="The curve's argument.")

    @stage
    def default_response(self) -> str | int:
        """A column that is not one of a spectrum or of a numbered family, if there are both kinds."""
        source = self.source
        if source.data in DEFAULT_COLUMNS:
            return DEFAULT_COLUMNS[source.data][1]
        family = source.spectrum or numbered_columns(source.column_names())
        others = list(source.columns_but(*family, *source.id_names)) if family else []
        return source.likely_response(source.descriptions or others) or -1

    @stage
    def default_argument(self) -> str | int:
        source, response = self.source, self.default_response
        if source.data in DEFAULT_COLUMNS:
            return DEFAULT_COLUMNS[source.data][0]
        names = source.variable_names()
        if source.spectrum:
            names = [*source.descriptions, *spread_columns(source.spectrum, 1)]
        return next((name for name in names if name != response), 0)

    @property
    def fit(self) -> Any:
        return self.tab.fit


class LassoTab(Tab[LassoModel]):
    """Each tab has a `simulation` of its own, and a `fit` that is None while it is being made."""

    default_n = 200
    default_noise: float
    simulation: Any
    fit: Any
    jobs: Any  # those that the fit waits for

    @property
    def argument(self) -> Any:
        return self.simulation["x"] if self.source.simulated else self.source.table[self.model.x]

    @property
    def response(self) -> Any:
        return self.simulation["y"] if self.source.simulated else self.source.table[self.model.y]

    @property
    def used_columns(self) -> list[str]:
        return [self.model.x, self.model.y]

    def with_ids(self, naming: RowNaming) -> RowNaming:
        """A fit is given only its own columns, so the page adds the table's ids."""
        return naming.with_ids(self.source.table, self.source.unmeasured)

    @abstractmethod
    def verdict(self, results: dict[str, Any]) -> str: ...

    @abstractmethod
    def figures(self) -> Board: ...

    def answer(self) -> str:
        if self.fit is None:
            return f"Cross-validation {status(*self.jobs)}."
        results = self.results()
        gaps = results["left_out"]
        return self.verdict(results) + f" Left out for a gap: {count(gaps, 'row')}." * (gaps > 0)

    @property
    def point_stands_in(self) -> bool:
        return (
            not self.source.simulated
            and not self.model.is_chosen("y")
            and self.model.y in self.source.spectrum
        )

    def caption(self) -> str:
        return super().caption() + NO_RESPONSE * self.point_stands_in

    def hint(self) -> str:
        return "Drop a table of responses to join it." * self.point_stands_in

    def board(self) -> Board:
        if self.fit is None:
            return Board([[pending_figure("working", "The fit")]])
        return relabelled(self.figures(), self.source.column_labels)
