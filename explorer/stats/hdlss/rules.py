"""Six linear rules. Each takes a sample's coordinates in its span, and gives w and b of ⟨w, x⟩ + b."""

from collections.abc import Callable

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.hdlss.dwd import dwd
from explorer.stats.hdlss.span import span_of
from explorer.stats.svm.hinges import two_class_machine

Rule = tuple[Array, float]

METHODS = {
    "within": "Fisher, within-class",
    "global": "Fisher, global",
    "mean-difference": "Mean difference",
    "svm": "SVM",
    "dwd": "DWD",
    "osp": "Orthogonal subspaces",
}
PENALISED = ("svm", "dwd")
LINEAR_IN_LABELS = ("global", "mean-difference")
DEFAULT_PENALTY = 0.01
MOST_OPERATIONS_AT_ONCE = 5e7
# A spread below this share of the gap between the classes is rounding error.
PILED = 1e-7
SAME_MEAN = 1e-12  # as a share of the cases' spread


class NoDirection(InputError):
    """The best that the method can do is to call every case one class."""


def is_slow(method: str, n: int, d: int) -> bool:
    """Whether a fit and its cross-validation would keep someone waiting."""
    rank, steps = min(n, d), 20 * (method in PENALISED)
    return n * rank * (d + steps * rank) > MOST_OPERATIONS_AT_ONCE


def fit_rule(method: str, x: Array, positive: Array, penalty: float) -> Rule:
    """w has length 1, and the positive class lies on the side where ⟨w, x⟩ + b > 0."""
    size = np.linalg.norm(x) / np.sqrt(len(x))
    if np.linalg.norm(_mean_difference(x, positive)) <= SAME_MEAN * size:
        raise NoDirection("The two classes have the same mean, so no linear rule tells them apart.")
    if method in PENALISED:
        # With a total variance of 1 the penalty is free of units.
        design = np.c_[np.ones(len(x)), x / size]
        if method == "svm":
            theta = two_class_machine(design, positive, penalty / len(x), 1e-10)
        else:
            w, b = fit_rule("mean-difference", x, positive, penalty)
            signed, ridge = (
                np.where(positive, 1, -1)[:, None] * design,
                np.r_[0, np.full(len(w), 2 * penalty)],
            )
            theta = dwd(signed, ridge, np.r_[b, size * w] / (x @ w).std())
        if (length := np.linalg.norm(theta[1:])) < 1e-6 / (1 + penalty):
            raise NoDirection(
                f"The {METHODS[method]} finds no direction here: it calls every case one class."
            )
        return theta[1:] / length, theta[0] * size / length
    w = _DIRECTIONS[method](x, positive)
    w = w / np.linalg.norm(w)
    return w, -_class_means(x @ w, positive).mean()


def linear_scores(method: str, x: Array, positives: Array, new: Array) -> Array | None:
    """⟨w, new⟩ + b, up to a positive factor, for each row of `positives` at once. None if one has no direction."""
    low, high = _class_means(x, positives)
    squares, w = _column_squares(x), high - low
    if np.linalg.norm(w, axis=1).min() <= SAME_MEAN * np.sqrt(squares.sum() / len(x)):
        return None
    w = w / squares if method == "global" else w
    return w @ new.T - (w * (high + low)).sum(axis=1, keepdims=True) / 2


def spread_and_gap(scores: Array, positive: Array) -> tuple[float, float]:
    """The pooled standard deviation within the classes, and the distance between their means."""
    low, high = _class_means(scores, positive)
    return float((scores - np.where(positive, high, low)).std()), float(high - low)


def _class_means(x: Array, positive: Array) -> Array:
    """The negative class's and the positive's, for one labelling or a row of each."""
    # On a long table, a product is several times quicker than copying out the classes.
    sides = np.array([~positive, positive], float)
    return ((sides @ x).T / sides.sum(axis=-1).T).T


def _column_squares(x: Array) -> Array:
    return np.einsum("ij,ij->j", x, x)


def _mean_difference(x: Array, positive: Array) -> Array:
    low, high = _class_means(x, positive)
    return high - low


def _global(x: Array, positive: Array) -> Array:
    """Σ⁺δ, where Σ is diagonal."""
    return _mean_difference(x, positive) / _column_squares(x)


def _within(x: Array, positive: Array) -> Array:
    """Σ_w = Σ − cδδᵀ, so Σ_w⁻¹δ is parallel to Σ⁻¹δ.

    Σ_w is singular just when Σ⁻¹δ piles. That is then its null vector, and Σ_w⁺ = PΣ⁻¹P with P projecting it out.
    """
    piling = _global(x, positive)
    spread, gap = spread_and_gap(x @ piling, positive)
    if spread > PILED * gap:
        return piling
    piling /= np.linalg.norm(piling)
    difference = _mean_difference(x, positive)
    rest = difference - (difference @ piling) * piling
    if np.linalg.norm(rest) < PILED * np.linalg.norm(difference):
        return piling  # Σ_w⁺δ = 0: the means differ only where neither class varies
    w = rest / _column_squares(x)
    return w - (w @ piling) * piling


def _osp(x: Array, positive: Array) -> Array:
    """A class's span is taken about its own mean, so that the origin does not matter."""
    leading = []
    for members in (positive, ~positive):
        other = span_of(x[~members])
        away = x[members] - other.mean
        _, sizes, directions = np.linalg.svd(away - other.project(x[members]) @ other.basis, False)
        if sizes[0] < PILED * np.linalg.norm(away):
            raise InputError(
                f"One class spans all {other.rank} dimensions of the other, so orthogonal subspace projection "
                "has nothing to project on. It needs at least as many dimensions as either class has cases."
            )
        leading.append(directions[0])
    plane = span_of(x @ np.transpose(leading))
    return _global(plane.coordinates, positive) @ plane.basis @ leading


_DIRECTIONS: dict[str, Callable[[Array, Array], Array]] = {
    "within": _within,
    "global": _global,
    "mean-difference": _mean_difference,
    "osp": _osp,
}
