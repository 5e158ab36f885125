import hashlib

import pytest

from scratchml.datasets import mnist_files
from tests.datasets.files import idx_bytes, pictures


@pytest.fixture
def published(monkeypatch, tmp_path):
    """Swap both sets for tiny ones, with no mirrors and nothing installed. Returns their arrays."""
    monkeypatch.setenv("SCRATCHML_DATA", str(tmp_path / "environment"))
    monkeypatch.setattr(mnist_files, "PUBLISHED_LENGTHS", (12, 5))
    arrays = {}
    for seed, name in enumerate(["DIGITS", "FASHION"]):
        train, test = pictures(seed, 12), pictures(seed + 2, 5)
        checksums = {
            filename: hashlib.sha256(idx_bytes(array)).hexdigest()
            for filename, array in zip(
                mnist_files.TRAIN_FILES + mnist_files.TEST_FILES, train + test
            )
        }
        tiny = getattr(mnist_files, name)._replace(
            checksums=checksums, mirrors=(), system_folder=str(tmp_path / "system")
        )
        monkeypatch.setattr(mnist_files, name, tiny)
        arrays[name.lower()], arrays[f"{name.lower()}_test"] = train, test
    return arrays
