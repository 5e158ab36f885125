import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import pairwise as oracle

from scratchml.metrics import pairwise

X, Y = np.split(np.random.default_rng(0).normal(size=(12, 3)), [7])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *[("pairwise_distances", {"metric": m}) for m in ("l1", "l2", "cosine", np.dot)],
        ("euclidean_distances", {"squared": True}),
        ("cosine_similarity", {}),
        ("rbf_kernel", {}),
        ("rbf_kernel", {"gamma": 2}),
    ],
)  # fmt: skip
def test_all_pairs_match_the_oracle(name, options):
    for tables in [X], [X, Y.tolist()]:
        expected = getattr(oracle, name)(*tables, **options)
        assert_allclose(getattr(pairwise, name)(*tables, **options), expected, strict=True)


def test_tables_that_do_not_match_or_fit_are_refused():
    with pytest.raises(ValueError, match="3 columns but Y has 2"):
        pairwise.rbf_kernel(X, Y[:, :2])
    with pytest.raises(MemoryError, match="1,000,000 by 1,000,000"):
        pairwise.euclidean_distances(np.zeros((10**6, 1)))
