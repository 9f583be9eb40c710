"""How the kernel machine and an average are described, for classes and for numbers alike."""

from collections.abc import Mapping, Sequence

from explorer.stats.prediction import machine
from explorer.stats.prediction.machine import CurveKernel
from explorer.stats.prediction.views import SMOOTHING
from explorer.stats.words import listing, number, paragraph


def machine_sentences(kernels: Sequence[CurveKernel], n: int, ridge: float | None = None) -> str:
    plain = [kernel for kernel in kernels if kernel.kind != machine.FILTERS]
    kinds = dict.fromkeys(kernel.kind for kernel in plain)
    views = dict.fromkeys(kernel.view for kernel in plain)
    filtered = listing(kernel.view.title for kernel in kernels if kernel.kind == machine.FILTERS)
    penalty = (
        "Each kernel's penalty was chosen by its exact leave-one-subject-out error"
        if ridge is None
        else f"Each kernel's penalty was {number(ridge)} times its matrix's mean eigenvalue"
    )
    return paragraph(
        f"The candidates were {listing(kinds)} kernels on {listing(view.title for view in views)}, and kernels on the "
        f"responses of {filtered} to short dilated filters, after Dempster, Schmidt and Webb (2021).",
        f"Derivatives were smoothed by a Gaussian window with a standard deviation of {SMOOTHING:.0%} of the range."
        * any(view.derivative for view in views),
        f"{penalty}, and the best fits were averaged with weights from their held-out errors.",
        f"The kernels were screened on {machine.MOST_SCREENED} of the curves." * (n > machine.MOST_SCREENED),
        f"Each was projected on {machine.LANDMARKS} random curves." * (n > machine.MOST_EXACT),
    )


def weights_sentence(weights: Mapping[str, float]) -> str:
    if len(weights) == 1:
        return f"All the weight went to the {next(iter(weights))}."
    return (
        f"The weights were {'; '.join(f'{weight:.2f} for the {title}' for title, weight in weights.items())}."
    )
