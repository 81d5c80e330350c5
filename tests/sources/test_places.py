import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keepsake.sources.places import place_at, zone_at


@pytest.mark.parametrize(
    ("position", "place"),
    [
        ((38.80, -9.38), "Sintra, Portugal"),
        ((52.40, 13.05), "Potsdam, Germany"),
        ((52.372, 4.893), "Amsterdam, Netherlands"),
        ((-54.80, -68.30), "Ushuaia, Argentina"),
    ],
)
def test_names_the_town(position, place):
    assert place_at(*position).endswith(place)


def test_a_district_comes_with_its_city():
    assert place_at(-22.971, -43.182) == "Copacabana, Rio de Janeiro, Brazil"


@pytest.mark.parametrize("position", [(0, 0), (30, -40), (90, 0), (91, 0), (math.nan, 2)])
def test_nowhere_has_no_place_or_zone(position):
    assert place_at(*position) is None
    assert zone_at(*position) is None


def test_a_zone_reaches_further_than_a_town_and_across_the_date_line():
    assert place_at(-16.8, -179.99) is None
    assert zone_at(-16.8, -179.99).key == "Pacific/Fiji"


@settings(derandomize=True, deadline=None)
@given(st.floats(-60, 70), st.floats(-180, 180))
def test_a_place_has_a_town_a_country_and_a_zone(latitude, longitude):
    if place := place_at(latitude, longitude):
        parts = place.split(", ")
        assert len(parts) in {2, 3}
        assert all(parts)
        assert zone_at(latitude, longitude)
