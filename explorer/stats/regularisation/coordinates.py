"""Which columns of a table hold a place, judged by their names."""

import re
from collections.abc import Sequence

from explorer.stats.checks import Array
from explorer.stats.regularisation.domains import known_range

# Each pattern must match a whole word of the name, so that "latency" and "longevity" are no coordinates.
LONGITUDE = r"(dec|gps)?(lon|long|lng|lngt|longitud[eo]?|longitudine)s?(dd|deg)?|länge|längengrad"
LATITUDE = r"(dec|gps)?(lat|latt|latt?itud[eo]?|latitudine)s?(dd|deg)?|breite|breitengrad"
MAP_AXES = [(r"east|eastings?|utme", r"north|northings?|utmn"), (r"x|utmx|xcoord", r"y|utmy|ycoord")]


def geographic_columns(names: Sequence[str]) -> tuple[str, str] | None:
    """The longitude and the latitude, in that order."""
    return _pair(names, LONGITUDE, LATITUDE)


def map_columns(names: Sequence[str]) -> tuple[str, str] | None:
    """The east and the north coordinate of a flat map. They are numbered alike, since x1 and y are no map."""
    pairs = filter(None, (_pair(names, east, north) for east, north in MAP_AXES))
    return next((pair for pair in pairs if _numbers(pair[0]) == _numbers(pair[1])), None)


def spans_the_globe(name: str, east: Array) -> bool:
    """Whether a column is longitudes that reach too far for a flat map."""
    return _named([name], LONGITUDE) is not None and 60 < known_range(east) <= 360


def _pair(names: Sequence[str], east: str, north: str) -> tuple[str, str] | None:
    first, second = _named(names, east), _named(names, north)
    return (first, second) if first and second and first != second else None


def _named(names: Sequence[str], pattern: str) -> str | None:
    """Of several, the name with the fewest other words: "long" before "long_term_mean"."""
    matching = [name for name in names if any(re.fullmatch(pattern, word) for word in _words(name))]
    return min(matching, key=lambda name: len(_words(name)), default=None)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _numbers(name: str) -> list[str]:
    return re.findall(r"\d+", name)
