"""MNIST and Fashion-MNIST as arrays: find the files, check what they are, or download them.

These places are searched in turn, each both flat and in torchvision's layout:

1. the folder given as `root`;
2. the folder named by the environment variable SCRATCHML_DATA, or else ~/.cache/scratchml;
3. where Debian's package `dataset-fashion-mnist` installs its files.

Files of the other set are passed over, and damaged files raise. Files with another number of
images than the published ones (a teacher's extract, say) are read with a warning, since no
checksum can say what they are.
"""

import tempfile
import warnings
from pathlib import Path

import numpy as np

from scratchml.backend import Array
from scratchml.datasets import mnist_files
from scratchml.datasets.downloads import Folder, downloader, roots
from scratchml.datasets.idx import read_idx
from scratchml.datasets.mnist_files import ImageSet, identify


def load_mnist(
    root: Folder = None, *, train: bool = True, download: bool = False
) -> tuple[Array, Array]:
    """Handwritten digits, by LeCun, Cortes and Burges: 60,000 to train on, or 10,000 to test.

    Returns NumPy arrays: uint8 images of shape (n, 28, 28), and int64 labels from 0 to 9.
    """
    return _load(mnist_files.DIGITS, root, train, download)


def load_fashion_mnist(
    root: Folder = None, *, train: bool = True, download: bool = False
) -> tuple[Array, Array]:
    """Ten kinds of clothing, by Xiao, Rasul and Vollgraf of Zalando. Otherwise as `load_mnist`."""
    return _load(mnist_files.FASHION, root, train, download)


def _load(wanted: ImageSet, root: Folder, train: bool, download: bool) -> tuple[Array, Array]:
    names = mnist_files.TRAIN_FILES if train else mnist_files.TEST_FILES
    folders = list(dict.fromkeys(_folders(wanted, root)))
    searched = []
    for folder in folders:
        paths = [path for name in names if (path := _find(folder, name))]
        if len(paths) < 2:
            searched.append(f"{folder} (has only {paths[0].name})" if paths else str(folder))
            continue
        images, labels, found = _read_pair(paths, names)
        if found is None:
            warnings.warn(
                f"{folder} holds {len(labels):,} images, so these are not the published "
                f"{wanted.name} files. They are used as they are.",
                stacklevel=3,
            )
        if found is None or found is wanted:
            return images, labels
        searched.append(f"{folder} (holds {found.name})")

    if download:
        return _download(wanted, names, folders[0])
    package = ", or `apt install dataset-fashion-mnist`" if wanted.system_folder else ""
    raise FileNotFoundError(
        f"{wanted.name} was not found. Pass download=True, or set SCRATCHML_DATA to a folder with "
        f"{names[0]}.gz and {names[1]}.gz{package}. Looked in: {', '.join(searched)}."
    )


def _folders(wanted: ImageSet, root: Folder) -> list[Path]:
    """Where to look, in order. A download goes to the first."""
    layouts = f"{wanted.folder}/raw", wanted.folder, ""
    folders = [each / layout for each in roots(root) for layout in layouts]
    return [*folders, Path(wanted.system_folder)] if wanted.system_folder else folders


def _find(folder: Path, name: str) -> Path | None:
    spellings = (name, f"{name}.gz", name.replace("-idx", ".idx"))  # some unzippers write the last
    return next((folder / each for each in spellings if (folder / each).is_file()), None)


def _read_pair(paths: list[Path], names: tuple[str, str]) -> tuple[Array, Array, ImageSet | None]:
    """The images, their labels, and the published set that they are, if any."""
    images, labels = map(read_idx, paths)
    found = identify(images, names[0])
    if not images.dtype == labels.dtype == np.uint8 or images.ndim != 3 or labels.ndim != 1:
        problem = "they are not a stack of 8-bit images and a list of 8-bit labels"
    elif len(images) != len(labels):
        problem = f"they hold {len(images):,} images and {len(labels):,} labels"
    elif len(labels) == 0 or labels.max() > 9:
        problem = "the labels are not classes from 0 to 9"
    elif found is not identify(labels, names[1]):
        problem = "by their checksums, one is corrupt or belongs to another set"
    elif found is None and len(labels) in mnist_files.PUBLISHED_LENGTHS:
        problem = "their checksums are those of neither MNIST nor Fashion-MNIST"
    else:
        return images, labels.astype(np.int64), found
    raise ValueError(
        f"Cannot use {paths[0]} and {paths[1].name}: {problem}. Replace both with fresh copies, "
        "or read them unchecked with scratchml.datasets.read_idx."
    )


def _download(wanted: ImageSet, names: tuple[str, str], folder: Path) -> tuple[Array, Array]:
    """Fetch into a scratch folder, so that only whole, checked files ever get a searched name."""
    from scratchml.serialization.writing import write_whole

    folder.mkdir(parents=True, exist_ok=True)
    failures = []
    for mirror in wanted.mirrors:
        with tempfile.TemporaryDirectory(prefix=".download-", dir=folder) as scratch:
            paths = [Path(scratch, f"{name}.gz") for name in names]
            try:
                for path in paths:
                    downloader()(mirror + path.name, str(path), None)
                images, labels, found = _read_pair(paths, names)
                if found is not wanted:
                    raise ValueError(f"the files do not have the checksums of {wanted.name}")
            except (OSError, ValueError) as error:
                failures.append(f"{mirror}: {error}")
                continue
            for path in paths:  # a moved file would keep the scratch folder's rights on Windows
                write_whole(folder / path.name, path.read_bytes())
            return images, labels
    raise OSError(
        f"Could not download {wanted.name}. Check the connection and try again, or put "
        f"{names[0]}.gz and {names[1]}.gz in {folder} yourself.\n" + "\n".join(failures)
    )
