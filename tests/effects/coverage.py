"""Studies with known effects, and how often a term's bands cover all of them everywhere. The benchmark runs these too."""

import numpy as np

import explorer as ex
from tests.calibration import designs

GRID, BUMP = designs.GRID, np.exp(-(((designs.GRID - 0.6) / 0.15) ** 2))
BROWNIAN = ex.kernels.Brownian()(GRID + 0.01, GRID + 0.01)


def rough(rng, n):
    return designs.gaussian(rng, n, BROWNIAN) + 0.2 * rng.standard_normal((n, len(GRID)))


def lognormal(rng, n):
    return np.exp(0.7 * designs.gaussian(rng, n))


def heavy(rng, n):
    return designs.gaussian(rng, n) / np.sqrt(rng.chisquare(4, (n, 1)) / 4)


def of_suite(design):
    return lambda rng: (design(rng).curves, None, {})


def groups(sizes, spreads=1, noise=designs.gaussian):
    """The last group has a bump."""

    def study(rng):
        labels = np.repeat(np.arange(len(sizes)), sizes)
        values = np.broadcast_to(spreads, len(sizes))[labels, None] * noise(rng, len(labels))
        last = len(sizes) - 1
        names = [f"label: {last} - {other}" for other in range(last)] if last > 1 else ["label"]
        return (
            ex.Curves(values + np.outer(labels == last, BUMP), GRID, labels),
            None,
            dict.fromkeys(names, BUMP),
        )

    return study


def conditions(n, k, noise=designs.gaussian):
    """Each later condition is noisier, so that no two differences have one spread."""

    def study(rng):
        subjects, labels = np.divmod(np.arange(n * k), k)
        values = 2 * noise(rng, n)[subjects] + (1 + labels[:, None] / 2) * (
            noise(rng, n * k) - noise(rng, n * k)
        )
        return ex.Curves(values, GRID, labels, subjects=subjects), None, {}

    return study


def covariate(n, skewed=False, noise=designs.gaussian):
    """The spread grows with the covariate, which differs between two groups."""

    def study(rng):
        arm = np.arange(n) % 2
        age = arm + (rng.exponential(size=n) if skewed else rng.standard_normal(n))
        spread = 1 + np.argsort(np.argsort(age))[:, None] / n
        values = np.outer(age, BUMP) + spread * (noise(rng, n) - (noise is lognormal) * np.exp(0.7**2 / 2))
        return ex.Curves(values, GRID, info={"age": age, "arm": arm == 1}), ["age", "arm"], {"age": BUMP}

    return study


def mixed(rng):
    """Arms of 8 and 16 subjects in three conditions, with one to four trials in each and a tenth of the cells missing."""
    cells = np.flatnonzero((rng.random(72) > 0.1) | (np.arange(72) < 6))
    cell = np.repeat(cells, rng.integers(1, 5, len(cells)))
    subject, condition = np.divmod(cell, 3)
    values = (
        designs.gaussian(rng, 24)[subject] + 0.5 * designs.gaussian(rng, 72)[cell] + rough(rng, len(cell)) / 2
    )
    info = {"arm": np.where(subject < 8, "a", "b"), "condition": np.array(list("xyz"))[condition]}
    return ex.Curves(values, GRID, info=info, subjects=subject), ["arm:condition"], {}


def visits(rng):
    """30 subjects at one to five visits, with a score that varies between and within them, as in `dti_visits`."""
    subject = np.repeat(np.arange(30), rng.integers(1, 6, 30))
    score = rng.standard_normal(30)[subject] + 0.4 * rng.standard_normal(len(subject))
    values = np.outer(score, BUMP) + designs.gaussian(rng, 30)[subject] + rough(rng, len(subject)) / 2
    return ex.Curves(values, GRID, info={"score": score}, subjects=subject), ["score"], {"score": BUMP}


def gaps(rng):
    """Groups of 20, in which half the curves lack a stretch, and those of the second group lack later ones."""
    labels, points = np.arange(40) % 2, np.arange(len(GRID))
    starts = rng.integers(0, 12, 40)[:, None] + 10 * labels[:, None]
    missing = (starts <= points) & (points < starts + 8) & (rng.random((40, 1)) < 0.5)
    values = designs.gaussian(rng, 40) + np.outer(labels, BUMP)
    return ex.Curves(np.where(missing, np.nan, values), GRID, labels), None, {"label": BUMP}


def dropouts(rng):
    """Groups of 30, in which a curve may end anywhere in the last two thirds."""
    labels = np.arange(60) % 2
    missing = np.arange(len(GRID)) >= rng.integers(10, 45, (60, 1))
    values = designs.gaussian(rng, 60) + np.outer(labels, BUMP)
    return ex.Curves(np.where(missing, np.nan, values), GRID, labels), None, {"label": BUMP}


def sparse(n):
    return lambda rng: (designs.cd4_like(rng, n=n, difference=100, uneven=True).curves, None, {"label": 100})


STUDIES = {
    "independent, 30 and 30": of_suite(designs.independent),
    "repeated, 15 and 15 subjects": of_suite(designs.repeated),
    "paired, 20 subjects, two incomplete": of_suite(designs.paired),
    "unbalanced, 8, 15 and 40, the first twice as spread": of_suite(designs.unbalanced),
    "unbalanced, 10 and 40, the second twice as spread": groups([10, 40], [1, 2]),
    "skewed, 30 and 30": of_suite(designs.skewed),
    "skewed, 10 and 40": groups([10, 40], noise=lognormal),
    "heavy tails, 15 and 15": groups([15, 15], noise=heavy),
    "rough, four groups of 10": groups([10] * 4, noise=rough),
    "small, 5 and 5": groups([5, 5]),
    "small, 6 pairs": conditions(6, 2),
    "small, 8 pairs, rough": conditions(8, 2, rough),
    "10 subjects in 3 conditions": conditions(10, 3),
    "covariate and group, 30 curves": covariate(30),
    "skewed covariate and group, 40 skewed curves": covariate(40, skewed=True, noise=lognormal),
    "arms × conditions, unequal trials": mixed,
    "covariate between and within 30 subjects": visits,
}
GAPPED_STUDIES = {  # slower, since each pattern of gaps has a fit of its own
    "long gaps, 20 and 20": gaps,
    "dropouts, 30 and 30": dropouts,
    "sparse visits, 150 subjects": sparse(150),
    "sparse visits, 40 subjects": sparse(40),
}


def covered(fit, truths, level=0.95):
    """For each term, whether all its bands hold the truth at all points. A truth that is not given is 0."""

    def holds(name):
        low, high = fit.band(name, level)
        return bool(((low <= truths.get(name, 0)) & (truths.get(name, 0) <= high)).all())

    return {term: all(map(holds, names)) for term, names in fit.comparisons.items()}


def coverage(study, samples, draws=199, seed=0):
    rng, found = np.random.default_rng(seed), []
    for sample in range(samples):
        curves, terms, truths = study(rng)
        found.append(covered(ex.effects(curves, terms, draws=draws, seed=sample), truths))
    return {term: float(np.mean([one[term] for one in found])) for term in found[0]}
