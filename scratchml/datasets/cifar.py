"""CIFAR-10 as arrays (Krizhevsky, 2009): find its files, or download them.

We read the binary version. A picture there is one byte for its label, and then its red, green and
blue planes of 32 × 32 bytes. The version that torchvision downloads is made of pickles, which can
run code, so it is never opened.
"""

import hashlib
import tarfile
import tempfile
import warnings
from pathlib import Path

import numpy as np

from scratchml.datasets.downloads import Folder, downloader, roots

URL = "https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz"
SHA256 = "c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd"
ARCHIVE, FOLDER = "cifar-10-binary.tar.gz", "cifar-10-batches-bin"
TRAIN_FILES, TEST_FILES = [f"data_batch_{i}.bin" for i in range(1, 6)], ["test_batch.bin"]
PICTURES_IN_A_FILE, RECORD = 10_000, 1 + 3 * 32 * 32


def load_cifar10(
    root: Folder = None, *, train: bool = True, download: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Small colour photos of ten kinds of thing: 50,000 to train on, or 10,000 to test.

    Returns uint8 images of shape (n, 32, 32, 3), and int64 labels from 0 to 9. It looks in `root`,
    and then in the folder named by SCRATCHML_DATA, or else ~/.cache/scratchml.
    """
    names = TRAIN_FILES if train else TEST_FILES
    places = roots(root)
    for place in places:
        for folder in (place / FOLDER, place):
            if all((folder / name).is_file() for name in names):
                return _read(folder, names)
        if (place / ARCHIVE).is_file():
            return _read(_unpack(place / ARCHIVE, place), names)
    if download:
        return _read(_download(places[0]), names)
    raise FileNotFoundError(
        f"CIFAR-10's binary version was not found (its Python version is not read). Pass "
        f"download=True, or put {URL} in {' or '.join(map(str, places))}."
    )


def _read(folder: Path, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    files = [np.fromfile(folder / name, np.uint8) for name in names]
    for name, file in zip(names, files):
        if file.size == 0 or file.size % RECORD or file[::RECORD].max() > 9:
            raise ValueError(
                f"{folder / name} is cut short, or is not CIFAR-10. Delete it, and pass "
                "download=True."
            )
    records = np.concatenate(files).reshape(-1, RECORD)
    if len(records) != PICTURES_IN_A_FILE * len(names):
        warnings.warn(
            f"{folder} holds {len(records):,} images, so these are not the published CIFAR-10 "
            "files. They are used as they are.",
            stacklevel=3,
        )
    images = records[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)
    return images, records[:, 0].astype(np.int64)


def _unpack(archive: Path, root: Path) -> Path:
    """Check the archive, and copy its six files of pictures into a folder under `root`."""
    from scratchml.serialization.writing import write_whole

    with archive.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != SHA256:
            raise ValueError(f"{archive} does not have CIFAR-10's checksum. Fetch a fresh copy.")
    (root / FOLDER).mkdir(exist_ok=True)
    wanted = {f"{FOLDER}/{name}" for name in TRAIN_FILES + TEST_FILES}
    with tarfile.open(archive) as tar:
        for member in tar:
            if member.name in wanted and (content := tar.extractfile(member)):
                write_whole(root / member.name, content.read())
    return root / FOLDER


def _download(root: Path) -> Path:
    """Fetch into a scratch folder, so that a broken download leaves nothing behind."""
    root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".download-", dir=root) as scratch:
        archive = Path(scratch, ARCHIVE)
        try:
            downloader()(URL, str(archive), None)
            return _unpack(archive, root)
        except (OSError, ValueError) as error:
            raise OSError(
                f"Could not download CIFAR-10. Check the connection and try again, or put {URL} "
                f"in {root} yourself.\n{error}"
            ) from error
