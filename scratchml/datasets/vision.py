"""MNIST and Fashion-MNIST as data sets for a DataLoader. mnist.py finds and checks their files."""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from scratchml.autograd import Tensor
from scratchml.autograd.creation import as_tensor, from_numpy, leaf
from scratchml.backend import array_module, move, to_host
from scratchml.datasets.mnist import Folder, load_fashion_mnist, load_mnist
from scratchml.transforms import Compose, Transform, split_for_batches
from scratchml.utils.data import Dataset, default_collate

_DIGIT_NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


class MNIST(Dataset):
    """Handwritten digits. Item i is `(transform(picture), target_transform(label))`.

    `data` holds the pictures as bytes, (n, 28, 28), and `targets` their labels. As in torchvision,
    a transform is handed a PIL picture:

        digits = MNIST("data", download=True, transform=transforms.ToTensor())
        images, labels = next(iter(DataLoader(digits, batch_size=64)))  # (64, 1, 28, 28), (64,)
    """

    classes = [f"{digit} - {name}" for digit, name in enumerate(_DIGIT_NAMES)]
    _load = staticmethod(load_mnist)

    def __init__(
        self,
        root: Folder = None,
        train: bool = True,
        transform: Transform | None = None,
        target_transform: Transform | None = None,
        download: bool = False,
    ) -> None:
        self.root = os.path.expanduser(root) if isinstance(root, str) else root
        self.train, self.transform, self.target_transform = train, transform, target_transform
        images, labels = self._load(root, train=train, download=download)
        self.data: Any = from_numpy(images)
        self.targets: Any = from_numpy(labels)

    @property
    def class_to_idx(self) -> dict[str, int]:
        return {name: label for label, name in enumerate(self.classes)}

    # Older lessons use these names, whichever half the data set holds.
    train_data = test_data = property(lambda self: self.data)
    train_labels = test_labels = property(lambda self: self.targets)

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: Any) -> tuple[Any, Any]:
        from PIL import Image  # it comes with matplotlib

        picture = Image.fromarray(to_host(as_tensor(self.data[index]).array))
        return self._item(self.transform, picture, int(self.targets[index]))

    def _item(self, transform: Transform | None, picture: Any, label: int) -> tuple[Any, Any]:
        return (
            picture if transform is None else transform(picture),
            label if self.target_transform is None else self.target_transform(label),
        )

    def batches(self, order: np.ndarray, size: int) -> Iterator[list[Tensor]] | None:
        steps = split_for_batches(self.transform)
        return None if steps is None else self._batches(order, size, *steps)

    def _batches(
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
                yield default_collate([self._item(on_each, *pair) for pair in pairs])
            else:
                yield [images, targets]

    def __repr__(self) -> str:
        lines = [
            f"Dataset {type(self).__name__}",
            f"    Number of datapoints: {len(self)}",
            f"    Root location: {self.root}",
            f"    Split: {'Train' if self.train else 'Test'}",
        ]
        transforms = {"Transform: ": self.transform, "Target transform: ": self.target_transform}
        shown = [
            title + repr(transform).replace("\n", "\n" + " " * len(title))
            for title, transform in transforms.items()
            if transform is not None
        ]
        return "\n".join([*lines, "    StandardTransform", *shown] if shown else lines)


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
    _load = staticmethod(load_fashion_mnist)
