"""The law of a term's least pointwise p-value, over all points and comparisons, when its estimates err by chance alone.

Each draw makes new errors from the residuals, fits the model to them and studentises afresh. Flipping each subject's
sign keeps unequal spreads, but makes the errors symmetric. Exchanging the subjects keeps their skewness, but pools
the spreads. A term that compares subjects gets both, and the more cautious counts.
"""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.design import Design
from explorer.stats.effects.least_squares import LeastSquares, Sandwich
from explorer.stats.effects.model import LinearModel
from explorer.stats.progress import report
from explorer.stats.resampling import relabellings, subject_signs

BATCH_CELLS, LEAST_BATCH = 100_000, 200
NEGLIGIBLE = 1e-7  # beside weights of unit length
LEAST_VARIANCE = 1e-6  # of the sum of squares: single precision cannot tell less from 0
MOSTLY = 0.5

# For rows of weights v and corrected weights a, each draw's Σᵢ vᵢeᵢ and Σₛ (Σ_{i∈s} aᵢeᵢ)², as draws × points.
Sums = tuple[Array, Array]
Scheme = Callable[[LeastSquares, Array, Array, Array, Array], Sums]


def exchanges_subjects(model: LinearModel, term: str) -> bool:
    return model.between_share(term) > MOSTLY


def least_p_values(model: LinearModel, draws: int, seed: int) -> dict[str, Array]:
    """For each term, one from each draw, in increasing order."""
    subjects, rng = Design.of(model.design.n_subjects), np.random.default_rng([seed, 4])
    schemes: dict[str, list[Scheme]] = {
        term.name: [_flipped, _exchanged] if exchanges_subjects(model, term.name) else [_flipped]
        for term in model.terms
    }
    errors = [_unit_errors(fit) for fit in model.fits]
    # The largest t², by term and scheme, and then by degrees of freedom.
    largest: dict[tuple[str, Scheme], dict[float, Array]] = defaultdict(dict)
    size = max(LEAST_BATCH, BATCH_CELLS // max(subjects.n, model.curves.m // len(model.fits)))
    for start in range(0, draws, size):
        batch, count = slice(start, start + size), min(size, draws - start)
        drawn: dict[Scheme, Array] = {
            _flipped: subject_signs(subjects, count, rng).T,
            _exchanged: relabellings(subjects, count, rng),
        }
        for done, contrast in enumerate(model.contrasts.values()):
            for fit, own_errors in zip(model.fits, errors, strict=True):
                report((start + count * done / len(model.contrasts)) / draws)
                sandwich = fit.sandwich(contrast.weights)
                vectors, signs = _vectors(sandwich)
                freedom = float(model.estimates[contrast.name].freedom[fit.points[0]])
                for scheme in schemes[contrast.term]:
                    sums = scheme(fit, own_errors, vectors, sandwich.corrected, drawn[scheme])
                    so_far = largest[contrast.term, scheme].setdefault(freedom, np.zeros(draws))
                    so_far[batch] = np.maximum(so_far[batch], _squared_t(sums, signs).max(axis=1))
    return {
        term: np.min([_sorted_p_values(largest[term, scheme]) for scheme in own], axis=0)
        for term, own in schemes.items()
    }


def two_sided(statistic: Array, freedom: Array | float) -> Array:
    from scipy.special import stdtr

    return 2 * stdtr(freedom, -np.abs(statistic))


def _sorted_p_values(largest: dict[float, Array]) -> Array:
    """On the scale of p-values, a small group's wild t does not widen the bands between the large ones."""
    each = [two_sided(np.sqrt(squares), freedom) for freedom, squares in largest.items()]
    return np.sort(np.min(each, axis=0)).clip(1e-100)


def _unit_errors(fit: LeastSquares) -> Array:
    """At a point where the model fits exactly, rounding must not pass for noise."""
    errors = fit.corrected(fit.residuals)
    lengths = np.linalg.norm(errors, axis=0)
    return (errors * np.sqrt(len(errors)) / np.where(lengths > 1e-9, lengths, np.inf)).astype(np.float32)


def _vectors(sandwich: Sandwich) -> tuple[Array, Array]:
    """The contrast's weights, then vectors v with signs, such that refitting adds Σ ±(v·e)² to the sum of squares.

    The fit moves the subjects' scores only along the few directions that its `fitted_parts` span. There the squares of
    the errors' scores are taken out, and those of the residuals' scores are put in. So no draw needs its residuals.
    """
    fit = sandwich.fit
    directions, lengths, _ = np.linalg.svd(sandwich.fitted_parts, full_matrices=False)
    taken = directions[fit.subject][:, lengths > NEGLIGIBLE * lengths[0]].T * sandwich.corrected
    returned = taken - (taken @ fit.basis) @ fit.basis.T
    returned = returned[np.linalg.norm(returned, axis=1) > NEGLIGIBLE]
    signs = np.repeat([-1, 1], [len(taken), len(returned)])
    return np.vstack([sandwich.weights, taken, returned]), signs


def _squared_t(sums: Sums, signs: Array) -> Array:
    products, squares = sums
    estimate, *changes = np.square(products, out=products)
    floor = LEAST_VARIANCE * squares + np.float32(1e-10)
    variance = np.broadcast_to(squares, estimate.shape).copy()
    for change, sign in zip(changes, signs, strict=True):
        (np.add if sign > 0 else np.subtract)(variance, change, out=variance)
    return np.divide(estimate, np.maximum(variance, floor, out=variance), out=estimate)


def _flipped(fit: LeastSquares, errors: Array, vectors: Array, corrected: Array, signs: Array) -> Sums:
    def scores(weights: Array) -> Array:
        return fit.by_subject(weights.astype(np.float32)[:, None] * errors)

    return signs @ np.array([scores(vector) for vector in vectors]), (scores(corrected) ** 2).sum(axis=0)


def _exchanged(fit: LeastSquares, errors: Array, vectors: Array, corrected: Array, orders: Array) -> Sums:
    """Only a subject's mean error moves, which is all that a comparison between subjects sees."""
    roots = np.sqrt(fit.by_subject(1.0 * fit.seen).clip(1))[:, None]
    means, weights = (
        (fit.by_subject(rows) / roots).astype(np.float32) for rows in (errors, np.c_[vectors.T, corrected])
    )
    means = means[_donors(fit)]
    moved = weights.T.take(orders, axis=1)
    return moved[:-1] @ means, moved[-1] ** 2 @ means**2


def _donors(fit: LeastSquares) -> Array:
    """Each subject, or the next one who was seen at these points. Moving in zeros would thicken the tails."""
    seen = fit.by_subject(1.0 * fit.seen) > 0
    return np.flatnonzero(seen)[(np.cumsum(seen) - seen) % seen.sum()]
