"""What every result of one fit shares: the law, the names of things, and the words for them."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from explorer.stats.axis_words import point_text
from explorer.stats.checks import Array, InputError, number_between
from explorer.stats.curves import Curves
from explorer.stats.headers import level_text, limit_columns
from explorer.stats.memo import cached_property
from explorer.stats.naming import UNNAMED_VALUES, Calendar, split_unit
from explorer.stats.result_tables import Columns
from explorer.stats.trajectories.law import PathLaw, PathValues
from explorer.stats.words import count, in_unit, number, paragraph

A_YEAR = {"day": 365, "week": 52, "month": 12, "year": 1}
USUAL_REACH = 0.2  # of the range, where a year is no natural step
USUAL_DIGITS = 3
LONGEST_YEAR = 0.5  # of the range


@dataclass(frozen=True, eq=False)
class Cohort:
    """The `law` that was fitted to the `curves`, with a mean for each of the `classes`, or with one if there are none."""

    curves: Curves
    law: PathLaw
    classes: tuple

    @property
    def grid(self) -> Array:
        return self.curves.grid

    @property
    def value_name(self) -> str:
        """With its unit, as for a header."""
        return "value" if self.curves.value_name == UNNAMED_VALUES else self.curves.value_name

    @property
    def quantity(self) -> str:
        return split_unit(self.value_name)[0]

    @cached_property
    def value_range(self) -> tuple[float, float]:
        values = self.curves.values[self.curves.observed]
        return float(values.min()), float(values.max())

    @property
    def is_never_negative(self) -> bool:
        """As with counts. A sentence then gives no limit below 0."""
        return self.value_range[0] >= 0

    def reach(self, ahead: float | None) -> float:
        if ahead is None:
            return usual_reach(self.curves)
        return 0.0 if ahead == 0 else number_between("ahead", ahead, 0)

    def group_of(self, labels: Array | None, n: int) -> Array:
        if labels is None or not self.classes:
            return np.zeros(n, int)
        places = {str(label): place for place, label in enumerate(self.classes)}
        return np.array([places[str(label)] for label in labels.tolist()])

    def knows(self, labels: Array | None) -> bool:
        """Whether it has a mean for subjects with these labels."""
        if not self.classes:
            return True
        return labels is not None and set(map(str, labels.tolist())) <= set(map(str, self.classes))

    def require_within(self, times: Array) -> None:
        start, stop = self.grid[[0, -1]]
        if (outside := times[(times < start) | (times > stop)]).size:
            raise InputError(
                f"The visit at {outside[0]:.10g} lies outside the data's range, {start:.10g} to {stop:.10g}: "
                "move it or leave it out."
            )

    def time_text(self, t: float) -> str:
        return point_text(self.curves.t_name, self.grid, t)

    def span_text(self, span: float) -> str:
        """As in "12 months"."""
        unit = _time_unit(self.curves.t_name)
        if unit in A_YEAR:
            return f"{span:.4g} {unit}{'s' * (span != 1)}"
        return f"{span:.4g} {'units of ' * (unit == self.curves.t_name)}{unit}"

    def amounts(self, *values: float) -> list[str]:
        """With the digits that tell them apart, and with the values' unit after the last."""
        spread, largest = np.ptp(values), np.abs(values).max()
        digits = (
            int(np.clip(np.ceil(np.log10(largest / spread)) + 2, USUAL_DIGITS, 9)) if spread else USUAL_DIGITS
        )
        texts, unit = [_fixed(value, digits) for value in values], split_unit(self.value_name)[1]
        return [*texts[:-1], in_unit(texts[-1], unit)]

    def path_columns(self, found: PathValues, level: float) -> Columns:
        name = self.value_name
        columns = {
            f"expected {name}": found.expected(),
            **limit_columns(f"the path of {name}", found.band(level), level),
            **limit_columns(f"a measured {name}", found.interval(level), level),
        }
        return {header: entries.ravel() for header, entries in columns.items()}

    def description(self, level: float = 0.95) -> str:
        curves, is_skewed = self.curves, self.law.scale.log is not None
        return paragraph(
            f"Each of the {count(int(curves.observed.sum()), 'visit')} of {count(curves.design.n_subjects, 'subject')} "
            "was taken as the subject's smooth path plus independent Gaussian noise (Yao, Müller and Wang, 2005).",
            "The values are skewed, so the model was fitted to their shifted logarithms, chosen by likelihood "
            "(Box and Cox, 1964), and all results were brought back to the data's units." * is_skewed,
            f"A path is a sum of {len(self.law.covariance)} cubic B-splines with Gaussian coefficients. Their covariance "
            "and the noise were fitted by restricted likelihood, under a weak prior that keeps paths smooth.",
            "Each class has a mean of its own, and all share the covariance." * bool(self.classes),
            "A subject's curves together weighed as much as one." * (not curves.design.independent),
            f"A subject's path is its conditional expectation given their visits. Its {level_text(level)} band holds at "
            "each time by itself, and allows for the errors in the fitted mean and covariance (Prasad and Rao, 1990). "
            "The interval for a measurement adds the noise. All of this assumes that a missed visit says nothing "
            "about the value that it would have had.",
        )


def usual_reach(curves: Curves) -> float:
    """How far to look ahead by default: a year, if the axis has a unit that tells how long that is."""
    span, year = float(np.ptp(curves.grid)), A_YEAR.get(_time_unit(curves.t_name), np.inf)
    return float(year) if year <= LONGEST_YEAR * span else float(f"{USUAL_REACH * span:.2g}")


def curve_ids(curves: Curves) -> list[str]:
    """As text. An id that comes again gets a number, as in "7 (2)"."""
    names: dict[str, None] = {}
    times_seen = Counter[str]()
    for own in map(str, curves.ids.tolist()):
        name = own
        while name in names:
            times_seen[own] += 1
            name = f"{own} ({times_seen[own] + 1})"
        names[name] = None
    return list(names)


def last_times(grid: Array, seen: Array) -> Array:
    """Of each curve's last visit. A curve without one counts from the start."""
    return np.where(seen.any(axis=1), grid[::-1][seen[:, ::-1].argmax(axis=1)], grid[0])


def _time_unit(t_name: str) -> str:
    """One of `A_YEAR` if the name has such a word, as "months_since_entry" does; or else its unit, or itself."""
    calendar = Calendar.of(t_name)
    unit = calendar.unit if calendar else split_unit(t_name)[1] or t_name
    words = (word.removesuffix("s") for word in re.findall("[a-z]+", unit.lower()))
    return next((word for word in words if word in A_YEAR), unit)


def _fixed(value: float, digits: int) -> str:
    """`number` gives a power of ten only two digits, which might not tell limits apart."""
    if digits == USUAL_DIGITS and abs(value) < 9e4:
        return number(value, digits)
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:,.15g}".replace("-", "−")
