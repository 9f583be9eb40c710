"""How curves were prepared, in sentences for a report."""

from explorer.stats.alignment.description import alignment_description
from explorer.stats.alignment.step import Align
from explorer.stats.axis_words import stretch_text
from explorer.stats.curves import Curves, Step
from explorer.stats.preparation.averaging import Average
from explorer.stats.preparation.baselines import ASYMMETRY, SEGMENTS
from explorer.stats.preparation.corrections import CorrectScatter, Detrend, RemoveBaseline, Transform
from explorer.stats.preparation.operations import Centre, Crop, Normalise, Resample, Smooth
from explorer.stats.words import count, number

NORMALISATIONS = {
    "level": "Each curve's own mean level was subtracted from it.",
    "standardise": "Each curve was shifted and scaled to have mean 0 and standard deviation 1 over its range, "
    "which is the standard normal variate transformation (Barnes, Dhanoa and Lister, 1989).",
    "norm": "Each curve was scaled to have a root mean square of 1 over its range.",
}
VISITS_REPLACED = (
    "Each sparse curve was replaced by its conditional expectation given its own visits, without their noise "
    "(Yao, Müller and Wang, 2005)."
)


def preparation_description(curves: Curves) -> list[str]:
    """A sentence for the filling of any gaps, and then one for each step, in order.

    Curves keep no record of the rows that were left out, so nothing is said of those.
    """
    sentences = [_gaps_sentence(curves)] if curves.filled.any() else []
    has_visits = curves.sparse and not curves.fragments
    for step in curves.preparation:
        if has_visits and not step.pointwise:
            sentences.append(VISITS_REPLACED)
            has_visits = False
        sentences.append(step_sentence(step, curves.t_name))
    return sentences


def _gaps_sentence(curves: Curves) -> str:
    short = "Short gaps were filled by straight lines"
    if not curves.completed.any():
        return f"{short}."
    has_short = (curves.filled & ~curves.completed).any()
    return (
        f"{f'{short}, and long ones' if has_short else 'Gaps were filled'} by their conditional expectation given "
        "the curve's own values, under a Gaussian spline model that was fitted to the curves without their classes."
    )


def step_sentence(step: Step, t_name: str) -> str:
    match step:
        case Crop(grid=grid, start=start, stop=stop):
            kept = int(((grid >= start) & (grid <= stop)).sum())
            return (
                f"The curves were cropped to the range {stretch_text(t_name, grid, start, stop)}, "
                f"which kept {kept:,} of their {count(len(grid), 'point')}."
            )
        case Transform(how=how):
            return f"Each value was replaced by its {'natural logarithm' if how == 'log' else 'square root'}."
        case Detrend(degree=degree):
            trend = ("straight line", "parabola")[degree - 1]
            return f"Each curve's own least-squares {trend} was subtracted from it."
        case RemoveBaseline(stiffness=stiffness):
            return (
                "A smooth baseline under the peaks was subtracted from each curve, by asymmetric least squares "
                f"(Eilers and Boelens, 2005) on {SEGMENTS} spline segments, with the weight {ASYMMETRY:g} for "
                f"points above it and a stiffness (about the shortest wave that it follows) of {stiffness:.3g} "
                "times the range."
            )
        case CorrectScatter():
            return (
                "Each curve was regressed on the mean of the kept curves and freed of the fitted offset and slope, "
                "which is multiplicative scatter correction (Geladi, MacDougall and Martens, 1985)."
            )
        case Average():
            return "Any repeated curves of a subject within one class were averaged."
        case Smooth():
            return _spline_sentence(step) if step.splines else _differences_sentence(step)
        case Resample(grid=grid, m=m, smooth=smooth):
            how = "cubic spline" if smooth and m > len(grid) else "linear"
            return (
                f"The curves were resampled from {count(len(grid), 'point')} to {m:,} evenly spaced ones, "
                f"by {how} interpolation."
            )
        case Align(aligner=aligner):
            return alignment_description(aligner, t_name)
        case Centre():
            return "The mean of the kept curves was subtracted from each."
        case Normalise(how=how):
            return NORMALISATIONS[how]
    return f"The curves were {step.done}."


def _spline_sentence(step: Smooth) -> str:
    kind = "periodic " * (step.period is not None) + ("quintic" if step.derivative == 2 else "cubic")
    derivative = f"the {_derivative(step)} of " if step.derivative else ""
    correlated = step.noise is not None and step.noise.correlated
    if step.lam is not None:
        choice = f"the smoothing parameter λ = {number(step.lam)} on a range scaled to length 1"
    elif correlated:
        choice = "its own smoothing parameter, chosen by marginal likelihood"
    else:
        choice = (
            "its own smoothing parameter, chosen by generalised cross-validation (Craven and Wahba, 1979)"
        )
    if step.noise is not None and correlated:
        choice += (
            f", allowing for noise with a correlation of {step.noise.rho:.2f} between neighbouring points"
        )
    sentence = (
        f"Each curve was replaced by {derivative}a {kind} smoothing spline (Wahba, 1990), with {choice}."
    )
    monotone = " The spline was constrained to be monotone, by keeping its B-spline coefficients in order."
    return sentence + monotone * step.monotone


def _differences_sentence(step: Smooth) -> str:
    ends = ", with its end joined to its start" * (step.period is not None)
    return f"Each curve was replaced by its {_derivative(step)}, from finite differences without smoothing{ends}."


def _derivative(step: Smooth) -> str:
    return f"{('first', 'second')[step.derivative - 1]} derivative"
