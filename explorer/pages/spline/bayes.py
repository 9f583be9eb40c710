from typing import Any

from explorer.pages.spline.fit import FitTab
from explorer.plots.figures import Axis, Board
from explorer.plots.regularisation import spline
from explorer.plots.text import rich
from explorer.reactive import Integer
from explorer.stats.regularisation.fit_tables import fitted_quantity
from explorer.stats.result_tables import Columns, ResultTable, side_by_side
from explorer.stats.words import count


class BayesTab(FitTab):
    name, title, position = "bayes", "Bayes", 3
    random_parts = "the curves from the prior and the posterior"
    controls = (*(name for name in FitTab.controls if name not in ("loss", "quantile")), "draws")

    draws = Integer(200, (1, 2000), log=True, label="Draws N", doc="How many posterior curves are averaged.")

    def formula(self) -> str:
        return r"f^{(m)}=\frac{\sigma}{\sqrt{n\lambda}}\times\text{white noise}\quad\Rightarrow\quad E[f\mid y]=f_\lambda"

    def verdict(self) -> str:
        exact = self.model.loss == "squared" and self.model.shape == "free"
        text = rich(
            " The spline is the posterior <b>{}</b>, and a large λ is a prior belief in smooth curves.",
            "mean" if exact else "mode",
        )
        return text + " The draws are a normal approximation, without constraints." * (not exact)

    def figures(self, axes: tuple[Axis, Axis], truth: Any) -> Board:
        return spline.bayes_board(self.model.fit, self.model.tuned.result, axes, self.draws, self.source.seed)

    def tables(self) -> list[ResultTable]:
        def draws() -> Columns:
            fit = self.model.named_fit
            points, quantity = fit.grid_points(), fitted_quantity(fit)
            curves = fit.draws(points, count=self.draws, seed=self.source.seed)
            columns = {
                quantity.name: fit.predict(points),
                f"average of {self.draws:,} draws": curves.mean(axis=0),
            }
            columns |= {f"draw {at}": curve for at, curve in enumerate(curves[: spline.MOST_DRAWS_DRAWN], 1)}
            given = {header: quantity.as_given(values) for header, values in columns.items()}
            return side_by_side(fit.data.predictor_columns(points), given)

        tables = super().tables()
        about = "Curves from the posterior on a grid, with their average and the spline."
        return tables and [*tables, ResultTable("Posterior draws", about, draws)]

    def method_description(self) -> str:
        return (
            f"{super().method_description()} The spline was read as a Bayes estimate under an integrated Wiener prior, "
            f"and {count(self.draws, 'curve')} drawn from the posterior, in its normal form, were averaged."
        )

    def results(self) -> dict[str, Any]:
        model = self.model
        places = model.distinct_x[:: len(model.points[0]) // 200 + 1]
        draws = model.fit.draws(places, count=self.draws, seed=self.source.seed)
        return super().results() | {"average_of_draws": draws.mean(axis=0)}
