"""Values over two coordinates: as a map, a relief or a globe."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from explorer.data.samples import load_table
from explorer.plots.colors import AMBER, BLUE, FAINT, GREY, INK, ORANGE, SKY, Palette, gradient
from explorer.plots.figures import Axis
from explorer.plots.layers import Image, Interval, Layer, Line, Points
from explorer.plots.surfaces import relief_layers
from explorer.stats.checks import Array
from explorer.stats.dates import date_text, round_dates
from explorer.stats.grids import interpolate
from explorer.stats.naming import Variable

SIGNED = gradient(BLUE, SKY, FAINT, AMBER, ORANGE)
MAP_SIDE, GLOBE_SIDE, RELIEF_SIDE = 120, 130, 24
TURN_HINT = "drag to turn"
COAST_STEP = 2  # degrees
HULL_MARGIN = 0.05  # of the image's sides
RELIEF_AXES = Axis(limits=(-0.88, 0.88), hidden=True), Axis(limits=(-0.82, 0.84), hidden=True)
GLOBE_AXIS = Axis(limits=(-1.02, 1.02), hidden=True)


@cache
def _stretcher(old: int, new: int) -> Array:
    return interpolate(np.eye(old), np.linspace(0, 1, old), np.linspace(0, 1, new))


def _resized(z: Array, rows: int, columns: int) -> Array:
    return _stretcher(len(z), rows).T @ z @ _stretcher(z.shape[1], columns)


def map_image(east: Array, north: Array, z: Array, limits: Interval, palette: Palette) -> Image:
    """`z[i, j]` is at (`east[j]`, `north[i]`); both are even."""
    stretch = np.sqrt(len(east) / len(north))
    sides = [(float(axis[0]), float(axis[-1])) for axis in (east, north)]
    return Image(
        _resized(z, round(MAP_SIDE / stretch), round(MAP_SIDE * stretch)), sides[0], sides[1], limits, palette
    )


def site_dots(east: Array, north: Array, cells: int) -> Points:
    """At most one in each of `cells` × `cells` boxes: a crowd is thinned, and no lonely site is lost."""
    across, up = (np.floor(cells * (side - side.min()) / (np.ptp(side) or 1)) for side in (east, north))
    kept = np.unique(across * (cells + 1) + up, return_index=True)[1]
    return Points(east[kept], north[kept], size=3, alpha=0.6, marker="square")


def among_sites(image: Image, dots: Points) -> Array:
    """Which pixels lie in the sites' convex hull, widened a little."""
    from scipy.spatial import ConvexHull

    corner, sides = np.array([image.x[0], image.y[0]]), np.ptp([image.x, image.y], axis=1)
    corners = HULL_MARGIN * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    widened = ((dots.vertices() - corner) / sides)[:, None] + corners
    edges = ConvexHull(widened.reshape(-1, 2)).equations
    pixels = np.stack(np.meshgrid(*(np.linspace(0, 1, size) for size in image.z.shape[::-1])), axis=-1)
    return np.asarray((pixels @ edges[:, :2].T + edges[:, 2] <= 0).all(axis=-1))


def _end(axis: Array, index: int, is_date: bool) -> str:
    if is_date:
        return date_text(float(round_dates(axis[index], np.ptp(axis))))
    digits = 1 - int(np.floor(np.log10(1.01 * np.ptp(axis))))
    return f"{round(float(axis[index]), digits) + 0.0:.8g}".replace("-", "−")


def relief(
    east: Array,
    north: Array,
    z: Array,
    variables: Sequence[Variable],
    limits: Interval,
    view: tuple[float, float],
    palette: Palette,
) -> list[Layer]:
    labels = [
        text
        for axis, variable in zip((east, north), variables, strict=True)
        for text in (_end(axis, 0, variable.is_date), variable.name[:12], _end(axis, -1, variable.is_date))
    ]
    return relief_layers(_resized(z, RELIEF_SIDE, RELIEF_SIDE), labels, limits, *view, palette)


@cache
def coastline(detailed: bool = False) -> tuple[Array, Array]:
    """Longitudes and latitudes, with NaN between the lines; by default no finer than a map of the world can show."""
    table = load_table("coastline")
    if not detailed:
        moved = (table[["lon", "lat"]] // COAST_STEP).diff().any(axis=1)
        table = table[moved | (table["line"].diff() != 0) | (table["line"].diff(-1) != 0)]
    breaks = np.flatnonzero(np.diff(table["line"])) + 1
    lon, lat = (np.insert(table[name].to_numpy(float), breaks, np.nan) for name in ("lon", "lat"))
    return lon, lat


def _frame(azimuth: float, elevation: float) -> Array:
    """Right, up and towards the viewer, who is over longitude −azimuth."""
    turn, tilt = np.radians([-azimuth, elevation])
    towards = np.array([np.cos(tilt) * np.cos(turn), np.cos(tilt) * np.sin(turn), np.sin(tilt)])
    right = np.array([-np.sin(turn), np.cos(turn), 0])
    return np.array([right, np.cross(towards, right), towards])


def on_globe(lon: Array, lat: Array, view: tuple[float, float]) -> Array:
    """Where points appear, as two rows; NaN on the far side."""
    east, north = np.radians([lon, lat])
    seen = _frame(*view) @ np.array(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    )
    return np.where(seen[2] > 0, seen[:2], np.nan)


@lru_cache(maxsize=8)
def _globe(view: tuple[float, float]) -> tuple[Array, Array, Array]:
    """Which pixels show the globe, their latitudes and longitudes from 0 to 1, and the coast."""
    right, up = np.meshgrid(*2 * [(np.arange(GLOBE_SIDE) + 0.5) * 2 / GLOBE_SIDE - 1])
    inside = right**2 + up**2 < 1
    seen = np.array([right[inside], up[inside], np.sqrt(1 - (right**2 + up**2)[inside])])
    x, y, height = _frame(*view).T @ seen
    shares = np.array([np.arcsin(height.clip(-1, 1)) / np.pi, np.arctan2(y, x) / (2 * np.pi)]) + 0.5
    return inside, shares, on_globe(*coastline(), view)


def globe_layers(z: Array, limits: Interval, palette: Palette, view: tuple[float, float]) -> list[Layer]:
    """`z` covers the globe evenly, from the south pole and from 180° west."""
    from scipy.ndimage import map_coordinates

    inside, shares, coast = _globe(view)
    image, angles = np.full(inside.shape, np.nan), np.linspace(0, 2 * np.pi, 120)
    image[inside] = map_coordinates(z, shares * (np.array(z.shape)[:, None] - 1), order=1, mode="nearest")
    return [
        Image(image, (-1, 1), (-1, 1), limits, palette),
        Line(coast[0], coast[1], color=INK, width=1),
        Line(np.cos(angles), np.sin(angles), color=GREY, width=3),
    ]
