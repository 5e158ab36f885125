"""Data to learn from: small tables that ship with the package, generated points, and pictures.

shipped.py                 iris, wine and the other small tables in data/
generated.py, problems.py  random points: simple shapes, and problems of any size
california.py              a table that is downloaded
mnist.py, cifar.py         pictures as arrays. mnist_files.py and idx.py know MNIST's files
vision.py                  pictures as data sets for a DataLoader
downloads.py               where downloads are kept, and how they are fetched
"""

from scratchml.base.bunch import Bunch
from scratchml.datasets.california import fetch_california_housing
from scratchml.datasets.generated import make_blobs, make_circles, make_moons
from scratchml.datasets.idx import read_idx
from scratchml.datasets.mnist import load_fashion_mnist, load_mnist
from scratchml.datasets.problems import (
    make_classification,
    make_gaussian_quantiles,
    make_regression,
    make_swiss_roll,
)
from scratchml.datasets.shipped import (
    load_breast_cancer,
    load_diabetes,
    load_digits,
    load_fish,
    load_iris,
    load_wine,
)
from scratchml.datasets.vision import CIFAR10, MNIST, FashionMNIST, ImageFolder
from scratchml.manual import public_names

__all__ = [
    "CIFAR10",
    "MNIST",
    "Bunch",
    "FashionMNIST",
    "ImageFolder",
    "fetch_california_housing",
    "load_breast_cancer",
    "load_diabetes",
    "load_digits",
    "load_fashion_mnist",
    "load_fish",
    "load_iris",
    "load_mnist",
    "load_wine",
    "make_blobs",
    "make_circles",
    "make_classification",
    "make_gaussian_quantiles",
    "make_moons",
    "make_regression",
    "make_swiss_roll",
    "read_idx",
]
__dir__ = public_names(globals())
