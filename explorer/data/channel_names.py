"""Words that tell of channels: several quantities that were measured along each curve."""

import re
from collections.abc import Sequence

from explorer.data.names import is_unit
from explorer.data.notation import folded
from explorer.stats.column_names import name_words

_VOCABULARY = {
    "headings": """channel channels ch chan kanal canal variable quantity measure measurement metric parameter
        signal sensor dimension dim axis coordinate joint muscle electrode analyte""",
    "quantities": """hip knee ankle pelvis trunk shoulder elbow wrist x y z fx fy fz mx my mz ax ay az gx gy gz acc
        gyro emg angle force moment torque power velocity acceleration temperature temp precipitation rain humidity
        pressure height weight systolic diastolic""",
    "uncertainties": "sd std stdev se sem err error var variance ci lower upper low high min max n",
}
_HEADINGS, _UNCERTAINTIES = (set(_VOCABULARY[kind].split()) for kind in ("headings", "uncertainties"))
_QUANTITIES = _HEADINGS | set(_VOCABULARY["quantities"].split())
_RESULT = re.compile(r"absorbance|absorption|transmi(ttance|ssion)|reflectance|intensity|^(abs|% ?[tr])\b")
MOST_QUANTITIES = 12


def heads_channels(title: str) -> bool:
    """Whether a column of this name says which quantity each row holds."""
    words = [word for word in name_words(title) if word not in ("name", "id", "no", "number")]
    return len(words) == 1 and words[0] in _HEADINGS


def is_quantity(name: str) -> bool:
    has_unit = any(is_unit(found) for found in re.findall(r"[(\[]([^()\[\]]{1,12})[)\]]$", name))
    return has_unit or not _QUANTITIES.isdisjoint(name_words(name))


def are_quantities(names: Sequence[str]) -> bool:
    """Such as hip and knee. "Force before" and "force after" are one quantity, and so are "day 1" and "day 2"."""
    if len(names) < 2 or not all(map(is_quantity, names)):
        return False
    words = [set(name_words(name)) for name in names]
    if shared := set.intersection(*words):
        own = [own - shared for own in words]
        numbered = shared & _HEADINGS and all("".join(rest).isdigit() for rest in own)
        return bool(numbered) or all(rest & _QUANTITIES for rest in own)
    units = {name[name.rfind("(") :] for name in names}
    return len(units) > 1 or all(own & _QUANTITIES for own in words)


def is_uncertainty(name: str) -> bool:
    """Such a column says how well another was measured."""
    return not _UNCERTAINTIES.isdisjoint(name_words(name))


def may_be_quantities(headings: Sequence[str]) -> bool:
    """A few headings that differ by more than a number."""
    stems = {re.sub(r"\d+", "", heading) for heading in headings}
    return 1 < len(stems) == len(headings) <= MOST_QUANTITIES


def result_among(headings: Sequence[str]) -> str:
    """The heading of the instrument's result, where it stands beside raw signals or other quantities."""
    named = [(heading, found[0]) for heading in headings if (found := _RESULT.search(folded(heading)))]
    worked_out = [(heading, word) for heading, word in named if word != "intensity"] or named
    # "Absorbance wheat" beside "Absorbance oats" are two samples.
    once = len({word for _, word in worked_out}) == len(worked_out)
    return worked_out[0][0] if worked_out and once and 1 < len(headings) <= MOST_QUANTITIES else ""
