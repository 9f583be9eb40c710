"""How principal components were smoothed and rotated, and the words for it."""

from dataclasses import dataclass

from explorer.stats.checks import Array, ReadOnlyArrays
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.words import count, number, paragraph


@dataclass(frozen=True, eq=False)
class HeldOutErrors(ReadOnlyArrays):
    """For each λ, the share of held-out curves' variance that is missed, averaged over 1 to `terms` components."""

    lams: Array
    errors: Array
    terms: int
    folds: int
    by_subject: bool

    @property
    def lam(self) -> float:
        return float(self.lams[self.errors.argmin()])

    def table(self) -> ResultTable:
        def make() -> Columns:
            return {"smoothing parameter λ": self.lams, "share of held-out variance missed": self.errors}

        about = f"A row for each λ that was tried. The share is an average over 1 to {self.terms} components."
        return ResultTable("Errors along λ", about, make)


@dataclass(frozen=True, eq=False)
class Adjustment:
    """`lam` is None without smoothing, and `tuning` is None unless λ was chosen from the data."""

    lam: float | None = None
    tuning: HeldOutErrors | None = None
    period: float | None = None
    rotated: int = 0

    @property
    def plain(self) -> bool:
        return self.lam is None and not self.rotated

    def noun(self, j: int) -> str:
        """For component `j`, from 0."""
        return "rotated " * (j < self.rotated) + "component"

    def key_figures(self) -> dict[str, float]:
        figures = {"smoothing parameter λ": self.lam, "components rotated": self.rotated}
        return {name: value for name, value in figures.items() if value}

    def description(self) -> str:
        rotation = (
            f"The first {self.rotated} components were then rotated by the varimax criterion (Kaiser, 1958) and put in "
            "order of variance, which left their total share unchanged."
        )
        shares = (
            "The components are orthonormal, so their shares of the variance add up, but their scores may be "
            "correlated."
        )
        return paragraph(self._smoothing(), rotation * bool(self.rotated), shares * (not self.plain))

    def _smoothing(self) -> str:
        if self.lam is None:
            return ""
        domain = "the range" if self.period is None else f"a period of {self.period:.6g}"
        choice = "was set by the analyst"
        if (tuning := self.tuning) is not None:
            choice = (
                f"was chosen among {len(tuning.lams)} values by cross-validation in {tuning.folds} folds of "
                f"{'subjects' if tuning.by_subject else 'curves'}, for the least error in held-out curves rebuilt "
                f"from up to {count(tuning.terms, 'component')}"
            )
        return (
            "The components were smoothed by adding a penalty on their squared second derivative to their norm "
            f"(Silverman, 1996), over {domain} scaled to length 1, and were made orthonormal in turn. The smoothing "
            f"parameter, λ = {number(self.lam)}, {choice}."
        )


UNADJUSTED = Adjustment()
