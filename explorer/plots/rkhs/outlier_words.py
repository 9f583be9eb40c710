"""What the pages say of a search for outliers. Every sentence but the first starts with a space."""

from explorer.plots.text import rich
from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.headers import level_text
from explorer.stats.rkhs.contamination import ContaminatedCurves
from explorer.stats.rkhs.outlier_tables import by_chance
from explorer.stats.rkhs.outliers import Outliers
from explorer.stats.words import class_name, count, some_listed

TOO_MANY_FLAGGED = 0.1


def formula(curves: Curves) -> str:
    if curves.sparse:
        return r"D^2=r^\top(K_T+\sigma^2I)^{-1}r,\quad r=x(T)-\mu(T)"
    return (
        r"D^2=M_\alpha^2+\tfrac1\alpha\|x-x_\alpha\|_2^2"
        r"=\sum_j\dfrac{\langle x-\mu,e_j\rangle^2}{\lambda_j+\alpha}"
    )


def verdict(found: Outliers) -> str:
    return rich(
        "<b>{} of {} curves</b> {} at the {} level{}; {}.",
        int(found.flagged.sum()),
        int(found.judged.sum()),
        "is an outlier" if found.flagged.sum() == 1 else "are outliers",
        level_text(found.level),
        f" within {found.within}" if found.within else "",
        by_chance(found),
    )


def odd_trials(names: list[str]) -> str:
    if not names:
        return ""
    told = " Judged within subjects, <b>{} more</b> {} out: {}."
    return rich(told, len(names), "stands" if len(names) == 1 else "stand", some_listed(names))


def planted_among(marked: Array, sample: ContaminatedCurves | None) -> str:
    if sample is None or not sample.planted.any():
        return ""
    return rich(
        " They include <b>{} of the {} planted</b>.", marked[sample.planted].sum(), sample.planted.sum()
    )


def law(found: Outliers) -> str:
    if found.law == "gaussian":
        too_many = found.flagged[found.judged].mean() > max(TOO_MANY_FLAGGED, 2 * found.level)
        return " So many suggest that the Gaussian law does not suit these curves." * bool(too_many)
    if not (others := [group for group in found.groups if group.logarithmic or not group.gaussian]):
        return ""
    return rich(
        " {} not Gaussian; assuming so would flag {}.",
        "The curves are" if len(others) == len(found.groups) else "Some classes are",
        int((found.gaussian_p_values < found.level).sum()),
    )


def exceptions(found: Outliers, lone_class: str) -> str:
    """The curves that were not judged as the rest were."""
    text = rich("")
    if unseen := int((~found.judged).sum()):
        text += rich(" Not judged: {} with no value left.", count(unseen, "curve"))
    pooled = [class_name(group.label) for group in found.groups if group.pooled]
    if pooled and found.within != "subjects":
        named = ", ".join(pooled) if len(pooled) <= 3 else f"{len(pooled)} of {len(found.groups)}"
        text += rich(" Small classes, given the pooled covariance: {}.", named)
    if lone_class:
        text += rich(" The classes are judged together, since {} has a single subject.", lone_class)
    return text
