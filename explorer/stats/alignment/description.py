"""How curves were aligned, in sentences for a report."""

from explorer.stats.alignment.step import SHIFT, Aligner
from explorer.stats.axis_words import points_text
from explorer.stats.words import count, listing, number, paragraph

ROOTS = "the square roots of their smoothed slopes (Srivastava et al., 2011)"

SHARED_WARP = (
    "A warp that channels share can carry a difference from one channel into another, "
    "so confirm a finding on the unaligned curves."
)


def alignment_description(aligner: Aligner, t_name: str) -> str:
    names = aligner.channels
    return paragraph(
        f"The channels {listing(aligner.separate_channels)} were aligned separately, so that a difference in one could "
        f"not pass into another. The method was the same for each, and its figures here are those of {names[0]}."
        if aligner.separate_channels
        else "",
        _method_sentences(aligner, t_name),
        f"The channels {listing(names)} shared one warp, each scaled by its standard deviation. {SHARED_WARP}"
        * (len(names) > 1),
        "The warps were centred to average to the identity. Classes and subjects played no part in the alignment.",
    )


def _method_sentences(aligner: Aligner, t_name: str) -> str:
    if aligner.method == SHIFT:
        return (
            "Each curve was shifted along its axis (Ramsay and Silverman, 2005) to correlate best with a common "
            f"template, in {ROOTS}. Beyond its ends a curve was taken to stay level."
        )
    if (landmarks := aligner.landmarks) is not None:
        places = points_text(t_name, aligner.grid, aligner.times(landmarks.targets))
        return paragraph(
            f"The curves were aligned by {count(len(landmarks.turns), 'landmark')} (Kneip and Gasser, 1992), whose "
            f"mean places were {places}, with monotone cubic warps that keep both ends. A curve's landmark was its "
            "own smoothed peak or trough near where an elastic warp put that of the mean, or else that place itself.",
            f"The landmarks of {count(aligner.rows_by_hand, 'curve')} were placed by the analyst."
            * bool(aligner.rows_by_hand),
        )
    choice = (
        "was set to" if aligner.stiffness_given else "was estimated from the misfit and the warps' spread as"
    )
    return (
        f"The curves were aligned by elastic warps, which match {ROOTS} to a common template, the mean of the aligned "
        "ones. Each warp was an increasing cubic spline that keeps both ends, started by dynamic programming and "
        f"penalised for leaving the identity. The penalty's weight {choice} λ = {number(aligner.matcher.stiffness)}. "
        "The penalty, its estimate, and a softening of the square root against noise are FDA Explorer's own devices."
    )
