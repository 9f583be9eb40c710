"""The page, and its settings, on which each check can be followed up."""

from typing import Any

from explorer.stats.curves import Curves
from explorer.stats.effects.terms import class_column
from explorer.stats.overview.check import Check
from explorer.stats.overview.descriptions import Contents, Variation
from explorer.stats.overview.first_look import FirstLook
from explorer.stats.overview.groups import PERMUTATIONS, GroupDifferences
from explorer.stats.overview.hints import ClusterHint, TimingHint
from explorer.stats.overview.odd_curves import OddCurves
from explorer.stats.overview.prediction import CLASSIFIER, PredictedClasses, PredictedNumbers
from explorer.stats.overview.replicates import ReplicateHint

MOST_SELECTED = 12


def follow_up(check: Check, look: FirstLook) -> tuple[str, dict[str, Any]]:
    def part(curves: Curves) -> dict[str, Any]:
        thinned = {"m": curves.m} if curves.m < look.curves.m else {}
        drawn = {"n": curves.n} if curves.n < look.curves.n and look.takes_some_curves else {}
        return drawn | thinned | ({"seed": look.seed} if look.seed else {})

    match check:
        case Contents():
            return "data", {}
        case Variation() if look.curves.sparse:
            return "trajectories", {"view": "population"}
        case Variation():
            return "fpca", {"k": min(check.needed, len(check.components.eigenvalues))}
        case OddCurves():
            return "outliers", {"level": check.at(look.level).level} if check.findings(look.level) else {}
        case GroupDifferences():
            factor = check.shown(look.level)
            tested = factor.clearest.curves
            settings: dict[str, Any] = {} if factor.name == class_column(look.curves) else {"by": factor.name}
            if tested.picked and len(factor.pointwise) > 1:
                settings["channel"] = tested.picked.name
            return "groups", settings | {"level": look.level, "permutations": PERMUTATIONS} | part(tested)
        case PredictedNumbers():
            return "regression", {"response": check.shown.response_name} | part(check.shown.curves)
        case PredictedClasses():
            return "classify", {"method": CLASSIFIER} | part(check.classifier.curves)
        case ReplicateHint():
            rows = check.sets[0][:MOST_SELECTED] if check.sets else ()
            return "fpca", {"selected": ",".join(str(row + 1) for row in rows)} if check.sets else {}
        case TimingHint():
            return "align", part(check.alignment.curves)
        case ClusterHint():
            return "clusters", part(check.clusters.curves)
    raise TypeError(f"No page follows up {type(check).__name__}")
