"""Whether labelled curves form groups that can be compared."""

from explorer.stats.checks import Array, InputError
from explorer.stats.classes import require_known_classes
from explorer.stats.curves import Curves, require_varying
from explorer.stats.design import require_given

MOST_GROUPS = 30


def group_index(curves: Curves) -> Array:
    """Each curve's position in `curves.classes`, once the groups are known to be comparable."""
    require_varying(curves, 4)
    require_given(curves.labels)
    require_groups(curves)
    if len(curves.classes) > MOST_GROUPS:
        raise InputError(
            f"There are {len(curves.classes):,} groups, and at most {MOST_GROUPS} can be compared: keep fewer."
        )
    design = curves.design
    if design.sizes.min() < 2:
        label, unit = curves.classes[design.sizes.argmin()], "subject" if design.repeated else "curve"
        raise InputError(f"The group {label!r} has only one {unit}: leave it out, or add another.")
    return design.group


def require_groups(curves: Curves) -> None:
    require_known_classes(curves)
    if len(curves.classes) < 2:
        found = "are all in one group" if curves.classes else "have no labels"
        raise InputError(
            f"Comparing groups takes at least two, and these curves {found}: "
            "give them a column of labels, or try the sample 'growth'."
        )
