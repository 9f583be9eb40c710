"""The shapes and volumes of Lᵖ balls, and the sphere that outgrows its cube."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import Array, InputError, whole_number
from explorer.stats.hdlss.vectors import HIGHEST_DIMENSION
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.words import count, number

LANDMARK_EXPONENTS = (1.0, 2.0, math.inf)


def checked_exponent(p: Any) -> float:
    if isinstance(p, bool) or not isinstance(p, Real) or not (1 <= float(p) <= 1e6 or p == float("inf")):
        raise InputError(f"p must be a number from 1 to a million, or infinity, not {p!r}.")
    return float(p)


def p_text(p: float) -> str:
    return "∞" if p == math.inf else f"{p:g}"


def horizon(d: int) -> Array:
    """Dimensions up to a round number beyond d, so that an axis moves only now and then."""
    highest = next((top for top in (20, 200, 2000, 20_000, HIGHEST_DIMENSION) if d <= top), d)
    return np.unique(np.linspace(1, highest, 100).round().astype(int))


def log_ball_volume(d: ArrayLike, p: float) -> Array:
    """log of (2Γ(1 + 1/p))ᵈ/Γ(1 + d/p)"""
    from scipy.special import gammaln

    d = np.asarray(d)
    return d * (math.log(2) + math.lgamma(1 + 1 / p)) - gammaln(1 + d / p)


def heading(degrees: ArrayLike) -> Array:
    """Unit vectors of the plane, with the two coordinates along the first axis."""
    radians = np.radians(np.asarray(degrees, float))
    return np.array([np.cos(radians), np.sin(radians)])


def onto_ball(points: Array, p: float) -> Array:
    """Each point, along the last axis, moved along its ray to the surface of the unit ball."""
    points = points / np.abs(points).max(axis=-1, keepdims=True)
    return points / np.linalg.norm(points, p, axis=-1, keepdims=True)


@dataclass(frozen=True)
class UnitBall(Result):
    """The unit ball of an Lᵖ norm.

    Attributes
    ----------
    d : int
        The dimension.
    p : float
        The exponent.
    volume : float
        It is 0 or infinity where it is beyond floating point.
    log10_volume : float
        Its logarithm, which is always right.
    equal_volume_radius : float
        The radius at which the ball has volume 1.
    """

    d: int
    p: float

    @property
    def log10_volume(self) -> float:
        return float(log_ball_volume(self.d, self.p)) / math.log(10)

    @property
    def volume(self) -> float:
        """0 or infinity where it is beyond floating point; `log10_volume` is always right."""
        return 10**self.log10_volume if self.log10_volume < 308 else math.inf

    @property
    def equal_volume_radius(self) -> float:
        """The radius at which it has volume 1."""
        return 10 ** (-self.log10_volume / self.d)

    @property
    def axis_reach(self) -> float:
        """How far it extends along an axis, once it has the volume of the Euclidean unit ball."""
        return self.equal_volume_radius / UnitBall(self.d, 2).equal_volume_radius

    @property
    def diagonal_reach(self) -> float:
        return self.axis_reach * self.d ** (0.5 - 1 / self.p)

    def section(self, outline: Array) -> Array:
        """The cut of that ball through an axis and the diagonal of all the others, at the rays of `outline`."""
        stretch = max(self.d - 1, 1) ** (0.5 - 1 / self.p)
        return self.axis_reach * onto_ball(outline, self.p) * [1, stretch]

    def conclusion(self) -> str:
        power = f"10 to the power {self.log10_volume:,.0f}".replace("-", "−")
        return (
            f"In {count(self.d, 'dimension')} the L{p_text(self.p)} unit ball has volume "
            f"{number(self.volume) if abs(self.log10_volume) < 100 else power}. "
            f"It has volume 1 at the radius {number(self.equal_volume_radius)}."
        )

    def key_figures(self) -> dict[str, Any]:
        return {"dimension d": self.d, "exponent p": self.p} | self._sizes()

    def _sizes(self) -> dict[str, float]:
        return {
            "log₁₀ volume": self.log10_volume,
            "radius for volume 1": self.equal_volume_radius,
            "reach along an axis, at the L2 unit ball's volume": self.axis_reach,
            "reach along the diagonal, at the L2 unit ball's volume": self.diagonal_reach,
        }

    def tables(self) -> list[ResultTable]:
        exponents = sorted({*LANDMARK_EXPONENTS, self.p})

        def balls() -> Columns:
            sizes = [UnitBall(self.d, p)._sizes() for p in exponents]
            names = [f"L{p_text(p)} in {count(self.d, 'dimension')}" for p in exponents]
            return {"ball": names} | {header: [one[header] for one in sizes] for header in sizes[0]}

        def volumes() -> Columns:
            d = np.union1d(horizon(self.d), self.d)
            return {"dimension d": d} | {
                f"log₁₀ volume of the L{p_text(p)} unit ball": log_ball_volume(d, p) / math.log(10)
                for p in exponents
            }

        return [
            ResultTable(
                "Balls", "This unit ball beside the diamond, the Euclidean ball and the cube.", balls
            ),
            ResultTable("Volumes", "The volumes of the same balls as the dimension grows.", volumes),
        ]

    def method_description(self) -> str:
        return (
            "The volume of the Lᵖ unit ball in d dimensions was computed exactly as (2Γ(1 + 1/p))ᵈ/Γ(1 + d/p) "
            f"(Wang, 2005), with d = {self.d:,} and p = {p_text(self.p)}."
        )


def unit_ball(*, d: int, p: float = 2) -> UnitBall:
    """Describe the unit ball of the Lᵖ norm.

    Parameters
    ----------
    d : int
        The dimension.
    p : float
        The exponent, from 1 to infinity.

    Returns
    -------
    UnitBall

    Examples
    --------
    >>> round(ex.unit_ball(d=3).volume, 3)
    4.189
    """
    return UnitBall(whole_number("d", d, 1, 10**12), checked_exponent(p))


@dataclass(frozen=True)
class InscribedSphere(Result):
    """The sphere between the unit balls at (±1, …, ±1), which lie in the cube [−2, 2]ᵈ.

    Attributes
    ----------
    d : int
        The dimension.
    radius : float
        √d − 1.
    escapes : bool
        Whether it passes through the cube's faces.
    log10_volume_ratio : float
        The logarithm of its volume over the cube's.
    """

    d: int

    @property
    def radius(self) -> float:
        return math.sqrt(self.d) - 1

    @property
    def escapes(self) -> bool:
        """Whether it passes through the cube's faces, which are at distance 2."""
        return self.radius > 2

    @property
    def log10_volume_ratio(self) -> float:
        """Its volume over the cube's. At d = 1 it is a point."""
        if self.d == 1:
            return -math.inf
        return UnitBall(self.d, 2).log10_volume + self.d * math.log10(self.radius / 4)

    @property
    def place(self) -> str:
        if self.escapes:
            return "sticks out of the cube that holds them all"
        return "touches the faces of the cube" if self.radius == 2 else "lies inside the cube"

    def conclusion(self) -> str:
        return (
            f"In {count(self.d, 'dimension')} the sphere between the unit balls has radius {number(self.radius)}, "
            f"and {self.place}."
        )

    def key_figures(self) -> dict[str, Any]:
        return {
            "dimension d": self.d,
            "radius of the sphere": self.radius,
            "sticks out of the cube": self.escapes,
            "log₁₀ of its volume over the cube's": self.log10_volume_ratio,
        }

    def tables(self) -> list[ResultTable]:
        def by_dimension() -> Columns:
            dimensions = np.union1d(horizon(max(self.d, 2000)), [*range(1, 11), self.d])
            rows = [InscribedSphere(int(d)).key_figures() for d in dimensions]
            return {header: [row[header] for row in rows] for header in rows[0]}

        return [ResultTable("By dimension", "The cube's faces are 2 from its centre.", by_dimension)]

    def method_description(self) -> str:
        return (
            f"Unit balls were centred at the points (±1, …, ±1) of the cube [−2, 2]ᵈ, with d = {self.d:,}. The sphere "
            "between them has the radius √d − 1 (Steele, 2004), and its volume was computed exactly."
        )


def inscribed_sphere(*, d: int) -> InscribedSphere:
    """Describe the sphere that fits between the unit balls at (±1, …, ±1).

    Parameters
    ----------
    d : int
        The dimension.

    Returns
    -------
    InscribedSphere

    Examples
    --------
    >>> sphere = ex.inscribed_sphere(d=16)
    >>> sphere.radius, sphere.escapes
    (3.0, True)
    """
    return InscribedSphere(whole_number("d", d, 1, 10**12))
