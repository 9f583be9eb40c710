"""The settings and results that the pages on Wahba's models share."""

from collections.abc import Callable, Sequence
from typing import Any

from explorer.plots.regularisation.tuning import extremes, lam_note
from explorer.reactive import POSITIVE, Choice, Number
from explorer.sources.tables import TableSource
from explorer.stats.checks import Array
from explorer.stats.regularisation.fit import PenalisedFit
from explorer.stats.regularisation.fit_tables import fitted_quantity
from explorer.stats.regularisation.tuning import SCORES
from explorer.stats.result_tables import Columns, ResultTable, side_by_side

# Shown by the slider while the first fit is still being made.
PENDING_LAM = 1e-5
PENDING_RANGE = (1e-10, 1.0)


def fit_results(fit: Any) -> dict[str, Any]:
    noise = fit.noise
    return {
        "lam": fit.lam,
        "df": fit.df,
        "score": fit.score,
        "sigma": fit.sigma,
        "noise": {"kind": noise.kind, "rho": noise.rho, "length": noise.length, "share": noise.share},
        "n": fit.n,
        "n_missing": fit.n_missing,
        "limited": fit.limited,
        "fitted": fit.fitted,
        "sd": fit.sd,
    }


def tuning_results(tuned: Any) -> dict[str, Any]:
    tuning = tuned.tuning
    return {"tuning": {name: getattr(tuning, name) for name in ("criterion", "lam", "lams", "scores", "dfs")}}


def at_lam(tuned: Any, lam: float | None) -> Any:
    """The fit at the chosen λ, or at the automatic one; None while that is being made."""
    return tuned if tuned is None or lam is None else tuned.at(lam)


def id_keys(source: TableSource) -> dict[str, Array]:
    """The columns by which a fit's rows can be joined back to the table."""
    return {name: source.table[name].to_numpy() for name in source.id_names}


def with_ids(fit: Any, source: TableSource) -> Any:
    """A row that is the mean of a subject's readings has no id but the subject's."""
    if fit is None or not source.id_names or fit.data.averaged:
        return fit
    return fit.with_ids(source.table[list(source.id_names)])


def with_truth(
    tables: Sequence[ResultTable],
    truth: Callable[[], Array],
    risks: Callable[[], Array],
    scores: str = SCORES,
) -> list[ResultTable]:
    """For a simulation: the first table gets the `truth` at each row, and the scores get the true errors."""

    def extended(table: ResultTable, header: str, values: Callable[[], Array]) -> ResultTable:
        return ResultTable(table.title, table.about, lambda: side_by_side(table.make(), {header: values()}))

    if not tables:  # the fit is not ready
        return []
    rows, *others = tables
    return [
        extended(rows, "true value of f", truth),
        *(
            extended(table, "true mean squared error", risks) if table.title == scores else table
            for table in others
        ),
    ]


def risk_figures(risk: float, least: float) -> dict[str, float]:
    return {"true mean squared error": risk, "true mean squared error at the best λ": least}


def comparison_table(fit: PenalisedFit, tuned: PenalisedFit) -> ResultTable:
    def make() -> Columns:
        large, small = extremes(tuned)
        fits = {"too small": small, "too large": large, f"by {tuned.criterion}": tuned, "yours": fit}
        points, quantity = fit.grid_points(), fitted_quantity(fit)
        columns = {
            f"{quantity.name}, {words}: {lam_note(each)}": quantity.as_given(each.estimate_at(points).mean)
            for words, each in fits.items()
        }
        return side_by_side(fit.data.predictor_columns(points), columns)

    return ResultTable("The λ compared", "The fit on a grid, with a column for each λ.", make)


def noise_choice() -> Choice:
    return Choice(
        "auto",
        {"auto": "As the data suggest", "independent": "Independent", "correlated": "Correlated"},
        reset_by=("data",),
        label="Noise is",
        doc="Whether neighbouring errors are alike, as in a daily series. If they are, GCV mistakes them for the curve.",
    )


def rho_slider(default: float | Callable[[Any], float] = 0.0) -> Number:
    return Number(
        default, (0, 0.95), step=0.05, label="Correlation ρ", doc="Of neighbouring errors in the simulation."
    )


def lam_slider(*reset_by: str) -> Number:
    """For a model whose stage `tuned` is a job that gives the fit at the automatic λ."""
    return Number(
        None,
        POSITIVE,
        softbounds=lambda model: getattr(model.tuned.value, "lam_range", PENDING_RANGE),
        log=True,
        automatic=lambda model: getattr(model.tuned.value, "lam", PENDING_LAM),
        reset_by=("data", *reset_by),
        label="Smoothing λ",
        doc="The price of roughness, on a domain of length 1. A click on the score's curve sets it too.",
    )
