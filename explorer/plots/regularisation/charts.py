"""Maps of a part of the globe, which are blank away from the sites."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer.plots.colors import GREY, INK, Palette
from explorer.plots.figures import Axis, ColorBar, Figure
from explorer.plots.layers import Image, Interval, Layer, Line, Text
from explorer.plots.regularisation.maps import MAP_SIDE, coastline
from explorer.plots.text import joined_notes
from explorer.stats.checks import Array
from explorer.stats.memo import cached_property
from explorer.stats.regularisation.regions import Region

BLANK = "blank away from the sites"
LEAST_WITH_COAST = 4  # degrees of latitude; on a smaller map our coastline would be visibly wrong


@dataclass(frozen=True, eq=False)
class Chart:
    """Longitude across and latitude up. `names` are those of the two."""

    region: Region
    names: Sequence[str]

    equal_scales = False
    viewpoint = ""

    @property
    def box(self) -> tuple[Interval, Interval]:
        region = self.region
        return (float(region.west), float(region.east)), (float(region.south), float(region.north))

    def place(self, lon: Array, lat: Array) -> tuple[Array, Array]:
        """Where points appear."""
        return self.region.into_box(lon), lat

    def image(self, z: Array, limits: Interval, palette: Palette) -> Image:
        """`z` covers the region's box evenly, from the south-west."""
        from scipy.ndimage import map_coordinates

        near, shares = self._pixels
        pixels = np.full(near.shape, np.nan)
        pixels[near] = map_coordinates(z, shares * (np.array(z.shape)[:, None] - 1), order=1, mode="nearest")
        return Image(pixels, *self.box, limits, palette)

    def figure(self, name: str, title: str, layers: Sequence[Layer], bar: ColorBar) -> Figure:
        """The first layer lies under the coast."""
        x, y = self._axes
        note = joined_notes(self.viewpoint, BLANK * isinstance(layers[0], Image))
        layers = [layers[0], *self._outlines, *layers[1:]]
        return Figure(name, title, layers, x, y, color_bar=bar, note=note, equal_scales=self.equal_scales)

    def _lon_lat(self, x: Array, y: Array) -> tuple[Array, Array]:
        return x, y

    @cached_property
    def _pixels(self) -> tuple[Array, Array]:
        """Which are near a site, and how far those lie up and across the region's box."""
        region, middles = self.region, (np.arange(MAP_SIDE) + 0.5) / MAP_SIDE
        lon, lat = self._lon_lat(*np.meshgrid(*(low + (high - low) * middles for low, high in self.box)))
        near = region.is_near(lon, lat.clip(-90, 90)) & (region.south <= lat) & (lat <= region.north)
        up = (lat[near] - region.south) / (region.north - region.south)
        return near, np.array([up, (lon[near] - region.west) / (region.east - region.west)])

    @cached_property
    def _axes(self) -> tuple[Axis, Axis]:
        across, up = self.box
        ticks = None
        if (self.region.as_given(np.array(across)) != across).any():
            places = _round_degrees(*across, 6)
            ticks = dict(zip(places.tolist(), map(_degrees_text, self.region.as_given(places)), strict=True))
        return Axis(self.names[0], across, ticks=ticks), Axis(self.names[1], up)

    @cached_property
    def _outlines(self) -> list[Layer]:
        return self._coast()

    def _coast(self) -> list[Layer]:
        region = self.region
        if region.north - region.south < LEAST_WITH_COAST:
            return []
        lon, lat = coastline(detailed=True)
        lon = region.into_box(lon)
        inside = (region.west <= lon) & (lon <= region.east) & (region.south <= lat) & (lat <= region.north)
        # A line is broken where it leaves the box, or goes out by one side and in by the other.
        inside &= ~(np.abs(np.diff(lon, prepend=lon[0])) > 180)
        kept = inside | np.roll(inside, 1)
        x, y = np.where(inside, self.place(lon, lat), np.nan)[:, kept]
        return [Line(x, y, color=INK, width=0.8, framed=False)] * bool(inside.any())


class PolarChart(Chart):
    """From above a pole, with true distances from it."""

    equal_scales = True

    @property
    def sign(self) -> int:
        return 1 if self.region.south > 0 else -1

    @property
    def viewpoint(self) -> str:  # type: ignore[override]
        return f"above the {'North' if self.sign > 0 else 'South'} Pole"

    @property
    def radius(self) -> float:
        return float(90 - min(abs(self.region.south), abs(self.region.north)))

    @property
    def box(self) -> tuple[Interval, Interval]:
        return (-self.radius, self.radius), (-self.radius, self.radius)

    def place(self, lon: Array, lat: Array) -> tuple[Array, Array]:
        distance, angle = 90 - self.sign * lat, np.radians(lon)
        return distance * np.sin(angle), -self.sign * distance * np.cos(angle)

    def _lon_lat(self, x: Array, y: Array) -> tuple[Array, Array]:
        lon = self.region.into_box(np.degrees(np.arctan2(x, -self.sign * y)))
        return lon, self.sign * (90 - np.hypot(x, y))

    @cached_property
    def _axes(self) -> tuple[Axis, Axis]:
        axis = Axis(limits=(-1.1 * self.radius, 1.1 * self.radius), hidden=True)
        return axis, axis

    @cached_property
    def _outlines(self) -> list[Layer]:
        parallels = _round_degrees(90 - self.radius, 90, 3)
        parallels = self.sign * parallels[parallels < 90]
        turn = np.r_[np.linspace(0, 360, 73), np.nan]
        circles = self.place(np.tile(turn, len(parallels)), np.repeat(parallels, len(turn)))
        meridians = {45: "45°E", 135: "135°E", -135: "135°W", -45: "45°W"}
        lon = np.r_[list(meridians), np.zeros(len(parallels))]
        lat = np.r_[np.full(len(meridians), self.sign * (90 - 1.2 * self.radius)), parallels]
        texts = [*meridians.values(), *(f"{abs(at):g}°{'N' if self.sign > 0 else 'S'}" for at in parallels)]
        return [*self._coast(), Line(*circles, color=GREY, width=0.6), Text(*self.place(lon, lat), texts)]


def chart_of(region: Region, names: Sequence[str]) -> Chart:
    is_polar = region.goes_round and (region.south > 0 or region.north < 0)
    return (PolarChart if is_polar else Chart)(region, names)


def _round_degrees(low: float, high: float, most: int) -> Array:
    from matplotlib.ticker import MaxNLocator

    places = np.asarray(MaxNLocator(most, steps=[1, 2, 3, 5, 10]).tick_values(low, high))
    return places[(low <= places) & (places <= high)]


def _degrees_text(degrees: float) -> str:
    return f"{round(degrees, 8):.10g}".replace("-", "−")
