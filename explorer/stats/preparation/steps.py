"""Checks the options of a preparation, and takes its steps in order."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.alignment.align import align as alignment_of
from explorer.stats.alignment.step import METHODS
from explorer.stats.checks import Array, InputError, number_between, one_of, true_or_false, whole_number
from explorer.stats.curves import Curves, Step, require_completed, require_curves
from explorer.stats.memo import remembered
from explorer.stats.preparation.averaging import Average
from explorer.stats.preparation.corrections import CorrectScatter, Detrend, RemoveBaseline, Transform
from explorer.stats.preparation.operations import Centre, Crop, Normalise, Resample, Smooth, spline_order
from explorer.stats.regularisation.cycles import period_of
from explorer.stats.regularisation.noise_choice import NOISES
from explorer.stats.regularisation.smooth import curve_splines
from explorer.stats.visits import predicted_paths

MOST_VALUES = 50_000_000
NORMALISATIONS = {
    "none": "None",
    "centre": "Subtract the mean curve",
    "level": "Subtract each curve's own mean",
    "standardise": "Each to mean 0 and sd 1",
    "norm": "Each to root mean square 1",
    "msc": "Correct scatter (MSC)",
}
TRANSFORMS = {"none": "None", "log": "Logarithm", "sqrt": "Square root"}
BASELINES = {
    "none": "None",
    "linear": "Straight line",
    "quadratic": "Parabola",
    "asymmetric": "Smooth, under the peaks",
}
ALIGNMENTS = {"none": "None"} | METHODS
ALIGNMENT_OPTIONS = ("align", "warp_stiffness", "landmarks", "by_hand", "shared_warp")
DEFAULT_STIFFNESS = 0.15
STIFFNESS_RANGE = (0.03, 3.0)  # for a slider, on a log scale
STIFFNESS_LIMITS = (0.01, 20.0)  # both excluded


def prepare(
    curves: Curves,
    *,
    start: float | None = None,
    stop: float | None = None,
    transform: str = "none",
    baseline: str = "none",
    stiffness: float | None = None,
    average: bool = False,
    smooth: bool | None = None,
    lam: float | None = None,
    derivative: int = 0,
    periodic: bool = False,
    noise: str = "auto",
    monotone: bool = False,
    m: int | None = None,
    classes: Sequence[object] | None = None,
    exclude: Sequence[int] = (),
    normalise: str = "none",
    align: str = "none",
    warp_stiffness: float | None = None,
    landmarks: ArrayLike | None = None,
    by_hand: ArrayLike = (),
    shared_warp: bool = False,
) -> Curves:
    """Crop, select, transform, remove a baseline, correct scatter, average, smooth, resample, normalise and align, in order.

    Parameters
    ----------
    curves : Curves
        The curves as they were read.
    start, stop : float, optional
        Keep the grid points in this range.
    classes : sequence, optional
        The labels to keep.
    exclude : sequence of int
        The rows to leave out, from 1 and as they were read.
    transform : {"none", "log", "sqrt"}
        The logarithm is the natural one.
    baseline : {"none", "linear", "quadratic", "asymmetric"}
        Subtract each curve's trend, or a smooth curve under its peaks, by asymmetric least squares.
    stiffness : float, optional
        About the shortest wave that the asymmetric baseline follows, as a share of the range; 0.15 by default.
    average : bool
        Give one curve for each subject in each class. `regress`, `classify` and `align` then average new curves too.
    smooth : bool, optional
        Fit a spline to each curve. By default it is on with `lam`, `derivative` or `monotone`. Without it,
        derivatives are differences.
    lam : float, optional
        The price of roughness; by default each curve gets its own.
    derivative : {0, 1, 2}
        Replace each curve by this derivative.
    periodic : bool
        Each curve is a cycle, whose end joins its start.
    noise : {"auto", "independent", "correlated"}
        As in `smooth_curves`. It is judged from all the curves, unless a transform, scatter correction or averaging
        needs the kept ones first.
    monotone : bool
        Keep each spline from ever falling, or from ever rising, as in `smooth_curves`.
    m : int, optional
        Resample on so many even points.
    normalise : {"none", "centre", "level", "standardise", "norm", "msc"}
        "centre" subtracts the mean curve, and "level" each curve's own mean. "standardise" also scales each to sd 1,
        and "norm" only scales each to root mean square 1. "msc" is the multiplicative scatter correction towards the
        mean of the kept curves, and comes before averaging and smoothing.
    align : {"none", "elastic", "shift", "landmarks"}
        Align the kept curves by this method of `align`, and add their timing scores to `info`. Only "centre"
        comes after it.
    warp_stiffness, landmarks, by_hand, shared_warp : optional
        The `stiffness` of `align`, and its options of the same names. Here each channel has its own warp by default.
        Rows count among the curves that are aligned.

    Returns
    -------
    Curves
        They remember their steps, so that a fitted method prepares new curves alike.

    Examples
    --------
    >>> speeds = ex.prepare(ex.load_curves("growth"), start=3, derivative=1)
    >>> speeds.value_name
    'slope of height (cm/year)'
    """
    require_curves(curves)
    steps = {name: value for name, value in locals().items() if name not in ("curves", *ALIGNMENT_OPTIONS)}
    if one_of("align", align, ALIGNMENTS) != "none":
        # Without their mean the curves would have no shape to be aligned by.
        steps["normalise"] = "none" if normalise == "centre" else normalise
        ready = prepare(curves, **steps)
        fit = alignment_of(
            ready,
            method=align,
            stiffness=warp_stiffness,
            landmarks=landmarks,
            by_hand=by_hand,
            shared_warp=shared_warp,
        )
        return prepare(fit.aligned, normalise="centre") if normalise == "centre" else fit.aligned
    if (
        warp_stiffness is not None
        or landmarks is not None
        or shared_warp
        or np.size(np.array(by_hand, object))
    ):
        raise InputError(
            "warp_stiffness, landmarks, by_hand and shared_warp belong to an alignment: choose one with align."
        )
    if curves.further_channels:
        if m is not None:
            whole_number("m", m, 2, MOST_VALUES // (curves.n * len(curves.channels)))
        return curves.by_channel(partial(prepare, **steps))
    require_completed(curves)
    derivative = whole_number("derivative", derivative, 0, 2)
    one_of("noise", noise, NOISES)
    if smooth is False and lam is not None:
        raise InputError("lam sets how much to smooth, so it cannot go with smooth=False.")
    if true_or_false("monotone", monotone) and smooth is False:
        raise InputError("monotone is a way to smooth, so it cannot go with smooth=False.")
    smooth = bool(derivative or lam is not None or monotone) if smooth is None else smooth
    part = before_smoothing(
        curves,
        start=start,
        stop=stop,
        classes=classes,
        exclude=exclude,
        transform=transform,
        baseline=baseline,
        stiffness=stiffness,
        normalise=normalise,
        average=average,
    )
    if smooth or derivative:
        step = Smooth(
            part.grid, derivative, smooth, lam, period_of(part) if periodic else None, noise, monotone
        )
        part = remembered(part, "derived", partial(step.apply, part), version=step)
    if m is not None:
        part = Resample(part.grid, whole_number("m", m, 2, MOST_VALUES // part.n), smooth).apply(part)
    if part.n == curves.n and len(rows := kept_rows(curves, classes, exclude)) < curves.n:
        part = part.select(rows)
    if normalise == "centre":
        return Centre.of(part).apply(part)
    return part if normalise in ("none", "msc") else Normalise(part.grid, normalise).apply(part)


def before_smoothing(
    curves: Curves,
    *,
    start: float | None = None,
    stop: float | None = None,
    classes: Sequence[object] | None = None,
    exclude: Sequence[int] = (),
    transform: str = "none",
    baseline: str = "none",
    stiffness: float | None = None,
    normalise: str = "none",
    average: bool = False,
) -> Curves:
    """What `prepare` smooths. Each step is remembered by the curves that it met.

    Rows are left out here only if a step depends on them, so that otherwise excluding a curve repeats no work.
    """
    one_of("transform", transform, TRANSFORMS)
    one_of("normalise", normalise, NORMALISATIONS)
    true_or_false("average", average)
    rows = kept_rows(curves, classes, exclude)
    part = cropped(curves, start, stop)
    removal = _baseline_step(part.grid, baseline, stiffness)
    if len(rows) < curves.n and (transform != "none" or normalise == "msc" or average):
        part = remembered(part, "kept", partial(part.select, rows), version=rows.tobytes())
    if transform != "none":
        step = Transform(part.grid, transform)
        part = remembered(part, "transformed", partial(step.apply, part, rows), version=step)
    if removal is not None:
        part = remembered(part, "less baseline", partial(removal.apply, part), version=removal)
    if normalise == "msc":
        part = remembered(part, "less scatter", lambda: CorrectScatter.of(part).apply(part, rows))
    if average:
        part = remembered(part, "averaged", partial(Average(part.grid).apply, part))
    return part


def _baseline_step(grid: Array, baseline: str, stiffness: float | None) -> Step | None:
    if one_of("baseline", baseline, BASELINES) == "asymmetric":
        stiffness = DEFAULT_STIFFNESS if stiffness is None else stiffness
        return RemoveBaseline(grid, number_between("The stiffness", stiffness, *STIFFNESS_LIMITS))
    if stiffness is not None:
        raise InputError("Only the asymmetric baseline, which runs under the peaks, has a stiffness.")
    return None if baseline == "none" else Detrend(grid, 1 if baseline == "linear" else 2)


def kept_rows(curves: Curves, classes: Sequence[object] | None, exclude: Sequence[int]) -> Array:
    """Positions, from 0."""
    kept = np.ones(curves.n, bool)
    if classes is not None:
        kept = curves.in_classes(*([classes] if isinstance(classes, str) else classes))
    kept[[whole_number("each row in exclude", row, 1, curves.n) - 1 for row in exclude]] = False
    if not kept.any():
        raise InputError("No curve is left: choose more classes, or exclude fewer curves.")
    return np.flatnonzero(kept)


def rows_behind(
    curves: Curves, row: int | Array, classes: Sequence[object] | None, exclude: Sequence[int], average: bool
) -> Array:
    """The positions in `curves` of those that made the prepared curve at `row`, or at several. All count from 0."""
    kept = kept_rows(curves, classes, exclude)
    return kept[np.isin(curves.design.select(kept).cell, row)] if average else kept[np.atleast_1d(row)]


def cropped(curves: Curves, start: float | None, stop: float | None) -> Curves:
    grid, slack = curves.grid, 1e-9 * np.ptp(curves.grid)
    low = grid[0] if start is None else number_between("start", start, -np.inf)
    high = grid[-1] if stop is None else number_between("stop", stop, -np.inf)
    columns = slice(np.searchsorted(grid, low - slack), np.searchsorted(grid, high + slack))
    if len(grid[columns]) < 2:
        raise InputError(f"Fewer than two grid points lie from {low:g} to {high:g}: widen the range.")
    if len(grid[columns]) == curves.m:
        return curves
    return remembered(
        curves,
        "cropped",
        lambda: Crop(grid, grid[columns][0], grid[columns][-1]).apply(curves),
        version=columns,
    )


def typical_lam(curves: Curves, derivative: int, periodic: bool, noise: str) -> float:
    """The median of the λ that are chosen for the curves."""
    period = period_of(curves) if periodic else None
    splines = curve_splines(
        predicted_paths(curves), order=spline_order(derivative), period=period, noise=noise
    )
    return float(np.median(splines.lam))
