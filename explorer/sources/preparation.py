"""From the text of a data set's options to the calls that simulate and prepare its curves."""

from collections.abc import Callable, Mapping
from typing import Any

from explorer.reactive import Rows, Several, ex, plain
from explorer.reactive.choices import TRUTHS
from explorer.sources.alignment import by_hand_box, landmarks_box
from explorer.sources.kernels import KERNEL_NAMES, build_kernel
from explorer.stats.checks import InputError, one_of, whole_number
from explorer.stats.curves import Curves

MOST_SIMULATED, FINEST_SIMULATED = 2000, 1000
SIMULATION_OPTIONS = ("kernel", "hurst", "length_scale", "nu", "n", "seed")
# The keywords of `prepare`, each with the function that reads its text.
STEPS: dict[str, Callable[[str], Any]] = {
    "start": float,
    "stop": float,
    "transform": str,
    "baseline": str,
    "stiffness": float,
    "smooth": TRUTHS.__getitem__,
    "lam": float,
    "derivative": int,
    "periodic": TRUTHS.__getitem__,
    "noise": str,
    "monotone": TRUTHS.__getitem__,
    "m": int,
    "classes": Several.parse,
    "exclude": Rows.parse,
    "normalise": str,
    "average": TRUTHS.__getitem__,
    "align": str,
    "warp_stiffness": float,
    "landmarks": landmarks_box().parse,
    "by_hand": by_hand_box().parse,
    "shared_warp": TRUTHS.__getitem__,
}


def prepared(curves: Curves, texts: Mapping[str, str]) -> Curves:
    steps = {name: _value(texts, name, STEPS[name]) for name in texts}
    if "classes" in steps:
        labels = {str(label): label for label in plain(curves).classes}
        steps["classes"] = [labels.get(name, name) for name in steps["classes"]]
    return ex.prepare(curves, **steps) if steps else curves


def simulated_paths(texts: Mapping[str, str]) -> Curves:
    kernel = build_kernel(
        one_of("kernel", texts.get("kernel"), KERNEL_NAMES), lambda name: _value(texts, name, float)
    )
    return ex.simulate(
        kernel,
        n=whole_number("n", _value(texts, "n", int), 2, MOST_SIMULATED),
        m=whole_number("m", _value(texts, "m", int), 2, FINEST_SIMULATED),
        seed=_value(texts, "seed", int),
    )


def _value(texts: Mapping[str, str], name: str, read: Callable[[str], Any]) -> Any:
    try:
        return read(texts[name])
    except (KeyError, ValueError):
        raise InputError(f"The address gives these data no valid {name}: choose them afresh.") from None
