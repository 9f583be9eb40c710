from explorer.pages.kernels.model import DEFAULT_TERMS, KernelsTab
from explorer.plots.figures import Board
from explorer.plots.rkhs import kernel_space
from explorer.plots.text import rich
from explorer.stats.rkhs.space import KernelInversion
from explorer.stats.words import count, number, percent

# Terms whose eigenvalues are above this share of the first can be inverted under the default noise.
SMALLEST_EIGENVALUE_SHARE = 1e-3


class InverseTab(KernelsTab):
    name, title, position = "operator", "Eigenpairs and K⁻¹", 2
    question = "Can the smoothing by K be undone?"
    random_parts = "the noise that is added to g"

    @property
    def default_terms(self) -> int:
        values = self.model.fit.spectrum.eigenvalues[:DEFAULT_TERMS]
        return int((values > SMALLEST_EIGENVALUE_SHARE * values[0]).sum())

    def formula(self) -> str:
        return r"K^{-1}g=\sum_{j\le J}\dfrac{\langle g,e_j\rangle}{\lambda_j}\,e_j"

    def answer(self) -> str:
        model = self.model
        values, terms = model.fit.spectrum.eigenvalues, model.terms
        return rich(
            "The first {} hold <b>{}</b> of the variance. K⁻¹ divides by λ<sub>j</sub>, which falls from {} to {}, "
            "so noise of {} in g swells to <b>{} times</b> the size of h = K⁻¹g. Keeping fewer terms damps the noise.",
            count(terms, "term"),
            percent(values[:terms].sum() / values.sum()),
            values[0],
            values[-1],
            percent(model.noise),
            number(model.noise * model.inversion.amplification, 2),
        )

    def board(self) -> Board:
        return kernel_space.operator_board(self.model.inversion)

    def findings(self) -> list[KernelInversion]:
        return [self.model.inversion]
