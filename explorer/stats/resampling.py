"""Folds, shuffles and subsamples. All of them keep a subject's rows together, as the design asks."""

import math

import numpy as np

from explorer.stats.checks import Array, InputError, whole_number
from explorer.stats.design import Design

FOLDS = 5
FEWEST_SUBJECTS = 3  # of a class: nested cross-validation leaves out two folds at once


def shuffled_places(design: Design, values: Array, seed: int) -> Array:
    """For each row, its subject's place in a random order of the subjects, sorted by class.

    Among independent rows, equal ones share a place. The order follows the `values` (rows × columns), not the
    rows' positions, so sorting the rows or changing units gives the same one.
    """
    unit = value_ranks(values)
    if not design.independent:
        least = np.full(design.n_subjects, design.n)
        np.minimum.at(least, design.subject, unit)
        unit = np.argsort(np.argsort(least, kind="stable"))[design.subject]
    unit_class = np.zeros(unit.max() + 1, int)
    np.maximum.at(unit_class, unit, design.group)
    shuffle = np.random.default_rng(whole_number("seed", seed, 0)).random(len(unit_class))
    return np.argsort(np.lexsort((shuffle, unit_class)))[unit]


def value_ranks(values: Array) -> Array:
    """Each row's place among the distinct rows, in dictionary order."""
    # Big-endian bytes of this integer image of a float sort as the floats do, and far faster than rows.
    bits = (values.reshape(len(values), -1) + 0.0).view(np.int64)
    keys = np.where(bits < 0, ~bits, bits ^ np.iinfo(np.int64).min).astype(">i8", order="C")
    return np.unique(keys.view(f"V{8 * keys.shape[1]}").ravel(), return_inverse=True)[1]


def fold_numbers(design: Design, values: Array, seed: int, classes: tuple = (), unit: str = "curve") -> Array:
    """A fold for each row, stratified by class. Each of the `classes`, if given, must reach three folds."""
    folds = shuffled_places(design, values, seed) % FOLDS
    for group, label in enumerate(classes):
        if len(np.unique(folds[design.group == group])) < FEWEST_SUBJECTS:
            needed = f"distinct {unit}s" if design.independent else "subjects"
            raise InputError(f"Cross-validation needs at least three {needed} of the class {label!r}.")
    return folds


def relabellings(design: Design, count: int, rng: np.random.Generator) -> Array:
    """`count` × cells: in each, cell i takes the label of the cell named at i, which is in the same block.

    So `design.cells.group[orders][:, design.cell]` are the rows' shuffled groups.
    """
    return _shuffles_within(design.block, count, rng)


def least_p_value(design: Design) -> float:
    """No permutation test of the groups can go below the share of relabellings that merely rename them."""
    members = design.members
    alike = np.unique(members, axis=1, return_counts=True)[1]
    return math.exp(log_orders(alike) + log_orders(members) - log_orders(members.sum(axis=1)))


def log_orders(counts: Array) -> float:
    return sum(math.lgamma(count + 1) for count in counts[counts > 1].tolist())


def subject_signs(design: Design, count: int, rng: np.random.Generator) -> Array:
    """Rows × `count` of ±1 for a wild bootstrap. A subject's rows share their sign."""
    signs = 2 * rng.integers(2, size=(design.n_subjects, count), dtype=bool).astype(np.float32) - 1
    return signs[design.subject]


def bootstrap_counts(design: Design, count: int, rng: np.random.Generator) -> Array:
    """Cells × `count`: how often each is drawn when every group is resampled by itself. It is not for pairs."""
    group = design.cells.group
    sizes, starts = design.sizes[group, None], (np.cumsum(design.sizes) - design.sizes)[group, None]
    drawn = np.argsort(group, kind="stable")[starts + (rng.random((len(group), count)) * sizes).astype(int)]
    counts = np.bincount((drawn * count + np.arange(count)).ravel(), minlength=drawn.size)
    return counts.reshape(drawn.shape).astype(np.float32)


def subject_exchanges(
    design: Design, count: int, rng: np.random.Generator, reversing: bool = False, kinds: Array | None = None
) -> Array:
    """`count` × rows: orders in which whole subjects swap places with others that have as many rows.

    With `reversing`, each subject's rows are as likely to come in reverse order. `kinds` number the sets of subjects
    that may swap, if there is more to it than their numbers of rows.
    """
    sizes, by_subject = np.bincount(design.subject), np.argsort(design.subject, kind="stable")
    starts, trial = np.cumsum(sizes) - sizes, trial_numbers(design.subject)
    if reversing:
        backwards = rng.random((count, design.n_subjects))[:, design.subject] < 0.5
        trial = np.where(backwards, sizes[design.subject] - 1 - trial, trial)
    swapped = _shuffles_within(sizes if kinds is None else kinds, count, rng)
    return by_subject[starts[swapped][:, design.subject] + trial]


def first_rows_of_each(index: Array, most: Array | int) -> Array:
    """True for the first rows with each number in `index`: at `most` so many, for all or for each number."""
    return trial_numbers(index) < np.broadcast_to(most, index.max() + 1)[index]


def trial_numbers(index: Array) -> Array:
    """For each row, how many rows before it have the same number."""
    sizes = np.bincount(index)
    return np.argsort(np.argsort(index, kind="stable")) - (np.cumsum(sizes) - sizes)[index]


def _shuffles_within(block: Array, count: int, rng: np.random.Generator) -> Array:
    """Sorts integers made of a block, random bits and a position, which is faster than NumPy's shuffle."""
    n, bits = len(block), np.uint64(max(len(block), int(block.max())).bit_length())
    position = (np.uint64(1) << bits) - np.uint64(1)
    keys = rng.bit_generator.random_raw((count, n))
    keys &= ~position & (~np.uint64(0) >> bits)
    keys |= block.astype(np.uint64) << (np.uint64(64) - bits) | np.arange(n, dtype=np.uint64)
    keys.sort()
    keys &= position
    orders = keys.view(np.int64)
    return orders[:, np.argsort(np.argsort(block, kind="stable"))] if np.ptp(block) else orders


def subsample_rows(design: Design, n: int, seed: int) -> Array:
    """`n` rows, subject by subject, in the classes' shares. With one `seed`, a larger `n` adds to a smaller."""
    order = np.random.default_rng(whole_number("seed", seed, 0)).permutation(design.n_subjects)
    subject_class = np.zeros(design.n_subjects, int)
    np.maximum.at(subject_class, design.subject, design.group)
    turn = np.empty(design.n_subjects)
    for group in np.unique(subject_class):
        members = subject_class[order] == group
        turn[members] = np.arange(members.sum()) / members.sum()
    place = np.argsort(order[np.argsort(turn, kind="stable")])
    return np.sort(np.argsort(place[design.subject], kind="stable")[:n])
