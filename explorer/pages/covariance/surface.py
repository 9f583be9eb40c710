from typing import Any

from explorer.pages.angles import angle_sliders
from explorer.pages.covariance.posterior import PosteriorTab
from explorer.plots.covariance import posterior
from explorer.plots.figures import Board
from explorer.plots.gestures import Picked, Turned
from explorer.plots.text import rich
from explorer.reactive import Choice, Number, stage
from explorer.stats.covariance.conjugate import blend_errors_table
from explorer.stats.covariance.posterior_base import CovarianceSlice
from explorer.stats.grids import nearest
from explorer.stats.headers import covariance_table
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.words import percent

ESTIMATES = {"posterior": "posterior mean", "sample": "sample covariance", "prior": "prior mean"}


class SurfaceTab(PosteriorTab):
    name, position = "surface", 3

    s = Number(
        lambda tab: sum(tab.source.t_range) / 2,
        lambda tab: tab.source.t_range,
        reset_by=("data",),
        as_used=lambda tab: tab.section.s,
        label="Slice at s",
        doc="Where the surface is cut. Clicking a heat map moves it.",
    )
    surface = Choice(
        "posterior",
        lambda tab: {
            name: title
            for name, title in posterior.SURFACES.items()
            if name != "truth" or tab.source.simulated
        },
        label="3-D surface",
        doc="Which surface is drawn in three dimensions.",
    )
    azimuth, elevation = angle_sliders(posterior.AZIMUTH, posterior.ELEVATION, lowest=0)

    @property
    def title(self) -> str:
        return "V" if self.model.is_series else "Surface"

    @stage
    def section(self) -> CovarianceSlice:
        return self.model.fit.slice(self.s)

    @stage
    def errors(self) -> dict[str, Any]:
        """Without a truth, only the inverse Wishart's can be estimated."""
        fit = self.model.fit
        if self.source.simulated:
            errors = fit.squared_errors(self.truth)
            return {name: errors[name] for name in errors}
        if self.model.prior != "inverse-wishart":
            return {}
        error = fit.error()
        return {"posterior": error(fit.prior_weight), "sample": error.sample, "prior": error.prior}

    @property
    def prior_error_is_unknown(self) -> bool:
        """Its estimate is a difference, which is cut off at 0."""
        return not self.source.simulated and not self.errors.get("prior", 1)

    def verdict(self) -> str:
        sentences = {"inverse-wishart": self._conjugate, "mixture": self._mixture, "series": self._series}
        return self.with_caveats(sentences[self.model.prior]())

    def _about_errors(self) -> str:
        if not self.errors:
            return ""
        if self.prior_error_is_unknown:
            return rich(
                "Its estimated mean squared error is <b>{}</b>, against {} for the sample. The prior's is too "
                "small to estimate, since sampling noise explains all its distance from the sample. ",
                self.errors["posterior"],
                self.errors["sample"],
            )
        return rich(
            "Its {}mean squared error is <b>{}</b>, against {} for the sample and {} for the prior. ",
            "" if self.source.simulated else "estimated ",
            *(self.errors[name] for name in ("posterior", "sample", "prior")),
        )

    def _conjugate(self) -> str:
        fit = self.model.fit
        weight = fit.prior_weight
        text = rich(
            "The posterior mean is <b>{} prior</b> and {} sample covariance. {}",
            percent(weight),
            percent(1 - weight),
            self._about_errors(),
        )
        if self.model.degrees == "2m":
            return text + rich("Here δ = m + 1 = {}, so a finer grid overrules the data.", int(fit.delta))
        if not self.source.simulated:
            return text + "With δ fixed, that blend is the same on every grid."
        expected = fit.expected_error(self.truth)
        return text + rich(
            "Over many samples, theory expects {} times the sample's error.",
            expected(weight) / expected.sample,
        )

    def _mixture(self) -> str:
        fit = self.model.fit
        return rich(
            "The mixture puts {} of its weight on <b>{}</b>, and its mean is <b>{} prior</b>. {}",
            percent(fit.weights.sum(axis=1).max()),
            fit.favourite,
            percent(fit.prior_weight),
            self._about_errors() or "The better a base kernel fits, the stronger a δ it earns.",
        )

    def _series(self) -> str:
        fit = self.model.fit
        return rich(
            "On a working grid of {} points, the mean of the draws has {} times the sample's variance. {}",
            fit.curves.m,
            fit.variance_ratio,
            self._about_errors(),
        )

    def figures(self) -> Board:
        fit = self.model.fit
        return posterior.board(fit, self.truth, self.section, self.surface, self.azimuth, self.elevation)

    def on_gesture(self, gesture: Picked | Turned) -> dict[str, object]:
        if isinstance(gesture, Picked):
            return {"s": float(nearest(self.source.curves.grid, [gesture.y])[0])}
        return gesture.angles(self.azimuth, self.elevation, lowest=0)

    def findings(self) -> list[Result | None]:
        return [] if (fit := self.model.fit) is None else [fit, self.section]

    def tables(self) -> list[ResultTable]:
        if (fit := self.model.fit) is None:
            return []
        tables, truth = list(super().tables()), self.truth
        if truth is not None:
            tables.append(covariance_table("True covariance", "true covariance", fit.curves, lambda: truth))
        if self.model.prior == "inverse-wishart":
            tables.append(blend_errors_table(fit, truth, posterior.DELTAS_DRAWN))
        return tables

    def key_figures(self) -> dict[str, Any]:
        if self.model.fit is None:
            return {}
        error = "mean squared error" if self.source.simulated else "estimated mean squared error"
        errors = {f"{error} of the {ESTIMATES[name]}": value for name, value in self.errors.items()}
        if self.prior_error_is_unknown:
            errors[f"{error} of the {ESTIMATES['prior']}"] = "too small to estimate"
        return {**super().key_figures(), **errors}

    def method_description(self) -> str:
        estimated = " Mean squared errors were estimated from the curves' fourth moments, as in Ledoit and Wolf (2004)."
        is_estimated = self.model.prior == "inverse-wishart" and not self.source.simulated
        if self.prior_error_is_unknown:
            estimated += " The prior's came out negative, and was taken as 0 in that of the posterior mean."
        return super().method_description() + estimated * is_estimated

    def results(self) -> dict[str, Any]:
        fit, section, results = self.model.fit, self.section, self.prior_results()
        if self.errors:
            key = "mean_squared_error" if self.source.simulated else "estimated_mean_squared_error"
            results[key] = self.errors
        return results | {
            "grid": fit.curves.grid,
            "mean": fit.mean,
            "sd": fit.sd,
            "slice": {"s": section.s, "mean": section.mean, "lower": section.lower, "upper": section.upper},
        }
