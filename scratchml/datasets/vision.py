"""Labelled pictures as data sets for a DataLoader. mnist.py and cifar.py find their files."""

import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from scratchml.autograd import Tensor
from scratchml.autograd.creation import as_tensor, from_numpy, leaf
from scratchml.backend import array_module, move, to_host
from scratchml.datasets.cifar import load_cifar10
from scratchml.datasets.downloads import Folder
from scratchml.datasets.mnist import load_fashion_mnist, load_mnist
from scratchml.io import open_picture
from scratchml.transforms.basic import Compose, Transform, split_for_batches
from scratchml.utils.data import Dataset, default_collate

_DIGIT_NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_ENDINGS = (".jpg", ".jpeg", ".png", ".ppm", ".bmp", ".pgm", ".tif", ".tiff", ".webp")


class VisionDataset(Dataset):
    """Item i is `(transform(picture), target_transform(label))`, from a PIL picture."""

    classes: list[str]

    def __init__(
        self,
        root: Any = None,
        transform: Transform | None = None,
        target_transform: Transform | None = None,
    ) -> None:
        self.root = os.path.expanduser(root) if isinstance(root, str) else root
        self.transform, self.target_transform = transform, target_transform

    def __len__(self) -> int:
        raise NotImplementedError(f"{type(self).__name__} needs a __len__(self) method.")

    def __repr__(self) -> str:
        lines = [
            f"Dataset {type(self).__name__}",
            f"    Number of datapoints: {len(self)}",
            f"    Root location: {self.root}",
        ]
        if hasattr(self, "train"):
            lines.append(f"    Split: {'Train' if self.train else 'Test'}")
        transforms = {"Transform: ": self.transform, "Target transform: ": self.target_transform}
        shown = [
            title + repr(transform).replace("\n", "\n" + " " * len(title))
            for title, transform in transforms.items()
            if transform is not None
        ]
        return "\n".join([*lines, "    StandardTransform", *shown] if shown else lines)


def _item(
    dataset: VisionDataset, transform: Transform | None, picture: Any, label: int
) -> tuple[Any, Any]:
    return (
        picture if transform is None else transform(picture),
        label if dataset.target_transform is None else dataset.target_transform(label),
    )


class _InMemory(VisionDataset):
    """A published set, whose pictures are all in `data` and whose labels are in `targets`."""

    _load_published: Callable[..., tuple[Any, Any]]
    data: Any
    targets: Any

    def __init__(
        self,
        root: Folder = None,
        train: bool = True,
        transform: Transform | None = None,
        target_transform: Transform | None = None,
        download: bool = False,
    ) -> None:
        super().__init__(root, transform, target_transform)
        self.train, self.class_to_idx = train, _numbered(self.classes)
        images, labels = self._load_published(root, train=train, download=download)
        if images.ndim == 4:  # torchvision keeps colour in an array, and grey in a tensor
            self.data, self.targets = np.ascontiguousarray(images), labels.tolist()
        else:
            self.data, self.targets = from_numpy(images), from_numpy(labels)

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: Any) -> tuple[Any, Any]:
        from PIL import Image

        pixels = self.data[index]
        if not isinstance(pixels, np.ndarray):
            pixels = to_host(as_tensor(pixels).array)
        return _item(self, self.transform, Image.fromarray(pixels), int(self.targets[index]))

    def batches(self, order: np.ndarray, size: int) -> Iterator[list[Tensor]] | None:
        steps = split_for_batches(self.transform)
        return None if steps is None else self.__batches(order, size, *steps)

    def __batches(
        self, order: np.ndarray, size: int, on_batch: Compose, on_each: Compose
    ) -> Iterator[list[Tensor]]:
        pixels = as_tensor(self.data).array  # lessons replace these with arrays and lists
        labels = as_tensor(self.targets).long().array
        if len(labels) < len(pixels):
            raise IndexError(f"There are {len(pixels)} pictures, but only {len(labels)} targets.")
        xp = array_module(pixels)
        labels, order = move(labels, xp), move(order, xp)
        for start in range(0, len(order), size):
            rows = order[start : start + size]
            images, targets = on_batch(pixels.take(rows, axis=0)), leaf(labels.take(rows))
            if on_each.transforms or self.target_transform is not None:
                pairs = zip(images, targets.tolist())
                yield default_collate([_item(self, on_each, *pair) for pair in pairs])
            else:
                yield [images, targets]


class MNIST(_InMemory):
    """Handwritten digits. Item i is `(transform(picture), target_transform(label))`.

    `data` holds the pictures as bytes, (n, 28, 28), and `targets` their labels. As in torchvision,
    a transform is handed a PIL picture:

        digits = MNIST("data", download=True, transform=transforms.ToTensor())
        images, labels = next(iter(DataLoader(digits, batch_size=64)))  # (64, 1, 28, 28), (64,)
    """

    classes = [f"{digit} - {name}" for digit, name in enumerate(_DIGIT_NAMES)]
    _load_published = staticmethod(load_mnist)

    # Older lessons use these names, whichever half the data set holds.
    train_data = test_data = property(lambda self: self.data)
    train_labels = test_labels = property(lambda self: self.targets)


class FashionMNIST(MNIST):
    """Ten kinds of clothing, in the same form as `MNIST`.

    >>> FashionMNIST.classes[:3]
    ['T-shirt/top', 'Trouser', 'Pullover']
    """

    classes = [
        "T-shirt/top",
        "Trouser",
        "Pullover",
        "Dress",
        "Coat",
        "Sandal",
        "Shirt",
        "Sneaker",
        "Bag",
        "Ankle boot",
    ]
    _load_published = staticmethod(load_fashion_mnist)


class CIFAR10(_InMemory):
    """Small colour photos of ten kinds of thing. It is used as `MNIST` is.

    As in torchvision, `data` is a NumPy array of bytes, (n, 32, 32, 3), and `targets` is a list.
    """

    classes = "airplane automobile bird cat deer dog frog horse ship truck".split()  # noqa: SIM905
    _load_published = staticmethod(load_cifar10)


def default_loader(path: str) -> Any:
    """The picture in a file, with red, green and blue channels whatever the file holds."""
    return open_picture(path).convert("RGB")


class ImageFolder(VisionDataset):
    """Pictures of your own, with a folder for each class: root/cat/1.jpg, root/dog/2.png, ...

    The classes are numbered in the order of their names. `samples` lists each (path, label).
    Hidden files and folders, such as .ipynb_checkpoints, are passed over.

    Options:
        root: The folder that holds the classes' folders.
        transform, target_transform: What is done to each picture, and to each label.
        loader: Opens a picture, given its path.
        is_valid_file: Says whether to use a path. By default its ending decides.
        allow_empty: Whether a class may have no pictures.
    """

    def __init__(
        self,
        root: Any,
        transform: Transform | None = None,
        target_transform: Transform | None = None,
        loader: Callable[[str], Any] = default_loader,
        is_valid_file: Callable[[str], bool] | None = None,
        allow_empty: bool = False,
    ) -> None:
        super().__init__(root, transform, target_transform)
        root, self.loader = os.path.expanduser(root), loader
        is_picture = is_valid_file or (lambda path: path.lower().endswith(_ENDINGS))
        self.classes = [n for n in _visible(os.listdir(root)) if os.path.isdir(f"{root}/{n}")]
        if not self.classes:
            raise FileNotFoundError(
                f"{root} holds no folders. Put each class's pictures in a folder of its own, as "
                f"in {os.path.join(root, 'cat', '1.jpg')}."
            )
        self.class_to_idx = _numbered(self.classes)
        self.samples = self.imgs = [
            (path, label)
            for name, label in self.class_to_idx.items()
            for path in _files_under(os.path.join(root, name))
            if is_picture(path)
        ]
        self.targets = [label for _, label in self.samples]
        found = set(self.targets)
        empty = [name for name, label in self.class_to_idx.items() if label not in found]
        if empty and not allow_empty:
            raise FileNotFoundError(
                f"Found no pictures ({', '.join(_ENDINGS)}) for the classes {empty} in {root}. "
                "Remove those folders, or pass allow_empty=True."
            )

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, index: Any) -> tuple[Any, Any]:
        path, label = self.samples[index]
        return _item(self, self.transform, self.loader(path), label)


def _numbered(classes: list[str]) -> dict[str, int]:
    return {name: label for label, name in enumerate(classes)}


def _visible(names: list[str]) -> list[str]:
    """The names in order, without those that Jupyter and macOS leave behind."""
    return sorted(name for name in names if not name.startswith((".", "__MACOSX")))


def _files_under(top: str) -> list[str]:
    found = []
    for folder, inner, names in os.walk(top, followlinks=True):
        inner[:] = _visible(inner)
        found += [(folder, name) for name in _visible(names)]
    return [os.path.join(*each) for each in sorted(found)]
