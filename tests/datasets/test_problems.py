"""Generated problems are the oracle's for a seed, and so are the regression tables."""

import functools
import hashlib
import http.server
import io
import tarfile
import threading

import numpy as np
import pytest
import sklearn.datasets as oracle
from numpy.testing import assert_allclose

from scratchml import datasets
from scratchml.datasets import california


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("make_classification", {}),
        ("make_classification", {"n_samples": 103, "weights": [0.9], "flip_y": 0, "shift": None}),
        ("make_classification", {"n_informative": 4, "n_classes": 3, "n_repeated": 3}),
        ("make_classification", {"n_features": 40, "n_informative": 33, "n_redundant": 0}),
        ("make_classification", {"hypercube": False, "scale": None, "shuffle": False}),
        ("make_regression", {"n_features": 1, "noise": 3, "coef": True}),
        ("make_regression", {"n_targets": 2, "bias": 4, "effective_rank": 5, "n_features": 30}),
        ("make_gaussian_quantiles", {"mean": (3, 1), "cov": 2}),
        ("make_swiss_roll", {"noise": 0.2}),
    ],
)
def test_a_seed_gives_the_oracles_points(name, options):
    ours, theirs = (getattr(home, name)(random_state=3, **options) for home in (datasets, oracle))
    for a, b in zip(ours, theirs, strict=True):
        assert_allclose(a, b, atol=1e-11, strict=True)


@pytest.mark.parametrize("scaled", [True, False])
def test_diabetes(scaled):
    ours, theirs = (home.load_diabetes(as_frame=True, scaled=scaled) for home in (datasets, oracle))
    assert list(ours.frame) == list(theirs.frame)
    assert_allclose(ours.frame, theirs.frame, atol=1e-14)


def test_california_housing_is_downloaded_once_and_checked(tmp_path, monkeypatch):
    rows = b"-122.0,37.0,41,880,120,320,40,8.5,450000\n" * 2
    with tarfile.open(tmp_path / "served.tgz", "w:gz") as archive:
        member = tarfile.TarInfo(california.MEMBER)
        member.size = len(rows)
        archive.addfile(member, io.BytesIO(rows))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    fetch = functools.partial(datasets.fetch_california_housing, data_home=tmp_path / "home")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        monkeypatch.setattr(california, "URL", f"http://127.0.0.1:{server.server_port}/served.tgz")
        with pytest.raises(OSError, match="Could not download.*SHA256"):
            fetch()
        with pytest.raises(OSError, match="download_if_missing"):
            fetch(download_if_missing=False)
        digest = hashlib.sha256((tmp_path / "served.tgz").read_bytes()).hexdigest()
        monkeypatch.setattr(california, "SHA256", digest)
        fetch()
        server.shutdown()
    frame = fetch(as_frame=True).frame
    assert frame.columns[-1] == "MedHouseVal"
    assert_allclose(frame, np.tile([8.5, 41, 22, 3, 320, 8, 37, -122, 4.5], (2, 1)))
