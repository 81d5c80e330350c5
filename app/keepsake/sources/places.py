"""The town and time zone of a position, from a shipped table of GeoNames' towns."""

import math
from functools import cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from keepsake.paths import ASSETS

# Written by `installers/build_places.py`, sorted by latitude.
TOWNS_FILE = ASSETS / "places" / "towns.npz"
KM_PER_DEGREE = 111.2

_TOWN_REACH_KM = 50
# A zone is far wider than a town's surroundings, so it is still known in a desert or off a coast.
_ZONE_REACH_KM = 300


class _Towns(NamedTuple):
    latitudes: Any
    longitudes: Any
    # Town `n` is called `names[name_starts[n] : name_starts[n + 1]]`, in UTF-8.
    names: bytes
    name_starts: Any
    # For each town, an index into `regions`, whose rows are a country and a zone.
    region_of: Any
    regions: list[list[str]]


def is_position(latitude: float, longitude: float) -> bool:
    """Cameras and exports write 0,0 or NaN when they had no fix."""
    return abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude, longitude) != (0, 0)


def place_at(latitude: float, longitude: float) -> str | None:
    """Return "Town, Country" or "District, City, Country", or None far from any town."""
    town = _nearest(latitude, longitude, _TOWN_REACH_KM)
    if town is None:
        return None
    towns = _towns()
    start, end = towns.name_starts[town : town + 2]
    country, _zone = towns.regions[towns.region_of[town]]
    return f"{towns.names[start:end].decode().rstrip()}, {country}"


def zone_at(latitude: float, longitude: float) -> ZoneInfo | None:
    """Return the nearest town's time zone, or None on the open sea."""
    town = _nearest(latitude, longitude, _ZONE_REACH_KM)
    if town is None:
        return None
    towns = _towns()
    _country, zone = towns.regions[towns.region_of[town]]
    return ZoneInfo(zone)


def squared_degrees(latitude: float, longitude: float, latitudes: Any, longitudes: Any) -> Any:
    """How far each of the points is, taking the Earth to be flat around the position."""
    east = 180 - abs(abs(longitudes - longitude) - 180)
    return (latitudes - latitude) ** 2 + (east * math.cos(math.radians(latitude))) ** 2


def _nearest(latitude: float, longitude: float, reach_km: float) -> int | None:
    if not is_position(latitude, longitude):
        return None
    towns = _towns()
    reach = reach_km / KM_PER_DEGREE
    first, last = towns.latitudes.searchsorted((latitude - reach, latitude + reach))
    distances = squared_degrees(
        latitude, longitude, towns.latitudes[first:last], towns.longitudes[first:last]
    )
    if first == last or distances.min() > reach**2:
        return None
    return int(first + distances.argmin())


@cache
def _towns() -> _Towns:
    import numpy as np

    with np.load(TOWNS_FILE) as table:
        names = table["names"]
        return _Towns(
            table["latitude_steps"].cumsum() / 1000,
            table["longitudes"] / 1000,
            names.tobytes(),
            np.append(0, np.flatnonzero(names == ord("\n")) + 1),
            table["region_of"],
            table["regions"].tolist(),
        )
