import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn import datasets as oracle

from scratchml import datasets

CALLS = [
    ("make_blobs", {}),
    ("make_blobs", {"n_samples": 2}),
    ("make_blobs", {"n_samples": 23, "n_features": 5, "centers": 4, "center_box": (0, 1)}),
    ("make_blobs", {"n_samples": [3, 0, 8], "cluster_std": [1, 0.5, 2], "return_centers": True}),
    ("make_blobs", {"n_samples": np.array([4, 5]), "centers": [[0, 0, 1], [5, 5, 1]]}),
    ("make_blobs", {"centers": [(1, 1), (-1, -1)], "cluster_std": 0, "shuffle": False}),
    ("make_moons", {}),
    ("make_moons", {"n_samples": 51, "noise": 0.2}),
    ("make_moons", {"n_samples": (3, 9), "noise": 0.1, "shuffle": False}),
    ("make_circles", {}),
    ("make_circles", {"n_samples": 51, "noise": 0.2, "factor": 0.3}),
    ("make_circles", {"n_samples": (9, 3), "noise": 0.0, "shuffle": False}),
]


@pytest.mark.parametrize("seed", [0, 42, None])
@pytest.mark.parametrize(("generator", "options"), CALLS)
def test_a_seed_gives_the_oracles_exact_points(generator, options, seed):
    def draw(module):
        np.random.seed(7)
        return *getattr(module, generator)(**options, random_state=seed), np.random.rand()

    for ours, theirs in zip(draw(datasets), draw(oracle), strict=True):
        assert_array_equal(ours, theirs, strict=True)


@pytest.mark.parametrize(
    ("generator", "options", "named"),
    [
        ("make_blobs", {"n_samples": 0}, "n_samples"),
        ("make_blobs", {"n_samples": [5, -1]}, "n_samples"),
        ("make_blobs", {"n_samples": [5, 5], "centers": 3}, "2 counts for 3"),
        ("make_blobs", {"centers": [1, 2]}, "a row per cloud"),
        ("make_blobs", {"centers": [[np.nan, 0]]}, "finite"),
        ("make_blobs", {"cluster_std": [1, 2]}, "2 values for 3"),
        ("make_blobs", {"cluster_std": -1}, "cluster_std"),
        ("make_moons", {"n_samples": 10.5}, "n_samples"),
        ("make_moons", {"noise": -0.1}, "noise"),
        ("make_circles", {"factor": 1}, "factor"),
        ("make_circles", {"n_samples": (1, 2, 3)}, "3 counts for 2"),
    ],
)
def test_a_bad_option_is_named(generator, options, named):
    with pytest.raises(ValueError, match=named):
        getattr(datasets, generator)(**options)


def test_more_points_than_memory_holds_are_refused_at_once():
    with pytest.raises(MemoryError, match="GB"):
        datasets.make_blobs(10**12, 100)
