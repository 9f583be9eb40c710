"""Designs from which an effect or its error cannot be estimated, and the sentences that say why."""

from collections.abc import Sequence

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.effects.terms import ALIASED, Term
from explorer.stats.words import count, listing


def require_replication(terms: Sequence[Term], subject: Array, unit: str) -> None:
    """Each level, and each combination of levels that interact, needs two subjects to show its own spread."""
    for term in terms:
        if not (factors := [predictor for predictor in term.predictors if predictor.levels]):
            continue
        shape = [len(factor.levels) for factor in factors]
        combination = np.ravel_multi_index([factor.values for factor in factors], shape)
        total = int(np.prod(shape))
        subjects = np.bincount(np.unique(subject * total + combination) % total, minlength=total)
        if subjects.min() < 2:
            places = np.unravel_index(subjects.argmin(), shape)
            which = listing(
                f"{factor.levels[at][:40]!r} for {factor.name}"
                for factor, at in zip(factors, places, strict=True)
            )
            raise InputError(
                f"{'Only one' if subjects.min() else 'No'} {unit} has {which}, and the effect of {term.title} needs "
                f"two: leave out that term{', or those curves' * int(subjects.min())}."
            )


def first_aliased(triangle: Array) -> int | None:
    """The first column of a design matrix that the earlier ones make up, from the R of its QR decomposition."""
    aliased = np.abs(np.diag(triangle)) <= ALIASED * np.linalg.norm(triangle, axis=0)
    return int(aliased.argmax()) if aliased.any() else None


def require_distinct(terms: Sequence[Term], matrix: Array, unit: str) -> None:
    rows, coefficients = matrix.shape
    if rows <= coefficients:
        raise InputError(
            f"These terms have {coefficients} coefficients, which is too many for {count(rows, unit)}: keep fewer."
        )
    triangle = np.asarray(np.linalg.qr(matrix, mode="r"))
    if (at := first_aliased(triangle)) is None:
        return
    owners = np.repeat(np.arange(-1, len(terms)), [1, *(term.width for term in terms)])
    used = np.abs(np.linalg.solve(triangle[:at, :at], triangle[:at, at])) > ALIASED**0.5
    others = [terms[owner].title for owner in np.unique(owners[:at][used]) if owner not in (-1, owners[at])]
    raise InputError(
        f"The effect of {terms[owners[at]].title} cannot be told from that of {listing(others or ['the mean'])}, "
        "since in these curves one follows from the other: leave out one of those terms."
    )
