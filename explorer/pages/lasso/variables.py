from dataclasses import replace
from typing import Any

import numpy as np

from explorer.pages.lasso.paths import PENALTIES, PathTab
from explorer.plots.figures import Board
from explorer.plots.lasso import regression
from explorer.plots.text import rich
from explorer.reactive import Integer, Number, ex, plain, stage
from explorer.sources.columns import MOST_TICKED, SeveralColumns
from explorer.stats.checks import Array, InputError
from explorer.stats.lasso import tables
from explorer.stats.lasso.column_axis import ColumnAxis
from explorer.stats.lasso.examples import SimulatedRegression
from explorer.stats.lasso.regression import Lasso, LassoPath
from explorer.stats.result_tables import ResultTable

# The samples whose predictors are spectra.
CURVES_OF = {"tecator_contents": "tecator", "gasoline": "gasoline"}


class VariablesTab(PathTab):
    name, title, position = "variables", "Variables", 2
    default_n = 80
    default_noise = 0.5
    default_rule = "one-se"
    column_noun = "columns"
    standardised = True

    p = Integer(400, (10, 5000), log=True, label="Columns p", doc="How many columns to choose from.")
    active = Integer(
        5, lambda tab: (1, min(tab.p, 60)), label="Columns that matter", doc="The rest are noise."
    )
    correlation = Number(0.3, (0, 0.98), step=0.01, label="Correlation", doc="Between neighbouring columns.")
    predictors = SeveralColumns(
        lambda tab: tab.default_predictors,
        lambda tab: tab.predictor_options,
        reset_by=("data", "y", "subjects"),
        label="Predictors",
        doc="The columns to choose from. Each is standardised.",
    )

    @property
    def controls(self) -> tuple[str, ...]:
        return "lam", "data", *(("p", "active", "seed") if self.source.simulated else ("y", "subjects"))

    @stage
    def predictor_options(self) -> dict[str, str]:
        return self.source.columns_but(self.model.y)

    @stage
    def default_predictors(self) -> tuple[str, ...]:
        """Beside a spectrum, the other columns are as a rule further responses."""
        unused = {self.model.y, *self.source.unmeasured}
        names = [name for name in self.source.spectrum or self.source.column_names() if name not in unused]
        if len(names) < 2:
            raise InputError(
                "A choice among columns needs at least two columns of numbers beside the response: "
                "take other data, or the Basis view."
            )
        return tuple(names)

    @property
    def used_columns(self) -> list[str]:
        return [*self.predictors, self.model.y]

    @stage
    def sparse(self) -> SimulatedRegression:
        return ex.simulate_sparse(
            n=self.model.n,
            p=self.p,
            active=self.active,
            noise=self.model.noise,
            correlation=self.correlation,
            seed=self.source.seed,
        )

    @property
    def simulation(self) -> Any:
        return {"y": self.sparse.y}

    @stage
    def columns(self) -> Any:
        source = self.source
        if source.simulated:
            return self.sparse.x
        if self.model.is_chosen("predictors") or len(self.predictors) <= MOST_TICKED:
            return source.table[self.predictors]
        if source.data in CURVES_OF and self.model.y not in source.spectrum:
            return ex.load_curves(CURVES_OF[source.data])
        # A script names the few columns that are not used, and not the thousands that are.
        return source.table.drop(columns=list(source.columns_but(*self.predictors, numeric=False)))

    @stage
    def named_path(self, penalty: str) -> LassoPath:
        path = plain(self.path(penalty).result)
        titles = {} if self.source.simulated else self.source.point_titles([*path.names, path.response])
        outcome = replace(path.outcome, name=titles.get(path.response, path.response))
        return self.with_axis(
            replace(path, naming=self.with_ids(path.naming), outcome=outcome, titles=titles)
        )

    @property
    def fits(self) -> list[Lasso]:
        return [replace(self.penalised(each), path=self.named_path(each)) for each in PENALTIES]

    def with_axis(self, path: LassoPath) -> LassoPath:
        curves = self.source.row_curves
        place_of = {name: place for place, name in enumerate(self.source.spectrum)}
        if curves is None or curves.t_name == "t" or not set(path.names) <= place_of.keys():
            return path
        if path.axis is not None:
            return replace(path, known_axis=path.axis._replace(name=curves.t_name))
        # Headings such as dates were understood by the reader, which may have put them in another order.
        places = np.array([place_of[name] for name in path.names])
        in_order = np.array_equal(curves.values[np.ix_(path.naming.rows, places)], path.x)
        return replace(path, known_axis=ColumnAxis(curves.t_name, curves.grid[places])) if in_order else path

    def tables(self) -> list[ResultTable]:
        if not (fits := self.findings()):
            return []
        truth = self.sparse.coef if self.source.simulated else None
        return [
            tables.columns_in_use(fits[0], truth),
            tables.coefficients(fits, truth),
            tables.fitted_values(fits),
            tables.along_path(fits[0].path),
        ]

    def key_figures(self) -> dict[str, Any]:
        if not self.source.simulated:
            return super().key_figures()
        found = self.against_truth(self.fit)["found"]
        return super().key_figures() | {
            "predictors that matter": self.active,
            "those that the lasso keeps": found,
        }

    @stage
    def true_errors(self) -> Array:
        """Of predictions for new rows, along the lasso's path."""
        path = self.path("l1").result
        return self.model.noise**2 + self.sparse.risk(path.coefs / path.scale)

    def against_truth(self, fit: Lasso) -> dict[str, Any]:
        return {"risk": self.sparse.risk(fit.coef), "found": np.count_nonzero(fit.coef * self.sparse.coef)}

    def formula(self) -> str:
        return r"\tfrac1n\sum_i\big(y_i-b-\sum_rc_rx_{ir}\big)^2+\lambda\sum_r|c_r|"

    def true_columns_clause(self, lasso: dict[str, Any]) -> str:
        if not self.source.simulated:
            return ""
        return rich(", among them <b>{} of the {} that matter</b>", lasso["found"], self.active)

    def figures(self) -> Board:
        fit = self.fits[0]
        truth, errors = (
            (self.sparse.coef, {"l1": self.true_errors}) if self.source.simulated else (None, None)
        )
        upper = [regression.path(fit, truth), regression.coefficients(self.fits, truth)]
        return Board(
            [upper, [regression.validation([fit], errors, self.rule), regression.selected(fit, truth)]]
        )
