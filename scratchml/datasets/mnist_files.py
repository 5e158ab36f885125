"""Where MNIST and Fashion-MNIST are published, and how to recognise their files.

The two sets use the same four file names, so only the contents tell them apart. The checksums
are of the unzipped files, since zipping the same bytes twice need not give the same archive.
"""

import hashlib
import struct
from typing import NamedTuple

from scratchml.backend import Array


class ImageSet(NamedTuple):
    name: str
    folder: str  # torchvision keeps the files in <root>/<folder>/raw
    system_folder: str | None  # where Debian's package installs them
    mirrors: tuple[str, ...]
    checksums: dict[str, str]  # file name: SHA-256


TRAIN_FILES = ("train-images-idx3-ubyte", "train-labels-idx1-ubyte")
TEST_FILES = ("t10k-images-idx3-ubyte", "t10k-labels-idx1-ubyte")
PUBLISHED_LENGTHS = (60_000, 10_000)

DIGITS = ImageSet(
    name="MNIST",
    folder="MNIST",
    system_folder=None,
    mirrors=(
        "https://ossci-datasets.s3.amazonaws.com/mnist/",
        "https://storage.googleapis.com/cvdf-datasets/mnist/",
    ),
    checksums={
        TRAIN_FILES[0]: "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db",
        TRAIN_FILES[1]: "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5",
        TEST_FILES[0]: "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7",
        TEST_FILES[1]: "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2",
    },
)

FASHION = ImageSet(
    name="Fashion-MNIST",
    folder="FashionMNIST",
    system_folder="/usr/share/datasets/fashion-mnist",
    mirrors=(
        "https://github.com/zalandoresearch/fashion-mnist/raw/master/data/fashion/",
        "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/",
    ),
    checksums={
        TRAIN_FILES[0]: "c59f468a2f672dc815687fe0f83887768d799fd8a3f3276145d20f83aa44d888",
        TRAIN_FILES[1]: "bad3541b69d912435c50bb6ba87bec294ff4f6a2e1246121d8633921760443d9",
        TEST_FILES[0]: "5b4141f0afbad91edebe8549f8fcffe087ea10ca49f1dbef5c9a5cd8815ce37b",
        TEST_FILES[1]: "0402a96d92fd2663957122ceb108a494c5af83dab82d92729df917d7dec38c34",
    },
)


def checksum(array: Array) -> str:
    """The SHA-256 of the unzipped IDX file that holds this array of bytes."""
    digest = hashlib.sha256(struct.pack(f">HBB{array.ndim}I", 0, 0x08, array.ndim, *array.shape))
    digest.update(array)
    return digest.hexdigest()


def identify(array: Array, filename: str) -> ImageSet | None:
    """The set whose published file of this name holds exactly this array, if there is one."""
    found = checksum(array)
    return next((each for each in (DIGITS, FASHION) if each.checksums[filename] == found), None)
