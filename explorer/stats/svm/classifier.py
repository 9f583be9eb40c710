"""Kernel classifiers that minimise (1/n) Σ C(yᵢf(xᵢ)) + λ‖h‖², with f = b + h, and their tuning."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError, number_between, one_of
from explorer.stats.design import Design
from explorer.stats.lasso.validation import CrossValidation, cross_validate, least
from explorer.stats.memo import cached_property, remembered
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.progress import part
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.svm import descriptions, tables
from explorer.stats.svm.machines import Machine, Space, margin_loss
from explorer.stats.svm.sample import LabelledRows, labelled_rows
from explorer.stats.threads import one_thread
from explorer.stats.words import count, number, percent

OPTIONS = {
    "kernel": ("gaussian", "linear"),
    "loss": ("hinge", "logistic", "exponential"),
    "strategy": ("sum-to-zero", "one-against-rest"),
}
LEAST_LAM = 1e-8
# The candidates: nλ, and the width over the root of the number of columns. The smoothest come first.
STRENGTHS = np.geomspace(10, 10**-3, 9)
WIDTHS = np.array([1.4, 0.7, 0.35])
MOST_ROWS = 20_000
MOST_TUNING_ROWS = 1000
TUNING_TOLERANCE = 1e-4  # a tenth of the least nλ that is tried
ON_MARGIN = 2e-3
HONEST_ERROR = "held-out error rate, tuned inside each fold"


@dataclass(frozen=True, eq=False)
class SvmTuning(Result):
    """The cross-validation of a classifier's λ and width.

    Attributes
    ----------
    lams, widths : ndarray, tuple
        The candidates. The linear kernel has the one width None.
    losses, errors : ndarray
        The mean held-out loss and the error rate, `widths` × `lams`.
    lam, width : float
        Those with the least loss.

    Methods
    -------
    honest_error
    """

    lams: Array
    widths: tuple[float | None, ...]
    validation: CrossValidation
    loss: str
    n: int  # rows in all
    design: Design  # of those that were tuned on

    @property
    def losses(self) -> Array:
        return self.validation.means[0].reshape(len(self.widths), -1)

    @property
    def errors(self) -> Array:
        return self.validation.means[1].reshape(len(self.widths), -1)

    @property
    def lam(self) -> float:
        return float(self.lams[self.losses.argmin() % len(self.lams)])

    @property
    def width(self) -> float | None:
        return self.widths[self.losses.argmin() // len(self.lams)]

    def honest_error(self) -> float:
        """The cross-validated error rate, with λ and the width chosen afresh inside each fold."""
        return self.validation.nested_error(least)

    def conclusion(self) -> str:
        width = "" if self.width is None else f" and the width σ = {number(self.width)}"
        return f"The held-out {self.loss} loss is least at λ = {number(self.lam)}{width}."

    def key_figures(self) -> dict[str, Any]:
        honest = {HONEST_ERROR: self.honest_error()} if self.validation.inner else {}
        return _settings(self.lam, self.width) | {"rows tuned on": self.design.n} | honest

    def tables(self) -> list[ResultTable]:
        return [tables.cross_validation({self.loss: self})]

    def method_description(self) -> str:
        return f"A {descriptions.MACHINES[self.loss]} was tuned. {descriptions.of_validation(self)}"


@dataclass(frozen=True, eq=False)
class Svm(Result):
    """A fitted kernel classifier.

    Attributes
    ----------
    classes : ndarray
        In sorted order, as in the columns of `scores`.
    lam, width : float
        The penalty, and the Gaussian kernel's width; the linear kernel has None.
    loss : str
        The loss that it minimises.
    fitted : ndarray
        The scores of the training rows.
    margins : ndarray
        Each training row's least yf(x).
    support : ndarray
        True for each training row that shapes the fit.
    training_error : float
        The share of the training rows on which it is wrong.
    sample : LabelledRows
        Those rows.
    tuning : SvmTuning or None
        The cross-validation, if there was any.

    Methods
    -------
    predict
    predict_proba
    decision_function
    scores
    held_out_error
    """

    sample: LabelledRows
    machine: Machine
    lam: float
    loss: str
    together: bool  # whether more than two classes were fitted as one sum-to-zero machine
    tuning: SvmTuning | None
    seed: int

    @property
    def classes(self) -> Array:
        return self.sample.classes

    @property
    def width(self) -> float | None:
        return self.machine.width

    def scores(self, x: Any) -> Array:
        """fⱼ(x), rows × classes. With two classes the columns are −f and f."""
        return self.machine(self.sample.standardised(x))

    def scores_on_grid(self, across: Array, up: Array) -> Array:
        """`scores` on a grid in the first two columns, `across` running fastest, with the others at their medians."""
        centre, scale = self.sample.centre, self.sample.scale
        rest = (self.sample.on_slice([0, 0])[0] - centre) / scale
        return self.machine.on_grid((across - centre[0]) / scale[0], (up - centre[1]) / scale[1], rest[2:])

    def decision_function(self, x: Any) -> Array:
        """With two classes f(x), positive for the label that sorts last; with more, `scores`."""
        return self.scores(x)[:, 1] if len(self.classes) == 2 else self.scores(x)

    def predict(self, x: Any) -> Array:
        """The class of each new row."""
        return self.classes[self.scores(x).argmax(axis=1)]

    def predict_proba(self, x: Any) -> Array:
        """Rows × classes. The logistic loss estimates the log odds, and the exponential loss half of them."""
        if self.loss == "hinge":
            raise InputError(
                "The hinge loss estimates the likeliest class, not its probability: use loss='logistic'."
            )
        return self.probabilities_of(self.scores(x))

    def probabilities_of(self, scores: Array) -> Array:
        logs = -np.logaddexp(0, -scores * (1 if self.loss == "logistic" else 2))
        return np.exp(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True))

    @cached_property
    def fitted(self) -> Array:
        """`scores` at the training rows."""
        return self.machine(self.sample.points)

    @cached_property
    def margins(self) -> Array:
        """Each training row's least yf. The hinge is 0 from 1 upwards."""
        return _margins(self.fitted, self.sample.index, self.together).min(axis=1)

    @property
    def support(self) -> Array:
        """Which training rows shape the fit: under the hinge those on or inside a margin, and otherwise all."""
        return self.margins < (1 + ON_MARGIN if self.loss == "hinge" else np.inf)

    @property
    def training_error(self) -> float:
        return float((self.fitted.argmax(axis=1) != self.sample.index).mean())

    @one_thread()
    def held_out_error(self) -> float:
        """The cross-validated error rate at this λ and width. For tuned ones, `honest_error` is the fairer."""
        sample, points = self.sample, self.sample.points
        space, added = Space(points, self.width), np.ones(len(points) - sample.design.n, bool)

        def wrong(train: Array, test: Array) -> Array:
            train, test = np.r_[train, added], np.r_[test, ~added]
            (machine,) = space.fits(
                train, sample.index[train], np.array([self.lam]), self.loss, self.together
            )
            return (machine(points[test]).argmax(axis=1) != sample.index[test])[None, None]

        return float(cross_validate(wrong, sample.design, sample.folds(self.seed), False).means[0, 0])

    def conclusion(self) -> str:
        rows = f"{percent(self.training_error)} of its {len(self.sample.x):,} training rows"
        rests = f" It rests on {count(int(self.support.sum()), 'support vector')}." * (self.loss == "hinge")
        return (
            f"At λ = {number(self.lam)} the classifier of {self.sample.label_name} is wrong on {rows}.{rests}"
        )

    def key_figures(self) -> dict[str, Any]:
        return self.sample.key_figures() | self.own_figures()

    def own_figures(self) -> dict[str, Any]:
        """The key figures that differ from one machine on the same rows to another."""
        support = {"support vectors": int(self.support.sum())} if self.loss == "hinge" else {}
        return (
            _settings(self.lam, self.width)
            | support
            | {"error rate on the training rows": self.training_error}
        )

    def tables(self) -> list[ResultTable]:
        fits = {self.loss: self}
        return [tables.classes(fits), tables.rows(fits), *(self.tuning.tables() if self.tuning else ())]

    def method_description(self) -> str:
        return descriptions.of_fit(self)


@one_thread()
@takes_one_channel
def svm(
    x: Any,
    y: Any = None,
    *,
    lam: float | None = None,
    width: float | None = None,
    kernel: str = "gaussian",
    loss: str = "hinge",
    strategy: str = "sum-to-zero",
    standardise: bool = True,
    subjects: Any = None,
    seed: int = 0,
) -> Svm:
    """Fit a support vector machine, or another large-margin kernel classifier.

    Parameters
    ----------
    x : array, DataFrame, Curves or LabelledRows
        The predictors. Rows with a gap are left out.
    y : array or Series, optional
        The labels. Curves and LabelledRows have their own.
    lam, width : float, optional
        The penalty λ and the kernel's width. Cross-validation chooses whichever is not given.
    kernel : {"gaussian", "linear"}
        The Gaussian kernel is exp(−‖s − t‖²/2·width²).
    loss : {"hinge", "logistic", "exponential"}
        The last two also give probabilities.
    strategy : {"sum-to-zero", "one-against-rest"}
        For more than two classes. Only the hinge has the first form.
    standardise, subjects : as for `labelled_rows`
        The columns' scales, and whose each row is.
    seed : int
        Fixes the folds.

    Returns
    -------
    Svm

    Examples
    --------
    >>> iris = ex.load_table("iris")
    >>> petals = iris[["petal_length", "petal_width"]]
    >>> machine = ex.svm(petals, iris.species, lam=0.001, width=1)
    >>> machine.predict(petals[::50]).tolist()
    ['setosa', 'versicolor', 'virginica']
    """
    together = _is_together(kernel, loss, strategy)
    sample, tuning = labelled_rows(x, y, standardise=standardise, subjects=subjects), None
    if len(sample.x) > MOST_ROWS:
        raise InputError(f"The classifier takes at most {MOST_ROWS:,} rows, and there are {len(sample.x):,}.")
    lam = None if lam is None else number_between("lam", lam, LEAST_LAM)
    widths = _widths(sample, kernel, width)
    if lam is None or len(widths) > 1:
        with part(0, 2):
            tuning = _tune(sample, lam, widths, loss, together, seed)
        lam, widths = tuning.lam, (tuning.width,)
    rows = np.arange(len(sample.x))
    # Rows that the caller keeps also keep their basis, for the next λ.
    fresh = partial(Space, sample.points, widths[0])
    space = remembered(sample, "space", fresh, version=widths[0]) if sample is x else fresh()
    with part(0, 1) if tuning is None else part(1, 2):
        (machine,) = space.fits(rows, sample.index, np.array([lam]), loss, together)
    return Svm(sample, machine, lam, loss, together and len(sample.classes) > 2, tuning, seed)


@one_thread()
@takes_one_channel
def tune_svm(
    x: Any,
    y: Any = None,
    *,
    width: float | None = None,
    kernel: str = "gaussian",
    loss: str = "hinge",
    strategy: str = "sum-to-zero",
    standardise: bool = True,
    nested: bool = False,
    subjects: Any = None,
    seed: int = 0,
) -> SvmTuning:
    """Cross-validate a classifier's λ, and its width unless that is given.

    Parameters
    ----------
    x, y, width, kernel, loss, strategy, standardise, subjects, seed : as for `svm`
        The data and the classifier.
    nested : bool
        Repeat the tuning inside each fold, which `honest_error` needs.

    Returns
    -------
    SvmTuning

    Examples
    --------
    >>> sample = ex.simulate_labelled("moons", n=60)
    >>> ex.tune_svm(sample.x, sample.y, loss="logistic").errors.shape
    (3, 9)
    """
    together, sample = (
        _is_together(kernel, loss, strategy),
        labelled_rows(x, y, standardise=standardise, subjects=subjects),
    )
    return _tune(sample, None, _widths(sample, kernel, width), loss, together, seed, nested)


def _settings(lam: float, width: float | None) -> dict[str, Any]:
    return {"penalty λ": lam} | ({} if width is None else {"kernel width σ": width})


def _is_together(kernel: str, loss: str, strategy: str) -> bool:
    for (name, allowed), value in zip(OPTIONS.items(), (kernel, loss, strategy), strict=True):
        one_of(name, value, allowed)
    return strategy == "sum-to-zero" and loss == "hinge"


def _widths(sample: LabelledRows, kernel: str, width: float | None) -> tuple[float | None, ...]:
    if kernel == "linear":
        return (None,)
    if width is not None:
        return (number_between("width", width, 1e-6, 1e6),)
    return tuple((WIDTHS * np.sqrt((np.ptp(sample.x, axis=0) > 0).sum())).tolist())


def _margins(scores: Array, index: Array, together: bool) -> Array:
    """yf for each row and class, scaled so that every hinge ends at 1; infinite where there is no hinge."""
    k = scores.shape[1]
    own = index[:, None] == np.arange(k)
    return np.where(own, np.inf, -(k - 1) * scores) if together or k == 2 else np.where(own, scores, -scores)


def _tune(
    sample: LabelledRows,
    lam: float | None,
    widths: tuple,
    loss: str,
    together: bool,
    seed: int,
    nested: bool = False,
) -> SvmTuning:
    n, part_used = len(sample.x), sample.at_most(MOST_TUNING_ROWS, seed=seed)
    folds = part_used.folds(seed)
    points, index = part_used.points[: len(folds)], part_used.index[: len(folds)]
    lams = STRENGTHS / n if lam is None else np.array([lam])
    spaces = [Space(points, width, TUNING_TOLERANCE) for width in widths]

    def held_out(train: Array, test: Array) -> Array:
        found = []
        for place, space in enumerate(spaces):
            with part(place, len(spaces)):
                # nλ is what stays the same from fewer rows to more.
                for machine in space.fits(train, index[train], lams * n / train.sum(), loss, together):
                    scores = machine(points[test])
                    costs = margin_loss(loss, _margins(scores, index[test], together)).sum(axis=1)
                    found.append([costs, scores.argmax(axis=1) != index[test]])
        return np.swapaxes(found, 0, 1)

    validation = cross_validate(held_out, part_used.design, folds, nested)
    return SvmTuning(lams, widths, validation, loss, sample.design.n, part_used.design)
