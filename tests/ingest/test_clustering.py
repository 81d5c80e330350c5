import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from keepsake.ingest.clustering import groups
from keepsake.store.topics import directions


def around(centres, count, spread, seed=0):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(centres, 64))[np.arange(count) % centres]
    points = (points + spread * rng.normal(size=points.shape)).astype(np.float32)
    return directions(points, points.mean(axis=0))


@given(st.integers(1, 6), st.integers(1, 120), st.sampled_from([0, 0.1, 3]), st.integers(2, 20))
def test_each_point_is_in_one_group_and_no_group_is_too_large(centres, count, spread, typical):
    found = groups(around(centres, count, spread), typical, 2 * typical)
    assert sorted(np.concatenate(found)) == list(range(count))
    assert all(0 < len(group) <= 2 * typical for group in found)


def test_clear_groups_are_found():
    found = groups(around(5, 100, spread=1), 20, 50)
    assert sorted(tuple(set(group % 5)) for group in found) == [(0,), (1,), (2,), (3,), (4,)]
